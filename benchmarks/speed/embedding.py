"""Embedding"""

from functools import partial
from pathlib import Path

import numpy as np
from timing import by_turns, cost, header, opengait, row

import gaitzoo
from gaitzoo.catalog.registry import zoo_config
from gaitzoo.recognition.engine import open_engine
from gaitzoo.simulation.walker import SimulatedWalk
from gaitzoo.support.litert import LiteModel
from gaitzoo.walks.alignment import align

OPENGAIT = {30: 0.088, 100: 0.290}


def walk(frames: int) -> dict[str, np.ndarray]:
    """Aligned 64 x 64 frames, as OpenGait is given them."""
    filmed = SimulatedWalk(9, 0, 0, "nm", 90, 2 * frames if frames < 50 else 100, damaged=False)
    silhouettes = np.resize(align(filmed.silhouettes()).frames, (frames, 64, 64))
    return {"silhouettes": silhouettes, "keypoints": filmed.keypoints()}


def main() -> None:
    header()
    for name in ("gaitset", "stride"):
        model, network = gaitzoo.load(name), open_engine(name).load()
        for frames, theirs in OPENGAIT.items():
            silhouettes = walk(frames)["silhouettes"]
            (inputs,) = gaitzoo.model_inputs(silhouettes, name)
            works = [
                partial(gaitzoo.embed, silhouettes, name),
                partial(network.predict_on_batch, inputs),
                partial(model.predict, inputs, verbose=0),
            ]
            whole, alone, predict = by_turns(works, 9)
            label = f"`embed`, `{name}`, {frames} frames"
            row(label, whole, "OpenGait's GaitSet", opengait(theirs))
            if name == "gaitset":
                row("the same", whole, "`model.predict`", predict.seconds)
                row("its network alone", alone, "`model.predict`", predict.seconds)
        longer = cost(partial(gaitzoo.embed, [silhouettes] * 10, name), 3)
        row(f"`embed`, `{name}`, ten such walks", longer, "ten times one", 10 * whole.seconds)
    for name in gaitzoo.list_models():
        if name not in ("gaitset", "stride") and not zoo_config(name).generator:
            model, batches = gaitzoo.load(name), gaitzoo.model_inputs(given := walk(30), name)
            open_engine(name).load()
            ours = cost(partial(gaitzoo.embed, given, name), 5)
            theirs = cost(lambda m=model, b=batches: [m.predict(x, verbose=0) for x in b], 5)
            row(f"`embed`, `{name}`, 30 frames", ours, "`model.predict`", theirs.seconds)
    gaitzoo.export("vgg16_mlp", "vgg.tflite", int8=True)
    model, exported = gaitzoo.load("vgg16_mlp"), LiteModel(Path("vgg.tflite").read_bytes())
    for count in (1, 10):
        geis = np.repeat(gaitzoo.model_inputs(walk(30), "vgg16_mlp")[0], count, axis=0)
        theirs = cost(partial(model.predict_on_batch, geis), 9).seconds
        ours = cost(partial(exported, [geis]), 9)
        row(f"`vgg16_mlp` as int8, a batch of {count}", ours, "`predict_on_batch`", theirs)
