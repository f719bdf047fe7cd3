"""What was seen in a clip, as images inside the page's text, so that none is left on disk."""

import base64
from contextlib import suppress

import cv2
import numpy as np

from gaitzoo.support.errors import UnusableWalkError
from gaitzoo.walks.energy import gei
from gaitzoo.walks.joints import ARMS, BONES, LEGS
from gaitzoo.walks.recipes import InputRecipe
from gaitzoo.walks.walk import Walk

SHOWN = 8
HEIGHT, WIDTH = 128, 88
_RIGHT, _LEFT = ARMS[0] + LEGS[0], ARMS[1] + LEGS[1]


def pictures(walk: Walk) -> dict[str, str]:
    """A data URI for each thing that the walk has, by its title."""
    images = {}
    if "silhouettes" in walk.sources:
        frames = np.asarray(walk.sources["silhouettes"])[:, :, 20:-20]
        images["Silhouettes"] = np.hstack(list(_spread(frames)))
        images["Gait energy image"] = gei(frames)
    elif "gei" in walk.sources:
        images["Gait energy image"] = np.asarray(walk.sources["gei"])
    with suppress(UnusableWalkError):
        skeletons = InputRecipe(kind="keypoints").samples(walk).items
        images["Skeleton"] = np.hstack([_drawn(joints) for joints in _spread(skeletons)])
    return {
        title: "data:image/png;base64,"
        + base64.b64encode(cv2.imencode(".png", image)[1].data).decode()
        for title, image in images.items()
    }


def _spread(frames: np.ndarray) -> np.ndarray:
    """Frames over about a cycle, from the middle of the walk."""
    middle = frames[max(len(frames) // 2 - 14, 0) :][:28]
    return middle[np.linspace(0, len(middle) - 1, SHOWN).astype(int)]


def _drawn(joints: np.ndarray) -> np.ndarray:
    image = np.zeros((HEIGHT, WIDTH, 3), np.uint8)
    points = np.rint(joints * 0.75 * HEIGHT + [WIDTH / 2, 0.17 * HEIGHT]).astype(int).tolist()
    for start, end in BONES:
        colour = (90, 120, 255) if end in _RIGHT else (255, 190, 90) if end in _LEFT else (220,) * 3
        cv2.line(image, points[start], points[end], colour, 2, cv2.LINE_AA)
    return image
