"""Training on a GPU, and over several devices or hosts through `keras.distribution`.

Every device takes a share of each batch, while batch norm and the metric losses still see all
of it. So the result is that of one device, whatever their number.
"""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

import keras
import numpy as np

from gaitzoo.support.errors import GaitzooError
from gaitzoo.support.files import atomic, remove
from gaitzoo.training.sampling import Batch

CLUSTER = ("GAITZOO_COORDINATOR", "GAITZOO_WORKERS", "GAITZOO_WORKER")
BFLOAT16_CAPABILITY = 8  # NVIDIA's Ampere and later


def _on_jax() -> bool:
    return bool(keras.backend.backend() == "jax")


@cache
def join_cluster() -> tuple[int, int]:
    """This worker's number and the number of workers. It must come before any model is built."""
    address, count, number = (os.environ.get(name, "") for name in CLUSTER)
    if not (address or count or number):
        return 0, 1
    if not (address and count.isdecimal() and number.isdecimal() and int(number) < int(count)):
        raise GaitzooError(
            "Set {} to HOST:PORT, {} to their number, and {} to this one's, from 0.".format(
                *CLUSTER
            )
        )
    if not _on_jax():
        raise GaitzooError("Training on several hosts needs JAX. Set KERAS_BACKEND=jax.")
    import jax

    jax.distributed.initialize(address, int(count), int(number), coordinator_bind_address=address)
    return int(number), int(count)


def from_first_worker(content: bytes) -> bytes:
    """What worker 0 passes here, on every worker."""
    if join_cluster()[1] == 1:
        return content
    from jax.experimental.multihost_utils import broadcast_one_to_all

    length = int(broadcast_one_to_all(np.int32(len(content))))
    own = np.frombuffer(content.ljust(length + 1)[: length + 1], np.uint8)
    return np.asarray(broadcast_one_to_all(own)).astype(np.uint8).tobytes()[:length]


def agree_on_start(job: dict[str, Any], state: Path) -> None:
    """Check that all workers have one job, and let all resume from where worker 0 had got to."""
    if join_cluster()[1] == 1:
        return
    own = json.loads(json.dumps(job))
    first = json.loads(from_first_worker(json.dumps(job).encode()))
    if changed := [key for key in own if own[key] != first.get(key)]:
        raise GaitzooError(f"This worker differs from worker 0 in: {', '.join(changed)}.")
    if saved := from_first_worker(state.read_bytes() if state.exists() else b""):
        with atomic(state) as scratch:
            scratch.write_bytes(saved)
    else:
        remove(state)


def best_precision() -> str:
    """bfloat16 on a GPU that has it. On a CPU it pays only on some processors."""
    if _on_jax():
        import jax

        capabilities = [
            getattr(device, "compute_capability", "0") for device in jax.local_devices()
        ]
        majors = [int(float(capability)) for capability in capabilities]
    elif keras.backend.backend() == "tensorflow":
        import tensorflow as tf

        details = map(
            tf.config.experimental.get_device_details, tf.config.list_physical_devices("GPU")
        )
        majors = [each.get("compute_capability", (0,))[0] for each in details]
    else:
        majors = []
    return "bfloat16" if min(majors, default=0) >= BFLOAT16_CAPABILITY else "float32"


class Replicas:
    """The model that takes the steps: the given one, or with several devices a copy on them all.

    Validation runs on the given one, so its batches need not divide among the devices.
    """

    def __init__(self, model: keras.Model) -> None:
        self._own = self.model = model
        self._distribution, self._devices = None, 1
        if _on_jax():
            import jax

            self._devices = jax.device_count()
        if self._devices > 1:
            self._distribution = keras.distribution.DataParallel(auto_shard_dataset=False)
            with self.scope():
                self.model = keras.models.clone_model(model)
                _copy(model, self.model)

    @contextmanager
    def scope(self) -> Iterator[None]:
        """Inside it, new variables are made on every device."""
        keras.distribution.set_distribution(self._distribution)
        try:
            yield
        finally:
            keras.distribution.set_distribution(None)

    def step(self, batch: Batch) -> dict[str, Any]:
        if self._distribution is not None:
            batch = self._share(batch)
        with self.scope():
            self.model.reset_metrics()
            return self.model.train_on_batch(*batch, return_dict=True)

    def _share(self, batch: Batch) -> Batch:
        """This worker's part. What does not divide among the devices is left out."""
        number, workers = join_cluster()
        size = len(batch[1]) // self._devices * self._devices // workers
        if not size:
            raise GaitzooError(
                f"A batch of {len(batch[1])} is too small for {self._devices} devices. Raise the "
                "batch size."
            )
        return keras.tree.map_structure(lambda x: x[number * size : (number + 1) * size], batch)

    def gather(self) -> None:
        """Bring what was learnt back to the given model."""
        if self._distribution is not None:
            _copy(self.model, self._own)


def _copy(source: keras.Model, target: keras.Model) -> None:
    """Weights and the state of random layers, but not of metrics, which only one has."""
    for original, copy in zip(source.layers, target.layers, strict=True):
        for value, variable in zip(original.variables, copy.variables, strict=True):
            variable.assign(np.asarray(value.value))
