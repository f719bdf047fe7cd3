"""The record of a walk that a user names or hands over."""

import os
from contextlib import suppress
from pathlib import Path

import numpy as np

from gaitzoo.support.errors import GaitzooError, UnusableWalkError
from gaitzoo.support.files import StrPath
from gaitzoo.walks.files import array_kind, path_kind
from gaitzoo.walks.walk import Kind, Source, Walk

WalkLike = Walk | StrPath | np.ndarray | dict[str, StrPath | np.ndarray]


def name_of(given: WalkLike) -> str:
    if isinstance(given, Walk):
        return given.name
    if isinstance(given, dict) and given:
        return " with ".join(map(name_of, given.values()))
    if isinstance(given, np.ndarray):
        return "the array"
    if isinstance(given, str | os.PathLike):
        return os.fspath(given)
    raise GaitzooError(
        "A walk is a path, a NumPy array, or a dict of silhouettes and keypoints; "
        f"received {type(given).__name__}."
    )


def as_walk(given: WalkLike) -> Walk:
    """A folder of frames brings along the keypoint file of the same name beside it."""
    name = name_of(given)
    if isinstance(given, Walk):
        return given
    if isinstance(given, dict):
        sources = dict(next(iter(as_walk(each).sources.items())) for each in given.values())
        if list(sources) != list(given):
            raise GaitzooError(f"{name}: the keys must say what these are, {list(sources)}.")
        return Walk(name, sources)
    try:
        if isinstance(given, np.ndarray):
            return Walk(name, {array_kind(given): given})
        path = Path(given).expanduser()
        kind = path_kind(path)
    except UnusableWalkError as error:
        raise UnusableWalkError(f"{name}: {error}.") from error
    return Walk(name, {kind: path, **(_keypoints_beside(path) if kind == "silhouettes" else {})})


def _keypoints_beside(path: Path) -> dict[Kind, Source]:
    stem = path if path.is_dir() else path.with_suffix("")
    for ending in (".npy", ".json", "_keypoints.npy", "_keypoints.json"):
        with suppress(UnusableWalkError):
            if path_kind(beside := Path(f"{stem}{ending}")) == "keypoints":
                return {"keypoints": beside}
    return {}
