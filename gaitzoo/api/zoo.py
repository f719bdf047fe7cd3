"""Loading models."""

from typing import TYPE_CHECKING, Any

from gaitzoo.catalog.downloads import download
from gaitzoo.catalog.manifest import read_manifest
from gaitzoo.catalog.registry import find_run
from gaitzoo.support.errors import unknown
from gaitzoo.support.files import StrPath
from gaitzoo.video import pose_files

if TYPE_CHECKING:
    import keras


def load(
    model: StrPath,
    *,
    weights: StrPath | None = "pretrained",
    num_classes: int | None = None,
    **architecture: Any,
) -> "keras.Model":
    """A plain functional Keras model, from a zoo name or a run folder.

    It gives embeddings, (batch, parts, dim), unless it is a classifier's run or `num_classes`
    adds a new softmax head. A GAN gives its generator. `weights` is "pretrained", "imagenet",
    None for random ones, or a checkpoint's folder. Other arguments change the architecture.
    """
    find_run(model)
    from gaitzoo.models.factory import load_model

    return load_model(model, weights, **architecture).model(num_classes)


def fetch(name: str = "vgg16", file: StrPath | None = None) -> None:
    """Cache "vgg16", "inception_v3" or "blazepose": by download, or from a copy of its file."""
    if name == pose_files.NAME:
        pose_files.pose_files(file)
    elif name in (names := read_manifest()["downloads"]):
        download(name, file)
    else:
        raise unknown("download", name, [*names, pose_files.NAME])
