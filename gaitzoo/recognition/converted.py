"""A converted model: its file in the cache, and running it without Keras."""

import zipfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import reduce
from pathlib import Path
from typing import Any

import numpy as np

from gaitzoo.support.cores import MAX_THREADS, capped_threads
from gaitzoo.support.files import atomic
from gaitzoo.support.litert import LiteModel

_ROUNDING = ("fp16_storage", "fp16_packed", "fp16_arithmetic", "bf16_storage", "bf16_packed")


class Converted:
    """A LiteRT model. If it was cut at its sets, the layers for one frame run before it."""

    def __init__(self, name: str, parts: dict[str, bytes]) -> None:
        self.name = name
        self._frames = _PerFrame(parts["graph"], parts["weights"]) if "graph" in parts else None
        # Little is left after the frames, and idle threads of LiteRT would spin through them.
        self._model = LiteModel(parts["litert"], 1 if self._frames else None)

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
        self._helpers = capped_threads() - 1
        self._pool = ThreadPoolExecutor(MAX_THREADS)

    def maxima(self, frames: np.ndarray) -> list[np.ndarray]:
        """For each set, the (h, w, c) maximum over (frames, h, w, c)."""
        coming = iter(list(np.ascontiguousarray(frames.transpose(0, 3, 1, 2), np.float32)))
        helpers = [self._pool.submit(self._maxima, coming) for _ in range(self._helpers)]
        shares = [self._maxima(coming), *(helper.result() for helper in helpers)]
        by_set = zip(*filter(None, shares), strict=True)
        return [reduce(np.maximum, each).transpose(1, 2, 0) for each in by_set]

    def _maxima(self, frames: Iterator[np.ndarray]) -> list[np.ndarray]:
        """Over the frames that this thread gets to first."""
        largest: list[np.ndarray] = []
        for frame in frames:
            extractor = self._net.create_extractor()
            extractor.input("frame", self._matrix(frame).clone())
            failures, results = zip(*map(extractor.extract, self._sets), strict=True)
            if any(failures):
                raise MemoryError
            largest = largest or [np.array(each) for each in results]
            for own, each in zip(largest, results, strict=True):
                np.maximum(own, np.asarray(each), out=own)
        return largest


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
