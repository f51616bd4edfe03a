"""What the numbers themselves show about a layout: an axis is in order, and a measured series changes gradually."""

import numpy as np

from bpfit.core.arrays import Floats

GLANCE = 200
"""Rows that are enough to judge by."""
_LEAP, _LOG_LEAP = 5, 2
"""A step this many times the largest of the others is no part of the series."""


def known(values: Floats) -> Floats:
    return values[~np.isnan(values)]


def is_ordered(values: Floats, strictly: bool = False) -> bool:
    steps = np.diff(known(values))
    return bool((steps > 0).all() or (steps < 0).all() if strictly else (steps >= 0).all() or (steps <= 0).all())


def is_sweep(values: Floats) -> bool:
    """Whether there are three or more, which go one way."""
    return len(values := known(values)) >= 3 and is_ordered(values) and bool(values[0] != values[-1])


def is_even(values: Floats) -> bool:
    """Whether there are three or more, in equal steps."""
    steps = np.diff(known(values))
    return len(steps) >= 2 and bool(steps[0]) and np.allclose(steps, steps[0], rtol=0.01, atol=0)


def are_round(values: Floats) -> bool:
    """Whether they look chosen rather than measured: whole, or with few digits."""
    return all(value.is_integer() or float(f"{value:.4g}") == value for value in values.tolist())


def counts_from(values: Floats, first: int) -> bool:
    return np.array_equal(values, np.arange(first, first + len(values)))


def is_counter(values: Floats) -> bool:
    """Whether a column numbers the rows, allowing for a few rows deleted or left unnumbered."""
    if values[0] not in (0, 1) and not np.isnan(values[0]):
        return False
    if len(values := known(values)) < 2 or values[0] not in (0, 1):
        return False
    steps = np.diff(values)
    return bool((steps >= 1).all() and (steps % 1 == 0).all() and np.mean(steps == 1) >= 0.9)


def leaps(first: float, rest: Floats, factor: float = _LEAP) -> bool:
    """Whether a value lies far from the series that follows it, on a linear scale and on a logarithmic one."""
    series = np.append(first, known(rest))
    if len(series) < 4 or np.isnan(first):
        return False
    steps = np.abs(np.diff(series))
    if steps[0] <= factor * steps[1:].max():
        return False
    if (series <= 0).any():
        return True
    steps = np.abs(np.diff(np.log(series)))  # 1000, 100, 10 makes no leap
    return bool(steps[0] > min(factor, _LOG_LEAP) * steps[1:].max())


def breaks_order(first: Floats, rest: Floats) -> bool:
    """Whether the series goes one way, and would not with these values before it."""
    strictly = is_ordered(rest, strictly=True)
    return is_sweep(rest) and not is_ordered(np.append(first, rest), strictly)
