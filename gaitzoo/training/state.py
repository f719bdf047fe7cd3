"""All that is needed to carry on after a kill, in one file that is replaced whole."""

import json
import time
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import safe_open

from gaitzoo.catalog.checkpoint import write_tensors

SAVE_EVERY = 20.0  # seconds; the state of a large model takes longer to write than a quick epoch


@dataclass
class Progress:
    stage: int = 0
    epoch: int = 0  # finished in this stage
    waited: int = 0  # epochs since the last real improvement
    improved: bool = False  # in this stage
    best: dict[str, Any] | None = None  # the entry of the history whose weights are kept
    history: list[dict[str, Any]] = field(default_factory=list)
    seconds: float = 0.0


class StateFile:
    def __init__(self, path: Path | None) -> None:
        self.path = path
        self._saved = time.monotonic()

    def read(self) -> tuple[Progress, dict[str, list[np.ndarray]]]:
        if self.path is None or not self.path.exists():
            return Progress(), {}
        groups: dict[str, list[np.ndarray]] = {}
        with safe_open(self.path, "numpy") as file:
            for key in sorted(file.keys()):
                groups.setdefault(key.partition("/")[0], []).append(file.get_tensor(key))
            return Progress(**json.loads(file.metadata()["progress"])), groups

    def write_if_due(self, progress: Progress, **groups: Sequence[Any]) -> None:
        if self.path is not None and time.monotonic() - self._saved >= SAVE_EVERY:
            tensors = {
                f"{group}/{place:06d}": np.asarray(value)
                for group, values in groups.items()
                for place, value in enumerate(values)
            }
            write_tensors(self.path, tensors, {"progress": json.dumps(asdict(progress))})
            self._saved = time.monotonic()


def assign(variables: Sequence[Any], values: Sequence[np.ndarray]) -> None:
    for variable, value in zip(variables, values, strict=True):
        variable.assign(value)
