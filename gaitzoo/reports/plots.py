"""The reports' plots, as SVG. No window is opened and pyplot's state is not touched."""

import base64
import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import pairwise
from pathlib import Path
from typing import Any

import matplotlib.image
import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

MAX_LABELS = 50
MAX_CONFUSION = 500


@contextmanager
def style() -> Iterator[None]:
    """Users' names stay text, and the browser's fonts draw the scripts that Matplotlib's lack."""
    settings = {
        "text.parse_math": False,
        "svg.fonttype": "none",
        "font.size": 9,
        "axes.spines.top": False,
        "axes.spines.right": False,
    }
    with matplotlib.rc_context(settings), warnings.catch_warnings():  # type: ignore[arg-type]
        warnings.filterwarnings("ignore", "Glyph .* missing")
        yield


def data_uri(figure: Figure) -> str:
    buffer = io.BytesIO()
    figure.savefig(buffer, format="svg")
    return "data:image/svg+xml;base64," + base64.b64encode(buffer.getvalue()).decode()


def panels(columns: int, width: float, height: float, rows: int = 1) -> tuple[Figure, Any]:
    figure = Figure((width, height), layout="constrained")
    return figure, figure.subplots(rows, columns, squeeze=False).ravel()


def curves(results: dict[str, Any]) -> Figure:
    history = results["history"]
    figure, (losses, accuracies) = panels(2, 9, 3.2)
    epochs = [entry["epoch"] for entry in history]
    for axis, key, label in ((losses, "loss", "Loss"), (accuracies, "accuracy", "Accuracy (%)")):
        for prefix, side, colour in (("", "training", "C0"), ("val_", "validation", "C1")):
            if prefix + key in history[0]:
                axis.plot(
                    epochs,
                    [entry[prefix + key] for entry in history],
                    ".-",
                    color=colour,
                    label=side,
                )
        axis.axvline(results["best"]["epoch"], color="green", linestyle="--", label="kept")
        for before, entry in pairwise(history):
            if before["stage"] != entry["stage"]:
                axis.axvline(
                    before["epoch"] + 0.5,
                    color="grey",
                    linestyle=":",
                    label=f"unfrozen: {entry['stage']}",
                )
        axis.set(xlabel="Epoch", ylabel=label)
        axis.xaxis.set_major_locator(MaxNLocator(integer=True))
        axis.legend()
    return figure


def confusion(entries: list[list[int]], subjects: list[str]) -> Figure:
    """Beyond a few hundred people, neighbours share a cell."""
    merged = -(-len(subjects) // MAX_CONFUSION)
    matrix = np.zeros((-(-len(subjects) // merged),) * 2, int)
    for true, guessed, count in entries:
        matrix[true // merged, guessed // merged] += count
    side = float(np.clip(2.5 + 0.13 * len(subjects), 4, 8))
    figure, (axis,) = panels(1, side + 0.8, side)
    image = axis.imshow(
        matrix,
        cmap="Blues",
        interpolation="none",
        extent=(-0.5, len(subjects) - 0.5, len(subjects) - 0.5, -0.5),
    )
    figure.colorbar(image, shrink=0.6, label="Test walks", ticks=MaxNLocator(integer=True))
    if len(subjects) <= MAX_LABELS:
        names = [name[:20] for name in subjects]
        axis.set_xticks(range(len(names)), names, rotation=90)
        axis.set_yticks(range(len(names)), names)
    axis.set(xlabel="Predicted", ylabel="True")
    return figure


def cmc(result: dict[str, Any]) -> Figure:
    figure, (axis,) = panels(1, 6, 3.4)
    for row in result["rows"]:
        axis.plot(
            range(1, len(row["cmc"]) + 1),
            row["cmc"],
            ".-",
            label=f"{row['probes']}, {row['views']} views",
        )
    axis.set(xlabel="Rank", ylabel="Probes matched (%)", ylim=(min(axis.get_ylim()[0], 90), 101))
    axis.xaxis.set_major_locator(MaxNLocator(integer=True))
    axis.legend()
    return figure


def view_matrix(name: str, matrix: dict[str, Any]) -> Figure:
    views, values = matrix["views"], np.array(matrix["rank1"], float)
    side = float(np.clip(1.8 + 0.36 * len(views), 3, 8))
    figure, (axis,) = panels(1, side, side)
    axis.imshow(values, cmap="Blues", vmin=0, vmax=100, interpolation="none")
    if len(views) <= 20:
        for (row, column), value in np.ndenumerate(values):
            text = "–" if np.isnan(value) else f"{value:.0f}"
            axis.text(
                column,
                row,
                text,
                ha="center",
                va="center",
                color="white" if value > 60 else "black",
            )
        axis.set_xticks(range(len(views)), views, rotation=90)
        axis.set_yticks(range(len(views)), views)
    axis.set(xlabel="Gallery view", ylabel="Probe view", title=f"Probes: {name}")
    return figure


def clip_lengths(clips: list[dict[str, Any]]) -> Figure:
    figure, (axis,) = panels(1, 6, 3.4)
    series: dict[str, list[tuple[float, ...]]] = {}
    for clip in clips:
        for row in clip["rows"]:
            series.setdefault(f"{row['probes']}, {row['views']} views", []).append(
                (clip["seconds"], row["rank1"], *row["rank1_interval"])
            )
    for label, points in series.items():
        seconds, rank1, low, high = np.array(points).T
        (line,) = axis.plot(seconds, rank1, ".-", label=label)
        axis.fill_between(seconds, low, high, color=line.get_color(), alpha=0.12, linewidth=0)
    axis.set(xlabel="Length of the probe (s)", ylabel="Rank-1 (%)")
    axis.legend()
    return figure


def fused_features(vectors: dict[str, list[float]]) -> Figure:
    """The paper's Figure 16: each vector in two normalisations, and its five ends on each side."""
    figure = Figure((10, 5), layout="constrained")
    rows = figure.subplots(2, 2, width_ratios=(5, 2), sharey="row")
    for person, values in vectors.items():
        vector = np.array(values)
        min_max = (vector - vector.min()) / (np.ptp(vector) or 1)
        z_score = (vector - vector.mean()) / (vector.std() or 1)
        for (curve, ends), scaled in zip(rows, (min_max, z_score), strict=True):
            curve.plot(scaled, linewidth=0.7)
            ends.plot(np.sort(scaled)[::-1][[*range(5), *range(-5, 0)]], "o", label=person[:20])
    for (curve, ends), name in zip(rows, ("Min-max", "Z-score"), strict=True):
        curve.set(xlabel="Feature", ylabel=name)
        ends.set_xticks([2, 7], ["five largest", "five smallest"])
    rows[0, 1].legend()
    return figure


def trials(study: dict[str, Any]) -> Figure:
    """Validation accuracy (above) and time (below) against each setting."""
    finished = [trial for trial in study["trials"] if trial["status"] == "finished"]
    finished.sort(key=lambda trial: trial["trial"] == study["best"]["trial"])  # the best on top
    space = study["space"]
    figure, axes = panels(len(space), min(2.4 * len(space) + 1, 10), 4.6, rows=2)
    colours = ["C3" if trial["trial"] == study["best"]["trial"] else "C0" for trial in finished]
    scatter = np.linspace(-0.15, 0.15, len(finished)) if len(finished) > 1 else 0
    for row, (key, label) in enumerate(
        (("val_accuracy", "Validation accuracy (%)"), ("seconds", "Seconds"))
    ):
        for axis, (name, values) in zip(axes[row * len(space) :], space.items(), strict=False):
            ordered = sorted(values)
            places = np.array([ordered.index(trial["values"][name]) for trial in finished])
            axis.scatter(places + scatter, [trial[key] for trial in finished], c=colours, alpha=0.7)
            axis.set_xticks(range(len(ordered)), map(str, ordered))
            axis.set(xlabel=name if row else "", xlim=(-0.5, len(ordered) - 0.5))
        axes[row * len(space)].set_ylabel(label)
    return figure


def trial_curves(study: dict[str, Any]) -> Figure:
    figure, (axis,) = panels(1, 7, 3.4)
    for trial in study["trials"]:
        history, best = trial.get("history", []), trial["trial"] == study["best"]["trial"]
        points = [entry["epoch"] for entry in history], [entry["val_accuracy"] for entry in history]
        axis.plot(
            *points, ".-", color="C3" if best else "C0", alpha=1 if best else 0.3, zorder=2 + best
        )
    axis.set(xlabel="Epoch", ylabel="Validation accuracy (%)")
    axis.xaxis.set_major_locator(MaxNLocator(integer=True))
    return figure


def comparison(rows: list[dict[str, Any]]) -> Figure:
    figure, (axis,) = panels(1, 7, 1 + 0.4 * len(rows))
    accuracy = np.array([row["test_accuracy"] for row in rows], float)
    ends = np.array([row["test_interval"] for row in rows], float).T
    axis.errorbar(accuracy, range(len(rows)), xerr=np.abs(ends - accuracy), fmt="o", capsize=3)
    axis.set_yticks(range(len(rows)), [row["model"][-30:] for row in rows])
    axis.set(xlabel="Test accuracy (%), with its 95 % interval", ylim=(len(rows) - 0.5, -0.5))
    return figure


def gan_terms(history: list[dict[str, Any]]) -> Figure:
    figure, axes = panels(3, 10, 3.2)
    for name in dict.fromkeys(name for entry in history for name in entry):
        if name not in ("epoch", "stage", "seconds", "loss", "d_loss", "val_accuracy"):
            axis = axes[
                2 if name in ("val_loss", "paired", "cycle") else int(name.startswith("d_"))
            ]
            points = np.array([(entry["epoch"], entry[name]) for entry in history if name in entry])
            axis.plot(
                *points.T,
                ".-",
                label=name.removeprefix("d_").replace("val_loss", "validation error"),
            )
    for axis, title in zip(axes, ("Generator", "Discriminators", "Pixels"), strict=True):
        axis.set(xlabel="Epoch", title=title)
        axis.xaxis.set_major_locator(MaxNLocator(integer=True))
        if axis.lines:
            axis.legend()
    return figure


def picture(path: Path) -> Figure:
    image = matplotlib.image.imread(path)
    figure, (axis,) = panels(1, image.shape[1] / 80, image.shape[0] / 80)
    axis.imshow(image, cmap="gray", interpolation="none")
    axis.set_axis_off()
    return figure


def real_and_generated(points: dict[str, Any]) -> Figure:
    """The paper's Figure 14: a colour for each person."""
    figure, axes = panels(3, 10, 3.4)
    colours = [f"C{place}" for place in np.unique(points["people"], return_inverse=True)[1]]
    for axis, kinds in zip(axes, (["real"], ["generated"], ["real", "generated"]), strict=True):
        for kind in kinds:
            axis.scatter(
                *np.array(points[kind]).T,
                c=colours,
                s=16,
                marker="o" if kind == "real" else "x",
                alpha=0.8,
            )
        axis.set_title(" and ".join(kinds).capitalize())
    for axis in axes[:2]:
        axis.set(xlim=axes[2].get_xlim(), ylim=axes[2].get_ylim())
    return figure
