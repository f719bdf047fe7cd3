"""HTML reports: single files that load nothing and run nothing."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import jinja2
from matplotlib.figure import Figure

from gaitzoo.catalog.config import GAN_SETTINGS
from gaitzoo.reports import plots, tables


@dataclass(frozen=True)
class Pictures:
    title: str
    figures: list[Figure]


Block = str | tables.Table | Pictures


def _write(path: Path, title: str, blocks: list[Block]) -> None:
    loader = jinja2.PackageLoader("gaitzoo.reports")
    environment = jinja2.Environment(
        loader=loader, autoescape=True, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters["data_uri"] = plots.data_uri
    page = environment.get_template("page.html").render(title=title, blocks=blocks)
    path.write_text(page, encoding="utf-8", errors="replace")


@plots.style()
def write_run_report(path: Path, results: dict[str, Any]) -> None:
    blocks: list[Block] = [
        tables.caption(results),
        tables.run_table(results),
    ]
    adversarial = results["settings"]["objective"] == "adversarial"
    curves = plots.gan_terms(results["history"]) if adversarial else plots.curves(results)
    blocks.append(Pictures("Training", [curves]))
    if grids := sorted(path.parent.glob("samples/*.png")):
        blocks.append(Pictures("Inputs, and the views made of them", [plots.picture(grids[-1])]))
    test = results["test"] or {}
    if "confusion" in test:
        blocks += [
            Pictures("Confusion matrix", [plots.confusion(test["confusion"], results["subjects"])]),
            *tables.breakdown_tables(test),
        ]
    sides = [[side, f"{len(names):,}"] for side, names in results["walks"].items()]
    settings = [
        ["starting weights", results["weights"]],
        *(
            [name, str(value)]
            for name, value in results["settings"].items()
            if adversarial or name not in GAN_SETTINGS
        ),
    ]
    blocks += [
        tables.Table("Split", ["Side", "Walks"], sides),
        tables.Table("Settings", ["Name", "Value"], settings),
    ]
    _write(path, f"Run of {results['model']}", blocks)


@plots.style()
def write_evaluation_report(path: Path, result: dict[str, Any]) -> None:
    blocks: list[Block] = [tables.evaluation_caption(result), *tables.evaluation_tables(result)]
    if "clip_lengths" in result:
        blocks.append(
            Pictures("Accuracy against clip length", [plots.clip_lengths(result["clip_lengths"])])
        )
    blocks.append(Pictures("Cumulative match curves", [plots.cmc(result)]))
    if "points" in result:
        title = "Embeddings of ten people's GEIs, on their two principal axes"
        blocks.append(Pictures(title, [plots.real_and_generated(result["points"])]))
    if "fused" in result:
        title = "The fused features of one walk of each of some people"
        blocks.append(Pictures(title, [plots.fused_features(result["fused"])]))
    if result["matrices"]:
        blocks.append(
            Pictures(
                "Rank-1 (%) by view",
                [plots.view_matrix(*item) for item in result["matrices"].items()],
            )
        )
    _write(path, f"Evaluation of {result['model']}", blocks)


@plots.style()
def write_study_report(path: Path, study: dict[str, Any]) -> None:
    blocks: list[Block] = [
        tables.caption(study),
        f"Search: {study['search']}. "
        f"{tables.best_line(study)} Test scores played no part in the choice.",
        Pictures("Accuracy and time by setting (the best trial is red)", [plots.trials(study)]),
        *tables.study_tables(study),
        Pictures("Every trial's training", [plots.trial_curves(study)]),
    ]
    _write(path, f"Study of {study['model']}", blocks)


@plots.style()
def write_comparison_report(path: Path, comparison: dict[str, Any]) -> None:
    blocks: list[Block] = [tables.caption(comparison), *tables.comparison_tables(comparison)]
    if all(row["test_count"] for row in comparison["rows"]):
        blocks.append(Pictures("Test accuracy", [plots.comparison(comparison["rows"])]))
    _write(path, "Comparison of models", blocks)
