"""The multi-view GAN (section 2.3 of the regional-coding paper) and its baseline, GaitGAN.

Images are (64, 64, 1) from 0 to 255. Each builder returns one model that holds the generator
and both discriminators, so that they are stored and resumed together.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import keras
import numpy as np
from keras import layers

from gaitzoo.layers.views import SelfAttention2D, ViewModulation

IMAGE = (64, 64, 1)


@dataclass(frozen=True)
class Networks:
    generator: keras.Model  # [image, one-hot view] to image; GaitGAN's takes the image alone
    discriminator: keras.Model  # image to [real/fake logit, view logits]
    identifier: keras.Model  # [image, image] to the logit that they are one real person

    @classmethod
    def of(cls, gan: keras.Model) -> "Networks":
        return cls(*(gan.get_layer(name) for name in ("generator", "discriminator", "identifier")))

    @property
    def takes_view(self) -> bool:
        return len(self.generator.inputs) == 2


def view_gan(
    views: Sequence[str], side: str, width: int = 24, critic_width: int = 16
) -> keras.Model:
    """One generator for all `views`, of which `side` shows the most of the legs' swing.

    Convolutions of stride 2 stand in for the paper's pooling of stride 1, which cannot shrink a
    map. The view indicator steers every level of the decoder. One skip connection, which the
    paper lacks, keeps the person's build.
    """
    image, view = keras.Input(IMAGE, name="image"), keras.Input((len(views),), name="view")
    *_, detail, _, x = _encode(image, width, normalise=False)
    for level in (3, 2, 1, 0):
        if level == 1:
            x = layers.Add(name="skip")([x, ViewModulation(name="view_skip")([detail, view])])
        x = ViewModulation(name=f"view{level}")([x, view])
        if level:
            x = layers.Conv2DTranspose(width << (level - 1), 4, 2, "same", name=f"up{level}")(x)
            x = layers.LeakyReLU(0.2, name=f"up{level}_relu")(x)
        if level == 2:
            x = SelfAttention2D(name="attention")(x)
    generator = keras.Model([image, view], _to_image(x), name="generator")
    return _together("view_gan", generator, len(views), critic_width)


def gaitgan(
    views: Sequence[str], side: str, width: int = 24, critic_width: int = 16
) -> keras.Model:
    """A GEI from any of `views` to `side`. Here only the generator has batch norm."""
    image = keras.Input(IMAGE, name="image")
    x = _encode(image, width, normalise=True)[-1]
    for level in (3, 2, 1):
        x = layers.Conv2DTranspose(
            width << (level - 1), 4, 2, "same", use_bias=False, name=f"up{level}"
        )(x)
        x = layers.ReLU(name=f"up{level}_relu")(
            layers.BatchNormalization(momentum=0.9, name=f"up{level}_bn")(x)
        )
    return _together(
        "gaitgan", keras.Model(image, _to_image(x), name="generator"), len(views), critic_width
    )


def _encode(images: Any, width: int, normalise: bool) -> list[Any]:
    """The feature maps of 32, 16, 8 and 4 pixels."""
    x = layers.Rescaling(1 / 255, name="scale")(images)
    maps = []
    for level in range(4):
        x = layers.Conv2D(
            width << level, 4, 2, "same", kernel_initializer="he_normal", name=f"down{level}"
        )(x)
        if normalise and level:
            x = layers.BatchNormalization(momentum=0.9, name=f"down{level}_bn")(x)
        x = layers.LeakyReLU(0.2, name=f"down{level}_relu")(x)
        maps.append(x)
    return maps


def _to_image(x: Any) -> Any:
    x = layers.Conv2DTranspose(1, 4, 2, "same", activation="tanh", name="pixels")(x)
    # A little past the range and clipped on use: tanh could reach black only by saturating.
    return layers.Rescaling(140.0, 127.5, name="unscale")(x)


def _together(name: str, generator: keras.Model, views: int, width: int) -> keras.Model:
    image = keras.Input(IMAGE, name="image")
    x = layers.Flatten(name="flatten")(_encode(image, width, normalise=False)[-1])
    heads = [layers.Dense(1, name="real")(x), layers.Dense(views, name="which_view")(x)]
    discriminator = keras.Model(image, heads, name="discriminator")

    pair = [keras.Input(IMAGE, name="first"), keras.Input(IMAGE, name="second")]
    x = layers.Flatten(name="flatten")(
        _encode(layers.Concatenate(name="pair")(pair), width, normalise=False)[-1]
    )
    identifier = keras.Model(pair, layers.Dense(1, name="same")(x), name="identifier")

    inputs = [keras.Input(each.shape[1:], name=each.name) for each in generator.inputs]
    fake = generator(inputs if len(inputs) > 1 else inputs[0])
    return keras.Model(inputs, [*discriminator(fake), identifier([inputs[0], fake])], name=name)


def carry_over(source: keras.Model, target: keras.Model, likeness: np.ndarray) -> None:
    """Copy the weights into a GAN for other views.

    `likeness[new, old]` says how much of each old view a new one starts as; its rows sum to 1.
    """
    for old_network, new_network in zip(
        vars(Networks.of(source)).values(), vars(Networks.of(target)).values(), strict=True
    ):
        for old, new in zip(old_network.layers, new_network.layers, strict=True):
            weights = old.get_weights()
            if isinstance(old, ViewModulation):
                weights = [likeness @ table for table in weights]
            elif old.name == "which_view":
                weights = [table @ likeness.T for table in weights]
            new.set_weights(weights)
