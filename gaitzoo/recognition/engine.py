"""A model ready to recognise: on LiteRT, from a file that is converted once and then cached."""

import hashlib
import os
import subprocess
import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

import numpy as np

from gaitzoo.catalog.config import ModelConfig
from gaitzoo.catalog.manifest import weights_id
from gaitzoo.catalog.registry import PRETRAINED, find_run, user_models, zoo_config
from gaitzoo.datasets.prepared import Prepared
from gaitzoo.models.inference import Network, outputs
from gaitzoo.support.files import StrPath, atomic, cache_entry, code_digest, remove, short_hash
from gaitzoo.support.litert import LiteModel
from gaitzoo.support.progress import log
from gaitzoo.walks.recipes import InputRecipe

MAX_CACHED = 24  # converted files; those used longest ago go
_CHECKSUM = 32  # bytes, after the file's own


@dataclass
class LiteNetwork:
    name: str
    model: LiteModel

    def predict_on_batch(self, x: Any) -> np.ndarray:
        return self.model(x if isinstance(x, tuple) else [x])[0]


@dataclass(frozen=True)
class Engine:
    """`weights` names the weights for good, or is None for those that differ with each build."""

    name: str
    load: Callable[[], Network]  # put off, so that bad input is refused before any conversion
    recipe: InputRecipe
    weights: str | None = None

    def run(self, data: Prepared) -> np.ndarray:
        return outputs(self.load(), data)


def open_engine(
    model: StrPath, weights: StrPath | None = PRETRAINED, classify: bool = False
) -> Engine:
    """An engine that embeds or, for a classifier's run, one that gives probabilities."""
    run = find_run(model)
    if weights != PRETRAINED or (run is None and model in user_models):
        network, recipe = _keras_network(model, weights, classify)
        return Engine(network.name, lambda: network, recipe)
    name = run.record.model if run else str(model)
    config = (run and run.record.config) or zoo_config(name)
    config.check_recognises(name)
    identity = f"{name} {run.record.sha256 if run else weights_id(name)}"
    key = short_hash(
        identity, config.architecture, config.input, run and run.record.graph, classify
    )
    source = run.folder.resolve() if run else name
    return Engine(
        name, partial(_network, source, name, classify, key), _recipe(config, classify), identity
    )


def _recipe(config: ModelConfig, classify: bool) -> InputRecipe:
    return config.input if classify else config.input.but(per="walk")


def _keras_network(
    model: StrPath, weights: StrPath | None, classify: bool
) -> tuple[Any, InputRecipe]:
    from gaitzoo.models.factory import load_model

    loaded = load_model(model, weights)
    return loaded.model() if classify else loaded.embedder(), _recipe(loaded.config, classify)


@lru_cache(maxsize=4)
def _network(model: str | Path, name: str, classify: bool, key: str) -> Network:
    with cache_entry("converted", key, code_digest("models", "layers")) as path:
        if (content := _intact(path)) is None:
            log.info(f"Converting {name} to LiteRT, once.")
            network = _convert(model, classify, path)
            if (content := _intact(path)) is None:
                return network
            for old in sorted(path.parent.glob("[!.]*-*"), key=os.path.getmtime)[:-MAX_CACHED]:
                remove(old)
        os.utime(path)
    return LiteNetwork(name, LiteModel(content))


def _intact(path: Path) -> bytes | None:
    stored = path.read_bytes() if path.exists() else b""
    content, checksum = stored[:-_CHECKSUM], stored[-_CHECKSUM:]
    return content if hashlib.sha256(content).digest() == checksum else None


def _convert(model: str | Path, classify: bool, path: Path) -> Network:
    """Write the converted file if that can be done. The Keras model gives the same answers."""
    from gaitzoo.models import conversion

    network, recipe = _keras_network(model, PRETRAINED, classify)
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
        content = conversion.to_litert(network, recipe)
    except conversion.ConversionError as error:
        log.warning(f"{error}. It runs in Keras, which is slower to start.")
        return network
    with atomic(path) as scratch:
        scratch.write_bytes(content + hashlib.sha256(content).digest())
    return network


if __name__ == "__main__":
    _convert(sys.argv[1], sys.argv[2] == "classify", Path(sys.argv[3]))
