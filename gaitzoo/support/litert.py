"""Running a LiteRT file, which needs neither Keras nor TensorFlow."""

from collections.abc import Sequence
from threading import Lock

import numpy as np

from gaitzoo.support.cores import capped_threads


class LiteModel:
    """Inputs and outputs are in the file's order."""

    def __init__(self, content: bytes, threads: int | None = None) -> None:
        from ai_edge_litert.interpreter import Interpreter

        self._interpreter = Interpreter(
            model_content=content, num_threads=threads or capped_threads()
        )
        inputs = self._interpreter.get_input_details()
        self._inputs = [each["index"] for each in inputs]
        self._one_at_a_time = inputs[0]["shape_signature"][0] == 1
        self._outputs = [each["index"] for each in self._interpreter.get_output_details()]
        self._shapes: list[tuple[int, ...]] = []
        self._lock = Lock()

    def __call__(self, inputs: Sequence[np.ndarray]) -> list[np.ndarray]:
        with self._lock:
            if len(inputs[0]) == 1 or not self._one_at_a_time:
                return self._run(inputs)
            results = [self._run([x[None] for x in each]) for each in zip(*inputs, strict=True)]
        return [np.concatenate(parts) for parts in zip(*results, strict=True)]

    def _run(self, inputs: Sequence[np.ndarray]) -> list[np.ndarray]:
        interpreter = self._interpreter
        if (shapes := [array.shape for array in inputs]) != self._shapes:
            for index, shape in zip(self._inputs, shapes, strict=True):
                interpreter.resize_tensor_input(index, shape)
            interpreter.allocate_tensors()
            self._shapes = shapes
        for index, array in zip(self._inputs, inputs, strict=True):
            interpreter.set_tensor(index, array.astype(np.float32, copy=False))
        interpreter.invoke()
        return [interpreter.get_tensor(index) for index in self._outputs]
