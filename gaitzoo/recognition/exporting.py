"""A model as one file for deployment, checked against Keras before it is written."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from gaitzoo.datasets.dataset import Dataset
from gaitzoo.datasets.prepared import prepare_in_memory
from gaitzoo.models import conversion
from gaitzoo.models.factory import Loaded
from gaitzoo.models.inference import Piece, pieces, stacked
from gaitzoo.simulation.datasets import sample_walks
from gaitzoo.support.errors import GaitzooError
from gaitzoo.support.files import atomic
from gaitzoo.support.litert import LiteModel
from gaitzoo.walks.recipes import InputRecipe

CALIBRATION_INPUTS = 96
CALIBRATION_FRAMES = 32
MAX_ERROR = {False: 1e-3, True: 0.25}  # relative to the output's length; by whether it is int8
Runner = Callable[[list[np.ndarray]], np.ndarray]


def export_model(
    loaded: Loaded, form: str, out: Path, int8: bool, calibration: Dataset | None
) -> dict[str, Any]:
    if not conversion.can_convert():
        raise GaitzooError("Exporting needs the TensorFlow backend. Set KERAS_BACKEND=tensorflow.")
    model, recipe = loaded.run_model or loaded.embedder(), loaded.config.input
    if int8 and form == "litert" and recipe.kind in ("keypoints", "both"):
        raise GaitzooError(
            "LiteRT's int8 would also round the keypoints, which are too fine for that. "
            "Export to ONNX, or leave int8 out."
        )
    examples = _examples(recipe, calibration, CALIBRATION_INPUTS) if int8 else []
    cut = [[x[:CALIBRATION_FRAMES] for x in each] for each in examples]
    convert = conversion.to_onnx if form == "onnx" else conversion.to_litert
    content = convert(model, recipe, cut if recipe.is_sequence else examples)
    run = _onnx_runner(content) if form == "onnx" else _litert_runner(content)
    error = _largest_error(model, run, recipe, examples[:4] or _examples(recipe, None, 4))
    if not error <= MAX_ERROR[int8]:
        remedy = "Leave int8 out." if int8 else "Try the other format."
        raise GaitzooError(
            f"The exported {loaded.name} differs from Keras by {error:.1%}, so it was not "
            f"written. {remedy}"
        )
    batch = conversion.litert_batch(model) if form == "litert" else None
    with atomic(out) as scratch:
        scratch.write_bytes(content)
    return {
        "out": str(out),
        "model": loaded.name,
        "format": form,
        "int8": int8,
        "calibrated_on": (calibration.label if calibration else "simulated walks")
        if int8
        else None,
        "bytes": len(content),
        "inputs": conversion.input_shapes(recipe, batch),
        "output": [batch, *model.outputs[0].shape[1:]],
        "subjects": loaded.run.record.subjects if loaded.run else None,
        "error": error,
    }


def _examples(recipe: InputRecipe, data: Dataset | None, count: int) -> list[Piece]:
    if data is None:
        prepared, _ = prepare_in_memory(sample_walks(count, any_view=True), recipe)
        assert prepared is not None
    else:
        prepared = data.prepare(recipe)
    chosen = np.unique(np.linspace(0, len(prepared) - 1, count).astype(int))
    return list(dict(pieces(prepared.select(chosen))).values())


def _largest_error(model: Any, run: Runner, recipe: InputRecipe, examples: list[Piece]) -> float:
    """Over batches of two sizes and, for sequences, of two lengths."""
    errors = []
    for batch, frames in ((examples, 8), (examples[:1], 21)):
        if recipe.is_sequence:
            batch = [[x[:frames] for x in each] for each in batch]
        inputs = stacked(batch)
        wanted = np.asarray(model(inputs, training=False))
        found = run(list(inputs) if isinstance(inputs, tuple) else [inputs])
        errors.append(float(np.linalg.norm(found - wanted) / np.linalg.norm(wanted)))
    return float(np.max(errors))


def _litert_runner(content: bytes) -> Runner:
    model = LiteModel(content)
    return lambda inputs: model(inputs)[0]


def _onnx_runner(content: bytes) -> Runner:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    session = onnxruntime.InferenceSession(content, providers=["CPUExecutionProvider"])
    names = [each.name for each in session.get_inputs()]
    return lambda inputs: session.run(None, dict(zip(names, inputs, strict=True)))[0]
