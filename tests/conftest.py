import os
import shutil
from pathlib import Path

import pytest
from helpers import Killed, fetch_or_skip
from hypothesis import settings

import gaitzoo
from gaitzoo.simulation.walker import SimulatedWalk

settings.register_profile("quick", max_examples=30, derandomize=True, deadline=None, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    """Tests never write to the user's cache, but may reuse a download from it."""
    from gaitzoo.support.files import cache_folder

    downloads, cache = cache_folder("downloads"), tmp_path_factory.mktemp("cache")
    shutil.copytree(downloads, cache / "downloads")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("GAITZOO_CACHE", str(cache))
        yield cache


@pytest.fixture(scope="session")
def real():
    folder = os.environ.get("GAITZOO_REAL_DATA")
    if not folder:
        pytest.skip("GAITZOO_REAL_DATA is not set")
    return Path(folder)


@pytest.fixture(scope="session")
def imagenet():
    fetch_or_skip("vgg16")


@pytest.fixture(scope="session")
def blazepose():
    fetch_or_skip("blazepose")


@pytest.fixture(scope="session")
def kth(real, blazepose):
    return real / "kth"


@pytest.fixture(scope="session")
def frames():
    """One clean walk from the side, in a 320 x 240 picture."""
    return SimulatedWalk(1, 0, 0, "nm", 90, frames=60, damaged=False).full_silhouettes()


@pytest.fixture(scope="session")
def joints():
    """The same walk's 18 keypoints."""
    found = SimulatedWalk(1, 0, 0, "nm", 70, frames=60, damaged=False).keypoints()
    found[:, 1] = found[:, [2, 5]].mean(axis=1)  # so that orders without a neck agree exactly
    return found


@pytest.fixture(scope="session")
def three(tmp_path_factory):
    """Three people with four walks each."""
    folder = tmp_path_factory.mktemp("data") / "three"
    return gaitzoo.simulate(folder, 3, views=[90], conditions=["nm"] * 4, frames=30, seed=2)


@pytest.fixture(scope="session")
def eight(tmp_path_factory):
    """Eight people with four takes from two views."""
    folder = tmp_path_factory.mktemp("data") / "eight"
    return gaitzoo.simulate(folder, 8, conditions=["nm", "nm", "nm", "bg"], frames=26, seed=3)


@pytest.fixture(scope="session")
def tiny():
    """A registered model that trains in a moment."""
    import keras

    @gaitzoo.register("tiny", search={"learning_rate": [0.01, 0.003], "batch_size": [8, 4]})
    def build(num_classes, units=16):
        inputs = keras.Input((32, 24, 1))
        x = keras.layers.Flatten()(keras.layers.Rescaling(1 / 255)(inputs))
        x = keras.layers.Dense(units, activation="tanh", name="hidden")(x)
        x = keras.layers.Dense(units, name="middle")(keras.layers.Dropout(0.1)(x))
        return keras.Model(inputs, keras.layers.Dense(num_classes, activation="softmax")(x))

    return "tiny"


@pytest.fixture(scope="session")
def run(tiny, three, tmp_path_factory):
    out = tmp_path_factory.mktemp("runs") / "run"
    return gaitzoo.train(tiny, three, out, learning_rate=0.01, epochs=25)


@pytest.fixture
def kill_after(monkeypatch):
    """Make training die once, after a number of epochs, with every epoch saved."""
    from gaitzoo.training import loop, state

    monkeypatch.setattr(state, "SAVE_EVERY", 0)
    original = loop.Fitter._epoch

    def arm(epochs):
        left = iter(range(epochs, -1000, -1))

        def epoch(*arguments):
            if next(left) == 0:
                raise Killed
            return original(*arguments)

        monkeypatch.setattr(loop.Fitter, "_epoch", epoch)

    return arm
