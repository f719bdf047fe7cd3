"""Layers that treat a feature map as horizontal parts of the body."""

from collections.abc import Sequence
from typing import Any

import keras
from keras import ops

Shape = tuple[int | None, ...]


@keras.saving.register_keras_serializable("gaitzoo")
class HorizontalPyramid(keras.layers.Layer):
    """Mean plus maximum over strips: (batch, h, w, c) to (batch, sum(scales), c)."""

    def __init__(self, scales: Sequence[int], **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.scales = list(scales)

    def call(self, inputs: Any) -> Any:
        _, height, _, channels = inputs.shape
        # Rows are reduced once; each scale then only combines rows.
        means, maxima = ops.mean(inputs, axis=2), ops.max(inputs, axis=2)
        strips = []
        for scale in self.scales:
            shape = (-1, scale, height // scale, channels)
            mean = ops.mean(ops.reshape(means, shape), axis=2)
            strips.append(mean + ops.max(ops.reshape(maxima, shape), axis=2))
        return ops.concatenate(strips, axis=1)

    def compute_output_shape(self, input_shape: Shape) -> Shape:
        return (input_shape[0], sum(self.scales), input_shape[-1])

    def get_config(self) -> dict[str, Any]:
        return {**super().get_config(), "scales": self.scales}


@keras.saving.register_keras_serializable("gaitzoo")
class PartDense(keras.layers.Layer):
    """Its own linear map for each part: (batch, parts, c) to (batch, parts, units)."""

    def __init__(self, units: int, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.units = units

    def build(self, input_shape: tuple[int | None, int, int]) -> None:
        _, parts, channels = input_shape
        limit = (6 / (channels + self.units)) ** 0.5
        self.kernel = self.add_weight(
            name="kernel",
            shape=(parts, channels, self.units),
            initializer=keras.initializers.RandomUniform(-limit, limit),
        )

    def call(self, inputs: Any) -> Any:
        return ops.transpose(ops.matmul(ops.transpose(inputs, (1, 0, 2)), self.kernel), (1, 0, 2))

    def compute_output_shape(self, input_shape: Shape) -> Shape:
        return (*input_shape[:2], self.units)

    def get_config(self) -> dict[str, Any]:
        return {**super().get_config(), "units": self.units}
