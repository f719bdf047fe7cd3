"""Results as tables of text, for the terminal and the pages alike."""

import csv
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from gaitzoo.catalog.results import headline
from gaitzoo.evaluation.matching import by_probe_view

_SCORE_COLUMNS = [
    "Validation %",
    "Validation loss",
    "Test %",
    "95 % interval",
    "Test loss",
    "Epochs",
    "Seconds",
]


@dataclass(frozen=True)
class Table:
    title: str
    header: list[str]
    rows: list[list[str]]


def number(value: float | None, digits: int = 1) -> str:
    return "–" if value is None else f"{value:,.{digits}f}"


def interval(ends: list[float] | None) -> str:
    return "–" if ends is None else f"{ends[0]:.1f}–{ends[1]:.1f}"


def _score_cells(scores: dict[str, Any]) -> list[str]:
    if scores.get("status") == "diverged":
        return ["diverged", *["–"] * 5, number(scores["seconds"])]
    return [
        number(scores["val_accuracy"]),
        number(scores["val_loss"], 3),
        number(scores["test_accuracy"]),
        interval(scores["test_interval"]),
        number(scores["test_loss"], 3),
        str(scores["epochs"]),
        number(scores["seconds"]),
    ]


def caption(results: dict[str, Any]) -> str:
    """What the scores of a run, a study or a comparison are scores of."""
    objective = results.get("objective") or results["settings"]["objective"]
    measure = {
        "classify": "Accuracy",
        "adversarial": "Outputs nearer their own person than a stranger (loss: pixel error)",
    }.get(objective, "Rank-1")
    return (
        f"{measure} on {results['data']}; {results['recipe']} recipe; "
        f"split {results['protocol']}; seed {results['seed']}."
    )


def run_table(results: dict[str, Any]) -> Table:
    scores = headline(results)
    return Table(
        "",
        ["Model", *_SCORE_COLUMNS, "Tested"],
        [[results["model"], *_score_cells(scores), str(scores["test_count"])]],
    )


def breakdown_tables(scores: dict[str, Any]) -> list[Table]:
    return [
        Table(
            f"Test accuracy by {label}",
            [label.capitalize(), "Accuracy %", "Tested"],
            [
                [name, number(group["accuracy"]), str(group["count"])]
                for name, group in groups.items()
            ],
        )
        for label in ("view", "condition")
        if (groups := scores.get(f"by_{label}"))
    ]


def evaluation_caption(result: dict[str, Any]) -> str:
    return (
        f"{result['model']} ({result['weights']}) on {result['data']}; "
        f"protocol {result['protocol']}: {result['description']}."
    )


def evaluation_tables(result: dict[str, Any]) -> list[Table]:
    header = ["Probes", "Views", "Count", "Rank-1 %", "95 % interval", "Rank-5 %", "mAP %", "EER %"]
    rows = [
        [
            row["probes"],
            row["views"],
            str(row["count"]),
            number(row["rank1"]),
            interval(row["rank1_interval"]),
        ]
        + [number(row[key]) for key in ("rank5", "map", "eer")]
        for row in result["rows"]
    ]
    tables = [Table(f"A gallery of {result['gallery_people']} people", header, rows)]
    tables += view_tables(
        {name: by_probe_view(matrix) for name, matrix in result["matrices"].items()}
    )
    if "quality" in result:
        tables += _generator_tables(result)
    if named := result.get("classification"):
        cells = [str(named["count"]), number(named["accuracy"]), interval(named["interval"])]
        tables.append(
            Table(
                "As a classifier, on walks it has not seen",
                ["Count", "Accuracy %", "95 % interval"],
                [cells],
            )
        )
    if clips := result.get("clip_lengths"):
        names = [(row["probes"], row["views"]) for row in result["rows"]]
        rows = []
        for clip in clips:
            rank1 = {(row["probes"], row["views"]): row["rank1"] for row in clip["rows"]}
            rows.append(
                [
                    f"{clip['seconds']:g}",
                    str(clip["frames"]),
                    *(number(rank1.get(name)) for name in names),
                    str(clip["shorter_probes"]),
                ]
            )
        tables.append(
            Table(
                "Rank-1 % by the probe's length",
                ["Seconds", "Frames", *map(", ".join, names), "Shorter probes"],
                rows,
            )
        )
    return tables


def view_tables(columns: dict[str, dict[str, float]]) -> list[Table]:
    """The layout of the regional paper's Table 2: a row for each view, and their mean."""
    columns = {name: column for name, column in columns.items() if column}
    views = dict.fromkeys(view for column in columns.values() for view in column)
    rows = [[view, *(number(column.get(view)) for column in columns.values())] for view in views]
    rows.append(["Average", *(number(sum(each.values()) / len(each)) for each in columns.values())])
    return (
        [Table("Rank-1 % by probe view, against the other views", ["View", *columns], rows)]
        if columns
        else []
    )


def _generator_tables(result: dict[str, Any]) -> list[Table]:
    rank1 = [
        [row["probes"], row["views"], number(row["rank1"]), number(row["unconverted_rank1"])]
        for row in result["rows"]
    ]
    quality = [
        [row["score"], row["features"], number(row["generated"], 3), number(row["real"], 3)]
        for row in result["quality"]
    ]
    tables = [
        Table(
            "Rank-1 % with and without the generator",
            ["Probes", "Views", "Converted", "Unconverted"],
            rank1,
        ),
        Table("Generated against real GEIs", ["Score", "Features", "Generated", "Real"], quality),
    ]
    if truth := result.get("against_truth"):
        rows = [
            ["Pixel error (0 to 1)", number(truth["loss"], 4)],
            ["The same, copying the input", number(truth["copy_loss"], 4)],
            [
                "Nearer their own person than a stranger %",
                f"{number(truth['accuracy'])} ({interval(truth['interval'])})",
            ],
        ]
        if found := result["views_found"]:
            rows += [
                [f"View found within one step, in {kind} GEIs %", number(share)]
                for kind, share in found.items()
            ]
        tables.append(
            Table(f"Against the true view, in {truth['count']} trials", ["Score", "Value"], rows)
        )
    return tables


def study_tables(study: dict[str, Any]) -> list[Table]:
    """A table of all trials; or, one at a time, one for each setting: the paper's Tables 4-7."""
    trials, space = study["trials"], study["space"]
    if study["search"] != "one_at_a_time":
        rows = [
            [str(t["trial"]), *map(str, t["values"].values()), *_score_cells(t)] for t in trials
        ]
        return [Table("Trials", ["Trial", *space, *_SCORE_COLUMNS], rows)]
    tables = []
    for name in [name for name in space if len(space[name]) > 1] or list(space)[:1]:
        others = {other: values[0] for other, values in space.items() if other != name}
        chosen = sorted(
            (t for t in trials if others.items() <= t["values"].items()),
            key=lambda t: t["values"][name],
        )
        title = f"By {name}" + (
            f" [{', '.join(f'{k} {v}' for k, v in others.items())}]" if others else ""
        )
        tables.append(
            Table(
                title,
                [name, *_SCORE_COLUMNS],
                [[str(t["values"][name]), *_score_cells(t)] for t in chosen],
            )
        )
    return tables


def best_line(study: dict[str, Any]) -> str:
    best = study["best"]
    values = ", ".join(f"{name} {value}" for name, value in best["values"].items())
    return f"Best on validation, the quicker winning a tie: trial {best['trial']} ({values})."


def comparison_tables(comparison: dict[str, Any]) -> list[Table]:
    rows = [
        [row["model"], f"{row['parameters']:,}", *_score_cells(row)] for row in comparison["rows"]
    ]
    by_view = {
        f"{row['model']}, {probes}".removesuffix(", all"): by_probe_view(matrix)
        for row in comparison["rows"]
        for probes, matrix in row.get("evaluation", {}).get("matrices", {}).items()
    }
    return [Table("", ["Model", "Parameters", *_SCORE_COLUMNS], rows), *view_tables(by_view)]


def write_trials_csv(path: Path, study: dict[str, Any]) -> None:
    scores = [
        "status",
        "val_accuracy",
        "val_loss",
        "test_accuracy",
        "test_loss",
        "epochs",
        "seconds",
    ]
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, ["trial", *study["space"], *scores], extrasaction="ignore")
        writer.writeheader()
        for trial in study["trials"]:
            writer.writerow(trial | {name: _inert(v) for name, v in trial["values"].items()})


def _inert(value: object) -> object:
    """A value, such as a generator's folder, that a spreadsheet will not take for a formula."""
    return f"'{value}" if isinstance(value, str) and value.lstrip()[:1] in "=+-@" else value
