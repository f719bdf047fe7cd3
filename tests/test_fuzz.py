"""Any damage to a file gives a result or a clear error, and never another exception."""

import json
import pickle
import shutil
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest
from helpers import write_frames, write_video

import gaitzoo
from gaitzoo.catalog.config import Settings
from gaitzoo.datasets.prepared import prepare_in_memory
from gaitzoo.evaluation.protocols import choose_protocol
from gaitzoo.tuning.space import read_space, resolve_space
from gaitzoo.video.reading import read_video
from gaitzoo.walks.given import as_walk
from gaitzoo.walks.recipes import InputRecipe

FIXTURES = Path(__file__).parent / "fixtures"
TRIES = 150
TOKENS = [b"\0", b"-1", b"1e999", b"NaN", b"null", b"[]", b"{}", b'"', b",", b"\n", b"\xff" * 4]


def damaged(content, rng):
    """A few bytes changed, dropped, repeated or cut off; mostly near the start, in the header."""
    content = bytearray(content)
    for _ in range(rng.integers(1, 4)):
        at = int(rng.random() ** rng.choice([1, 4]) * len(content))
        end = at + rng.integers(1, 9)
        kind = rng.integers(9)
        if kind == 0:
            del content[at:]
        else:
            own = [b"", content[at:end] * 9, TOKENS[rng.integers(len(TOKENS))], rng.bytes(end - at)]
            content[at:end] = own[min(kind - 1, 3) if kind < 7 else 2]
    return bytes(content)


def read_walk(path):
    walk = as_walk(path)
    kind = "keypoints" if "keypoints" in walk.sources else "gei"
    prepared, _ = prepare_in_memory([walk], InputRecipe(kind=kind))
    assert prepared is None or np.isfinite(prepared.items).all()


def read_data(path):
    gaitzoo.load_dataset(path).counts()


@pytest.fixture(scope="module")
def samples(tmp_path_factory, frames, joints):
    """For each of our readers: a sound file, and how to read it."""
    root, few, poses = tmp_path_factory.mktemp("fuzz"), frames[:3, ::4, ::4], joints[:12].round(1)
    for person in ("ana", "bo"):
        write_frames(root / "data" / person / "1", few)
    np.save(root / "a.npy", few)
    np.save(root / "joints.npy", poses)
    write_video(root / "a.mp4", few[..., None].repeat(3, axis=-1))
    flat = [[round(value, 1) for value in frame.ravel().tolist()] for frame in poses]
    texts = {
        "alpha.json": [{"image_id": f"{n}.jpg", "keypoints": v} for n, v in enumerate(flat)],
        "open.json": {f"{n}": {"people": [{"pose_keypoints_2d": v}]} for n, v in enumerate(flat)},
        "people.json": {"TRAIN_SET": ["cy"], "TEST_SET": ["ana", "bo"]},
        "list.csv": "path,subject,view,take\ndata/ana/1,Ana,90,a\ndata/bo/1,Bo,0,b\n",
        "poses.csv": "".join(f"./001-nm-01-000/{n}.jpg{',1.5' * 51}\n" for n in range(9)),
        "space.yaml": "learning_rate: [0.1, 0.01]\noptimizer:\n  - sgd\n",
    }
    for name, text in texts.items():
        (root / name).write_text(text if isinstance(text, str) else json.dumps(text))
    (root / "a.pkl").write_bytes(pickle.dumps(few[:, ::2, ::2].copy()))
    for form in ("zip", "gztar", "tar"):
        shutil.make_archive(root / "a", form, root / "data")
    shutil.copytree(FIXTURES / "study-1", root / "study")
    shutil.copy(FIXTURES / "gallery-1.db", root)
    data = gaitzoo.load_dataset(root / "data")
    readers = {
        "data/ana/1/1.png": lambda path: read_walk(path.parent),
        "a.mp4": lambda path: list(read_video(path)),
        "people.json": lambda path: choose_protocol(data, path).test_people(data),
        "space.yaml": lambda path: resolve_space({}, read_space(path), {}, Settings()),
        "study/study.json": lambda path: gaitzoo.Study(path.parent),
        "study/best/checkpoint.json": lambda path: gaitzoo.Run(path.parent),
        "study/best/results.json": lambda path: gaitzoo.Run(path.parent).test_accuracy,
        "gallery-1.db": lambda path: gaitzoo.Gallery(path).people(),
    }
    readers |= dict.fromkeys(["a.npy", "joints.npy", "a.pkl", "alpha.json", "open.json"], read_walk)
    readers |= dict.fromkeys(["list.csv", "poses.csv", "a.zip", "a.tar.gz", "a.tar"], read_data)
    return {root / name: read for name, read in readers.items()}


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("place", range(18))
def test_damaged_files(samples, place):
    assert len(samples) == 18
    (path, read), rng = list(samples.items())[place], np.random.default_rng(place)
    sound = path.read_bytes()
    for _ in range(TRIES):
        path.write_bytes(damaged(sound, rng))
        with suppress(gaitzoo.GaitzooError):
            read(path)
    path.write_bytes(sound)
    read(path)
