"""Energy images: averages of aligned silhouettes."""

import numpy as np

from gaitzoo.walks.cycles import leg_spread


def gei(frames: np.ndarray) -> np.ndarray:
    """The gait energy image (Eq. 1 of the VGG16-MLP paper): (height, width) uint8."""
    return np.rint(frames.sum(axis=0, dtype=np.uint32) / len(frames)).astype(np.uint8)


def phase_images(frames: np.ndarray, bins: int) -> np.ndarray:
    """One energy image for each stage of a step, legs together first: (height, width, bins).

    Frames are ranked by leg spread, so neither their order nor a clear cycle is needed.
    """
    count = len(frames)
    rank = (leg_spread(frames).argsort(kind="stable").argsort() + 0.5) / count
    distance = rank[:, None] * bins - (np.arange(bins) + 0.5)
    weights = np.exp(-2 * distance**2) + 1e-9
    weights /= weights.sum(axis=0)
    images = frames.reshape(count, -1).T.astype(np.float32) @ weights.astype(np.float32)
    return np.rint(images).astype(np.uint8).reshape(*frames.shape[1:], bins)
