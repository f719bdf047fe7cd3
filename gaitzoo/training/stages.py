"""Training from a layer onwards, on cached outputs of the frozen layers before it."""

import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

import keras
import numpy as np

from gaitzoo.catalog.config import ALL_LAYERS
from gaitzoo.datasets.prepared import Prepared
from gaitzoo.models.inference import run_batches
from gaitzoo.support.errors import GaitzooError, unknown
from gaitzoo.support.files import cache_folder


def check_stages(model: keras.Model, stages: tuple[str, ...], data: Prepared) -> None:
    names = [ALL_LAYERS, *(layer.name for layer in model.layers if layer.weights)]
    for stage in stages:
        if stage not in names:
            raise unknown("layer in stages", stage, names)
    places = [names.index(stage) for stage in stages]
    if places != sorted(set(places), reverse=True):
        raise GaitzooError(
            f"Each stage must start at an earlier layer than the one before; received {stages}."
        )
    if data.recipe.is_sequence and stages != (ALL_LAYERS,):
        raise GaitzooError(
            f"{model.name} takes sequences, so all its layers train together. Set stages to 'all'."
        )


def trained_part(model: keras.Model, stage: str) -> keras.Model:
    """The layers from `stage` onwards, sharing their weights with `model`."""
    start = model.inputs[0] if stage == ALL_LAYERS else model.get_layer(stage).input
    try:
        return keras.Model(start, model.outputs[0], name=model.name)
    except ValueError as error:
        raise GaitzooError(
            f"{model.name} cannot be cut at {stage}: a connection goes round it."
        ) from error


class FrozenFeatures:
    """What the frozen layers make of some data, computed once and kept in an unnamed file.

    One of these serves every model that starts from the same weights, such as a study's trials.
    """

    def __init__(self, data: Prepared) -> None:
        self.data = data
        self.seconds = 0.0  # spent computing them
        self._items: dict[str, np.ndarray] = {}

    def at(self, model: keras.Model, stage: str, side: Prepared) -> Prepared:
        """`side`, a selection of the data, as the input of the layer `stage`."""
        if stage == ALL_LAYERS:
            return side
        if stage not in self._items:
            started = time.monotonic()
            front = keras.Model(model.inputs[0], model.get_layer(stage).input)
            shape = (len(self.data.items), *front.outputs[0].shape[1:])
            with tempfile.TemporaryFile(dir=cache_folder("features")) as file:
                # Written rather than mapped, so that a full disk is an error and not a crash.
                rows, _ = self.data.rows()
                done = 0
                for _, values in run_batches(front, self.data, "Caching trunk features"):
                    for row, value in zip(rows[done : done + len(values)], values, strict=True):
                        file.seek(int(row) * value.nbytes)
                        file.write(value.data)
                    done += len(values)
                file.truncate(4 * int(np.prod(shape)))
                self._items[stage] = np.memmap(file, np.float32, "r", shape=shape).view(np.ndarray)
            self.seconds += time.monotonic() - started
        return replace(side, items=self._items[stage])


@contextmanager
def precision(model: keras.Model, name: str) -> Iterator[None]:
    """Compute in bfloat16 meanwhile, if asked. Weights and the last layer stay float32."""
    layers = [
        layer
        for layer in model.layers[:-1]
        if name == "bfloat16" and not isinstance(layer, keras.layers.InputLayer)
    ]
    policies = [layer.dtype_policy for layer in layers]
    for layer in layers:
        layer.dtype_policy = "mixed_bfloat16"
    try:
        yield
    finally:
        for layer, policy in zip(layers, policies, strict=True):
            layer.dtype_policy = policy
