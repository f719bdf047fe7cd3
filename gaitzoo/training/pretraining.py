"""Making a zoo model's shipped weights, from simulated people alone."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import keras
import numpy as np

from gaitzoo.catalog.checkpoint import RECORD_FILE, Checkpoint, Record
from gaitzoo.catalog.config import ModelConfig, Settings
from gaitzoo.catalog.registry import IMAGENET, zoo_config
from gaitzoo.catalog.results import write_results
from gaitzoo.catalog.workspace import workspace
from gaitzoo.datasets.dataset import Dataset
from gaitzoo.datasets.prepared import Prepared
from gaitzoo.datasets.splits import Split
from gaitzoo.models import heads
from gaitzoo.models.factory import load_branches, load_model
from gaitzoo.models.weights import copy_model, get_tensors
from gaitzoo.simulation.datasets import many_view_dataset, pretraining_dataset
from gaitzoo.simulation.walker import PEOPLE_PER_SITE
from gaitzoo.support.errors import GaitzooError
from gaitzoo.support.files import StrPath
from gaitzoo.training.gan_loop import GanFitter
from gaitzoo.training.loop import Fitter
from gaitzoo.training.stages import FrozenFeatures, trained_part

VALIDATION_SITES = 6


def pretrain(
    name: str,
    out: Path,
    start: StrPath | None,
    people: int | None,
    changes: Mapping[str, Any],
    overwrite: bool,
) -> dict[str, Any]:
    """Train as the model's config says, and write a half-precision checkpoint to `out`.

    `start` names weights to go on from; without it, training starts from ImageNet or afresh.
    """
    config = zoo_config(name)
    plan = config.pretraining
    if plan is None:
        raise GaitzooError(f"{name}.yaml has no pretraining section. Add one.")
    settings, people = plan.training.but(changes), people or plan.people
    if people < 8:
        raise GaitzooError(f"Pretraining needs 8 people or more; received {people}.")
    networks = _starting_networks(name, start, settings)
    origin = next(iter(networks.values()))[0]
    labels = {
        "model": name,
        "weights": origin,
        "people": people,
        "settings": settings.model_dump(mode="json"),
    }

    with workspace(out, RECORD_FILE, {**labels, "plan": plan.model_dump()}, overwrite) as space:
        data, prepared, split = _simulated(config, people)
        features, tensors = FrozenFeatures(prepared), {}
        for place, (prefix, (_, backbone)) in enumerate(networks.items()):
            state = space.scratch / f"state{place}.safetensors"
            if config.generator:
                fitted = GanFitter(
                    backbone, config.architecture, split, settings, plan.seed, state, in_step=True
                ).fit()
                space.keep("samples")
            else:
                model = heads.as_embedder(backbone)
                fitted = Fitter(
                    model, split, features, data.subjects, settings, plan.seed, state
                ).fit()
            borrows = config.imagenet or config.branches  # only what it adds to them is shipped
            changed = trained_part(backbone, settings.stages[-1]) if borrows else backbone
            for key, tensor in get_tensors(changed).items():
                tensors[prefix + key] = tensor.astype(np.float16)
        if not all(np.isfinite(tensor).all() for tensor in tensors.values()):
            raise GaitzooError("Some weights are too large for half precision. Add weight decay.")
        Checkpoint.write(space.results, Record(model=name), tensors)
        results = {**labels, "data": data.label, **fitted}
        write_results(space.results, results)
    return results


def _starting_networks(
    name: str, start: StrPath | None, settings: Settings
) -> dict[str, tuple[str, keras.Model]]:
    """The origin of its weights and the network, for each prefix of names in the checkpoint."""
    config = zoo_config(name)
    plan = config.pretraining
    assert plan is not None
    variants = {
        f"{value}:": {key: value} for key, values in plan.variants.items() for value in values
    }
    networks = {}
    for prefix, architecture in (variants or {"": {}}).items():
        keras.utils.set_random_seed(plan.seed)
        loaded = load_model(name, start or (IMAGENET if config.imagenet else None), **architecture)
        load_branches(loaded.backbone, config)
        trunk = (
            heads.up_to(loaded.backbone, plan.last_layer) if plan.last_layer else loaded.backbone
        )
        networks[prefix] = loaded.origin, copy_model(trunk, settings.dropout)
    return networks


def _simulated(config: ModelConfig, people: int) -> tuple[Dataset, Prepared, Split]:
    plan = config.pretraining
    assert plan is not None
    if config.generator:
        data = many_view_dataset(people, config.architecture["views"], plan.frames, plan.seed)
    else:
        data = pretraining_dataset(people, plan.walks, plan.frames, plan.seed, config.input.kind)
    prepared = replace(data, origin=f"{data.origin}-{people}-{plan.frames}").prepare(config.input)
    validating = set(data.subjects[: min(VALIDATION_SITES * PEOPLE_PER_SITE, people // 4)])
    held = np.array([subject in validating for subject in prepared.subjects])
    sides = (prepared.select(np.flatnonzero(side)) for side in (~held, held, held & ~held))
    return data, prepared, Split("people", *sides)
