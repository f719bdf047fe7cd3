"""BlazePose: a detector that finds people, and a model of one person's joints and mask."""

from dataclasses import dataclass

import cv2
import numpy as np

from gaitzoo.support.litert import LiteModel
from gaitzoo.video.pose_files import pose_files

DETECTOR_SIDE, SIDE = 224, 256
JOINT_COUNT = 33
MARGIN = 1.25  # of a region, around the circle that holds the body
MIN_DETECTION, MIN_PRESENCE = 0.35, 0.5
# The detector's grids, as (cells a side, boxes a cell).
_ANCHORS = np.concatenate(
    [
        np.repeat((np.indices((cells, cells))[::-1].reshape(2, -1).T + 0.5) / cells, boxes, axis=0)
        for cells, boxes in ((28, 2), (14, 2), (7, 6))
    ]
)
_AROUND = np.arange(-3, 4)


@dataclass(frozen=True)
class Region:
    """An upright square of the frame."""

    x: float
    y: float
    side: float

    @classmethod
    def around(cls, hips: np.ndarray, crown: np.ndarray) -> "Region":
        return cls(
            float(hips[0]),
            float(hips[1]),
            max(2 * MARGIN * float(np.linalg.norm(crown - hips)), 8.0),
        )

    def to_frame(self, size: int) -> np.ndarray:
        """The affine map from the pixels of a crop of this size to the frame's."""
        step = self.side / size
        corner = (step - self.side) / 2
        return np.array([[step, 0, self.x + corner], [0, step, self.y + corner]])

    def crop(self, pixels: np.ndarray, size: int, border: int) -> np.ndarray:
        warp = self.to_frame(size)
        if (shrink := int(warp[0, 0] + 0.3)) > 1:  # sampling alone would alias
            left, top = np.maximum(warp[:, 2], 0).astype(int)
            reach = int(self.side) + 2
            part = pixels[top : top + reach, left : left + reach]
            rows, columns = (length // shrink for length in part.shape[:2])
            if rows and columns:
                part = part[: rows * shrink, : columns * shrink]
                pixels = cv2.resize(part, (columns, rows), interpolation=cv2.INTER_AREA)
                warp[:, 2] -= np.array([left, top]) + (shrink - 1) / 2
                warp /= shrink
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        return cv2.warpAffine(pixels, warp, (size, size), flags=flags, borderMode=border)


@dataclass(frozen=True)
class Pose:
    joints: np.ndarray  # (33, 3): x and y in the frame, and how likely each is to be visible
    crop: np.ndarray  # the region's pixels
    mask: np.ndarray  # of the crop, 0 or 255
    region: Region
    next_region: Region  # where to look in the next frame


class BlazePose:
    def __init__(self) -> None:
        self._detector, self._landmarks = map(LiteModel, pose_files())

    def detect(self, pixels: np.ndarray) -> list[Region]:
        """A region for each person who seems to be in the frame, the likeliest first."""
        height, width, _ = pixels.shape
        whole = Region((width - 1) / 2, (height - 1) / 2, max(height, width))
        crop = whole.crop(pixels, DETECTOR_SIDE, cv2.BORDER_CONSTANT)
        (values,), (logits,) = self._detector([crop[None] * np.float32(1 / 127.5) - 1])
        scores = _sigmoid(logits[:, 0])
        found = np.flatnonzero(scores > MIN_DETECTION)
        found = found[np.argsort(-scores[found])]
        points = values[found, 4:8].reshape(-1, 2, 2) / DETECTOR_SIDE + _ANCHORS[found, None]
        points = (points - 0.5) * whole.side + [whole.x, whole.y]
        regions = []
        while len(points):  # many anchors answer for one person, and are averaged
            radius = np.linalg.norm(points[0, 1] - points[0, 0])
            same = np.linalg.norm(points[:, 0] - points[0, 0], axis=1) <= 0.4 * radius
            regions.append(Region.around(*points[same].mean(axis=0)))
            points = points[~same]
        return regions

    def pose(self, pixels: np.ndarray, region: Region) -> Pose | None:
        """The person in the middle of a region, if there is one."""
        crop = region.crop(pixels, SIDE, cv2.BORDER_REPLICATE)
        values, presence, mask, heat, _ = self._landmarks([crop[None] * np.float32(1 / 255)])
        if presence.item() < MIN_PRESENCE:
            return None
        marks = values.reshape(-1, 5)
        points = _refined(marks[:, :2], heat[0]) - 0.5
        warp = region.to_frame(SIDE)
        points = points * warp[0, 0] + warp[:, 2]
        joints = np.column_stack([points, _sigmoid(marks[:, 3])])[:JOINT_COUNT]
        return Pose(
            joints.astype(np.float32),
            crop,
            cv2.compare(mask[0, ..., 0], 0, cv2.CMP_GT),  # type: ignore[call-overload]
            region,
            Region.around(points[JOINT_COUNT], points[JOINT_COUNT + 1]),
        )


def _sigmoid(logits: np.ndarray) -> np.ndarray:
    return 0.5 + 0.5 * np.tanh(logits / 2)


def _refined(points: np.ndarray, heat: np.ndarray) -> np.ndarray:
    """Move each point to the middle of the heat around it, where there is enough."""
    cells = len(heat)
    near = (points * cells / SIDE).astype(int)[:, :, None] + _AROUND
    columns, rows = near.clip(0, cells - 1).transpose(1, 0, 2)
    layers = np.arange(len(points))[:, None, None]
    weights = _sigmoid(heat[rows[:, :, None], columns[:, None, :], layers]) + 1e-9
    middles = (
        np.stack(
            [(weights.sum(axis=1) * columns).sum(axis=1), (weights.sum(axis=2) * rows).sum(axis=1)],
            1,
        )
        / weights.sum(axis=(1, 2))[:, None]
    )
    return np.where(weights.max(axis=(1, 2))[:, None] > 0.5, middles * SIDE / cells, points)
