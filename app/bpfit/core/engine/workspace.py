"""The memory that the kernels work in. One thread uses a workspace at a time."""

from functools import lru_cache
from typing import Any

import numpy as np

from bpfit.core.arrays import Floats, Indices, aligned_zeros, padded
from bpfit.core.engine import kernels
from bpfit.core.engine.machine.compiler import compile_activation
from bpfit.core.network import IDENTITY, Network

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
        self.layers = layers.copy()
        self._compiled = [compile_activation(text) for text in network.activations]
        if network.output_activation == IDENTITY:  # each update waits for the output, so this shortcut pays
            self.layers["sums"][-1] = self.layers["outputs"][-1]
        else:
            self._compiled.append(compile_activation(network.output_activation))
        for index, function in enumerate(self._compiled, 1):
            self.layers["activation"][index] = function.address
        self.weights, self.work = aligned_zeros(self.room), aligned_zeros(work)
        for index, width in enumerate(network.widths):
            start, stride = layers[index]["outputs"], layers[index]["stride"]
            self.work[start + width : start + block * stride : stride] = -1  # the input that thresholds weigh

    def predict(self, weights: Floats, x: Floats) -> Floats:
        """The outputs for scaled inputs x, a row each."""
        self.weights[self.places] = weights
        y = np.empty((len(x), self.network.widths[-1]))
        kernels.predict(self.layers, self.weights, self.work, self.block, np.require(x, float, ["C", "W"]), y)
        return y
