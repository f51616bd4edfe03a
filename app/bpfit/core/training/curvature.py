"""The linear system behind a Levenberg–Marquardt step: (JᵀJ + ridge·I)·step = Jᵀe − decay·w.

Methods are generators that pause every few milliseconds, so that big problems can be interrupted.
"""

from collections.abc import Generator, Iterator
from typing import TypeAlias, TypeVar

import numpy as np

from bpfit.core.arrays import LANES, Floats, aligned_zeros, padded
from bpfit.core.engine import levenberg_kernels as kernels
from bpfit.core.engine.workspace import Workspace
from bpfit.core.network import Network

Result = TypeVar("Result")
Steps: TypeAlias = Generator[None, None, Result]

_BLOCK = 64
_WORK_PER_PAUSE = 1e8  # multiplications


def slices(count: int, cost: float) -> Iterator[slice]:
    """`count` items of `cost` multiplications each, in pieces that are worth a pause."""
    step = _BLOCK * max(1, int(_WORK_PER_PAUSE / cost / _BLOCK))
    return (slice(start, min(start + step, count)) for start in range(0, count, step))


class Curvature:
    def __init__(self, network: Network) -> None:
        self.space = Workspace(network, _BLOCK)
        self._size = size = network.size
        self._stride = stride = padded(size + LANES)
        self._jacobian = aligned_zeros((_BLOCK + 1) * stride)
        self._matrix, self._factor, self._inverse = (aligned_zeros(stride * stride) for _ in range(3))
        self._step = aligned_zeros(stride)
        self._right_side = self._matrix[size : size * stride : stride]
        self._descent = np.zeros(size)
        self._weights = np.zeros(size)
        self._row_cost = (size * size / 2 + 1000) * network.widths[-1]

    def measure(self, weights: Floats, x: Floats, y: Floats) -> Steps[None]:
        """Work out JᵀJ and Jᵀe at these weights."""
        space = self.space
        space.weights[space.places] = self._weights = weights
        self._matrix[:] = 0
        for rows in slices(len(x), self._row_cost):
            kernels.add_curvature(
                space.layers, space.weights, space.work, x[rows], y[rows],
                self._jacobian, self._size, self._stride, self._matrix,
            )  # fmt: skip
            yield
        self._descent = self._right_side.copy()

    @property
    def largest(self) -> float:
        return float(self._matrix[: self._size * self._stride : self._stride + 1].max())

    def _factorise(self, ridge: float) -> Steps[bool]:
        for rows in slices(self._size, self._size**2):
            if not kernels.factorise(
                self._matrix, ridge, self._size, self._stride, self._factor, rows.start, rows.stop
            ):
                return False
            yield
        return True

    def solve(self, decay: float, damping: float) -> Steps[tuple[Floats, float] | None]:
        """A step and the fall that it promises in Σe² + decay·Σw², unless the damping is too low for one."""
        self._right_side[:] = descent = self._descent - decay * self._weights
        if not (yield from self._factorise(decay + damping)):
            return None
        kernels.substitute(self._factor, self._size, self._stride, self._step)
        step = self._step[: self._size]
        return step, float(step @ (descent + damping * step))

    def determined(self, decay: float) -> Steps[float]:
        """How many of the weights the data pins down, against this much decay (MacKay's γ)."""
        ridge = max(decay, 1e-15 * self.largest)
        for _attempt in range(6):  # rounding can leave the matrix just short of positive definite
            if (yield from self._factorise(ridge)):
                break
            ridge *= 10
        else:
            return float(self._size)
        for rows in slices(self._size, self._size**2):
            kernels.invert(self._factor, self._size, self._stride, self._inverse, rows.start, rows.stop)
            yield
        return self._size - ridge * float(np.einsum("i,i", self._inverse, self._inverse))

    def leverages(self, x: Floats, decay: float) -> Steps[Floats]:
        """For each row and output, how far the prediction moves when its own y moves by 1."""
        yield from self.determined(decay)
        space, stride = self.space, self._stride
        space.weights[space.places] = self._weights
        factor = self._inverse.reshape(stride, stride).T.ravel()
        scratch, out = np.zeros_like(self._jacobian), np.empty((len(x), space.network.widths[-1]))
        for rows in slices(len(x), self._row_cost):
            kernels.leverages(
                space.layers, space.weights, space.work, x[rows],
                self._jacobian, self._size, stride, factor, scratch, out[rows],
            )  # fmt: skip
            yield
        return out
