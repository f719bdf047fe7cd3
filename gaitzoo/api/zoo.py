"""Loading models."""

from typing import TYPE_CHECKING, Any

from gaitzoo.catalog.downloads import download
from gaitzoo.catalog.registry import find_run
from gaitzoo.support.files import StrPath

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
    """Cache "vgg16" or "inception_v3": from the hub, or from a copy of its file."""
    download(name, file)
