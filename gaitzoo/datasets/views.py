"""Walks as images from several views: what a GAN trains on and is scored on."""

from collections import defaultdict

import numpy as np

from gaitzoo.datasets.dataset import Dataset
from gaitzoo.datasets.prepared import Prepared
from gaitzoo.walks.cycles import leg_spread
from gaitzoo.walks.energy import gei
from gaitzoo.walks.recipes import InputRecipe


class ViewIndex:
    """Finds, among prepared silhouettes or GEIs, the walks of a person or a take from a view."""

    def __init__(self, data: Prepared) -> None:
        self.data = data
        self.subjects = data.subjects
        self.geis = np.zeros((len(data), *data.recipe.item_shape[:2]), np.uint8)
        self.from_view: dict[str | None, list[int]] = defaultdict(list)
        self.of_person: dict[str, list[int]] = defaultdict(list)
        for place, walk in enumerate(data.walks):
            self.geis[place] = gei(data[place][..., 0])
            self.from_view[walk.view].append(place)
            self.of_person[walk.subject].append(place)

    def twin(self, place: int, view: str) -> int | None:
        """The person's walk from `view` that is most like this one: of the same take if there
        is one, or else in the same condition."""
        walk, walks = self.data.walks[place], self.data.walks
        alike = [
            other
            for other in self.of_person[walk.subject]
            if (walks[other].view, walks[other].condition) == (view, walk.condition)
        ]
        return max(alike, key=lambda other: walks[other].take == walk.take, default=None)

    def stranger(self, place: int, view: str, rng: np.random.Generator) -> int | None:
        """A random walk of somebody else from `view`."""
        candidates = self.from_view[view]
        drawn = rng.choice(len(candidates), min(len(candidates), 32), replace=False)
        others = (candidates[each] for each in drawn)
        return next(
            (other for other in others if self.subjects[other] != self.subjects[place]), None
        )

    def side_view(self) -> str:
        """The view in which the legs spread widest."""
        spread = leg_spread(self.geis)
        return str(
            max(
                (view for view, places in self.from_view.items() if view and places),
                key=lambda view: spread[self.from_view[view]].mean(),
            )
        )

    def trials(self, views: list[str], most: int) -> list[tuple[int, str, int, int]]:
        """A fixed sample of (walk, another view, its twin there, a stranger there)."""
        rng = np.random.default_rng(0)
        result = []
        for number in rng.permutation(len(self.data) * len(views)).tolist():
            place, view = number // len(views), views[number % len(views)]
            if (
                view != self.data.walks[place].view
                and (twin := self.twin(place, view)) is not None
                and (other := self.stranger(place, view, rng)) is not None
            ):
                result.append((place, view, twin, other))
                if len(result) == most:
                    break
        return result


def prepare_views(data: Dataset, recipe: InputRecipe) -> Prepared:
    """Aligned frames, or GEIs where some walk has no frames."""
    has_frames = all("silhouettes" in walk.sources for walk in data if "gei" in walk.sources)
    return data.prepare(recipe if has_frames else recipe.but(kind="gei"))
