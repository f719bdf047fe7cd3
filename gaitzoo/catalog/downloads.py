"""Pinned ImageNet weights, downloaded once and verified."""

import hashlib
import json
import os
import re
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load_file

from gaitzoo.catalog.checkpoint import write_tensors
from gaitzoo.catalog.manifest import read_manifest
from gaitzoo.support.errors import GaitzooError
from gaitzoo.support.files import StrPath, cache_entry
from gaitzoo.support.progress import log, track

CHUNK = 4 * 2**20
MAX_HEADER = 2**20


def download(name: str, file: StrPath | None = None) -> dict[str, np.ndarray]:
    """The tensors that the manifest names, under torchvision's names, verified and cached.

    They come from `file`, a copy of the pinned file, or else by byte range from the hub.
    """
    source = {**read_manifest()["downloads"][name], "name": name}
    with cache_entry("downloads", name, source["sha256"][:20]) as path:
        if file is None and (cached := _intact(path, source["sha256"])):
            return cached
        tensors = _from_file(Path(file), source) if file is not None else _from_hub(source)
        if checksum(tensors) != source["sha256"]:
            raise GaitzooError(
                f"{file or 'The download'} does not match the pinned checksum. {_remedy(source)}"
            )
        write_tensors(path, tensors)
    return tensors


def checksum(tensors: dict[str, np.ndarray]) -> str:
    digest = hashlib.sha256()
    for name in sorted(tensors):
        digest.update(f"{name}{tensors[name].shape}".encode())
        digest.update(tensors[name].data)
    return digest.hexdigest()


def _intact(path: Path, expected: str) -> dict[str, np.ndarray] | None:
    try:
        tensors = load_file(path)
    except (FileNotFoundError, SafetensorError):
        return None
    return tensors if checksum(tensors) == expected else None


def _remedy(source: dict[str, Any]) -> str:
    url = f"https://huggingface.co/{source['repository']}/resolve/{source['revision']}/{source['file']}"
    return (
        f"Try again, or get {url} another way and run: gaitzoo fetch {source['name']} --file "
        f"{source['file']}"
    )


def _from_file(path: Path, source: dict[str, Any]) -> dict[str, np.ndarray]:
    try:
        with path.open("rb") as file:
            return _read_tensors(file, source["tensors"])
    except (OSError, ValueError, LookupError, TypeError, AttributeError) as error:
        raise GaitzooError(
            f"{path} is not {source['name']} as safetensors ({error}). {_remedy(source)}"
        ) from error


def _from_hub(source: dict[str, Any]) -> dict[str, np.ndarray]:
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    from huggingface_hub import HfFileSystem

    log.info(
        f"Downloading {source['name']}'s ImageNet weights ({source['bytes'] / 1e6:.0f} MB) from "
        "huggingface.co, once."
    )
    try:
        location = f"{source['repository']}@{source['revision']}/{source['file']}"
        with HfFileSystem(token=False).open(location, "rb", cache_type="none") as file:
            return _read_tensors(file, source["tensors"])
    except Exception as error:  # the client, its transport and the file system each have their own
        cause = str(error).strip().split("\n")[0] or type(error).__name__
        raise GaitzooError(
            f"{source['name']}'s ImageNet weights could not be downloaded: {cause}. "
            f"{_remedy(source)}"
        ) from error


def _read_tensors(file: BinaryIO, pattern: str) -> dict[str, np.ndarray]:
    """Read only the stretch of a safetensors file that holds the wanted float32 tensors."""
    length = int.from_bytes(file.read(8), "little")
    if length > MAX_HEADER:
        raise ValueError("it has no safetensors header")
    header = {k: v for k, v in json.loads(file.read(length)).items() if re.fullmatch(pattern, k)}
    offsets = [offset for entry in header.values() for offset in entry["data_offsets"]]
    start, end = min(offsets), max(offsets)
    file.seek(8 + length + start)
    places = range(start, end, CHUNK)
    data = b"".join(
        file.read(min(CHUNK, end - at)) for at in track(places, "Downloading", len(places))
    )
    return {
        name: np.frombuffer(
            data, "<f4", int(np.prod(entry["shape"])), entry["data_offsets"][0] - start
        ).reshape(entry["shape"])
        for name, entry in header.items()
    }
