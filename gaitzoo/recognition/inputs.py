"""The walks that a user hands to `predict` or `embed`."""

import os
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from gaitzoo.datasets.prepared import Prepared, prepare_in_memory
from gaitzoo.support.errors import GaitzooError, UnusableWalkError
from gaitzoo.walks.files import WalkLike, as_walk
from gaitzoo.walks.recipes import InputRecipe
from gaitzoo.walks.walk import Walk


@dataclass(frozen=True)
class Given:
    names: list[str]
    prepared: Prepared  # the usable walks, in order
    reasons: dict[int, str]  # by place among the arguments
    single: bool


def prepare_given(walks: WalkLike | Iterable[WalkLike], recipe: InputRecipe) -> Given:
    """Prepare one walk or several. It is an error only if none of them can be used."""
    single = isinstance(walks, str | os.PathLike | np.ndarray | Walk)
    listed: list[WalkLike] = [walks] if single else list(walks)  # type: ignore[list-item, arg-type]
    if not listed:
        raise GaitzooError("No walk was given. Name one or more.")
    names: list[str] = []
    records: dict[int, Walk] = {}
    reasons: dict[int, str] = {}
    for place, given in enumerate(listed):
        try:
            records[place] = as_walk(given)
            names.append(records[place].name)
        except UnusableWalkError as error:
            names.append("the array" if isinstance(given, np.ndarray) else str(given))
            reasons[place] = str(error)
    places = list(records)
    prepared, failed = prepare_in_memory(list(records.values()), recipe)
    reasons |= {
        places[index]: f"{names[places[index]]}: {reason}." for index, reason in failed.items()
    }
    if prepared is None:
        raise UnusableWalkError(reasons[0])
    return Given(names, prepared, reasons, single)
