"""The fitting loop: stages, early stopping, best weights, and resuming."""

import json
import math
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import keras
import numpy as np

from gaitzoo.catalog.config import ALL_LAYERS, Settings
from gaitzoo.datasets.splits import Split
from gaitzoo.support.cores import prefetched
from gaitzoo.support.progress import log, track
from gaitzoo.training.devices import Replicas, from_first_worker
from gaitzoo.training.objectives import DivergedError, compile_for, held_out_scores
from gaitzoo.training.sampling import Change, Sampler
from gaitzoo.training.stages import FrozenFeatures, check_stages, precision, trained_part
from gaitzoo.training.state import StateFile, assign

MIN_GAIN = 0.005  # in validation loss; smaller gains are kept, but do not prolong training
UNFROZEN_PATIENCE = 2  # epochs, each far dearer than one of the head


class Fitter:
    """Trains `model` in place, and leaves it with the weights that did best on validation data."""

    def __init__(
        self,
        model: keras.Model,
        split: Split,
        features: FrozenFeatures,
        subjects: Sequence[str],
        settings: Settings,
        seed: int,
        state_path: Path | None = None,
        expand: Change | None = None,
    ) -> None:
        check_stages(model, settings.stages, split.train)
        self.model, self.split, self.features = model, split, features
        self.subjects, self.settings, self.seed = subjects, settings, seed
        self.expand = expand
        self._file = StateFile(state_path)
        self.progress, self._stored = self._file.read()
        self._started = time.monotonic() - features.seconds - self.progress.seconds

    def _seconds(self) -> float:
        """Time spent training. Caching features is left out, since many trainings share it."""
        return time.monotonic() - self.features.seconds - self._started

    def fit(self) -> dict[str, Any]:
        """The history, the best epoch, and that epoch's validation and test scores."""
        progress, stages = self.progress, self.settings.stages
        if self._stored:
            log.info(f"Resuming after epoch {len(progress.history)}.")
            assign(self.model.variables, self._stored["model"])
        with precision(self.model, self.settings.precision):
            while True:
                part = trained_part(self.model, stages[progress.stage])
                self._fit_stage(part)
                if progress.stage + 1 == len(stages) or not self._unfreezing_may_pay():
                    break
                progress.stage, progress.epoch, progress.waited, progress.improved = (
                    progress.stage + 1,
                    0,
                    0,
                    False,
                )
            seconds = self._seconds()
            scores = {side: self._scores(part, side) for side in ("validation", "test")}
        return {
            "history": progress.history,
            "best": progress.best,
            "seconds": seconds,
            "feature_seconds": self.features.seconds,
            **scores,
        }

    def _unfreezing_may_pay(self) -> bool:
        """Only while validation walks are still wrong, and the last stage helped."""
        best = self.progress.best or {}
        return self.progress.improved and best.get("val_accuracy", 100) < 100

    def _scores(self, part: keras.Model, side: str) -> dict[str, Any] | None:
        stage = self.settings.stages[self.progress.stage]
        data, train = (
            self.features.at(self.model, stage, self.split.sides()[name])
            for name in (side, "train")
        )
        known = None if self.split.name == "people" else train
        return held_out_scores(part, data, self.subjects, self.settings, known)

    def _fit_stage(self, part: keras.Model) -> None:
        progress, settings = self.progress, self.settings
        stage = settings.stages[progress.stage]
        if stage != ALL_LAYERS:  # cached features cannot be augmented
            settings = settings.but({"augment": False})
        sampler = Sampler(
            self.features.at(self.model, stage, self.split.train),
            self.subjects,
            settings,
            self.expand,
        )
        rate = settings.learning_rate * (settings.unfreeze_rate if progress.stage else 1)
        patience = (
            min(settings.patience, UNFROZEN_PATIENCE) if progress.stage else settings.patience
        )
        replicas = Replicas(part)
        with replicas.scope():
            compile_for(replicas.model, settings, rate, sampler.steps * settings.epochs)
        optimizer = replicas.model.optimizer
        best_weights = self._stored.get("best") or part.get_weights()
        if self._stored:
            assign(optimizer.variables, self._stored["optimizer"])
            self._stored = {}
        elif progress.best is None and settings.objective != "classify":
            # The starting weights compete too, so fine-tuning never does worse on validation.
            start = self._entry(part, stage, 0, {})
            progress.best = start if "val_loss" in start else None

        while progress.epoch < settings.epochs and progress.waited < patience:
            entry = self._entry(
                part, stage, len(progress.history) + 1, self._epoch(replicas, sampler)
            )
            progress.history.append(entry)
            progress.epoch += 1
            gain = _loss(progress.best) - _loss(entry) if progress.best else math.inf
            paid = gain > MIN_GAIN
            if progress.stage and progress.best:  # unfreezing must put right a validation walk
                paid &= entry["val_accuracy"] > progress.best["val_accuracy"]
            progress.waited = 0 if paid else progress.waited + 1
            progress.improved |= paid
            if gain > 0:
                progress.best, best_weights = entry, part.get_weights()
            progress.seconds = entry["seconds"]
            self._file.write_if_due(
                progress,
                model=self.model.variables,
                optimizer=optimizer.variables,
                best=best_weights,
            )
            log.info(_describe(entry))
        part.set_weights(best_weights)

    def _epoch(self, replicas: Replicas, sampler: Sampler) -> dict[str, float]:
        rng = np.random.default_rng([self.seed, self.progress.stage, self.progress.epoch])
        totals: dict[str, float] = {}
        for batch in track(
            prefetched(sampler.epoch(rng)),
            f"Epoch {len(self.progress.history) + 1}",
            sampler.steps,
        ):
            logs = replicas.step(batch)
            if not math.isfinite(logs["loss"]):
                raise DivergedError(
                    "Training diverged: the loss is not finite. Lower the learning rate."
                )
            for name, value in logs.items():
                totals[name] = (
                    totals.get(name, 0.0)
                    + float(value) * (100 if name == "accuracy" else 1) / sampler.steps
                )
        replicas.gather()
        return totals

    def _entry(
        self, part: keras.Model, stage: str, epoch: int, logs: dict[str, float]
    ) -> dict[str, Any]:
        scores = self._scores(part, "validation")
        held_out = (
            {"val_loss": scores["loss"], "val_accuracy": scores["accuracy"]} if scores else {}
        )
        entry = {"epoch": epoch, "stage": stage, **logs, **held_out, "seconds": self._seconds()}
        # Workers must stop at the same epoch, though their processors may round differently.
        return json.loads(from_first_worker(json.dumps(entry).encode()))


def _loss(entry: dict[str, Any]) -> float:
    """What is selected on: the validation loss, or without validation walks the training loss."""
    return entry["val_loss"] if "val_loss" in entry else entry["loss"]


def _describe(entry: dict[str, Any]) -> str:
    layers = "all layers" if entry["stage"] == ALL_LAYERS else f"from {entry['stage']}"
    text = f"Epoch {entry['epoch']} ({layers}), {entry['seconds']:.0f} s: loss {entry['loss']:.3f}"
    if "val_loss" in entry:
        text += (
            f", validation loss {entry['val_loss']:.3f} and accuracy {entry['val_accuracy']:.1f} %"
        )
    return text
