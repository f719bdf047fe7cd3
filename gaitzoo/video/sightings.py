"""What is kept of one person in one frame. It holds no picture of them."""

from dataclasses import dataclass

import cv2
import numpy as np

from gaitzoo.video.reading import Frame
from gaitzoo.walks import alignment

BANDS = 10  # of the body, from head to feet, for the colours of its clothes
MAX_TRACK = 1800  # sightings; a longer track is handed on in pieces


@dataclass
class Sighting:
    number: int
    time: float
    box: np.ndarray  # left, top, right and bottom, in the frame
    outline: np.ndarray  # (points, 2), in the frame
    silhouette: np.ndarray  # aligned
    look: np.ndarray  # (BANDS, 3) colours, in Lab
    whole: bool  # all of the body is in the picture, and nobody else is in the way
    scale: float
    heading: float = 0.0  # about 1 to the right and -1 to the left
    joints: np.ndarray | None = None
    crowded: bool = False  # the shape is of several people

    @property
    def height(self) -> float:
        return float(self.box[3] - self.box[1])


Track = list[Sighting]


def sighting(
    frame: Frame, crop: np.ndarray, mask: np.ndarray, to_frame: np.ndarray
) -> Sighting | None:
    """From a crop, its mask of one person, and the map from its pixels to the frame's."""
    outlines, _ = cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    body = alignment.find_body(mask)
    if body is None:
        return None
    left, top, width, height = body.box
    window = np.s_[top : top + height, left : left + width]
    inside = cv2.erode(mask[window], np.ones((3, 3), np.uint8), iterations=1 + height // 100)
    colours = cv2.bitwise_and(crop[window], crop[window], mask=inside)
    sums, shares = (
        cv2.resize(image.astype(np.float32), (1, BANDS), interpolation=cv2.INTER_AREA)
        for image in (colours, inside)
    )
    look = cv2.cvtColor(sums / np.maximum(shares, 1e-3)[..., None], cv2.COLOR_RGB2LAB)[:, 0]
    corners = np.array([[left, top], [left + width - 1, top + height - 1]])
    box = (corners * to_frame[0, 0] + to_frame[:, 2]).ravel()
    rows, columns, _ = frame.pixels.shape
    silhouette = alignment.centre(body.pixels[:, left : left + width], alignment.KEPT_SIZE)
    slack = 0.02 * (box[3] - box[1])  # a mask may brush the top or the bottom and lose nothing
    whole = box[0] > 1 and box[2] < columns - 2 and box[1] > -slack and box[3] < rows - 1 + slack
    whole &= box[1] > 1 or silhouette[2].mean() < 0.1 * 255  # a crown, and not shoulders
    return Sighting(
        frame.number,
        frame.time,
        box,
        (max(outlines, key=len)[:, 0] * to_frame[0, 0] + to_frame[:, 2]).astype(np.float32),
        silhouette,
        look,
        bool(whole),
        frame.scale,
    )


def overlap(first: np.ndarray, second: np.ndarray) -> float:
    """The share of the smaller box that the other covers."""
    shared = np.minimum(first[2:], second[2:]) - np.maximum(first[:2], second[:2])
    smaller = min(np.prod(box[2:] - box[:2]) for box in (first, second))
    return float(np.prod(shared.clip(min=0)) / max(smaller, 1))
