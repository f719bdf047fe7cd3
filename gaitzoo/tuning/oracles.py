"""The searches, as KerasTuner oracles."""

from typing import Any

import keras_tuner
from keras_tuner import oracles

from gaitzoo.support.errors import unknown
from gaitzoo.tuning.space import Space, one_at_a_time

SEARCHES = ("one_at_a_time", "grid", "random", "bayesian", "hyperband")
SAMPLED_TRIALS = 20  # for the random and Bayesian searches, unless told
OBJECTIVE = "merit"


class OneAtATimeOracle(keras_tuner.Oracle):
    def __init__(self, space: Space, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self._planned = one_at_a_time(space)

    def populate_space(self, trial_id: str) -> dict[str, Any]:
        if len(self.trials) >= len(self._planned):
            return {"status": "STOPPED", "values": None}
        return {"status": "RUNNING", "values": self._planned[len(self.trials)]}


def make_oracle(
    search: str,
    space: Space,
    hp: keras_tuner.HyperParameters,
    max_trials: int | None,
    epochs: int,
    seed: int,
) -> keras_tuner.Oracle:
    # KerasTuner takes a seed of 0 for none.
    common = {
        "objective": keras_tuner.Objective(OBJECTIVE, "max"),
        "hyperparameters": hp,
        "seed": seed + 1,
    }
    if search == "one_at_a_time":
        oracle = OneAtATimeOracle(space, **common)
    elif search == "grid":
        oracle = oracles.GridSearchOracle(**common)
    elif search == "random":
        oracle = oracles.RandomSearchOracle(max_trials=SAMPLED_TRIALS, **common)
    elif search == "bayesian":
        oracle = oracles.BayesianOptimizationOracle(
            max_trials=SAMPLED_TRIALS, num_initial_points=len(space) + 1, **common
        )
    elif search == "hyperband":
        oracle = oracles.HyperbandOracle(max_epochs=epochs, **common)
    else:
        raise unknown("search", search, SEARCHES)
    oracle.max_trials = max_trials or oracle.max_trials
    return oracle
