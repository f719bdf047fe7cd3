"""Every job, on 36 walks and on 360"""

import shutil
from collections.abc import Callable
from pathlib import Path

from timing import command, cost, python

import gaitzoo

SIZES = (3, 30)  # people, with 12 walks of 30 frames each
ONE_EPOCH = {"epochs": 1, "steps": 1, "objective": "classify"}
FLAGS = "--epochs 1 --set steps=1 --objective classify"


def jobs(people: int) -> dict[str, tuple[Callable[[], object], str]]:
    """Each job in Python, and as a command's arguments. It writes to `out`."""
    data, clips = f"walks{people}", f"clips{people}"
    walks = [str(walk.sources["silhouettes"]) for walk in gaitzoo.load_dataset(data)]
    listed, run = " ".join(walks), f"run{people}"
    return {
        "simulate": (
            lambda: gaitzoo.simulate("out", people, frames=30),
            f"out --people {people} --frames 30",
        ),
        "inspect": (lambda: gaitzoo.inspect(data, sheet="out/a.png"), f"{data} --sheet out/a.png"),
        "extract": (lambda: gaitzoo.extract(clips, "out"), f"{clips} --out out"),
        "embed": (lambda: gaitzoo.embed(walks), f"{listed} --out out/a.npz"),
        "evaluate": (lambda: gaitzoo.evaluate("stride", data), f"stride {data}"),
        "enroll": (lambda: gaitzoo.Gallery("out/a.db").enroll("A", walks), f"out/a.db A {listed}"),
        "identify": (lambda: gaitzoo.Gallery("people.db").identify(walks), f"people.db {listed}"),
        "predict": (lambda: gaitzoo.predict(run, walks), f"{run} {listed}"),
        "train": (
            lambda: gaitzoo.train("stride", data, "out", **ONE_EPOCH),
            f"stride {data} --out out {FLAGS}",
        ),
        "tune": (
            lambda: gaitzoo.tune("stride", data, "out", max_trials=2, **ONE_EPOCH),
            f"stride {data} --out out --max-trials 2 {FLAGS}",
        ),
        "compare": (
            lambda: gaitzoo.compare(data, ["stride", "min_cnn"], **ONE_EPOCH),
            f"{data} --models stride,min_cnn {FLAGS}",
        ),
        "expand": (lambda: gaitzoo.expand(data, "out", views=[0]), f"{data} --out out --views 0"),
        "export": (lambda: gaitzoo.export(run, "out/a.onnx"), f"{run} --out out/a.onnx"),
    }


def main() -> None:
    for people in SIZES:
        data = gaitzoo.simulate(f"walks{people}", people, frames=30, seed=9)
        filmed = {"views": [90], "conditions": ["nm"], "kinds": ["video"], "seed": 9}
        gaitzoo.simulate(f"clips{people}", people, **filmed)
        gaitzoo.train("stride", data, f"run{people}", **ONE_EPOCH).predict(data.walks[0])
    gaitzoo.Gallery("people.db").enroll("A", data.walks[0])
    importing = cost(python("-c", "import keras"), 2).seconds
    print(f"`import keras` takes {importing:.1f} s.\n")
    header = ["Job", "Python, s", "Growth", "Command, s", "Growth", "Small command ÷ import", "MiB"]
    print(f"| {' | '.join(header)} |\n" + "|---" * len(header) + "|")
    sized = [jobs(people) for people in SIZES]
    for name in sized[0]:
        costs = []
        for call, line in (each[name] for each in sized):
            for work in (call, command(name, *line.split())):
                shutil.rmtree("out", ignore_errors=True)
                for cached in ("prepared", "extracted"):
                    shutil.rmtree(Path("cache", cached), ignore_errors=True)
                costs.append(cost(work))
        cells = [f"`{name}`"]
        for small, large in (costs[::2], costs[1::2]):
            growth = large.seconds / small.seconds
            cells += [f"{small.seconds:.2f}, {large.seconds:.2f}", f"{growth:.1f}"]
        cells.append(f"{small.seconds / importing:.2f}")
        cells.append(f"{small.mebibytes:,.0f}, {large.mebibytes:,.0f}")
        print(f"| {' | '.join(cells)} |", flush=True)
