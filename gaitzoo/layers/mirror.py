"""A pair of layers that make a model blind to the direction of walking at inference.

In training both pass their input through, since augmentation mirrors at half the cost.
"""

from typing import Any

import keras
from keras import ops

from gaitzoo.layers.parts import Shape


@keras.saving.register_keras_serializable("gaitzoo")
class AddMirrored(keras.layers.Layer):
    """Append the mirror images to a batch of (batch, h, w, c)."""

    def call(self, inputs: Any, training: bool = False) -> Any:
        return inputs if training else ops.concatenate([inputs, ops.flip(inputs, axis=2)], axis=0)

    def compute_output_shape(self, input_shape: Shape) -> Shape:
        return input_shape


@keras.saving.register_keras_serializable("gaitzoo")
class MergeMirrored(keras.layers.Layer):
    """Average the two halves of a batch that `AddMirrored` doubled."""

    def call(self, inputs: Any, training: bool = False) -> Any:
        if training:
            return inputs
        return ops.mean(ops.reshape(inputs, (2, -1, *inputs.shape[1:])), axis=0)

    def compute_output_shape(self, input_shape: Shape) -> Shape:
        return input_shape
