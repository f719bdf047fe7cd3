"""The paper's 18 regions of the skeleton, and what is measured in each (section 2.2.2)."""

from typing import Any

import keras
import numpy as np
from keras import ops

from gaitzoo.layers.parts import Shape
from gaitzoo.walks.joints import REGIONS


@keras.saving.register_keras_serializable("gaitzoo")
class SmoothFrames(keras.layers.Layer):
    """Eq. 1: the mean of every three frames in a row. m frames become m - 2."""

    def call(self, inputs: Any) -> Any:
        return (inputs[:, :-2] + inputs[:, 1:-1] + inputs[:, 2:]) / 3

    def compute_output_shape(self, input_shape: Shape) -> Shape:
        return (input_shape[0], input_shape[1] and input_shape[1] - 2, *input_shape[2:])


@keras.saving.register_keras_serializable("gaitzoo")
class RegionFeatures(keras.layers.Layer):
    """Eqs. 2-4: (batch, frames, 14, 2) to (batch, frames, 18, channels).

    With 4 channels: the vector from a region's first joint to its last, its length, and the
    angle at the middle joint. With 8: each of its two limbs' vector, length and direction.
    A direction is measured from the vertical on which the limb lies, where Eq. 4 would jump.
    """

    def __init__(self, channels: int = 4, **kwargs: Any) -> None:
        if channels not in (4, 8):
            raise ValueError(f"channels must be 4 or 8; received {channels!r}")
        super().__init__(**kwargs)
        self.channels = channels

    def call(self, inputs: Any) -> Any:
        first, middle, last = (ops.take(inputs, joints, axis=2) for joints in np.array(REGIONS).T)
        limbs = (first - middle, last - middle)
        if self.channels == 8:
            features = []
            for limb in limbs:
                direction = ops.arctan2(limb[..., :1], ops.abs(limb[..., 1:]) + 1e-6)
                features += [limb, _length(limb), direction]
            return ops.concatenate(features, axis=-1)
        a, b = limbs
        cross = a[..., :1] * b[..., 1:] - a[..., 1:] * b[..., :1]
        angle = ops.arctan2(ops.abs(cross), ops.sum(a * b, axis=-1, keepdims=True) + 1e-12)
        return ops.concatenate([last - first, _length(last - first), angle], axis=-1)

    def compute_output_shape(self, input_shape: Shape) -> Shape:
        return (*input_shape[:2], len(REGIONS), self.channels)

    def get_config(self) -> dict[str, Any]:
        return {**super().get_config(), "channels": self.channels}


def _length(vector: Any) -> Any:
    return ops.sqrt(ops.sum(ops.square(vector), axis=-1, keepdims=True) + 1e-12)
