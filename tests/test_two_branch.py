import numpy as np
import pytest

import gaitzoo
from gaitzoo import GaitzooError
from gaitzoo.catalog.manifest import read_manifest
from gaitzoo.catalog.registry import zoo_config
from gaitzoo.layers.fusion import SpreadWindows, SumFactors
from gaitzoo.models.two_branch import FUSIONS
from gaitzoo.models.weights import get_tensors


def test_bilinear_pooling_is_equation_13():
    rng = np.random.default_rng(0)
    pose, shape = rng.normal(size=3), rng.normal(size=5)
    u, v = rng.normal(size=(4, 3, 2)), rng.normal(size=(4, 5, 2))
    full = np.array([pose @ (u[i] @ v[i].T) @ shape for i in range(4)])
    expected = np.sign(full) * np.abs(full) ** 0.5
    products = ((pose @ u) * (shape @ v)).reshape(1, 8).astype("float32")
    np.testing.assert_allclose(
        SumFactors(2)(products)[0], expected / np.linalg.norm(expected), atol=0.01
    )


def test_windows_cover_a_long_sequence_and_fill_from_a_short_one():
    windows = SpreadWindows(3, 4)
    assert np.array(windows(np.arange(8.0)[None])).tolist() == [
        [0, 1, 2, 3],
        [2, 3, 4, 5],
        [4, 5, 6, 7],
    ]
    assert np.array(windows(np.arange(3.0)[None])).tolist() == [[0, 1, 2, 1]] * 3


def test_the_shipped_heads_were_trained_on_todays_branches():
    models = read_manifest()["models"]
    branches = zoo_config("two_branch").branches
    assert models["two_branch"]["branches"] == {name: models[name]["sha256"] for name in branches}


@pytest.mark.parametrize("fusion", FUSIONS)
def test_each_fusion_is_pretrained_and_uses_both_branches(fusion, three):
    model = gaitzoo.load("two_branch", fusion=fusion)
    own, other = (gaitzoo.model_inputs(three.walks[place], "two_branch")[0] for place in (0, -1))
    base = model.predict_on_batch((own[0][:, :5], own[1]))
    for changed in ((other[0][:, :5], own[1]), (own[0][:, :5], other[1])):
        assert np.linalg.norm(model.predict_on_batch(changed) - base) > 1e-3
    assert get_tensors(model)["fusion/moving_mean"].any()


def test_frozen_branches_stay_as_they_were(three, tmp_path):
    run = gaitzoo.train("two_branch", three, tmp_path, architecture={"fusion": "concat"}, epochs=2)
    before, after = get_tensors(gaitzoo.load("two_branch", fusion="concat")), get_tensors(run.model)
    changed = {
        name.partition("/")[0] for name in before if not np.array_equal(before[name], after[name])
    }
    assert "project" in changed and not changed & {"gaitset", "regional_transformer"}
    assert run.results["feature_seconds"] > 0 and run.test_accuracy == 100
    sources = three.walks[-1].sources
    assert run.predict(sources["silhouettes"])["name"] == "sim003"
    arrays = {
        "keypoints": np.load(sources["keypoints"])[:19],
        "silhouettes": sources["silhouettes"],
    }
    assert run.predict(arrays)["name"] == "sim003"
    with pytest.raises(GaitzooError, match="needs silhouettes and keypoints"):
        run.predict(arrays["keypoints"])


def test_the_report_plots_the_fused_features(three, tmp_path):
    fused = gaitzoo.evaluate("two_branch", three, out=tmp_path)["fused"]
    np.testing.assert_allclose(
        fused["sim001"], gaitzoo.embed(three.walks[0], "two_branch").ravel(), atol=1e-5
    )
    assert "fused features" in (tmp_path / "report.html").read_text()


def test_the_branches_can_train_too(three, tmp_path):
    settings = {"recipe": "paper", "epochs": 1, "steps": 1, "frames": 3, "augment": True}
    after = get_tensors(gaitzoo.train("two_branch", three, tmp_path, **settings).model)
    before = get_tensors(gaitzoo.load("two_branch"))
    changed = {
        name.partition("/")[0] for name in before if not np.array_equal(before[name], after[name])
    }
    assert {"gaitset", "regional_transformer"} < changed


def test_a_generated_view_shares_its_sources_keypoints(three, tmp_path):
    gaitzoo.expand(three, tmp_path, views=[54])
    data = gaitzoo.load_dataset(tmp_path)
    prepared = data.prepare(zoo_config("two_branch").input)
    places = {walk.name: place for place, walk in enumerate(prepared.walks)}
    made = next(walk for walk in prepared.walks if walk.generated_from)
    own, source = (prepared.inputs(places[name]) for name in (made.name, made.generated_from))
    assert np.array_equal(own[1], source[1]) and not np.array_equal(own[0], source[0])
    assert len(data.prepare(zoo_config("pose_lstm").input)) == len(three)
