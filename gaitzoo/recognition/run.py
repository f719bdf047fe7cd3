"""A run: a folder with a trained model and all that is needed to use it."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, overload

import numpy as np

from gaitzoo.catalog.checkpoint import Checkpoint
from gaitzoo.catalog.results import headline, read_results
from gaitzoo.recognition.engine import open_engine
from gaitzoo.recognition.inputs import check_top, read_given
from gaitzoo.support.errors import GaitzooError
from gaitzoo.support.files import StrPath
from gaitzoo.walks.given import WalkLike

if TYPE_CHECKING:
    import keras

REPORT_FILE = "report.html"


class Run:
    def __init__(self, folder: StrPath) -> None:
        self.folder = Path(folder).expanduser()
        self._checkpoint = Checkpoint.open(self.folder)

    def __fspath__(self) -> str:
        return str(self.folder)

    def __repr__(self) -> str:
        return f"Run({str(self.folder)!r})"

    @cached_property
    def results(self) -> dict[str, Any]:
        """Settings, history, the split, and validation and test scores."""
        return read_results(self.folder)

    @property
    def subjects(self) -> list[str] | None:
        """A classifier's people, in the order of its outputs."""
        return self._checkpoint.record.subjects

    @property
    def test_accuracy(self) -> float | None:
        """In percent: a classifier's accuracy, or else rank-1. None without test walks."""
        return headline(self.results)["test_accuracy"]

    @property
    def report(self) -> Path:
        return self.folder / REPORT_FILE

    @cached_property
    def model(self) -> "keras.Model":
        from gaitzoo.models.factory import load_model

        return load_model(self.folder).model()

    @overload
    def predict(self, walks: WalkLike, top: int = 5) -> dict[str, Any]: ...
    @overload
    def predict(self, walks: list[Any] | tuple[Any, ...], top: int = 5) -> list[dict[str, Any]]: ...
    def predict(self, walks: Any, top: int = 5) -> Any:
        """The `name`, `probability` and `top` `candidates` for a walk, or a list for a list.

        Among several walks, an unusable one gets no name and a `reason`, and the rest go on.
        """
        subjects, config = self.subjects, self._checkpoint.record.config
        if subjects is None or config is None:
            raise GaitzooError(
                f"{self.folder} gives embeddings, not names. Use embed or evaluate with it, "
                "or train with the objective classify."
            )
        check_top(top)
        given = read_given(walks)
        prepared = given.prepare(config.input, every=False)
        probabilities = open_engine(self.folder, classify=True).run(prepared)
        ranked = (_ranked(own, subjects, top) for own in probabilities)
        return given.answers(dict(zip(given.walks, ranked, strict=True)), probability=None)


def _ranked(probabilities: np.ndarray, subjects: Sequence[str], top: int) -> dict[str, Any]:
    order = np.argsort(-probabilities, kind="stable")[:top]
    candidates = [
        {"name": subjects[place], "probability": float(probabilities[place])} for place in order
    ]
    return {**candidates[0], "candidates": candidates}
