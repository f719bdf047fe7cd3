"""Each layer against a naive calculation."""

import math

import numpy as np
import pytest

from gaitzoo.layers.attention import GroupedEncoder
from gaitzoo.layers.parts import HorizontalPyramid, PartDense
from gaitzoo.layers.regions import RegionFeatures, SmoothFrames
from gaitzoo.layers.response import LocalResponseNormalization
from gaitzoo.walks.joints import REGIONS


def random(*shape):
    return np.random.default_rng(0).normal(size=shape).astype("float32")


def test_smoothing_is_equation_1():
    x = random(2, 20, 14, 2)
    naive = np.stack([x[:, k - 1 : k + 2].mean(axis=1) for k in range(1, 19)], axis=1)
    np.testing.assert_allclose(SmoothFrames()(x), naive, atol=1e-6)


def test_region_features_are_equations_2_to_4():
    x = random(1, 1, 14, 2)
    four, eight = (np.asarray(RegionFeatures(channels)(x))[0, 0] for channels in (4, 8))
    for region, joints in enumerate(REGIONS):
        a, b, c = x[0, 0, list(joints)]
        angle = math.acos((a - b) @ (c - b) / math.dist(a, b) / math.dist(c, b))
        np.testing.assert_allclose(four[region], [*(c - a), math.dist(a, c), angle], atol=1e-3)
        limbs = [
            [*(end - b), math.dist(end, b), math.atan((end - b)[0] / abs((end - b)[1]))]
            for end in (a, c)
        ]
        np.testing.assert_allclose(eight[region], np.ravel(limbs), atol=1e-3)


def test_the_batched_encoders_equal_one_naive_encoder_a_region():
    tokens, width, heads = 5, 8, 2
    x, layer = random(2, tokens, 3, 4), GroupedEncoder(width, heads, blocks=1, kernel_size=3)
    layer.build(x.shape)
    layer.set_weights(
        [
            0.3 * np.random.default_rng(n).normal(size=w.shape)
            for n, w in enumerate(layer.get_weights())
        ]
    )
    result = np.asarray(layer(x))

    def norm(values):
        return (values - values.mean(-1, keepdims=True)) / np.sqrt(
            values.var(-1, keepdims=True) + 1e-5
        )

    angles = np.array(
        [[t / 10_000 ** (2 * i / width) for i in range(width // 2)] for t in range(tokens)]
    )
    for walk, region in np.ndindex(2, 3):

        def dense(name, values, region=region):
            return (
                values @ layer.kernels[name].numpy()[region] + layer.biases[name].numpy()[region, 0]
            )

        h = dense("embed", x[walk, :, region]) + np.hstack([np.sin(angles), np.cos(angles)])
        padded = np.pad(norm(h), ((1, 1), (0, 0)))
        convolved = np.array(
            [dense("query_key0", padded[t : t + 3].ravel()) for t in range(tokens)]
        )
        query, key, value = convolved[:, :width], convolved[:, width:], dense("value0", norm(h))
        mixed = []
        for head in np.split(np.arange(width), heads):  # Equation 5
            weights = np.exp(query[:, head] @ key[:, head].T / math.sqrt(len(head)))
            mixed.append(weights / weights.sum(axis=1, keepdims=True) @ value[:, head])
        h = h + dense("merge0", np.hstack(mixed))
        h = h + dense("reduce0", np.maximum(dense("expand0", norm(h)), 0))
        np.testing.assert_allclose(result[walk, :, region], h, atol=1e-4)


def test_the_pyramid_adds_each_strips_mean_and_maximum():
    x = random(2, 8, 5, 3)
    strips = [strip for scale in (1, 4) for strip in np.split(x, scale, axis=1)]
    naive = np.stack([strip.mean(axis=(1, 2)) + strip.max(axis=(1, 2)) for strip in strips], axis=1)
    np.testing.assert_allclose(HorizontalPyramid([1, 4])(x), naive, atol=1e-5)


def test_each_part_has_its_own_projection():
    x, layer = random(2, 3, 4), PartDense(5)
    np.testing.assert_allclose(
        layer(x), np.einsum("bpc,pcu->bpu", x, layer.kernel.numpy()), atol=1e-5
    )


def test_local_response_normalisation():
    x = 50 * random(1, 2, 2, 9)
    energy = np.stack([(x[..., max(c - 2, 0) : c + 3] ** 2).sum(-1) for c in range(9)], axis=-1)
    assert np.asarray(LocalResponseNormalization()(x)) == pytest.approx(
        x / (2 + 1e-4 * energy) ** 0.75, rel=1e-4
    )
