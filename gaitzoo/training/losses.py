"""Metric-learning losses on labels (batch,) and embeddings (batch, parts, dim).

All are written in `keras.ops`, and all give 0 for a batch with no pair of one person.
"""

from typing import Any

import keras
from keras import ops

_FAR = 1e9


def _pairs(labels: Any) -> tuple[Any, Any]:
    """Float masks of the pairs of one person (without the diagonal) and of two people."""
    labels = ops.reshape(labels, (-1, 1))
    same = ops.cast(ops.equal(labels, ops.transpose(labels)), "float32")
    return same - ops.eye(ops.shape(labels)[0]), 1 - same


def _products(embeddings: Any) -> Any:
    parts = ops.transpose(embeddings, (1, 0, 2))
    return ops.matmul(parts, ops.transpose(parts, (0, 2, 1)))


def part_distances(embeddings: Any) -> Any:
    """Euclidean distances within a batch, for each part: (parts, batch, batch)."""
    squares = ops.transpose(ops.sum(ops.square(embeddings), axis=-1))
    squared = squares[:, :, None] + squares[:, None, :] - 2 * _products(embeddings)
    return ops.sqrt(ops.maximum(squared, 1e-12))  # the floor keeps the gradient finite


@keras.saving.register_keras_serializable("gaitzoo")
class TripletLoss(keras.losses.Loss):
    """The triplet loss for each part, averaged over parts.

    `mining="all"` averages over the triplets that break the margin, as GaitSet does.
    `mining="hard"` takes each walk's farthest positive and nearest negative.
    """

    def __init__(self, margin: float = 0.2, mining: str = "all", **kwargs: Any) -> None:
        if mining not in ("all", "hard"):
            raise ValueError(f"mining must be 'all' or 'hard'; received {mining!r}")
        super().__init__(**kwargs)
        self.margin, self.mining = margin, mining

    def call(self, y_true: Any, y_pred: Any) -> Any:
        positive, negative = _pairs(y_true)
        distances = part_distances(y_pred)
        if self.mining == "hard":
            usable = ops.max(positive, axis=1) * ops.max(negative, axis=1)
            farthest = ops.max(distances * positive, axis=2)
            nearest = ops.min(distances + _FAR * (1 - negative), axis=2)
            losses = ops.relu(self.margin + farthest - nearest) * usable
            return ops.mean(ops.sum(losses, axis=1)) / ops.maximum(ops.sum(usable), 1)
        return ops.mean(self._batch_all(distances, positive, negative))

    def _batch_all(self, distances: Any, positive: Any, negative: Any) -> Any:
        """The hinge is linear where it is active, so it is enough to count, for each distance,
        the active triplets that hold it. No gradient then flows through a batch-cubed tensor."""
        fixed = ops.stop_gradient(distances)
        near = fixed + self.margin - _FAR * (1 - positive)
        far = fixed + _FAR * (1 - negative)
        active = ops.cast(ops.greater(near[:, :, :, None], far[:, :, None, :]), "float32")
        as_positive, as_negative = ops.sum(active, axis=3), ops.sum(active, axis=2)
        total = as_positive * (distances + self.margin) - as_negative * distances
        return ops.sum(total, axis=(1, 2)) / ops.maximum(ops.sum(as_positive, axis=(1, 2)), 1)

    def get_config(self) -> dict[str, Any]:
        return {**super().get_config(), "margin": self.margin, "mining": self.mining}


@keras.saving.register_keras_serializable("gaitzoo")
class ContrastiveLoss(keras.losses.Loss):
    """A supervised contrastive loss on cosines: of each part, and of the mean over parts.

    Each positive is set against the negatives alone, so that a person's easy walks (the same
    view) need not be pushed as far away as their hard ones.
    """

    def __init__(self, temperature: float = 0.1, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.temperature = temperature

    def call(self, y_true: Any, y_pred: Any) -> Any:
        positive, negative = _pairs(y_true)
        logits = _products(ops.normalize(y_pred, axis=-1)) / self.temperature
        whole = 2 * ops.mean(logits, axis=0, keepdims=True)
        return self._contrast(logits, positive, negative) + self._contrast(
            whole, positive, negative
        )

    @staticmethod
    def _contrast(logits: Any, positive: Any, negative: Any) -> Any:
        rivals = ops.logsumexp(logits - _FAR * (1 - negative), axis=2, keepdims=True)
        losses = ops.mean(ops.softplus(rivals - logits), axis=0) * positive
        return ops.sum(losses) / ops.maximum(ops.sum(positive), 1)

    def get_config(self) -> dict[str, Any]:
        return {**super().get_config(), "temperature": self.temperature}
