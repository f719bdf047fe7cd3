"""Does expansion help GaitSet? python benchmarks/expansion.py

Fine-tunes `gaitset` with and without generated views, for three seeds, and scores cross-view
rank-1 on test people: on simulated data whose training people were filmed only from the side,
and on casia-a from $GAITZOO_REAL_DATA. The gain's interval is a bootstrap over test people.
"""

import json
import logging
import os
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np

import gaitzoo
from gaitzoo.evaluation.distances import distances
from gaitzoo.evaluation.protocols import GALLERY, choose_protocol

VIEWS = [0, 54, 90]
SETTINGS = {"epochs": 2, "steps": 25, "frames": 6, "walks_per_person": 4}


def accuracy_by_person(run: gaitzoo.Run, data: gaitzoo.Dataset, partition: Path) -> np.ndarray:
    protocol = choose_protocol(data, partition)
    walks = [walk for walk in data.originals() if protocol.is_test(walk.subject)]
    embeddings = gaitzoo.embed(walks, run)
    people, views = (
        np.array([getattr(walk, label) for walk in walks]) for label in ("subject", "view")
    )
    enrolled = np.array([protocol.role(walk) == GALLERY for walk in walks])
    hits: dict[str, list[bool]] = {}
    for view in np.unique(views):
        gallery, probes = enrolled & (views == view), ~enrolled & (views != view)
        named = people[gallery][distances(embeddings[probes], embeddings[gallery]).argmin(axis=1)]
        for person, name in zip(people[probes], named, strict=True):
            hits.setdefault(person, []).append(person == name)
    return 100 * np.array([np.mean(hits[person]) for person in sorted(hits)])


def experiment(label: str, data: gaitzoo.Dataset, tested: list[str], folder: Path) -> None:
    folder.mkdir()
    partition = folder / "partition.json"
    partition.write_text(json.dumps({"TEST_SET": tested}))
    scores = np.zeros((2, 3, len(tested)))
    for seed in range(3):
        gaitzoo.expand(data, folder / f"data{seed}", views=VIEWS, protocol=partition, seed=seed)
        for arm, walks in enumerate((data, folder / f"data{seed}")):
            run = gaitzoo.train(
                "gaitset",
                walks,
                folder / f"run{arm}{seed}",
                protocol=partition,
                seed=seed,
                **SETTINGS,
            )
            scores[arm, seed] = accuracy_by_person(run, data, partition)
    gains = (scores[1] - scores[0]).mean(axis=0)
    low, high = np.percentile(
        np.random.default_rng(0).choice(gains, (10_000, len(gains))).mean(axis=1), [2.5, 97.5]
    )
    print(
        f"| {label} | {scores[0].mean():.1f} | {scores[1].mean():.1f} | {gains.mean():+.1f} "
        f"({low:+.1f} to {high:+.1f}) |",
        flush=True,
    )


def main() -> None:
    logging.getLogger("gaitzoo").setLevel(logging.ERROR)
    print("| Data | Without | With | Gain (95 % interval) |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        data = gaitzoo.simulate(
            folder / "walks",
            48,
            views=VIEWS,
            conditions=["nm"] * 3,
            frames=14,
            kinds=["silhouettes"],
            seed=11,
        )
        tested = data.subjects[::2]
        lacking = replace(
            data, walks=[walk for walk in data if walk.subject in tested or walk.view == "090"]
        )
        experiment("Simulated, 24 test people", lacking, tested, folder / "simulated")
        real = gaitzoo.load_dataset(Path(os.environ["GAITZOO_REAL_DATA"]) / "casia-a")
        experiment("casia-a, 7 test people", real, real.subjects[::2], folder / "real")


if __name__ == "__main__":
    main()
