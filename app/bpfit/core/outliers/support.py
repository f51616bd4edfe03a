"""Rows that are far off, but vouch for each other: neighbours that agree, and pulses that repeat."""

import numpy as np

from bpfit.core.arrays import Floats, Indices, Mask

_AGREEMENT = 10
"""Neighbours agree if they miss on the same side, by sizes within this factor."""
_LIKELY = 0.1
"""A group is put down to chance if this many like it are expected."""
_MOST = 0.8
"""Of the far rows."""


def beside_in_the_file(rows: Indices, lines: Indices) -> Indices:
    """For each row, those on the lines before and after its own."""
    by_line = np.argsort(lines)
    return np.asarray(by_line[np.clip(np.argsort(by_line)[rows, None] + [-1, 1], 0, len(lines) - 1)])


def have_company(rows: Indices, misses: Floats, neighbours: Indices, adjacent: int) -> Mask:
    """Whether each of the far rows has far neighbours that agree with it.

    Where lone blunders are common, some lie side by side by chance, given that each has `adjacent` neighbours.
    """
    others = np.sort(neighbours, axis=1)
    is_another = (np.diff(others, axis=1, prepend=-1) != 0) & (others != rows[:, None])
    ratios = misses[others] / misses[rows, None]
    agreeing = (is_another & np.isin(others, rows) & (ratios > 1 / _AGREEMENT) & (ratios < _AGREEMENT)).sum(axis=1)
    lone = np.count_nonzero(agreeing == 0)
    return np.asarray((agreeing > 0) & (lone * (adjacent * lone / len(misses)) ** agreeing < _LIKELY))


def are_pulses(rows: Indices, misses: Floats, std_errors: Floats, has_a_sign: Mask) -> Mask:
    """Whether far rows repeat: on one side at even intervals or, unless they look like blunders, by the same amount."""
    if len(rows) < 2:
        return np.zeros(len(rows), bool)
    usual = np.median(misses)
    on_its_side = misses * usual > 0
    steps = np.diff(rows[on_its_side])
    steps = steps[steps > 1]
    if len(steps) > 1 + has_a_sign.all() and on_its_side.mean() > _MOST:
        slack = 0.05 * steps + (len(steps) > 3)  # a period need not be a whole number of rows
        if np.mean(np.abs(steps - np.median(steps)) <= slack) > _MOST:
            return np.asarray(on_its_side)
    is_alike = ~has_a_sign & (np.abs(misses - usual) < np.clip(3 * std_errors, 0.02 * abs(usual), 0.1 * abs(usual)))
    return np.asarray(is_alike & (is_alike.mean() > _MOST))
