"""A model ready to recognise: on LiteRT, from a file that is converted once and then cached."""

import os
import subprocess
import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from gaitzoo.catalog.checkpoint import Checkpoint
from gaitzoo.catalog.config import ModelConfig
from gaitzoo.catalog.manifest import shipped_record
from gaitzoo.catalog.registry import PRETRAINED, find_run, user_models, zoo_config
from gaitzoo.datasets.prepared import Prepared
from gaitzoo.models.inference import Network, outputs
from gaitzoo.recognition.converted import read_converted, write_converted
from gaitzoo.support.files import StrPath, cache_entry, code_digest, remove, short_hash
from gaitzoo.support.progress import log
from gaitzoo.walks.recipes import InputRecipe

if TYPE_CHECKING:
    from gaitzoo.models.factory import Loaded

MAX_CACHED = 24  # converted files; those used longest ago go


@dataclass(frozen=True)
class Engine:
    """`weights` names the weights for good, or is None for those that differ with each build."""

    name: str
    load: Callable[[], Network]  # put off, so that bad input is refused before any conversion
    recipe: InputRecipe
    origin: str  # what scores call the weights
    checkpoint: Checkpoint | None  # of the run that they come from
    weights: str | None = None

    def run(self, data: Prepared) -> np.ndarray:
        return outputs(self.load(), data)


def open_engine(
    model: StrPath, weights: StrPath | None = PRETRAINED, classify: bool = False
) -> Engine:
    """An engine that embeds or, for a classifier's run, one that gives probabilities."""
    run = find_run(model)
    if weights != PRETRAINED or (run is None and model in user_models):
        loaded, network = _keras_network(model, weights, classify)
        recipe = _recipe(loaded.config, classify)
        return Engine(loaded.name, lambda: network, recipe, loaded.origin, loaded.run)
    name = run.record.model if run else str(model)
    config = (run and run.record.config) or zoo_config(name)
    config.check_recognises(name)
    checkpoint = run or shipped_record(name)
    is_run = checkpoint.record.graph is not None
    sums = [shipped_record(each).record.sha256 for each in config.branches if not is_run]
    identity = " ".join([name, checkpoint.record.sha256, *sums])
    key = short_hash(identity, config.architecture, config.input, checkpoint.record.graph, classify)
    load = partial(_network, run.folder.resolve() if run else name, name, classify, key)
    recipe = _recipe(config, classify)
    return Engine(name, load, recipe, checkpoint.origin, run if is_run else None, identity)


def _recipe(config: ModelConfig, classify: bool) -> InputRecipe:
    return config.input if classify else config.input.but(per="walk")


def _keras_network(model: StrPath, weights: StrPath | None, classify: bool) -> tuple["Loaded", Any]:
    from gaitzoo.models.factory import load_model

    loaded = load_model(model, weights)
    return loaded, loaded.model() if classify else loaded.embedder()


@lru_cache(maxsize=4)
def _network(model: str | Path, name: str, classify: bool, key: str) -> Network:
    with cache_entry("converted", key, code_digest("models", "layers")) as path:
        if (converted := read_converted(path, name)) is None:
            log.info(f"Converting {name} to LiteRT, once.")
            network = _convert(model, classify, path)
            if (converted := read_converted(path, name)) is None:
                return network
            for old in sorted(path.parent.glob("[!.]*-*"), key=os.path.getmtime)[:-MAX_CACHED]:
                remove(old)
        os.utime(path)
    return converted


def _convert(model: str | Path, classify: bool, path: Path) -> Network:
    """Write the converted file if that can be done. The Keras model gives the same answers."""
    from gaitzoo.models import conversion

    loaded, network = _keras_network(model, PRETRAINED, classify)
    if not conversion.can_convert():
        arguments = [os.fspath(model), "classify" if classify else "embed", str(path)]
        subprocess.run(
            [sys.executable, "-m", __name__, *arguments],
            env={**os.environ, "KERAS_BACKEND": "tensorflow"},
            capture_output=True,
            check=False,
        )
        return network
    try:
        write_converted(path, conversion.for_recognition(network, loaded.config.input))
    except conversion.ConversionError as error:
        log.warning(f"{error}. It runs in Keras, which is slower to start.")
    return network


if __name__ == "__main__":
    _convert(sys.argv[1], sys.argv[2] == "classify", Path(sys.argv[3]))
