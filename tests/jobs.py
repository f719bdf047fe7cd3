"""Jobs for test_faults.py. Each works in a folder of its own, in a process that may be killed."""

import io
import os
import resource
import sys
import time
from pathlib import Path

import numpy as np
from safetensors.numpy import save

import gaitzoo
from gaitzoo.catalog import downloads
from gaitzoo.simulation.walker import SimulatedWalk
from gaitzoo.walks.recipes import InputRecipe

TRUNK = {"features.0.weight": np.arange(2**21, dtype="float32")}
REFUSED = 3


def perform(name, folder, data, cache, largest_file=None):
    """With `largest_file`, a longer write fails as it does on a full disk."""
    os.environ["GAITZOO_CACHE"] = str(cache)
    if largest_file is not None:
        resource.setrlimit(resource.RLIMIT_FSIZE, (largest_file, largest_file))
        sys.stderr = io.StringIO()  # pytest keeps the real one in a file
    try:
        globals()[name](folder, data)
    except (OSError, gaitzoo.GaitzooError):
        if largest_file is None:
            raise
        sys.exit(REFUSED)


def _small_model():
    import keras

    from gaitzoo.training import state

    state.SAVE_EVERY = 0

    @gaitzoo.register("small", search={"learning_rate": [0.01, 0.001]})
    def build():
        inputs = keras.Input((16, 12, 1))
        return keras.Model(inputs, keras.layers.Dense(8)(keras.layers.Flatten()(inputs / 255)))

    return "small"


def training(folder, data):
    gaitzoo.train(_small_model(), data, folder / "out", epochs=40, patience=40)


def tuning(folder, data):
    gaitzoo.tune(_small_model(), data, folder / "out", epochs=4)


def caching(folder, data):
    os.environ["GAITZOO_CACHE"] = str(folder / "cache")
    items = gaitzoo.load_dataset(data).prepare(InputRecipe(kind="silhouettes")).items
    _finish(folder, items)


def downloading(folder, _):
    import huggingface_hub

    class SlowFile(io.BytesIO):
        def read(self, size):
            time.sleep(0.002)
            return super().read(size)

    os.environ["GAITZOO_CACHE"] = str(folder / "cache")
    pinned = downloads.read_manifest()
    pinned["downloads"]["vgg16"]["sha256"] = downloads.checksum(TRUNK)
    downloads.read_manifest = lambda: pinned
    huggingface_hub.HfFileSystem.open = lambda *_, **__: SlowFile(save(TRUNK))
    _finish(folder, downloads.download("vgg16")["features.0.weight"][::1000])


def enrolling(folder, _):
    gallery = gaitzoo.Gallery(folder / "people.db")
    for person in range(6):
        walks = [SimulatedWalk(4, person, take, "nm", 90, 17, None, False) for take in range(3)]
        gallery.enroll(str(person), [walk.silhouettes() for walk in walks[:2]])
        (folder / f"{person}.enrolled").touch()
    found = gallery.identify(walks[2].silhouettes(), top=6)["candidates"]
    _finish(folder, np.array([each["distance"] for each in found]))


def _finish(folder, array):
    np.save(folder / "partial.npy", array)
    Path(folder / "partial.npy").replace(folder / "result.npy")
