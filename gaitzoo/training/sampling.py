"""Training batches. An epoch's depend on its random generator alone, so it can be redone."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from gaitzoo.catalog.config import Settings
from gaitzoo.datasets.prepared import Prepared
from gaitzoo.models.inference import stacked
from gaitzoo.training.augment import augment

Batch = tuple[Any, np.ndarray]  # an array of inputs or a tuple of them, and labels
Change = Callable[[np.ndarray, np.random.Generator], np.ndarray]
SITES_A_BATCH = 2


class Sampler:
    """Shuffled batches for a classifier; P people by K walks for a metric loss."""

    def __init__(
        self,
        data: Prepared,
        subjects: Sequence[str],
        settings: Settings,
        expand: Change | None = None,
    ) -> None:
        self.data = data if data.recipe.is_sequence else data.by_image()
        self.settings, self._expand = settings, expand
        index = {subject: place for place, subject in enumerate(subjects)}
        self.labels = np.array([index[walk.subject] for walk in self.data.walks], np.int32)
        self._one_pass = -(-len(self.data) // settings.batch_size)
        self.steps = max(self._one_pass, settings.steps)
        own: dict[int, list[int]] = defaultdict(list)
        for place, label in enumerate(self.labels.tolist()):
            own[label].append(place)
        sites = defaultdict(list)
        for places in own.values():
            sites[self.data.walks[places[0]].site].append(np.array(places))
        self._sites = list(sites.values())

    def epoch(self, rng: np.random.Generator) -> Iterator[Batch]:
        for places in self.plan(rng):
            yield self.batch(places, rng)

    def plan(self, rng: np.random.Generator) -> list[np.ndarray]:
        """Which entries each batch of an epoch holds."""
        if self.settings.objective != "classify":
            return [self._people_by_walks(rng) for _ in range(self.steps)]
        batches: list[np.ndarray] = []
        while len(batches) < self.steps:  # even sizes: a last batch of one would upset batch norm
            batches += np.array_split(rng.permutation(len(self.data)), self._one_pass)
        return batches[: self.steps]

    def _people_by_walks(self, rng: np.random.Generator) -> np.ndarray:
        """People come from few sites, so that the camera cannot tell them apart."""
        walks = self.settings.walks_per_person
        sites = rng.choice(len(self._sites), min(SITES_A_BATCH, len(self._sites)), replace=False)
        people = [places for site in sites for places in self._sites[site]]
        count = min(max(self.settings.batch_size // walks, 2), len(people))
        chosen = rng.choice(len(people), count, replace=False)
        return np.concatenate(
            [np.resize(rng.permutation(people[person]), walks) for person in chosen]
        )

    def batch(self, places: np.ndarray, rng: np.random.Generator) -> Batch:
        samples = [[self._sample(x, rng) for x in self.data.inputs(place)] for place in places]
        if expand := self._expand:
            for sample in samples:  # a generated view keeps its source's keypoints
                if rng.random() < self.settings.expand_share:
                    sample[0] = expand(sample[0], rng)
        if self.settings.augment:
            samples = [[augment(x, rng) for x in sample] for sample in samples]
        return stacked(samples), self.labels[places]

    def _sample(self, items: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """An image; or a random set of silhouettes; or keypoints of frames in a row."""
        if not self.data.recipe.is_sequence:
            return items[0]
        frames = self.settings.frames
        if items.dtype == np.uint8:
            return items[np.resize(rng.permutation(len(items)), frames)]
        start = rng.integers(max(len(items) - frames, 0) + 1)
        stretch = items[start : start + max(frames, 3)]
        missing = max(frames, 3) - len(stretch)
        return np.pad(stretch, ((0, missing), (0, 0), (0, 0)), "reflect") if missing else stretch
