"""A pinhole camera, and the outlines that it sees of a figure."""

from dataclasses import dataclass

import cv2
import numpy as np

from gaitzoo.simulation.figure import Figure
from gaitzoo.simulation.people import DEGREE

SUBPIXEL_BITS = 4
MARGIN = 6  # pixels around the walker, so that damage has room
_ANGLES = np.linspace(0, 2 * np.pi, 16, endpoint=False)
_DIRECTIONS = np.stack([np.cos(_ANGLES), np.sin(_ANGLES)]).astype(np.float32)


@dataclass(frozen=True)
class Camera:
    """It looks at the middle of the walker's path.

    `view` is in degrees as in CASIA-B: 0 sees the face, 90 a walk from right to left.
    """

    view: float
    distance: float
    elevation: float  # degrees above the level of the hips
    roll: float
    walker_pixels: float  # the height of an average walker in the middle of the path
    aspect: float = 1.0

    def axes(self) -> np.ndarray:
        """The picture's right, down and depth directions in the walker's axes, as rows."""
        view, elevation, roll = self.view * DEGREE, self.elevation * DEGREE, self.roll * DEGREE
        level = np.cos(elevation)
        depth = -np.array([np.cos(view) * level, np.sin(view) * level, np.sin(elevation)])
        right = np.array([-np.sin(view), np.cos(view), 0])
        down = np.cross(depth, right)
        cos, sin = np.cos(roll), np.sin(roll)
        return np.array([cos * right + sin * down, cos * down - sin * right, depth])

    def project(self, points: np.ndarray, travelled: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Pixels from the picture's centre, and depths, of (frames, points, 3) on the path."""
        axes = self.axes()
        seen = (points - [0, 0, 0.9]) @ axes.T + travelled[:, None, None] * axes[:, 0]
        depth = np.maximum(seen[..., 2] + self.distance, 0.8)
        return seen[..., :2] / depth[..., None] * self._focal(), depth

    def _focal(self) -> np.ndarray:
        return self.walker_pixels * self.distance / 1.7 * np.array([self.aspect, 1])

    def outlines(self, figure: Figure, travelled: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each part's convex outline, (frames, parts, 16, 2), and depth, (frames, parts).

        An ellipsoid projects to an ellipse, and the hull of two is traced by taking, in each
        direction, the farther of their extreme points. So no hull has to be searched for.
        """
        pixels, depth = self.project(np.stack(figure.centres, axis=1), travelled)
        axes, focal = self.axes(), self._focal()
        off_axis = (pixels / focal).mean(axis=1)  # the direction of sight changes along the path
        sight = (axes[:2] - off_axis[..., None] * axes[2]) * focal[:, None]
        radii = np.array(figure.radii)
        stretch = (sight[:, None] * radii[:, None] / depth[..., None, None]).astype(np.float32)
        pulled = stretch @ stretch.swapaxes(-1, -2) @ _DIRECTIONS
        extent = np.sqrt(pulled[..., 0, :] * _DIRECTIONS[0] + pulled[..., 1, :] * _DIRECTIONS[1])
        # Filling a polygon adds about half a pixel all round.
        points = (
            pixels[..., None].astype(np.float32) + pulled / extent[..., None, :] - _DIRECTIONS / 2
        )
        reach = points[..., 0, :] * _DIRECTIONS[0] + points[..., 1, :] * _DIRECTIONS[1]
        first, second = np.array(figure.parts).T
        farther = (reach[:, first] > reach[:, second])[:, :, None]
        hulls = np.where(farther, points[:, first], points[:, second]).swapaxes(-1, -2)
        return hulls, depth[:, first] + depth[:, second]


def fixed_point(outlines: np.ndarray) -> np.ndarray:
    """Outlines as OpenCV draws them with `shift=SUBPIXEL_BITS`."""
    return np.ascontiguousarray(outlines * 2**SUBPIXEL_BITS + 0.5, dtype=np.int32)


def fill(outlines: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Masks in a window that follows the walker, and the window's corner in each frame."""
    xs, ys = outlines[..., 0], outlines[..., 1]
    low = np.stack([xs.min(axis=(1, 2)), ys.min(axis=(1, 2))], axis=1)
    high = np.stack([xs.max(axis=(1, 2)), ys.max(axis=(1, 2))], axis=1)
    window = np.ceil((high - low).max(axis=0)).astype(int) + 2 * MARGIN
    corners = np.floor((low + high - window) / 2).astype(int)
    masks = np.zeros((len(outlines), window[1], window[0]), np.uint8)
    shifted = outlines - corners[:, None, None].astype(np.float32)
    for mask, parts in zip(masks, fixed_point(shifted), strict=True):
        for part in parts:
            cv2.fillConvexPoly(mask, part, 255, cv2.LINE_8, SUBPIXEL_BITS)
    return masks, corners
