"""The one format of shipped weights and of runs: a JSON record beside a safetensors file."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load_file, save

from gaitzoo.catalog.config import ModelConfig, Strict, validated
from gaitzoo.support.errors import GaitzooError
from gaitzoo.support.files import atomic, read_versioned, sha256, write_json

FORMAT = 1
RECORD_FILE = "checkpoint.json"
WEIGHTS_FILE = "weights.safetensors"


class Record(Strict):
    """A run carries its config and Keras graph, so it opens whatever becomes of the zoo.

    A shipped checkpoint has neither: its config and its builder are the zoo's.
    """

    format: int = FORMAT
    model: str
    config: ModelConfig | None = None
    graph: dict[str, Any] | None = None
    subjects: list[str] | None = None
    sha256: str = ""


def write_tensors(
    path: Path, tensors: dict[str, np.ndarray], metadata: dict[str, str] | None = None
) -> None:
    with atomic(path) as scratch:
        scratch.write_bytes(
            save({key: np.asarray(value, order="C") for key, value in tensors.items()}, metadata)
        )


@dataclass(frozen=True)
class Checkpoint:
    folder: Path
    record: Record

    @classmethod
    def open(cls, folder: Path) -> "Checkpoint":
        if not (folder / RECORD_FILE).is_file():
            raise GaitzooError(
                f"{folder} is not a finished run: it has no {RECORD_FILE}. "
                "If its training was interrupted, give the same command again."
            )
        content = read_versioned(folder / RECORD_FILE, FORMAT)
        return cls(folder, validated(Record, content, f"key in {folder / RECORD_FILE}"))

    @classmethod
    def write(cls, folder: Path, record: Record, tensors: dict[str, np.ndarray]) -> "Checkpoint":
        write_tensors(folder / WEIGHTS_FILE, tensors)
        record = record.model_copy(update={"sha256": sha256(folder / WEIGHTS_FILE)})
        write_json(folder / RECORD_FILE, record.model_dump(mode="json"))
        return cls(folder, record)

    @property
    def origin(self) -> str:
        """What scores call these weights."""
        return f"{'run' if self.record.graph else 'pretrained'} {self.record.sha256[:12]}"

    def tensors(self) -> dict[str, np.ndarray]:
        path = self.folder / WEIGHTS_FILE
        try:
            if sha256(path) != self.record.sha256:
                raise SafetensorError(f"it does not match the checksum in {RECORD_FILE}")
            return load_file(path)
        except (OSError, SafetensorError) as error:
            raise GaitzooError(
                f"{path} cannot be used: {error}. Copy the run again, or train it again."
            ) from error
