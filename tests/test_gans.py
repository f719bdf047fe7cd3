import json
from dataclasses import replace

import keras
import numpy as np
import pytest
from helpers import Killed, command, fetch_or_skip

import gaitzoo
from gaitzoo import GaitzooError
from gaitzoo.catalog.config import Settings
from gaitzoo.datasets.splits import split_walks
from gaitzoo.evaluation import generated
from gaitzoo.layers.views import SelfAttention2D
from gaitzoo.models.gans import Networks, gaitgan, view_gan
from gaitzoo.training import gan_loop, state
from gaitzoo.training.gan_steps import discriminator_terms, generator_terms, make_stages, smooth_l1
from gaitzoo.walks.recipes import InputRecipe

SMALL = {
    "weights": None,
    "architecture": {"width": 2, "critic_width": 2},
    "steps": 1,
    "batch_size": 16,
}


@pytest.fixture
def batch():
    rng = np.random.default_rng(0)
    images = {
        name: rng.uniform(0, 255, (2, 64, 64, 1)).astype("float32")
        for name in ("source", "twin", "stranger")
    }
    views = np.eye(2, dtype="float32")
    return {
        **images,
        "view": views,
        "source_view": views[::-1].copy(),
        "paired": np.array([1, 0], "float32"),
    }


@pytest.fixture(scope="module")
def expanded(eight, tmp_path_factory):
    out = tmp_path_factory.mktemp("expanded") / "data"
    done = command("expand", eight.origin, "--out", out, "--views", "90,126", "--json")
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


@pytest.mark.parametrize("builder", [view_gan, gaitgan])
def test_each_stage_changes_only_its_own_networks(builder, batch):
    gan = builder(["a", "b"], "a", width=2, critic_width=2)
    networks = vars(Networks.of(gan))
    own = {
        "warmup": {"generator"},
        "discriminators": {"discriminator", "identifier"},
        "generator": {"generator"},
    }
    for name, stage in make_stages(gan, Settings()).items():
        before = {key: network.get_weights() for key, network in networks.items()}
        stage.compile("adam")
        stage.train_on_batch(batch)
        changed = {
            key
            for key, network in networks.items()
            if not all(map(np.array_equal, before[key], network.get_weights()))
        }
        assert changed == own[name]


def test_the_terms_are_the_papers_with_their_signs_mended(batch):
    networks = Networks.of(view_gan(["a", "b"], "a", width=2, critic_width=2))
    tensors = {name: keras.ops.convert_to_tensor(values) for name, values in batch.items()}
    source, wanted = batch["source"], {"adversarial", "view", "identity", "cycle"}
    raw = np.asarray(networks.generator([source, batch["view"]]))
    fake = raw.clip(0, 255)

    def chance(logits):
        return 1 / (1 + np.exp(-np.asarray(logits, float)))

    def view_loss(images, views):
        odds = np.exp(np.asarray(networks.discriminator(images)[1], float))
        return -np.log((odds * views).sum(axis=1) / odds.sum(axis=1)).mean()

    real, made = (chance(networks.discriminator(images)[0]) for images in (batch["stranger"], fake))
    same, other, forged = (
        chance(networks.identifier([source, images]))
        for images in (batch["twin"], batch["stranger"], fake)
    )
    assert {
        name: float(term) for name, term in discriminator_terms(networks, tensors, wanted).items()
    } == pytest.approx(
        {
            "adversarial": -np.log(real).mean() - np.log(1 - made).mean(),
            "view": (
                view_loss(batch["stranger"], batch["view"])
                + view_loss(source, batch["source_view"])
            )
            / 2,
            "identity": -np.log(same).mean()
            - (np.log(1 - other).mean() + np.log(1 - forged).mean()) / 2,
        },
        abs=1e-4,
    )
    assert {
        name: float(term) for name, term in generator_terms(networks, tensors, wanted).items()
    } == pytest.approx(
        {
            "adversarial": -np.log(made).mean(),
            "view": view_loss(fake, batch["view"]),
            "identity": -np.log(forged).mean(),
            "cycle": float(smooth_l1(networks.generator([fake, batch["source_view"]]), source)),
            "paired": np.abs(raw - batch["twin"])[0].mean() / 127.5 / 2,
        },
        abs=1e-4,
    )
    assert float(smooth_l1(np.array([0.0, 0.0]), np.array([63.75, 255.0]))) == pytest.approx(
        (0.125 + 1.5) / 2
    )


def test_self_attention_against_a_naive_calculation():
    x, layer = (
        np.random.default_rng(0).normal(size=(1, 2, 3, 8)).astype("float32"),
        SelfAttention2D(),
    )
    np.testing.assert_array_equal(layer(x), x)
    layer.gate.assign([0.5])
    query, key, value = (
        x.reshape(6, 8) @ table.numpy() for table in (layer.query, layer.key, layer.value)
    )
    odds = np.exp(query @ key.T / 2**0.5)
    np.testing.assert_allclose(
        layer(x), x + 0.5 * (odds / odds.sum(1, keepdims=True) @ value).reshape(x.shape), atol=1e-5
    )


def test_the_scores_of_known_distributions():
    assert generated.inception_score(np.eye(4)) == pytest.approx(4)
    assert generated.inception_score(np.full((4, 4), 0.25)) == pytest.approx(1)
    first, second = np.random.default_rng(0).normal(size=(2, 200, 1, 2)).astype("float32")
    assert (
        abs(generated.kernel_mmd(first, second))
        < 0.01
        < 0.2
        < generated.kernel_mmd(first, second + 2)
    )
    assert generated.wasserstein(first, first[::-1] + np.float32([3, 4])) == pytest.approx(
        5, abs=1e-3
    )


def test_a_gans_name_loads_its_generator():
    assert [tuple(each.shape) for each in gaitzoo.load("view_gan").inputs] == [
        (None, 64, 64, 1),
        (None, 11),
    ]
    assert gaitzoo.load("gaitgan").output_shape == (None, 64, 64, 1)
    with pytest.raises(GaitzooError, match="recognises nobody"):
        gaitzoo.load("gaitgan", num_classes=3)


def test_data_with_one_view_is_explained(three, tmp_path):
    with pytest.raises(GaitzooError, match="two views or more"):
        gaitzoo.train("view_gan", three, tmp_path)


def test_a_killed_gan_resumes_with_every_optimiser(eight, tmp_path, monkeypatch):
    options = {**SMALL, "epochs": 3, "warmup": 1}
    whole = gaitzoo.train("view_gan", eight, tmp_path / "whole", **options)
    monkeypatch.setattr(state, "SAVE_EVERY", 0)
    original, epochs = gan_loop.GanFitter._epoch, []

    def dying(self, epoch):
        epochs.append(epoch)
        if epochs == [0, 1, 2]:
            raise Killed
        return original(self, epoch)

    monkeypatch.setattr(gan_loop.GanFitter, "_epoch", dying)
    with pytest.raises(Killed):
        gaitzoo.train("view_gan", eight, tmp_path / "killed", **options)
    resumed = gaitzoo.train("view_gan", eight, tmp_path / "killed", **options)
    assert epochs == [0, 1, 2, 2] and len(list((tmp_path / "killed/samples").iterdir())) == 3
    assert all(map(np.array_equal, resumed.model.get_weights(), whole.model.get_weights()))


def test_divergence_stops_a_gan(eight, tmp_path):
    with pytest.raises(GaitzooError, match=r"GAN (diverged|has collapsed)"):
        gaitzoo.train("gaitgan", eight, tmp_path, **SMALL, learning_rate=100.0)


def test_the_pretrained_gan_takes_on_the_datas_views(eight, tmp_path):
    run = gaitzoo.train("view_gan", eight, tmp_path / "run", epochs=1, steps=1)
    assert tuple(run.model.inputs[1].shape) == (None, 2)
    assert run.results["test"]["loss"] < run.results["test"]["copy_loss"]
    result = gaitzoo.evaluate(run, eight, out=tmp_path / "scores")
    assert result["gallery_people"] == 2 and "view 090" in result["description"]
    assert [row["score"] for row in result["quality"]] == [
        "Inception Score",
        "Kernel MMD²",
        "Wasserstein distance",
    ]
    with pytest.raises(GaitzooError, match="test walks here"):
        gaitzoo.expand(eight, tmp_path / "leaky", model=run, seed=1)


def test_only_training_people_are_expanded(expanded, eight):
    data = gaitzoo.load_dataset(expanded["data"])
    made = [walk for walk in data if walk.generated_from]
    assert (expanded["original"], expanded["generated"], len(data)) == (64, 16, 80)
    assert {walk.view for walk in made} == {"126"} and data.simulated
    split = split_walks(eight.prepare(InputRecipe(kind="gei")), "people", 0)
    assert {walk.subject for walk in made} == set(split.train.subjects)


@pytest.mark.parametrize("name", ["walks", "people", "paper"])
@pytest.mark.parametrize("seed", [0, 1])
def test_generated_walks_never_test_and_never_leak(expanded, name, seed):
    split = split_walks(
        gaitzoo.load_dataset(expanded["data"]).prepare(InputRecipe(kind="gei")), name, seed
    )
    held = [*split.validation.walks, *split.test.walks]
    sources = {walk.generated_from for walk in split.train.walks} - {None}
    assert sources and not any(walk.generated_from or walk.name in sources for walk in held)


def test_expansion_changes_no_score_of_a_fixed_model(expanded, eight):
    assert (
        gaitzoo.evaluate("stride", expanded["data"])["rows"]
        == gaitzoo.evaluate("stride", eight)["rows"]
    )


def test_names_cannot_lead_out_of_an_expanded_dataset(three, tmp_path):
    names = dict(zip(three.subjects, ["../x", "frames", "a/b"], strict=True))
    walks = [replace(walk, subject=names[walk.subject]) for walk in three]
    gaitzoo.expand(replace(three, walks=walks), tmp_path / "deep/out", model="gaitgan")
    assert [path.name for path in (tmp_path / "deep").iterdir()] == ["out"]
    assert set(gaitzoo.load_dataset(tmp_path / "deep/out").subjects) == set(names.values())


def test_training_expands_as_it_goes(tiny, three, tmp_path):
    runs = [
        gaitzoo.train(tiny, three, tmp_path / str(expand), epochs=1, steps=2, expand=expand)
        for expand in (None, "view_gan")
    ]
    assert runs[0].results["history"][0]["loss"] != runs[1].results["history"][0]["loss"]


def test_a_gan_can_be_tuned(eight, tmp_path):
    assert (
        len(gaitzoo.tune("gaitgan", eight, tmp_path, max_trials=1, epochs=1, **SMALL).trials) == 1
    )


def test_inception_v3_knows_a_palace():
    fetch_or_skip("inception_v3")
    import cv2
    from sklearn.datasets import load_sample_image

    from gaitzoo.models.inception import inception_v3

    picture = cv2.resize(load_sample_image("china.jpg")[:, :427], (299, 299))
    probabilities = inception_v3().predict_on_batch(picture[None] / 127.5 - 1)[0]
    assert probabilities[[663, 698, 832]].sum() > 0.1  # monastery, palace, stupa; chance is 0.003
