"""What users stored with a release must open in every later one. Never remake the fixtures."""

from pathlib import Path

import numpy as np
import pytest

import gaitzoo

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
