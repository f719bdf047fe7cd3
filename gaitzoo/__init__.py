"""A Keras model zoo for gait recognition. Importing it loads neither Keras nor TensorFlow."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from wrapt import register_post_import_hook

_HOMES = {
    "Dataset": "api.data",
    "GaitzooError": "support.errors",
    "Gallery": "gallery.gallery",
    "Run": "recognition.run",
    "Study": "api.tuning",
    "compare": "api.tuning",
    "demo": "api.training",
    "embed": "api.recognition",
    "evaluate": "api.recognition",
    "expand": "api.training",
    "export": "api.recognition",
    "extract": "api.data",
    "fetch": "api.zoo",
    "hypermodel": "api.tuning",
    "inspect": "api.data",
    "list_models": "catalog.registry",
    "load": "api.zoo",
    "load_dataset": "api.data",
    "model_card": "catalog.manifest",
    "model_inputs": "api.recognition",
    "pckh": "evaluation.scores",
    "predict": "api.recognition",
    "pretrain": "api.training",
    "register": "catalog.registry",
    "simulate": "api.data",
    "train": "api.training",
    "tune": "api.tuning",
}
__all__ = list(_HOMES)

if TYPE_CHECKING:
    from gaitzoo.api.data import Dataset as Dataset
    from gaitzoo.api.data import extract as extract
    from gaitzoo.api.data import inspect as inspect
    from gaitzoo.api.data import load_dataset as load_dataset
    from gaitzoo.api.data import simulate as simulate
    from gaitzoo.api.recognition import embed as embed
    from gaitzoo.api.recognition import evaluate as evaluate
    from gaitzoo.api.recognition import export as export
    from gaitzoo.api.recognition import model_inputs as model_inputs
    from gaitzoo.api.recognition import predict as predict
    from gaitzoo.api.training import demo as demo
    from gaitzoo.api.training import expand as expand
    from gaitzoo.api.training import pretrain as pretrain
    from gaitzoo.api.training import train as train
    from gaitzoo.api.tuning import Study as Study
    from gaitzoo.api.tuning import compare as compare
    from gaitzoo.api.tuning import hypermodel as hypermodel
    from gaitzoo.api.tuning import tune as tune
    from gaitzoo.api.zoo import fetch as fetch
    from gaitzoo.api.zoo import load as load
    from gaitzoo.catalog.manifest import model_card as model_card
    from gaitzoo.catalog.registry import list_models as list_models
    from gaitzoo.catalog.registry import register as register
    from gaitzoo.evaluation.scores import pckh as pckh
    from gaitzoo.gallery.gallery import Gallery as Gallery
    from gaitzoo.recognition.run import Run as Run
    from gaitzoo.support.errors import GaitzooError as GaitzooError


def _register_with_keras(_: object) -> None:
    """So that `keras.saving.load_model` knows our layers and losses in any process."""
    import_module("gaitzoo.layers")
    import_module("gaitzoo.training.losses")


register_post_import_hook(_register_with_keras, "keras")


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'gaitzoo' has no attribute {name!r}")
    return getattr(import_module(f"gaitzoo.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
