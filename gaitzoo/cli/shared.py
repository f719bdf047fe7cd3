"""The options that several commands take, and how results are printed."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from gaitzoo.support.errors import GaitzooError

if TYPE_CHECKING:
    from gaitzoo.reports.tables import Table

Model = Annotated[str, typer.Argument(metavar="MODEL", help="A zoo name or a run folder.")]
Data = Annotated[
    Path, typer.Argument(metavar="DATA", help="A dataset: a folder, an archive or a CSV listing.")
]
Walks = Annotated[
    list[str],
    typer.Argument(
        metavar="WALK...", help="Videos, folders of frames, GEIs, arrays or keypoint files."
    ),
]
Out = Annotated[Path, typer.Option(help="The folder to write.")]
Top = Annotated[int, typer.Option(help="How many candidates to list.")]
Json = Annotated[bool, typer.Option("--json", help="Print one JSON value and nothing else.")]
Overwrite = Annotated[bool, typer.Option("--overwrite", help="Replace an earlier result.")]
Layout = Annotated[str | None, typer.Option(help="The dataset's layout, if it is not recognised.")]
Weights = Annotated[str, typer.Option(help="pretrained, imagenet, none, or a checkpoint's folder.")]
Recipe = Annotated[str, typer.Option(help="quick, or paper.")]
Split = Annotated[str | None, typer.Option(help="walks, people, or the leakier paper.")]
Protocol = Annotated[str | None, typer.Option(help="A protocol's name, or a partition JSON.")]
Seed = Annotated[int, typer.Option(help="Fixes every random choice.")]
Epochs = Annotated[int | None, typer.Option(help="The most epochs that a stage may take.")]
Set = Annotated[
    list[str] | None, typer.Option("--set", metavar="NAME=VALUE", help="Change a training setting.")
]


def pairs(texts: Sequence[str] | None) -> dict[str, str]:
    result = {}
    for text in texts or ():
        name, equals, value = text.partition("=")
        if not equals:
            raise GaitzooError(f"Write NAME=VALUE, as in learning_rate=0.001; received {text!r}.")
        result[name.strip().replace("-", "_")] = value.strip()
    return result


def listed(text: str) -> list[str]:
    return [item.strip() for item in text.split(",") if item.strip()]


def settings(changes: Sequence[str] | None, **flags: Any) -> dict[str, Any]:
    """`--set`, checked, with the settings that have flags of their own."""
    from gaitzoo.catalog.config import Settings

    result = {
        **pairs(changes),
        **{name: value for name, value in flags.items() if value is not None},
    }
    Settings().but(result)
    return result


def weights_argument(text: str) -> str | None:
    return None if text.lower() == "none" else text


def show(as_json: bool, value: Any, *blocks: "str | Table") -> None:
    """Print `value` as JSON, or else the lines and tables meant for people."""
    if as_json:
        print(json.dumps(value), flush=True)
        return
    from rich import box, table
    from rich.console import Console

    console = Console(markup=False, highlight=False, emoji=False)
    for block in blocks:
        if isinstance(block, str):
            console.print(block, soft_wrap=True)
            continue
        if block.title:
            console.print(f"\n{block.title}", style="bold", soft_wrap=True)
        grid = table.Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
        for name in block.header:
            grid.add_column(name, overflow="fold")
        for row in block.rows:
            grid.add_row(*row)
        if not console.is_terminal:
            console.width = 160
        console.print(grid)
