"""What makes a comparison fair: the same walks, the same kind of task, and so the same split."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, TypeVar

from gaitzoo.catalog.config import Settings
from gaitzoo.datasets.dataset import Dataset
from gaitzoo.models.factory import config_of
from gaitzoo.support.errors import GaitzooError
from gaitzoo.support.files import StrPath
from gaitzoo.support.progress import log

Data = TypeVar("Data", bound=Dataset)


def common_ground(
    data: Data, models: Sequence[StrPath], options: Mapping[str, Any]
) -> tuple[Data, dict[str, Any], list[str]]:
    """The walks that every model can use, the options for all, and a fingerprint of the data.

    If any model classifies, all do. Only metric models are compared on unseen people.
    """
    changes = {key: value for key, value in options.items() if key in Settings.model_fields}
    configs = [config_of(model) for model in models]
    settings = [config.settings(options.get("recipe", "quick"), changes) for config in configs]
    if len({config.generator for config in configs}) > 1:
        raise GaitzooError("Generators and recognition models share no score. Compare one kind.")
    shared: dict[str, Any] = {}
    if any(each.objective == "classify" for each in settings):
        shared["objective"] = "classify"
    if options.get("split") == "paper":  # it splits images, so all must make the same ones
        shared["per"] = settings[0].per
    recipes = dict.fromkeys(
        config.input.but(per=shared.get("per", each.per))
        for config, each in zip(configs, settings, strict=True)
    )
    prepared = [data.prepare(recipe) for recipe in recipes]
    usable = set.intersection(*(set(each.walks) for each in prepared))
    if not usable:
        raise GaitzooError(
            f"No walk in {data.origin} suits all of these models. "
            "Compare models of one kind of input."
        )
    if any(len(each) > len(usable) for each in prepared):
        log.warning(f"Comparing on the {len(usable):,} walks that every model can use.")
        data = replace(data, walks=[walk for walk in data if walk in usable])
    return data, {**options, **shared}, prepared[0].digests
