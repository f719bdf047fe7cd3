"""Commands that train."""

import json
from pathlib import Path
from typing import Annotated

import typer

import gaitzoo
from gaitzoo.cli import shared

app = typer.Typer()
BatchSize = Annotated[int | None, typer.Option(help="Walks, or images, in a batch.")]
LearningRate = Annotated[float | None, typer.Option(help="The optimiser's rate.")]
Objective = Annotated[
    str | None, typer.Option(help="classify to name people; triplet or contrastive to embed.")
]

Architecture = Annotated[
    list[str] | None, typer.Option(metavar="NAME=VALUE", help="Change the model, as in width=96.")
]


def _architecture(texts: list[str] | None) -> dict[str, object]:
    """Numbers and lists are read as JSON, and anything else is a word."""
    values: dict[str, object] = {}
    for name, text in shared.pairs(texts).items():
        try:
            values[name] = json.loads(text)
        except json.JSONDecodeError:
            values[name] = text.lower()
    return values


def _show_run(run: "gaitzoo.Run", as_json: bool) -> None:
    from gaitzoo.catalog.results import headline
    from gaitzoo.reports import tables

    results = run.results
    labels = {
        key: results[key]
        for key in ("model", "data", "recipe", "split", "protocol", "seed", "subjects", "settings")
    }
    value = {"run": str(run.folder), "report": str(run.report), **labels, **headline(results)}
    shared.show(
        as_json, value, tables.caption(results), tables.run_table(results), f"Report: {run.report}"
    )


@app.command()
def demo(out: shared.Out = Path("gaitzoo-demo"), as_json: shared.Json = False) -> None:
    """Train on simulated walks, offline, and write a report to look at."""
    run = gaitzoo.demo(out)
    _show_run(run, as_json)
    if not as_json:
        walk = out / "walks" / run.results["walks"]["test"][0]
        shared.show(
            False,
            None,
            f"The walks: {out / 'walks.png'}",
            f"Next, try: gaitzoo predict {run.folder} {walk}",
        )


@app.command()
def train(
    model: shared.Model,
    data: shared.Data,
    out: shared.Out,
    recipe: shared.Recipe = "quick",
    weights: shared.Weights = "pretrained",
    objective: Objective = None,
    epochs: shared.Epochs = None,
    batch_size: BatchSize = None,
    learning_rate: LearningRate = None,
    expand: Annotated[
        str | None, typer.Option(metavar="GAN", help="Turn part of each batch to other views.")
    ] = None,
    changes: shared.Set = None,
    architecture: Architecture = None,
    split: shared.Split = None,
    protocol: shared.Protocol = None,
    layout: shared.Layout = None,
    seed: shared.Seed = 0,
    overwrite: shared.Overwrite = False,
    as_json: shared.Json = False,
) -> None:
    """Fine-tune a model on a dataset. After a kill, the same command resumes."""
    settings = shared.settings(
        changes,
        objective=objective,
        epochs=epochs,
        batch_size=batch_size,
        learning_rate=learning_rate,
        expand=expand,
    )
    run = gaitzoo.train(
        model,
        gaitzoo.load_dataset(data, layout),
        out,
        recipe=recipe,
        weights=shared.weights_argument(weights),
        split=split,
        protocol=protocol,
        seed=seed,
        overwrite=overwrite,
        architecture=_architecture(architecture),
        **settings,
    )
    _show_run(run, as_json)


@app.command()
def tune(
    model: shared.Model,
    data: shared.Data,
    out: shared.Out,
    search: Annotated[
        str, typer.Option(help="one_at_a_time, grid, random, bayesian or hyperband.")
    ] = "one_at_a_time",
    space: Annotated[
        list[str] | None, typer.Option(metavar="FILE|NAME=A,B", help="Change the search space.")
    ] = None,
    max_trials: Annotated[int | None, typer.Option(help="Stop after this many trials.")] = None,
    recipe: shared.Recipe = "quick",
    weights: shared.Weights = "pretrained",
    objective: Objective = None,
    epochs: shared.Epochs = None,
    changes: shared.Set = None,
    architecture: Architecture = None,
    split: shared.Split = None,
    protocol: shared.Protocol = None,
    layout: shared.Layout = None,
    seed: shared.Seed = 0,
    overwrite: shared.Overwrite = False,
    as_json: shared.Json = False,
) -> None:
    """Search a model's hyperparameters with KerasTuner. After a kill, the same command resumes."""
    from gaitzoo.reports import tables
    from gaitzoo.tuning.space import read_space

    values: dict[str, object] = {}
    for text in space or ():
        is_file = "=" not in text or Path(text).is_file()
        values |= (
            read_space(text)
            if is_file
            else {name: shared.listed(own) for name, own in shared.pairs([text]).items()}
        )
    study = gaitzoo.tune(
        model,
        gaitzoo.load_dataset(data, layout),
        out,
        search=search.replace("-", "_"),
        space=values,
        max_trials=max_trials,
        recipe=recipe,
        weights=shared.weights_argument(weights),
        split=split,
        protocol=protocol,
        seed=seed,
        overwrite=overwrite,
        architecture=_architecture(architecture),
        **shared.settings(changes, objective=objective, epochs=epochs),
    )
    if study is None:
        shared.show(as_json, None, f"No trial is left. The chief writes the study to {out}.")
        return
    results = study.results
    paths = {"run": str(study.run.folder), "report": str(study.report)}
    lines = [tables.best_line(results), f"Its run: {paths['run']}", f"Report: {paths['report']}"]
    shared.show(
        as_json,
        {**results, **paths},
        tables.caption(results),
        *tables.study_tables(results),
        *lines,
    )


@app.command()
def compare(
    data: shared.Data,
    models: Annotated[
        str, typer.Option(help="Names or runs, with commas. By default the six of Table 8.")
    ] = "",
    out: Annotated[
        Path | None, typer.Option(help="Keep the runs and a report in this folder.")
    ] = None,
    recipe: shared.Recipe = "quick",
    weights: shared.Weights = "pretrained",
    objective: Objective = None,
    epochs: shared.Epochs = None,
    changes: shared.Set = None,
    split: shared.Split = None,
    protocol: shared.Protocol = None,
    layout: shared.Layout = None,
    seed: shared.Seed = 0,
    overwrite: shared.Overwrite = False,
    as_json: shared.Json = False,
) -> None:
    """Train several models on one split, and print one table."""
    from gaitzoo.api.tuning import TABLE_8
    from gaitzoo.reports import tables

    results = gaitzoo.compare(
        gaitzoo.load_dataset(data, layout),
        shared.listed(models) or TABLE_8,
        out=out,
        overwrite=overwrite,
        recipe=recipe,
        weights=shared.weights_argument(weights),
        split=split,
        protocol=protocol,
        seed=seed,
        **shared.settings(changes, objective=objective, epochs=epochs),
    )
    shared.show(as_json, results, tables.caption(results), *tables.comparison_tables(results))
