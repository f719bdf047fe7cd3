import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gaitzoo import GaitzooError
from gaitzoo.datasets.prepared import Prepared
from gaitzoo.datasets.splits import split_walks
from gaitzoo.walks.recipes import InputRecipe
from gaitzoo.walks.walk import Walk


def made_up(takes, views=2, copies=()):
    """A person for each count of takes; every walk has three cycles."""
    walks = [
        Walk(f"{person}/{take}/{view}", {}, str(person), str(take), view=str(view))
        for person, count in enumerate(takes)
        for take in range(count)
        for view in range(views)
    ]
    digests = [walk.name for walk in walks]
    for source, target in copies:
        digests[target % len(walks)] = digests[source % len(walks)]
    starts = 3 * np.arange(len(walks))
    spans = np.stack([starts, starts + 3], axis=1)
    return Prepared(
        InputRecipe(kind="gei"),
        walks,
        np.zeros((3 * len(walks), 1)),
        spans,
        digests,
        [30] * len(walks),
    )


def overlap(split, key):
    sides = [set(key(side)) for side in split.sides().values()]
    return sum(map(len, sides)) - len(set().union(*sides))


people = st.lists(st.integers(1, 12), min_size=2, max_size=9)
copies = st.lists(st.tuples(st.integers(0, 200), st.integers(0, 200)), max_size=4)


@given(people, copies, st.integers(0, 99))
def test_takes_and_copies_stay_on_one_side(takes, copied, seed):
    data = made_up(takes, copies=copied)
    split = split_walks(data, "walks", seed)
    assert sum(map(len, split.sides().values())) == len(data)
    assert overlap(split, lambda side: side.digests) == 0
    assert overlap(split, lambda side: [(walk.subject, walk.take) for walk in side.walks]) == 0


@given(people, st.integers(0, 99))
def test_everybody_trains(takes, seed):
    assert len(set(split_walks(made_up(takes), "walks", seed).train.subjects)) == len(takes)


@pytest.mark.parametrize("takes", [[10] * 10, [2] * 50])
def test_the_shares_are_80_10_10(takes):
    split = split_walks(made_up(takes, views=1), "walks", 0)
    assert [len(side) for side in split.sides().values()] == [80, 10, 10]


def test_the_seed_decides():
    data = made_up([10] * 5)
    tests = [split_walks(data, "walks", seed).test.digests for seed in (0, 0, 1)]
    assert tests[0] == tests[1] != tests[2]


def test_the_papers_split_divides_images_and_leaks():
    split = split_walks(made_up([10] * 5), "paper", 0)
    assert [len(side) for side in split.sides().values()] == [240, 30, 30]
    assert overlap(split, lambda side: side.digests) > 0


@given(
    st.lists(st.integers(3, 5), min_size=8, max_size=20),
    copies.map(lambda pairs: pairs[:1]),
    st.integers(0, 99),
)
def test_people_are_apart(takes, copied, seed):
    split = split_walks(made_up(takes, copies=copied), "people", seed)
    assert (
        overlap(split, lambda side: side.subjects) == overlap(split, lambda side: side.digests) == 0
    )
    assert all(len(set(side.subjects)) >= 2 for side in split.sides().values())


def test_a_protocol_fixes_the_test_people():
    assert set(split_walks(made_up([3] * 9), "people", 0, {"7", "8"}).test.subjects) == {"7", "8"}
    with pytest.raises(GaitzooError, match="Use the split 'walks'"):
        split_walks(made_up([3] * 3), "people", 0)
