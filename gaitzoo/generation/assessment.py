"""Evaluating a generator, on the GEIs of people that it did not train on."""

import warnings
from typing import Any

import cv2
import keras
import numpy as np
from sklearn.decomposition import PCA
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.svm import SVC

from gaitzoo.datasets.dataset import Dataset
from gaitzoo.datasets.splits import seen_walks
from gaitzoo.datasets.views import ViewIndex, prepare_views
from gaitzoo.evaluation import generated
from gaitzoo.evaluation.matching import score
from gaitzoo.evaluation.protocols import Protocol
from gaitzoo.models.factory import Loaded, load_model
from gaitzoo.models.inception import inception_v3
from gaitzoo.support.errors import GaitzooError
from gaitzoo.support.files import natural_key

TRIALS = 1000
INCEPTION_IMAGES = 200
CLASSIFIER_IMAGES = 5000
PLOTTED_PEOPLE = 10
FEATURES = "min_cnn"


def assess_generator(
    loaded: Loaded, data: Dataset, protocol: Protocol, inception: bool
) -> dict[str, Any]:
    """`rows` and `matrices` are Tables 5-7: the nearest GEI, all turned to the side view."""
    converter, tested = loaded.converter(), set(protocol.test_people(data))
    everything = prepare_views(data, loaded.config.input)
    seen = seen_walks(everything, loaded.seen(), whole_people=True)
    unseen = np.flatnonzero(~seen & [subject in tested for subject in everything.subjects])
    if len(set(everything.subjects[unseen])) < 2:
        raise GaitzooError(
            f"{data.origin} has fewer than two test people that the generator has not trained on."
        )
    index = ViewIndex(everything.select(unseen))
    sideways = converter.convert(index.geis, [converter.side] * len(index.geis))
    converted, plain = (
        score(images.reshape(len(images), 1, -1).astype(np.float32), index.data.walks, protocol)
        for images in (sideways, index.geis)
    )
    for row, before in zip(converted["rows"], plain["rows"], strict=True):
        row["unconverted_rank1"] = before["rank1"]
    result = {"model": loaded.name, "weights": loaded.origin, "data": data.label, **converted}
    result["description"] += f"; nearest GEI, after turning all to the view {converter.side}"

    # Names of views mean the same only for the data that the generator took them from.
    same_views = {walk.view for walk in data} <= set(loaded.config.architecture["views"])
    trials = (
        index.trials(converter.views, TRIALS)
        if same_views and (seen.any() or data.simulated or data.layout == "casia_b")
        else []
    )
    if trials:
        places, views, twins, strangers = map(list, zip(*trials, strict=True))
        made = converter.convert(index.geis[places], views)
        true = index.geis[twins]
        result["against_truth"] = generated.against_truth(
            made, index.geis[places], true, index.geis[strangers], index.subjects[places]
        )
        result["views_found"] = _views_found(index, made, true, views, index.subjects[places])
    else:
        places = np.random.default_rng(0).permutation(len(index.geis))[:TRIALS].tolist()
        views = [converter.views[turn % len(converter.views)] for turn in range(len(places))]
        made, true = converter.convert(index.geis[places], views), index.geis[places]
    return result | _distributions(index, made, true, index.subjects[places], inception)


def _pixels(images: np.ndarray) -> np.ndarray:
    return (
        images.reshape(len(images), 32, 2, 32, 2)
        .mean(axis=(2, 4), dtype=np.float32)
        .reshape(len(images), -1)
        / 255
    )


def _fitted(classifier: Any, images: np.ndarray, labels: np.ndarray) -> Pipeline:
    """A classifier of real GEIs that shares nothing with the GAN."""
    kept = np.random.default_rng(0).permutation(len(images))[:CLASSIFIER_IMAGES]
    pipeline = make_pipeline(PCA(min(80, len(kept) - 1), whiten=True, random_state=0), classifier)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        return pipeline.fit(_pixels(images[kept]), labels[kept])


def _views_found(
    index: ViewIndex, made: np.ndarray, true: np.ndarray, views: list[str], people: np.ndarray
) -> dict[str, float] | None:
    """The percentages in which a classifier, trained on other people, finds the wanted view or
    the next one: of generated images, and for comparison of the true ones."""
    order = sorted(
        (view for view, places in index.from_view.items() if view and places), key=natural_key
    )
    labels = np.array([order.index(walk.view) if walk.view else -1 for walk in index.data.walks])
    wanted, half = np.array([order.index(view) for view in views]), list(index.of_person)[::2]
    found = np.zeros((2, len(made)), bool)
    for inside in (True, False):
        judged = np.isin(people, half) == inside
        taught = (np.isin(index.subjects, half) != inside) & (labels >= 0)
        if len(set(labels[taught])) < 2:
            return None
        classifier = _fitted(SVC(C=10), index.geis[taught], labels[taught])
        for row, images in enumerate((made, true)):
            if judged.any():
                found[row, judged] = (
                    np.abs(classifier.predict(_pixels(images[judged])) - wanted[judged]) <= 1
                )
    return {"generated": 100 * float(found[0].mean()), "real": 100 * float(found[1].mean())}


def _run(model: keras.Model, images: np.ndarray, scale: float = 1, offset: float = 0) -> np.ndarray:
    size, _, channels = model.input_shape[1:]
    batches = (
        np.stack([cv2.resize(image, (size, size)) for image in images[start : start + 20]])
        for start in range(0, len(images), 20)
    )
    return np.concatenate(
        [
            model.predict_on_batch(
                np.repeat(batch[..., None], channels, -1).astype(np.float32) * scale + offset
            )
            for batch in batches
        ]
    )


def _distributions(
    index: ViewIndex, made: np.ndarray, real: np.ndarray, people: np.ndarray, inception: bool
) -> dict[str, Any]:
    """The paper's Table 3, and the points of its Figure 14."""
    images = {"generated": made, "real": real}
    who = _fitted(LogisticRegression(), index.geis, index.subjects)
    classifiers = {
        "logistic regression on the real GEIs' people": lambda batch: who.predict_proba(
            _pixels(batch)
        )
    }
    if inception:
        network = inception_v3()
        classifiers["Inception-v3, ImageNet classes"] = lambda batch: _run(
            network, batch[:INCEPTION_IMAGES], 1 / 127.5, -1
        )
    quality = [
        {
            "score": "Inception Score",
            "features": name,
            **{kind: generated.inception_score(classify(batch)) for kind, batch in images.items()},
        }
        for name, classify in classifiers.items()
    ]
    embedder = load_model(FEATURES).embedder()
    fake, true = (_run(embedder, batch) for batch in images.values())
    # Half against the other half, so that real against real gives the floor at the same size.
    half = len(true) // 2
    for name, measure in (
        ("Kernel MMD²", generated.kernel_mmd),
        ("Wasserstein distance", generated.wasserstein),
    ):
        values = {
            kind: measure(true[:half], other[half : 2 * half])
            for kind, other in (("generated", fake), ("real", true))
        }
        quality += [{"score": name, "features": f"{FEATURES}'s pretrained embedding", **values}] * (
            half > 1
        )
    shown = np.isin(people, list(index.of_person)[:PLOTTED_PEOPLE])
    both = np.concatenate([true[shown], fake[shown]]).reshape(2 * shown.sum(), -1)
    points = PCA(2, random_state=0).fit_transform(both).round(4).reshape(2, -1, 2).tolist()
    return {
        "quality": quality,
        "points": {"people": people[shown].tolist(), "real": points[0], "generated": points[1]},
    }
