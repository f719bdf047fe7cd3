"""Predicting, embedding, evaluating and exporting."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from gaitzoo.api.data import DataLike, load_dataset
from gaitzoo.catalog.registry import find_run, list_models, stored_config
from gaitzoo.catalog.workspace import check_output, workspace
from gaitzoo.evaluation.protocols import choose_protocol
from gaitzoo.models.inference import pieces, stacked
from gaitzoo.recognition.engine import open_engine
from gaitzoo.recognition.inputs import Walks, read_given
from gaitzoo.recognition.run import REPORT_FILE, Run
from gaitzoo.support.errors import GaitzooError, need_extra, unknown
from gaitzoo.support.files import StrPath, check_new_file, write_json
from gaitzoo.walks.given import WalkLike

SCORES_FILE = "scores.json"
FORMATS = ("litert", "onnx")


def predict(run: StrPath, walks: Any, top: int = 5) -> Any:
    """`Run(run).predict(walks)`: subject names with probabilities."""
    if isinstance(run, str) and run in list_models():
        raise GaitzooError(
            f"{run} from the zoo knows none of your people. Train it on them, and name the run."
        )
    find_run(run)
    return (run if isinstance(run, Run) else Run(run)).predict(walks, top)


def embed(
    walks: Walks,
    model: StrPath = "stride",
    *,
    weights: StrPath | None = "pretrained",
) -> np.ndarray:
    """(walks, parts, dim) float32, in the order given. An unusable walk is an error.

    The distance between two embeddings is the mean over parts of their Euclidean distances.
    """
    find_run(model)
    given = read_given(walks)
    given.require(every=True)
    engine = open_engine(model, weights)
    return engine.run(given.prepare(engine.recipe, every=True))


def model_inputs(walk: WalkLike, model: StrPath = "stride") -> list[Any]:
    """What a model, or its export, is given for a walk: a batch of one for each of its images
    or windows. The walk's result is the mean of their outputs."""
    config = stored_config(model)
    recipe = config.input if config else open_engine(model).recipe
    return [stacked([piece]) for _, piece in pieces(read_given([walk]).prepare(recipe, every=True))]


def export(
    model: StrPath,
    out: StrPath,
    *,
    format: str | None = None,
    int8: bool = False,
    calibration: DataLike | None = None,
    weights: StrPath | None = "pretrained",
    overwrite: bool = False,
) -> dict[str, Any]:
    """Write a recognition model as one "litert" or "onnx" file, once it agrees with Keras.

    `int8` quantises it, with ranges from the dataset `calibration` or else from simulated walks.
    """
    find_run(model)
    by_ending = "onnx" if Path(out).suffix.lower() == ".onnx" else "litert"
    if (form := (format or by_ending).strip().lower()) not in FORMATS:
        raise unknown("format", format, FORMATS)
    if form == "onnx":
        need_extra("onnx", "tf2onnx", "onnxruntime")
    if calibration is not None and not int8:
        raise GaitzooError(
            "Only an int8 export is calibrated. Ask for int8, or leave the data out."
        )
    check_new_file(path := Path(out).expanduser(), overwrite)
    data = None if calibration is None else load_dataset(calibration)
    from gaitzoo.models.factory import load_model
    from gaitzoo.recognition.exporting import export_model

    return export_model(load_model(model, weights), form, path, int8, data)


def evaluate(
    model: StrPath,
    data: DataLike,
    *,
    protocol: StrPath | None = None,
    weights: StrPath | None = "pretrained",
    clip_lengths: bool = False,
    fps: float = 25.0,
    inception: bool = False,
    out: StrPath | None = None,
    overwrite: bool = False,
) -> dict[str, Any]:
    """Gallery/probe scores in percent, labelled with their data and protocol.

    What a run was trained or selected on is never a probe. `clip_lengths` adds rank-1 for
    probes of half a second to five at `fps`. `out` names a folder for the scores and a report.
    A generator's images are scored too; `inception` adds Inception-v3, a download of 96 MB.
    """
    find_run(model)
    if not 0 < fps <= 1000:
        raise GaitzooError(f"fps must be above 0 and at most 1000; received {fps}.")
    if out is not None:
        check_output(Path(out).expanduser(), SCORES_FILE, overwrite)
    walks = load_dataset(data)
    walks = replace(walks, walks=walks.originals())
    chosen = choose_protocol(walks, protocol)
    if (config := stored_config(model)) and config.generator:
        from gaitzoo.generation.assessment import assess_generator
        from gaitzoo.models.factory import load_model

        result = assess_generator(load_model(model, weights), walks, chosen, inception)
    else:
        from gaitzoo.recognition.assessment import assess

        result = assess(open_engine(model, weights), walks, chosen, fps if clip_lengths else None)
    if out is not None:
        from gaitzoo.reports.pages import write_evaluation_report

        with workspace(out, SCORES_FILE, {}, overwrite) as space:
            write_json(space.results / SCORES_FILE, result)
            write_evaluation_report(space.results / REPORT_FILE, result)
    return result
