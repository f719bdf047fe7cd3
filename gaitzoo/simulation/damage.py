"""What segmenters and pose estimators do to a walker."""

from dataclasses import dataclass

import cv2
import numpy as np

_LEGS_SWAPPED = [*range(8), 11, 12, 13, 8, 9, 10, *range(14, 18)]
_ALL_SWAPPED = [0, 1, 5, 6, 7, 2, 3, 4, 11, 12, 13, 8, 9, 10, 15, 14, 17, 16]
_JOINT_JITTER = np.array([0.7, 0.6, *[0.8, 1.1, 1.5] * 2, *[1.1, 1.1, 1.3] * 2, *[0.7] * 4])


@dataclass(frozen=True)
class Segmenter:
    """The faults of one way of making masks."""

    blur: float  # as a share of the walker's height
    level: float  # the threshold: above a half erodes, below it swells
    ragged: float
    holes: float
    shadow: float


def draw_segmenter(rng: np.random.Generator) -> Segmenter:
    if rng.random() < 0.5:  # a network: smooth, whole and a little swollen
        return Segmenter(
            rng.uniform(0.008, 0.022), rng.uniform(0.3, 0.52), rng.uniform(0.03, 0.1), 0, 0
        )
    return Segmenter(  # background subtraction: sharp, ragged, with holes and shadows
        blur=rng.uniform(0.005, 0.012),
        level=rng.uniform(0.3, 0.62),
        ragged=rng.uniform(0.05, 0.16),
        holes=rng.uniform(0.2, 1),
        shadow=rng.uniform(0, 1) * (rng.random() < 0.4),
    )


def _noise(
    rng: np.random.Generator, count: int, cells: tuple[int, int], shape: tuple[int, ...]
) -> np.ndarray:
    """Smooth noise of about unit size: (count, height, width)."""
    coarse = rng.standard_normal((count * cells[0], cells[1]), dtype=np.float32)
    return cv2.resize(coarse, (shape[1], count * shape[0])).reshape(count, *shape)


def damage_masks(
    masks: np.ndarray, segmenter: Segmenter, rng: np.random.Generator, clothes: np.random.Generator
) -> np.ndarray:
    """Clean masks, (frames, height, width), as this segmenter would have given them.

    `clothes` draws the faults that come back whenever this person wears this outfit.
    """
    count, height, width = masks.shape
    shape = (height, width)
    if segmenter.shadow:
        masks = _with_shadows(masks, segmenter.shadow, rng)
    sigma = segmenter.blur * height * rng.uniform(0.7, 1.3)
    soft = cv2.GaussianBlur(masks.reshape(-1, width), (0, 0), sigma).reshape(masks.shape)
    # The threshold wanders: by frame, by walk, and with the folds and colours of the clothes.
    level = segmenter.ragged * _noise(rng, count, (16, 9), shape)
    lasting = 0.04 * _noise(rng, 1, (6, 3), shape) + 0.07 * _noise(clothes, 1, (14, 1), shape)
    level += segmenter.level + rng.normal(0, 0.07) + lasting
    result = soft > np.maximum(255 * level, 25)
    if segmenter.holes:
        # Hair, a belt or a shirt that matches the background fails in the same place each time,
        # and kerbs and walls behind the walker cut across the body in bands.
        own = 0.5 * _noise(clothes, 1, (34, 1), shape) + 0.5 * _noise(clothes, 1, (7, 1), shape)
        own += 0.5 * _noise(clothes, 1, (20, 5), shape)
        passing = 0.4 * _noise(rng, 1, (9, 4), shape) + 0.3 * _noise(rng, 1, (16, 1), shape)
        likeness = 0.6 * _noise(rng, count, (22, 12), shape) + (own + passing)
        result &= likeness < 1.8 - 1.3 * segmenter.holes * clothes.random() + rng.normal(0, 0.2)
    return result.view(np.uint8) * np.uint8(255)


def _with_shadows(masks: np.ndarray, strength: float, rng: np.random.Generator) -> np.ndarray:
    masks = masks.copy()
    height = masks.shape[1]
    offset, size = rng.normal(0, 0.04 * height), strength * rng.uniform(0.3, 1)
    for mask in masks:
        _, top, _, rows = cv2.boundingRect(mask)
        left, _, columns, _ = cv2.boundingRect(mask[top + rows - max(rows // 12, 1) :])
        centre = (round(left + columns / 2 + offset), top + rows - 2)
        radii = (round(size * rng.uniform(0.4, 0.8) * columns + 1), round(0.022 * size * height))
        cv2.ellipse(mask, centre, radii, 0, 0, 360, 255, -1)
    return masks


def damage_keypoints(
    pixels: np.ndarray, depth: np.ndarray, error: float, rng: np.random.Generator
) -> np.ndarray:
    """True joints, (frames, 18, 2), as an estimator gives them: x, y and confidence.

    `error` is the jitter as a share of the walker's height. Far-side joints fare worse.
    """
    count = len(pixels)
    height = np.ptp(pixels[..., 1], axis=1)[:, None, None]
    hidden = np.clip((depth - depth[:, _ALL_SWAPPED]) / 0.3, 0, 1)
    spread = (_JOINT_JITTER * (1 + hidden))[..., None] * error * height
    bias = rng.normal(0, 0.4, (1, 18, 2))
    found = pixels + spread * (bias + 0.8 * rng.standard_t(5, pixels.shape))
    confidence = np.clip(rng.normal(0.85 - 0.3 * hidden, 0.07), 0.05, 1)
    joints = np.concatenate([found, confidence[..., None]], axis=-1).astype(np.float32)
    for order, rate in ((_LEGS_SWAPPED, 5 * error), (_ALL_SWAPPED, error)):
        swapped = rng.random(count) < rate
        joints[swapped] = joints[swapped][:, order]
    joints[rng.random((count, 18)) < error * (1 + 10 * hidden)] = 0
    return joints
