"""Commands that use a trained model."""

from pathlib import Path
from typing import Annotated

import typer

import gaitzoo
from gaitzoo.cli import shared

app = typer.Typer()


@app.command()
def predict(
    run: Annotated[str, typer.Argument(metavar="RUN", help="A classifier's run folder.")],
    walks: shared.Walks,
    top: shared.Top = 5,
    as_json: shared.Json = False,
) -> None:
    """Name the person in each walk, from among those the run was trained on."""
    results = gaitzoo.predict(run, walks, top)
    lines = [
        result.get("reason")
        or f"{result['walk']}: "
        + ", ".join(f"{each['name']} {each['probability']:.1%}" for each in result["candidates"])
        for result in results
    ]
    shared.show(as_json, results, *lines)


@app.command()
def embed(
    walks: shared.Walks,
    out: Annotated[Path, typer.Option(help="The .npz file to write.")],
    model: Annotated[str, typer.Option(help="A zoo name or a run folder.")] = "stride",
    weights: shared.Weights = "pretrained",
    overwrite: shared.Overwrite = False,
    as_json: shared.Json = False,
) -> None:
    """Write the array `embeddings`, (walks, parts, dim), in the order of the arguments."""
    import numpy as np

    from gaitzoo.support.files import atomic, check_new_file

    check_new_file(out, overwrite)
    embeddings = gaitzoo.embed(walks, model, weights=shared.weights_argument(weights))
    with atomic(out) as scratch, scratch.open("wb") as file:
        np.savez(file, embeddings=embeddings, walks=np.array(walks))
    value = {"out": str(out), "model": model, "shape": embeddings.shape}
    shared.show(as_json, value, f"Wrote embeddings of shape {embeddings.shape} to {out}.")


@app.command()
def evaluate(
    model: shared.Model,
    data: shared.Data,
    protocol: shared.Protocol = None,
    weights: shared.Weights = "pretrained",
    clip_lengths: Annotated[
        bool, typer.Option("--clip-lengths", help="Also score probes of 0.5 to 5 seconds.")
    ] = False,
    fps: Annotated[
        float, typer.Option(help="The data's frames a second, for --clip-lengths.")
    ] = 25.0,
    inception: Annotated[
        bool, typer.Option("--inception", help="Score a generator on Inception-v3 too (96 MB).")
    ] = False,
    out: Annotated[
        Path | None, typer.Option(help="Write the scores and a report to this folder.")
    ] = None,
    layout: shared.Layout = None,
    overwrite: shared.Overwrite = False,
    as_json: shared.Json = False,
) -> None:
    """Score a model under a gallery/probe protocol."""
    from gaitzoo.reports import tables

    result = gaitzoo.evaluate(
        model,
        gaitzoo.load_dataset(data, layout),
        protocol=protocol,
        weights=shared.weights_argument(weights),
        clip_lengths=clip_lengths,
        fps=fps,
        inception=inception,
        out=out,
        overwrite=overwrite,
    )
    report = [f"Report: {out / 'report.html'}"] if out else []
    shared.show(
        as_json,
        result,
        tables.evaluation_caption(result),
        *tables.evaluation_tables(result),
        *report,
    )


@app.command()
def export(
    model: shared.Model,
    out: Annotated[Path, typer.Option(help="The file to write.")],
    form: Annotated[
        str | None, typer.Option("--format", help="litert or onnx. By default, as the file ends.")
    ] = None,
    int8: Annotated[bool, typer.Option("--int8", help="Quantise: smaller and faster.")] = False,
    calibration: Annotated[
        Path | None,
        typer.Option(help="A dataset for --int8's ranges, in place of simulated walks."),
    ] = None,
    weights: shared.Weights = "pretrained",
    overwrite: shared.Overwrite = False,
    as_json: shared.Json = False,
) -> None:
    """Write a model as one LiteRT or ONNX file, checked against Keras."""
    done = gaitzoo.export(
        model,
        out,
        format=form,
        int8=int8,
        calibration=calibration,
        weights=shared.weights_argument(weights),
        overwrite=overwrite,
    )
    shared.show(
        as_json,
        done,
        f"Wrote {out} ({done['bytes'] / 2**20:.1f} MiB), within {done['error']:.1e} of Keras.",
        *(f"Input {name}: {shape}" for name, shape in done["inputs"].items()),
        f"Output: {tuple(done['output'])}",
    )
