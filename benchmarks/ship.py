"""Ship a checkpoint: python benchmarks/ship.py [MODEL [CHECKPOINT]]

Copies what `gaitzoo pretrain` wrote into weights/, scores it beside its untrained self on the
real development sets in $GAITZOO_REAL_DATA, and rewrites the manifest and the tables made
from it. Without CHECKPOINT, the shipped weights are scored again; without MODEL, nothing is.
"""

import os
import re
import shutil
import sys
from pathlib import Path

import keras
import numpy as np

import gaitzoo
from gaitzoo.catalog.checkpoint import RECORD_FILE, WEIGHTS_FILE
from gaitzoo.catalog.registry import zoo_config
from gaitzoo.reports.cards import zoo_table
from gaitzoo.support.files import read_json, sha256, write_json

ROOT = Path(__file__).parents[1]
MANIFEST = ROOT / "weights/manifest.json"
PSYMO, KTH = ("psymo", "psymo"), ("kth", "kth")
SILHOUETTE_SETS = [("casia-c", "casia_c"), ("casia-a", "casia_a"), PSYMO]
SETS = {
    "keypoints": [("psymo", "psymo_normal"), PSYMO, ("kinect", "kinect")],
    "both": [PSYMO, KTH],
}


def real_scores(name: str, folder: Path, baseline: str | None) -> list[dict]:
    real = Path(os.environ["GAITZOO_REAL_DATA"])
    scores = []
    keras.utils.set_random_seed(0)
    for data, protocol in SETS.get(zoo_config(name).input.kind, SILHOUETTE_SETS):
        trained, untrained = (
            gaitzoo.evaluate(name, real / data, protocol=protocol, weights=weights)["rows"]
            for weights in (folder, baseline)
        )
        scores += [
            {
                "data": data,
                "protocol": protocol,
                **{key: row[key] for key in ("probes", "views")},
                "rank1": round(row["rank1"], 1),
                "baseline_rank1": round(other["rank1"], 1),
            }
            for row, other in zip(trained, untrained, strict=True)
        ]
    return scores


def entry(name: str) -> dict:
    config, folder = zoo_config(name), ROOT / "weights" / name
    plan, model = config.pretraining, gaitzoo.load(name, weights=folder)
    ships = "the whole model"
    if config.imagenet:
        ships = f"the layers from {plan.training.stages[-1]} on, over ImageNet's"
    elif config.branches:
        ships = f"a head for each fusion, over {' and '.join(config.branches)}"
    elif plan.last_layer:
        ships = f"the trunk, up to {plan.last_layer}"
    shapes = [list(each.shape[1:]) for each in model.inputs]
    branches = {each: sha256(folder.parent / each / WEIGHTS_FILE) for each in config.branches}
    return {
        "sha256": sha256(folder / WEIGHTS_FILE),
        "bytes": (folder / WEIGHTS_FILE).stat().st_size,
        "licence": "MIT",
        "training_data": f"{plan.people:,} simulated people, {plan.walks} walks each"
        + ", after ImageNet-1k" * config.imagenet,
        "command": f"gaitzoo pretrain {name} --out DIR",
        "ships": ships,
        "parameters": model.count_params(),
        "input": shapes if config.branches else shapes[0],
        **({"branches": branches} if branches else {}),
        "output": list(model.output_shape[1:]),
        "baseline": "ImageNet" if config.imagenet else "untrained",
        "scores": real_scores(name, folder, "imagenet" if config.imagenet else None),
    }


def columns(scores: list[dict], key: str) -> dict[str, float]:
    """Rank-1 for each protocol and kind of view, averaged over the sets of probes."""
    groups: dict[str, list[float]] = {}
    for score in scores:
        label = score["protocol"] + ("" if score["views"] == "all" else f", {score['views']} view")
        groups.setdefault(label, []).append(score[key])
    return {label: float(np.mean(values)) for label, values in groups.items()}


def markdown(models: dict[str, dict]) -> str:
    tables: dict[tuple[str, ...], list[tuple[float, str]]] = {}
    for name, model in models.items():
        # A generator is for crossing views: within one view it only loses detail.
        shown = [
            s for s in model["scores"] if s["views"] == "cross" or not zoo_config(name).generator
        ]
        trained, untrained = (columns(shown, key) for key in ("rank1", "baseline_rank1"))
        means = [np.mean(list(scores.values())) for scores in (trained, untrained)]
        cells = [
            f"`{name}`",
            f"{model['bytes'] / 2**20:.2f}",
            *(f"{value:.1f}" for value in (*trained.values(), *means)),
        ]
        tables.setdefault(tuple(trained), []).append((means[0], f"| {' | '.join(cells)} |"))
    lines = []
    for labels in sorted(tables):
        header = ["Model", "MiB", *labels, "Mean", "Mean before training"]
        rows = [row for _, row in sorted(tables[labels], reverse=True)]
        lines += [f"| {' | '.join(header)} |", "|---" * len(header) + "|", *rows, ""]
    return "\n".join(lines)


def zoo(models: dict[str, dict]) -> str:
    table = zoo_table([{**gaitzoo.model_card(n), "weights": entry} for n, entry in models.items()])
    rows = [table.header, ["---"] * 4, *([f"`{name}`", *rest] for name, *rest in table.rows)]
    return "".join(f"| {' | '.join(row)} |\n" for row in rows)


def main(name: str | None = None, checkpoint: str | None = None) -> None:
    manifest = read_json(MANIFEST)
    if name and checkpoint:
        (ROOT / "weights" / name).mkdir(exist_ok=True)
        for file in (RECORD_FILE, WEIGHTS_FILE):
            shutil.copyfile(Path(checkpoint) / file, ROOT / "weights" / name / file)
    if name:
        manifest["models"] = dict(sorted({**manifest["models"], name: entry(name)}.items()))
        write_json(MANIFEST, manifest)
        print(markdown({name: manifest["models"][name]}))
    for page, table in ((ROOT / "docs/models.md", markdown), (ROOT / "README.md", zoo)):
        pattern, new = r"(<!-- from the manifest -->\n).*(<!-- end -->)", table(manifest["models"])
        text = re.sub(pattern, rf"\1{new}\2", page.read_text("utf-8"), flags=re.DOTALL)
        page.write_text(text, "utf-8")


if __name__ == "__main__":
    main(*sys.argv[1:])
