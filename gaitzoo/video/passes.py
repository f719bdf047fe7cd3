"""Cutting a followed person's track into passes: stretches of walking in one direction."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from gaitzoo.video.sightings import Track
from gaitzoo.walks.cycles import leg_spread
from gaitzoo.walks.joints import LEGS, MIRRORED, from_order
from gaitzoo.walks.walk import Kind, Source

MIN_SECONDS = 0.8  # about one cycle
MIN_FRAMES = 8
MAX_GAP = 1.0  # seconds
MIN_SWING = 0.018  # of the body's height: how much the legs' places vary within a second
MAX_LOOK_CHANGE = 9.0  # in Lab units, within a pass
# Why a track gave no pass, from the least to the most hopeful.
NOBODY, PARTIAL, STANDING, SHORT = range(4)
REASONS = {
    NOBODY: "no walker was found in it; film one person, from head to feet",
    PARTIAL: "nobody is seen whole and apart from others in it; film one person, from head to feet",
    STANDING: "the person in it is standing still, not walking; film a few steps",
    SHORT: f"the walk in it is too short; film two steps or more, for {MIN_SECONDS} s in full view",
}


@dataclass(frozen=True, eq=False)
class Pass:
    sightings: Track

    @property
    def start(self) -> float:
        return self.sightings[0].time

    @property
    def end(self) -> float:
        return self.sightings[-1].time

    @cached_property
    def heading(self) -> float:
        return float(np.median([each.heading for each in self.sightings]))

    @cached_property
    def look(self) -> np.ndarray:
        return np.median([each.look for each in self.sightings], axis=0)

    @cached_property
    def prominence(self) -> float:
        """Larger for a longer pass, and for a nearer walker."""
        return sum(each.height**2 for each in self.sightings)

    def sources(self, mirrored: bool = False) -> dict[Kind, Source]:
        """Aligned silhouettes and, if a pose model ran, its joints in the video's own pixels."""
        found = self.sightings
        silhouettes = np.stack([each.silhouette[:, :: -1 if mirrored else 1] for each in found])
        sources: dict[Kind, Source] = {"silhouettes": silhouettes}
        if found[0].joints is not None:
            numbers = np.array([each.number for each in found]) - found[0].number
            joints = np.zeros((numbers[-1] + 1, *found[0].joints.shape), np.float32)
            joints[numbers] = [each.joints for each in found]
            joints[..., :2] *= found[0].scale
            # A hidden joint is still placed well, so none is low enough to count as missing.
            joints[numbers, :, 2] = joints[numbers, :, 2].clip(min=0.1)
            if mirrored:
                joints = from_order(joints, "BlazePose")[:, MIRRORED] * np.array(
                    [-1, 1, 1], np.float32
                )
            sources["keypoints"] = joints
        return sources


def look_distance(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    return np.linalg.norm(first - second, axis=-1).mean(axis=-1)


def cut_passes(track: Track) -> tuple[list[list[Pass]], int]:
    """The passes of each person in a track, and the reason to give if there are none."""
    whole = [each for each in track if each.whole]
    if len(whole) < 3:
        return [], PARTIAL if len(track) >= MIN_FRAMES else NOBODY
    people, reasons = [], []
    for stretch in (part for piece in _unbroken(whole) for part in _one_person(piece)):
        walking = np.flatnonzero(_swing(stretch) > MIN_SWING)
        stands = _long_enough(stretch) and len(walking) < len(stretch) / 2
        reasons.append((len(stretch), STANDING if stands else SHORT))
        pieces = [
            part for piece in _unbroken([stretch[i] for i in walking]) for part in _one_way(piece)
        ]
        if passes := [
            Pass(piece) for piece in pieces if _long_enough(piece) and _steps(piece) >= 1.5
        ]:
            people.append(passes)
    return people, max(reasons)[1]


def _times(track: Track) -> np.ndarray:
    return np.array([each.time for each in track])


def _long_enough(track: Track) -> bool:
    if len(track) < MIN_FRAMES:
        return False
    return bool(len(track) * np.median(np.diff(_times(track))) >= MIN_SECONDS - 1e-6)


def _split(track: Track, places: list[int] | np.ndarray) -> list[Track]:
    return [track[start:end] for start, end in pairwise([0, *places, len(track)]) if end > start]


def _unbroken(track: Track) -> list[Track]:
    return _split(track, np.flatnonzero(np.diff(_times(track)) > MAX_GAP) + 1)


def _running_mean(times: np.ndarray, values: np.ndarray, seconds: float) -> np.ndarray:
    starts, ends = (times.searchsorted(times + side * seconds / 2) for side in (-1, 1))
    sums = np.concatenate([np.zeros_like(values[:1]), values.cumsum(axis=0)])
    return ((sums[ends] - sums[starts]).T / (ends - starts)).T


def _one_person(track: Track) -> list[Track]:
    """Cut where the clothes change at once: the track has gone over to somebody else."""
    looks, reach = np.array([each.look for each in track]), 6
    padded = np.pad(looks, ((reach, reach), (0, 0), (0, 0)), "reflect")
    windows = np.median(sliding_window_view(padded, reach, axis=0), axis=-1)
    changes = look_distance(windows[: len(track)], windows[reach:][: len(track)])
    flicker = np.median(look_distance(looks[1:], looks[:-1])) if len(track) > 1 else 0
    changes[changes < max(MAX_LOOK_CHANGE, 4 * flicker)] = 0
    changes[1:] *= look_distance(looks[1:], looks[:-1])  # medians alone leave the place vague
    peaks = sliding_window_view(np.pad(changes, reach), 2 * reach + 1).max(axis=1)
    return _split(track, np.flatnonzero((changes > 0) & (changes == peaks)))


def _stride(track: Track) -> np.ndarray:
    """How far apart the legs are, less the usual: (frames, axes), in heights of the body.

    It rises and falls with each step, wherever the body goes, so a treadmill counts too.
    """
    if track[0].joints is None:
        silhouettes = np.stack([each.silhouette for each in track])
        apart = 2 * leg_spread(silhouettes)[:, None] / silhouettes.shape[1]
    else:
        joints = from_order(np.array([each.joints for each in track]), "BlazePose")[..., :2]
        heights = np.array([each.height for each in track])[:, None]
        # Without its sign, since estimators swap the legs.
        apart = np.abs(joints[:, LEGS[0][2]] - joints[:, LEGS[1][2]]) / heights
    times = _times(track)
    return _running_mean(times, apart, 0.1) - _running_mean(times, apart, 0.7)


def _swing(track: Track) -> np.ndarray:
    return np.sqrt(_running_mean(_times(track), (_stride(track) ** 2).sum(axis=1), 1.0).clip(min=0))


def _steps(track: Track) -> float:
    stride = _stride(track)
    main = stride[:, stride.std(axis=0).argmax()]
    clear = main[np.abs(main) > 0.4 * main.std()]
    return np.count_nonzero(np.diff(np.sign(clear))) / 2


def _one_way(track: Track) -> list[Track]:
    """Cut where the walker turns back."""
    headings = _running_mean(_times(track), np.array([each.heading for each in track]), 0.8)
    sure = np.flatnonzero(np.abs(headings) > 0.4)
    turns = np.flatnonzero(np.diff(np.sign(headings[sure])))
    return _split(track, (sure[turns] + sure[turns + 1] + 1) // 2)
