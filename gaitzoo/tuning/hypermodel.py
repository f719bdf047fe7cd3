"""A zoo model and a dataset as a `keras_tuner.HyperModel`."""

from collections.abc import Sequence

import keras
import keras_tuner

from gaitzoo.catalog.config import Settings
from gaitzoo.support.errors import GaitzooError
from gaitzoo.training.job import Job
from gaitzoo.tuning.space import SpaceLike, read_space, resolve_space


class GaitHyperModel(keras_tuner.HyperModel):
    """It holds the data, so a tuner's `search()` needs no arguments.

    The batch size is tuned like any other setting. A tuner sees `val_accuracy` and `val_loss`.
    """

    def __init__(self, job: Job, space: SpaceLike | None = None) -> None:
        super().__init__(name=job.start.name)
        if not len(job.split.validation):
            raise GaitzooError(
                "Tuning needs validation walks, and nobody has one to spare. Add walks."
            )
        self.job = job
        self.space = resolve_space(
            job.start.config.search, read_space(space), job.options.settings or {}, job.settings
        )

    def settings(self, hp: keras_tuner.HyperParameters) -> Settings:
        """Declare the space in `hp`, and give the settings that its values stand for."""
        values = {name: hp.Choice(name, choices) for name, choices in self.space.items()}
        if "tuner/epochs" in hp.values:  # Hyperband's budget for this trial
            values["epochs"] = hp.values["tuner/epochs"]
        return self.job.settings.but(values)

    def build(self, hp: keras_tuner.HyperParameters) -> keras.Model:
        return self.job.new_model(self.settings(hp))

    def fit(
        self,
        hp: keras_tuner.HyperParameters,
        model: keras.Model,
        callbacks: Sequence[keras.callbacks.Callback] = (),
        epochs: int | None = None,
        initial_epoch: int = 0,
        verbose: object = None,  # the tuner passes its own on
    ) -> dict[str, float]:
        settings = self.settings(hp).but({"epochs": epochs - initial_epoch} if epochs else {})
        scores = self.job.fit(model, settings)["validation"]
        logs = {"val_accuracy": scores["accuracy"], "val_loss": scores["loss"]}
        for callback in callbacks:  # the tuner's own, which save the trial's weights
            callback.set_model(model)
            callback.on_epoch_end(0, logs)
        return logs
