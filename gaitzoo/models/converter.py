"""A generator, ready to turn images of any of the zoo's sizes to other views."""

from collections.abc import Mapping
from typing import Any

import cv2
import keras
import numpy as np

from gaitzoo.models.gans import IMAGE, Networks
from gaitzoo.support.errors import unknown

BATCH = 128


class Converter:
    def __init__(self, gan: keras.Model, architecture: Mapping[str, Any]) -> None:
        self._networks = Networks.of(gan)
        self._known: list[str] = list(architecture["views"])
        self.side: str = architecture["side"]
        self.views = self._known if self._networks.takes_view else [self.side]  # that it can make

    def convert(self, images: np.ndarray, views: list[str]) -> np.ndarray:
        """(n, 64, 64) uint8 images, each as seen from its entry in `views`."""
        for view in set(views).difference(self.views):
            raise unknown("view of this generator", view, self.views)
        one_hot = np.eye(len(self._known), dtype=np.float32)[
            [self._known.index(view) for view in views]
        ]
        result = np.empty_like(images)
        for start in range(0, len(images), BATCH):
            batch = images[start : start + BATCH, ..., None].astype(np.float32)
            inputs = [batch, one_hot[start : start + BATCH]] if self._networks.takes_view else batch
            made = np.asarray(self._networks.generator.predict_on_batch(inputs), np.float32)
            result[start : start + BATCH] = np.rint(np.nan_to_num(made[..., 0]).clip(0, 255))
        return result

    def convert_sample(self, sample: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """A recognition model's input, (h, w, c) or (frames, h, w, 1), from one random view."""
        planes = np.moveaxis(sample, -1, 0)
        height, width = planes.shape[-2:]
        left = (max(height, width) - width) // 2
        squares = np.pad(
            planes.reshape(-1, height, width),
            ((0, 0), (0, 0), (left, max(height, width) - width - left)),
        )
        small = np.stack(
            [cv2.resize(square, IMAGE[:2], interpolation=cv2.INTER_AREA) for square in squares]
        )
        made = self.convert(small, [self.views[rng.integers(len(self.views))]] * len(small))
        back = np.stack([cv2.resize(image, squares.shape[:0:-1]) for image in made])[
            :, :, left : left + width
        ]
        return np.moveaxis(back.reshape(planes.shape), 0, -1)
