"""A converted model: its file in the cache, and running it without Keras."""

import zipfile
from concurrent.futures import ThreadPoolExecutor
from functools import reduce
from pathlib import Path
from typing import Any

import numpy as np

from gaitzoo.support.cores import thread_count
from gaitzoo.support.files import atomic
from gaitzoo.support.litert import MAX_THREADS, LiteModel

_ROUNDING = ("fp16_storage", "fp16_packed", "fp16_arithmetic", "bf16_storage", "bf16_packed")


class Converted:
    """A LiteRT model. If it was cut at its sets, the layers for one frame run before it."""

    def __init__(self, name: str, parts: dict[str, bytes]) -> None:
        self.name = name
        self._model = LiteModel(parts["litert"])
        self._frames = _PerFrame(parts["graph"], parts["weights"]) if "graph" in parts else None

    def predict_on_batch(self, x: Any) -> np.ndarray:
        if self._frames:
            x = tuple(map(np.stack, zip(*map(self._frames.maxima, x), strict=True)))
        return self._model(x if isinstance(x, tuple) else [x])[0]


class _PerFrame:
    def __init__(self, graph: bytes, weights: bytes) -> None:
        import ncnn

        self._net, self._matrix = ncnn.Net(), ncnn.Mat
        self._net.opt.num_threads = 1  # a thread for each share of the frames is faster
        for option in _ROUNDING:
            setattr(self._net.opt, f"use_{option}", False)
        self._net.load_param_mem(graph.decode())
        self._net.load_model_mem(weights)
        self._sets = [blob.name for blob in self._net.blobs() if blob.name.startswith("set")]

    def maxima(self, frames: np.ndarray) -> list[np.ndarray]:
        """For each set, the (h, w, c) maximum over (frames, h, w, c)."""
        planes = np.ascontiguousarray(frames.transpose(0, 3, 1, 2), np.float32)
        shares = np.array_split(planes, min(thread_count(), MAX_THREADS, len(planes)))
        with ThreadPoolExecutor(len(shares)) as pool:
            found = pool.map(lambda share: reduce(_larger, map(self._one, share)), shares)
            return [each.transpose(1, 2, 0) for each in reduce(_larger, found)]

    def _one(self, frame: np.ndarray) -> list[np.ndarray]:
        with self._net.create_extractor() as extractor:
            extractor.input("frame", self._matrix(frame).clone())
            results = [extractor.extract(name) for name in self._sets]
        if any(failed for failed, _ in results):
            raise MemoryError
        return [np.array(values) for _, values in results]


def _larger(first: list[np.ndarray], second: list[np.ndarray]) -> list[np.ndarray]:
    return [np.maximum(own, other, out=own) for own, other in zip(first, second, strict=True)]


def write_converted(path: Path, parts: dict[str, bytes]) -> None:
    with atomic(path) as scratch, zipfile.ZipFile(scratch, "w") as archive:
        for name, content in parts.items():
            archive.writestr(name, content)


def read_converted(path: Path, name: str) -> Converted | None:
    """None if the file is absent, or fails its checksums."""
    try:
        with zipfile.ZipFile(path) as archive:
            parts = {member: archive.read(member) for member in archive.namelist()}
    except (FileNotFoundError, zipfile.BadZipFile):
        return None
    return Converted(name, parts)
