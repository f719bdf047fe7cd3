"""A training job for a GAN, which takes on the views of the data."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import keras
import numpy as np

from gaitzoo.catalog.config import Settings
from gaitzoo.catalog.registry import stored_config
from gaitzoo.datasets.dataset import Dataset
from gaitzoo.datasets.prepared import Prepared
from gaitzoo.datasets.views import ViewIndex, prepare_views
from gaitzoo.models.factory import BUILDERS
from gaitzoo.models.gans import Networks, carry_over
from gaitzoo.support.errors import GaitzooError
from gaitzoo.support.files import StrPath, natural_key
from gaitzoo.training.devices import join_cluster
from gaitzoo.training.gan_loop import GanFitter
from gaitzoo.training.job import Job, Options


def make_job(model: StrPath, data: Dataset, options: Options) -> Job:
    config = stored_config(model)
    return (GanJob if config and config.generator else Job)(model, data, options)


class GanJob(Job):
    def __init__(self, model: StrPath, data: Dataset, options: Options) -> None:
        if join_cluster()[1] > 1:
            raise GaitzooError("A GAN trains on one device. Run it without workers.")
        views = sorted({walk.view for walk in data.originals() if walk.view}, key=natural_key)
        if len(views) < 2:
            raise GaitzooError(
                f"A GAN learns from two views or more, and {data.origin} has "
                f"{'only one' if views else 'none named'}. "
                "Lay walks out as person/condition/view, or expand them with the pretrained "
                "view_gan."
            )
        filmed = replace(data, walks=[walk for walk in data.originals() if walk.view])
        super().__init__(model, filmed, options)
        index = ViewIndex(self.split.train)
        self._likeness = self._likeness_to_known_views(views, index)
        architecture = {**self.start.config.architecture, "views": views, "side": index.side_view()}
        self.config = self.config.model_copy(update={"architecture": architecture})

    def _prepare(self) -> Prepared:
        return prepare_views(self.data, self.start.config.input)

    def _likeness_to_known_views(self, views: list[str], index: ViewIndex) -> np.ndarray:
        """Names cannot say which known view a new one is like: CASIA-A's 90 is CASIA-B's 0.
        So the discriminator's view head is asked."""
        known = list(self.start.config.architecture["views"])
        if known == views:
            return np.eye(len(views))
        discriminator = Networks.of(self.start.backbone).discriminator
        rows = []
        for view in views:
            images = index.geis[index.from_view[view][:64] or [0], ..., None].astype(np.float32)
            rows.append(
                np.asarray(keras.ops.softmax(discriminator.predict_on_batch(images)[1])).mean(
                    axis=0
                )
            )
        return np.array(rows)

    def new_model(self, settings: Settings) -> keras.Model:
        keras.utils.set_random_seed(self.options.seed)
        gan = BUILDERS[self.start.name](**self.config.architecture)
        if self.start.trained is not None:
            carry_over(self.start.backbone, gan, self._likeness)
        return gan

    def fit(
        self, model: keras.Model, settings: Settings, state_path: Path | None = None
    ) -> dict[str, Any]:
        return GanFitter(
            model, self.config.architecture, self.split, settings, self.options.seed, state_path
        ).fit()
