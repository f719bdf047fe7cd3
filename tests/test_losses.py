from itertools import product

import keras
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gaitzoo.training.losses import ContrastiveLoss, TripletLoss

LOSSES = [TripletLoss(), TripletLoss(mining="hard"), ContrastiveLoss()]


def batch(seed):
    rng = np.random.default_rng(seed)
    return np.array([0, 0, 1, *rng.integers(4, size=4)]), rng.normal(size=(7, 2, 3)).astype(
        "float32"
    )


def triplets(labels):
    places = range(len(labels))
    return [
        (a, p, n)
        for a, p, n in product(places, repeat=3)
        if a != p and labels[a] == labels[p] != labels[n]
    ]


def hinge(part, a, p, n):
    return max(0.2 + np.linalg.norm(part[a] - part[p]) - np.linalg.norm(part[a] - part[n]), 0)


@given(st.integers(0, 999))
def test_batch_all_averages_the_active_triplets(seed):
    labels, embeddings = batch(seed)
    parts = [
        [hinge(part, *each) for each in triplets(labels)] for part in embeddings.swapaxes(0, 1)
    ]
    naive = np.mean([sum(losses) / max(np.count_nonzero(losses), 1) for losses in parts])
    assert float(TripletLoss()(labels, embeddings)) == pytest.approx(naive, abs=1e-4)


@given(st.integers(0, 999))
def test_batch_hard_takes_each_anchors_worst_triplet(seed):
    labels, embeddings = batch(seed)
    every = triplets(labels)
    naive = [
        max(hinge(part, *each) for each in every if each[0] == anchor)
        for part in embeddings.swapaxes(0, 1)
        for anchor in {each[0] for each in every}
    ]
    assert float(TripletLoss(mining="hard")(labels, embeddings)) == pytest.approx(
        np.mean(naive), abs=1e-4
    )


@given(st.integers(0, 999))
def test_the_contrastive_loss(seed):
    labels, embeddings = batch(seed)
    unit = embeddings / np.linalg.norm(embeddings, axis=-1, keepdims=True)
    logits = np.einsum("apd,bpd->pab", unit, unit).astype(float) / 0.1

    def naive(table):
        odds = np.exp(table)
        pairs = {each[:2] for each in triplets(labels)}
        return np.mean(
            [
                -np.log(odds[a, p] / (odds[a, p] + odds[a, labels != labels[a]].sum()))
                for a, p in pairs
            ]
        )

    expected = np.mean([naive(part) for part in logits]) + naive(2 * logits.mean(axis=0))
    assert float(ContrastiveLoss()(labels, embeddings)) == pytest.approx(expected, rel=1e-3)


@pytest.mark.parametrize("loss", LOSSES, ids=["all", "hard", "contrastive"])
@pytest.mark.parametrize("labels", [[0, 1, 2, 3], [0, 0, 0, 0]], ids=["no positive", "no negative"])
def test_a_batch_without_triplets_gives_zero_and_no_nan(loss, labels):
    model = keras.Sequential([keras.Input((1, 3)), keras.layers.Dense(3)])
    model.compile("sgd", loss)
    assert model.train_on_batch(np.ones((4, 1, 3)), np.array(labels)) == 0
    assert all(np.isfinite(weights).all() for weights in model.get_weights())
