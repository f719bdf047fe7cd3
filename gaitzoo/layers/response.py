"""Local response normalisation, which GEINet needs and Keras lacks."""

from typing import Any

import keras
import numpy as np
from keras import ops

from gaitzoo.layers.parts import Shape

WINDOW, ALPHA, BETA, BIAS = 5, 1e-4, 0.75, 2.0


@keras.saving.register_keras_serializable("gaitzoo")
class LocalResponseNormalization(keras.layers.Layer):
    """x / (2 + 1e-4 * the sum of squares over five neighbouring channels) ** 0.75."""

    def call(self, inputs: Any) -> Any:
        channels = np.arange(inputs.shape[-1])
        band = np.abs(channels[:, None] - channels) <= WINDOW // 2
        energy = ops.matmul(ops.square(inputs), ops.cast(band.astype("float32"), inputs.dtype))
        return inputs * ops.exp(-BETA * ops.log(BIAS + ALPHA * energy))

    def compute_output_shape(self, input_shape: Shape) -> Shape:
        return input_shape
