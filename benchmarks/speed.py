"""Times of finished features, each beside a plain baseline: python benchmarks/speed.py

All inputs are simulated here. Run it on an otherwise idle machine.
"""

import logging
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np

import gaitzoo
from gaitzoo.evaluation.matching import score
from gaitzoo.evaluation.protocols import PROTOCOLS
from gaitzoo.simulation.walker import SimulatedWalk
from gaitzoo.walks.files import frame_files
from gaitzoo.walks.recipes import InputRecipe
from gaitzoo.walks.walk import Walk


def seconds(work: Callable[[], object], repeats: int = 1) -> float:
    times = []
    for _ in range(repeats):
        started = time.perf_counter()
        work()
        times.append(time.perf_counter() - started)
    return min(times)


def report(work: str, ours: float, baseline: str, theirs: float) -> None:
    print(
        f"| {work} | {1000 * ours:,.1f} | {baseline} | {1000 * theirs:,.1f} | {ours / theirs:.2f} "
        "|",
        flush=True,
    )


def python(*arguments: object) -> Callable[[], object]:
    return lambda: subprocess.run(
        [sys.executable, *map(str, arguments)], check=True, capture_output=True
    )


def reading(data: gaitzoo.Dataset) -> None:
    paths = [path for walk in data for path in frame_files(walk.sources["silhouettes"])]
    decoding = seconds(lambda: [cv2.imread(path, cv2.IMREAD_GRAYSCALE).size for path in paths])
    for state in ("Reading and aligning", "Reopening"):
        ours = seconds(
            lambda: gaitzoo.load_dataset(data.origin).prepare(InputRecipe(kind="silhouettes"))
        )
        report(
            f"{state} {len(paths):,} PNG frames", ours, "only decoding them, on one core", decoding
        )


def networks() -> None:
    for name, shape in (
        ("stride", (1, 64, 44, 3)),
        ("gaitset", (1, 30, 64, 44, 1)),
        ("gaitset", (1, 100, 64, 44, 1)),
    ):
        model, inputs = gaitzoo.load(name), np.zeros(shape, np.float32)
        ours = seconds(lambda m=model, x=inputs: m.predict_on_batch(x), 10)
        theirs = seconds(lambda m=model, x=inputs: m.predict(x, verbose=0), 5)
        report(f"`{name}`'s network on {shape[1:-1]}", ours, "`model.predict`", theirs)


def scoring() -> None:
    takes = [("nm", n) for n in range(1, 7)] + [(c, n) for c in ("bg", "cl") for n in (1, 2)]
    walks = [
        Walk("", {}, f"{p:03d}", f"{c}{n}", c, f"{v:03d}", n)
        for p in range(75, 125)
        for c, n in takes
        for v in range(0, 181, 18)
    ]
    embeddings = np.random.default_rng(0).standard_normal((len(walks), 62, 256), np.float32)
    probes, gallery = embeddings[:3300, 0].copy(), embeddings[3300:, 0].copy()
    ours = seconds(lambda: score(embeddings, walks, PROTOCOLS["casia_b"]))
    report(
        "CASIA-B scoring, 5,500 × 62 × 256",
        ours,
        "only its matrix products",
        62 * seconds(lambda: probes @ gallery.T, 3),
    )


def main() -> None:
    logging.getLogger("gaitzoo").setLevel(logging.ERROR)
    print("| Work | ms | Baseline | ms | Ratio |\n|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["GAITZOO_CACHE"] = f"{scratch}/cache"
        walks = [SimulatedWalk(9, 24 * site, 0, "nm", 54, 50) for site in range(40)]
        ours = seconds(lambda: [walk.silhouettes() for walk in walks])
        clean = seconds(lambda: [replace(walk, damaged=False).silhouettes() for walk in walks])
        report("Simulating 2,000 frames, on one core", ours, "the same without damage", clean)
        small, large = (
            gaitzoo.simulate(Path(scratch) / str(people), people, kinds=["silhouettes"], seed=9)
            for people in (2, 40)
        )
        reading(small)
        reading(large)
        importing = seconds(python("-c", "import keras"))
        one = small.walks[0].sources["silhouettes"]
        for line in (
            ["--help"],
            ["models"],
            ["inspect", small.origin],
            ["embed", one, "--out", f"{scratch}/e.npz"],
            ["evaluate", "stride", large.origin],
        ):
            report(
                f"`gaitzoo {line[0]}`, cold",
                seconds(python("-m", "gaitzoo", *line)),
                "`import keras`",
                importing,
            )
        networks()
        scoring()


if __name__ == "__main__":
    main()
