"""Random changes to training inputs. One walk's frames or energy images all change alike."""

import cv2
import numpy as np

from gaitzoo.walks.joints import MIRRORED

_LEVELS = np.arange(256) / 255


def augment(sample: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    return (augment_images if sample.dtype == np.uint8 else augment_keypoints)(sample, rng)


def augment_keypoints(sample: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Mirror, stretch, turn and jitter (frames, 14, 2)."""
    if rng.random() < 0.5:
        sample = sample[:, MIRRORED] * np.array([-1, 1], np.float32)
    wide, tall, turn = rng.normal(0, [0.03, 0.005, 0.015])
    linear = np.array([[1 + wide, turn], [-turn, 1 + tall]], np.float32)
    return sample @ linear + 0.002 * rng.standard_normal(sample.shape, dtype=np.float32)


def augment_images(sample: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Mirror, stretch, shear, shift, thicken and fade uint8 (h, w, c) or (frames, h, w, 1)."""
    height, width = sample.shape[-3:-1]
    mirror = -1 if rng.random() < 0.5 else 1
    wide, tall, shear, turn, right, down = rng.normal(0, [0.012, 0.008, 0.015, 0.015, 0.008, 0.005])
    linear = np.array([[mirror * (1 + wide), shear], [turn, 1 + tall]])
    middle = np.array([width - 1, height - 1]) / 2
    warp = np.column_stack([linear, middle - linear @ middle + height * np.array([right, down])])
    tone = np.rint(255 * _LEVELS ** np.exp(rng.normal(0, 0.12))).astype(np.uint8)
    images = sample.reshape(-1, *sample.shape[-3:])
    result = np.stack(
        [cv2.LUT(cv2.warpAffine(image, warp, (width, height)), tone) for image in images]
    )
    result = result.reshape(sample.shape)
    if rng.random() < 0.25:
        top, left = rng.integers(height), rng.integers(width // 4, 3 * width // 4)
        rows, columns = rng.integers(1, height // 10 + 2), rng.integers(1, width // 4 + 2)
        patch = result[
            ..., max(top - rows, 0) : top + rows, max(left - columns, 0) : left + columns, :
        ]
        patch[:] = patch * rng.uniform(0.2, 0.9)
    return result
