"""A training job: a starting model and split data, ready to be trained under any settings."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import keras
import numpy as np

from gaitzoo.catalog.config import ALL_LAYERS, Settings
from gaitzoo.catalog.registry import PRETRAINED
from gaitzoo.catalog.results import write_results
from gaitzoo.datasets.dataset import Dataset
from gaitzoo.datasets.prepared import Prepared
from gaitzoo.datasets.splits import (
    DESCRIPTIONS,
    Split,
    can_split_by_person,
    recordings,
    seen_walks,
    split_walks,
)
from gaitzoo.evaluation.protocols import choose_protocol
from gaitzoo.models import heads
from gaitzoo.models.factory import Loaded, load_model
from gaitzoo.models.weights import copy_model, save_run
from gaitzoo.support.errors import GaitzooError
from gaitzoo.support.files import StrPath, natural_key, short_hash
from gaitzoo.support.progress import log
from gaitzoo.training.loop import Fitter
from gaitzoo.training.sampling import Change
from gaitzoo.training.stages import FrozenFeatures


@dataclass(frozen=True)
class Options:
    """All that a user can choose about one training, besides the model and the data."""

    recipe: str = "quick"
    weights: StrPath | None = PRETRAINED
    split: str | None = None
    protocol: StrPath | None = None
    seed: int = 0
    architecture: Mapping[str, Any] | None = None
    settings: Mapping[str, Any] | None = None


class Job:
    def __init__(self, model: StrPath, data: Dataset, options: Options) -> None:
        if not isinstance(options.seed, int) or not 0 <= options.seed < 2**32:
            raise GaitzooError(
                f"The seed must be a whole number from 0 to 2**32 - 1; received {options.seed!r}."
            )
        self.data, self.options = data, options
        keras.utils.set_random_seed(options.seed)
        self.start: Loaded = load_model(model, options.weights, **(options.architecture or {}))
        # Freezing random layers would only cripple the model.
        scratch = {"stages": (ALL_LAYERS,)} if options.weights is None else {}
        self.settings = self.start.config.settings(
            options.recipe, {**scratch, **(options.settings or {})}
        )
        prepared = self._prepare()
        self.config = self.start.config.model_copy(update={"input": prepared.recipe})
        self._seen_before = self.start.seen()
        self.split = self._unseen_test(choose_split(prepared, data, self.settings, options))
        self.features = FrozenFeatures(prepared)
        self.subjects = sorted(set(prepared.subjects), key=natural_key)
        if len(self.subjects) < 2:
            raise GaitzooError(
                f"{data.origin} has usable walks of only one person. Training needs two or more."
            )
        train = self.split.train
        metric = self.settings.objective in ("triplet", "contrastive")
        if self.start.config.generator != (self.settings.objective == "adversarial"):
            raise GaitzooError(
                f"{self.start.name} cannot train by the objective {self.settings.objective}. "
                "Leave it out."
            )
        if metric and len(set(recordings(train))) <= len(set(train.subjects)):
            raise GaitzooError(
                f"The {self.settings.objective} loss needs somebody with two training walks, and "
                f"{data.origin} leaves none. Add walks, or set the objective to classify."
            )
        if not len(self.split.validation):
            log.warning("Nobody has a walk to spare, so there is no validation or test score.")

    def _prepare(self) -> Prepared:
        return self.data.prepare(self.start.config.input.but(per=self.settings.per))

    def _expander(self, settings: Settings) -> Change | None:
        """What turns a training sample to a random view, if the settings name a generator."""
        if settings.expand is None:
            return None
        if self.config.input.kind == "keypoints" or settings.stages != (ALL_LAYERS,):
            raise GaitzooError(
                "Expanding as training goes needs images, and stages 'all'. "
                "Or expand the dataset first."
            )
        generator = load_model(settings.expand)
        check_generator_unseen(generator, self.split)
        return generator.converter().convert_sample

    def _unseen_test(self, split: Split) -> Split:
        """Where training goes on from a run, what that run has seen cannot test."""
        seen = seen_walks(split.test, self._seen_before, whole_people=split.name == "people")
        if seen.any():
            log.warning(
                f"{seen.sum()} test walks are left out, since the starting run has seen them."
            )
        return Split(
            split.name, split.train, split.validation, split.test.select(np.flatnonzero(~seen))
        )

    def identity(self) -> dict[str, Any]:
        """What must be the same for unfinished work to be resumed."""
        sides = self.split.sides().values()
        return {
            "model": [self.start.name, self.start.config.architecture, self.start.origin],
            "data and split": short_hash([(side.digests, list(side.subjects)) for side in sides]),
            "seed": self.options.seed,
            **self.settings.model_dump(exclude={"precision"}),
        }

    def new_model(self, settings: Settings) -> keras.Model:
        """A copy of the starting model with the head that the objective needs."""
        keras.utils.set_random_seed(self.options.seed)
        if settings.objective == "classify":
            return heads.with_softmax(
                copy_model(self.start.backbone, settings.dropout), len(self.subjects)
            )
        return heads.as_embedder(
            copy_model(self.start.trained or self.start.backbone, settings.dropout)
        )

    def fit(
        self, model: keras.Model, settings: Settings, state_path: Path | None = None
    ) -> dict[str, Any]:
        seed = self.options.seed
        return Fitter(
            model,
            self.split,
            self.features,
            self.subjects,
            settings,
            seed,
            state_path,
            self._expander(settings),
        ).fit()

    def describe(self) -> dict[str, Any]:
        """The labels that every score of this job carries."""
        return {
            "model": self.start.name,
            "weights": self.start.origin,
            "data": self.data.label,
            "recipe": self.options.recipe,
            "seed": self.options.seed,
            "split": self.split.name,
            "protocol": DESCRIPTIONS[self.split.name],
        }

    def save(
        self, folder: Path, model: keras.Model, settings: Settings, fitted: dict[str, Any]
    ) -> dict[str, Any]:
        """Write the run, and return its results."""
        classifies = settings.objective == "classify"
        save_run(folder, model, self.start.name, self.config, self.subjects if classifies else None)
        sides = self.split.sides()
        results = {
            **self.describe(),
            "settings": settings.model_dump(mode="json"),
            "parameters": model.count_params(),
            "subjects": self.subjects,
            **fitted,
            "walks": {
                name: list(dict.fromkeys(walk.name for walk in side.walks))
                for name, side in sides.items()
            },
            "seen": sorted(
                {*self._seen_before, *sides["train"].digests, *sides["validation"].digests}
            ),
        }
        write_results(folder, results)
        return results


def choose_split(prepared: Prepared, data: Dataset, settings: Settings, options: Options) -> Split:
    """By walk for a classifier, which must know everybody; by person for a metric objective."""
    name = options.split
    if settings.objective == "classify":
        if name == "people" or options.protocol is not None:
            raise GaitzooError(
                "A classifier can only name people it trained on, so it takes no protocol and no "
                "split by person. Set the objective to triplet or contrastive for that."
            )
        return split_walks(prepared, name or "walks", options.seed)
    protocol = choose_protocol(data, options.protocol)
    tested = set(protocol.test_people(data)) if protocol.is_test else None
    if options.protocol is None and not can_split_by_person(prepared, tested):
        tested = None
        if name is None and not can_split_by_person(prepared, None):
            log.warning(
                "Too few people to hold some out: walks are held out instead, so scores are for "
                "known people."
            )
            name = "walks"
    return split_walks(prepared, name or "people", options.seed, tested)


def check_generator_unseen(generator: Loaded, split: Split) -> None:
    """A generator that knows the test walks would pass them on to the training side."""
    if seen_walks(split.test, generator.seen(), whole_people=False).any():
        raise GaitzooError(
            "The generator was trained on walks that are test walks here. "
            "Use the seed and the protocol that it was trained with."
        )
