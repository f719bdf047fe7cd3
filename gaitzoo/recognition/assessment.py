"""Evaluating a model on a dataset, without ever probing with what it trained on."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from gaitzoo.catalog.results import read_results
from gaitzoo.datasets.dataset import Dataset
from gaitzoo.datasets.prepared import Prepared
from gaitzoo.datasets.splits import seen_walks
from gaitzoo.evaluation.classification import score_classifier
from gaitzoo.evaluation.matching import score
from gaitzoo.evaluation.protocols import GALLERY, Protocol
from gaitzoo.recognition.engine import Engine, open_engine
from gaitzoo.support.errors import GaitzooError

CLIP_SECONDS = (0.5, 1, 2, 3, 4, 5)
SHOWN_PEOPLE = 3


def assess(
    engine: Engine, data: Dataset, protocol: Protocol, clip_fps: float | None
) -> dict[str, Any]:
    tested = set(protocol.test_people(data))
    everything = data.prepare(engine.recipe)
    run = engine.checkpoint
    trained = read_results(run.folder) if run else {"seen": [], "split": None}
    seen = seen_walks(everything, set(trained["seen"]), whole_people=trained["split"] == "people")
    chosen = np.array(
        [walk.subject in tested and protocol.role(walk) is not None for walk in everything.walks]
    )
    if trained["split"] == "people":
        chosen &= ~seen
    if not (chosen & ~seen).any():
        raise GaitzooError(
            f"Under the protocol {protocol.name}, {data.origin} has no usable walk that the model "
            "has not trained on."
        )
    prepared, unseen = everything.select(np.flatnonzero(chosen)), ~seen[chosen]
    embeddings = engine.run(prepared)
    result = {
        "model": engine.name,
        "weights": engine.origin,
        "data": data.label,
        "seen_walks": int(seen.sum()),
        **score(embeddings, prepared.walks, protocol, unseen),
    }
    if seen.any():
        kept_out = (
            "their people are left out" if trained["split"] == "people" else "none is a probe"
        )
        result["description"] += f"; the run has seen {seen.sum()} of the walks, and {kept_out}"
    if run and (subjects := run.record.subjects):
        # People of the same name in another dataset are other people, so some walk must be known.
        result["classification"] = (
            _classify(open_engine(run.folder, classify=True), data, subjects, trained["seen"])
            if seen.any()
            else None
        )
    if engine.recipe.kind == "both":
        firsts = np.unique(prepared.subjects, return_index=True)[1][:SHOWN_PEOPLE]
        result["fused"] = {
            prepared.walks[i].subject: embeddings[i].ravel().tolist() for i in firsts
        }
    if clip_fps is not None:
        result["clip_lengths"] = [
            {
                "seconds": seconds,
                **_with_clips(
                    engine,
                    data,
                    prepared,
                    embeddings,
                    unseen,
                    protocol,
                    max(round(seconds * clip_fps), 3),
                ),
            }
            for seconds in CLIP_SECONDS
        ]
    return result


def _classify(
    engine: Engine, data: Dataset, subjects: list[str], digests: Sequence[str]
) -> dict[str, Any] | None:
    prepared, known = data.prepare(engine.recipe), set(subjects)
    fresh = ~seen_walks(prepared, set(digests), whole_people=False) & [
        subject in known for subject in prepared.subjects
    ]
    if not fresh.any():
        return None
    prepared = prepared.select(np.flatnonzero(fresh))
    return score_classifier(engine.run(prepared), prepared.walks, subjects)


def _with_clips(
    engine: Engine,
    data: Dataset,
    whole: Prepared,
    embeddings: np.ndarray,
    unseen: np.ndarray,
    protocol: Protocol,
    frames: int,
) -> dict[str, Any]:
    """Rank-1 when each probe is cut to its middle `frames`, against the whole gallery walks."""
    places = {
        walk: place
        for place, walk in enumerate(whole.walks)
        if unseen[place] and protocol.role(walk) != GALLERY
    }
    clips = replace(data, walks=list(places)).prepare(whole.recipe.but(clip=frames))
    cut = [places[walk] for walk in clips.walks]
    embeddings, can_probe = embeddings.copy(), np.zeros(len(whole), bool)
    embeddings[cut], can_probe[cut] = engine.run(clips), True
    rows = score(embeddings, whole.walks, protocol, can_probe)["rows"]
    return {
        "frames": frames,
        "shorter_probes": sum(count < frames for count in clips.frames),
        "rows": [
            {key: row[key] for key in ("probes", "views", "rank1", "rank1_interval")}
            for row in rows
        ],
    }
