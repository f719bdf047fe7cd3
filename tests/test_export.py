import keras
import numpy as np
import pytest
from helpers import answer

import gaitzoo
from gaitzoo import GaitzooError
from gaitzoo.catalog.registry import zoo_config, zoo_names
from gaitzoo.models import conversion
from gaitzoo.recognition import engine, exporting
from gaitzoo.recognition.converted import Converted
from gaitzoo.support.files import cache_folder

RUNNERS = {"litert": exporting._litert_runner, "onnx": exporting._onnx_runner}


@pytest.mark.parametrize("form", RUNNERS)
@pytest.mark.parametrize("name", [name for name in zoo_names() if not zoo_config(name).generator])
def test_every_model_exports(name, form, three, tmp_path, request):
    if zoo_config(name).imagenet:
        request.getfixturevalue("imagenet")
    done = gaitzoo.export(name, tmp_path / "model", format=form)
    assert done["error"] < 1e-4
    inputs = gaitzoo.model_inputs(three.walks[0], name)[0]
    output = RUNNERS[form]((tmp_path / "model").read_bytes())(keras.tree.flatten(inputs))
    assert list(output.shape[1:]) == done["output"][1:] and np.isfinite(output).all()


@pytest.mark.parametrize("form", RUNNERS)
def test_int8_is_smaller_and_close(form, three, tmp_path):
    done = gaitzoo.export("stride", tmp_path / "m", format=form, int8=True, calibration=three)
    (inputs,) = gaitzoo.model_inputs(three.walks[0])
    found, exact = (
        RUNNERS[form]((tmp_path / "m").read_bytes())([inputs]),
        gaitzoo.embed(three.walks[0]),
    )
    assert done["bytes"] < 1.3e6 and 0 < np.linalg.norm(found - exact) / np.linalg.norm(exact) < 0.2


def test_keypoints_are_quantised_only_for_onnx(tmp_path):
    with pytest.raises(GaitzooError, match="Export to ONNX"):
        gaitzoo.export("pose_lstm", tmp_path / "m.tflite", int8=True)
    assert 0 < gaitzoo.export("pose_lstm", tmp_path / "m.onnx", int8=True)["error"] < 0.1


def test_a_classifier_exports_with_its_names(run, three, tmp_path):
    done = answer("export", run.folder, "--out", tmp_path / "run.onnx")
    (inputs,) = gaitzoo.model_inputs(three.walks[0], run)
    (output,) = RUNNERS["onnx"]((tmp_path / "run.onnx").read_bytes())([inputs])
    predicted = run.predict(three.walks[0])
    assert done["subjects"][output.argmax()] == predicted["name"]
    assert output.max() == pytest.approx(predicted["probability"], abs=1e-5)
    with pytest.raises(GaitzooError, match="exists"):
        gaitzoo.export(run, tmp_path / "run.onnx")


def test_an_export_that_disagrees_is_not_written(tmp_path, monkeypatch):
    monkeypatch.setattr(exporting, "_litert_runner", lambda _: lambda inputs: 0)
    with pytest.raises(GaitzooError, match="differs from Keras"):
        gaitzoo.export("alotaibi_cnn", tmp_path / "m")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("name", ["stride", "gaitset", "regional_transformer", "two_branch"])
def test_embedding_on_litert_equals_keras(name, three):
    model, walk = gaitzoo.load(name), three.walks[0]
    expected = np.mean(
        [model.predict_on_batch(x) for x in gaitzoo.model_inputs(walk, name)], axis=0
    )
    assert isinstance(engine.open_engine(name).load(), Converted)
    np.testing.assert_allclose(gaitzoo.embed(walk, name), expected, atol=1e-4)


def test_a_set_classifier_runs_frame_by_frame_as_in_keras():
    model = gaitzoo.load("gaitset", num_classes=5)
    parts = conversion.for_recognition(model, zoo_config("gaitset").input)
    walks = np.random.default_rng(0).uniform(0, 255, (2, 3, 64, 44, 1)).astype("float32")
    assert "graph" in parts
    np.testing.assert_allclose(
        Converted("", parts).predict_on_batch(walks), model.predict_on_batch(walks), atol=1e-4
    )


def test_a_damaged_conversion_is_made_again(frames):
    before = gaitzoo.embed(frames, "alotaibi_cnn")
    newest = max(cache_folder("converted").glob("*-*"), key=lambda path: path.stat().st_mtime)
    for path in cache_folder("converted").glob("*-*"):
        if path.stat().st_size < 20_000 or path == newest:
            path.write_bytes(path.read_bytes()[:4000] + bytes(40) + path.read_bytes()[4040:])
    engine._network.cache_clear()
    np.testing.assert_array_equal(gaitzoo.embed(frames, "alotaibi_cnn"), before)
