"""The five CNNs that Table 8 of the VGG16-MLP paper compares.

Each takes a (128, 128, 1) GEI from 0 to 255, the size at which that paper runs them all, and
ends in the features that feed its softmax.
"""

from collections.abc import Sequence
from typing import Any

import keras
from keras import layers

from gaitzoo.layers.response import LocalResponseNormalization


def geinet(dropout: float = 0.5) -> keras.Model:
    """Shiraga et al. The padding, the place of dropout and the LRN's constants are our choice."""
    inputs, x = _scaled()
    for place, (width, kernel, pool) in enumerate(((18, 7, 2), (45, 5, 3)), 1):
        x = layers.Conv2D(width, kernel, activation="relu", name=f"conv{place}")(x)
        x = layers.MaxPooling2D(pool, 2, name=f"pool{place}")(x)
        x = LocalResponseNormalization(name=f"norm{place}")(x)
    return keras.Model(inputs, _dense(x, [1024], "relu", dropout), name="geinet")


def alotaibi_cnn(dropout: float = 0.0) -> keras.Model:
    """Alotaibi and Mahmood: one-to-one convolutions. Four pools: 128 pixels allow no eight."""
    inputs, x = _scaled()
    x = layers.Conv2D(8, 5, activation="tanh", name="conv1")(x)
    x = layers.MaxPooling2D(2, name="pool1")(x)
    for place in (2, 3, 4):
        x = layers.DepthwiseConv2D(5, activation="tanh", name=f"conv{place}")(x)
        x = layers.MaxPooling2D(2, name=f"pool{place}")(x)
    return keras.Model(inputs, _dense(x, [], "tanh", dropout), name="alotaibi_cnn")


def min_cnn(
    widths: Sequence[int] = (16, 32, 64, 128), units: int = 1024, dropout: float = 0.0
) -> keras.Model:
    """Min et al.: four convolutions, four pools, one dense layer. The widths are reconstructed."""
    return _plain("min_cnn", [[width] for width in widths], [units], "leaky_relu", dropout)


def aung_cnn(
    widths: Sequence[int] = (16, 32, 64, 128, 128), units: int = 512, dropout: float = 0.0
) -> keras.Model:
    """Aung and Pluempitiwiriyawej: eight convolutions, five pools, two dense layers.

    Those counts are VGG-11's. The widths are reconstructed, as a quarter of its own.
    """
    blocks = [[width] * (1 if place < 2 else 2) for place, width in enumerate(widths)]
    return _plain("aung_cnn", blocks, [units, units], "relu", dropout)


def balamurugan_cnn(
    widths: Sequence[int] = (16, 32, 64, 128),
    units: Sequence[int] = (512, 256),
    dropout: float = 0.0,
) -> keras.Model:
    """Balamurugan et al.: four convolutions and pools, two dense layers. Widths reconstructed."""
    return _plain("balamurugan_cnn", [[width] for width in widths], units, "relu", dropout)


def _scaled() -> tuple[Any, Any]:
    inputs = keras.Input((128, 128, 1), name="gei")
    return inputs, layers.Rescaling(1 / 255, name="scale")(inputs)


def _plain(
    name: str, blocks: list[list[int]], units: Sequence[int], activation: str, dropout: float
) -> keras.Model:
    inputs, x = _scaled()
    for block, widths in enumerate(blocks, 1):
        for place, width in enumerate(widths, 1):
            x = layers.Conv2D(
                width,
                3,
                padding="same",
                activation=activation,
                kernel_initializer="he_normal",
                name=f"conv{block}_{place}",
            )(x)
        x = layers.MaxPooling2D(2, name=f"pool{block}")(x)
    return keras.Model(inputs, _dense(x, units, activation, dropout), name=name)


def _dense(x: Any, units: Sequence[int], activation: str, dropout: float) -> Any:
    x = layers.Flatten(name="flatten")(x)
    for place, count in enumerate(units, 1):
        x = layers.Dense(count, activation=activation, name=f"fc{place}")(x)
    return layers.Dropout(dropout, name="dropout")(x)
