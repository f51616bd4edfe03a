"""Normal equations, (matrix + ridge·I)·step = right side, solved by Cholesky's method.

Methods are generators that pause every few milliseconds, so that big problems can be interrupted.
"""

from collections.abc import Callable, Generator, Iterator
from functools import lru_cache
from typing import TypeAlias, TypeVar, cast

import numpy as np

from bpfit.core.arrays import LANES, Floats, aligned_zeros, padded
from bpfit.core.engine import levenberg_kernels as kernels

Result = TypeVar("Result")
Steps: TypeAlias = Generator[None, None, Result]

BLOCK = 64
_WORK_PER_PAUSE = 1e8  # multiplications
_LARGE, _PANEL = 700, 128
"""From this size on a matrix outgrows the cache, and BLAS does the bulk of the work, this many rows at a time."""


@lru_cache(maxsize=256)
def slices(count: int, cost: float) -> tuple[slice, ...]:
    """`count` items of `cost` multiplications each, in pieces that are worth a pause."""
    step = BLOCK * max(1, int(_WORK_PER_PAUSE / cost / BLOCK))
    return tuple(slice(start, min(start + step, count)) for start in range(0, count, step))


def completed(steps: Steps[Result], pulse: Callable[[], None] = lambda: None) -> Result:
    """Run the steps to their end, calling `pulse` in each pause."""
    while True:
        try:
            next(steps)
        except StopIteration as finished:
            return cast(Result, finished.value)
        pulse()


class Equations:
    def __init__(self, size: int) -> None:
        self.size, self.stride = size, (stride := padded(size + LANES))
        self.padded, self._factor, self._inverse = (aligned_zeros(stride * stride) for _ in range(3))
        self._step = aligned_zeros(stride)
        self.is_large = size >= _LARGE
        square = self.padded.reshape(stride, stride)
        self.matrix, self.right_side = square[:size, :size], square[:size, size]
        """Only the matrix's upper triangle counts."""
        self.diagonal = self.padded[: size * stride : stride + 1]

    @property
    def largest(self) -> float:
        return float(self.diagonal.max())

    def _square(self, numbers: Floats) -> Floats:
        return numbers.reshape(self.stride, self.stride)

    def _panels(self) -> Iterator[slice]:
        return (slice(first, min(first + _PANEL, self.size)) for first in range(0, self.size, _PANEL))

    def add_products(self, rows: Floats) -> Steps[None]:
        """Add rowsᵀ·rows, whose last column is for the right side."""
        for panel in self._panels():
            rest = slice(panel.start, self.size + 1)
            self._square(self.padded)[panel, rest] += rows[:, panel].T @ rows[:, rest]
            yield

    def _factorise(self, ridge: float) -> Steps[bool]:
        u, source = self._square(self._factor), self._factor if self.is_large else self.padded
        for rows in self._panels() if self.is_large else slices(self.size, self.size**2):
            since, rest = rows.start * self.is_large, slice(rows.start, None)
            if self.is_large:
                np.subtract(
                    self._square(self.padded)[rows, rest], u[:since, rows].T @ u[:since, rest], out=u[rows, rest]
                )
            if not kernels.factorise(source, ridge, self.size, self.stride, self._factor, rows.start, rows.stop, since):
                return False
            yield
        return True

    def solve(self, ridge: float) -> Steps[Floats | None]:
        """None if the ridge is too low for a solution."""
        if not (yield from self._factorise(ridge)):
            return None
        kernels.substitute(self._factor, self.size, self.stride, self._step)
        return self._step[: self.size]

    def invert(self, ridge: float) -> Steps[float | None]:
        """Work out `inverse_factor`, and return the ridge that it took; None if the matrix is not finite."""
        ridge = max(ridge, 1e-15 * self.largest)
        for _attempt in range(6):  # rounding can leave the matrix just short of positive definite
            if (yield from self._factorise(ridge)):
                break
            ridge *= 10
        else:
            return None
        for rows in self._panels() if self.is_large else slices(self.size, self.size**2):
            self.invert_factor(rows)
            yield
        return ridge

    def invert_factor(self, rows: slice = slice(None)) -> None:
        """Work out these rows of `inverse_factor`, for the equations as last solved."""
        first, last, _step = rows.indices(self.size)
        u, v, since = self._square(self._factor), self.inverse_factor, first * self.is_large
        for left in range(0, since, 2 * _PANEL):  # V is zero above each stripe of columns
            stripe = slice(left, min(left + 2 * _PANEL, since))
            v[first:last, stripe] = -u[left:since, first:last].T @ v[left:since, stripe]
        kernels.invert(self._factor, self.size, self.stride, self._inverse, first, last, since)

    @property
    def inverse_factor(self) -> Floats:
        """The lower triangle V, padded with zeros, where VᵀV = (matrix + ridge·I)⁻¹."""
        return self._square(self._inverse)

    @property
    def log_determinant(self) -> float:
        """Of the matrix with its ridge, as last solved or inverted."""
        return 2 * float(np.log(self._factor[: self.size * self.stride : self.stride + 1]).sum())
