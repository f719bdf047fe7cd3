"""Reading OpenGait's pickled arrays.

A pickle names functions to call. Here each name that an array needs gets a stand-in that only
keeps numbers, and any other is refused, so that not even NumPy's own code is called by the file.
"""

import io
import pickle
import pickletools
from pathlib import Path
from typing import Any

import numpy as np

MAX_BYTES = 2**30


class _Type:
    def __init__(self, name: str, *_: object) -> None:
        self.dtype = np.dtype(name[:3])
        if self.dtype.kind not in "buif":
            raise ValueError("it holds no array of numbers")

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        self.dtype = self.dtype.newbyteorder(state[1])


class _Array:
    def __init__(self, *_: object) -> None:
        self.values = np.zeros(0)

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        _, shape, kind, by_column, data = state
        flat = np.frombuffer(data, kind.dtype)
        self.values = flat.reshape(shape, order="F" if by_column else "C")


def _from_buffer(data: bytes, kind: _Type, shape: tuple[int, ...], order: str) -> _Array:
    array = _Array()
    array.__setstate__((1, shape, kind, order == "F", data))
    return array


_STAND_INS = {
    "numpy.ndarray": _Array,
    "numpy.dtype": _Type,
    "numpy._core.multiarray._reconstruct": _Array,
    "numpy._core.numeric._frombuffer": _from_buffer,
    "_codecs.encode": lambda text, _: text.encode("latin-1"),
}


class _Unpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        named = f"{module}.{name}"
        if (stand_in := _STAND_INS.get(named.replace("numpy.core", "numpy._core"))) is None:
            raise ValueError(f"it holds {named}, and only arrays are admitted")
        return stand_in


def unpickle_array(path: Path) -> np.ndarray:
    """A pickled array, or list of arrays."""
    if path.stat().st_size > MAX_BYTES:
        raise ValueError(f"over the limit of {MAX_BYTES >> 30} GiB; save it as .npy")
    data = path.read_bytes()
    for operation, place, _ in pickletools.genops(data):  # or Python would reserve what it asks
        if operation.name.endswith("PUT") and (place or 0) > len(data):
            raise ValueError("it is damaged")
    content = _Unpickler(io.BytesIO(data)).load()
    if isinstance(content, _Array):
        return content.values
    if not isinstance(content, list) or not all(isinstance(each, _Array) for each in content):
        raise ValueError("it holds no array of numbers")
    if sum(each.values.nbytes for each in content) > MAX_BYTES:
        raise ValueError(f"it repeats its frames past {MAX_BYTES >> 30} GiB")
    return np.stack([each.values for each in content])
