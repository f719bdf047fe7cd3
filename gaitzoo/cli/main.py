"""The entry point: it gathers the commands, and turns errors into one message."""

import io
import logging
import os
import runpy
import sys
from pathlib import Path
from typing import Annotated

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


def _silence_tensorflow() -> None:
    """Its native code logs whatever the level, so Python's standard error moves aside."""
    os.environ["TF_CPP_MIN_LOG_LEVEL"] = "3"
    logging.getLogger("tensorflow").addFilter(lambda record: record.levelno >= logging.ERROR)
    sys.stderr = os.fdopen(os.dup(2), "w", 1, sys.stderr.encoding, "backslashreplace")
    os.dup2(os.open(os.devnull, os.O_WRONLY), 2)


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # for names that the terminal lacks
    if os.environ.get("TF_CPP_MIN_LOG_LEVEL") != "0":
        _silence_tensorflow()
    try:
        app()
    except GaitzooError as error:
        sys.exit(f"Error: {error}")
    except OSError as error:
        where = f"{error.filename}: " if error.filename else ""
        sys.exit(
            f"Error: {where}{error.strerror or error}. "
            "Check the path, its permissions and the free space."
        )
