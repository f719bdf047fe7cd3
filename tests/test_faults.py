"""Kills at random moments, and a full disk: nothing finished is lost, and the next run goes on."""

import multiprocessing
import shutil
import time
from itertools import count

import jobs
import numpy as np
import pytest

import gaitzoo
from gaitzoo.catalog.checkpoint import Checkpoint

KILLS = 20
JOBS = ["training", "tuning", "caching", "downloading", "enrolling"]
# Each process is forked with its imports done, so that kills land in the work.
FORKS = multiprocessing.get_context("forkserver")
FORKS.set_forkserver_preload(
    [
        "pytest",
        "gaitzoo.tuning.study",
        "gaitzoo.api.tuning",
        "gaitzoo.reports.pages",
        "gaitzoo.gallery.gallery",
        "huggingface_hub.hf_file_system",
    ]
)


def outcome(folder):
    """The finished job's numbers, or None. Whatever claims to be finished must open."""
    if (folder / "result.npy").exists():
        return np.load(folder / "result.npy")
    if (folder / "out/study.json").exists():
        study = gaitzoo.Study(folder / "out")
        assert Checkpoint.open(study.run.folder).tensors() and study.report.exists()
        return np.array([trial["val_loss"] for trial in study.trials])
    if (folder / "out/checkpoint.json").exists():
        assert len(gaitzoo.Run(folder / "out").results["history"]) == 40
        tensors = Checkpoint.open(folder / "out").tensors()
        return np.concatenate([tensors[name].ravel() for name in sorted(tensors)])
    people = gaitzoo.Gallery(folder / "people.db").people()
    assert {path.stem for path in folder.glob("*.enrolled")} <= set(people)
    assert set(people.values()) <= {2}
    return None


@pytest.fixture(scope="module", params=JOBS)
def job(request, three, private_cache, tmp_path_factory):
    """A way to start the job, and the seconds and the outcome of an undisturbed one."""
    home = tmp_path_factory.mktemp(request.param)
    data = shutil.make_archive(home / "walks", "zip", three.origin)

    def start(folder, seconds=None, largest_file=None):
        folder.mkdir(exist_ok=True)
        arguments = (request.param, folder, data, private_cache, largest_file)
        process = FORKS.Process(target=jobs.perform, args=arguments)
        process.start()
        started = time.monotonic()
        process.join(seconds)
        process.kill()
        process.join()
        return process.exitcode, time.monotonic() - started

    if request.param == "enrolling":
        gaitzoo.embed(three.walks[0])  # converts the model
    code, seconds = start(home / "whole")
    assert code == 0
    return start, seconds, outcome(home / "whole")


def test_kills(job, tmp_path):
    start, seconds, expected = job
    rng, kills = np.random.default_rng(0), 0
    for folder in (tmp_path / str(number) for number in count()):
        while (found := outcome(folder)) is None:
            code, _ = start(folder, rng.uniform(0, seconds) if kills < KILLS else None)
            assert code in (0, -9)
            kills += code == -9
        np.testing.assert_allclose(found, expected, atol=1e-5)
        if kills >= KILLS:
            break


def test_a_full_disk(job, tmp_path):
    start, _, expected = job
    codes = []
    for size in (2_000, 25_000, 150_000, None):
        if outcome(tmp_path) is None:
            codes.append(start(tmp_path, largest_file=size)[0])
    assert codes == [jobs.REFUSED] * (len(codes) - 1) + [0] and len(codes) > 1
    np.testing.assert_allclose(outcome(tmp_path), expected, atol=1e-5)
