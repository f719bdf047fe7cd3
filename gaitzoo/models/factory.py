"""From a zoo name or a run folder to a Keras model."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import keras
import numpy as np

from gaitzoo.catalog.checkpoint import Checkpoint
from gaitzoo.catalog.config import ModelConfig, validated
from gaitzoo.catalog.downloads import download
from gaitzoo.catalog.manifest import shipped_checkpoint
from gaitzoo.catalog.registry import (
    IMAGENET,
    PRETRAINED,
    UserModel,
    find_run,
    stored_config,
    user_models,
    zoo_config,
)
from gaitzoo.catalog.results import read_results
from gaitzoo.models import cnns, gaitset, gans, heads, pose, stride, two_branch, vgg16
from gaitzoo.models.converter import Converter
from gaitzoo.models.weights import get_tensors, restore_run, set_tensors
from gaitzoo.support.errors import GaitzooError, unknown
from gaitzoo.support.files import StrPath
from gaitzoo.walks.recipes import InputRecipe

BUILDERS: dict[str, Callable[..., keras.Model]] = {
    builder.__name__: builder
    for builder in (
        vgg16.vgg16_mlp,
        cnns.geinet,
        cnns.alotaibi_cnn,
        cnns.min_cnn,
        cnns.aung_cnn,
        cnns.balamurugan_cnn,
        gaitset.gaitset,
        stride.stride,
        pose.regional_transformer,
        pose.pose_transformer,
        pose.pose_lstm,
        two_branch.two_branch,
        gans.view_gan,
        gans.gaitgan,
    )
}


@dataclass(frozen=True)
class Loaded:
    """A backbone with its config. `trained` is the part of it that has had training, if any."""

    name: str
    config: ModelConfig
    backbone: keras.Model
    trained: keras.Model | None = None
    origin: str = "random"  # names the weights
    run: Checkpoint | None = None
    run_model: keras.Model | None = None

    def seen(self) -> set[str]:
        """The digests of the walks that these weights were trained or selected on."""
        return set(read_results(self.run.folder)["seen"]) if self.run else set()

    def embedder(self) -> keras.Model:
        """Embeds from the deepest trained layer."""
        self._need_generator(False)
        return heads.as_embedder(self.trained or self.backbone)

    def converter(self) -> Converter:
        self._need_generator(True)
        return Converter(self.backbone, self.config.architecture)

    def model(self, num_classes: int | None = None) -> keras.Model:
        if num_classes is not None:
            self._need_generator(False)
            return heads.with_softmax(self.backbone, num_classes)
        if self.config.generator:
            return gans.Networks.of(self.backbone).generator
        return self.run_model or self.embedder()

    def _need_generator(self, needed: bool) -> None:
        if not needed:
            self.config.check_recognises(self.name)
        if needed and not self.config.generator:
            raise GaitzooError(
                f"{self.name} is not a generator. Use view_gan, gaitgan or a run of one."
            )


def load_model(model: StrPath, weights: StrPath | None = PRETRAINED, **architecture: Any) -> Loaded:
    if (run := find_run(model)) is not None:
        if weights != PRETRAINED or architecture:
            raise GaitzooError(
                f"{model} is a run, with its own weights and architecture. Leave both out."
            )
        return _from_run(run)
    name = str(model)
    if name in user_models:
        return _from_user(name, user_models[name], weights, architecture)
    config = zoo_config(name)
    config = config.model_copy(update={"architecture": {**config.architecture, **architecture}})
    backbone = _build(name, BUILDERS[name], config.architecture)
    if weights is None:
        return Loaded(name, config, backbone)
    if weights == IMAGENET:
        if not config.imagenet:
            raise GaitzooError(f"{name} has no ImageNet trunk. Use weights='pretrained' or None.")
        trunk = heads.up_to(backbone, "flatten")
        set_tensors(trunk, vgg16.from_torchvision(download("vgg16")), "ImageNet")
        return Loaded(name, config, backbone, trunk, IMAGENET)
    checkpoint = shipped_checkpoint(name) if weights == PRETRAINED else _weights_folder(weights)
    if config.generator and checkpoint.record.config:  # a run brings its own views
        return _from_run(checkpoint)
    trained = _apply(checkpoint, backbone, config)
    return Loaded(
        name,
        config,
        backbone,
        trained,
        checkpoint.origin,
        checkpoint if checkpoint.record.graph else None,
    )


def _weights_folder(weights: StrPath) -> Checkpoint:
    if not Path(weights).is_dir():
        raise GaitzooError(
            "weights must be 'pretrained', 'imagenet', None or a checkpoint's folder; "
            f"received {weights!r}."
        )
    return Checkpoint.open(Path(weights))


def _apply(checkpoint: Checkpoint, backbone: keras.Model, config: ModelConfig) -> keras.Model:
    """Load a checkpoint into the backbone, and return the part of it that was loaded."""
    tensors = {
        name: tensor
        for name, tensor in checkpoint.tensors().items()
        if not name.startswith(heads.HEAD)
    }
    trained = backbone
    if checkpoint.record.graph is None:  # shipped: only a trunk, or what differs from ImageNet
        if config.imagenet:
            tensors = vgg16.from_torchvision(download("vgg16")) | tensors
        if config.branches:
            tensors = _variant(tensors, config) | load_branches(backbone, config)
        if config.pretraining and config.pretraining.last_layer:
            trained = heads.up_to(backbone, config.pretraining.last_layer)
    set_tensors(trained, tensors, checkpoint.folder)
    return trained


def _variant(tensors: dict[str, np.ndarray], config: ModelConfig) -> dict[str, np.ndarray]:
    """One of the heads in a checkpoint, whose names start with their variant's."""
    assert config.pretraining is not None
    (argument,) = config.pretraining.variants
    prefix = f"{config.architecture[argument]}:"
    return {name.removeprefix(prefix): t for name, t in tensors.items() if name.startswith(prefix)}


def load_branches(backbone: keras.Model, config: ModelConfig) -> dict[str, np.ndarray]:
    """Load each branch's shipped weights, and give them under their names in the whole model."""
    for name in config.branches:
        set_tensors(backbone.get_layer(name), shipped_checkpoint(name).tensors(), name)
    tensors = get_tensors(backbone)
    return {name: t for name, t in tensors.items() if name.partition("/")[0] in config.branches}


def _from_run(run: Checkpoint) -> Loaded:
    record = run.record
    if record.config is None:
        return load_model(record.model, run.folder)
    model = restore_run(run)
    backbone = heads.without_head(model)
    return Loaded(record.model, record.config, backbone, backbone, run.origin, run, model)


def _build(name: str, builder: Callable[..., Any], arguments: dict[str, Any]) -> keras.Model:
    parameters = inspect.signature(builder).parameters
    if not any(parameter.kind == parameter.VAR_KEYWORD for parameter in parameters.values()):
        for key in arguments.keys() - parameters.keys():
            raise unknown(f"argument of {name}", key, ["num_classes", "weights", *parameters])
    try:
        return builder(**arguments)
    except (TypeError, ValueError) as error:
        if name in user_models:  # the traceback leads into the user's own code
            raise
        raise GaitzooError(f"{name} cannot be built with {arguments}: {error}") from error


def _from_user(
    name: str, entry: UserModel, weights: StrPath | None, architecture: dict[str, Any]
) -> Loaded:
    """A registered model starts from whatever weights its function gives it."""
    has_head = "num_classes" in inspect.signature(entry.builder).parameters
    architecture = {**entry.config.get("architecture", {}), **architecture}
    built = _build(
        name, entry.builder, {**architecture, "num_classes": 2} if has_head else architecture
    )
    if not isinstance(built, keras.Model) or len(getattr(built, "inputs", None) or ()) != 1:
        raise GaitzooError(
            f"The function registered as {name} must return a functional keras.Model with one "
            "input."
        )
    features = built.outputs[0]
    if has_head:
        dense = [layer for layer in built.layers if isinstance(layer, keras.layers.Dense)]
        if not dense or dense[-1].units != 2:
            raise GaitzooError(
                f"{name} must end in Dense(num_classes), or take no num_classes and end in its "
                "features."
            )
        features = dense[-1].input
    backbone = keras.Model(built.inputs[0], features, name=name)
    recipe = entry.config.get("input") or recipe_for(name, tuple(backbone.inputs[0].shape[1:]))
    like = zoo_config("gaitset" if len(features.shape) == 3 else "min_cnn")
    drops = any(isinstance(layer, keras.layers.Dropout) for layer in backbone.layers)
    search = {key: values for key, values in like.search.items() if drops or key != "dropout"}
    defaults = {"summary": "Registered by the user", "recipes": like.recipes, "search": search}
    config = validated(
        ModelConfig,
        {**defaults, **entry.config, "input": recipe, "architecture": architecture},
        f"key for {name}",
    )
    if weights not in (None, PRETRAINED):
        raise GaitzooError(
            f"{name} takes its weights from its function. "
            "To use a run's, name the run as the model."
        )
    return Loaded(name, config, backbone, origin="as built")


def recipe_for(name: str, shape: tuple[Any, ...]) -> InputRecipe:
    if shape == (None, 14, 2):
        return InputRecipe(kind="keypoints")
    if len(shape) == 3 and None not in shape:
        return InputRecipe(kind="gei", height=shape[0], width=shape[1], channels=shape[2])
    if len(shape) == 4 and shape[0] is None and None not in shape[1:]:
        return InputRecipe(kind="silhouettes", height=shape[1], width=shape[2], channels=shape[3])
    raise GaitzooError(
        f"The input of {name} has the shape {shape}. Use (height, width, channels) for a GEI, "
        "(None, height, width, 1) for silhouettes or (None, 14, 2) for keypoints."
    )


def config_of(model: StrPath) -> ModelConfig:
    """A model's config. Only a registered model has to be built for it."""
    return stored_config(model) or load_model(model).config
