"""The pose models on the Kinect set: python benchmarks/kinect.py

Trains on people 001-074 of $GAITZOO_REAL_DATA/kinect and tests on the other 50, for three
seeds, from the shipped weights and from scratch. Prints a Markdown table of rank-1.
"""

import logging
import os
import tempfile
from pathlib import Path

import numpy as np

import gaitzoo

TRIALS = [
    *(
        (model, weights, {})
        for weights in ("pretrained", None)
        for model in ("regional_transformer", "pose_transformer", "pose_lstm")
    ),
    ("regional_transformer", None, {"channels": 4}),
]


def main() -> None:
    logging.getLogger("gaitzoo").setLevel(logging.WARNING)
    data = gaitzoo.load_dataset(Path(os.environ["GAITZOO_REAL_DATA"]) / "kinect")
    print("| Model | Start | Parameters | Seeds 0, 1, 2 | Mean |\n|---|---|---|---|---|")
    for model, weights, architecture in TRIALS:
        scores = []
        for seed in range(3):
            with tempfile.TemporaryDirectory() as out:
                run = gaitzoo.train(
                    model,
                    data,
                    out,
                    weights=weights,
                    protocol="kinect",
                    seed=seed,
                    architecture=architecture,
                )
                scores.append(gaitzoo.evaluate(run, data, protocol="kinect")["rows"][0]["rank1"])
                parameters = run.results["parameters"]
        name = f"`{model}`" + "".join(f", {value} {key}" for key, value in architecture.items())
        seeds = ", ".join(f"{score:.1f}" for score in scores)
        print(
            f"| {name} | {weights or 'scratch'} | {parameters:,} | {seeds} | "
            f"{np.mean(scores):.1f} |",
            flush=True,
        )


if __name__ == "__main__":
    main()
