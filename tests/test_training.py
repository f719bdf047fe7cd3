import json
import shutil
from dataclasses import replace

import keras
import numpy as np
import pytest
from helpers import Killed

import gaitzoo
from gaitzoo import GaitzooError
from gaitzoo.catalog.config import Settings
from gaitzoo.training import stages
from gaitzoo.training.sampling import Sampler
from gaitzoo.walks.recipes import InputRecipe


def same_weights(first, second):
    return all(
        np.array_equal(a, b) for a, b in zip(first.get_weights(), second.get_weights(), strict=True)
    )


def test_three_people_are_learnt(run, three):
    assert run.subjects == three.subjects
    results = run.predict(three.walks)
    assert (
        np.mean(
            [result["name"] == walk.subject for result, walk in zip(results, three, strict=True)]
        )
        > 0.9
    )
    assert sum(each["probability"] for each in results[0]["candidates"]) == pytest.approx(1)


def test_the_best_epochs_weights_are_kept(run):
    history = run.results["history"]
    assert run.results["validation"]["loss"] == pytest.approx(
        min(entry["val_loss"] for entry in history), abs=1e-6
    )
    assert len(history) < 25


def test_an_unusable_walk_does_not_stop_the_others(run, frames):
    results = run.predict([frames, "absent", 0 * frames])
    assert [result["name"] is None for result in results] == [False, True, True]
    assert "absent" in results[1]["reason"] and "blank" in results[2]["reason"]
    with pytest.raises(GaitzooError, match="absent"):
        run.predict("absent")


def test_a_run_is_never_overwritten_unasked(run, tiny, three, tmp_path):
    out = shutil.copytree(run.folder, tmp_path / "run")
    (out / "notes.txt").write_text("mine")
    with pytest.raises(GaitzooError, match="--overwrite"):
        gaitzoo.train(tiny, three, out)
    assert len(gaitzoo.train(tiny, three, out, epochs=1, overwrite=True).results["history"]) == 1
    assert (out / "notes.txt").read_text() == "mine"
    with pytest.raises(GaitzooError, match="not an earlier result"):
        gaitzoo.train(tiny, three, tmp_path, overwrite=True)


def test_a_killed_training_resumes_to_the_same_weights(tiny, eight, tmp_path, kill_after):
    options = {
        "epochs": 3,
        "stages": ["middle", "all"],
        "learning_rate": 0.01,
        "unfreeze_rate": 0.5,
    }
    whole = gaitzoo.train(tiny, eight, tmp_path / "whole", **options)
    assert [entry["stage"] for entry in whole.results["history"]][2:4] == ["middle", "all"]
    for epochs in (2, 2):
        kill_after(epochs)
        with pytest.raises(Killed):
            gaitzoo.train(tiny, eight, tmp_path / "killed", **options)
    with pytest.raises(GaitzooError, match="differs in: data and split, seed"):
        gaitzoo.train(tiny, eight, tmp_path / "killed", seed=1, **options)
    kill_after(2)
    resumed = gaitzoo.train(tiny, eight, tmp_path / "killed", **options)
    assert same_weights(resumed.model, whole.model)
    assert not (tmp_path / "killed/.unfinished").exists()


def test_the_old_run_outlives_a_killed_overwrite(run, tiny, three, tmp_path, kill_after):
    out = shutil.copytree(run.folder, tmp_path / "run")
    kill_after(1)
    with pytest.raises(Killed):
        gaitzoo.train(tiny, three, out, overwrite=True)
    assert same_weights(gaitzoo.load(out), run.model)


def test_frozen_layers_stay_and_their_features_are_computed_once(
    tiny, three, tmp_path, monkeypatch
):
    calls = []
    original = stages.run_batches
    monkeypatch.setattr(stages, "run_batches", lambda *a: calls.append(a) or original(*a))
    run = gaitzoo.train(tiny, three, tmp_path, stages="middle", epochs=3)
    keras.utils.set_random_seed(0)
    start = gaitzoo.load(tiny)
    assert same_weights(run.model.get_layer("hidden"), start.get_layer("hidden"))
    assert not same_weights(run.model.get_layer("middle"), start.get_layer("middle"))
    assert len(calls) == 1


def test_people_with_one_walk_train_without_a_score(tiny, three, tmp_path):
    run = gaitzoo.train(tiny, replace(three, walks=three.walks[::4]), tmp_path, epochs=2)
    assert run.test_accuracy is None and run.predict(three.walks[0])["name"] in three.subjects


def test_going_on_from_a_run_never_tests_on_what_it_saw(run, eight, three, tmp_path):
    more = gaitzoo.train(run, eight, tmp_path / "more", epochs=1)
    assert more.model.output_shape == (None, 8)
    again = gaitzoo.train(run, three, tmp_path / "again", epochs=1, seed=5)
    assert set(again.results["walks"]["test"]) < set(run.results["walks"]["test"])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"learning_rat": 1}, "Did you mean 'learning_rate'"),
        ({"epochs": 0}, "epochs"),
        ({"recipe": "papr"}, "Did you mean 'paper'"),
        ({"split": "people"}, "only name people it trained on"),
        ({"stages": "midle"}, "Did you mean 'middle'"),
        ({"learning_rate": 1e38, "optimizer": "sgd"}, "diverged"),
    ],
)
def test_mistakes_and_divergence_are_named(tiny, three, tmp_path, options, message):
    with pytest.raises(GaitzooError, match=message):
        gaitzoo.train(tiny, three, tmp_path / "run", **options)
    assert not (tmp_path / "run/checkpoint.json").exists()


def test_collapse_stops_training(eight, tmp_path):
    @gaitzoo.register("collapsing")
    def build():
        inputs = keras.Input((16, 16, 1))
        x = keras.layers.Dense(
            4, kernel_initializer="zeros", bias_initializer="ones", trainable=False
        )(keras.layers.Flatten()(inputs))
        return keras.Model(inputs, keras.layers.Reshape((1, 4))(keras.layers.Dense(4)(x)))

    with pytest.raises(GaitzooError, match="collapsed"):
        gaitzoo.train("collapsing", eight, tmp_path)


@pytest.mark.parametrize("model", ["stride", "gaitset", "regional_transformer"])
def test_metric_training_keeps_people_apart(model, eight, tmp_path):
    run = gaitzoo.train(model, eight, tmp_path, epochs=1, steps=1, frames=4, batch_size=16)
    people = [{name.split("/")[0] for name in side} for side in run.results["walks"].values()]
    assert sorted(map(len, people)) == [2, 2, 4] and len(set.union(*people)) == 8
    assert gaitzoo.evaluate(run, eight)["gallery_people"] == 2
    with pytest.raises(GaitzooError, match="embeddings, not names"):
        run.predict(eight.walks[0])


def test_fewer_people_than_a_batch_asks_for(tiny, three, tmp_path):
    run = gaitzoo.train(tiny, three, tmp_path, objective="triplet", batch_size=128, epochs=1)
    assert run.results["split"] == "walks" and np.isfinite(run.results["history"][0]["loss"])


def test_batches_hold_p_people_by_k_walks(eight):
    settings = Settings(
        objective="triplet", batch_size=12, walks_per_person=3, frames=40, augment=True
    )
    sampler = Sampler(eight.prepare(InputRecipe(kind="silhouettes")), eight.subjects, settings)
    inputs, labels = next(sampler.epoch(np.random.default_rng(0)))
    assert inputs.shape == (12, 40, 64, 44, 1)
    assert np.unique(labels, return_counts=True)[1].tolist() == [3] * 4


def test_evaluating_a_classifier_uses_only_unseen_probes(run, three, eight):
    result = gaitzoo.evaluate(run, three)
    assert result["seen_walks"] == 9 and result["rows"][0]["count"] <= 3
    assert result["classification"]["accuracy"] == run.test_accuracy
    elsewhere = gaitzoo.evaluate(run, eight)  # other people, who happen to have the same names
    assert elsewhere["seen_walks"] == 0 and elsewhere["classification"] is None


def test_clip_lengths_and_the_evaluation_report(eight, tmp_path):
    result = gaitzoo.evaluate("stride", eight, clip_lengths=True, out=tmp_path)
    assert "simulated" in result["data"] and result["protocol"] == "derived"
    clips = result["clip_lengths"]
    assert [clip["frames"] for clip in clips] == [12, 25, 50, 75, 100, 125]
    assert [row["rank1"] for row in clips[-1]["rows"]] == [row["rank1"] for row in result["rows"]]
    assert (clips[0]["shorter_probes"], clips[-1]["shorter_probes"]) == (0, 48)
    assert (tmp_path / "report.html").read_text().count("<img") == 4


def test_names_stay_text_in_the_report(tiny, three, tmp_path):
    names = dict(zip(three.subjects, ["<b>x</b>", r"$\bad$", "李"], strict=True))
    walks = [replace(walk, subject=names[walk.subject], condition="<script>") for walk in three]
    page = gaitzoo.train(tiny, replace(three, walks=walks), tmp_path, epochs=1).report.read_text()
    assert "&lt;script&gt;" in page and "<script>" not in page and page.count("<img") == 2


def test_a_damaged_or_newer_run_is_refused(run, tmp_path):
    out = shutil.copytree(run.folder, tmp_path / "run")
    (out / "weights.safetensors").write_bytes(b"cut short")
    with pytest.raises(GaitzooError, match="checksum"):
        gaitzoo.load(out)
    record = json.loads((out / "checkpoint.json").read_text())
    (out / "checkpoint.json").write_text(json.dumps({**record, "format": 99}))
    with pytest.raises(GaitzooError, match="Upgrade gaitzoo"):
        gaitzoo.load(out)


def test_pretraining_makes_a_checkpoint_that_loads(tmp_path):
    gaitzoo.pretrain("alotaibi_cnn", tmp_path, people=8, epochs=1, steps=2, precision="float32")
    first, second = (gaitzoo.load("alotaibi_cnn", weights=tmp_path) for _ in range(2))
    assert same_weights(first, second) and not same_weights(first, gaitzoo.load("alotaibi_cnn"))
