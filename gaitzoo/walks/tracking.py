"""Following one walker through frames that also hold bystanders."""

import numpy as np

from gaitzoo.walks.joints import LEGS

MAX_GAP = 12  # frames for which a person may go undetected
MIN_JOINTS = 7
MAX_JUMP = 0.4  # of the body's size, from one detection to the next


def follow_walker(numbers: np.ndarray, joints: np.ndarray) -> np.ndarray:
    """The indices, in time order, of the detections (n, 14, 3) that show the main walker.

    That is the track with the most leg movement, so a nearer person who stands does not win.
    """
    seen = joints[..., 2] > 0
    points = np.where(seen[..., None], joints[..., :2], np.nan)
    sizes = np.fmax.reduce(points[..., 1], axis=1) - np.fmin.reduce(points[..., 1], axis=1)
    usable = np.flatnonzero((seen.sum(axis=1) >= MIN_JOINTS) & (sizes > 0))
    usable = usable[np.argsort(numbers[usable], kind="stable")]
    if not len(usable):
        return usable
    tracks: list[list[int]] = []
    open_tracks: list[list[int]] = []
    for frame in np.split(usable, np.flatnonzero(np.diff(numbers[usable])) + 1):
        now = numbers[frame[0]]
        open_tracks = [track for track in open_tracks if now - numbers[track[-1]] <= MAX_GAP + 1]
        last = [track[-1] for track in open_tracks]
        apart = np.linalg.norm(points[frame][:, None] - points[last], axis=-1)
        shared = np.isfinite(apart).sum(axis=-1)
        jumps = np.nansum(apart, axis=-1) / np.maximum(shared, 1) / sizes[last]
        jumps = np.where(shared > 0, jumps / np.sqrt(now - numbers[last]), np.inf)
        free = set(range(len(frame)))
        # Longer tracks choose first, so a passing duplicate detection cannot steal the walker.
        for column in sorted(range(len(last)), key=lambda column: -len(open_tracks[column])):
            row = min(free, key=lambda row: jumps[row, column], default=None)
            if (
                row is not None
                and jumps[row, column] < MAX_JUMP
                and jumps[row, column] <= 2 * jumps[row].min() + 0.02
            ):
                open_tracks[column].append(frame[row])
                free.remove(row)
        started = [[frame[row]] for row in free]
        tracks += started
        open_tracks += started

    def movement(track: list[int]) -> float:
        stride = np.abs(points[track, LEGS[0][2]] - points[track, LEGS[1][2]])
        stride = stride[np.isfinite(stride).all(axis=1)]
        swing = np.abs(stride - np.median(stride, axis=0)).sum() if len(stride) else 0.0
        return float(swing + 0.005 * sizes[track].sum())

    return np.array(max(tracks, key=movement))
