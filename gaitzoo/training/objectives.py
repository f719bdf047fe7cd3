"""For each objective: the loss to descend, and the score on held-out walks."""

from collections.abc import Sequence
from typing import Any

import keras
import numpy as np

from gaitzoo.catalog.config import Settings
from gaitzoo.datasets.prepared import Prepared
from gaitzoo.datasets.splits import recordings
from gaitzoo.evaluation.classification import score_classifier
from gaitzoo.evaluation.scores import score_retrieval
from gaitzoo.models.inference import outputs
from gaitzoo.support.errors import GaitzooError
from gaitzoo.training.losses import ContrastiveLoss, TripletLoss

COLLAPSED_SPREAD = 1e-3
MAX_VALIDATION_WALKS = 2000


class DivergedError(GaitzooError):
    """Training has gone where it cannot come back from."""


def make_optimizer(
    settings: Settings, rate: float, steps: int, beta_1: float = 0.9
) -> keras.Optimizer:
    """`steps` is the most that training can take, which the schedules are laid over."""
    schedules = keras.optimizers.schedules
    warmup = min(steps // 10, 100)
    learning_rate = {
        "constant": rate,
        "cosine": schedules.CosineDecay(
            rate / 20, steps - warmup, warmup_target=rate, warmup_steps=warmup or 1
        ),
        "step": schedules.PiecewiseConstantDecay([steps * 3 // 4], [rate, rate / 10]),
    }[settings.schedule]
    common = {"learning_rate": learning_rate, "weight_decay": settings.weight_decay or None}
    if settings.optimizer == "adam":
        return keras.optimizers.Adam(beta_1=beta_1, **common)
    return keras.optimizers.SGD(momentum=0.9 * (settings.optimizer == "momentum"), **common)


def compile_for(model: keras.Model, settings: Settings, rate: float, steps: int) -> None:
    optimizer = make_optimizer(settings, rate, steps)
    if settings.objective == "classify":
        model.compile(optimizer, "sparse_categorical_crossentropy", metrics=["accuracy"])
    elif settings.objective == "triplet":
        model.compile(optimizer, TripletLoss(settings.margin, settings.mining))
    else:
        model.compile(optimizer, ContrastiveLoss(settings.temperature))
    optimizer.build(model.trainable_variables)


def held_out_scores(
    model: keras.Model,
    data: Prepared,
    subjects: Sequence[str],
    settings: Settings,
    known: Prepared | None = None,
) -> dict[str, Any] | None:
    """`accuracy` and a `loss` to select by; None without data.

    For a metric objective, each walk is matched against the other recordings (or against the
    `known` walks): the accuracy is rank-1.
    """
    if not len(data):
        return None
    if settings.objective == "classify":
        return score_classifier(_finite(outputs(model, data)), data.walks, subjects)
    data = _some_people(data)
    probes = _finite(outputs(model, data))
    if known is None:
        gallery, known, groups = probes, data, recordings(data)
        excluded = groups[:, None] == groups
    else:
        gallery, excluded = outputs(model, known), np.zeros((len(data), len(known)), bool)
    check_collapse(gallery)
    return score_retrieval(probes, data.subjects, gallery, known.subjects, excluded)


def _some_people(data: Prepared) -> Prepared:
    """Whole people, up to a number of walks that keeps every epoch's validation short."""
    if len(data) <= MAX_VALIDATION_WALKS:
        return data
    subjects = data.subjects
    people = list(dict.fromkeys(subjects))
    kept = set(people[: max(len(people) * MAX_VALIDATION_WALKS // len(data), 2)])
    return data.select([place for place, subject in enumerate(subjects) if subject in kept])


def _finite(values: np.ndarray) -> np.ndarray:
    if not np.isfinite(values).all():
        raise DivergedError(
            "Training diverged: the model's outputs are not finite. Lower the learning rate."
        )
    return values


def check_collapse(embeddings: np.ndarray) -> None:
    """Stop when all walks have one embedding: the loss then sits at the margin for ever."""
    spread = np.linalg.norm(embeddings - embeddings.mean(axis=0), axis=-1).mean()
    if len(embeddings) > 1 and spread < COLLAPSED_SPREAD * max(
        np.linalg.norm(embeddings, axis=-1).mean(), 0.1
    ):
        raise DivergedError(
            "The embeddings have collapsed to one point. Lower the learning rate, use mining "
            "'all', or start from pretrained weights."
        )
