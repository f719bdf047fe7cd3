"""Writing videos out as silhouettes and keypoints, in a layout that is itself a dataset."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from gaitzoo.datasets.parallel import each_walk
from gaitzoo.datasets.scan import OVERLAY_ENDING
from gaitzoo.support.errors import GaitzooError
from gaitzoo.support.files import atomic, natural_key
from gaitzoo.video.overlay import write_overlay
from gaitzoo.video.passes import Pass
from gaitzoo.video.walkers import find_walkers
from gaitzoo.walks.files import VIDEOS, is_litter
from gaitzoo.walks.walk import Walk


def list_videos(given: Sequence[Path]) -> dict[str, Path]:
    """Each video by the name of its output. Those found in a folder keep their path below it."""
    found: list[tuple[Path, Path]] = []
    for path in dict.fromkeys(given):
        if path.is_dir():
            inside = [
                each.relative_to(path)
                for each in path.rglob("*")
                if each.suffix.lower() in VIDEOS and not each.name.endswith(OVERLAY_ENDING)
            ]
            inside = [each for each in inside if not any(map(is_litter, each.parts))]
            if not inside:
                raise GaitzooError(f"{path} holds no video. Name videos, or a folder of them.")
            inside.sort(key=lambda each: natural_key(str(each)))
            found += [(each, path / each) for each in inside]
        elif not path.exists():
            raise GaitzooError(f"{path} does not exist. Check the path.")
        else:  # ana/1.mp4 and bo/1.mp4 keep their folders
            shared = len({each.absolute().parent for each in given if not each.is_dir()}) == 1
            found.append((Path("" if shared else path.resolve().parent.name, path.name), path))
    named: dict[str, Path] = {}
    taken: set[str] = set()
    for relative, path in found:
        name = relative.with_suffix("").as_posix()
        while name.casefold() in taken:
            name += "+"
        taken.add(name.casefold())
        named[name] = path
    return named


def extract_videos(
    videos: dict[str, Path], out: Path, method: str, background: Path | None, overlay: bool
) -> list[dict[str, Any]]:
    """Each pass appears whole or not at all."""
    walks = [Walk(name, {"video": path}) for name, path in videos.items()]
    results = each_walk(partial(_extract, out, method, background, overlay), walks)
    return [
        {"video": str(path), "passes": [], "overlay": None, "reason": f"{path}: {result}."}
        if isinstance(result, str)
        else {"video": str(path), **result}
        for path, result in zip(videos.values(), results, strict=True)
    ]


def _extract(
    out: Path, method: str, background: Path | None, overlay: bool, walk: Walk
) -> dict[str, Any]:
    video = walk.sources["video"]
    assert isinstance(video, Path)
    walkers = find_walkers(video, method, background)
    passes = []
    for place, walker in enumerate(walkers, 1):
        for number, own in enumerate(walker.passes, 1):
            name = walk.name + f"-walker{place}" * (len(walkers) > 1)
            name += f"-pass{number}" * (len(walker.passes) > 1)
            times = {"start": round(own.start, 3), "end": round(own.end, 3)}
            passes.append({"walker": place, **times, **_write_pass(own, out / name)})
    shown = out / f"{walk.name}{OVERLAY_ENDING}"
    if overlay:
        with atomic(shown) as scratch:
            write_overlay(video, walkers, scratch)
    return {"passes": passes, "overlay": str(shown) if overlay else None}


def _write_pass(own: Pass, folder: Path) -> dict[str, Any]:
    sources = {kind: np.asarray(source) for kind, source in own.sources().items()}
    joints = Path(f"{folder}.npy") if "keypoints" in sources else None
    if joints:
        with atomic(joints) as scratch, scratch.open("wb") as file:
            np.save(file, sources["keypoints"])
    with atomic(folder) as scratch:
        scratch.mkdir()
        for seen, frame in zip(own.sightings, sources["silhouettes"], strict=True):
            number = seen.number - own.sightings[0].number  # its row in the keypoints
            (scratch / f"{number:04d}.png").write_bytes(cv2.imencode(".png", frame)[1].tobytes())
    return {
        "frames": len(own.sightings),
        "silhouettes": str(folder),
        "keypoints": joints and str(joints),
    }
