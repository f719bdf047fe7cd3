"""The regional time-series Transformer (section 2.2 of its paper), and its two baselines.

All take (frames, 14, 2) skeletons of three frames or more, as the keypoints recipe makes them.
"""

from typing import Any

import keras
from keras import layers

from gaitzoo.layers.attention import GroupedEncoder, PoolFrames
from gaitzoo.layers.parts import PartDense
from gaitzoo.layers.regions import RegionFeatures, SmoothFrames
from gaitzoo.walks.joints import JOINTS, REGIONS


def regional_transformer(
    channels: int = 8,
    width: int = 16,
    heads: int = 1,
    blocks: int = 1,
    second_width: int = 64,
    dim: int = 128,
    dropout: float = 0.0,
) -> keras.Model:
    """An encoder for each of 18 regions over time, then a second coding across the regions.

    The paper only concatenates the regions, though its abstract promises the second coding.
    Frames are the tokens, and there is no decoder. The output is (1, dim), of unit length.
    """
    inputs, x = _smoothed()
    x = RegionFeatures(channels, name="regions")(x)
    x = _standardised(x, (len(REGIONS), channels))
    x = GroupedEncoder(width, heads, blocks, kernel_size=3, name="time_coding")(x)
    x = PartDense(second_width, name="region_tokens")(PoolFrames(name="pool")(x))
    x = layers.Reshape((len(REGIONS), 1, second_width), name="as_sequence")(x)
    x = GroupedEncoder(second_width, 4, 1, name="region_coding")(x)
    return _embedding(inputs, x, dim, dropout, "regional_transformer")


def pose_transformer(
    width: int = 96, heads: int = 4, blocks: int = 3, dim: int = 128, dropout: float = 0.0
) -> keras.Model:
    """A plain Transformer encoder whose tokens are whole skeletons."""
    inputs, x = _smoothed()
    x = GroupedEncoder(width, heads, blocks, name="time_coding")(
        _standardised(x, (1, 2 * len(JOINTS)))
    )
    return _embedding(inputs, PoolFrames(name="pool")(x), dim, dropout, "pose_transformer")


def pose_lstm(
    width: int = 128, blocks: int = 2, dim: int = 128, dropout: float = 0.0
) -> keras.Model:
    """Stacked LSTMs over whole skeletons."""
    inputs, x = _smoothed()
    x = _standardised(x, (2 * len(JOINTS),))
    for block in range(1, blocks + 1):
        x = layers.LSTM(width, return_sequences=True, name=f"lstm{block}")(x)
    return _embedding(inputs, PoolFrames(name="pool")(x), dim, dropout, "pose_lstm")


def _smoothed() -> tuple[Any, Any]:
    inputs = keras.Input((None, len(JOINTS), 2), name="keypoints")
    return inputs, SmoothFrames(name="smooth")(inputs)


def _standardised(x: Any, shape: tuple[int, ...]) -> Any:
    """People differ by a few percent in each number, so each is brought to unit variance."""
    x = layers.Reshape((-1, x.shape[2] * x.shape[3]), name="side_by_side")(x)
    x = layers.BatchNormalization(momentum=0.9, epsilon=1e-5, name="standardise")(x)
    return layers.Reshape((-1, *shape), name="tokens")(x)


def _embedding(inputs: Any, x: Any, dim: int, dropout: float, name: str) -> keras.Model:
    x = layers.BatchNormalization(momentum=0.9, name="pooled_bn")(layers.Flatten(name="flatten")(x))
    x = layers.Dense(dim, use_bias=False, name="project")(
        layers.Dropout(dropout, name="dropout")(x)
    )
    x = layers.Reshape((1, dim), name="one_part")(x)
    return keras.Model(inputs, layers.UnitNormalization(name="unit")(x), name=name)
