"""The ends of a model. A backbone ends in features; a softmax or an embedding goes on top."""

from typing import Any

import keras
import numpy as np
from keras import layers

from gaitzoo.support.errors import GaitzooError

HEAD = "head_"  # starts the name of every layer that is added here
MAX_STRIPS = 8


def inputs_of(model: keras.Model) -> Any:
    """The one input, or the list of several, to build another model on."""
    return model.inputs[0] if len(model.inputs) == 1 else model.inputs


def with_softmax(backbone: keras.Model, num_classes: int) -> keras.Model:
    if not isinstance(num_classes, int | np.integer) or num_classes < 2:
        raise GaitzooError(
            f"num_classes must be a whole number of 2 or more; received {num_classes!r}."
        )
    x = backbone.outputs[0]
    if len(x.shape) > 2:
        x = layers.Flatten(name=f"{HEAD}flatten")(x)
    outputs = layers.Dense(int(num_classes), activation="softmax", name=f"{HEAD}subject")(x)
    return keras.Model(inputs_of(backbone), outputs, name=backbone.name)


def as_embedder(backbone: keras.Model) -> keras.Model:
    """A model that gives (batch, parts, dim).

    A vector becomes one part, and a feature map horizontal strips; each has unit length.
    """
    x = backbone.outputs[0]
    if len(x.shape) == 3:
        return backbone
    if len(x.shape) == 4 and (pool := -(-x.shape[1] // MAX_STRIPS)) > 1:
        x = layers.AveragePooling2D(pool, padding="same", name=f"{HEAD}pool")(x)
    x = layers.Reshape((x.shape[1] if len(x.shape) == 4 else 1, -1), name=f"{HEAD}parts")(x)
    outputs = layers.UnitNormalization(name=f"{HEAD}unit")(x)
    return keras.Model(inputs_of(backbone), outputs, name=backbone.name)


def without_head(model: keras.Model) -> keras.Model:
    first = next((layer for layer in model.layers if layer.name.startswith(HEAD)), None)
    return model if first is None else keras.Model(inputs_of(model), first.input, name=model.name)


def up_to(model: keras.Model, last_layer: str) -> keras.Model:
    return keras.Model(inputs_of(model), model.get_layer(last_layer).output, name=model.name)
