"""Running a network over prepared walks. No walk's result depends on the others in its batch."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any, Protocol

import numpy as np

from gaitzoo.datasets.prepared import Prepared
from gaitzoo.support.progress import track

VALUES_A_BATCH = 2**18  # of input: 16 large GEIs, or about 90 silhouettes
MAX_BATCH = 128
Piece = list[np.ndarray]  # an array for each of the network's inputs


class Network(Protocol):
    """A Keras model, or one converted from it."""

    name: str

    def predict_on_batch(self, x: Any) -> Any: ...


def pieces(data: Prepared) -> Iterator[tuple[int, Piece]]:
    """Each input of the network, with its walk's index: an image, or a window of frames."""
    window = data.recipe.window
    for index in range(len(data)):
        inputs = data.inputs(index)
        if not data.recipe.is_sequence:
            yield from ((index, [image]) for image in inputs[0])
            continue
        spare = [max(len(frames) - window, 0) for frames in inputs]
        count = -(-2 * max(spare) // window) + 1  # windows that overlap by about half
        for firsts in np.linspace(0, spare, count).round().astype(int).tolist():
            yield index, [x[at : at + window] for x, at in zip(inputs, firsts, strict=True)]


def stacked(batch: list[Piece]) -> Any:
    """Pieces of one shape as a batch: one float32 array, or a tuple for several inputs."""
    arrays = [np.stack(each, dtype=np.float32) for each in zip(*batch, strict=True)]
    return arrays[0] if len(arrays) == 1 else tuple(arrays)


def run_batches(
    network: Network, data: Prepared, description: str
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Batches of (walk indices, outputs). Only inputs of one length share a batch."""
    by_shape = defaultdict(list)
    for index, piece in pieces(data):
        by_shape[tuple(array.shape for array in piece)].append((index, piece))
    batches = []
    for alike in by_shape.values():
        size = min(max(VALUES_A_BATCH // alike[0][1][0].size, 1), MAX_BATCH)
        batches += [alike[first : first + size] for first in range(0, len(alike), size)]
    for batch in track(batches, description, len(batches)):
        values = network.predict_on_batch(stacked([piece for _, piece in batch]))
        yield np.array([index for index, _ in batch]), np.asarray(values, np.float32)


def outputs(network: Network, data: Prepared) -> np.ndarray:
    """One output a walk: the mean over its cycles, passes or windows."""
    total, counts = np.zeros(0, np.float32), np.zeros(len(data), np.float32)
    for owners, values in run_batches(network, data, f"Running {network.name}"):
        if not len(total):
            total = np.zeros((len(data), *values.shape[1:]), np.float32)
        for owner, value in zip(owners, values, strict=True):
            total[owner] += value
            counts[owner] += 1
    total /= counts.reshape(-1, *[1] * (total.ndim - 1))
    return total
