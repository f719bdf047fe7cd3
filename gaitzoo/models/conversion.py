"""Converting a Keras model to LiteRT or ONNX, with any number of walks and of frames."""

import contextlib
import logging
import os
import sys
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import keras
import numpy as np

from gaitzoo.models.inference import Piece, stacked
from gaitzoo.models.per_frame import cut_at_sets
from gaitzoo.support.errors import GaitzooError
from gaitzoo.walks.recipes import InputRecipe

Shapes = dict[str, tuple[int | None, ...]]


class ConversionError(GaitzooError):
    """The model has an operation that the format lacks."""


def can_convert() -> bool:
    """Both converters start from a TensorFlow graph."""
    return bool(keras.backend.backend() == "tensorflow")


def input_shapes(recipe: InputRecipe, batch: int | None = None) -> Shapes:
    """Each input's name and shape, with None for the walks and the frames."""
    if recipe.kind == "both":
        kinds = ("silhouettes", "keypoints")
        return {kind: input_shapes(recipe.but(kind=kind), batch)[kind] for kind in kinds}
    return {recipe.kind: (batch, *[None] * recipe.is_sequence, *recipe.item_shape)}


def litert_batch(model: keras.Model) -> int | None:
    """LiteRT's loops need a state of a known size, so a recurrent model takes one walk a call."""
    return 1 if any(isinstance(layer, keras.layers.RNN) for layer in model.layers) else None


def _traced(model: keras.Model, shapes: Shapes) -> tuple[Any, list[Any]]:
    import tensorflow as tf

    def call(*inputs: Any) -> Any:
        return {"output": model(list(inputs) if inputs[1:] else inputs[0], training=False)}

    specs = [tf.TensorSpec(shape, name=name) for name, shape in shapes.items()]
    return tf.function(call, input_signature=specs, autograph=False), specs


@contextlib.contextmanager
def _converting(model: keras.Model, target: str) -> Iterator[None]:
    """Keep the converters' chatter out of the results, and their failures to one line."""
    loggers = [logging.getLogger(name) for name in ("absl", "tensorflow", "tf2onnx", None)]
    levels = [logger.level for logger in loggers]
    for logger in loggers:
        logger.setLevel(logging.CRITICAL)
    try:
        with contextlib.redirect_stdout(sys.stderr):
            yield
    except (OSError, MemoryError):
        raise
    except Exception as error:  # each stage of a converter has its own kinds
        cause = str(error).strip().split("\n")[0].rpartition("error: ")[2][:200]
        raise ConversionError(f"{model.name} cannot be converted to {target}: {cause}") from error
    finally:
        for logger, level in zip(loggers, levels, strict=True):
            logger.setLevel(level)


def for_recognition(model: keras.Model, recipe: InputRecipe) -> dict[str, bytes]:
    """The parts of the fastest exact form that we have."""
    if (cut := cut_at_sets(model)) is None:
        return {"litert": to_litert(model, recipe)}
    sets = keras.tree.flatten(cut.sets(np.zeros((1, 1, *recipe.item_shape), np.float32)))
    shapes: Shapes = {f"set{place}": (None, *each.shape[1:]) for place, each in enumerate(sets)}
    litert = _litert(cut.rest, shapes, ())
    return {"litert": litert, "graph": cut.graph.encode(), "weights": cut.weights}


def to_litert(model: keras.Model, recipe: InputRecipe, calibration: Sequence[Piece] = ()) -> bytes:
    """With `calibration` inputs, it computes in int8. It takes and gives float32 either way."""
    return _litert(model, input_shapes(recipe, litert_batch(model)), calibration)


def _litert(model: keras.Model, shapes: Shapes, calibration: Sequence[Piece]) -> bytes:
    import tensorflow as tf
    from tensorflow.python.framework.convert_to_constants import convert_variables_to_constants_v2

    with _converting(model, "LiteRT"):
        function = _traced(model, shapes)[0].get_concrete_function()
        frozen = convert_variables_to_constants_v2(function, lower_control_flow=False)
        converter = tf.lite.TFLiteConverter.from_concrete_functions([frozen])
        if calibration:
            converter.optimizations = [tf.lite.Optimize.DEFAULT]
            converter.representative_dataset = lambda: (
                [array[None].astype(np.float32) for array in piece] for piece in calibration
            )
        return bytes(converter.convert())


def to_onnx(model: keras.Model, recipe: InputRecipe, calibration: Sequence[Piece] = ()) -> bytes:
    """With `calibration` inputs, its convolutions and dense layers compute in int8."""
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import tf2onnx
    from onnxruntime import quantization

    with _converting(model, "ONNX"):
        graph, _ = tf2onnx.convert.from_function(*_traced(model, input_shapes(recipe)), opset=17)
        if not calibration:
            return bytes(graph.SerializeToString())
        names = list(input_shapes(recipe))
        feeds = ([stacked([[array]]) for array in piece] for piece in calibration)
        named = (dict(zip(names, arrays, strict=True)) for arrays in feeds)

        class Reader(quantization.CalibrationDataReader):
            def get_next(self) -> dict[str, np.ndarray] | None:
                return next(named, None)

        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder) / "int8.onnx"
            quantization.quantize_static(
                graph,
                path,
                Reader(),
                op_types_to_quantize=["Conv", "MatMul", "Gemm", "MaxPool", "Relu"],
                per_channel=True,
                reduce_range=True,  # or sums overflow on processors without VNNI
                activation_type=quantization.QuantType.QUInt8,
            )
            return path.read_bytes()
