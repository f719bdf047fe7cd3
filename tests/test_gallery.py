import io
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing

import numpy as np
import pytest
from helpers import answer, command
from hypothesis import given
from hypothesis import strategies as st

import gaitzoo
from gaitzoo import GaitzooError, Gallery
from gaitzoo.evaluation.distances import distances
from gaitzoo.gallery import decision, index
from gaitzoo.simulation.walker import SimulatedWalk


def walk(person, take=0):
    return SimulatedWalk(4, person, take, "nm", 90, 17, None, False).silhouettes()


def rows(path, query):
    with closing(sqlite3.connect(path)) as connection, connection:
        return connection.execute(query).fetchall()


@pytest.fixture
def gallery(tmp_path):
    made = Gallery(tmp_path / "my people?.db")
    for person, name in enumerate(["Ana", "Bo", "Cy"]):
        made.enroll(name, [walk(person), walk(person, 1)])
    return made


def test_the_enrolled_are_named_and_strangers_are_not(gallery):
    known, blank, stranger = gallery.identify([walk(1, 2), 0 * walk(1), walk(9)])
    assert known["name"] == "Bo" == known["candidates"][0]["name"]
    assert (blank["name"], blank["candidates"]) == (None, []) and "blank" in blank["reason"]
    apart = [each["distance"] for each in stranger["candidates"]]
    assert stranger["name"] is None and len(apart) == 3 and apart == sorted(apart)
    probe, *enrolled = gaitzoo.embed([walk(1, 2), walk(1), walk(1, 1)])
    expected = distances(probe[None], np.stack(enrolled)).min()
    assert known["candidates"][0]["distance"] == pytest.approx(expected, abs=0.05)


def test_an_unreadable_frame_is_reported(three, tmp_path, capsys):
    folder = shutil.copytree(three.walks[0].sources["silhouettes"], tmp_path / "walk")
    (folder / "0007.png").write_bytes(b"cut short")
    assert Gallery(tmp_path / "a.db").enroll("Ana", folder)["added"] == 1
    assert "1 unreadable frames (first: " in capsys.readouterr().err


def test_one_person_is_enough(tmp_path):
    gallery = Gallery(tmp_path / "a.db")
    gallery.enroll("Ana", walk(0))
    assert [gallery.identify(walk(person, 1))["name"] for person in range(4)] == [
        "Ana",
        *[None] * 3,
    ]
    gallery.forget("ana")
    assert gallery.identify(walk(0))["candidates"] == []


def test_the_file_is_private_and_holds_only_masks_and_joints(three, tmp_path):
    path = tmp_path / "a.db"
    path.touch(0o644)
    Gallery(path).enroll("Ana", three.walks[0].sources["silhouettes"])
    assert path.stat().st_mode & 0o777 == 0o600 and list(tmp_path.iterdir()) == [path]
    arrays = np.load(io.BytesIO(rows(path, "SELECT arrays FROM walks")[0][0]))
    assert {name: array.shape[1:] for name, array in arrays.items()} == {
        "silhouettes": (128, 128),
        "keypoints": (14, 3),
    }
    assert b"sim001" not in path.read_bytes()


def test_enrolling_is_all_or_nothing(gallery):
    with pytest.raises(GaitzooError, match="blank"):
        gallery.enroll("Di", [walk(5), 0 * walk(5)])
    with pytest.raises(GaitzooError, match="already enrolled as 'Ana'"):
        gallery.enroll("Di", [walk(5), walk(0)])
    assert gallery.enroll(" ANA ", [walk(0), walk(0, 2)]) == {"name": "Ana", "added": 1, "walks": 3}
    assert gallery.people() == {"Ana": 3, "Bo": 2, "Cy": 2}


@pytest.mark.parametrize("name", ["<b>x</b>", "../x", "=1+1", "'); DROP TABLE people;--", "李 %_"])
def test_a_name_stays_text(gallery, name):
    gallery.enroll(name, walk(5))
    assert gallery.identify(walk(5, 1))["name"] == name
    assert gallery.forget(name) == 1 and len(gallery.people()) == 3


@pytest.mark.parametrize("name", ["", "  ", "a\nb", "\x1b[2J", "x" * 201, 7])
def test_a_bad_name_is_refused(tmp_path, name):
    with pytest.raises(GaitzooError, match="A name"):
        Gallery(tmp_path / "a.db").enroll(name, walk(0))
    assert not list(tmp_path.iterdir())


def test_forgetting_leaves_no_trace(gallery):
    gallery.enroll("Wilhelmina", [walk(5), walk(5, 1)])
    other = Gallery(gallery.path)
    assert other.identify(walk(5))["name"] == "Wilhelmina"
    blobs = rows(
        gallery.path,
        "SELECT arrays, digest, vector FROM walks JOIN embeddings ON walk = id WHERE id > 6",
    )
    traces = [b"ilhelmina", *(blob[len(blob) // 2 :][:24] for row in blobs for blob in row)]
    assert all(trace in gallery.path.read_bytes() for trace in traces)
    assert gallery.forget("wilhelmina") == 2
    assert not any(trace in gallery.path.read_bytes() for trace in traces)
    assert len(list(gallery.path.parent.iterdir())) == 1
    assert len(other.identify(walk(5))["candidates"]) == 3
    with pytest.raises(GaitzooError, match="Nobody named"):
        gallery.forget("Wilhelmina")


def test_another_model_embeds_the_walks_again(gallery, run, tmp_path):
    for model in ("alotaibi_cnn", run):
        found = Gallery(gallery.path, model).identify(walk(2))
        assert found["name"] == "Cy" and found["candidates"][0]["distance"] < 0.01
    assert rows(gallery.path, "SELECT count(*) FROM embeddings GROUP BY model") == [(6,)] * 3
    assert Gallery(gallery.path).model == "stride"
    Gallery(gallery.path, run).enroll("Di", walk(5))
    assert Gallery(gallery.path).model == str(run.folder)
    assert Gallery(gallery.path, "stride").identify(walk(5))["name"] == "Di"


def test_a_new_release_embeds_the_walks_again(gallery, monkeypatch):
    rows(gallery.path, "UPDATE embeddings SET vector = zeroblob(4096)")
    monkeypatch.setattr(index, "code_digest", lambda *_: "newer")
    assert Gallery(gallery.path).identify(walk(2, 2))["name"] == "Cy"


def test_passes_of_different_people_are_not_named(gallery):
    result = gallery.search(gaitzoo.embed([walk(0), walk(0, 1), walk(0, 2), walk(1)]))
    assert result["name"] is None and "different people" in result["reason"]


def test_calibration(gallery):
    with pytest.raises(GaitzooError, match="needs 20 walks"):
        gallery.calibrate()
    with pytest.raises(GaitzooError, match="of strangers or more; received 1"):
        gallery.calibrate(0.2, walk(20))
    strangers = [walk(person) for person in range(20, 49)]
    result = gallery.calibrate(0.2, strangers)
    accepted = [each["name"] for each in Gallery(gallery.path).identify(strangers)]
    assert result["strangers_accepted"] == 20 and accepted.count(None) in (23, 24)
    for person in range(3, 10):
        gallery.enroll(str(person), [walk(person), walk(person, 1)])
    own = gallery.calibrate(0.05)
    assert own["stranger_trials"] == 20 and own["enrolled_named"] > 80
    assert (
        Gallery(gallery.path, "alotaibi_cnn").identify(walk(0))["threshold"] == decision.THRESHOLD
    )


@given(st.lists(st.floats(0.01, 2), min_size=1, max_size=8), st.floats(0.1, 100))
def test_the_score_has_no_unit(apart, scale):
    nearest = np.sort(apart)
    assert decision.score(scale * nearest, scale * 0.6) == pytest.approx(
        decision.score(nearest, 0.6)
    )


@given(st.integers(0, 999), st.integers(1, 6))
def test_the_nearest_people_are_those_of_a_plain_search(seed, count):
    rng = np.random.default_rng(seed)
    searched = index.Index.__new__(index.Index)
    searched.people = rng.zipf(2.5, 400)
    apart = rng.random(400) + searched.people / 4
    best = sorted((apart[searched.people == each].min(), each) for each in set(searched.people))
    people, nearest = searched.nearest(apart, count)
    assert list(zip(nearest, people, strict=True)) == best[:count]


def test_other_files_are_refused_and_left_alone(gallery, tmp_path):
    (tmp_path / "notes.db").write_text("These are my notes, and they are not a database.\n" * 9)
    rows(tmp_path / "other.db", "CREATE TABLE people (name)")
    rows(gallery.path, "PRAGMA user_version = 2")
    for path, message in (
        (tmp_path / "notes.db", "not a gallery"),
        (tmp_path / "other.db", "another program's"),
        (gallery.path, "Upgrade gaitzoo"),
    ):
        before = path.read_bytes()
        with pytest.raises(GaitzooError, match=message):
            Gallery(path).enroll("Ana", walk(0))
        assert path.read_bytes() == before
    with pytest.raises(GaitzooError, match="no gallery at"):
        Gallery(tmp_path / "absent.db").identify(walk(0))


def test_two_writers_without_tensorflow(gallery, tmp_path):
    code = """
import sys, gaitzoo
from gaitzoo.simulation.walker import SimulatedWalk
gallery = gaitzoo.Gallery(sys.argv[1])
for person in range(int(sys.argv[2]), 16, 2):
    walk = SimulatedWalk(4, person, 0, "nm", 90, 17, None, False).silhouettes()
    gallery.enroll(str(person), walk)
    assert gallery.identify(walk)["name"] == str(person)
    if person % 4 == 0:
        gallery.forget(str(person))
assert not {"keras", "tensorflow"} & set(sys.modules)
"""
    path = tmp_path / "new.db"
    writers = [subprocess.Popen([sys.executable, "-c", code, path, first]) for first in "01"]
    assert [writer.wait() for writer in writers] == [0, 0]
    assert set(Gallery(path).people()) == {str(person) for person in range(16) if person % 4}


def test_the_commands(gallery, tmp_path):
    for person in (0, 5):
        np.save(tmp_path / f"{person}.npy", walk(person, 2))
    results = answer("identify", gallery.path, "0.npy", "5.npy", "absent", cwd=tmp_path)
    assert [result["name"] for result in results] == ["Ana", None, None]
    assert answer("enroll", gallery.path, "Di", "5.npy", cwd=tmp_path)["added"] == 1
    assert answer("forget", gallery.path, "Ana") == {"name": "Ana", "walks": 2}
    assert [each["name"] for each in answer("people", gallery.path)] == ["Bo", "Cy", "Di"]
    assert "0.npy: unknown" in command("identify", gallery.path, "0.npy", cwd=tmp_path).stdout


def test_real_strangers(real, tmp_path):
    data, gallery = gaitzoo.load_dataset(real / "casia-c"), Gallery(tmp_path / "a.db")
    enrolled = sorted({each.subject for each in data if each.take == "fn-00"})[::2]
    for person in enrolled:
        gallery.enroll(
            person, [w for w in data if w.subject == person and w.take in ("fn-00", "fn-01")]
        )
    probes = [each for each in data if each.take in ("fs-00", "fb-00", "fn-02")]
    names = np.array([result["name"] for result in gallery.identify(probes)])
    subjects = np.array([each.subject for each in probes])
    known = np.isin(subjects, enrolled)
    assert (names == subjects)[known].mean() >= 0.8 and names[~known].astype(bool).mean() <= 0.05
