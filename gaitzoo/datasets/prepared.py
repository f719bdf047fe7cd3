"""Model inputs for a whole dataset: made once, cached on disk, and memory-mapped."""

import hashlib
import os
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

import numpy as np

from gaitzoo.datasets.parallel import each_walk
from gaitzoo.datasets.videos import walk_samples
from gaitzoo.support.files import (
    atomic,
    cache_entry,
    code_digest,
    read_json,
    short_hash,
    stamp,
    write_json,
)
from gaitzoo.walks.recipes import InputRecipe, Samples
from gaitzoo.walks.walk import Source, Walk


@dataclass(frozen=True)
class Prepared:
    """`prepared[i]` holds the images, or the frames, of `walks[i]`."""

    recipe: InputRecipe
    walks: list[Walk]
    items: np.ndarray
    spans: np.ndarray  # (walks, 2): each walk's start and end in `items`
    digests: list[str]
    frames: list[int]
    skipped: dict[str, str] = field(default_factory=dict)
    dropped: dict[str, int] = field(default_factory=dict)
    unreadable: list[str] = field(default_factory=list)
    # For a recipe of both: each walk's keypoints, by where its silhouettes start in `items`.
    keypoints: dict[int, np.ndarray] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.walks)

    def __getitem__(self, index: int) -> np.ndarray:
        start, end = self.spans[index]
        return self.items[start:end]

    def inputs(self, index: int) -> list[np.ndarray]:
        """A walk's items for each input of the model."""
        paired = [self.keypoints[self.spans[index, 0]]] if self.recipe.kind == "both" else []
        return [self[index], *paired]

    @property
    def subjects(self) -> np.ndarray:
        return np.array([walk.subject for walk in self.walks], dtype=object)

    def select(self, indices: Sequence[int] | np.ndarray) -> "Prepared":
        return replace(
            self,
            walks=[self.walks[index] for index in indices],
            spans=self.spans[np.asarray(indices, int)],
            digests=[self.digests[index] for index in indices],
            frames=[self.frames[index] for index in indices],
        )

    def joined(self, other: "Prepared") -> "Prepared":
        """This selection and another of the same data."""
        return replace(
            self,
            walks=self.walks + other.walks,
            spans=np.concatenate([self.spans, other.spans]),
            digests=self.digests + other.digests,
            frames=self.frames + other.frames,
        )

    def rows(self) -> tuple[np.ndarray, np.ndarray]:
        """The place in `items` of every image, and the index of its walk."""
        counts = self.spans[:, 1] - self.spans[:, 0]
        owners = np.repeat(np.arange(len(self)), counts)
        return np.arange(len(owners)) + (self.spans[:, 1] - counts.cumsum())[owners], owners

    def by_image(self) -> "Prepared":
        """The same data with each cycle's image as an entry of its own."""
        rows, owners = self.rows()
        return replace(self.select(owners), spans=np.stack([rows, rows + 1], axis=1))

    def summary(self) -> str | None:
        return skipped_line(self.dropped, self.unreadable, self.skipped)


def skipped_line(
    dropped: dict[str, int], unreadable: list[str], skipped: dict[str, str]
) -> str | None:
    """One line on what was left out, if anything was."""
    counts = {**dropped, "unreadable": len(unreadable)}
    parts = [f"{count:,} {cause} frames" for cause, count in counts.items() if count]
    if unreadable:
        parts[-1] += f" (first: {unreadable[0]})"
    if skipped:
        name, reason = next(iter(skipped.items()))
        parts.append(f"{len(skipped):,} walks or files (first: {name}: {reason})")
    return f"Skipped {', '.join(parts)}." if parts else None


def prepare(walks: Sequence[Walk], recipe: InputRecipe, origin: str) -> Prepared:
    """Apply the recipe to every walk, or reopen the result of having done so.

    The cache's key covers each file's size and times, the recipe and the code that applies it.
    """
    slot = short_hash(origin, recipe.model_dump(exclude={"window"}))
    with cache_entry("prepared", slot, _version(walks, recipe)) as folder:
        if not folder.exists():
            with atomic(folder) as scratch:
                _write(scratch, walks, recipe)
        index = read_json(folder / "index.json")
        items = _mapped(folder / "items.bin", sum(index["counts"]), recipe)
        lengths = index["keypoint_counts"]
        joints = _mapped(folder / "keypoints.bin", sum(lengths), recipe.but(kind="keypoints"))
    spans = _spans(index["counts"])
    return Prepared(
        recipe,
        [walks[place] for place in index["kept"]],
        items,
        spans,
        **{key: index[key] for key in ("digests", "frames", "skipped", "dropped", "unreadable")},
        keypoints=_by_start(spans, [joints[start:end] for start, end in _spans(lengths)]),
    )


def _mapped(path: Path, count: int, recipe: InputRecipe) -> np.ndarray:
    shape = (count, *recipe.item_shape)
    if not count:
        return np.empty(shape, recipe.dtype)
    return np.memmap(path, recipe.dtype, "r", shape=shape).view(np.ndarray)


def _by_start(spans: np.ndarray, keypoints: list[np.ndarray]) -> dict[int, np.ndarray]:
    return dict(zip(spans[:, 0].tolist(), keypoints, strict=False))


def _spans(counts: list[int]) -> np.ndarray:
    ends = np.cumsum(counts, dtype=int)
    return np.stack([ends - np.array(counts, int), ends], axis=1)


def prepare_in_memory(
    walks: Sequence[Walk], recipe: InputRecipe
) -> tuple[Prepared | None, dict[int, str]]:
    """The usable walks, prepared without leaving a trace on disk, and why each other one is not."""
    results = list(each_walk(partial(walk_samples, recipe, False), walks))
    reasons = {place: result for place, result in enumerate(results) if isinstance(result, str)}
    usable = [result for result in results if isinstance(result, Samples)]
    if not usable:
        return None, reasons
    spans = _spans([len(samples.items) for samples in usable])
    prepared = Prepared(
        recipe,
        [walk for place, walk in enumerate(walks) if place not in reasons],
        np.concatenate([samples.items for samples in usable]),
        spans,
        [samples.digest for samples in usable],
        [samples.frames for samples in usable],
        dropped=sum((samples.dropped for samples in usable), Counter()),
        unreadable=[path for samples in usable for path in samples.unreadable],
        keypoints=_by_start(spans, [s.keypoints for s in usable if s.keypoints is not None]),
    )
    return prepared, reasons


def _write(folder: Path, walks: Sequence[Walk], recipe: InputRecipe) -> None:
    folder.mkdir()
    kept, counts, digests, frames, unreadable, lengths = [], [], [], [], [], []
    skipped: dict[str, str] = {}
    dropped: Counter[str] = Counter()
    with (folder / "items.bin").open("wb") as file, (folder / "keypoints.bin").open("wb") as joints:
        for place, result in enumerate(each_walk(partial(walk_samples, recipe, True), walks)):
            if isinstance(result, str):
                skipped[walks[place].name] = result
                continue
            file.write(result.items.tobytes())
            if result.keypoints is not None:
                joints.write(result.keypoints.tobytes())
                lengths.append(len(result.keypoints))
            kept.append(place)
            counts.append(len(result.items))
            digests.append(result.digest)
            frames.append(result.frames)
            dropped += result.dropped
            unreadable += result.unreadable
    notes = {"skipped": skipped, "dropped": dropped, "unreadable": unreadable}
    sizes = {"counts": counts, "keypoint_counts": lengths, "frames": frames}
    write_json(folder / "index.json", {"kept": kept, "digests": digests, **sizes, **notes})


def _version(walks: Sequence[Walk], recipe: InputRecipe) -> str:
    digest = hashlib.sha256(code_digest("walks", "video").encode())
    for walk in walks:
        kinds = walk.sources if recipe.kind == "both" else [recipe.source_kind(walk)]
        states = [_state(walk.sources[kind]) if kind else list(walk.sources) for kind in kinds]
        digest.update(ascii((walk.name, states)).encode())
    return digest.hexdigest()[:20]


def _state(source: Source) -> object:
    if isinstance(source, np.ndarray):
        return source.shape, hashlib.sha256(np.ascontiguousarray(source).data).hexdigest()
    if not isinstance(source, Path):
        return source, code_digest("simulation")
    if not source.is_dir():
        return str(source), stamp(source)
    with os.scandir(source) as entries:
        return str(source), sorted((e.name, stamp(e.path)) for e in entries if e.is_file())
