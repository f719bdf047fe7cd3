"""Transformer encoders for several groups at once, each group with weights of its own.

Tensors are (groups, batch, tokens, width). With the groups first, all their projections are
one batched matrix product and nothing is transposed between layers.
"""

from typing import Any

import keras
import numpy as np
from keras import ops

from gaitzoo.layers.parts import Shape


@keras.saving.register_keras_serializable("gaitzoo")
class GroupedEncoder(keras.layers.Layer):
    """(batch, tokens, groups, channels) to (batch, tokens, groups, width).

    Queries and keys are convolutions over `kernel_size` tokens, values over one (section 2.2.3).
    Blocks normalise before attention and before the feed-forward network.
    """

    def __init__(
        self,
        width: int,
        heads: int,
        blocks: int,
        kernel_size: int = 1,
        positions: bool = True,
        **kwargs: Any,
    ) -> None:
        if width % heads or width % 2 or kernel_size % 2 == 0:
            raise ValueError(
                "width must be even and a multiple of heads, and kernel_size odd; "
                f"received {width}, {heads} and {kernel_size}"
            )
        super().__init__(**kwargs)
        self.width, self.heads, self.blocks = width, heads, blocks
        self.kernel_size, self.positions = kernel_size, positions

    def build(self, input_shape: tuple[int | None, int | None, int, int]) -> None:
        *_, groups, channels = input_shape
        width = self.width
        shapes = {"embed": (channels, width)}
        for block in range(self.blocks):
            shapes |= {
                f"query_key{block}": (self.kernel_size * width, 2 * width),
                f"value{block}": (width, width),
                f"merge{block}": (width, width),
                f"expand{block}": (width, 2 * width),
                f"reduce{block}": (2 * width, width),
            }
        self.kernels, self.biases = {}, {}
        for name, shape in shapes.items():
            spread = keras.initializers.RandomNormal(
                stddev=shape[0] ** -0.5 * (0.3 if name[0] in "mr" else 1)
            )
            self.kernels[name] = self.add_weight(
                name=f"{name}_kernel", shape=(groups, *shape), initializer=spread
            )
            self.biases[name] = self.add_weight(
                name=f"{name}_bias", shape=(groups, 1, shape[1]), initializer="zeros"
            )

    def call(self, inputs: Any) -> Any:
        x = self._project("embed", ops.transpose(inputs, (2, 0, 1, 3)))
        if self.positions:
            x = x + ops.cast(sinusoids(ops.shape(inputs)[1], self.width), x.dtype)
        for block in range(self.blocks):
            x = x + self._attend(block, _standardise(x))
            x = x + self._project(
                f"reduce{block}", ops.relu(self._project(f"expand{block}", _standardise(x)))
            )
        return ops.transpose(x, (1, 2, 0, 3))

    def _project(self, name: str, x: Any) -> Any:
        kernel = self.kernels[name]
        groups, inputs, outputs = kernel.shape
        flat = ops.matmul(ops.reshape(x, (groups, -1, inputs)), kernel) + self.biases[name]
        return ops.reshape(flat, (groups, -1, ops.shape(x)[2], outputs))

    def _attend(self, block: int, x: Any) -> Any:
        """Eq. 5."""
        groups, tokens, size = x.shape[0], ops.shape(x)[2], self.width // self.heads
        near = x
        if reach := self.kernel_size // 2:
            padded = ops.pad(x, ((0, 0), (0, 0), (reach, reach), (0, 0)))
            near = ops.concatenate(
                [
                    padded[:, :, shift : shift - 2 * reach or None]
                    for shift in range(self.kernel_size)
                ],
                axis=-1,
            )

        def by_head(values: Any) -> Any:
            if self.heads == 1:  # tf2onnx miscompiles a transposition of an axis of length 1
                return ops.reshape(values, (-1, tokens, size))
            return ops.transpose(ops.reshape(values, (-1, tokens, self.heads, size)), (0, 2, 1, 3))

        query, key = ops.split(self._project(f"query_key{block}", near), 2, axis=-1)
        scores = ops.matmul(by_head(query * size**-0.5), ops.swapaxes(by_head(key), -1, -2))
        mixed = ops.matmul(ops.softmax(scores), by_head(self._project(f"value{block}", x)))
        if self.heads > 1:
            mixed = ops.transpose(mixed, (0, 2, 1, 3))
        return self._project(f"merge{block}", ops.reshape(mixed, (groups, -1, tokens, self.width)))

    def compute_output_shape(self, input_shape: Shape) -> Shape:
        return (*input_shape[:3], self.width)

    def get_config(self) -> dict[str, Any]:
        names = ("width", "heads", "blocks", "kernel_size", "positions")
        return {**super().get_config(), **{name: getattr(self, name) for name in names}}


def sinusoids(tokens: Any, width: int) -> Any:
    rates = (10_000 ** -(np.arange(0, width, 2) / width)).astype("float32")
    angles = ops.cast(ops.arange(tokens), "float32")[:, None] * rates
    return ops.concatenate([ops.sin(angles), ops.cos(angles)], axis=-1)


def _standardise(x: Any) -> Any:
    """Layer normalisation. Its gain and offset would be absorbed by the projection after it."""
    centred = x - ops.mean(x, axis=-1, keepdims=True)
    return centred * ops.rsqrt(ops.mean(ops.square(centred), axis=-1, keepdims=True) + 1e-5)


@keras.saving.register_keras_serializable("gaitzoo")
class PoolFrames(keras.layers.Layer):
    """The mean and the deviation over frames, side by side: axis 1 goes, the last doubles."""

    def call(self, inputs: Any) -> Any:
        mean = ops.mean(inputs, axis=1, keepdims=True)
        deviation = ops.sqrt(ops.mean(ops.square(inputs - mean), axis=1) + 1e-5)
        return ops.concatenate([ops.squeeze(mean, 1), deviation], axis=-1)

    def compute_output_shape(self, input_shape: tuple[int, ...]) -> Shape:
        return (input_shape[0], *input_shape[2:-1], 2 * input_shape[-1])
