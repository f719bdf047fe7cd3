"""Training from a layer onwards, on cached outputs of the frozen layers before it."""

import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import chain

import keras
import numpy as np

from gaitzoo.catalog.config import ALL_LAYERS
from gaitzoo.datasets.prepared import Prepared
from gaitzoo.models.heads import inputs_of
from gaitzoo.models.inference import outputs, run_batches
from gaitzoo.support.errors import GaitzooError, unknown
from gaitzoo.support.files import cache_folder
from gaitzoo.training.devices import best_precision

WALKS_AT_ONCE = 1024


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
    for stage in set(stages) - {ALL_LAYERS} if data.recipe.is_sequence else ():
        if None in model.get_layer(stage).input.shape[1:]:
            raise GaitzooError(
                f"{stage} still sees a sequence, whose features cannot be cached. Start at a later "
                "layer, or set stages to 'all'."
            )


def trained_part(model: keras.Model, stage: str) -> keras.Model:
    """The layers from `stage` onwards, sharing their weights with `model`."""
    start = inputs_of(model) if stage == ALL_LAYERS else model.get_layer(stage).input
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
            front = keras.Model(inputs_of(model), model.get_layer(stage).input, name=model.name)
            self._items[stage] = self._written(front)
            self.seconds += time.monotonic() - started
        if not side.recipe.is_sequence:
            return replace(side, items=self._items[stage])
        places = self.data.spans[:, 0].searchsorted(side.spans[:, :1])  # a walk is now one item
        recipe = side.recipe.but(kind="gei")
        return replace(side, recipe=recipe, items=self._items[stage], spans=places + np.arange(2))

    def _written(self, front: keras.Model) -> np.ndarray:
        data, shape = self.data, front.outputs[0].shape[1:]
        if data.recipe.is_sequence:
            rows, count = np.arange(len(data)), len(data)
            groups = np.array_split(rows, -(-len(data) // WALKS_AT_ONCE))
            batches = (outputs(front, data.select(group)) for group in groups)
        else:
            rows, count = data.rows()[0], len(data.items)
            batches = (values for _, values in run_batches(front, data, "Caching trunk features"))
        with tempfile.TemporaryFile(dir=cache_folder("features")) as file:
            # Written rather than mapped, so that a full disk is an error and not a crash.
            for row, value in zip(rows.tolist(), chain.from_iterable(batches), strict=True):
                file.seek(row * value.nbytes)
                file.write(value.data)
            file.truncate(4 * count * int(np.prod(shape)))
            return np.memmap(file, np.float32, "r", shape=(count, *shape)).view(np.ndarray)


@contextmanager
def precision(model: keras.Model, name: str) -> Iterator[None]:
    """Compute in bfloat16 meanwhile, if asked. Weights and the last layer stay float32."""
    name = best_precision() if name == "auto" else name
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
