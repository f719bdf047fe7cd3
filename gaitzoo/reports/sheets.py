"""The contact sheet of a dataset: GEIs, and for keypoints a skeleton and a region's curves."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from PIL import Image

from gaitzoo.datasets.prepared import Prepared
from gaitzoo.reports.plots import style
from gaitzoo.support.errors import GaitzooError
from gaitzoo.support.files import atomic
from gaitzoo.walks.joints import ARMS, BONES, LEGS

COLUMNS, ROWS = 10, 4
SKELETON_WALKS = 3
SIGNATURE = "gaitzoo contact sheet"


def check_sheet_path(path: Path) -> None:
    """Only an earlier sheet is ever replaced."""
    if path.suffix.lower() != ".png":
        raise GaitzooError(f"The contact sheet is a PNG, and {path} is not. End its name in .png.")
    if path.exists():
        try:
            with Image.open(path) as image:
                ours = image.info.get("Software") == SIGNATURE
        except OSError:
            ours = False
        if not ours:
            raise GaitzooError(f"{path} exists and is not a contact sheet. Choose another name.")


def _spread(count: int, most: int) -> np.ndarray:
    return np.linspace(0, count - 1, min(count, most)).round().astype(int)


@style()
def write_sheet(path: Path, datasets: Sequence[Prepared], title: str) -> None:
    heights = [
        2.1 * min(len(data), SKELETON_WALKS)
        if data.recipe.kind == "keypoints"
        else 1.55 * min(-(-len(data) // COLUMNS), ROWS)
        for data in datasets
    ]
    figure = Figure((12, sum(heights) + 0.4), layout="constrained")
    figure.suptitle(title)
    areas = figure.subfigures(len(datasets), squeeze=False, height_ratios=heights).ravel()
    for area, data in zip(areas, datasets, strict=True):
        (_draw_skeletons if data.recipe.kind == "keypoints" else _draw_geis)(area, data)
    with atomic(path) as scratch:
        figure.savefig(scratch, format="png", dpi=100, metadata={"Software": SIGNATURE})


def _label(data: Prepared, index: int) -> str:
    walk = data.walks[index]
    details = " ".join(filter(None, (walk.condition, walk.view))) or walk.name.rpartition("/")[2]
    return f"{walk.subject[:16]}\n{details[:16]}"


def _draw_geis(area: Any, data: Prepared) -> None:
    shown = _spread(len(data), COLUMNS * ROWS)
    axes = area.subplots(-(-len(shown) // COLUMNS), COLUMNS, squeeze=False).ravel()
    for axis in axes:
        axis.set_axis_off()
    for axis, index in zip(axes, shown, strict=False):
        axis.imshow(data[index][0, ..., 0], cmap="gray", vmin=0, vmax=255)
        axis.set_title(_label(data, index), fontsize=8)


def _draw_skeletons(area: Any, data: Prepared) -> None:
    shown = _spread(len(data), SKELETON_WALKS)
    for (poses, lengths, angles), index in zip(
        area.subplots(len(shown), 3, squeeze=False, width_ratios=[3, 2, 2]), shown, strict=True
    ):
        skeleton = data[index][max(len(data[index]) // 2 - 50, 0) :][:100]
        for place, frame in enumerate(_spread(min(len(skeleton), 25), 7)):
            for bone in BONES:
                x, y = skeleton[frame, list(bone)].T
                side = (
                    "C3"
                    if bone[1] in ARMS[0] + LEGS[0]
                    else "C0"
                    if bone[1] in ARMS[1] + LEGS[1]
                    else "grey"
                )
                poses.plot(x + 0.6 * place, -y, ".-", color=side, markersize=3, linewidth=1.2)
        poses.set_aspect("equal")
        poses.set_axis_off()
        poses.set_title(_label(data, index).replace("\n", " ") + " (right red, left blue)")
        hip, knee, ankle = (skeleton[:, joint, 0] + 1j * skeleton[:, joint, 1] for joint in LEGS[1])
        for label, values in (
            ("x", (ankle - hip).real),
            ("y", (ankle - hip).imag),
            ("length", abs(ankle - hip)),
        ):
            lengths.plot(values, label=label)
        lengths.set(title="Region 17, the left leg: hip to ankle", xlabel="Frame")
        lengths.legend(ncols=3, fontsize=8)
        angles.plot(np.abs(np.angle((hip - knee) * (ankle - knee).conj(), deg=True)))
        angles.set(title="Its angle at the knee (degrees)", xlabel="Frame")
