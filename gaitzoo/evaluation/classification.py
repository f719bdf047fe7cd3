"""Scoring a classifier's probabilities."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np

from gaitzoo.evaluation.scores import clustered_interval
from gaitzoo.support.files import natural_key
from gaitzoo.walks.walk import Walk


def score_classifier(
    probabilities: np.ndarray, walks: Sequence[Walk], subjects: Sequence[str]
) -> dict[str, Any]:
    """Accuracy with its interval, loss, and accuracy by view and by condition."""
    index = {subject: place for place, subject in enumerate(subjects)}
    true = np.array([index[walk.subject] for walk in walks])
    guessed = probabilities.argmax(axis=1)
    hits = guessed == true

    def accuracy_by(label: str) -> dict[str, dict[str, float]]:
        groups = defaultdict(list)
        for walk, hit in zip(walks, hits, strict=True):
            if value := getattr(walk, label):
                groups[value].append(hit)
        return {
            value: {"accuracy": 100 * float(np.mean(groups[value])), "count": len(groups[value])}
            for value in sorted(groups, key=natural_key)
        }

    return {
        "accuracy": 100 * float(hits.mean()),
        "interval": clustered_interval(hits, np.ones(len(hits)), true, len(hits)),
        "loss": -float(np.log(np.maximum(probabilities[np.arange(len(true)), true], 1e-12)).mean()),
        "count": len(hits),
        "by_view": accuracy_by("view"),
        "by_condition": accuracy_by("condition"),
        "confusion": [
            [*pair, n]
            for pair, n in Counter(zip(true.tolist(), guessed.tolist(), strict=True)).items()
        ],
    }
