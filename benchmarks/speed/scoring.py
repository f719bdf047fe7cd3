"""Scoring random embeddings"""

import numpy as np
from timing import cost, header, opengait, row

from gaitzoo.evaluation.matching import score
from gaitzoo.evaluation.protocols import PROTOCOLS
from gaitzoo.walks.walk import Walk


def walks_of(people: list[str], takes: list[tuple[str | None, int]], views: int) -> list[Walk]:
    return [
        Walk("", {}, person, f"{condition}{number}", condition, f"{15 * view:03d}", number)
        for person in people
        for condition, number in takes
        for view in range(views)
    ]


def main() -> None:
    header()
    rng = np.random.default_rng(0)
    takes = [("nm", n) for n in range(1, 7)] + [(c, n) for c in ("bg", "cl") for n in (1, 2)]
    walks = walks_of([f"{person:03d}" for person in range(75, 125)], takes, 11)
    embeddings = rng.standard_normal((len(walks), 62, 256), np.float32)
    ours = cost(lambda: score(embeddings, walks, PROTOCOLS["casia_b"]), 1)
    row("CASIA-B, 5,500 × 62 × 256", ours, "OpenGait", opengait(12.7))

    walks = walks_of([f"{2 * person:05d}" for person in range(1, 4751)], [(None, 0), (None, 1)], 14)
    embeddings = rng.standard_normal((len(walks), 16, 256), np.float32)
    block, out = embeddings[:4750, 0].copy(), np.empty((4750, 4750), np.float32)
    other = block.T.copy()
    products = 14 * 14 * 16 * cost(lambda: np.matmul(block, other, out=out), 9).seconds
    ours = cost(lambda: score(embeddings, walks, PROTOCOLS["ou_mvlp"]))
    row(
        "OU-MVLP, 133,000 × 16 × 256", ours, "its matrix products, from one pair of views", products
    )
