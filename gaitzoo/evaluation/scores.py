"""Scores and their intervals. All are in percent."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from gaitzoo.evaluation.distances import distances

Z_95 = 1.959964


@dataclass(frozen=True)
class Retrieval:
    """For each probe: the rank of its person's nearest walk (0 if none); its average precision."""

    ranks: np.ndarray
    precisions: np.ndarray


def retrieve(apart: np.ndarray, same: np.ndarray) -> Retrieval:
    """Rank a gallery for each probe. A tie counts against the right person, so that
    collapsed embeddings score badly rather than by the order of the files."""
    # Distances sort as their bits do. The spare sign bit makes room to carry `same` along.
    keys = apart.astype(np.float32, copy=False).view(np.uint32) << 1
    keys |= same
    keys.sort(axis=1)
    probes, places = np.divmod(np.flatnonzero((keys & 1).astype(bool)), apart.shape[1])
    counts = np.bincount(probes, minlength=len(apart))
    found = np.arange(len(probes)) - (counts.cumsum() - counts)[probes]
    ranks = np.zeros(len(apart), int)
    ranks[probes[found == 0]] = places[found == 0] + 1
    sums = np.bincount(probes, (found + 1) / (places + 1), len(apart))
    return Retrieval(ranks, sums / np.maximum(counts, 1))


def score_retrieval(
    probes: np.ndarray,
    probe_people: np.ndarray,
    gallery: np.ndarray,
    gallery_people: np.ndarray,
    excluded: np.ndarray,
) -> dict[str, Any] | None:
    """Rank-1 as `accuracy`, each probe ignoring its `excluded` walks.

    The `loss` is 1 - mAP, plus the ratio of the mean distance within people to that between
    them: on the few people that validate, mAP alone jumps about.
    """
    apart = np.where(excluded, np.inf, distances(probes, gallery))
    same = probe_people[:, None] == gallery_people
    result = retrieve(apart, same & ~excluded)
    matched = result.ranks > 0
    if not matched.any() or (same | excluded).all():
        return None
    hits = result.ranks[matched] == 1
    within, between = (float(apart[pairs & ~excluded].mean()) for pairs in (same, ~same))
    return {
        "accuracy": 100 * float(hits.mean()),
        "interval": clustered_interval(hits, np.ones(len(hits)), probe_people[matched], len(hits)),
        "loss": 1 - float(result.precisions[matched].mean()) + within / max(between, 1e-12),
        "count": len(hits),
    }


def equal_error_rate(genuine: np.ndarray, impostor: np.ndarray) -> float | None:
    """Where false rejections equal false acceptances, from histograms of the two distances."""
    if not genuine.sum() or not impostor.sum():
        return None
    rejected = 1 - np.concatenate([[0], genuine.cumsum()]) / genuine.sum()
    accepted = np.concatenate([[0], impostor.cumsum()]) / impostor.sum()
    return 100 * float(np.interp(0, accepted - rejected, accepted))


def wilson_interval(share: float, count: float) -> tuple[float, float]:
    """The 95 % interval of a share (0 to 1) of `count` independent trials."""
    middle = share + Z_95**2 / (2 * count)
    half = Z_95 * (share * (1 - share) / count + Z_95**2 / (4 * count**2)) ** 0.5
    scale = 100 / (1 + Z_95**2 / count)
    return max(0.0, (middle - half) * scale), min(100.0, (middle + half) * scale)


def clustered_interval(
    hits: np.ndarray, weights: np.ndarray, people: np.ndarray, trials: int
) -> tuple[float, float]:
    """The 95 % interval of a weighted accuracy, when one person's probes succeed or fail together.

    The variance between people gives an effective number of trials, which is at most `trials`.
    """
    weights = weights / weights.sum()
    share = float(np.clip(weights @ hits, 0, 1))
    _, owners = np.unique(people, return_inverse=True)
    count = owners.max() + 1
    variance = (
        (np.bincount(owners, weights * (hits - share)) ** 2).sum() * count / max(count - 1, 1)
    )
    effective = share * (1 - share) / variance if variance > 1e-12 else trials
    return wilson_interval(share, min(trials, effective))


def pckh(
    found: np.ndarray, true: np.ndarray, head_size: np.ndarray | float, threshold: float = 0.5
) -> np.ndarray:
    """For each joint, the percentage of frames in which it is within `threshold` head sizes.

    Joints are (frames, joints, 2 or 3); a third value of 0 marks a missing joint, which is an
    error if found and not scored if true. `head_size` is the diagonal of the head's box.
    """
    near = np.linalg.norm(found[..., :2] - true[..., :2], axis=-1) <= threshold * np.reshape(
        head_size, (-1, 1)
    )
    detected, labelled = ((joints[..., 2:] > 0).all(axis=-1) for joints in (found, true))
    with np.errstate(invalid="ignore"):
        return 100 * (near & detected & labelled).sum(axis=0) / labelled.sum(axis=0)
