"""What an int8 export loses: python benchmarks/int8.py [MODEL...]

Rank-1 on the real development sets in $GAITZOO_REAL_DATA. It is calibrated on simulated walks,
and on the three people of casia-b, who are in none of the scored sets.
"""

import logging
import os
import sys
import tempfile
from itertools import product
from pathlib import Path

import numpy as np

import gaitzoo
from gaitzoo.evaluation.matching import score
from gaitzoo.evaluation.protocols import PROTOCOLS
from gaitzoo.models.inference import outputs
from gaitzoo.recognition.converted import Converted
from gaitzoo.recognition.engine import open_engine

SETS = {"casia-c": "casia_c", "casia-a": "casia_a", "psymo": "psymo"}


def main(*models: str) -> None:
    logging.getLogger("gaitzoo").setLevel(logging.ERROR)
    print(f"| Model | Calibration | MiB | {' | '.join(SETS)} | Mean |\n" + "|---" * 7 + "|")
    real = Path(os.environ["GAITZOO_REAL_DATA"])
    names = models or ("vgg16_mlp", "stride", "gaitset")
    for name, calibration in product(names, (None, real / "casia-b")):
        with tempfile.TemporaryDirectory() as scratch:
            gaitzoo.export(
                name, path := Path(scratch, "m.tflite"), int8=True, calibration=calibration
            )
            content = path.read_bytes()
        engine, pairs = open_engine(name), []
        networks = engine.load(), Converted(name, {"litert": content})
        for folder, protocol in SETS.items():
            data = gaitzoo.load_dataset(real / folder)
            prepared = data.prepare(engine.recipe)
            results = [
                score(outputs(network, prepared), prepared.walks, PROTOCOLS[protocol])
                for network in networks
            ]
            pairs.append([np.mean([row["rank1"] for row in each["rows"]]) for each in results])
        cells = ["{:.1f} → {:.1f}".format(*pair) for pair in (*pairs, np.mean(pairs, axis=0))]
        labels = ["casia-b" if calibration else "simulated", f"{len(content) / 2**20:.1f}"]
        print(f"| `{name}` | {' | '.join(labels + cells)} |", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
