"""Cutting a set model, such as GaitSet, into its layers for one frame and the rest.

Nearly all its work is the 3x3 convolutions of each frame. ncnn does those by Winograd's method,
which gives the same numbers in under half of LiteRT's time.
"""

from dataclasses import dataclass

import keras
import numpy as np
from keras import layers

from gaitzoo.layers.frames import FoldFrames, MaxOverFrames

_NCNN_MAGIC = 7767517
_FLOAT32_TAG = bytes(4)


@dataclass(frozen=True)
class Cut:
    """An ncnn graph from `frame` to set0, set1 and so on, and a model of their maxima."""

    graph: str
    weights: bytes
    sets: keras.Model
    rest: keras.Model


def cut_at_sets(model: keras.Model) -> Cut | None:
    """None unless each frame goes through one chain of the plain layers below."""
    sets = [layer for layer in model.layers if isinstance(layer, MaxOverFrames)]
    if not sets or len(model.inputs) > 1:
        return None
    makers = {id(layer.output): layer for layer in model.layers}
    names = {id(layer.input[0]): f"set{place}" for place, layer in enumerate(sets)}
    lines: list[str] = []
    weights, tensor = [], sets[-1].input[0]
    while not isinstance(layer := makers.get(id(tensor)), FoldFrames):
        if layer is None or (described := _in_ncnn(layer)) is None:
            return None
        kind, settings, values = described
        target = names.pop(id(tensor), None) or f"blob{len(lines)}"
        tensor = layer.input
        source = names.get(id(tensor), f"blob{len(lines) + 1}")
        lines.append(f"{kind} {target} 1 1 {source} {target} {settings}")
        weights.append(values)
    if names or not lines or layer.input is not model.inputs[0]:
        return None
    lines += [f"Noop frame 1 1 frame {source}", "Input input 0 1 frame"]
    pooled = [layer.output for layer in sets]
    try:
        rest = keras.Model(pooled, model.outputs[0], name=model.name)
    except ValueError:  # a connection goes round the sets
        return None
    graph = "\n".join([f"{_NCNN_MAGIC}\n{len(lines)} {len(lines)}", *reversed(lines), ""])
    return Cut(graph, b"".join(reversed(weights)), keras.Model(model.inputs[0], pooled), rest)


def _in_ncnn(layer: keras.Layer) -> tuple[str, str, bytes] | None:
    """The layer's kind, numbered settings and weights."""
    config = layer.get_config()

    def has(kind: type, **settings: object) -> bool:
        return type(layer) is kind and settings.items() <= config.items()

    if has(layers.Rescaling, offset=0) and isinstance(layer.scale, float):
        return "BinaryOp", f"0=2 1=1 2={layer.scale:.8e}", b""
    if has(layers.LeakyReLU):
        return "ReLU", f"0={layer.negative_slope:.8e}", b""
    if has(layers.MaxPooling2D, pool_size=(2, 2), strides=(2, 2), padding="valid"):
        return "Pooling", "0=0 1=2 2=2 5=1", b""
    plain = {"strides": (1, 1), "dilation_rate": (1, 1), "groups": 1, "use_bias": False}
    if has(layers.Conv2D, padding="same", activation="linear", **plain):
        kernel = np.asarray(layer.kernel.numpy(), "<f4").transpose(3, 2, 0, 1)
        filters, _, size, width = kernel.shape
        if size == width and size % 2:
            settings = f"0={filters} 1={size} 4={size // 2} 6={kernel.size}"
            return "Convolution", settings, _FLOAT32_TAG + kernel.tobytes()
    return None
