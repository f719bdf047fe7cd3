"""Running a search so that it survives a kill, a diverged trial and many trials."""

import gc
import time
from pathlib import Path
from typing import Any

import keras
import keras_tuner
from keras_tuner.engine.base_tuner import BaseTuner

from gaitzoo.catalog.config import Settings
from gaitzoo.catalog.results import headline
from gaitzoo.support.files import atomic, read_json, remove, short_hash, write_json
from gaitzoo.support.progress import log
from gaitzoo.training.objectives import DivergedError
from gaitzoo.tuning.hypermodel import GaitHyperModel
from gaitzoo.tuning.oracles import OBJECTIVE, make_oracle

Trial = dict[str, Any]


def best_trial(trials: list[Trial]) -> Trial | None:
    """The most accurate on validation data, and of those the quickest."""
    finished = [trial for trial in trials if trial["status"] == "finished"]
    return max(
        finished,
        key=lambda trial: (round(trial["val_accuracy"], 6), -trial["seconds"]),
        default=None,
    )


class StudyTuner(BaseTuner):
    """Keeps a journal of finished trials, and the weights of the best one alone.

    KerasTuner's own files are not written atomically, so they are never read back. A resumed
    study asks the seeded oracle again from the start, and answers from the journal.
    """

    def __init__(
        self, model: GaitHyperModel, search: str, max_trials: int | None, folder: Path
    ) -> None:
        self.model, self.folder = model, folder
        self._journal = folder / "journal.json"
        self.trials: list[Trial] = read_json(self._journal) if self._journal.exists() else []
        hp = keras_tuner.HyperParameters()
        model.settings(hp)
        job = model.job
        oracle = make_oracle(
            search, model.space, hp, max_trials, job.settings.epochs, job.options.seed
        )
        super().__init__(oracle, directory=str(folder), project_name="oracle", overwrite=True)
        if self.trials:
            log.info(f"Resuming after {len(self.trials)} finished trials.")

    def run_search(self) -> Path | None:
        """Run the trials that are left, and return the best one's run folder."""
        self.oracle.verbose = 0
        # BaseTuner.search would record a full disk or a bad setting as a failed trial, and go on.
        while (trial := self.oracle.create_trial(self.tuner_id)).status == "RUNNING":
            self.oracle.update_trial(trial.trial_id, self.run_trial(trial))
            trial.status = "COMPLETED"
            self.oracle.end_trial(trial)
        best = best_trial(self.trials)
        return self._run_folder(best) if best else None

    def run_trial(self, trial: Any) -> dict[str, float]:
        settings = self.model.settings(trial.hyperparameters)
        values = {name: getattr(settings, name) for name in self.model.space}
        asked = {"values": values, "max_epochs": settings.epochs}
        record = next((done for done in self.trials if asked.items() <= done.items()), None)
        if record is None:
            record = {"trial": len(self.trials) + 1, **asked}
            log.info(
                f"Trial {record['trial']}: " + ", ".join(f"{k} {v}" for k, v in values.items())
            )
            self._train(record, settings)
            keras.backend.clear_session()
            gc.collect()
        if record["status"] != "finished":
            return {OBJECTIVE: -1.0}
        # The loss tells equally accurate trials apart for the oracle; times would not replay.
        return {OBJECTIVE: record["val_accuracy"] - min(record["val_loss"], 10) / 100}

    def _train(self, record: Trial, settings: Settings) -> None:
        job, started = self.model.job, time.monotonic()
        state = self.folder / f"state-{short_hash(settings)}.safetensors"
        model = job.new_model(settings)
        try:
            fitted = job.fit(model, settings, state)
        except DivergedError as error:
            record |= {
                "status": "diverged",
                "reason": str(error),
                "seconds": time.monotonic() - started,
            }
            log.warning(f"Trial {record['trial']}: {error}")
        else:
            record |= {"status": "finished", **headline(fitted), "history": fitted["history"]}
        self.trials.append(record)
        best = best_trial(self.trials)
        if best is record:
            remove(self._run_folder(record))
            with atomic(self._run_folder(record)) as scratch:
                job.save(scratch, model, settings, fitted)
        write_json(self._journal, self.trials)
        for path in [*self.folder.glob("trial-*"), *self.folder.glob("state-*")]:
            if best is None or path != self._run_folder(best):
                remove(path)

    def _run_folder(self, trial: Trial) -> Path:
        return self.folder / f"trial-{trial['trial']}"
