"""The manifest of shipped weights, and the model cards made from it."""

from functools import cache
from importlib import resources
from pathlib import Path
from typing import Any

from gaitzoo.catalog.checkpoint import WEIGHTS_FILE, Checkpoint
from gaitzoo.catalog.registry import list_models, user_models, zoo_config
from gaitzoo.support.errors import GaitzooError, unknown
from gaitzoo.support.files import read_json, sha256


def weights_folder() -> Path:
    return Path(str(resources.files("gaitzoo_weights") / "manifest.json")).parent


def read_manifest() -> dict[str, Any]:
    """`models` has the shipped checkpoints, and `downloads` what is fetched."""
    return read_json(weights_folder() / "manifest.json")


@cache
def shipped_record(name: str) -> Checkpoint:
    """A zoo model's pretrained checkpoint, whose weights are not read yet."""
    return Checkpoint.open(weights_folder() / name)


def shipped_checkpoint(name: str) -> Checkpoint:
    """A zoo model's pretrained weights, checked against the manifest."""
    entry = read_manifest()["models"].get(name)
    if entry is None:
        raise GaitzooError(
            f"{name} has no pretrained weights. Pass weights=None to start from random ones."
        )
    path = weights_folder() / name / WEIGHTS_FILE
    if not path.is_file() or sha256(path) != entry["sha256"]:
        raise GaitzooError(
            f"{path} is missing or does not match its checksum. Install gaitzoo again."
        )
    return shipped_record(name)


def model_card(name: str) -> dict[str, Any]:
    """What a model is, what it takes, how it trains, and where its weights came from."""
    if name not in list_models():
        raise unknown("model", name, list_models())
    if name in user_models:
        return {"name": name, "summary": "Registered by the user", "weights": None}
    config = zoo_config(name).model_dump(mode="json")
    return {"name": name, **config, "weights": read_manifest()["models"].get(name)}
