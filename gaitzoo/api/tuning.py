"""Hyperparameter studies, and comparisons of models."""

import shutil
from collections.abc import Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

from gaitzoo.api.data import DataLike, load_dataset
from gaitzoo.api.recognition import evaluate
from gaitzoo.api.training import train
from gaitzoo.catalog.checkpoint import RECORD_FILE
from gaitzoo.catalog.config import Settings
from gaitzoo.catalog.registry import find_run
from gaitzoo.catalog.results import headline, read_results
from gaitzoo.catalog.workspace import check_output, join_workspace, workspace
from gaitzoo.recognition.run import REPORT_FILE, Run
from gaitzoo.support.errors import GaitzooError
from gaitzoo.support.files import StrPath, read_versioned, short_hash, write_json
from gaitzoo.support.progress import log
from gaitzoo.tuning import roles
from gaitzoo.tuning.space import SpaceLike, read_space

if TYPE_CHECKING:
    import keras_tuner

STUDY_FORMAT = 1
STUDY_FILE = "study.json"
COMPARISON_FILE = "comparison.json"
TABLE_8 = ("geinet", "alotaibi_cnn", "min_cnn", "aung_cnn", "balamurugan_cnn", "vgg16_mlp")


class Study:
    """A finished study's folder."""

    def __init__(self, folder: StrPath) -> None:
        self.folder = Path(folder).expanduser()
        self.results = read_versioned(self.folder / STUDY_FILE, STUDY_FORMAT, "trials", "best")
        self.trials: list[dict[str, Any]] = self.results["trials"]
        self.best: dict[str, Any] = self.results["best"]
        self.report = self.folder / REPORT_FILE

    @property
    def run(self) -> Run:
        """The best trial, as an ordinary run."""
        return Run(self.folder / "best")


def hypermodel(
    model: StrPath,
    data: DataLike,
    *,
    space: SpaceLike | None = None,
    recipe: str = "quick",
    weights: StrPath | None = "pretrained",
    split: str | None = None,
    protocol: StrPath | None = None,
    seed: int = 0,
    architecture: Mapping[str, Any] | None = None,
    **settings: Any,
) -> "keras_tuner.HyperModel":
    """A hypermodel for a tuner of your own, whose objective is "val_accuracy" or "val_loss"."""
    find_run(model)
    changes = read_space(space)
    Settings().but(settings)
    walks = load_dataset(data)
    from gaitzoo.training.gan_job import make_job
    from gaitzoo.training.job import Options
    from gaitzoo.tuning.hypermodel import GaitHyperModel

    return GaitHyperModel(
        make_job(
            model, walks, Options(recipe, weights, split, protocol, seed, architecture, settings)
        ),
        changes,
    )


def tune(
    model: StrPath,
    data: DataLike,
    out: StrPath,
    *,
    search: str = "one_at_a_time",
    max_trials: int | None = None,
    overwrite: bool = False,
    **options: Any,
) -> Study | None:
    """Search the model's space, choosing on validation data. The same call resumes after a kill.

    `search` is "one_at_a_time" (the paper's), "grid", "random", "bayesian" or "hyperband".
    `options` are those of `hypermodel`: `space`, `recipe`, `epochs` and so on. One of
    KerasTuner's workers runs its share of the trials and returns None; their chief has the study.
    """
    if max_trials is not None and max_trials < 1:
        raise GaitzooError(f"max_trials must be 1 or more; received {max_trials}.")
    if not roles.is_worker():
        check_output(Path(out).expanduser(), STUDY_FILE, overwrite)
    tunable = hypermodel(model, data, **options)
    from gaitzoo.reports.pages import write_run_report, write_study_report
    from gaitzoo.reports.tables import write_trials_csv
    from gaitzoo.tuning.study import StudyTuner, best_trial

    job = tunable.job
    identity = {**job.identity(), "search": search, "space": tunable.space}
    if roles.is_worker():
        StudyTuner(tunable, search, max_trials, join_workspace(out, identity)).run_search()
        return None
    with workspace(out, STUDY_FILE, identity, overwrite) as space:
        tuner = StudyTuner(tunable, search, max_trials, space.scratch)
        tuner.run_search()
        if (winner := best_trial(tuner.trials)) is None:
            raise GaitzooError(
                f"All {len(tuner.trials)} trials diverged. Search lower learning rates."
            )
        results = {
            "format": STUDY_FORMAT,
            **job.describe(),
            "objective": job.settings.objective,
            "search": search,
            "space": tunable.space,
            "feature_seconds": job.features.seconds,
            "trials": tuner.trials,
            "best": winner,
        }
        best = shutil.copytree(tuner.run_folder(winner), space.results / "best")
        write_run_report(best / REPORT_FILE, read_results(best))
        write_json(space.results / STUDY_FILE, results)
        write_trials_csv(space.results / "trials.csv", results)
        write_study_report(space.results / REPORT_FILE, results)
    return Study(out)


def compare(
    data: DataLike,
    models: Sequence[StrPath] = TABLE_8,
    *,
    out: StrPath | None = None,
    overwrite: bool = False,
    **options: Any,
) -> dict[str, Any]:
    """Train several models on one split, and tabulate them as the paper's Table 8 does.

    `options` are those of `train`. With `out`, the runs and a report are kept there and a killed
    comparison resumes; without it nothing is kept.
    """
    if isinstance(models, str) or not models:
        raise GaitzooError(f"Give a list of one model or more; received {models!r}.")
    for model in models:
        find_run(model)
    if out is None:
        with TemporaryDirectory() as temporary:
            return compare(data, models, out=temporary, **options)
    check_output(Path(out).expanduser(), COMPARISON_FILE, overwrite)
    walks = load_dataset(data)
    from gaitzoo.reports.pages import write_comparison_report
    from gaitzoo.tuning.comparison import common_ground

    walks, options, digests = common_ground(walks, models, options)
    job = {
        "models": [str(model) for model in models],
        "data": short_hash(digests),
        "options": ascii(sorted(options.items())),
    }
    with workspace(out, COMPARISON_FILE, job, overwrite) as space:
        rows = []
        for place, model in enumerate(models, 1):
            folder = space.scratch / f"{place}-{Path(model).name}"
            if not (folder / RECORD_FILE).exists():
                log.info(f"Training {model} ({place} of {len(models)}).")
                train(model, walks, folder, **options)
            trained = read_results(folder)
            rows.append(
                {
                    "model": str(model),
                    "run": f"runs/{folder.name}",
                    "parameters": trained["parameters"],
                    **headline(trained),
                }
            )
            if trained["split"] == "people" and options.get("protocol"):
                rows[-1]["evaluation"] = evaluate(folder, walks, protocol=options["protocol"])
        labels = {key: trained[key] for key in ("data", "recipe", "seed", "split", "protocol")}
        results = {
            "format": STUDY_FORMAT,
            **labels,
            "objective": trained["settings"]["objective"],
            "rows": rows,
        }
        shutil.copytree(space.scratch, space.results / "runs")
        write_json(space.results / COMPARISON_FILE, results)
        write_comparison_report(space.results / REPORT_FILE, results)
    return results
