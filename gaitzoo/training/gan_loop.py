"""The GAN's training loop: the discriminators, then the generator, batch after batch."""

import math
import time
from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import keras
import numpy as np
from PIL import Image

from gaitzoo.catalog.config import Settings
from gaitzoo.datasets.splits import Split
from gaitzoo.datasets.views import ViewIndex
from gaitzoo.evaluation.generated import against_truth
from gaitzoo.models.converter import Converter
from gaitzoo.support.files import atomic
from gaitzoo.support.progress import log, track
from gaitzoo.training.gan_sampling import GanSampler
from gaitzoo.training.gan_steps import Stage, make_stages
from gaitzoo.training.objectives import DivergedError, make_optimizer
from gaitzoo.training.state import StateFile, assign

MAX_TERM = 1000.0  # a cross-entropy beyond this does not come back
VALIDATION_TRIALS = 500
WARMUP_RATE = 4  # times the learning rate: nothing fights back yet
GRID_ROWS = 6


class GanFitter:
    """Trains `gan` in place. The last weights are kept: no loss says when a GAN is at its best."""

    def __init__(
        self,
        gan: keras.Model,
        architecture: Mapping[str, Any],
        split: Split,
        settings: Settings,
        seed: int,
        state_path: Path | None = None,
        in_step: bool = False,
    ) -> None:
        self.gan, self.settings, self.seed = gan, settings, seed
        self.converter = Converter(gan, architecture)
        self.sides = {name: ViewIndex(side) for name, side in split.sides().items()}
        self.sampler = GanSampler(
            self.sides["train"],
            list(architecture["views"]),
            self.converter.views,
            settings,
            in_step,
        )
        self.stages = make_stages(gan, settings)
        self._file = StateFile(state_path)
        self._grids = state_path and state_path.parent / "samples"
        for name, stage in self.stages.items():
            warms = name == "warmup"
            steps = self.sampler.steps * max(
                settings.warmup if warms else settings.epochs - settings.warmup, 1
            )
            rate = settings.learning_rate * (WARMUP_RATE if warms else 1)
            stage.compile(make_optimizer(settings, rate, steps, beta_1=0.9 if warms else 0.5))
            stage.optimizer.build(stage.trainable_variables)

    def fit(self) -> dict[str, Any]:
        progress, stored = self._file.read()
        variables = {"model": self.gan.variables} | {
            name: stage.optimizer.variables for name, stage in self.stages.items()
        }
        for group, values in stored.items():
            assign(variables[group], values)
        if stored:
            log.info(f"Resuming after epoch {progress.epoch}.")
        started = time.monotonic() - progress.seconds
        while progress.epoch < self.settings.epochs:
            entry = self._epoch(progress.epoch)
            if scores := self.scores("validation"):
                entry |= {"val_loss": scores["loss"], "val_accuracy": scores["accuracy"]}
            progress.epoch, progress.seconds = progress.epoch + 1, time.monotonic() - started
            progress.history.append({"epoch": progress.epoch, **entry, "seconds": progress.seconds})
            self._draw_samples(progress.epoch)
            self._file.write_if_due(progress, **variables)
            shown = ", ".join(
                f"{name} {value:.3f}" for name, value in entry.items() if name != "stage"
            )
            log.info(
                f"Epoch {progress.epoch} ({entry['stage']}), {progress.seconds:.0f} s: {shown}"
            )
        held_out = {side: self.scores(side) for side in ("validation", "test")}
        return {
            "history": progress.history,
            "best": progress.history[-1],
            "seconds": progress.seconds,
            **held_out,
        }

    def _epoch(self, epoch: int) -> dict[str, Any]:
        warms = epoch < self.settings.warmup
        turns = {"": "warmup"} if warms else {"d_": "discriminators", "": "generator"}
        rng = np.random.default_rng([self.seed, epoch])
        totals: Counter[str] = Counter()
        for _ in track(range(self.sampler.steps), f"Epoch {epoch + 1}", self.sampler.steps):
            batch = self.sampler.batch(rng)
            for prefix, name in turns.items():
                totals.update(
                    {
                        prefix + term: value
                        for term, value in _step(self.stages[name], batch).items()
                    }
                )
        return {
            "stage": "warm-up" if warms else "adversarial",
            **{term: total / self.sampler.steps for term, total in totals.items()},
        }

    def scores(self, side: str) -> dict[str, Any] | None:
        """On GEIs; None if nobody on that side was filmed from two views."""
        index = self.sides[side]
        trials = index.trials(self.converter.views, VALIDATION_TRIALS)
        if not trials:
            return None
        places, views, twins, strangers = map(list, zip(*trials, strict=True))
        made = self.converter.convert(index.geis[places], views)
        sources, true, others = (index.geis[each] for each in (places, twins, strangers))
        return against_truth(made, sources, true, others, index.subjects[places])

    def _draw_samples(self, epoch: int) -> None:
        index = self.sides["validation" if len(self.sides["validation"].data) else "train"]
        grid = sample_grid(self.converter, index)
        if np.ptp(grid[:, 64:]) < 8:
            raise DivergedError(
                "The GAN has collapsed: its images are blank. Lower the learning rate."
            )
        if self._grids:
            with atomic(self._grids / f"epoch-{epoch:03d}.png") as scratch:
                Image.fromarray(grid).save(scratch, "PNG")


def _step(stage: Stage, batch: Mapping[str, np.ndarray]) -> dict[str, float]:
    stage.reset_metrics()
    terms = {
        name: float(value) for name, value in stage.train_on_batch(batch, return_dict=True).items()
    }
    for name, value in terms.items():
        if not math.isfinite(value) or (name != "loss" and value > MAX_TERM):
            raise DivergedError(
                f"The GAN diverged: its {name} term is {value:.3g}. Lower the learning rate."
            )
    return terms


def sample_grid(converter: Converter, index: ViewIndex) -> np.ndarray:
    """A row for each of some walks, GEIs and frames by turns: the input, then each view made."""
    rows = []
    for row, place in enumerate(np.linspace(0, len(index.data) - 1, GRID_ROWS).astype(int)):
        items = index.data[place]
        image = (
            items[len(items) // 2, ..., 0]
            if row % 2 and len(converter.views) > 1
            else index.geis[place]
        )
        made = converter.convert(np.stack([image] * len(converter.views)), converter.views)
        rows.append(np.hstack([image, *made]))
    return np.vstack(rows)
