"""What the nearest rows alone say of a curve between them."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from bpfit.core.arrays import Floats

FEWEST_ROWS = 16


def through_neighbours(x: Floats, y: Floats, at: Floats) -> Floats:
    """Polynomials through the 2, 4, 6 and 8 rows around each point: a row of values for each. x is in order."""
    gaps, results = np.searchsorted(x, at, side="right") - 1, []
    for size in range(2, min(8, len(x)) + 1, 2):
        rows = np.clip(gaps + 1 - size // 2, 0, len(x) - size) + np.arange(size)[:, None]
        values, offsets = y[rows], x[rows] - at
        for reach in range(1, size):  # Neville's scheme
            left, right = offsets[:-reach], offsets[reach:]
            values = (right * values[:-1] - left * values[1:]) / (right - left)
        results.append(values[0])
    return np.array(results)


def interpolated(x: Floats, y: Floats, at: Floats) -> tuple[Floats, Floats]:
    """Values and their likely errors. Each gap takes the degree by which every other row best predicts the rest."""
    values = through_neighbours(x, y, at)
    misses = np.zeros((len(values), len(x)))
    for first in (0, 1):
        given, hidden = slice(first, None, 2), slice(1 - first, None, 2)
        misses[:, hidden] = np.abs(through_neighbours(x[given], y[given], x[hidden]) - y[hidden])
    # Twice as many rows at least halve an error. One row can be hit by chance, so a gap takes the worst of four.
    errors = sliding_window_view(np.pad(misses, [(0, 0), (1, 1)]), 4, axis=1).max(axis=2) / 2
    gaps = np.minimum(np.searchsorted(x, at, side="right") - 1, len(x) - 2)
    best = errors.argmin(axis=0)[gaps]
    return values[best, np.arange(len(at))], errors[best, gaps]
