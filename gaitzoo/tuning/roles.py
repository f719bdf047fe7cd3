"""This process's part in a study that is spread over KerasTuner's chief and workers."""

import os

from gaitzoo.support.errors import GaitzooError

VARIABLES = ("KERASTUNER_TUNER_ID", "KERASTUNER_ORACLE_IP", "KERASTUNER_ORACLE_PORT")


def tuner_id() -> str | None:
    """None for a study in one process."""
    if VARIABLES[1] not in os.environ:
        return None
    if not all(os.environ.get(name) for name in VARIABLES):
        raise GaitzooError(f"To spread a study, set all of {', '.join(VARIABLES)}.")
    return os.environ[VARIABLES[0]]


def is_chief() -> bool:
    return "chief" in (tuner_id() or "")


def is_worker() -> bool:
    return tuner_id() is not None and not is_chief()
