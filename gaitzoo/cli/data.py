"""Commands about datasets."""

from pathlib import Path
from typing import Annotated

import typer

import gaitzoo
from gaitzoo.cli import shared
from gaitzoo.support.errors import GaitzooError

app = typer.Typer()
SHOWN = 20


@app.command()
def inspect(
    data: shared.Data,
    sheet: Annotated[
        Path | None,
        typer.Option(
            "--sheet", "--out", help="The contact sheet to draw. By default it goes in the cache."
        ),
    ] = None,
    layout: shared.Layout = None,
    as_json: shared.Json = False,
) -> None:
    """Show a dataset's layout and counts, what is skipped and why, and a contact sheet."""
    from gaitzoo.support.files import cache_folder

    found = gaitzoo.inspect(
        data, layout=layout, sheet=sheet or cache_folder("sheets") / "contact-sheet.png"
    )
    lines = [
        f"Layout: {found['layout']}" + (" (simulated people)" if found["simulated"] else ""),
        f"People: {found['people']:,}; "
        f"walks: {found['walks']:,}, of which {found['usable_walks']:,} are usable",
    ]
    if found["generated"]:
        lines.append(f"Generated: {found['generated']:,} of the walks")
    for key in ("kinds", "conditions", "views", "subjects", "skipped_frames"):
        if counts := [f"{name} ({count:,})" for name, count in found[key].items() if count]:
            lines.append(
                f"{key.replace('_', ' ').capitalize()}: "
                f"{', '.join(counts[:SHOWN])}{', ...' * (len(counts) > SHOWN)}"
            )
    skipped = [
        *(f"{name}: {reason}" for name, reason in found["skipped"].items()),
        *found["unreadable"],
    ]
    lines += [f"Skipped {line}" for line in skipped[:SHOWN]]
    if len(skipped) > SHOWN:
        lines.append(f"... and {len(skipped) - SHOWN:,} more; --json lists them all.")
    if found["sheet"]:
        lines.append(f"Contact sheet: {found['sheet']}")
    shared.show(as_json, found, *lines)


@app.command()
def simulate(
    out: Annotated[Path, typer.Argument(metavar="OUT", help="A new folder.")],
    people: int = 20,
    views: Annotated[str, typer.Option(help="Degrees, such as 0,45,90; 90 is the side.")] = "",
    conditions: Annotated[
        str, typer.Option(help="One of nm, bg, cl, fs and fq for each take.")
    ] = "",
    frames: Annotated[int, typer.Option(help="In a walk, at 25 a second.")] = 60,
    kinds: Annotated[
        str, typer.Option(help="Any of silhouettes, keypoints and video.")
    ] = "silhouettes,keypoints",
    layout: Annotated[str, typer.Option(help="folders, casia_b, ou_mvlp or ou_lp.")] = "folders",
    damage: Annotated[
        bool, typer.Option(help="Add the faults of real segmenters and pose estimators.")
    ] = True,
    seed: shared.Seed = 0,
    as_json: shared.Json = False,
) -> None:
    """Write a simulated dataset: by default 12 walks a person."""
    if not all(view.isdecimal() for view in shared.listed(views)):
        raise GaitzooError(f"Views are whole degrees, such as 0,45,90; received {views!r}.")
    data = gaitzoo.simulate(
        out,
        people,
        seed=seed,
        layout=layout,
        views=[int(view) for view in shared.listed(views)],
        conditions=shared.listed(conditions),
        frames=frames,
        kinds=shared.listed(kinds),
        damaged=damage,
    )
    shared.show(as_json, {"data": data.origin, **data.counts()}, f"Wrote {data.label}.")


@app.command()
def expand(
    data: shared.Data,
    out: shared.Out,
    model: Annotated[str, typer.Option(help="A generator's name or run.")] = "view_gan",
    views: Annotated[
        str, typer.Option(help="The views to generate. By default all that it knows.")
    ] = "",
    protocol: shared.Protocol = None,
    layout: shared.Layout = None,
    seed: shared.Seed = 0,
    as_json: shared.Json = False,
) -> None:
    """Write a dataset again, with generated views of its training people."""
    walks = gaitzoo.load_dataset(data, layout)
    done = gaitzoo.expand(
        walks, out, model=model, views=shared.listed(views), protocol=protocol, seed=seed
    )
    people = len(done["expanded_people"])
    made = f"{done['generated']:,} generated ones of {people:,} training people"
    line = f"Wrote {done['original']:,} original walks, and {made}, to {out}."
    shared.show(as_json, done, line)


@app.command()
def extract(
    videos: Annotated[
        list[Path], typer.Argument(metavar="VIDEO...", help="Videos, or folders of them.")
    ],
    out: shared.Out,
    method: Annotated[
        str, typer.Option(help="blazepose, or the paper's background subtraction: background.")
    ] = "blazepose",
    background: Annotated[
        Path | None, typer.Option(help="A video of the empty scene, for --method background.")
    ] = None,
    overlay: Annotated[
        bool, typer.Option("--overlay", help="Also write a video that shows what was seen.")
    ] = False,
    as_json: shared.Json = False,
) -> None:
    """Write each pass of each walker as silhouettes and keypoints."""
    results = gaitzoo.extract(videos, out, method=method, background=background, overlay=overlay)
    lines = []
    for result in results:
        lines.append(result.get("reason") or f"{result['video']}:")
        lines += [
            f"  walker {own['walker']}, {own['start']:.1f} to {own['end']:.1f} s, "
            f"{own['frames']} frames: {own['silhouettes']}"
            for own in result["passes"]
        ]
        lines += [f"  overlay: {result['overlay']}"] if result["overlay"] else []
    shared.show(as_json, results, *lines)
