"""Opening, inspecting, extracting and simulating datasets."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from gaitzoo.catalog.registry import zoo_config, zoo_names
from gaitzoo.datasets import dataset
from gaitzoo.datasets.prepared import prepare
from gaitzoo.datasets.splits import SIDES
from gaitzoo.support.errors import GaitzooError, UnusableWalkError, unknown
from gaitzoo.support.files import StrPath, check_new
from gaitzoo.walks.recipes import InputRecipe

if TYPE_CHECKING:
    import keras


class Dataset(dataset.Dataset):
    """Labelled walks. Iterating gives their records, which `embed` and `predict` accept."""

    def batches(
        self,
        model: "keras.Model",
        side: str = "train",
        *,
        split: str | None = None,
        seed: int = 0,
        **settings: Any,
    ) -> "keras.utils.PyDataset":
        """(inputs, labels) for Keras's `fit` and `evaluate`, split as `gaitzoo.train` would.

        `side` is "train", "validation" or "test". A label is a place in `subjects`. A model
        that gives embeddings gets batches of P people by K walks, for a metric loss.
        """
        from gaitzoo.models.factory import recipe_for
        from gaitzoo.training.batches import Batches
        from gaitzoo.training.job import Options, choose_split

        if side not in SIDES:
            raise unknown("side", side, SIDES)
        if isinstance(model, str | Path):
            raise GaitzooError(
                "batches takes the Keras model itself, as gaitzoo.load gives it; "
                f"received {model!r}."
            )
        in_zoo = model.name in zoo_names()
        config = zoo_config(model.name if in_zoo else "min_cnn")
        recipe = (
            config.input if in_zoo else recipe_for(model.name, tuple(model.inputs[0].shape[1:]))
        )
        objective = "classify" if len(model.outputs[0].shape) == 2 else "triplet"
        held_out = {} if side == "train" else {"augment": False}
        chosen = config.settings(
            "quick", {"objective": objective, "steps": 1, **settings, **held_out}
        )
        prepared = self.prepare(recipe.but(per=chosen.per))
        walks = choose_split(prepared, self, chosen, Options(split=split, seed=seed)).sides()[side]
        if not len(walks):
            raise GaitzooError(f"{self.origin} has too few walks for a {side} side. Add walks.")
        return Batches(walks, self.subjects, chosen, seed, reshuffle=side == "train")


DataLike = Dataset | StrPath


def load_dataset(path: DataLike, layout: str | None = None) -> Dataset:
    """The walks in a folder, an archive or a CSV listing. The layout is recognised unless named."""
    if isinstance(path, Dataset):
        return path
    return Dataset(**vars(dataset.read_dataset(path, layout)))


def inspect(
    data: DataLike, *, layout: str | None = None, sheet: StrPath | None = None
) -> dict[str, Any]:
    """What a dataset holds, and what is skipped and why. `sheet` names a picture to draw."""
    from gaitzoo.reports.sheets import check_sheet_path, write_sheet

    if sheet is not None:
        check_sheet_path(Path(sheet))
    found = load_dataset(data, layout)
    skipped: dict[str, str] = dict(found.skipped)
    dropped: dict[str, int] = {}
    unreadable: list[str] = []
    shown = []
    for recipe in (zoo_config("vgg16_mlp").input, InputRecipe(kind="keypoints")):
        # A video is watched only if it is all that its walk has.
        readable = [
            walk
            for walk in found
            if recipe.source_kind(walk) not in (None, "video") or set(walk.sources) == {"video"}
        ]
        if readable:
            prepared = prepare(readable, recipe, found.origin)
            skipped |= prepared.skipped
            dropped |= prepared.dropped
            unreadable += prepared.unreadable
            shown += [prepared] if len(prepared) else []
    if sheet is not None and shown:
        write_sheet(Path(sheet), shown, found.label)
    return {
        "data": found.origin,
        **found.counts(),
        "usable_walks": len({walk for prepared in shown for walk in prepared.walks}),
        "skipped": skipped,
        "skipped_frames": {**dropped, "unreadable": len(unreadable)},
        "unreadable": unreadable,
        "sheet": str(sheet) if sheet is not None and shown else None,
    }


def extract(
    videos: StrPath | Sequence[StrPath],
    out: StrPath,
    *,
    method: str = "blazepose",
    background: StrPath | None = None,
    overlay: bool = False,
) -> list[dict[str, Any]]:
    """Write each pass in some videos, or in folders of them, as silhouettes and keypoints.

    The method "background" is the paper's subtraction, for which `background` may name a video
    of the empty scene. A video without a walker gets a `reason`; it is an error if all do.
    """
    from gaitzoo.datasets.extraction import extract_videos, list_videos
    from gaitzoo.video.walkers import check_method

    check_method(method, background is not None)
    listed = [videos] if isinstance(videos, str | os.PathLike) else videos
    if not listed:
        raise GaitzooError("No video was given. Name one or more.")
    found = list_videos([Path(video).expanduser() for video in listed])
    check_new(folder := Path(out).expanduser())
    empty = None if background is None else Path(background).expanduser()
    results = extract_videos(found, folder, method, empty, overlay)
    if not any(result["passes"] for result in results):
        raise UnusableWalkError(results[0]["reason"])
    return results


def simulate(
    out: StrPath,
    people: int = 20,
    *,
    seed: int = 0,
    layout: str = "folders",
    views: Sequence[int] | None = None,
    conditions: Sequence[str] | None = None,
    frames: int = 60,
    kinds: Sequence[str] = ("silhouettes", "keypoints"),
    damaged: bool = True,
) -> Dataset:
    """Write simulated walks to a new folder: by default six takes a person, each from two views.

    `conditions` has one of nm, bg, cl, fs and fq for each take. `kinds` may include "video".
    """
    from gaitzoo.simulation.datasets import write_dataset

    write_dataset(
        Path(out).expanduser(), people, seed, layout, views, conditions, frames, kinds, damaged
    )
    return load_dataset(out)
