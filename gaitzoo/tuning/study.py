"""Running a search so that it survives a kill, a diverged trial and many trials."""

import gc
import time
from pathlib import Path
from typing import Any

import keras
import keras_tuner
from filelock import FileLock
from keras_tuner.engine.base_tuner import BaseTuner

from gaitzoo.catalog.config import Settings
from gaitzoo.catalog.results import headline
from gaitzoo.support.files import atomic, read_json, remove, short_hash, write_json
from gaitzoo.support.progress import log
from gaitzoo.training.objectives import DivergedError
from gaitzoo.tuning import roles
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
    study asks the seeded oracle again from the start, and answers from the journal. A chief
    and its workers share the journal's folder.
    """

    def __init__(
        self, model: GaitHyperModel, search: str, max_trials: int | None, folder: Path
    ) -> None:
        self.model, self.folder = model, folder
        self._journal = folder / "journal.json"
        hp = keras_tuner.HyperParameters()
        model.settings(hp)
        job = model.job
        oracle = make_oracle(
            search, model.space, hp, max_trials, job.settings.epochs, job.options.seed
        )
        oracle.verbose = 0
        own = f"oracle-{short_hash(roles.tuner_id())}"
        super().__init__(oracle, directory=str(folder), project_name=own, overwrite=True)
        if self.trials:
            log.info(f"Resuming after {len(self.trials)} finished trials.")

    @property
    def trials(self) -> list[Trial]:
        return read_json(self._journal) if self._journal.exists() else []

    def run_search(self) -> None:
        """Run the trials that are left or, as a chief, hand them out."""
        if roles.is_chief():
            log.info("Handing out trials to the workers.")
            self.search()
            return
        # BaseTuner.search would record a full disk or a bad setting as a failed trial, and go on.
        while (trial := self.oracle.create_trial(self.tuner_id)).status != "STOPPED":
            if trial.status == "IDLE":  # Hyperband waits for another worker's trial
                time.sleep(1)
                continue
            trial = self.oracle.update_trial(trial.trial_id, self.run_trial(trial))
            trial.status = "COMPLETED"
            self.oracle.end_trial(trial)

    def run_trial(self, trial: Any) -> dict[str, float]:
        settings = self.model.settings(trial.hyperparameters)
        values = {name: getattr(settings, name) for name in self.model.space}
        record: Trial = {"values": values, "max_epochs": settings.epochs}
        if done := next((done for done in self.trials if record.items() <= done.items()), None):
            record = done
        else:
            shown = ", ".join(f"{name} {value}" for name, value in values.items())
            log.info(f"Trial {len(self.trials) + 1}: {shown}")
            self._train(record, settings)
            keras.backend.clear_session()
            gc.collect()
        if record["status"] != "finished":
            return {OBJECTIVE: -1.0}
        # The loss tells equally accurate trials apart for the oracle; times would not replay.
        return {OBJECTIVE: record["val_accuracy"] - min(record["val_loss"], 10) / 100}

    def _train(self, record: Trial, settings: Settings) -> None:
        job, started = self.model.job, time.monotonic()
        state = self.folder / f"state-{short_hash(settings, roles.tuner_id())}.safetensors"
        model = job.new_model(settings)
        try:
            fitted = job.fit(model, settings, state)
        except DivergedError as error:
            seconds = time.monotonic() - started
            record |= {"status": "diverged", "reason": str(error), "seconds": seconds}
            log.warning(error)
        else:
            record |= {"status": "finished", **headline(fitted), "history": fitted["history"]}
        with FileLock(self.folder / "journal.lock"):
            trials = self.trials
            trials.append({"trial": len(trials) + 1, **record})
            best = best_trial(trials)
            if best is trials[-1]:
                remove(self.run_folder(best))
                with atomic(self.run_folder(best)) as scratch:
                    job.save(scratch, model, settings, fitted)
            write_json(self._journal, trials)
            for path in [state, *self.folder.glob("trial-*")]:
                if best is None or path != self.run_folder(best):
                    remove(path)

    def run_folder(self, trial: Trial) -> Path:
        return self.folder / f"trial-{trial['trial']}"
