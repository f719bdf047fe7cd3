"""From a video to its passes, each given to one walker."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cache
from itertools import chain
from pathlib import Path

import cv2
import numpy as np

from gaitzoo.support.errors import GaitzooError, UnusableWalkError, unknown
from gaitzoo.support.progress import log
from gaitzoo.video import passes
from gaitzoo.video.blazepose import BlazePose
from gaitzoo.video.passes import Pass
from gaitzoo.video.pose_tracks import pose_tracks
from gaitzoo.video.reading import read_video
from gaitzoo.video.sightings import Track
from gaitzoo.video.subtraction import median_background, subtraction_tracks
from gaitzoo.walks.files import MAX_FRAMES
from gaitzoo.walks.walk import Walk

METHODS = ("blazepose", "background")
SAME_LOOK = 5.5  # in Lab units, between two passes of one walker
MAIN_WALKER = 3  # times as prominent as anybody else
_pose_model = cache(BlazePose)


@dataclass
class Walker:
    passes: list[Pass] = field(default_factory=list)

    @property
    def prominence(self) -> float:
        return sum(each.prominence for each in self.passes)

    def unlikeness(self, others: list[Pass]) -> float:
        """How far these passes look from the walker's. Nobody is in two places at once."""
        pairs = [(own, other) for own in self.passes for other in others]
        if any(own.start <= other.end and other.start <= own.end for own, other in pairs):
            return np.inf
        return min(float(passes.look_distance(own.look, other.look)) for own, other in pairs)


def check_method(method: str, has_background: bool) -> None:
    if method not in METHODS:
        raise unknown("method", method, METHODS)
    if has_background and method != "background":
        raise GaitzooError("Only the method 'background' takes an empty scene. Name that method.")


def find_walkers(
    path: Path, method: str = METHODS[0], background: Path | None = None
) -> list[Walker]:
    """Everybody who walks in a video, in order of appearance. It is an error if nobody does."""
    walkers: list[Walker] = []
    reason, frames = (0, passes.NOBODY), 0
    for track in _tracks(path, method, background):
        people, why = passes.cut_passes(track)
        reason = max(reason, (sum(each.whole for each in track), why))
        for own in people:
            nearest = min(walkers, key=lambda walker: walker.unlikeness(own), default=None)
            if nearest is None or nearest.unlikeness(own) > SAME_LOOK:
                walkers.append(nearest := Walker())
            nearest.passes = sorted(nearest.passes + own, key=lambda each: each.start)
            frames += sum(len(each.sightings) for each in own)
        if frames > 3 * MAX_FRAMES:
            raise UnusableWalkError(
                f"it is over the limit of {3 * MAX_FRAMES:,} frames of walking; cut it"
            )
    if not walkers:
        hint = (
            "; background subtraction needs a still camera and, for a treadmill, the empty scene"
            if method == "background"
            else ""
        )
        raise UnusableWalkError(passes.REASONS[reason[1]] + hint)
    return sorted(walkers, key=lambda walker: walker.passes[0].start)


def _tracks(path: Path, method: str, background: Path | None) -> Iterator[Track]:
    if method == "background":
        yield from subtraction_tracks(read_video(path), median_background(background or path))
        return
    frames = read_video(path)
    first = next(frames)  # a file that is no video must not start the model's download
    threads = cv2.getNumThreads()
    cv2.setNumThreads(1)  # the crops are small, and its threads would only hinder the model's
    try:
        yield from pose_tracks(chain([first], frames), _pose_model())
    finally:
        cv2.setNumThreads(threads)


def main_walker(path: Path) -> Walker:
    """The one walker whom a video is of. Passers-by in the distance are left out."""
    main, *others = sorted(find_walkers(path), key=lambda walker: -walker.prominence)
    if others and main.prominence < MAIN_WALKER * others[0].prominence:
        raise UnusableWalkError(
            f"{len(others) + 1} people seem to walk in it; separate them with gaitzoo extract, "
            "and name one's passes"
        )
    if others:
        log.warning(f"{path} shows other walkers too; the one who is seen most is used.")
    return main


def pass_walks(walk: Walk, walker: Walker) -> list[Walk]:
    """A walk for each pass, mirrored where needed to head the way of the first."""
    first = walker.passes[0].heading
    return [
        replace(walk, sources=each.sources(mirrored=each.heading * first < 0))
        for each in walker.passes
    ]
