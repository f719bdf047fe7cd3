"""A video as a walk: the passes of its one walker, pooled."""

from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np

from gaitzoo.support.errors import UnusableWalkError
from gaitzoo.support.files import atomic, cache_entry, code_digest, sha256, short_hash, stamp
from gaitzoo.walks.recipes import InputRecipe, Samples
from gaitzoo.walks.walk import Kind, Walk

_KINDS: tuple[Kind, ...] = ("silhouettes", "keypoints")


def video_passes(walk: Walk) -> list[Walk]:
    """A walk of silhouettes and keypoints for each pass. Nothing is written to disk."""
    from gaitzoo.video.walkers import main_walker, pass_walks

    return pass_walks(walk, main_walker(_path(walk)))


def cached_passes(walk: Walk) -> list[Walk]:
    """The same from the cache, so that a dataset's videos are watched once for all models."""
    path = _path(walk)
    version = short_hash(stamp(path), code_digest("video", "walks"))
    with cache_entry("extracted", short_hash(str(path)), version) as entry:
        if entry.exists():
            with np.load(entry) as arrays:
                return [
                    replace(walk, sources={kind: arrays[f"{kind}{place}"] for kind in _KINDS})
                    for place in range(len(arrays) // len(_KINDS))
                ]
        passes = video_passes(walk)
        named = {f"{k}{i}": np.asarray(p.sources[k]) for i, p in enumerate(passes) for k in _KINDS}
        with atomic(entry) as scratch, scratch.open("wb") as file:
            np.savez_compressed(file, allow_pickle=False, **named)
    return passes


def walk_samples(recipe: InputRecipe, cached: bool, walk: Walk) -> Samples:
    """What a recipe makes of any walk. A video gives an image for each pass, or one sequence."""
    if recipe.source_kind(walk) != "video":
        return recipe.samples(walk)
    passes = (cached_passes if cached else video_passes)(walk)
    if own := {kind: walk.sources[kind] for kind in _KINDS if kind in walk.sources}:
        passes = [replace(walk, sources=passes[0].sources | own)]  # the video only fills in
    usable = []
    for each in passes:
        try:
            usable.append(recipe.samples(each))
        except UnusableWalkError:
            if each is passes[-1] and not usable:
                raise
    usable = usable[:1] if recipe.clip else usable
    skeletons = [each.keypoints for each in usable if each.keypoints is not None]
    return Samples(
        np.concatenate([each.items for each in usable]),
        sum(each.frames for each in usable),
        sha256(_path(walk))[:20],  # the pose model's last digits differ between processors
        sum((each.dropped for each in usable), Counter()),
        keypoints=np.concatenate(skeletons) if skeletons else None,
    )


def _path(walk: Walk) -> Path:
    source = walk.sources["video"]
    assert isinstance(source, Path)
    return source
