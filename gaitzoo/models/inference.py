"""Running a model over prepared walks. No walk's result depends on the others in its batch."""

from collections import defaultdict
from collections.abc import Iterator

import keras
import numpy as np

from gaitzoo.datasets.prepared import Prepared
from gaitzoo.support.progress import track

VALUES_A_BATCH = 2**18  # of input: 16 large GEIs, or about 90 silhouettes
MAX_BATCH = 128


def _pieces(data: Prepared) -> Iterator[tuple[int, int | slice]]:
    """Each model input, as its walk's index and its place in `data.items`."""
    window = data.recipe.window
    for index, (start, end) in enumerate(data.spans.tolist()):
        if not data.recipe.is_sequence:
            yield from ((index, row) for row in range(start, end))
        elif end - start <= window:
            yield index, slice(start, end)
        else:  # windows that overlap by about half
            count = -(-2 * (end - start - window) // window) + 1
            firsts = np.linspace(start, end - window, count).round().astype(int).tolist()
            yield from ((index, slice(first, first + window)) for first in firsts)


def run_batches(
    model: keras.Model, data: Prepared, description: str
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Batches of (walk indices, outputs). Only inputs of one length share a batch."""
    by_shape = defaultdict(list)
    for index, place in _pieces(data):
        by_shape[data.items[place].shape].append((index, place))
    batches = []
    for shape, pieces in by_shape.items():
        size = int(np.clip(VALUES_A_BATCH // np.prod(shape), 1, MAX_BATCH))
        batches += [pieces[first : first + size] for first in range(0, len(pieces), size)]
    for batch in track(batches, description, len(batches)):
        inputs = np.stack([data.items[place] for _, place in batch]).astype(np.float32, copy=False)
        yield (
            np.array([index for index, _ in batch]),
            np.asarray(model.predict_on_batch(inputs), np.float32),
        )


def outputs(model: keras.Model, data: Prepared) -> np.ndarray:
    """One output a walk: the mean over its cycles or windows."""
    total = np.zeros((len(data), *model.outputs[0].shape[1:]), np.float32)
    counts = np.zeros(len(data), np.float32)
    for owners, values in run_batches(model, data, f"Running {model.name}"):
        for owner, value in zip(owners, values, strict=True):
            total[owner] += value
            counts[owner] += 1
    total /= counts.reshape(-1, *[1] * (total.ndim - 1))
    return total
