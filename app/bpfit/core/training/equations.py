"""Normal equations, (matrix + ridge·I)·step = right side, solved by Cholesky's method.

Methods are generators that pause every few milliseconds, so that big problems can be interrupted.
"""

from collections.abc import Callable, Generator, Iterator
from typing import TypeAlias, TypeVar, cast

import numpy as np

from bpfit.core.arrays import LANES, Floats, aligned_zeros, padded
from bpfit.core.engine import levenberg_kernels as kernels

Result = TypeVar("Result")
Steps: TypeAlias = Generator[None, None, Result]

BLOCK = 64
_WORK_PER_PAUSE = 1e8  # multiplications


def slices(count: int, cost: float) -> Iterator[slice]:
    """`count` items of `cost` multiplications each, in pieces that are worth a pause."""
    step = BLOCK * max(1, int(_WORK_PER_PAUSE / cost / BLOCK))
    return (slice(start, min(start + step, count)) for start in range(0, count, step))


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
        square = self.padded.reshape(stride, stride)
        self.matrix, self.right_side = square[:size, :size], square[:size, size]
        """Only the matrix's upper triangle counts."""
        self.diagonal = self.padded[: size * stride : stride + 1]

    def symmetric(self) -> Floats:
        """A copy of the whole matrix, with the right side as a last column."""
        lower = np.tri(self.size, dtype=bool)
        return np.column_stack([np.where(lower, self.matrix.T, self.matrix), self.right_side])

    @property
    def largest(self) -> float:
        return float(self.diagonal.max())

    def _factorise(self, ridge: float) -> Steps[bool]:
        for rows in slices(self.size, self.size**2):
            if not kernels.factorise(self.padded, ridge, self.size, self.stride, self._factor, rows.start, rows.stop):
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
        for rows in slices(self.size, self.size**2):
            self.invert_factor(rows)
            yield
        return ridge

    def invert_factor(self, rows: slice = slice(None)) -> None:
        """Work out these rows of `inverse_factor`, for the equations as last solved."""
        kernels.invert(self._factor, self.size, self.stride, self._inverse, *rows.indices(self.size)[:2])

    @property
    def inverse_factor(self) -> Floats:
        """The lower triangle V, padded with zeros, where VᵀV = (matrix + ridge·I)⁻¹."""
        return self._inverse.reshape(self.stride, self.stride)

    def inverse(self) -> Floats:
        """VᵀV."""
        kernels.square(self._inverse, self.size, self.stride, square := np.empty_like(self._inverse))
        return square.reshape(self.stride, self.stride)[: self.size, : self.size]

    @property
    def log_determinant(self) -> float:
        """Of the matrix with its ridge, as last solved or inverted."""
        return 2 * float(np.log(self._factor[: self.size * self.stride : self.stride + 1]).sum())
