"""The mark of an expanded dataset: a file beside its folders that says which walks are generated.

It also keeps the labels and the layout of the source, so that its protocol still applies.
"""

from dataclasses import replace
from pathlib import Path
from typing import Any

from gaitzoo.support.errors import GaitzooError
from gaitzoo.support.files import read_versioned, write_json
from gaitzoo.walks.walk import Kind, Source, Walk

EXPANDED_MARK = "generated.json"
FORMAT = 1
_LABELS = ("subject", "take", "condition", "view", "number", "generated_from")


def write_mark(folder: Path, walks: list[Walk], layout: str, generator: str) -> None:
    labels = {walk.name: {label: getattr(walk, label) for label in _LABELS} for walk in walks}
    write_json(
        folder / EXPANDED_MARK,
        {"format": FORMAT, "generator": generator, "layout": layout, "walks": labels},
    )


def apply_mark(path: Path, prefix: str, walks: list[Walk]) -> tuple[str, list[Walk]]:
    """The source's layout, and the walks found under `prefix` with the labels of the mark."""
    mark: dict[str, Any] = read_versioned(path, FORMAT)
    try:
        labels = {
            prefix + name: {label: own[label] for label in _LABELS}
            for name, own in mark["walks"].items()
        }
        for own in labels.values():
            own["generated_from"] = own["generated_from"] and prefix + own["generated_from"]
        walks = [replace(walk, **labels.get(walk.name, {})) for walk in walks]
        return str(mark["layout"]), _with_shared_keypoints(walks)
    except (KeyError, TypeError, AttributeError) as error:
        raise GaitzooError(f"{path} is damaged ({error}). Expand the dataset again.") from error


def _with_shared_keypoints(walks: list[Walk]) -> list[Walk]:
    """A GAN turns only silhouettes, so a generated view has the keypoints of its source."""
    joints: dict[str | None, dict[Kind, Source]] = {
        walk.name: {kind: walk.sources[kind]}
        for kind in ("video", "keypoints")
        for walk in walks
        if kind in walk.sources
    }
    return [replace(w, sources=w.sources | joints.get(w.generated_from, {})) for w in walks]
