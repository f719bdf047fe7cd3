"""Batches for a GAN: an image, a view to turn it to, and real images to judge the result by."""

import numpy as np

from gaitzoo.catalog.config import Settings
from gaitzoo.datasets.views import ViewIndex
from gaitzoo.support.errors import GaitzooError


class GanSampler:
    def __init__(
        self,
        index: ViewIndex,
        views: list[str],
        wanted: list[str],
        settings: Settings,
        in_step: bool,
    ) -> None:
        """`in_step` says that a take's views were filmed frame for frame, as simulated ones are."""
        self.index, self.settings, self.in_step = index, settings, in_step
        self.wanted = [view for view in wanted if index.from_view[view]]
        if not self.wanted:
            raise GaitzooError(
                f"No training person was filmed from {', '.join(wanted)}. Add such walks."
            )
        self._one_hot = dict(zip(views, np.eye(len(views), dtype=np.float32), strict=True))
        self.steps = max(-(-len(index.data) // settings.batch_size), settings.steps)

    def batch(self, rng: np.random.Generator) -> dict[str, np.ndarray]:
        examples = [self._example(rng) for _ in range(self.settings.batch_size)]
        batch = {
            key: np.array([example[key] for example in examples], np.float32) for key in examples[0]
        }
        return {
            key: values[..., None] if values.ndim == 3 else values for key, values in batch.items()
        }

    def _example(self, rng: np.random.Generator) -> dict[str, object]:
        index, walks = self.index, self.index.data.walks
        place, view = int(rng.integers(len(walks))), self.wanted[rng.integers(len(self.wanted))]
        found = index.twin(place, view)
        twin = int(rng.choice(index.of_person[walks[place].subject])) if found is None else found
        stranger = index.stranger(place, view, rng)
        chosen = (place, twin, index.from_view[view][0] if stranger is None else stranger)
        paired = found is not None
        if index.data.recipe.is_sequence and rng.random() < self.settings.frame_share:
            frames = [index.data[each][..., 0] for each in chosen]
            moment = rng.random()
            images = [each[int(moment * len(each))] for each in frames]
            paired &= (
                self.in_step
                and walks[twin].take == walks[place].take
                and len(frames[0]) == len(frames[1])
            )
        else:
            images = [index.geis[each] for each in chosen]
        if self.settings.augment and rng.random() < 0.5:  # people come from either side
            images[0] = images[0][:, ::-1]
        return {
            **dict(zip(("source", "twin", "stranger"), images, strict=True)),
            "source_view": self._one_hot[str(walks[place].view)],
            "view": self._one_hot[view],
            "paired": paired,
        }
