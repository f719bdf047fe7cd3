"""Batches for those who call Keras's own `fit`."""

from collections.abc import Sequence

import keras
import numpy as np

from gaitzoo.catalog.config import Settings
from gaitzoo.datasets.prepared import Prepared
from gaitzoo.training.sampling import Batch, Sampler


class Batches(keras.utils.PyDataset):
    """(inputs, labels), where a label is a place in `subjects`."""

    def __init__(
        self,
        data: Prepared,
        subjects: Sequence[str],
        settings: Settings,
        seed: int,
        reshuffle: bool,
    ) -> None:
        super().__init__()
        self.subjects = list(subjects)
        self._sampler = Sampler(data, subjects, settings)
        self._seed, self._reshuffle, self._epoch = seed, reshuffle, 0
        self._plan = self._sampler.plan(np.random.default_rng([seed, 0]))

    def __len__(self) -> int:
        return len(self._plan)

    def __getitem__(self, index: int) -> Batch:
        places = self._plan[index]
        return self._sampler.batch(
            places, np.random.default_rng([self._seed, self._epoch, index % len(self)])
        )

    def on_epoch_end(self) -> None:
        if self._reshuffle:
            self._epoch += 1
            self._plan = self._sampler.plan(np.random.default_rng([self._seed, self._epoch]))
