"""Simulated datasets: in memory for pretraining, or written out like a real one."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import cv2
import joblib
import numpy as np

from gaitzoo.datasets.dataset import Dataset
from gaitzoo.datasets.scan import SIMULATED_MARK
from gaitzoo.simulation.walker import PACES, PICTURE, SimulatedWalk
from gaitzoo.support.errors import GaitzooError, unknown
from gaitzoo.support.files import atomic, check_new, write_json
from gaitzoo.support.progress import track
from gaitzoo.walks.files import MAX_FRAMES
from gaitzoo.walks.walk import Kind, Source, Walk

KINDS = ("silhouettes", "keypoints", "video")
PRETRAINING_STREAM = 2**32  # added to the seed, so that no user's seed draws the same people
FEW_FRAMES = 14
_CONDITION_SHARES = {"nm": 0.42, "bg": 0.21, "cl": 0.17, "fs": 0.1, "fq": 0.1}


@dataclass(frozen=True)
class Imitation:
    """A layout to write: its path for a walk, and its usual takes and views."""

    path: str
    takes: tuple[str, ...]
    views: tuple[int, ...]


_CASIA_B_TAKES = (*["nm"] * 6, "bg", "bg", "cl", "cl")
LAYOUTS = {
    "folders": Imitation(
        "sim{id:03d}/{condition}-{number:02d}/{view:03d}", (*["nm"] * 4, "bg", "cl"), (54, 90)
    ),
    "casia_b": Imitation(
        "{id:03d}/{condition}-{number:02d}/{view:03d}", _CASIA_B_TAKES, tuple(range(0, 181, 18))
    ),
    "ou_mvlp": Imitation(
        "Silhouette_{view:03d}-{take:02d}/{id:05d}",
        ("nm", "nm"),
        (*range(0, 91, 15), *range(180, 271, 15)),
    ),
    "ou_lp": Imitation("Seq{take:02d}/{id:07d}", ("nm", "nm"), (75,)),
}


def _sources(walk: SimulatedWalk) -> dict[Kind, Source]:
    """A take's keypoints in time, and a few silhouettes that cover its cycle."""
    few = replace(walk, frames=FEW_FRAMES, fps=None)
    return {"silhouettes": few.silhouettes, "keypoints": walk.keypoints}


def sample_walks(count: int, any_view: bool) -> list[Walk]:
    """A fixed walk each of some people: from any view, or clean and from the side."""
    views = [47 * person % 360 if any_view else 90 for person in range(count)]
    seed = 2 * PRETRAINING_STREAM
    return [
        Walk(
            f"sim{person}", _sources(SimulatedWalk(seed, person, 0, "nm", view, 40, 25.0, any_view))
        )
        for person, view in enumerate(views)
    ]


def pretraining_dataset(people: int, walks: int, frames: int, seed: int, kind: str) -> Dataset:
    """People seen from anywhere around, drawn only when a recipe asks for them."""
    result = []
    for person in range(people):
        rng = np.random.default_rng([seed, person])
        conditions = rng.choice(list(_CONDITION_SHARES), walks, p=list(_CONDITION_SHARES.values()))
        # Cameras are more often square to the path than chance would have it.
        square = 90 * rng.integers(4, size=walks) + rng.normal(0, 6, walks).round()
        views = np.where(rng.random(walks) < 0.4, square, rng.integers(360, size=walks)) % 360
        rates = rng.choice([15.0, 25.0, 30.0]) if kind in ("keypoints", "both") else None
        for take, (condition, view) in enumerate(
            zip(conditions.tolist(), views.astype(int).tolist(), strict=True)
        ):
            walk = SimulatedWalk(
                PRETRAINING_STREAM + seed, person, take, condition, view, frames, rates
            )
            sources: dict[Kind, Source] = (
                _sources(walk) if rates else {"silhouettes": walk.silhouettes}
            )
            result.append(
                Walk(
                    f"sim{person}/{take}",
                    sources,
                    f"sim{person}",
                    str(take),
                    condition,
                    site=walk.site,
                )
            )
    return Dataset("pretraining", "simulated", result, simulated=True)


def many_view_dataset(people: int, views: Sequence[str], frames: int, seed: int) -> Dataset:
    """One take a person, from all these views at once. Half of the people have clean masks."""
    result = []
    for person in range(people):
        condition = ("nm", "nm", "nm", "bg", "cl")[person % 5]
        for view in views:
            walk = SimulatedWalk(
                PRETRAINING_STREAM + seed,
                person,
                0,
                condition,
                int(view),
                frames,
                None,
                person % 2 == 0,
            )
            result.append(
                Walk(
                    f"sim{person}/{view}",
                    {"silhouettes": walk.silhouettes},
                    f"sim{person}",
                    "0",
                    condition,
                    view,
                )
            )
    return Dataset("many views", "simulated", result, simulated=True)


def write_dataset(
    out: Path,
    people: int,
    seed: int,
    layout: str,
    views: Sequence[int] | None,
    conditions: Sequence[str] | None,
    frames: int,
    kinds: Sequence[str],
    damaged: bool,
) -> None:
    """Write the folder whole or not at all."""
    if layout not in LAYOUTS:
        raise unknown("layout", layout, LAYOUTS)
    imitation = LAYOUTS[layout]
    takes, views = conditions or imitation.takes, views or imitation.views
    for value, choices in [
        *((kind, KINDS) for kind in kinds),
        *((take, tuple(PACES)) for take in takes),
    ]:
        if value not in choices:
            raise unknown("kind" if choices is KINDS else "condition", value, choices)
    if not (
        people >= 1
        and 8 <= frames <= MAX_FRAMES
        and 0 <= seed < PRETRAINING_STREAM
        and all(0 <= view < 360 for view in views)
    ):
        raise GaitzooError(
            f"Simulate 1 person or more, 8 to {MAX_FRAMES:,} frames, views from 0 to 359, and a "
            "seed from 0 to 2**32 - 1."
        )
    check_new(out)
    plan = {
        imitation.path.format(
            id=person + 1,
            condition=condition,
            number=takes[: take + 1].count(condition),
            take=take,
            view=view,
        ): SimulatedWalk(seed, person, take, condition, view, frames, damaged=damaged)
        for person in range(people)
        for take, condition in enumerate(takes)
        for view in views
    }
    with atomic(out.resolve()) as scratch:
        scratch.mkdir()
        tasks = (
            joblib.delayed(_write_walk)(walk, scratch / path, kinds) for path, walk in plan.items()
        )
        for _ in track(
            joblib.Parallel(-1, prefer="threads", return_as="generator")(tasks),
            "Simulating",
            len(plan),
        ):
            pass
        write_json(
            scratch / SIMULATED_MARK,
            {"people": people, "seed": seed, "frames": frames, "damaged": damaged},
        )


def _write_walk(walk: SimulatedWalk, path: Path, kinds: Sequence[str]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    if "silhouettes" in kinds:
        path.mkdir()
        for number, frame in enumerate(walk.full_silhouettes(), 1):
            (path / f"{number:04d}.png").write_bytes(cv2.imencode(".png", frame)[1].tobytes())
    if "keypoints" in kinds:
        np.save(path.with_suffix(".npy"), walk.keypoints())
    if "video" in kinds:
        writer = cv2.VideoWriter(
            str(path.with_suffix(".mp4")), cv2.VideoWriter.fourcc(*"mp4v"), walk.fps or 25, PICTURE
        )
        if not writer.isOpened():
            raise GaitzooError(f"{path.with_suffix('.mp4')} cannot be written. Check the folder.")
        for frame in walk.video():
            writer.write(frame)
        writer.release()
