"""Doing one thing to many walks, on every core."""

import logging
import math
from collections.abc import Callable, Iterator, Sequence
from itertools import chain
from logging.handlers import BufferingHandler
from typing import TypeVar

from gaitzoo.support.errors import UnusableWalkError
from gaitzoo.support.progress import log, track
from gaitzoo.walks.walk import Walk

Result = TypeVar("Result")
WALKS_A_TASK = 16
TASKS_A_PROCESS = 4  # fewer do not repay starting one


def each_walk(work: Callable[[Walk], Result], walks: Sequence[Walk]) -> Iterator[Result | str]:
    """Each walk's result, or the reason that it has none, in order."""
    videos = any(set(walk.sources) == {"video"} for walk in walks)
    size = 1 if videos else WALKS_A_TASK
    tasks = [walks[start : start + size] for start in range(0, len(walks), size)]
    if len(tasks) <= TASKS_A_PROCESS:
        results = (_results(work, task) for task in tasks)
    else:
        import joblib

        processes = min(joblib.cpu_count(), math.ceil(len(tasks) / TASKS_A_PROCESS))
        pool = joblib.Parallel(processes, return_as="generator", max_nbytes=None)
        results = (
            _announced(*done) for done in pool(joblib.delayed(_noted)(work, t) for t in tasks)
        )
    return track(chain.from_iterable(results), "Preparing walks", len(walks))


def _results(work: Callable[[Walk], Result], walks: Sequence[Walk]) -> list[Result | str]:
    results: list[Result | str] = []
    for walk in walks:
        try:
            results.append(work(walk))
        except UnusableWalkError as error:
            results.append(str(error))
    return results


def _noted(
    work: Callable[[Walk], Result], walks: Sequence[Walk]
) -> tuple[list[Result | str], list[logging.LogRecord]]:
    """The results and the warnings of another process, whose standard error is not the user's."""
    handlers, notes = log.handlers, BufferingHandler(10_000)
    log.handlers = [notes]
    try:
        return _results(work, walks), notes.buffer
    finally:
        log.handlers = handlers


def _announced(results: list[Result], notes: list[logging.LogRecord]) -> list[Result]:
    for note in notes:
        log.log(note.levelno, note.getMessage())
    return results
