"""The memory that the kernels work in. One thread uses a workspace at a time."""

from functools import lru_cache
from typing import Any

import numpy as np

from bpfit.core.arrays import Floats, Indices, aligned_zeros, padded
from bpfit.core.engine import kernels
from bpfit.core.engine.machine.compiler import compile_activation
from bpfit.core.network import Network

BLOCK = 32
"""Rows that the kernels take at once: enough to fill the processor's pipeline, few enough for its cache."""

_PER_ROW = ("sums", "outputs", "slopes", "deltas")
_LAYER = np.dtype(
    [(name, np.int64) for name in ("width", "stride", "weights", "weights_stride", "activation", *_PER_ROW)], align=True
)


@lru_cache(maxsize=32)
def _plan(widths: tuple[int, ...], block: int) -> tuple[Any, Indices, int, int]:
    """The layers' records, where each weight lies among the padding, and the room for weights and work."""
    layers = np.zeros(len(widths), _LAYER)
    places, weights, work = [], 0, 0
    for index, (layer, width) in enumerate(zip(layers, widths, strict=True)):
        layer["width"], layer["stride"] = width, (stride := padded(width + 1))
        for name in _PER_ROW:
            layer[name], work = work, work + block * stride
        if index == 0:
            continue
        inputs = widths[index - 1] + 1
        if index == len(widths) - 1:
            rows, row_length = width, padded(inputs)
            grid = np.arange(inputs)[:, None] + row_length * np.arange(width)
        else:
            rows, row_length = inputs if index == 1 else padded(inputs), stride
            grid = row_length * np.arange(inputs)[:, None] + np.arange(width)
        places.append(weights + grid.ravel())
        layer["weights"], layer["weights_stride"] = weights, row_length
        weights += rows * row_length
    return layers, np.concatenate(places), weights, work


class Workspace:
    def __init__(self, network: Network, block: int = BLOCK) -> None:
        self.network, self.block = network, block
        layers, self.places, self.room, work = _plan(network.widths, block)
        self._compiled = [compile_activation(text) for text in network.activations]
        self.layers = layers.copy()
        self.layers["activation"][1:-1] = [function.address for function in self._compiled]
        self.weights, self.work = aligned_zeros(self.room), aligned_zeros(work)
        for index, width in enumerate(network.widths):
            self._rows(index, "outputs")[:, width] = -1

    def _rows(self, index: int, name: str) -> Floats:
        start, stride = self.layers[index][name], self.layers[index]["stride"]
        return self.work[start : start + self.block * stride].reshape(self.block, stride)

    def values(self, index: int, name: str) -> Floats:
        """A layer's "sums", "outputs", "slopes" or "deltas" for the latest block of rows."""
        return self._rows(index, name)[:, : self.network.widths[index]]

    def predict(self, weights: Floats, x: Floats) -> Floats:
        """The outputs for scaled inputs x, a row each."""
        self.weights[self.places] = weights
        y = np.empty((len(x), self.network.widths[-1]))
        kernels.predict(self.layers, self.weights, self.work, self.block, np.require(x, float, ["C", "W"]), y)
        return y
