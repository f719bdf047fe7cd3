"""Tables 8 and 9 of the regional-coding paper: python benchmarks/fusion.py

Each fusion beside each branch alone, on kth and psymo in $GAITZOO_REAL_DATA.
"""

import logging
import os
from collections import defaultdict
from pathlib import Path

import numpy as np

import gaitzoo
from gaitzoo.evaluation.matching import score
from gaitzoo.evaluation.protocols import PROTOCOLS
from gaitzoo.models.inference import outputs
from gaitzoo.models.two_branch import FUSIONS
from gaitzoo.training.job import Job, Options
from gaitzoo.training.stages import FrozenFeatures, trained_part

SEEDS = range(5)
MODELS = {fusion: ("two_branch", {"fusion": fusion}) for fusion in FUSIONS} | {
    name: (name, {}) for name in ("gaitset", "regional_transformer", "stride")
}
HEAD = {"objective": "classify", "augment": False, "stages": ["head_subject"], "epochs": 60}
HEAD |= {"learning_rate": 0.01, "batch_size": 32, "steps": 16, "patience": 8}
Cells = dict[str, dict[str, str]]  # by row, then by column


def measure(name: str, matched: Cells, classified: Cells) -> None:
    data = gaitzoo.load_dataset(Path(os.environ["GAITZOO_REAL_DATA"], name))
    features: dict[str, FrozenFeatures] = {}  # of the branches, which all fusions share
    for label, (model, architecture) in MODELS.items():
        ranks = defaultdict(list)
        for seed in SEEDS:
            settings = {} if architecture else HEAD
            job = Job(model, data, Options(seed=seed, architecture=architecture, settings=settings))
            job.features = features.setdefault(model, job.features)
            network, (stage,) = job.new_model(job.settings), job.settings.stages
            job.fit(network, job.settings)
            test = job.features.at(network, stage, job.split.test)
            for walk, found in zip(
                test.walks, outputs(trained_part(network, stage), test), strict=True
            ):
                rank = (found >= found[job.subjects.index(walk.subject)]).sum()
                group = walk.condition if name == "kth" else f"{walk.view.split('_')[0]}°"
                ranks[f"{name}, {group}"].append(rank)
                ranks[f"{name}, all"].append(rank)
        for row, own in sorted(ranks.items()):
            shares = [100 * np.mean(np.array(own) <= top) for top in (1, 5)]
            classified[f"{row} ({len(own)})"][label] = "{:.1f} / {:.1f}".format(*shares)
        if architecture:
            embedder = job.start.embedder()
            walks = job.features.at(embedder, stage, job.features.data)
            embeddings = outputs(trained_part(embedder, stage), walks)
            rows = score(embeddings, walks.walks, PROTOCOLS[name])["rows"]
        else:
            rows = gaitzoo.evaluate(model, data)["rows"]
        for row in rows:
            which = row["probes"] if name == "kth" else f"{row['views']} view"
            matched[f"{name}, {which}"][label] = f"{row['rank1']:.1f} / {row['rank5']:.1f}"


def main() -> None:
    logging.getLogger("gaitzoo").setLevel(logging.ERROR)
    tables: list[Cells] = [defaultdict(dict), defaultdict(dict)]
    for name in ("kth", "psymo"):
        measure(name, *tables)
    for table in tables:
        print(f"\n| Probes | {' | '.join(f'`{label}`' for label in MODELS)} |")
        print("|---" * (len(MODELS) + 1) + "|")
        for row, cells in table.items():
            print(f"| {row} | {' | '.join(cells.get(label, '') for label in MODELS)} |")


if __name__ == "__main__":
    main()
