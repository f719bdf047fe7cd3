"""The names in the zoo: one for each file in zoo_configs/, and those that users register."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from importlib import resources
from pathlib import Path
from typing import Any, TypeVar

import yaml

from gaitzoo.catalog.checkpoint import Checkpoint
from gaitzoo.catalog.config import ModelConfig, validated
from gaitzoo.support.errors import GaitzooError, unknown
from gaitzoo.support.files import StrPath

PRETRAINED, IMAGENET = "pretrained", "imagenet"
Builder = TypeVar("Builder", bound=Callable[..., Any])


@dataclass(frozen=True)
class UserModel:
    builder: Callable[..., Any]
    config: dict[str, Any]


user_models: dict[str, UserModel] = {}


@cache
def zoo_names() -> tuple[str, ...]:
    names = [file.name for file in resources.files("gaitzoo_configs").iterdir()]
    return tuple(sorted(name.removesuffix(".yaml") for name in names if name.endswith(".yaml")))


def list_models() -> list[str]:
    """The name of every model that `load`, `train`, `evaluate` and `tune` accept."""
    return [*zoo_names(), *user_models]


@cache
def zoo_config(name: str) -> ModelConfig:
    text = (resources.files("gaitzoo_configs") / f"{name}.yaml").read_text(encoding="utf-8")
    return validated(ModelConfig, yaml.safe_load(text), f"key in {name}.yaml")


def register(name: str, **config: Any) -> Callable[[Builder], Builder]:
    """Add a function that returns a functional `keras.Model` to the zoo.

    The model ends in its features, or in `Dense(num_classes)` if the function takes
    `num_classes`. Its input's shape picks the input recipe. `config` takes the keys of a
    file in zoo_configs/, such as `recipes` or `search`.
    """
    if not isinstance(name, str) or not name.isidentifier():
        raise GaitzooError(
            f'Write @gaitzoo.register("my_model"), with letters, digits and _; received {name!r}.'
        )
    if name in zoo_names():
        raise GaitzooError(f"{name!r} is one of the zoo's own models. Choose another name.")

    def add(builder: Builder) -> Builder:
        user_models[name] = UserModel(builder, config)
        return builder

    return add


def find_run(model: StrPath) -> Checkpoint | None:
    """The run that `model` names, or None for a name in the zoo. A Path is always a run."""
    if isinstance(model, str) and model in list_models():
        return None
    if not isinstance(model, str | os.PathLike):
        raise GaitzooError(
            f"A model is a zoo name or a run folder; received {type(model).__name__}."
        )
    if not (folder := Path(model).expanduser()).is_dir():
        raise unknown("model or run folder", str(model), list_models())
    return Checkpoint.open(folder)


def stored_config(model: StrPath) -> ModelConfig | None:
    """The config of a run or of a zoo model. A registered model has to be built for its own."""
    if (run := find_run(model)) is not None:
        return run.record.config or zoo_config(run.record.model)
    return None if model in user_models else zoo_config(str(model))
