"""Layers for sets of frames: (batch, frames, h, w, c), with any number of frames."""

from typing import Any

import keras
from keras import ops

from gaitzoo.layers.parts import Shape


@keras.saving.register_keras_serializable("gaitzoo")
class FoldFrames(keras.layers.Layer):
    """Fold the frames into the batch, so that plain 2-D layers treat each frame alone."""

    def call(self, inputs: Any) -> Any:
        return ops.reshape(inputs, (-1, *inputs.shape[2:]))

    def compute_output_shape(self, input_shape: Shape) -> Shape:
        return (None, *input_shape[2:])


@keras.saving.register_keras_serializable("gaitzoo")
class MaxOverFrames(keras.layers.Layer):
    """Set pooling. Takes [folded features, the model's input], and unfolds as it pools."""

    def call(self, inputs: Any) -> Any:
        folded, walks = inputs
        shape = (-1, ops.shape(walks)[1], *folded.shape[1:])
        return ops.max(ops.reshape(folded, shape), axis=1)

    def compute_output_shape(self, input_shape: list[Shape]) -> Shape:
        return (input_shape[1][0], *input_shape[0][1:])
