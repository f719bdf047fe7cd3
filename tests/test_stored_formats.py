"""What users stored with a release must open in every later one. Never remake the fixtures."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from keras.src.utils import python_utils

import gaitzoo
from gaitzoo.simulation.walker import SimulatedWalk

STUDY = Path(__file__).parent / "fixtures/study-1"


def test_a_study_of_format_1_opens():
    study = gaitzoo.Study(STUDY)
    assert len(study.trials) == 2 and study.best in study.trials


def test_a_run_of_format_1_gives_the_same_answers(three):
    run = gaitzoo.Run(STUDY / "best")
    assert run.subjects == ["sim001", "sim002"] and run.test_accuracy is not None
    ramp = np.linspace(0, 255, 128 * 128, dtype="float32").reshape(1, 128, 128, 1)
    assert run.model.predict_on_batch(ramp)[0, 0] == pytest.approx(0.59807, abs=1e-4)
    assert run.predict(three.walks[0])["name"] in run.subjects
    assert gaitzoo.evaluate(run, three)["rows"][0]["count"] == 6


def test_a_gallery_of_format_1_opens_whole(tmp_path):
    gallery = gaitzoo.Gallery(shutil.copy(STUDY.parent / "gallery-1.db", tmp_path))
    assert gallery.people() == {"sim001": 2, "sim002": 1} and gallery.model == "stride"
    walk = SimulatedWalk(4, 1, 1, "nm", 90, 17, None, False)
    assert gallery.identify(walk.silhouettes())["name"] == "sim002"
    by_pose = gaitzoo.Gallery(gallery.path, "regional_transformer").identify(walk.keypoints())
    assert len(by_pose["candidates"]) == 2


def test_a_newer_study_is_refused(tmp_path):
    (tmp_path / "study.json").write_text('{"format": 2}')
    with pytest.raises(gaitzoo.GaitzooError, match=r"format 2.*Upgrade gaitzoo"):
        gaitzoo.Study(tmp_path)


@pytest.mark.parametrize("kind", ["function", "lambda", "class", "saved model"])
def test_a_run_cannot_bring_code(kind, tmp_path):
    folder, made = shutil.copytree(STUDY / "best", tmp_path / "run"), str(tmp_path / "made")
    code = python_utils.func_dump(lambda x, path=made: open(path, "w") and x)  # noqa: PTH123, SIM115
    function = {"class_name": "__lambda__", "config": {"value": code}}
    layer = {
        "function": {"module": "os", "class_name": "function", "config": "mkdir"},
        "lambda": {
            "module": "keras.layers",
            "class_name": "Lambda",
            "config": {"function": function},
        },
        "class": {"module": "logging", "class_name": "FileHandler", "config": {"filename": made}},
        "saved model": {
            "module": "keras.layers",
            "class_name": "TFSMLayer",
            "config": {"filepath": made},
        },
    }[kind]
    record = json.loads((folder / "checkpoint.json").read_text())
    record["graph"]["config"]["layers"][1] |= layer
    record["graph"]["config"]["layers"][1]["inbound_nodes"][0]["args"] = [made]
    (folder / "checkpoint.json").write_text(json.dumps(record))
    with pytest.raises(gaitzoo.GaitzooError, match="cannot be rebuilt"):
        gaitzoo.load(folder)
    assert not Path(made).exists()
