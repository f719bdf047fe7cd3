"""GaitSet, the silhouette branch in section 2.4 of the regional-coding paper."""

from typing import Any

import keras
from keras import layers

from gaitzoo.layers.frames import FoldFrames, MaxOverFrames
from gaitzoo.layers.parts import HorizontalPyramid, PartDense

SCALES = (1, 2, 4, 8, 16)


def gaitset() -> keras.Model:
    """(frames, 64, 44 or 64, 1) silhouettes from 0 to 255, to (62, 256). Order does not matter."""
    inputs = keras.Input((None, 64, None, 1), name="silhouettes")
    x = layers.Rescaling(1 / 255, name="scale")(FoldFrames(name="fold")(inputs))
    x = _block(x, "frames1", 32, first_kernel=5)
    whole = _block(MaxOverFrames(name="set1")([x, inputs]), "global2", 64)
    x = _block(x, "frames2", 64)
    whole = layers.Add(name="join2")([whole, MaxOverFrames(name="set2")([x, inputs])])
    whole = _block(whole, "global3", 128, pool=False)
    x = MaxOverFrames(name="set3")([_block(x, "frames3", 128, pool=False), inputs])
    whole = layers.Add(name="join3")([whole, x])
    strips = [
        HorizontalPyramid(SCALES, name="frames_pyramid")(x),
        HorizontalPyramid(SCALES, name="global_pyramid")(whole),
    ]
    outputs = PartDense(256, name="parts")(layers.Concatenate(axis=1, name="strips")(strips))
    return keras.Model(inputs, outputs, name="gaitset")


def _block(x: Any, name: str, width: int, first_kernel: int = 3, pool: bool = True) -> Any:
    for place, kernel in ((1, first_kernel), (2, 3)):
        x = layers.Conv2D(
            width,
            kernel,
            padding="same",
            use_bias=False,
            kernel_initializer="he_normal",
            name=f"{name}_conv{place}",
        )(x)
        if pool and place == 2:  # before the activation: the same result from a quarter of the work
            x = layers.MaxPooling2D(2, name=f"{name}_pool")(x)
        x = layers.LeakyReLU(0.01, name=f"{name}_relu{place}")(x)
    return x
