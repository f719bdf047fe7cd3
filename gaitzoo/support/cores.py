"""Sharing work between the processor's cores."""

import os
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

Item = TypeVar("Item")
MAX_THREADS = 8  # for one piece of work, which is small


def thread_count() -> int:
    """The threads that this process may use. A pool of workers sets the variable for each."""
    given = os.environ.get("OMP_NUM_THREADS", "")
    if given.isdecimal() and int(given):
        return int(given)
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def capped_threads() -> int:
    """How many of those threads one piece of work is shared between."""
    return min(thread_count(), MAX_THREADS)


def prefetched(items: Iterator[Item]) -> Iterator[Item]:
    """Make each item while the one before it is in use."""
    with ThreadPoolExecutor(1) as pool:
        coming = pool.submit(next, items, None)
        while (item := coming.result()) is not None:
            coming = pool.submit(next, items, None)
            yield item
