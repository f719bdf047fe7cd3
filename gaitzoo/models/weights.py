"""Moving weights between models and checkpoints, by layer name."""

from pathlib import Path
from typing import Any

import keras
import numpy as np

from gaitzoo.catalog.checkpoint import Checkpoint, Record
from gaitzoo.catalog.config import ModelConfig
from gaitzoo.support.errors import GaitzooError


def named_weights(model: keras.Model) -> dict[str, Any]:
    """Each variable under "layer/variable", numbered where a layer repeats a name."""
    named: dict[str, Any] = {}
    for layer in model.layers:
        names = [variable.name for variable in layer.weights]
        for place, (name, variable) in enumerate(zip(names, layer.weights, strict=True)):
            named[f"{layer.name}/{name}{place if names.count(name) > 1 else ''}"] = variable
    return named


def get_tensors(model: keras.Model) -> dict[str, np.ndarray]:
    return {name: np.asarray(variable.numpy()) for name, variable in named_weights(model).items()}


def set_tensors(model: keras.Model, tensors: dict[str, np.ndarray], source: object) -> None:
    """Give every variable of the model its tensor, or fail: nothing stays random unnoticed."""
    variables = named_weights(model)
    for name in sorted(variables.keys() | tensors.keys()):
        wanted, found = (
            tuple(side[name].shape) if name in side else "absent" for side in (variables, tensors)
        )
        if wanted != found:
            raise GaitzooError(
                f"The weights of {source} do not fit this architecture: {name} is {found} in them "
                f"and {wanted} in the model. Keep the default architecture, or pass weights=None."
            )
    for name, variable in variables.items():
        variable.assign(tensors[name].astype(variable.dtype, copy=False))


def save_run(
    folder: Path, model: keras.Model, name: str, config: ModelConfig, subjects: list[str] | None
) -> Checkpoint:
    graph = keras.saving.serialize_keras_object(model)
    graph.pop("compile_config", None)
    record = Record(model=name, config=config, graph=graph, subjects=subjects)
    return Checkpoint.write(folder, record, get_tensors(model))


def restore_run(checkpoint: Checkpoint) -> keras.Model:
    """Rebuild a run's model from its graph, in Keras's safe mode: it cannot bring code."""
    try:
        model = keras.saving.deserialize_keras_object(checkpoint.record.graph, safe_mode=True)
        if not isinstance(model, keras.Model):
            raise TypeError("its graph is not a model")
    except (TypeError, ValueError, LookupError, ImportError, AttributeError) as error:
        cause = str(error).strip().rpartition("Exception encountered: ")[2].split("\n")[0][:200]
        raise GaitzooError(
            f"The model in {checkpoint.folder} cannot be rebuilt: {cause} If it has layers of your "
            "own, decorate them with keras.saving.register_keras_serializable and import them "
            "first."
        ) from error
    set_tensors(model, checkpoint.tensors(), checkpoint.folder)
    return model


def copy_model(model: keras.Model, dropout: float | None) -> keras.Model:
    """A model with the same weights and, if given, this rate in every Dropout layer."""
    if dropout and not any(isinstance(layer, keras.layers.Dropout) for layer in model.layers):
        raise GaitzooError(f"{model.name} has no Dropout layer. Leave the dropout out.")

    def copy_layer(layer: keras.Layer) -> keras.Layer:
        changed = (
            {"rate": dropout}
            if dropout is not None and isinstance(layer, keras.layers.Dropout)
            else {}
        )
        return type(layer).from_config({**layer.get_config(), **changed})

    copy = keras.models.clone_model(model, clone_function=copy_layer)
    copy.set_weights(model.get_weights())
    return copy
