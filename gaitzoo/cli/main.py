"""The entry point: it gathers the commands, and turns errors into one message."""

import logging
import os
import runpy
import sys
from pathlib import Path
from typing import Annotated, TextIO

import typer

from gaitzoo.cli import data, gallery, recognition, training, zoo
from gaitzoo.support.errors import GaitzooError

app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for group in (training, recognition, gallery, data, zoo):
    app.add_typer(group.app)


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(version("gaitzoo"))
        raise typer.Exit


@app.callback()
def options(
    plugin: Annotated[
        Path | None,
        typer.Option(
            exists=True,
            dir_okay=False,
            help="First run this Python file, which registers your models.",
        ),
    ] = None,
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    """Gait recognition on a laptop. Start with: gaitzoo demo"""
    if plugin:
        runpy.run_path(str(plugin))


def _moved(stream: TextIO) -> TextIO:
    """The same stream under a new number. What native code writes to the old one is dropped."""
    number = stream.fileno()
    moved = os.fdopen(os.dup(number), "w", 1, stream.encoding, "backslashreplace")
    os.dup2(os.open(os.devnull, os.O_WRONLY), number)
    return moved


def main() -> None:
    sys.stdout = _moved(sys.stdout)
    if os.environ.get("TF_CPP_MIN_LOG_LEVEL") != "0":  # TensorFlow logs whatever the level
        os.environ["TF_CPP_MIN_LOG_LEVEL"] = "3"
        logging.getLogger("tensorflow").addFilter(lambda record: record.levelno >= logging.ERROR)
        sys.stderr = _moved(sys.stderr)
    try:
        app()
    except GaitzooError as error:
        sys.exit(f"Error: {error}")
    except MemoryError:
        sys.exit("Error: there is not enough memory. Use smaller walks, or a smaller batch size.")
    except OSError as error:
        where = f"{error.filename}: " if error.filename else ""
        sys.exit(
            f"Error: {where}{error.strerror or error}. "
            "Check the path, its permissions and the free space."
        )
