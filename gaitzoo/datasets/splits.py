"""Dividing prepared walks into training, validation and test sides."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, replace

import numpy as np

from gaitzoo.datasets.prepared import Prepared
from gaitzoo.support.errors import GaitzooError, unknown
from gaitzoo.support.files import natural_key

SIDES = ("train", "validation", "test")
TRAIN, VALIDATION, TEST = range(3)
PEOPLE_A_SIDE = 2
DESCRIPTIONS = {
    "walks": "80/10/10 by walk: a walk's cycles, simultaneous views and copies stay on one side",
    "paper": "80/10/10 by image at random, as in the paper: one walk can be on several sides",
    "people": "by person: training, validation and test people are all different",
}


@dataclass(frozen=True)
class Split:
    name: str
    train: Prepared
    validation: Prepared
    test: Prepared

    def sides(self) -> dict[str, Prepared]:
        return dict(zip(SIDES, (self.train, self.validation, self.test), strict=True))


def split_walks(
    data: Prepared, name: str, seed: int, test_people: Collection[str] | None = None
) -> Split:
    """`test_people` fixes the test side of the "people" split, as a protocol does."""
    if not any(walk.generated_from for walk in data.walks):
        return _split_originals(data, name, seed, test_people)
    # A generated walk only ever trains, and only where its source does nothing else.
    originals = [place for place, walk in enumerate(data.walks) if not walk.generated_from]
    split = _split_originals(data.select(originals), name, seed, test_people)
    sources = {walk.name for walk in split.train.walks}
    sources -= {walk.name for walk in (*split.validation.walks, *split.test.walks)}
    made = data.select([i for i, walk in enumerate(data.walks) if walk.generated_from in sources])
    return replace(split, train=split.train.joined(made))


def _split_originals(
    data: Prepared, name: str, seed: int, test_people: Collection[str] | None
) -> Split:
    rng = np.random.default_rng(seed)
    if name == "walks":
        sides = _by_walk(data, rng)
    elif name == "paper":
        data = data if data.recipe.is_sequence else data.by_image()
        held = max(1, round(len(data) / 10))
        counts = [held, held, len(data) - 2 * held] if len(data) > 3 else [0, 0, len(data)]
        sides = rng.permutation(np.repeat([TEST, VALIDATION, TRAIN], counts))
    elif name == "people":
        sides = _by_person(data, rng, test_people)
    else:
        raise unknown("split", name, DESCRIPTIONS)
    return Split(name, *(data.select(np.flatnonzero(sides == side)) for side in range(3)))


def recordings(data: Prepared) -> np.ndarray:
    """A number for each walk, shared by simultaneous views and by identical copies."""
    parents = list(range(len(data)))

    def root(index: int) -> int:
        while parents[index] != index:
            parents[index] = index = parents[parents[index]]
        return index

    first: dict[object, int] = {}
    for index, (walk, digest) in enumerate(zip(data.walks, data.digests, strict=True)):
        for key in (digest, (walk.subject, walk.take or walk.name)):
            low, high = sorted((root(first.setdefault(key, index)), root(index)))
            parents[high] = low
    return np.array([root(index) for index in range(len(data))], int)


def seen_walks(data: Prepared, digests: Collection[str], whole_people: bool) -> np.ndarray:
    """Mark the walks with these digests, with their simultaneous views or all their person's."""
    groups = np.unique(data.subjects, return_inverse=True)[1] if whole_people else recordings(data)
    return np.isin(groups, groups[np.array([digest in digests for digest in data.digests], bool)])


def _by_walk(data: Prepared, rng: np.random.Generator) -> np.ndarray:
    groups = recordings(data)
    of_person = defaultdict(list)
    for group in np.unique(groups):
        of_person[data.walks[group].subject].append(group)
    sides = np.full(len(data), TRAIN)
    pairs = 0
    for subject in sorted(of_person, key=natural_key):
        own = rng.permutation(of_person[subject])
        if len(own) >= 3:
            held = max(1, round(len(own) / 10))
            sides[own[:held]], sides[own[held : 2 * held]] = TEST, VALIDATION
        elif len(own) == 2:  # of five such people, one gives a walk to each held-out side
            sides[own[0]] = (VALIDATION, TEST, TRAIN, TRAIN, TRAIN)[pairs % 5]
            pairs += 1
    return sides[groups]


def _matchable(data: Prepared, test_people: Collection[str] | None) -> list[str]:
    """Those who can be held out. Somebody with one recording can only train, as a negative."""
    takes = defaultdict(set)
    for subject, group in zip(data.subjects, recordings(data), strict=True):
        takes[subject].add(group)
    return sorted(
        (s for s in takes if len(takes[s]) > 1 and s not in (test_people or ())), key=natural_key
    )


def can_split_by_person(data: Prepared, test_people: Collection[str] | None) -> bool:
    return len(_matchable(data, test_people)) >= PEOPLE_A_SIDE * (3 if test_people is None else 2)


def _by_person(
    data: Prepared, rng: np.random.Generator, test_people: Collection[str] | None
) -> np.ndarray:
    groups, subjects, free = recordings(data), data.subjects, _matchable(data, test_people)
    if not can_split_by_person(data, test_people):
        raise GaitzooError(
            f"Splitting by person needs {PEOPLE_A_SIDE} people on each side with two walks or "
            "more; "
            f"there are {len(free)} to share out. Use the split 'walks'."
        )
    shuffled = [free[index] for index in rng.permutation(len(free))]
    share = max(PEOPLE_A_SIDE, round(0.15 * len(free)))
    held = min(share, 200)
    if test_people is None:
        test_people = shuffled[held : held + share]
    side_of = dict.fromkeys(shuffled[:held], VALIDATION) | dict.fromkeys(test_people, TEST)
    sides = np.array([side_of.get(subject, TRAIN) for subject in subjects])
    return np.where(
        sides == sides[groups], sides, -1
    )  # a copy filed under somebody else is left out
