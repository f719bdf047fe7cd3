import json
import shutil

import keras
import numpy as np
import pytest
from safetensors.numpy import save_file

import gaitzoo
from gaitzoo import GaitzooError
from gaitzoo.catalog import downloads, manifest
from gaitzoo.catalog.registry import zoo_config, zoo_names
from gaitzoo.evaluation.distances import distances
from gaitzoo.models.factory import BUILDERS
from gaitzoo.models.weights import get_tensors


@pytest.fixture(params=[name for name in zoo_names() if not zoo_config(name).generator])
def name(request):
    if zoo_config(request.param).imagenet:
        request.getfixturevalue("imagenet")
    return request.param


def test_configs_builders_and_weights_agree():
    entries = manifest.read_manifest()["models"]
    assert set(zoo_names()) == set(BUILDERS) == set(entries)
    sizes = {
        name: (manifest.weights_folder() / name / "weights.safetensors").stat().st_size
        for name in entries
    }
    assert sizes == {name: entry["bytes"] for name, entry in entries.items()}
    assert sum(sizes.values()) < 60 * 2**20


def test_pretrained_models_embed_and_survive_saving(name, three, tmp_path):
    model = gaitzoo.load(name)
    inputs = three.batches(model, "test", frames=6, batch_size=4, walks_per_person=2)[0][0]
    embeddings = model.predict_on_batch(inputs)
    assert embeddings.ndim == 3 and np.isfinite(embeddings).all() and embeddings.std(axis=0).any()
    model.save(tmp_path / "model.keras")
    reloaded = keras.saving.load_model(tmp_path / "model.keras")
    np.testing.assert_allclose(reloaded.predict_on_batch(inputs), embeddings, atol=1e-5)


def test_any_number_of_classes_keeps_the_pretrained_layers(name):
    classifier = gaitzoo.load(name, num_classes=7)
    assert classifier.output_shape == (None, 7)
    tensors = get_tensors(classifier)
    for key, shipped in manifest.shipped_checkpoint(name).tensors().items():
        fusion, _, key = key.rpartition(":")
        if fusion in ("", "bilinear"):
            np.testing.assert_array_equal(tensors[key], shipped)


def test_parameter_counts_are_the_papers():
    assert gaitzoo.load("vgg16_mlp", weights=None, num_classes=124).count_params() == 19_239_868
    gaitset = gaitzoo.load("gaitset", weights=None)
    assert (gaitset.count_params(), gaitset.output_shape) == (2_594_592, (None, 62, 256))


@pytest.mark.parametrize("model", ["stride", "gaitset"])
def test_embeddings_do_not_depend_on_the_batch(model, frames):
    walks = [frames[:9], frames[10:40], frames[40:49], frames[:1]]
    together = gaitzoo.embed(walks, model)
    assert together.dtype == np.float32 and len(together) == 4
    np.testing.assert_allclose(gaitzoo.embed(walks[2], model)[0], together[2], atol=1e-4)


def test_gaitset_takes_a_set_of_either_width():
    model, walk = (
        gaitzoo.load("gaitset"),
        np.random.default_rng(0).uniform(0, 255, (1, 3, 64, 64, 1)),
    )
    np.testing.assert_allclose(
        model.predict_on_batch(walk), model.predict_on_batch(walk[:, [2, 0, 1, 1]]), atol=1e-4
    )


def test_stride_does_not_mind_the_direction(frames, three):
    forwards, backwards, other = gaitzoo.embed([frames, frames[:, :, ::-1], three.walks[0]])[
        :, None
    ]
    assert distances(forwards, backwards) < distances(forwards, other) / 5


def test_mistakes_are_named():
    with pytest.raises(GaitzooError, match="Did you mean 'vgg16_mlp'"):
        gaitzoo.load("vgg16-mlp")
    with pytest.raises(GaitzooError, match="Did you mean 'width'"):
        gaitzoo.load("stride", widht=8)
    with pytest.raises(GaitzooError, match="do not fit this architecture"):
        gaitzoo.load("stride", width=8)
    with pytest.raises(GaitzooError, match="zoo's own"):
        gaitzoo.register("stride")
    with pytest.raises(GaitzooError, match="needs silhouettes, and the walk has only a GEI"):
        gaitzoo.embed(np.pad(np.full((40, 10), 200, "uint8"), 12))


def test_damaged_shipped_weights_are_never_used(tmp_path, monkeypatch):
    shutil.copy(manifest.weights_folder() / "manifest.json", tmp_path)
    shutil.copytree(manifest.weights_folder() / "alotaibi_cnn", tmp_path / "stride")
    monkeypatch.setattr(manifest, "weights_folder", lambda: tmp_path)
    with pytest.raises(GaitzooError, match="checksum"):
        gaitzoo.load("stride")


def test_the_imagenet_trunk_is_the_real_one(imagenet):
    first = gaitzoo.load("vgg16_mlp", weights="imagenet", num_classes=2).get_layer("block1_conv1")
    source = downloads.download("vgg16")["features.0.weight"]
    assert first.kernel.numpy()[0, 2, 1, 5] == source[5, 1, 0, 2]


@pytest.fixture
def no_hub(tmp_path, monkeypatch):
    """An empty cache, a hub that fails, and a manifest that pins a small made-up trunk."""
    trunk = {"features.0.weight": np.arange(6, dtype="float32").reshape(2, 3)}
    pinned = json.loads(json.dumps(manifest.read_manifest()))
    pinned["downloads"]["vgg16"]["sha256"] = downloads.checksum(trunk)
    monkeypatch.setattr(downloads, "read_manifest", lambda: pinned)
    monkeypatch.setenv("GAITZOO_CACHE", str(tmp_path / "cache"))

    def refuse(*_, **__):
        raise ConnectionError("no route")

    monkeypatch.setattr("huggingface_hub.HfFileSystem.open", refuse)
    return trunk


def test_a_failed_download_says_what_to_do(no_hub):
    with pytest.raises(GaitzooError, match=r"no route.*gaitzoo fetch vgg16 --file"):
        gaitzoo.load("vgg16_mlp")


def test_a_local_file_is_verified_and_cached(no_hub, tmp_path):
    path = tmp_path / "model.safetensors"
    save_file({"features.0.weight": no_hub["features.0.weight"] + 1}, path)
    with pytest.raises(GaitzooError, match="pinned checksum"):
        gaitzoo.fetch(file=path)
    save_file({**no_hub, "classifier": np.zeros(4, "float32")}, path)
    gaitzoo.fetch(file=path)
    assert list(downloads.download("vgg16")) == ["features.0.weight"]

    (cached,) = (tmp_path / "cache/downloads").glob("vgg16-*")
    cached.write_bytes(cached.read_bytes()[:-4] + b"\1\1\1\1")
    with pytest.raises(GaitzooError, match="could not be downloaded"):
        downloads.download("vgg16")
