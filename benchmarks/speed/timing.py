"""Measuring, and printing the measurements as Markdown."""

import subprocess
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import cache

import numpy as np
import psutil

OPENGAIT_GFLOPS = 190  # of a matrix product, on the two cores where OpenGait was timed
Work = Callable[[], object]


@dataclass(frozen=True)
class Cost:
    seconds: float
    mebibytes: float  # the peak above the start, in this process and its children


def _resident() -> float:
    total, process = 0, psutil.Process()
    for each in (process, *process.children(recursive=True)):
        with suppress(psutil.Error):
            total += each.memory_info().rss
    return total / 2**20


def _seconds(work: Work) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def cost(work: Work, repeats: int = 0) -> Cost:
    """One run, or the median of `repeats` more after it. Memory is sampled in the first."""
    samples, done = [_resident()], threading.Event()

    def watch() -> None:
        while not done.wait(0.1):
            samples.append(_resident())

    watcher = threading.Thread(target=watch, daemon=True)
    watcher.start()
    first = _seconds(work)
    done.set()
    watcher.join()
    peak = max(*samples, _resident()) - samples[0]
    return Cost(float(np.median([_seconds(work) for _ in range(repeats)] or first)), peak)


def by_turns(works: list[Work], repeats: int) -> list[Cost]:
    """Several works' medians, from short runs in turn, so that a busy moment slows all alike."""
    firsts = [cost(work) for work in works]
    times = [[cost(work, 3).seconds for work in works] for _ in range(repeats)]
    medians = np.median(times, axis=0)
    return [Cost(float(own), first.mebibytes) for own, first in zip(medians, firsts, strict=True)]


@cache
def gflops() -> float:
    square = np.ones((2048, 2048), np.float32)
    rate = 2 * 2048**3 / min(_seconds(lambda: square @ square) for _ in range(10)) / 1e9
    time.sleep(0.5)  # BLAS's threads spin for a moment
    return rate


def opengait(seconds: float) -> float:
    return seconds * OPENGAIT_GFLOPS / gflops()


def header() -> None:
    print(f"A matrix product reaches {gflops():.0f} GFLOP/s.\n")
    print("| Work | ms | MiB | Baseline | ms | Times as fast |\n" + "|---" * 6 + "|")


def row(work: str, ours: Cost, baseline: str, seconds: float) -> None:
    def shown(value: float) -> str:
        return f"{1000 * value:,.{int(value < 0.1)}f}"

    cells = [work, shown(ours.seconds), f"{ours.mebibytes:,.0f}", baseline, shown(seconds)]
    print(f"| {' | '.join(cells)} | {seconds / ours.seconds:.2f} |", flush=True)


def python(*arguments: object) -> Work:
    line = [sys.executable, *map(str, arguments)]
    return lambda: subprocess.run(line, check=True, capture_output=True)


def command(*arguments: object) -> Work:
    return python("-m", "gaitzoo", *arguments)
