"""Layers of the two-branch network: windows of keypoints, and bilinear pooling."""

from typing import Any

import keras
import numpy as np
from keras import ops

from gaitzoo.layers.parts import Shape


@keras.saving.register_keras_serializable("gaitzoo")
class SpreadWindows(keras.layers.Layer):
    """(batch, frames, ...) to (batch * count, length, ...): windows spread over the sequence.

    A shorter sequence is walked forwards and then backwards to fill a window.
    """

    def __init__(self, count: int, length: int, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.count, self.length = count, length

    def call(self, inputs: Any) -> Any:
        last = ops.shape(inputs)[1] - 1
        spare = ops.maximum(last + 1 - self.length, 0)
        starts = np.arange(self.count, dtype="int32")[:, None] * spare // max(self.count - 1, 1)
        places = ops.mod(starts + np.arange(self.length, dtype="int32"), 2 * last)
        places = ops.reshape(ops.minimum(places, 2 * last - places), (-1,))
        return ops.reshape(ops.take(inputs, places, axis=1), (-1, self.length, *inputs.shape[2:]))

    def compute_output_shape(self, input_shape: Shape) -> Shape:
        return (None, self.length, *input_shape[2:])

    def get_config(self) -> dict[str, Any]:
        return {**super().get_config(), "count": self.count, "length": self.length}


@keras.saving.register_keras_serializable("gaitzoo")
class MeanOverWindows(keras.layers.Layer):
    """Undo `SpreadWindows` by averaging each sequence's `count` results."""

    def __init__(self, count: int, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.count = count

    def call(self, inputs: Any) -> Any:
        return ops.mean(ops.reshape(inputs, (-1, self.count, *inputs.shape[1:])), axis=1)

    def compute_output_shape(self, input_shape: Shape) -> Shape:
        return input_shape

    def get_config(self) -> dict[str, Any]:
        return {**super().get_config(), "count": self.count}


@keras.saving.register_keras_serializable("gaitzoo")
class SumFactors(keras.layers.Layer):
    """The end of Eq. 15: sum each `rank` products, take the signed root, and normalise."""

    def __init__(self, rank: int, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.rank = rank

    def call(self, inputs: Any) -> Any:
        sums = ops.sum(ops.reshape(inputs, (-1, inputs.shape[-1] // self.rank, self.rank)), axis=-1)
        roots = sums * ops.rsqrt(ops.abs(sums) + 1e-3)  # the root's slope at 0 is infinite
        return roots * ops.rsqrt(ops.sum(ops.square(roots), axis=-1, keepdims=True) + 1e-9)

    def compute_output_shape(self, input_shape: tuple[int | None, int]) -> Shape:
        return (input_shape[0], input_shape[1] // self.rank)

    def get_config(self) -> dict[str, Any]:
        return {**super().get_config(), "rank": self.rank}
