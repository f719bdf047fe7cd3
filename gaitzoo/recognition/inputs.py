"""The walks that a user hands to `predict`, `embed` or a gallery."""

import os
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from gaitzoo.datasets.prepared import Prepared, prepare_in_memory
from gaitzoo.support.errors import GaitzooError, UnusableWalkError
from gaitzoo.support.progress import log
from gaitzoo.walks.given import WalkLike, as_walk, name_of
from gaitzoo.walks.recipes import InputRecipe
from gaitzoo.walks.walk import Walk

Walks = WalkLike | Iterable[WalkLike]


@dataclass(frozen=True)
class Given:
    """Walks and reasons are by place among the arguments."""

    names: list[str]
    walks: dict[int, Walk]
    reasons: dict[int, str]
    single: bool

    def reject(self, place: int, reason: str) -> None:
        self.reasons[place] = f"{self.names[place]}: {reason}."
        del self.walks[place]

    def require(self, every: bool) -> None:
        """Raise the first reason, if not `every` walk can be used or else if none can."""
        if self.reasons and (every or not self.walks):
            raise UnusableWalkError(self.reasons[min(self.reasons)])

    def prepare(self, recipe: InputRecipe, every: bool) -> Prepared:
        """The usable walks as a model's inputs, in order."""
        self.require(every)
        places = list(self.walks)
        prepared, failed = prepare_in_memory(list(self.walks.values()), recipe)
        for index, reason in failed.items():
            self.reject(places[index], reason)
        self.require(every)
        assert prepared is not None
        if summary := prepared.summary():
            log.warning(summary)
        return prepared

    def answers(self, found: dict[int, dict[str, Any]], **absent: Any) -> Any:
        """A result for each argument, or the one result for one walk."""
        results = [
            {"walk": name, **found[place]}
            if place in found
            else {
                "walk": name,
                "name": None,
                **absent,
                "candidates": [],
                "reason": self.reasons[place],
            }
            for place, name in enumerate(self.names)
        ]
        return results[0] if self.single else results


def read_given(walks: Walks) -> Given:
    single = isinstance(walks, str | os.PathLike | np.ndarray | Walk | dict)
    listed: list[Any] = list(walks) if isinstance(walks, Iterable) and not single else [walks]
    if not listed:
        raise GaitzooError("No walk was given. Name one or more.")
    given = Given([name_of(each) for each in listed], {}, {}, single)
    for place, each in enumerate(listed):
        try:
            given.walks[place] = as_walk(each)
        except UnusableWalkError as error:
            given.reasons[place] = str(error)
    return given


def check_top(top: int) -> None:
    if top < 1:
        raise GaitzooError(f"top must be 1 or more; received {top}.")
