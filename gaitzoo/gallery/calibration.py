"""Choosing the threshold from a gallery's own people, or from strangers' walks."""

from typing import Any

import numpy as np

from gaitzoo.gallery import decision
from gaitzoo.gallery.index import Index
from gaitzoo.support.errors import GaitzooError

MIN_TRIALS = 20
MAX_TRIALS = 2000
MIN_PEOPLE = 5


def check_enough(index: Index, strangers: int | None) -> None:
    """`strangers` counts their walks, or is None if the enrolled are to play them."""
    people, walks = len(set(index.people.tolist())), len(index.people)
    if not people:
        raise GaitzooError("Nobody is enrolled. Enrol people first, and then calibrate.")
    if strangers is None and (people < MIN_PEOPLE or walks < MIN_TRIALS):
        raise GaitzooError(
            f"Calibrating needs {MIN_TRIALS} walks of {MIN_PEOPLE} enrolled people or more, and "
            f"there are {walks} of {people}. Enrol more, or name walks of strangers."
        )
    if strangers is not None and strangers < MIN_TRIALS:
        raise GaitzooError(
            f"Calibrating needs {MIN_TRIALS} walks of strangers or more; received {strangers}."
        )


def calibrate(index: Index, rate: float, strangers: np.ndarray | None) -> dict[str, Any]:
    """Each enrolled walk is tried twice: without itself, and without all of its person's walks,
    as a stranger. `strangers`, embeddings of people who are not enrolled, replace the second."""

    def decide(apart: np.ndarray) -> tuple[int, float]:
        people, nearest = index.nearest(apart, decision.RIVALS + 1)
        return people[0], decision.score(nearest, index.spacing)

    impostors = [] if strangers is None else [decide(index.distances(e))[1] for e in strangers]
    genuine = []
    for place in np.unique(np.linspace(0, len(index.people) - 1, MAX_TRIALS).astype(int)).tolist():
        apart, own = index.distances(index.embedding(place)), index.people == index.people[place]
        if strangers is None:
            impostors.append(decide(np.where(own, np.inf, apart))[1])
        if own.sum() > 1:
            apart[place] = np.inf
            person, score = decide(apart)
            genuine.append(score if person == index.people[place] else np.inf)
    # A new stranger falls below the k-th lowest of n scores with a chance of k / (n + 1).
    rank = max(int(rate * (len(impostors) + 1)), 1)
    threshold = max(sorted(impostors)[rank - 1], 1e-6)
    return {
        "threshold": threshold,
        "strangers_accepted": 100 * rank / (len(impostors) + 1),
        "stranger_trials": len(impostors),
        "enrolled_named": 100 * float(np.mean(np.array(genuine) < threshold)) if genuine else None,
        "enrolled_trials": len(genuine),
    }
