"""Reading OpenPose's and AlphaPose's JSON, and arrays, into numbered detections."""

import json
import re
from pathlib import Path
from typing import Any

import numpy as np

from gaitzoo.support.errors import UnusableWalkError
from gaitzoo.support.files import natural_key
from gaitzoo.walks.files import check_length, files_in, read_array
from gaitzoo.walks.walk import Source

MAX_JSON_BYTES = 256 * 2**20
Detection = tuple[str, Any]  # the frame's name, and one person's flat x, y, confidence


def read_detections(source: Source) -> tuple[np.ndarray, np.ndarray, list[str]]:
    """Frame numbers (detections,), joints (detections, joints, 3), and unreadable files."""
    unreadable: list[str] = []
    if isinstance(source, Path) and source.is_dir():
        paths = files_in(source, (".json",))
        check_length(len(paths))
        found = []
        for path in map(Path, paths):
            try:
                found += _read_file(path)
            except UnusableWalkError as error:
                unreadable.append(str(error))
    elif isinstance(source, Path) and source.suffix.lower() == ".json":
        found = _read_file(source)
    else:
        array = read_array(source)
        check_length(len(array))
        return np.arange(len(array)), _with_confidence(array), unreadable
    if not found:
        raise UnusableWalkError(unreadable[0] if unreadable else "nobody was detected in it")
    if len({values.shape for _, values in found}) > 1:
        raise UnusableWalkError("its frames differ in their number of joints; use one pose model")
    numbers = frame_numbers([name for name, _ in found])
    return numbers, _with_confidence(np.stack([values for _, values in found])), unreadable


def frame_numbers(names: list[str]) -> np.ndarray:
    """Each name's frame number: the last number that varies, so that gaps are kept."""
    distinct = sorted(set(names), key=natural_key)
    digits = [re.findall(r"[0-9]{1,15}", name) for name in distinct]
    varying = [column for column in zip(*digits, strict=False) if len(set(column)) == len(distinct)]
    counted = np.array([int(number) for number in varying[-1]] if varying else [])
    steps = np.diff(counted)
    if len(steps) and steps.min() > 0:
        numbers = np.rint((counted - counted[0]) / np.sort(steps)[(len(steps) - 1) // 2]).astype(
            int
        )
        numbers = np.concatenate([[0], np.maximum(np.diff(numbers), 1).cumsum()])
    else:
        numbers = np.arange(len(distinct))
    check_length(len(distinct))
    lookup = dict(zip(distinct, numbers.tolist(), strict=True))
    return np.array([lookup[name] for name in names])


def _with_confidence(array: np.ndarray) -> np.ndarray:
    """Float32 x, y and confidence, with all three 0 for a missing joint."""
    joints = np.ones((*array.shape[:2], 3), np.float32)
    joints[..., :2] = array[..., :2]
    if array.shape[2] == 3 and not (array[..., 2] < 0).any() and array[..., 2].any():
        joints[..., 2] = array[..., 2]  # a third value that goes negative is a depth
    missing = ~np.isfinite(joints).all(axis=2) | (joints[..., :2] == 0).all(axis=2)
    joints[missing | (joints[..., 2] < 0.05)] = 0
    return joints


def _read_file(path: Path) -> list[Detection]:
    try:
        if path.stat().st_size > MAX_JSON_BYTES:
            raise ValueError(f"over the limit of {MAX_JSON_BYTES >> 20} MiB")
        content = json.loads(path.read_bytes())
        if isinstance(content, list):
            found = [(str(item["image_id"]), item["keypoints"]) for item in content]
        else:
            frames = {path.name: content} if "people" in content else content
            found = [
                (name, person.get("pose_keypoints_2d") or person["pose_keypoints"])
                for name, frame in frames.items()
                for person in frame["people"]
            ]
        return [(name, np.array(values, np.float32).reshape(-1, 3)) for name, values in found]
    except (OSError, ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        cause = f"{error} is missing" if isinstance(error, KeyError) else error
        raise UnusableWalkError(f"{path} is not OpenPose or AlphaPose JSON ({cause})") from error
