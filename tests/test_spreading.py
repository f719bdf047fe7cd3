"""JAX, several devices and several processes. All of them talk over loopback."""

import json
import os
import subprocess
import sys

import numpy as np
import pytest
from helpers import command, free_port

import gaitzoo
from gaitzoo.catalog.checkpoint import Checkpoint

PLUGIN = """
import gaitzoo, keras

@gaitzoo.register("small")
def small():
    inputs = keras.Input((16, 12, 1))
    x = keras.layers.Dense(8, use_bias=False)(keras.layers.Flatten()(inputs / 255))
    x = keras.layers.Dropout(0.2)(keras.layers.BatchNormalization()(x))
    return keras.Model(inputs, keras.layers.Dense(8)(x))
"""
EVERY_MODEL = """
import sys, keras, numpy as np, gaitzoo
from gaitzoo.catalog.registry import zoo_config
from gaitzoo.training.gan_job import make_job
from gaitzoo.training.job import Options
from gaitzoo.training.gan_loop import GanFitter
from gaitzoo.training.objectives import compile_for
from gaitzoo.training.sampling import Sampler

data, rng = gaitzoo.load_dataset(sys.argv[1]), np.random.default_rng(0)
for name in gaitzoo.list_models():
    small = {"batch_size": 4, "walks_per_person": 2, "frames": 3}
    job = make_job(name, data, Options(weights=None, settings=small))
    model = job.new_model(job.settings)
    before = [np.array(each) for each in model.trainable_weights]
    if job.config.generator:
        fitter = GanFitter(model, job.config.architecture, job.split, job.settings, 0)
        batch = fitter.sampler.batch(rng)
        logs = [stage.train_on_batch(batch) for stage in list(fitter.stages.values())[1:]]
    else:
        compile_for(model, job.settings, 1e-3, 10)
        batch = next(Sampler(job.split.train, job.subjects, job.settings).epoch(rng))
        logs = model.train_on_batch(*batch)
    moved = [not np.array_equal(a, b) for a, b in zip(before, model.trainable_weights)]
    assert np.isfinite(keras.tree.flatten(logs)).all() and np.mean(moved) > 0.5, name
    print(name, keras.backend.backend())
"""


@pytest.fixture
def start(tmp_path):
    (tmp_path / "plugin.py").write_text(PLUGIN)
    processes = []

    def started(*arguments, **variables):
        line = [
            sys.executable,
            "-m",
            "gaitzoo",
            "--plugin",
            "plugin.py",
            *map(str, arguments),
            "--json",
        ]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        processes.append(subprocess.Popen(line, cwd=tmp_path, env=os.environ | variables, **pipes))
        return processes[-1]

    yield started
    for process in processes:
        process.kill()


def finish(process):
    output, errors = process.communicate(timeout=240)
    assert process.returncode == 0, errors
    return json.loads(output), errors


def test_every_model_trains_a_step_on_jax(eight):
    output = subprocess.check_output(
        [sys.executable, "-c", EVERY_MODEL, eight.origin],
        text=True,
        env=os.environ | {"KERAS_BACKEND": "jax", "JAX_DISABLE_MOST_OPTIMIZATIONS": "1"},
    )
    assert output.splitlines() == [f"{name} jax" for name in gaitzoo.catalog.registry.zoo_names()]


def test_two_hosts_and_two_devices_give_the_result_of_one(eight, start, tmp_path):
    def train(out, **variables):
        flags = [
            "--objective",
            "triplet",
            "--batch-size",
            16,
            "--epochs",
            2,
            "--set",
            "optimizer=momentum",
        ]
        flags += ["--learning-rate", 0.05, "--out", out]
        return start("train", "small", eight.origin, *flags, KERAS_BACKEND="jax", **variables)

    cluster = {"GAITZOO_COORDINATOR": f"127.0.0.1:{free_port()}", "GAITZOO_WORKERS": "2"}
    started = {name: train(name, GAITZOO_WORKER=name, **cluster) for name in "01"}
    started |= {"one": train("one"), "devices": train("devices", JAX_NUM_CPU_DEVICES="2")}
    for process in started.values():
        finish(process)
    one = gaitzoo.Run(tmp_path / "one").results["history"]
    expected = Checkpoint.open(tmp_path / "one").tensors()
    assert one[1]["loss"] != one[0]["loss"]
    for name in ("0", "1", "devices"):
        history = gaitzoo.Run(tmp_path / name).results["history"]
        for key in ("loss", "val_loss"):
            assert [e[key] for e in history] == pytest.approx([e[key] for e in one], rel=1e-3)
        for key, tensor in Checkpoint.open(tmp_path / name).tensors().items():
            np.testing.assert_allclose(tensor, expected[key], atol=1e-4)


def test_workers_need_jax(three, tmp_path):
    cluster = {"GAITZOO_COORDINATOR": "127.0.0.1:1", "GAITZOO_WORKERS": "2", "GAITZOO_WORKER": "0"}
    done = command("train", "stride", three.origin, "--out", tmp_path, env=os.environ | cluster)
    assert done.returncode == 1 and "KERAS_BACKEND=jax" in done.stderr


def test_a_chief_and_two_workers_give_the_study_of_one(three, start):
    flags = [
        "--search",
        "grid",
        "--space",
        "learning_rate=0.1,0.01,0.001",
        "--space",
        "dropout=0,0.1",
    ]
    flags += ["--set", "batch_size=4", "--set", "optimizer=adam", "--epochs", 2]
    line = ["tune", "small", three.origin, *flags, "--out"]
    oracle = {"KERASTUNER_ORACLE_IP": "127.0.0.1", "KERASTUNER_ORACLE_PORT": str(free_port())}
    chief, *workers = (
        start(*line, "spread", KERASTUNER_TUNER_ID=name, **oracle) for name in ("chief", "a", "b")
    )
    (spread, _), (alone, _) = finish(chief), finish(start(*line, "alone"))
    shares = [finish(worker)[1].count("Trial ") for worker in workers]
    assert sum(shares) == 6 and min(shares) > 0

    def losses(study):
        return {str(trial["values"]): trial["val_loss"] for trial in study["trials"]}

    assert losses(spread) == pytest.approx(losses(alone), rel=1e-4)
