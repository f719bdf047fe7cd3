"""Progress bars and notes, all on standard error."""

import logging
from collections.abc import Iterable, Iterator
from typing import TypeVar

from rich.console import Console
from rich.progress import Progress

Item = TypeVar("Item")

console = Console(stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=True)
log = logging.getLogger("gaitzoo")


class _ConsoleHandler(logging.Handler):
    """Prints above a running bar instead of through it."""

    def emit(self, record: logging.LogRecord) -> None:
        console.print(record.getMessage())


log.addHandler(_ConsoleHandler())
log.setLevel(logging.INFO)
log.propagate = False


def track(items: Iterable[Item], description: str, total: int) -> Iterator[Item]:
    """Yield `items` under a bar. It shows on a terminal, unless the logger has been quietened."""
    shown = (console.is_terminal or console.is_jupyter) and log.isEnabledFor(logging.INFO)
    if not shown:
        yield from items
        return
    with Progress(console=console, transient=True, redirect_stdout=False) as progress:
        yield from progress.track(items, total=total, description=description)
