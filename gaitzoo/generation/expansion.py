"""Writing a dataset again, with generated views of its training people."""

import re
import shutil
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from gaitzoo.catalog.config import Settings
from gaitzoo.datasets.dataset import Dataset
from gaitzoo.datasets.expanded import write_mark
from gaitzoo.datasets.layouts import names_a_kind
from gaitzoo.datasets.prepared import Prepared
from gaitzoo.datasets.scan import SIMULATED_MARK
from gaitzoo.datasets.views import prepare_views
from gaitzoo.models.converter import Converter
from gaitzoo.models.factory import Loaded
from gaitzoo.support.files import atomic, natural_key, short_hash, write_json
from gaitzoo.support.progress import track
from gaitzoo.training.job import Options, check_generator_unseen, choose_split
from gaitzoo.walks.files import read_array
from gaitzoo.walks.walk import Walk


def expand_dataset(
    loaded: Loaded, data: Dataset, out: Path, views: Sequence[str] | None, options: Options
) -> dict[str, Any]:
    converter = loaded.converter()
    data = replace(data, walks=data.originals())
    split = choose_split(
        prepare_views(data, loaded.config.input), data, Settings(objective="adversarial"), options
    )
    check_generator_unseen(loaded, split)
    plan = _plan(split.train, converter, views)
    names = _Names()
    with atomic(out.resolve()) as folder:
        copies = {
            walk: _copy(walk, folder, names.of(walk, walk.take, walk.view))
            for walk in track(data, "Copying", len(data))
        }
        walks = list(copies.values())
        for place, view in track(plan, "Generating", len(plan)):
            source = copies[split.train.walks[place]]
            name = names.of(source, f"{source.take}-generated", view)
            images = split.train[place][..., 0]
            _write_images(
                folder / name,
                converter.convert(images, [view] * len(images)),
                split.train.recipe.is_sequence,
            )
            walks.append(replace(source, name=name, view=view, generated_from=source.name))
        write_mark(folder, walks, data.layout, f"{loaded.name} ({loaded.origin})")
        if data.simulated:
            write_json(folder / SIMULATED_MARK, {})
    expanded = sorted(set(split.train.subjects), key=natural_key)
    return {
        "data": str(out),
        "generator": loaded.name,
        "original": len(data),
        "generated": len(plan),
        "expanded_people": expanded,
    }


def _plan(
    train: Prepared, converter: Converter, views: Sequence[str] | None
) -> list[tuple[int, str]]:
    """Each take gets the wanted views that it lacks. One that lacks none gets them all again,
    each from another of its views."""
    takes = defaultdict(list)
    for place, walk in enumerate(train.walks):
        takes[walk.subject, walk.take].append(place)
    wanted = list(views or converter.views)
    plan = []
    for places in takes.values():
        filmed = {train.walks[place].view for place in places}
        for turn, view in enumerate([view for view in wanted if view not in filmed] or wanted):
            if sources := [place for place in places if train.walks[place].view != view]:
                plan.append((sources[turn % len(sources)], view))
    return plan


class _Names:
    """A person/take/view path for each walk that is safe, whatever its labels, and its alone."""

    def __init__(self) -> None:
        self._used: set[str] = set()

    def of(self, walk: Walk, take: str, view: str | None) -> str:
        person = _safe(walk.subject)
        person += "" if person == walk.subject else f"-{short_hash(walk.subject)[:6]}"
        take = _safe(take.removeprefix(f"{walk.subject}/"))
        while (name := f"{person}/{take}/{_safe(view or 'unknown')}").casefold() in self._used:
            take += "+"
        self._used.add(name.casefold())
        return name


def _safe(text: str) -> str:
    """A folder's name that leads nowhere else, and that the layout reader takes as it is."""
    name = re.sub(r"[^\w-]+", "_", text)[:60] or "_"
    return f"{name}+" if names_a_kind(name) else name


def _copy(walk: Walk, folder: Path, name: str) -> Walk:
    """Copy a walk's files unchanged, so that a run still knows those that it has seen."""
    (folder / name).parent.mkdir(parents=True, exist_ok=True)
    for kind, source in walk.sources.items():
        target = folder / (name + {"gei": "_gei", "keypoints": "_keypoints"}.get(kind, ""))
        if not isinstance(source, Path):
            np.save(f"{target}.npy", read_array(source))
        elif source.is_dir():
            target.mkdir(exist_ok=True)
            for file in source.iterdir():
                if file.is_file():
                    shutil.copyfile(file, target / file.name)
        else:
            shutil.copyfile(source, f"{target}{source.suffix}")
    return replace(walk, name=name)


def _write_images(path: Path, images: np.ndarray, as_frames: bool) -> None:
    (path if as_frames else path.parent).mkdir(parents=True, exist_ok=True)
    if not as_frames:
        Image.fromarray(images[0]).save(f"{path}_gei.png")
        return
    for number, image in enumerate(images, 1):
        Image.fromarray(np.where(image > 127, 255, 0).astype(np.uint8)).save(
            path / f"{number:04d}.png"
        )
