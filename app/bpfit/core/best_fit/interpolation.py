"""What the rows alone say of the curve between them: a second opinion for the tolerance."""

from collections.abc import Iterator

import numpy as np

from bpfit.core.arrays import Floats


def between_rows(x: Floats, y: Floats) -> Iterator[tuple[Floats, Floats]]:
    """Points inside every gap of x, on local polynomials through the nearest rows; once for each degree."""
    x, groups, counts = np.unique(x, return_inverse=True, return_counts=True)
    y = np.column_stack([np.bincount(groups, column) / counts for column in y.T])
    gaps = np.repeat(np.arange(len(x) - 1), 3)
    at = x[gaps] + np.tile([0.25, 0.5, 0.75], len(x) - 1) * np.diff(x)[gaps]
    for size in range(2, min(8, len(x)) + 1, 2):
        rows = np.clip(gaps + 1 - size // 2, 0, len(x) - size)[:, None] + np.arange(size)
        values = np.zeros((len(at), y.shape[1]))
        for own in range(size):  # Lagrange's form
            others = x[np.delete(rows, own, axis=1)]
            share = np.prod((at[:, None] - others) / (x[rows[:, own], None] - others), axis=1)
            values += share[:, None] * y[rows[:, own]]
        yield at, values
