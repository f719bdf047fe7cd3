"""Training steps"""

from functools import partial

import numpy as np
from timing import cost, header, opengait, row

import gaitzoo
from gaitzoo.training.job import Job, Options
from gaitzoo.training.objectives import compile_for
from gaitzoo.training.sampling import Sampler

SETTINGS = {
    "gaitset": {"batch_size": 16, "walks_per_person": 2, "frames": 30},
    "stride": {},
    "regional_transformer": {},
    "vgg16_mlp": {"stages": "all", "batch_size": 8},
}


def main() -> None:
    header()
    data, rng = (
        gaitzoo.simulate("walks", 24, views=[90], frames=36, seed=9),
        np.random.default_rng(0),
    )
    for name, settings in SETTINGS.items():
        job = Job(name, data, Options(settings=settings))
        model = job.new_model(job.settings)
        compile_for(model, job.settings, 1e-4, 100)
        sampler = Sampler(job.split.train, job.subjects, job.settings)
        make = partial(sampler.batch, sampler.plan(rng)[0], rng)
        batch = make()
        step = cost(partial(model.train_on_batch, *batch), 5)
        if name == "gaitset":
            row("A step of `gaitset`, 8 × 2 × 30 frames", step, "OpenGait", opengait(4.9))
        making = cost(make, 9)
        row(f"Making a batch of {len(batch[1])} for `{name}`", making, "its step", step.seconds)
