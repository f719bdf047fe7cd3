"""Loading models."""

from typing import TYPE_CHECKING, Any

from gaitzoo.catalog.downloads import imagenet_trunk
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
    adds a new softmax head. `weights` is "pretrained", "imagenet", None for random ones, or a
    checkpoint's folder. Other arguments change the architecture.
    """
    find_run(model)
    from gaitzoo.models.factory import load_model

    return load_model(model, weights, **architecture).model(num_classes)


def fetch(file: StrPath | None = None) -> None:
    """Put VGG-16's ImageNet trunk in the cache: from the hub, or from a copy of its file."""
    imagenet_trunk(file)
