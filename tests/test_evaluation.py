import json
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gaitzoo import GaitzooError
from gaitzoo.datasets.dataset import Dataset
from gaitzoo.evaluation import scores
from gaitzoo.evaluation.distances import distances
from gaitzoo.evaluation.matching import score
from gaitzoo.evaluation.protocols import PROTOCOLS, choose_protocol, derive
from gaitzoo.walks.walk import Walk


def crowd(people, views, noise=0.01, seed=0):
    """OU-MVLP's labels with made-up embeddings: two takes from each view."""
    rng = np.random.default_rng(seed)
    walks = [
        Walk("", {}, f"{person:05d}", str(take), None, f"{view:03d}", take)
        for person in range(1, people + 1)
        for take in (0, 1)
        for view in range(views)
    ]
    centres = np.repeat(rng.normal(size=(people, 2, 4)), 2 * views, axis=0)
    return (centres + noise * rng.normal(size=centres.shape)).astype("float32"), walks


def test_opengaits_answers_are_reproduced(real):
    stored = np.load(real / "samples/reference/casia-b-embeddings.npz")
    walks = [
        Walk("", {}, subject, take, take[:2], view, int(take[3:]))
        for subject, take, view in zip(
            stored["subjects"], stored["walks"], stored["views"], strict=True
        )
    ]
    rows = score(stored["embeddings"], walks, PROTOCOLS["casia_b"])["rows"]
    cross = {row["probes"]: round(row["rank1"], 2) for row in rows if row["views"] == "cross"}
    assert cross == {"nm": 81.33, "bg": 70.22, "cl": 56.29}


@given(st.integers(0, 99), st.floats(0, 1000))
def test_the_distance_is_the_mean_over_parts(seed, offset):
    first, second = (np.random.default_rng(seed).normal(size=(2, 5, 3, 7)) + offset).astype(
        "float32"
    )
    naive = np.linalg.norm(first[:, None] - second, axis=-1).mean(axis=-1)
    np.testing.assert_allclose(distances(first, second), naive, atol=1e-3)


@given(st.integers(0, 99))
def test_ranks_and_precisions_against_a_naive_sort(seed):
    rng = np.random.default_rng(seed)
    apart, same = rng.random((6, 9)), rng.random((6, 9)) < 0.3
    result = scores.retrieve(apart, same)
    for probe in range(6):
        places = [
            place for place, walk in enumerate(np.argsort(apart[probe]), 1) if same[probe, walk]
        ]
        assert result.ranks[probe] == (places[0] if places else 0)
        expected = (
            np.mean([found / place for found, place in enumerate(places, 1)]) if places else 0
        )
        assert result.precisions[probe] == pytest.approx(expected)


def test_the_equal_error_rate_against_a_naive_sweep():
    embeddings, walks = crowd(60, 1, noise=0.8)
    (row,) = score(embeddings, walks, derive(walks))["rows"]
    apart, same = distances(embeddings[1::2], embeddings[::2]), np.eye(60, dtype=bool)
    naive = min(
        max((apart[same] > cut).mean(), (apart[~same] <= cut).mean()) for cut in apart.ravel()
    )
    assert row["eer"] == pytest.approx(100 * naive, abs=1)
    assert row["rank1_interval"][0] < row["rank1"] < row["rank1_interval"][1]
    assert row["cmc"] == sorted(row["cmc"]) and row["rank5"] == row["cmc"][4] > row["rank1"]


@pytest.mark.parametrize("views", [1, 2, 14])
def test_any_number_of_views_gives_at_most_100(views):
    result = score(*crowd(6, views), PROTOCOLS["ou_mvlp"])
    assert [row["rank1"] for row in result["rows"]] == [100] * min(views, 2)
    assert result["gallery_people"] == 3
    assert len(result["matrices"].get("all", {"rank1": [0]})["rank1"]) == views
    json.dumps(result, allow_nan=False)


def test_probes_without_a_gallery_walk_count_as_the_protocol_says():
    embeddings, walks = crowd(8, 1)
    kept = [
        place for place, walk in enumerate(walks) if (walk.subject, walk.number) != ("00002", 1)
    ]
    results = [
        score(embeddings[kept], [walks[i] for i in kept], PROTOCOLS[name])
        for name in ("ou_mvlp", "ou_mvlp_strict")
    ]
    assert [result["rows"][0]["rank1"] for result in results] == [100, 75]
    assert "left out" in results[0]["description"] and "errors" in results[1]["description"]


def test_collapsed_embeddings_score_nothing():
    embeddings, walks = crowd(6, 1)
    assert score(0 * embeddings, walks, derive(walks))["rows"][0]["rank1"] == 0


def test_views_that_people_do_not_share_are_pooled():
    embeddings, walks = crowd(6, 1, noise=50)
    walks = [replace(walk, view=walk.subject) for walk in walks]
    (row,) = score(embeddings, walks, derive(walks))["rows"]
    assert row["views"] == "all" and row["rank1"] < 100


def test_intervals():
    assert scores.wilson_interval(1.0, 33) == pytest.approx((89.57, 100), abs=0.01)
    hits = np.repeat([1, 1, 1, 0], 25)
    together = scores.clustered_interval(hits, np.ones(100), np.arange(100) // 25, 100)
    apart = scores.clustered_interval(hits, np.ones(100), np.arange(100), 100)
    assert together[0] < apart[0] - 20


def test_protocols_are_chosen_and_checked_before_any_work(tmp_path):
    data = Dataset("here", "ou_mvlp", crowd(6, 1)[1])
    assert choose_protocol(data).name == "ou_mvlp"
    assert choose_protocol(replace(data, layout="folders")).name == "derived"
    with pytest.raises(GaitzooError, match="Did you mean 'ou_mvlp'"):
        choose_protocol(data, "oumvlp")
    with pytest.raises(GaitzooError, match="is for the casia_b layout"):
        choose_protocol(data, "casia_b")
    (tmp_path / "split.json").write_text('{"TRAIN_SET": ["00002"], "TEST_SET": ["00001", 3]}')
    assert choose_protocol(data, tmp_path / "split.json").test_people(data) == ["00001", "00003"]
