"""How often the gallery names enrolled people and accepts strangers: python benchmarks/open_set.py

On the real development sets in $GAITZOO_REAL_DATA. A random half of the people are enrolled from
the gallery walks of their set's protocol; the other half are the strangers. Arguments: MODEL DRAWS.
"""

import logging
import os
import sys
import tempfile
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

import numpy as np

import gaitzoo
from gaitzoo.datasets.videos import cached_passes
from gaitzoo.evaluation.protocols import GALLERY, PROTOCOLS
from gaitzoo.support.errors import UnusableWalkError
from gaitzoo.walks.walk import Walk

SETS = {"casia-c": "casia_c", "kth": "kth", "casia-a": "casia_a", "psymo": "psymo"}


def watched(walk: Walk) -> Walk | None:
    """A clip's longest pass, so that each video is watched once and not in every draw."""
    if "video" not in walk.sources:
        return walk
    try:
        passes = cached_passes(walk)
    except UnusableWalkError:
        return None
    return max(passes, key=lambda each: len(each.sources["silhouettes"]))


def measure(folder: Path, protocol: str, model: str, draws: int) -> dict[str, list[bool]]:
    data, role = gaitzoo.load_dataset(folder), PROTOCOLS[protocol].role
    walks = {walk: watched(walk) for walk in data if role(walk)}
    probes = {
        w: gaitzoo.embed(own, model) for w, own in walks.items() if own and role(w) != GALLERY
    }
    outcomes = defaultdict(list)
    for seed in range(draws):
        people = np.random.default_rng(seed).permutation(data.subjects).tolist()
        with tempfile.TemporaryDirectory() as scratch:
            gallery = gaitzoo.Gallery(f"{scratch}/people.db", model)
            for walk, own in walks.items():
                if own and role(walk) == GALLERY and walk.subject in people[: len(people) // 2]:
                    gallery.enroll(walk.subject, replace(own, name=walk.name))
            enrolled = gallery.people()
            for walk in (walk for walk in walks if role(walk) != GALLERY):
                name = gallery.search(probes[walk])["name"] if walk in probes else None
                group = role(walk) if protocol == "kth" else "all"
                if walk.subject in enrolled:
                    outcomes[group, "named"].append(name == walk.subject)
                    outcomes[group, "misnamed"].append(name not in (None, walk.subject))
                else:
                    outcomes[group, "accepted"].append(name is not None)
    return outcomes


def main(model: str = "stride", draws: str = "10") -> None:
    logging.getLogger("gaitzoo").setLevel(logging.ERROR)
    print("| Set | Probes | Enrolled: named | Enrolled: misnamed | Strangers: accepted |")
    print("|---" * 5 + "|")
    for name, protocol in SETS.items():
        outcomes = measure(Path(os.environ["GAITZOO_REAL_DATA"], name), protocol, model, int(draws))
        for group in dict.fromkeys(group for group, _ in outcomes):
            rates = [100 * np.mean(outcomes[group, k]) for k in ("named", "misnamed", "accepted")]
            print(f"| {name} | {group} | {' | '.join(f'{r:.1f}' for r in rates)} |", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
