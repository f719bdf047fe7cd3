import csv
import weakref

import keras_tuner
import pytest
from helpers import Killed

import gaitzoo
from gaitzoo import GaitzooError
from gaitzoo.catalog.config import Settings
from gaitzoo.catalog.registry import zoo_config, zoo_names
from gaitzoo.reports.tables import comparison_tables, write_trials_csv
from gaitzoo.training import stages
from gaitzoo.training.job import Job
from gaitzoo.tuning.space import one_at_a_time, read_space, resolve_space
from gaitzoo.tuning.study import best_trial


def test_the_papers_study_has_eight_runs_from_its_best():
    runs = one_at_a_time(zoo_config("vgg16_mlp").search)
    assert len(runs) == 8
    assert runs[0] == {"batch_size": 32, "dropout": 0.3, "learning_rate": 1e-4, "optimizer": "adam"}


@pytest.mark.parametrize("name", zoo_names())
def test_every_model_has_a_valid_space(name):
    config = zoo_config(name)
    assert resolve_space(config.search, {}, {}, config.recipes["quick"]) == config.search


def test_a_space_is_changed_by_a_file_or_pinned_by_a_setting(tmp_path):
    (tmp_path / "space.yaml").write_text(
        "\ufeffLearning_Rate: [1e-3, 0.001, 0.01]\r\noptimizer: SGD\r\n"
    )
    default = {"batch_size": [8, 4], "dropout": [0.1, 0.2], "learning_rate": [1.0]}
    space = resolve_space(
        default, read_space(tmp_path / "space.yaml"), {"batch_size": 2}, Settings()
    )
    assert space == {"dropout": [0.1, 0.2], "learning_rate": [0.001, 0.01], "optimizer": ["sgd"]}
    with pytest.raises(GaitzooError, match="Did you mean 'dropout'"):
        resolve_space(default, {"drop_out": [0.1]}, {}, Settings())


def test_a_searched_name_is_no_formula_in_the_csv(tmp_path):
    trials = [{"trial": 1, "values": {"expand": name, "dropout": 0.1}} for name in ("=1+1", "gan")]
    write_trials_csv(tmp_path / "a.csv", {"space": ["expand", "dropout"], "trials": trials})
    rows = list(csv.reader((tmp_path / "a.csv").read_text().splitlines()))
    assert [row[1:3] for row in rows[1:]] == [["'=1+1", "0.1"], ["gan", "0.1"]]


def test_validation_decides_and_the_quicker_wins_a_tie():
    trials = [
        {
            "status": "finished",
            "val_accuracy": validation,
            "test_accuracy": test,
            "seconds": seconds,
        }
        for validation, test, seconds in [(90, 100, 1), (95, 100, 9), (95, 0, 5)]
    ]
    assert best_trial([{"status": "diverged", "seconds": 0}, *trials]) is trials[2]


@pytest.mark.parametrize(
    ("search", "most", "count"),
    [("grid", None, 4), ("random", 2, 2), ("bayesian", 4, None), ("hyperband", 3, 3)],
)
def test_searches(tiny, three, tmp_path, search, most, count):
    study = gaitzoo.tune(tiny, three, tmp_path, search=search, max_trials=most, epochs=3, steps=1)
    asked = {(*trial["values"].values(), trial["max_epochs"]) for trial in study.trials}
    assert 2 <= len(asked) == len(study.trials) <= 4 and count in (None, len(asked))
    assert all(trial["epochs"] <= 3 for trial in study.trials)
    assert study.run.results["settings"].items() >= study.best["values"].items()
    assert study.run.predict(three.walks[0])["name"] in three.subjects


def test_a_study_outlives_a_kill_and_a_diverged_trial(
    tiny, three, tmp_path, kill_after, monkeypatch
):
    space = {"learning_rate": [0.01, 1e38], "optimizer": ["sgd", "adam"]}
    options = {"space": space, "epochs": 2, "stages": "middle"}
    kill_after(4)
    with pytest.raises(Killed):
        gaitzoo.tune(tiny, three, tmp_path, **options)
    assert len(list(tmp_path.rglob("weights.safetensors"))) == 1

    calls = []
    original = stages.run_batches
    monkeypatch.setattr(stages, "run_batches", lambda *a: calls.append(a) or original(*a))
    kill_after(5)  # too few for a study that began again
    study = gaitzoo.tune(tiny, three, tmp_path, **options)
    assert [trial["status"] for trial in study.trials] == [
        "finished",
        "diverged",
        "finished",
        "finished",
    ]
    assert len(calls) == len(list(tmp_path.rglob("*.safetensors"))) == 1
    with (tmp_path / "trials.csv").open() as file:
        assert [row["trial"] for row in csv.DictReader(file)] == ["1", "2", "3", "4"]
    assert "quick recipe" in study.report.read_text()


def test_no_trials_model_stays_in_memory(tiny, three, tmp_path, monkeypatch):
    models, alive, original = [], [], Job.new_model

    def noted(job, settings):
        alive.append(sum(model() is not None for model in models))
        models.append(weakref.ref(made := original(job, settings)))
        return made

    monkeypatch.setattr(Job, "new_model", noted)
    gaitzoo.tune(tiny, three, tmp_path, epochs=1, steps=1)
    assert alive == [0, 0, 0]


def test_the_hypermodel_works_with_a_users_own_tuner(tiny, three, tmp_path):
    hypermodel = gaitzoo.hypermodel(tiny, three, epochs=1)
    tuner = keras_tuner.RandomSearch(
        hypermodel, "val_loss", max_trials=2, directory=tmp_path, seed=1
    )
    tuner.search(verbose=0)
    assert [trial.status for trial in tuner.oracle.trials.values()] == ["COMPLETED"] * 2
    assert tuner.get_best_models()[0].output_shape == (None, 3)


def test_compared_models_share_one_split(tiny, three, tmp_path):
    result = gaitzoo.compare(three, [tiny, "pose_lstm"], out=tmp_path, epochs=1, steps=1, frames=8)
    first, second = (gaitzoo.Run(tmp_path / row["run"]).results for row in result["rows"])
    assert first["walks"] == second["walks"] and result["objective"] == "classify"


@pytest.mark.parametrize("layout", ["casia_b", "ou_lp"])
def test_the_papers_commands_run_on_its_layouts(tiny, tmp_path, layout):
    data = gaitzoo.simulate(
        tmp_path / "data", 5, layout=layout, views=[90], frames=8, kinds=["silhouettes"]
    )
    assert data.layout == layout
    options = {"recipe": "paper", "split": "paper", "epochs": 1}
    assert len(gaitzoo.tune(tiny, data, tmp_path / "study", max_trials=1, **options).trials) == 1
    (row,) = gaitzoo.compare(data, ["alotaibi_cnn"], weights=None, **options)["rows"]
    assert row["test_count"] == len(data) // 10


def test_pose_models_are_compared_in_table_2s_layout(tmp_path):
    data = gaitzoo.simulate(
        tmp_path, 8, layout="ou_mvlp", views=[0, 45, 90], frames=20, kinds=["keypoints"]
    )
    models = ["pose_lstm", "pose_transformer"]
    result = gaitzoo.compare(data, models, protocol="ou_mvlp", recipe="paper", epochs=1, steps=1)
    table = comparison_tables(result)[1]
    assert table.header == ["View", *models]
    assert [row[0] for row in table.rows] == ["000", "045", "090", "Average"]
