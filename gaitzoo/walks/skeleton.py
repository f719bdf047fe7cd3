"""From detections to one clean skeleton a frame, free of position and resolution."""

import numpy as np

from gaitzoo.support.errors import UnusableWalkError
from gaitzoo.walks.joints import ARMS, BONES, HEAD, JOINTS, LEGS, NECK, to_paper_joints
from gaitzoo.walks.tracking import follow_walker

MIN_FRAMES = 8
_PARENT = {child: parent for parent, child in BONES}
_STATURE = [bone for leg in LEGS for bone in ((NECK, leg[0]), (leg[0], leg[1]), (leg[1], leg[2]))]


def walker_joints(numbers: np.ndarray, detections: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The frame numbers and the (frames, 14, 3) joints of the walker alone, in order."""
    joints = to_paper_joints(detections)
    if len(np.unique(numbers)) < len(numbers):
        track = follow_walker(numbers, joints)
    else:
        track = np.argsort(numbers)
    return numbers[track], joints[track]


def clean_skeleton(numbers: np.ndarray, detections: np.ndarray) -> np.ndarray:
    """(frames, 14, 2) float32, with the neck at 0 and the neck-to-ankle length about 1."""
    numbers, joints = walker_joints(numbers, detections)
    points = np.where(joints[..., 2:] > 0, joints[..., :2], np.nan).astype(np.float64)
    whole = _whole_frames(points)
    if whole.sum() < MIN_FRAMES:
        raise UnusableWalkError(
            f"only {whole.sum()} frames show a whole skeleton; give at least {MIN_FRAMES}"
        )
    # A long gap is closed up to a few frames: nothing can be inferred across it.
    times = np.concatenate([[0], np.minimum(np.diff(numbers[whole]), 6).cumsum()])
    points = points[whole] - points[whole, NECK : NECK + 1]
    points /= _trend(times, _lengths(points, _STATURE).sum(axis=1) / 2, inverse=True)[:, None, None]
    for right, left in (ARMS, LEGS):
        mend_swaps(times, points, right, left)
    return _upright(_bridge(times, points)).astype(np.float32)


def _lengths(points: np.ndarray, bones: list[tuple[int, int]]) -> np.ndarray:
    """Bone lengths; a missing one takes the other side's, or else its usual length."""
    start, end = np.array(bones).T
    lengths = np.linalg.norm(points[:, start] - points[:, end], axis=-1)
    lengths = np.where(np.isnan(lengths), np.roll(lengths, len(bones) // 2, axis=1), lengths)
    usual = [
        np.median(known) if len(known := column[~np.isnan(column)]) else 0 for column in lengths.T
    ]
    return np.where(np.isnan(lengths), usual, lengths)


def _whole_frames(points: np.ndarray) -> np.ndarray:
    """Frames with a neck, a leg, and the walk's usual ratio of leg to trunk."""
    seen = ~np.isnan(points[..., 0])
    present = seen[:, NECK] & (seen[:, LEGS[0]].all(axis=1) | seen[:, LEGS[1]].all(axis=1))
    lengths = _lengths(points, _STATURE).reshape(len(points), 2, 3).sum(axis=1)
    present &= (lengths > 0).all(axis=1)
    if not present.any():
        return present
    ratio = np.log(
        np.where(present, lengths[:, 1:].sum(axis=1) / np.maximum(lengths[:, 0], 1e-9), 1)
    )
    return present & (np.abs(ratio - np.median(ratio[present])) < 0.35)


def _trend(times: np.ndarray, values: np.ndarray, inverse: bool = False) -> np.ndarray:
    """Local straight-line fits over about two cycles: slow change without the steps' rhythm.

    Size falls with distance, so it is its inverse that changes in a straight line.
    """
    values = 1 / values if inverse else values
    dense = np.zeros((2, times[-1] + 1))
    dense[0, times], dense[1, times] = 1, values
    lags = np.arange(-45, 46)
    kernel = np.exp(-0.5 * (lags / 15) ** 2)

    def moment(row: int, power: int) -> np.ndarray:
        return np.convolve(dense[row], kernel * lags**power)[45 + times]

    count, first, second = (moment(0, power) for power in range(3))
    fitted = (second * moment(1, 0) - first * moment(1, 1)) / (count * second - first**2)
    fitted = fitted.clip(values.min(), values.max())
    return 1 / fitted if inverse else fitted


def mend_swaps(times: np.ndarray, points: np.ndarray, right: list[int], left: list[int]) -> None:
    """Undo, in place, the left-right swaps of a pair of limbs.

    A swap negates the difference between the limbs. The signs that make this difference change
    most smoothly are found by dynamic programming; most frames are trusted to be right.
    """
    apart = np.nan_to_num(points[:, right] - points[:, left]).reshape(len(points), -1)
    steps = np.diff(times)
    carry = (steps[1:] / steps[:-1])[:, None]
    known = (apart[2:] != 0) & (apart[1:-1] != 0) & (apart[:-2] != 0)
    signs = np.array([1, -1])
    a, b, c = (signs.reshape(shape) for shape in ((2, 1, 1, 1, 1), (2, 1, 1, 1), (2, 1, 1)))
    bend = c * apart[2:] - (1 + carry) * b * apart[1:-1] + carry * a * apart[:-2]
    costs = np.linalg.norm(bend * known, axis=-1) / steps[1:] + 0.012 * (c < 0)[..., 0]
    total = 0.012 * np.add.outer([0, 1], [0, 1])
    choices = []
    for cost in np.moveaxis(costs, -1, 0):
        options = total[:, :, None] + cost
        choices.append(options.argmin(axis=0))
        total = options.min(axis=0)
    path = list(divmod(int(total.argmin()), 2))[::-1]
    for choice in reversed(choices):
        path.append(choice[path[-1], path[-2]])
    swapped = np.flatnonzero(path[::-1])[:, None]
    points[swapped, right + left] = points[swapped, left + right]


def _bridge(times: np.ndarray, points: np.ndarray) -> np.ndarray:
    """Fill missing joints and frames by interpolation."""
    every = np.arange(times[-1] + 1)
    result = np.zeros((len(every), len(JOINTS), 2))
    others = dict(zip(ARMS[0] + LEGS[0], ARMS[1] + LEGS[1], strict=True))
    others |= {left: right for right, left in others.items()}
    for joint in range(len(JOINTS)):
        # A joint that is never seen hides behind its twin; a head, above the neck.
        stand_in = joint if not np.isnan(points[:, joint]).all() else others.get(joint, joint)
        known = ~np.isnan(points[:, stand_in, 0])
        if not known.any():
            result[:, joint] = result[:, _PARENT[joint]] + [0, -0.13 if joint == HEAD else 0.18]
            continue
        for axis in (0, 1):
            result[:, joint, axis] = np.interp(every, times[known], points[known, stand_in, axis])
    return result


def _upright(points: np.ndarray) -> np.ndarray:
    """Turn away the lean that perspective or a tilted camera gives the whole body."""
    below = points[:, LEGS[0] + LEGS[1]].mean(axis=1)
    lean = _trend(np.arange(len(points)), np.arctan2(below[:, 0], below[:, 1]))
    turned = (points[..., 0] + 1j * points[..., 1]) * np.exp(1j * lean)[:, None]
    return np.stack([turned.real, turned.imag], axis=-1)
