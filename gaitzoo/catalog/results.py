"""A run's record of its training: settings, history, split and scores."""

from pathlib import Path
from typing import Any

from gaitzoo.catalog.checkpoint import FORMAT
from gaitzoo.support.files import read_versioned, write_json

RESULTS_FILE = "results.json"
_NEEDED = ("history", "validation", "test", "seconds")


def write_results(folder: Path, results: dict[str, Any]) -> None:
    write_json(folder / RESULTS_FILE, {"format": FORMAT, **results})


def read_results(folder: Path) -> dict[str, Any]:
    return read_versioned(folder / RESULTS_FILE, FORMAT, *_NEEDED)


def headline(results: dict[str, Any]) -> dict[str, Any]:
    """A training's scores as flat values, for tables and JSON. None where a side is empty."""
    validation, test = results["validation"] or {}, results["test"] or {}
    return {
        "val_accuracy": validation.get("accuracy"),
        "val_loss": validation.get("loss"),
        "test_accuracy": test.get("accuracy"),
        "test_interval": test.get("interval"),
        "test_loss": test.get("loss"),
        "test_count": test.get("count", 0),
        "epochs": len(results["history"]),
        "seconds": results["seconds"],
    }
