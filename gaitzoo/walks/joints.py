"""The joint orders of pose estimators, mapped by name to the paper's 14 joints."""

import numpy as np

from gaitzoo.support.errors import UnusableWalkError

_LIMBS = (
    "right_shoulder right_elbow right_wrist left_shoulder left_elbow left_wrist",
    "right_hip right_knee right_ankle left_hip left_knee left_ankle",
)
JOINTS = f"nose neck {_LIMBS[0]} {_LIMBS[1]}".split()
HEAD, NECK = 0, 1
ARMS, LEGS = ([2, 3, 4], [5, 6, 7]), ([8, 9, 10], [11, 12, 13])  # (right, left)
MIRRORED = [0, 1, *ARMS[1], *ARMS[0], *LEGS[1], *LEGS[0]]
BONES = [(NECK, HEAD)] + [
    bone for a, b, c in (*ARMS, *LEGS) for bone in ((NECK, a), (a, b), (b, c))
]
# Table 1: every path of three joints. The paper's Head is the nose, and its Spine the neck.
REGIONS = [
    tuple(JOINTS.index(name) for name in region.split())
    for region in (
        "nose neck left_shoulder",
        "nose neck right_shoulder",
        "nose neck left_hip",
        "nose neck right_hip",
        "neck left_shoulder left_elbow",
        "neck right_shoulder right_elbow",
        "neck left_hip left_knee",
        "neck right_hip right_knee",
        "left_shoulder left_elbow left_wrist",
        "left_shoulder neck right_shoulder",
        "left_shoulder neck left_hip",
        "left_shoulder neck right_hip",
        "right_shoulder right_elbow right_wrist",
        "right_shoulder neck left_hip",
        "right_shoulder neck right_hip",
        "left_hip neck right_hip",
        "left_hip left_knee left_ankle",
        "right_hip right_knee right_ankle",
    )
]


def _both(names: str) -> str:
    return " ".join(f"left_{name} right_{name}" for name in names.split())


_COCO = "nose " + _both("eye ear shoulder elbow wrist hip knee ankle")
# Joints that the paper does not use are written "-".
ORDERS = {
    "the paper's 14": JOINTS,
    "COCO-17": _COCO.split(),
    "OpenPose-18": [*JOINTS, *"-" * 4],
    "BODY_25": f"nose neck {_LIMBS[0]} - {_LIMBS[1]}{' -' * 10}".split(),
    "BODY_25B": f"{_COCO}{' -' * 8}".split(),
    "BlazePose": (
        f"nose{' -' * 10} {_both('shoulder elbow wrist')}{' -' * 6} "
        f"{_both('hip knee ankle')}{' -' * 4}"
    ).split(),
}


def from_order(joints: np.ndarray, order: str) -> np.ndarray:
    """(detections, joints, 3) in one of ORDERS to (detections, 14, 3)."""
    names = ORDERS[order]
    result = joints[:, [names.index(name) if name in names else 0 for name in JOINTS]]
    if "neck" not in names:
        shoulders = result[:, [ARMS[0][0], ARMS[1][0]]]
        result[:, NECK] = shoulders.mean(axis=1)
        result[:, NECK, 2] = shoulders[..., 2].min(axis=1)
    return result


def _stands_upright(joints: np.ndarray) -> bool:
    """Whether, in enough detections, each joint is below the one it hangs from, and pairs are
    about level. Many may fail: people enter the picture by halves, and estimators err."""
    y = np.where(joints[..., 2] > 0, joints[..., 1], np.nan)
    y /= np.fmax(np.fmax.reduce(y, axis=1) - np.fmin.reduce(y, axis=1), 1e-9)[:, None]
    hanging = [(HEAD, ARMS[0][1]), (NECK, LEGS[0][0]), (NECK, LEGS[1][0])]
    for arm, leg in zip(ARMS, LEGS, strict=True):
        hanging += [(arm[0], leg[0]), (leg[0], leg[1]), (leg[1], leg[2])]
    margins = [y[:, below] - y[:, above] - 0.04 for above, below in hanging]
    margins += [0.2 - np.abs(y[:, right[0]] - y[:, left[0]]) for right, left in (ARMS, LEGS)]
    table = np.stack(margins, axis=1)
    judged = table[(~np.isnan(table)).sum(axis=1) >= 6]
    return len(judged) > 0 and (~(judged < 0).any(axis=1)).mean() > 0.2


def to_paper_joints(joints: np.ndarray) -> np.ndarray:
    """(detections, joints, 3) in a known order to (detections, 14, 3), with y downwards.

    No file states its order, so each with the right count is tried on the body's anatomy.
    """
    count = joints.shape[1]
    orders = [name for name, names in ORDERS.items() if len(names) == count]
    remedy = "save them as an array in COCO-17 or OpenPose-18 order"
    if not orders:
        raise UnusableWalkError(f"no known order has {count} joints; {remedy}")
    readings = {name: from_order(joints, name) for name in orders}
    for direction in (1, -1):
        turned = {
            name: read * np.array([1, direction, 1], np.float32) for name, read in readings.items()
        }
        fitting = [name for name, read in turned.items() if _stands_upright(read)]
        if len(fitting) == 1:
            return turned[fitting[0]]
        if fitting:
            raise UnusableWalkError(f"its joint order may be {' or '.join(fitting)}; {remedy}")
    raise UnusableWalkError(
        f"its {count} joints do not make an upright person as {' or '.join(orders)}; {remedy}"
    )
