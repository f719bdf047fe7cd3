"""VGG16-MLP (Table 1 of its paper)."""

import keras
import numpy as np
from keras import layers

BLOCKS = ((64, 64), (128, 128), (256, 256, 256), (512, 512, 512), (512, 512, 512))
IMAGENET_MEAN = np.array([0.485, 0.456, 0.406])  # torchvision's, for RGB from 0 to 1
IMAGENET_DEVIATION = np.array([0.229, 0.224, 0.225])


def vgg16_mlp(dropout: float = 0.3, slope: float = 0.3) -> keras.Model:
    """A (128, 128, 1) GEI from 0 to 255, to the 512 features that feed the softmax.

    The paper leaves out the leaky ReLU's slope and the scaling. Grey is repeated thrice and
    scaled as the ImageNet trunk expects.
    """
    inputs = keras.Input((128, 128, 1), name="gei")
    x = layers.Concatenate(name="rgb")([inputs] * 3)
    scale, offset = 1 / (255 * IMAGENET_DEVIATION), -IMAGENET_MEAN / IMAGENET_DEVIATION
    x = layers.Rescaling(scale.tolist(), offset.tolist(), name="scale")(x)
    for block, widths in enumerate(BLOCKS, 1):
        for place, width in enumerate(widths, 1):
            x = layers.Conv2D(
                width, 3, padding="same", activation="relu", name=f"block{block}_conv{place}"
            )(x)
        x = layers.MaxPooling2D(2, name=f"block{block}_pool")(x)
    x = layers.Flatten(name="flatten")(x)
    for place in (1, 2):
        x = layers.Dense(512, name=f"fc{place}")(x)
        x = layers.BatchNormalization(momentum=0.9, name=f"fc{place}_bn")(x)
        x = layers.LeakyReLU(slope, name=f"fc{place}_relu")(x)
        x = layers.Dropout(dropout, name=f"fc{place}_dropout")(x)
    return keras.Model(inputs, x, name="vgg16_mlp")


def from_torchvision(tensors: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
    """The trunk's tensors under our names, with kernels as (height, width, in, out)."""
    numbers = sorted({int(name.split(".")[1]) for name in tensors})
    names = [
        f"block{b}_conv{c}" for b, widths in enumerate(BLOCKS, 1) for c in range(1, len(widths) + 1)
    ]
    result = {}
    for number, name in zip(numbers, names, strict=True):
        result[f"{name}/kernel"] = tensors[f"features.{number}.weight"].transpose(2, 3, 1, 0)
        result[f"{name}/bias"] = tensors[f"features.{number}.bias"]
    return result
