"""Stride, the zoo's own compact model."""

from typing import Any

import keras
from keras import layers

from gaitzoo.layers.mirror import AddMirrored, MergeMirrored
from gaitzoo.layers.parts import HorizontalPyramid, PartDense


def stride(width: int = 48, dim: int = 128) -> keras.Model:
    """Three (64, 44) energy images from 0 to 255, one for each stage of a step, to (8, dim).

    Each part is a horizontal strip of unit length. No layer mixes the strips: one that does
    fits simulated people better and real ones worse.
    """
    inputs = keras.Input((64, 44, 3), name="phases")
    x = AddMirrored(name="mirror")(layers.Rescaling(1 / 255, name="scale")(inputs))
    x = _convolve(x, "stem", width, kernel=5, strides=2)
    x = _stage(x, "fine", 2 * width)
    x = _stage(x, "coarse", 4 * width)
    x = HorizontalPyramid([8], name="strips")(x)
    x = PartDense(dim, name="parts")(layers.BatchNormalization(momentum=0.95, name="strips_bn")(x))
    outputs = layers.UnitNormalization(name="unit")(MergeMirrored(name="merge")(x))
    return keras.Model(inputs, outputs, name="stride")


def _convolve(x: Any, name: str, width: int, kernel: int = 3, strides: int = 1) -> Any:
    x = layers.Conv2D(width, kernel, strides, "same", use_bias=False, name=f"{name}_conv")(x)
    x = layers.BatchNormalization(momentum=0.95, name=f"{name}_bn")(x)
    return layers.ReLU(name=f"{name}_relu")(x)


def _stage(x: Any, name: str, width: int) -> Any:
    x = _convolve(x, f"{name}1", width, strides=2)
    return layers.Add(name=f"{name}_add")([x, _convolve(x, f"{name}2", width)])
