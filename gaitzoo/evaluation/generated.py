"""Scores of generated images."""

from typing import Any

import numpy as np

from gaitzoo.evaluation.distances import distances
from gaitzoo.evaluation.scores import clustered_interval


def pixel_error(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """The mean absolute difference of each pair of uint8 images, from 0 to 1."""
    return np.abs(first.astype(np.float32) - second).mean(axis=(1, 2)) / 255


def against_truth(
    made: np.ndarray,
    sources: np.ndarray,
    true: np.ndarray,
    strangers: np.ndarray,
    people: np.ndarray,
) -> dict[str, Any]:
    """`loss` is the error against the true view. `accuracy` is the percentage of outputs that
    are nearer to it than to a stranger seen from there."""
    error, copied = pixel_error(made, true), pixel_error(sources, true)
    hits = error < pixel_error(made, strangers)
    return {
        "loss": float(error.mean()),
        "copy_loss": float(copied.mean()),
        "accuracy": 100 * float(hits.mean()),
        "interval": clustered_interval(hits, np.ones(len(hits)), people, len(hits)),
        "count": len(hits),
    }


def inception_score(probabilities: np.ndarray) -> float:
    """Eq. 17: the exponential of the mean divergence of p(y|x) from p(y)."""
    logs = np.log(np.maximum(probabilities, 1e-12))
    marginal = np.log(np.maximum(probabilities.mean(axis=0), 1e-12))
    return float(np.exp((probabilities * (logs - marginal)).sum(axis=1).mean()))


def kernel_mmd(first: np.ndarray, second: np.ndarray) -> float:
    """The unbiased squared MMD of two sets of embeddings, under a Gaussian kernel whose width
    is the median distance within the first."""
    within, across, other = (
        distances(first, first),
        distances(first, second),
        distances(second, second),
    )
    apart = [table[~np.eye(len(table), dtype=bool)] for table in (within, other)]
    width = max(float(np.median(apart[0])), 1e-12)
    a, b, c = (float(np.exp(-0.5 * (values / width) ** 2).mean()) for values in (*apart, across))
    return a + b - 2 * c


def wasserstein(first: np.ndarray, second: np.ndarray) -> float:
    """The exact 1-Wasserstein distance between two equally large sets of embeddings."""
    from scipy.optimize import linear_sum_assignment

    costs = distances(first, second)
    return float(costs[linear_sum_assignment(costs)].mean())
