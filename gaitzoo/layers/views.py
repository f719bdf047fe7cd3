"""The layers of the multi-view generator (section 2.3.1)."""

from typing import Any

import keras
from keras import ops

from gaitzoo.layers.parts import Shape


@keras.saving.register_keras_serializable("gaitzoo")
class ViewModulation(keras.layers.Layer):
    """A gain and an offset for each view and channel. Takes [features, one-hot views].

    The offset is what tiled one-hot channels would add through the next convolution.
    """

    def build(self, input_shape: list[Shape]) -> None:
        shape = (input_shape[1][-1], input_shape[0][-1])
        self.gain = self.add_weight(name="gain", shape=shape, initializer="zeros")
        self.offset = self.add_weight(name="offset", shape=shape, initializer="zeros")

    def call(self, inputs: Any) -> Any:
        features, views = inputs
        # A view's row learns from only its share of a batch, so it is given a longer lever.
        gain, offset = (
            8 * ops.matmul(views, table)[:, None, None] for table in (self.gain, self.offset)
        )
        return features * (1 + gain) + offset

    def compute_output_shape(self, input_shape: list[Shape]) -> Shape:
        return input_shape[0]


@keras.saving.register_keras_serializable("gaitzoo")
class SelfAttention2D(keras.layers.Layer):
    """Eq. 5 over the places of a feature map, added to it through a gate that starts shut."""

    def build(self, input_shape: tuple[int | None, int, int, int]) -> None:
        channels = input_shape[-1]
        self.query = self.add_weight(name="query", shape=(channels, max(channels // 4, 1)))
        self.key = self.add_weight(name="key", shape=self.query.shape)
        self.value = self.add_weight(name="value", shape=(channels, channels))
        self.gate = self.add_weight(name="gate", shape=(1,), initializer="zeros")

    def call(self, inputs: Any) -> Any:
        _, height, width, channels = inputs.shape
        places = ops.reshape(inputs, (-1, height * width, channels))
        query, key, value = (
            ops.matmul(places, table) for table in (self.query, self.key, self.value)
        )
        weights = ops.softmax(
            ops.matmul(query * self.key.shape[1] ** -0.5, ops.swapaxes(key, 1, 2))
        )
        return inputs + self.gate * ops.reshape(
            ops.matmul(weights, value), (-1, height, width, channels)
        )

    def compute_output_shape(self, input_shape: Shape) -> Shape:
        return input_shape
