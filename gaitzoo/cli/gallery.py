"""Commands about a gallery of enrolled people."""

from pathlib import Path
from typing import Annotated, Any

import typer

import gaitzoo
from gaitzoo.cli import shared
from gaitzoo.support.errors import GaitzooError, need_extra

app = typer.Typer()
File = Annotated[Path, typer.Argument(metavar="GALLERY", help="The gallery's file.")]
Name = Annotated[str, typer.Argument(metavar="NAME", help="The person's name.")]
Model = Annotated[
    str | None,
    typer.Option(help="A zoo name or a run folder. By default the gallery's own, at first stride."),
]


@app.command()
def enroll(
    gallery: File,
    name: Name,
    walks: shared.Walks,
    model: Model = None,
    as_json: shared.Json = False,
) -> None:
    """Add a person's walks to a gallery, which is made if it is not there."""
    done = gaitzoo.Gallery(gallery, model).enroll(name, walks)
    line = f"Enrolled {done['name']}. Walks added: {done['added']}; in all: {done['walks']}."
    shared.show(as_json, done, line)


def _verdict(result: dict[str, Any]) -> str:
    if not result["candidates"]:
        return str(result.get("reason") or f"{result['walk']}: unknown (nobody is enrolled)")
    nearest = ", ".join(f"{each['name']} {each['distance']:.3f}" for each in result["candidates"])
    verdict = result["name"] or "unknown"
    detail = (
        result.get("reason")
        or f"score {result['score']:.2f}, named under {result['threshold']:.2f}"
    )
    return f"{result['walk']}: {verdict} ({detail})\n  nearest: {nearest}"


@app.command()
def identify(
    gallery: File,
    walks: shared.Walks,
    model: Model = None,
    top: shared.Top = 5,
    as_json: shared.Json = False,
) -> None:
    """Name the person in each walk, or say that they are unknown."""
    results = gaitzoo.Gallery(gallery, model).identify(walks, top)
    shared.show(as_json, results, *map(_verdict, results))


@app.command()
def forget(gallery: File, name: Name, as_json: shared.Json = False) -> None:
    """Remove a person from a gallery, leaving no trace in its file."""
    count = gaitzoo.Gallery(gallery).forget(name)
    shared.show(as_json, {"name": name, "walks": count}, f"Forgot {name}. Walks removed: {count}.")


@app.command()
def people(gallery: File, as_json: shared.Json = False) -> None:
    """List who is enrolled in a gallery."""
    if not gallery.expanduser().exists():
        raise GaitzooError(f"There is no gallery at {gallery}. Check the path.")
    counts = gaitzoo.Gallery(gallery).people()
    lines = [f"{name} ({count} walk{'s' * (count != 1)})" for name, count in counts.items()]
    value = [{"name": name, "walks": count} for name, count in counts.items()]
    shared.show(as_json, value, *lines or ["Nobody is enrolled."])


@app.command()
def calibrate(
    gallery: File,
    strangers: Annotated[
        list[str] | None,
        typer.Argument(metavar="[STRANGER...]", help="Walks of people who are not enrolled."),
    ] = None,
    rate: Annotated[float, typer.Option(help="The share of strangers to accept.")] = 0.01,
    model: Model = None,
    as_json: shared.Json = False,
) -> None:
    """Set the threshold for "unknown" from the gallery's own people, or from strangers."""
    done = gaitzoo.Gallery(gallery, model).calibrate(rate, strangers or None)
    lines = [
        f"The threshold is now {done['threshold']:.3f}.",
        f"Strangers accepted: about {done['strangers_accepted']:.1f} %, "
        f"from {done['stranger_trials']:,} walks.",
    ]
    if done["enrolled_trials"]:
        lines.append(
            f"Enrolled walks named by their person's other walks: {done['enrolled_named']:.1f} % "
            f"of {done['enrolled_trials']:,}."
        )
    shared.show(as_json, done, *lines)


@app.command("app")
def page(
    gallery: File = Path("people.db"),
    model: Model = None,
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free one.")] = 7860,
    as_json: shared.Json = False,
) -> None:
    """Serve a page, to this machine only, for enrolling, identifying and forgetting."""
    need_extra("app", "gradio")
    opened = gaitzoo.Gallery(gallery, model)
    from gaitzoo.app.server import serve

    serve(
        opened, port, lambda url: shared.show(as_json, {"url": url}, f"Open {url}; Ctrl+C stops.")
    )
