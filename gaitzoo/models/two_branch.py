"""The two-branch network (section 2.5 of the regional-coding paper), and Table 8's rivals."""

from typing import Any

import keras
from keras import layers

from gaitzoo.layers.fusion import MeanOverWindows, SpreadWindows, SumFactors
from gaitzoo.layers.parts import HorizontalPyramid, PartDense
from gaitzoo.models.gaitset import SCALES, gaitset
from gaitzoo.models.pose import regional_transformer

FUSIONS = ("bilinear", "concat", "senet", "fpn")
WINDOWS, WINDOW = 4, 32  # the pose branch is pretrained on 32 frames


def two_branch(
    fusion: str = "bilinear", strip: int = 12, rank: int = 2, dim: int = 256, dropout: float = 0.1
) -> keras.Model:
    """[(frames, 64, 44, 1) silhouettes from 0 to 255, (frames, 14, 2) keypoints] to (dim,).

    The two may differ in their number of frames. Each of GaitSet's strips is narrowed to `strip`
    numbers first: at the paper's full width, one projection alone has 41 million weights.
    The pose branch gives its pooled embedding, where the paper passes on every frame.
    """
    if fusion not in FUSIONS:
        raise ValueError(f"fusion must be one of {', '.join(FUSIONS)}; received {fusion!r}")
    silhouettes = keras.Input((None, 64, None, 1), name="silhouettes")
    keypoints = keras.Input((None, 14, 2), name="keypoints")
    shape = gaitset()(silhouettes)
    windows = SpreadWindows(WINDOWS, WINDOW, name="windows")(keypoints)
    motion = MeanOverWindows(WINDOWS, name="windows_mean")(regional_transformer()(windows))

    # Both pass through one tensor, so that training can start there on cached features.
    rows = layers.Reshape((-1, motion.shape[-1]), name="as_rows")(shape)
    x = layers.Flatten(name="branches")(layers.Concatenate(axis=1, name="joined")([rows, motion]))
    x = layers.BatchNormalization(momentum=0.9, epsilon=1e-5, name="fusion")(x)
    x = layers.Reshape((-1, motion.shape[-1]), name="rows")(x)
    motion = layers.Flatten(name="motion")(layers.Cropping1D((rows.shape[1], 0), name="last")(x))
    shape = layers.Reshape(shape.shape[1:], name="shape")(layers.Cropping1D((0, 1), name="rest")(x))
    strips = PartDense(strip, name="narrow")(layers.Dropout(dropout, name="dropout")(shape))

    if fusion == "fpn":
        x = _feature_pyramid(strips, motion)
    else:
        flat = layers.Flatten(name="strips")(strips)
        if fusion == "bilinear":
            x = _bilinear(flat, motion, rank, dropout)
        else:
            x = layers.Concatenate(name="concat")([flat, motion])
            x = _excited(x) if fusion == "senet" else x
    x = layers.Dense(dim, use_bias=False, name="project")(layers.Flatten(name="fused")(x))
    outputs = layers.BatchNormalization(momentum=0.9, name="project_bn")(x)
    return keras.Model([silhouettes, keypoints], outputs, name="two_branch")


def _bilinear(shape: Any, motion: Any, rank: int, dropout: float) -> Any:
    """Eqs. 15 and 16. A vector has no height, so its 512 numbers are laid out as 16 rows."""
    factors = [
        # A bias of 1 lets each branch through alone, beside their product.
        layers.Dense(512 * rank, bias_initializer="ones", name=name)(x)
        for name, x in (("factor_shape", shape), ("factor_motion", motion))
    ]
    x = layers.Dropout(dropout, name="factor_dropout")(layers.Multiply(name="product")(factors))
    x = layers.Reshape((16, 1, 32), name="as_map")(SumFactors(rank, name="bilinear")(x))
    x = HorizontalPyramid((1, 2, 4, 8), name="pyramid")(x)
    return layers.Conv1D(32, 1, name="pyramid_conv")(x)


def _excited(x: Any) -> Any:
    """Squeeze and excitation: each number is weighed by a gate that sees them all."""
    gates = layers.Dense(32, activation="relu", name="squeeze")(x)
    gates = layers.Dense(x.shape[-1], activation="sigmoid", name="excite")(gates)
    return layers.Multiply(name="gated")([x, gates])


def _feature_pyramid(strips: Any, motion: Any) -> Any:
    """A top-down path from the pose features through GaitSet's scales, with lateral links."""
    paths = layers.Reshape((2, sum(SCALES), -1), name="paths")(strips)
    paths = layers.Permute((2, 1, 3), name="by_strip")(paths)
    strips = layers.Reshape((sum(SCALES), -1), name="both_paths")(paths)
    x = layers.Reshape((1, 32), name="top_row")(layers.Dense(32, name="top")(motion))
    levels = []
    for scale in SCALES:
        cut = (scale - 1, sum(SCALES) - 2 * scale + 1)
        own = layers.Cropping1D(cut, name=f"level{scale}")(strips)
        above = layers.UpSampling1D(scale // x.shape[1], name=f"up{scale}")(x)
        lateral = layers.Conv1D(32, 1, name=f"lateral{scale}")(own)
        x = layers.Add(name=f"merge{scale}")([above, lateral])
        levels.append(x)
    return layers.Concatenate(axis=1, name="levels")(levels)
