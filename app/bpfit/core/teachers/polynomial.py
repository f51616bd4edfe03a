"""A polynomial in the inputs, by least squares."""

import itertools
import math
from functools import reduce

import numpy as np
from numpy.polynomial import chebyshev

from bpfit.core import set_points
from bpfit.core.arrays import Floats, Indices


def term_count(inputs: int, degree: int) -> int:
    return math.comb(inputs + degree, degree)


def _exponents(x: Floats, degree: int) -> Indices:
    """A row for each term. An input with three levels cannot show a cube, and so on."""
    inputs = x.shape[1]
    factors = itertools.combinations_with_replacement(range(inputs + 1), degree)
    exponents = np.array([np.bincount(each, minlength=inputs + 1)[:inputs] for each in factors])
    levels = [set_points.levels(column).max() + 1 if inputs > 1 else len(x) for column in x.T]
    return np.asarray(exponents[(exponents < levels).all(axis=1)])


class Polynomial:
    def __init__(self, x: Floats, y: Floats, weights: Floats, degree: int) -> None:
        self.degree, self._low, self._span = degree, x.min(axis=0), np.ptp(x, axis=0)
        self._exponents = _exponents(x, degree) if degree > 1 else None
        roots = np.sqrt(weights)[:, None]
        left, sizes, right = np.linalg.svd(self._design(x) * roots, full_matrices=False)
        kept = sizes > 1e-10 * sizes[0]
        self.is_determined = bool(kept.sum() == right.shape[1])
        """Whether the rows settle every term, and so say what lies between them."""
        along = left[:, kept].T @ (y * roots)
        self._coefficients = right[kept].T @ (along / sizes[kept, None])
        self.errors = y - left[:, kept] @ along / roots
        self.leverages = np.square(left[:, kept]).sum(axis=1)
        """How far the prediction at each row moves when its own y moves by 1."""

    def _design(self, x: Floats) -> Floats:
        shares = np.divide(2 * (x - self._low) - self._span, self._span, out=np.zeros(x.shape), where=self._span > 0)
        if self._exponents is None:
            return np.column_stack([np.ones(len(x)), shares])
        values = chebyshev.chebvander(shares, self.degree)
        return np.asarray(reduce(np.multiply, (values[:, at, own] for at, own in enumerate(self._exponents.T))))

    def predict(self, x: Floats) -> Floats:
        return np.asarray(self._design(x) @ self._coefficients)
