"""Inception-v3 on its ImageNet weights, for the Inception Score."""

import re

import keras

from gaitzoo.catalog.downloads import download

# The order in which Keras makes the branches of a block.
_BRANCHES = ("", "1x1", "5x5", "3x3", "7x7", "7x7x3", "3x3dbl", "7x7dbl", "_pool")


def inception_v3() -> keras.Model:
    """(299, 299, 3) RGB from -1 to 1, to 1,000 probabilities.

    Keras's graph takes torchvision's weights. The two differ only in that Keras's average
    pooling leaves the padding out of the count.
    """
    tensors = download("inception_v3")
    model = keras.applications.InceptionV3(weights=None)

    def made(kind: type) -> list[keras.Layer]:
        found = [layer for layer in model.layers if isinstance(layer, kind)]
        return sorted(
            found, key=lambda layer: int(re.sub(r".*?(_(\d+))?$", r"0\2", layer.name, count=1))
        )

    def place(name: str) -> tuple[str, int, str]:
        block, _, branch = name.partition(".branch")
        return block, _BRANCHES.index(re.sub(r"_\d\w?$", "", branch)), branch

    names = sorted(
        (name.removesuffix(".conv.weight") for name in tensors if name.endswith(".conv.weight")),
        key=place,
    )
    for name, convolution, norm in zip(
        names, made(keras.layers.Conv2D), made(keras.layers.BatchNormalization), strict=True
    ):
        gain, offset, mean, variance = (
            tensors[f"{name}.bn.{part}"]
            for part in ("weight", "bias", "running_mean", "running_var")
        )
        # Keras's normalisation has no gain here, so it goes into the kernel.
        convolution.set_weights([tensors[f"{name}.conv.weight"].transpose(2, 3, 1, 0) * gain])
        norm.set_weights([offset, mean * gain, variance])
    model.layers[-1].set_weights([tensors["fc.weight"].T, tensors["fc.bias"]])
    return model
