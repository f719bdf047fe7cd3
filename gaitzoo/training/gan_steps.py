"""The GAN's two stages (Eqs. 7-12), each a compiled step that changes only its own networks."""

from collections.abc import Callable, Mapping
from typing import Any

import keras
from keras import ops

from gaitzoo.catalog.config import Settings
from gaitzoo.models.gans import Networks

# A batch has the images `source`, `twin` (the same person) and `stranger` (somebody else, from
# the wanted view); the one-hot `source_view` and `view`; and `paired`, which is 1 where `twin`
# is what `source` should become.
GanBatch = Mapping[str, Any]
Terms = dict[str, Any]


def smooth_l1(first: Any, second: Any) -> Any:
    """Eq. 9, on pixels from -1 to 1: on pixels from 0 to 1 it would never leave its square part."""
    difference = ops.abs(first - second) / 127.5
    return ops.mean(ops.where(difference < 1, 0.5 * ops.square(difference), difference - 0.5))


def _accepted(logits: Any) -> Any:
    """-log D, the form of Eq. 8 that does not saturate."""
    return ops.mean(ops.softplus(-logits))


def _view_loss(views: Any, logits: Any) -> Any:
    return ops.mean(ops.categorical_crossentropy(views, logits, from_logits=True))


def _generate(networks: Networks, images: Any, views: Any, training: bool) -> Any:
    return networks.generator([images, views] if networks.takes_view else images, training=training)


def discriminator_terms(networks: Networks, batch: GanBatch, wanted: set[str]) -> Terms:
    source = batch["source"]
    fake = ops.clip(_generate(networks, source, batch["view"], False), 0, 255)
    images = ops.concatenate([batch["stranger"], fake, source])
    realness, views = (ops.split(each, 3) for each in networks.discriminator(images))
    seconds = ops.concatenate([batch["twin"], batch["stranger"], fake])
    same, other, made = ops.split(networks.identifier([ops.concatenate([source] * 3), seconds]), 3)
    return {
        "adversarial": _accepted(realness[0]) + _accepted(-realness[1]),
        "view": (_view_loss(batch["view"], views[0]) + _view_loss(batch["source_view"], views[2]))
        / 2,
        "identity": _accepted(same) + (_accepted(-other) + _accepted(-made)) / 2,
    }


def generator_terms(networks: Networks, batch: GanBatch, wanted: set[str]) -> Terms:
    source = batch["source"]
    raw = _generate(networks, source, batch["view"], True)
    fake = ops.clip(raw, 0, 255)
    errors = ops.mean(ops.abs(raw - batch["twin"]), axis=(1, 2, 3)) / 127.5
    terms = {"paired": ops.mean(errors * batch["paired"])}
    if wanted & {"adversarial", "view"}:
        realness, views = networks.discriminator(fake)
        terms |= {"adversarial": _accepted(realness), "view": _view_loss(batch["view"], views)}
    if "identity" in wanted:
        terms["identity"] = _accepted(networks.identifier([source, fake]))
    if "cycle" in wanted:
        terms["cycle"] = smooth_l1(_generate(networks, fake, batch["source_view"], True), source)
    return terms


class Stage(keras.Model):
    """Descends a weighted sum of terms. It reports only `own` as trainable, so Keras's compiled
    step leaves the other networks alone, on any backend."""

    def __init__(
        self,
        gan: keras.Model,
        own: list[keras.Model],
        terms: Callable[[Networks, GanBatch, set[str]], Terms],
        term_weights: Mapping[str, float],
    ) -> None:
        super().__init__()
        self.gan = gan
        self._own_names = tuple(network.name for network in own)
        self._terms = terms
        self._term_weights = {name: weight for name, weight in term_weights.items() if weight}
        self._means = {name: keras.metrics.Mean(name=name) for name in self._term_weights}
        self.built = True

    @property
    def trainable_variables(self) -> list[Any]:
        return [v for name in self._own_names for v in self.gan.get_layer(name).trainable_variables]

    trainable_weights = trainable_variables

    @property
    def non_trainable_variables(self) -> list[Any]:
        own = set(map(id, self.trainable_variables))
        return [variable for variable in self.variables if id(variable) not in own]

    def call(self, batch: GanBatch) -> Terms:
        return self._terms(Networks.of(self.gan), batch, set(self._term_weights))

    def compute_loss(
        self,
        x: Any = None,
        y: Any = None,
        y_pred: Any = None,
        sample_weight: Any = None,
        training: bool = True,
    ) -> Any:
        for name, mean in self._means.items():
            mean.update_state(y_pred[name])
        return sum(
            weight * ops.cast(y_pred[name], "float32")
            for name, weight in self._term_weights.items()
        )


def make_stages(gan: keras.Model, settings: Settings) -> dict[str, Stage]:
    """The paper's two stages, and the warm-up in which the generator learns from pairs alone."""
    networks = Networks.of(gan)
    steered = float(networks.takes_view)  # GaitGAN has no view to ask for, and no way back
    weights = {
        "adversarial": settings.adversarial_weight,
        "view": settings.view_weight * steered,
        "identity": settings.identity_weight,
        "cycle": settings.cycle_weight * steered,
        "paired": settings.paired_weight,
    }
    critics = [networks.discriminator, networks.identifier]
    return {
        "warmup": Stage(gan, [networks.generator], generator_terms, {"paired": 1.0}),
        "discriminators": Stage(
            gan,
            critics,
            discriminator_terms,
            dict.fromkeys(("adversarial", "view", "identity"), 1.0),
        ),
        "generator": Stage(gan, [networks.generator], generator_terms, weights),
    }
