"""The distance between embeddings: the mean over parts of their Euclidean distances."""

import numpy as np

TILE = 2**18  # distances at a time, which stay in the processor's cache


class Reference:
    """Embeddings, (walks, parts, dim), laid out for measuring many others against them.

    `rows` picks some of them without a second copy.
    """

    def __init__(self, embeddings: np.ndarray, rows: np.ndarray | None = None) -> None:
        rows = np.arange(len(embeddings)) if rows is None else rows
        # Centring keeps float32 exact enough when embeddings lie far from the origin.
        self._centre = embeddings[rows[:: len(rows) // 64 + 1]].mean(axis=0, dtype=np.float32)
        self._parts = self._by_part(embeddings, rows, probing=False)

    def _by_part(self, embeddings: np.ndarray, rows: np.ndarray, probing: bool) -> np.ndarray:
        """(x, |x|², 1), or for probes (-2x, 1, |x|²): their product is the squared distance."""
        parts, dim = self._centre.shape
        laid = np.ones((parts, len(rows), dim + 2), np.float32)
        step = max(TILE // self._centre.size, 1)
        for start in range(0, len(rows), step):
            centred = embeddings[rows[start : start + step]] - self._centre
            own = laid[:, start : start + step].transpose(1, 0, 2)
            own[..., dim + probing] = np.vecdot(centred, centred)
            np.multiply(centred, -2 if probing else 1, out=own[..., :dim])
        return laid

    def embedding(self, place: int) -> np.ndarray:
        return self._parts[:, place, :-2] + self._centre

    def distances(self, probes: np.ndarray) -> np.ndarray:
        """(probes, walks) float32."""
        parts, count, _ = self._parts.shape
        laid = self._by_part(probes, np.arange(len(probes)), probing=True)
        result = np.empty((len(probes), count), np.float32)
        width = max(TILE // max(len(probes), 1), 256)
        for start in range(0, count, width):
            tiles = self._parts[:, start : start + width]
            total, work = np.zeros((2, len(probes), tiles.shape[1]), np.float32)
            for probe, tile in zip(laid, tiles, strict=True):
                np.matmul(probe, tile.T, out=work)
                total += np.sqrt(np.abs(work, out=work), out=work)  # rounding can pass zero
            np.divide(total, parts, out=result[:, start : start + width])
        return result


def distances(probes: np.ndarray, gallery: np.ndarray) -> np.ndarray:
    return Reference(gallery).distances(probes)
