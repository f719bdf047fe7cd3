"""The distance between embeddings: the mean over parts of their Euclidean distances."""

import numpy as np


class Reference:
    """Embeddings, (walks, parts, dim), laid out for measuring many others against them."""

    def __init__(self, embeddings: np.ndarray) -> None:
        # Centring keeps float32 exact enough when embeddings lie far from the origin.
        self._centre = embeddings.mean(axis=0, dtype=np.float32)
        self._parts = self._by_part(embeddings)
        self._squares = np.einsum("pnd,pnd->pn", self._parts, self._parts)

    def _by_part(self, embeddings: np.ndarray) -> np.ndarray:
        return np.ascontiguousarray((embeddings - self._centre).transpose(1, 0, 2), np.float32)

    def embedding(self, place: int) -> np.ndarray:
        return self._parts[:, place] + self._centre

    def distances(self, probes: np.ndarray) -> np.ndarray:
        """(probes, walks) float32."""
        total = np.zeros((len(probes), self._parts.shape[1]), np.float32)
        work = np.empty_like(total)
        for probe, part, squares in zip(
            self._by_part(probes), self._parts, self._squares, strict=True
        ):
            np.matmul(-2 * probe, part.T, out=work)
            work += squares
            work += np.einsum("nd,nd->n", probe, probe)[:, None]
            total += np.sqrt(np.maximum(work, 0, out=work), out=work)
        return total / len(self._parts)


def distances(probes: np.ndarray, gallery: np.ndarray) -> np.ndarray:
    return Reference(gallery).distances(probes)
