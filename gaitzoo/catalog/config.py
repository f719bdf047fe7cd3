"""The schema of zoo_configs/<model>.yaml. An unknown key is an error."""

import os
from collections.abc import Mapping
from typing import Any, Literal, TypeVar

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from gaitzoo.support.errors import GaitzooError, unknown
from gaitzoo.walks.recipes import InputRecipe

Schema = TypeVar("Schema", bound=BaseModel)
ALL_LAYERS = "all"
_WORDS = ("objective", "optimizer", "schedule", "per", "mining", "precision")


class Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


class Settings(Strict):
    """A training recipe. docs/training.md explains each setting."""

    objective: Literal["classify", "triplet", "contrastive", "adversarial"] = "classify"
    optimizer: Literal["adam", "sgd", "momentum"] = "adam"
    learning_rate: float = Field(default=1e-3, gt=0)
    schedule: Literal["constant", "cosine", "step"] = "constant"
    weight_decay: float = Field(default=0.0, ge=0)
    batch_size: int = Field(default=32, ge=2)
    epochs: int = Field(default=100, ge=1)
    steps: int = Field(default=8, ge=1)
    patience: int = Field(default=10, ge=1)
    dropout: float | None = Field(default=None, ge=0, lt=1)
    stages: tuple[str, ...] = Field(default=(ALL_LAYERS,), min_length=1)
    unfreeze_rate: float = Field(default=0.1, gt=0)
    augment: bool = False
    per: Literal["walk", "cycle"] = "walk"
    walks_per_person: int = Field(default=4, ge=2)
    frames: int = Field(default=30, ge=1)
    margin: float = Field(default=0.2, gt=0)
    mining: Literal["all", "hard"] = "all"
    temperature: float = Field(default=0.1, gt=0)
    precision: Literal["auto", "float32", "bfloat16"] = "auto"
    expand: str | None = None
    expand_share: float = Field(default=0.3, gt=0, le=1)
    # For a GAN:
    warmup: int = Field(default=0, ge=0)
    frame_share: float = Field(default=0.5, ge=0, le=1)
    adversarial_weight: float = Field(default=1.0, ge=0)
    view_weight: float = Field(default=1.0, ge=0)
    identity_weight: float = Field(default=1.0, ge=0)
    cycle_weight: float = Field(default=10.0, ge=0)
    paired_weight: float = Field(default=0.0, ge=0)

    def but(self, changes: Mapping[str, Any]) -> "Settings":
        named = {
            key: value.strip().lower() if isinstance(value, str) and key in _WORDS else value
            for key, value in changes.items()
        }
        if isinstance(named.get("expand"), os.PathLike):
            named["expand"] = os.fspath(named["expand"])
        if isinstance(stages := named.get("stages"), str):
            named["stages"] = [stage.strip() for stage in stages.split(",")]
        return validated(Settings, {**self.model_dump(), **named}, "setting")


GAN_SETTINGS = (
    "warmup",
    "frame_share",
    *(n for n in Settings.model_fields if n.endswith("_weight")),
)


class Pretraining(Strict):
    """How the shipped weights are made."""

    people: int
    walks: int = 6  # a person
    frames: int = 16  # a walk
    seed: int = 0
    training: Settings
    variants: dict[str, list[str]] = {}  # an argument of the builder, with a head for each value
    last_layer: str | None = None  # of the trunk, where the layers after it are too large to ship


class ModelConfig(Strict):
    summary: str
    citation: str = ""
    reconstructed: bool = False  # the widths are ours, since the source does not give them
    input: InputRecipe
    architecture: dict[str, Any] = {}
    imagenet: bool = False
    branches: list[str] = []  # zoo models inside this one, which bring their own weights
    generator: bool = False
    recipes: dict[str, Settings]
    search: dict[str, list[Any]] = {}
    pretraining: Pretraining | None = None

    def check_recognises(self, name: str) -> None:
        if self.generator:
            raise GaitzooError(
                f"{name} makes images and recognises nobody. Use a model such as stride."
            )

    def settings(self, recipe: str, changes: Mapping[str, Any]) -> Settings:
        if recipe not in self.recipes:
            raise unknown("recipe", recipe, self.recipes)
        return self.recipes[recipe].but(changes)


def validated(schema: type[Schema], values: Any, what: str) -> Schema:
    """Validate, with pydantic's first complaint turned into one sentence."""
    try:
        return schema.model_validate(values)
    except ValidationError as error:
        first = error.errors()[0]
        name = ".".join(map(str, first["loc"]))
        if first["type"] == "extra_forbidden":
            raise unknown(what, name, schema.model_fields) from None
        raise GaitzooError(
            f"Bad {what} {name}: {first['msg']}; received {first['input']!r:.80}."
        ) from None
