"""The command line and the examples, each in a new process."""

import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from helpers import answer, command

import gaitzoo
from gaitzoo.training.losses import TripletLoss

EXAMPLES = sorted((Path(__file__).parents[1] / "examples").glob("*.py"))


def test_light_commands_do_not_import_keras(three):
    code = (
        "import sys, gaitzoo, gaitzoo.cli.main; gaitzoo.model_card('stride');"
        f"gaitzoo.inspect({three.origin!r}); print({{'keras', 'tensorflow'}} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


def test_models():
    assert {"vgg16_mlp", "stride"} < {card["name"] for card in answer("models")}
    assert "reconstructed" in command("models", "min_cnn").stdout


def test_simulate_and_inspect(tmp_path):
    assert answer("simulate", "my walks", "--people", 1, "--frames", 8, cwd=tmp_path)["walks"] == 12
    found = answer("inspect", "my walks", cwd=tmp_path)
    assert found["usable_walks"] == 12 and Path(found["sheet"]).exists()


def test_the_main_job(imagenet, three, tmp_path):
    trained = answer("train", "vgg16_mlp", three.origin, "--out", "run", cwd=tmp_path)
    assert trained["test_accuracy"] == 100 and (tmp_path / "run/report.html").exists()
    walk = three.walks[-1]
    (result,) = answer("predict", "run", walk.sources["silhouettes"], cwd=tmp_path)
    assert result["name"] == walk.subject


def test_a_registered_models_run_reloads_without_its_function(run, three):
    path = three.walks[0].sources["silhouettes"]
    (result,) = answer("predict", run.folder, path)
    assert result["probability"] == pytest.approx(run.predict(path)["probability"], abs=1e-5)


@pytest.mark.parametrize("imports", ["gaitzoo, keras", "tensorflow, keras, gaitzoo"])
def test_a_saved_keras_model_reloads_in_a_new_process(imports, tmp_path):
    model = gaitzoo.load("stride")
    model.compile("adam", TripletLoss())
    model.save(tmp_path / "a.keras")
    code = f"import {imports}; print(keras.saving.load_model('a.keras').output_shape)"
    output = subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path, text=True)
    assert output == "(None, 8, 128)\n"


def test_odd_names_and_paths_stay_text(three, tmp_path):
    home, names = tmp_path / "mes données 歩行", ["<b>x</b>", "../x", "=1+1"]
    shutil.copytree(three.origin, home / "walks [1]")
    rows = [f"walks [1]\\{w.name};{names[three.subjects.index(w.subject)]}\r\n" for w in three]
    (home / "my list.csv").write_text("".join(["Path;Subject\r\n", *rows]), "utf-8-sig", newline="")
    data = gaitzoo.load_dataset(home / "my list.csv")
    study = gaitzoo.tune("alotaibi_cnn", data, home / "étude 1", max_trials=1, epochs=1)
    (result,) = answer("predict", study.run.folder, home / "walks [1]" / three.walks[0].name)
    assert {each["name"] for each in result["candidates"]} == set(names)
    assert list(tmp_path.iterdir()) == [home] and len(list(home.iterdir())) == 3
    assert "=" not in (study.folder / "trials.csv").read_text()
    assert "<b>x" not in study.report.read_text() + study.run.report.read_text()


def test_embed_keeps_the_order_of_its_arguments(three, tmp_path):
    paths = [three.walks[place].sources["silhouettes"] for place in (5, 0, 9)]
    answer("embed", *paths, "--out", tmp_path / "e.npz")
    np.testing.assert_allclose(
        np.load(tmp_path / "e.npz")["embeddings"], gaitzoo.embed(paths), atol=1e-5
    )


def test_tune_with_a_space_from_a_flag(three, tmp_path):
    flags = [
        "--space",
        "learning_rate=0.01,0.001",
        "--set",
        "dropout=0",
        "--set",
        "batch_size=4",
        "--epochs",
        1,
    ]
    study = answer("tune", "alotaibi_cnn", three.origin, "--out", tmp_path, *flags)
    assert [trial["values"] for trial in study["trials"]] == [
        {"learning_rate": 0.01},
        {"learning_rate": 0.001},
    ]
    assert study["best"] in study["trials"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["inspect", "absent"], "absent does not exist"),
        (["train", "strid", "DATA", "--out", "run"], "Did you mean 'stride'"),
        (["train", "stride", "DATA", "--out", "run", "--set", "epoch=1"], "Did you mean 'epochs'"),
        (["evaluate", "stride", "DATA", "--protocol", "casia"], "Unknown protocol"),
        (["predict", "stride", "walk"], "knows none of your people"),
        (["embed", "absent", "--out", "e.npz"], "absent: there is no such file"),
    ],
)
def test_bad_input_gives_one_message_and_leaves_nothing(three, tmp_path, arguments, message):
    done = command(*(three.origin if each == "DATA" else each for each in arguments), cwd=tmp_path)
    assert (done.returncode, done.stdout) == (1, "")
    assert message in done.stderr and done.stderr.count("\n") == 1
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda path: path.stem)
def test_examples(imagenet, example, tmp_path):
    done = subprocess.run(
        [sys.executable, example], cwd=tmp_path, capture_output=True, text=True, check=False
    )
    assert done.returncode == 0, done.stderr
    assert "sim00" in done.stdout
