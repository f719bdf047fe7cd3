"""Whether the nearest person is near enough to be named.

Distances change with the model, the camera and the segmenter, so no fixed one will do. The
score is the distance to the nearest person as a share of the distance to the next few.
"""

import numpy as np

from gaitzoo.datasets.prepared import prepare_in_memory
from gaitzoo.evaluation.distances import distances
from gaitzoo.recognition.engine import Engine

THRESHOLD = 0.70
RIVALS = 4
COHORT = 48
REAL_TO_SIMULATED = 0.8  # real people at one camera lie this much closer together


def score(nearest: np.ndarray, spacing: float) -> float:
    """From the distances to the nearest people, in order; lower is surer.

    `spacing` counts as one more rival, and stands in for those that a small gallery lacks.
    """
    rivals = np.full(RIVALS + 1, spacing)
    known = nearest[1 : RIVALS + 1]
    rivals[: len(known)] = known
    # The close rivals weigh most: they are the ones that make a match doubtful.
    return float(nearest[0] * np.sqrt(np.mean(np.maximum(rivals, 1e-9) ** -2.0)))


def usual_spacing(engine: Engine) -> float:
    """How far this model puts a person from the most similar of some others, by simulation."""
    from gaitzoo.simulation.datasets import sample_walks

    prepared, _ = prepare_in_memory(sample_walks(COHORT, any_view=False), engine.recipe)
    assert prepared is not None
    embeddings = engine.run(prepared)
    apart = np.sort(distances(embeddings, embeddings), axis=1)
    return REAL_TO_SIMULATED * float(np.median(apart[:, 1]))
