"""The usual ways in which a value goes wrong."""

import numpy as np

from bpfit.core.arrays import Floats, Mask

_MARKS = [sign * (10.0**digits - last) for sign in (-1, 1) for digits in range(2, 8) for last in (1, 0.1, 0.01)]
"""What loggers write for a missing value: −999, 9999, −99.99 and the like."""
_SLIPS = 10.0 ** np.array([-3, -2, -1, 1, 2, 3])
_MOST_MARKS, _MOST_DROPOUTS = 0.5, 0.15
"""Of the rows. A value that comes more often is part of the data."""


def marks(values: Floats) -> Mask:
    found = np.isin(values, _MARKS)
    return np.asarray(found & (found.mean() < _MOST_MARKS))


def marked_inputs(x: Floats) -> Mask:
    """The rows with a mark in an input, where it lies further from the other values than those lie from each other."""
    found = np.zeros(len(x), bool)
    for column in x.T:
        if (is_mark := marks(column)).any():
            low, high = column[~is_mark].min(), column[~is_mark].max()
            # A series that grows by a factor, as 1, 10, 99 does, may end on such a number.
            reach = np.where((low > 0) & (column > high), np.maximum(high - low, 10 * high), high - low)
            found |= is_mark & (np.abs(column - column.clip(low, high)) > reach) & (low < high)
    return np.asarray(found & (found.mean() < _MOST_MARKS))


def dropouts(y: Floats) -> Mask:
    """Zeros, if they are few and some come singly or in pairs. Data may well begin or end at 0, or rest there."""
    first, stop = np.flatnonzero(np.diff(y == 0, prepend=False, append=False)).reshape(-1, 2).T
    are_brief = ((first > 0) & (stop < len(y)) & (stop - first <= 2)).any()
    return np.asarray((y == 0) & (are_brief and np.mean(y == 0) < _MOST_DROPOUTS))


def slipped_decimals(y: Floats, expected: Floats, allowed: Floats) -> Mask:
    """Whether each value would be within that much of the expected one with its decimal point moved."""
    misses = np.abs(y[:, None] * _SLIPS - expected[:, None]).min(axis=1)
    # Where much is allowed, one slip or another would suit any value.
    return np.asarray((misses < np.minimum(allowed, np.abs(y - expected) / 5)) & (allowed < np.abs(expected) / 3))
