"""A network's shape."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from bpfit.core.arrays import Floats


@dataclass(frozen=True)
class Network:
    """Outside the kernels, weights are one flat array: layer by layer, a row per input, then the thresholds."""

    widths: tuple[int, ...]
    """Of the input, hidden and output layers."""
    activations: tuple[str, ...]
    """Of the hidden layers."""

    @property
    def size(self) -> int:
        return weight_count(self.widths)

    def matrices(self, weights: Floats) -> list[Floats]:
        """Each layer's part of `weights`, as a view with a column per neuron and the thresholds last."""
        shapes = [(below + 1, width) for below, width in pairwise(self.widths)]
        parts = np.split(weights, np.cumsum([rows * columns for rows, columns in shapes])[:-1])
        return [part.reshape(shape) for part, shape in zip(parts, shapes, strict=True)]

    def __str__(self) -> str:
        return "-".join(map(str, self.widths))


def weight_count(widths: Sequence[int]) -> int:
    """Thresholds included."""
    return sum((below + 1) * width for below, width in pairwise(widths))
