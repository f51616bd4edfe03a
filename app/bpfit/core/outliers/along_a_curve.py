"""Predictors for rows in order of x: from the neighbouring set points, and from a row's own."""

from itertools import permutations

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from bpfit.core.arrays import Floats, Indices, Mask
from bpfit.core.outliers.predictor import SUSPICIOUS, Expected
from bpfit.core.set_points import means_by

_WINDOW, _ROUNDS = 9, 3
_STEEPEST = 200
"""Times the steps before it. An end that leaps by more does not continue them."""
_BESIDE_A_STEP = 0.7
"""Of its height, from its middle. Noise can put a row a little beyond the step that it is on."""
_STENCILS = (2, 4, 6)
"""How many set points a polynomial may go through."""
_AT_ONCE = 2**14
"""Set points, so that their stencils stay in the processor's cache."""


def _running_median(y: Floats) -> Floats:
    windows = sliding_window_view(np.pad(y, _WINDOW // 2, mode="edge"), _WINDOW)
    return np.concatenate(
        [np.sort(piece)[:, _WINDOW // 2] for piece in np.array_split(windows, len(y) // _AT_ONCE + 1)]
    )


def _stencils(places: Indices, is_own: Mask, total: int, count: int) -> Indices:
    """The `count` of `total` things in a line that surround each place, without the one that is at it."""
    first = np.clip(places - count // 2, 0, total - count - is_own)
    stencils = first[:, None] + np.arange(count)
    return np.asarray(stencils + (is_own[:, None] & (stencils >= places[:, None])))


def _around(rows: Indices, among: Indices, count: int) -> Indices:
    places = np.searchsorted(among, rows)
    is_own = among[places.clip(max=len(among) - 1)] == rows
    return among[_stencils(places, is_own, len(among), min(count, len(among) - 1))]


def _lagrange_weights(offsets: Floats) -> Floats:
    """For the value at 0 of the polynomial through each column's places."""
    weights = np.ones_like(offsets)
    for at, other in permutations(range(len(offsets)), 2):
        weights[at] *= offsets[other] / (offsets[other] - offsets[at])
    return weights


class AlongACurve:
    """Polynomials through the neighbouring set points."""

    adjacent = 2

    def __init__(self, x: Floats, groups: Indices) -> None:
        self._groups, self._x = groups, means_by(groups, x)[:, 0]

    def _interpolated(self, y: Floats, trusted: Mask, count: int) -> tuple[Floats, Floats]:
        """By Lagrange's formula; and by how much that magnifies noise."""
        readings = np.bincount(self._groups, trusted)
        heights = np.bincount(self._groups, np.where(trusted, y, 0)) / readings.clip(1)
        known, (expected, factors) = np.flatnonzero(readings), np.empty((2, len(self._x)))
        for part in np.array_split(np.arange(len(self._x)), len(self._x) // _AT_ONCE + 1):
            stencils = np.ascontiguousarray(_around(part, known, count).T)
            weights = _lagrange_weights(self._x[stencils] - self._x[part])
            expected[part] = (weights * heights[stencils]).sum(axis=0)
            factors[part] = np.sqrt(1 + (weights**2 / readings[stencils]).sum(axis=0))
        return expected[self._groups], factors[self._groups]

    def _has_too_few(self, kept: Mask) -> bool:
        return bool(np.count_nonzero(np.bincount(self._groups[kept])) < 3)

    def suspects(self, y: Floats, trusted: Mask, least: float) -> Mask:
        """Those far off a running median; then those furthest off the line through their neighbours, again and again.
        On a steep stretch a row can be far off the curve, and still be close to the median."""
        kept, own = trusted.copy(), y[trusted]
        off = np.abs(own - _running_median(own))
        kept[trusted] = off <= max(least, SUSPICIOUS * float(np.quantile(np.abs(np.diff(own)), 0.6)))
        if self._has_too_few(kept):
            return np.zeros(len(y), bool)
        for _ in range(_ROUNDS):
            expected, factors = self._interpolated(y, kept, 2)
            rows, misses = np.flatnonzero(kept), np.abs(y - expected)[kept]
            sizes = misses / factors[kept]
            if not (is_large := (sizes > SUSPICIOUS * np.quantile(sizes, 0.4)) & (misses > least)).any():
                break
            beside = np.pad(sizes, 1)
            kept[rows[is_large & (sizes > 0.9 * np.maximum(beside[:-2], beside[2:]))]] = False
            if kept.sum() < len(y) / 2 or self._has_too_few(kept):
                kept[rows] = True
                break
        return np.asarray(trusted & ~kept)

    def expected(self, y: Floats, trusted: Mask) -> Expected:
        fits = [self._interpolated(y, trusted, _STENCILS[0])]
        errors = [np.median(np.abs(y - fits[0][0])[trusted])]
        for count in _STENCILS[1:]:  # a higher degree, for as long as that predicts better
            fits.append(self._interpolated(y, trusted, count))
            errors.append(np.median(np.abs(y - fits[-1][0])[trusted]))
            if errors[-1] >= errors[-2]:
                break
        best, second = np.argsort(errors, kind="stable")[:2]
        return Expected(fits[best][0], fits[best][1], np.abs(fits[best][0] - fits[second][0]))

    def nearest(self, rows: Indices, among: Indices, count: int) -> Indices:
        return _around(rows, among, count)

    def continues_the_curve(self, y: Floats, rows: Indices, trusted: Mask) -> Mask:
        """A row between its neighbours may be on a step, and one that goes on as an end was going on a steep end."""
        among = np.flatnonzero(trusted)
        before, after = _around(rows, among, 2).T
        is_between = np.abs(y[rows] - (y[before] + y[after]) / 2) <= _BESIDE_A_STEP * np.abs(y[after] - y[before])
        is_first, is_last = rows < among[0], rows > among[-1]
        inwards = y[np.where(is_first[:, None], among[:_WINDOW], among[::-1][:_WINDOW])]
        # By the last step or, since that may be noise, by the last few.
        leaps = (y[rows, None] - inwards[:, :1]) / (inwards[:, :1] - inwards[:, [1, -1]]) * [1, inwards.shape[1]]
        goes_on = ((leaps > 0) & (leaps < _STEEPEST)).any(axis=1)
        return np.asarray(np.where(is_first | is_last, goes_on, is_between))


class WithinSetPoints:
    """The median of each set point's own readings."""

    adjacent = 2

    def __init__(self, groups: Indices) -> None:
        self._groups, self._counts = groups, np.bincount(groups)

    def _medians(self, y: Floats) -> Floats:
        ordered, first = y[np.lexsort([y, self._groups])], np.cumsum(self._counts) - self._counts
        middles = (ordered[first + (self._counts - 1) // 2] + ordered[first + self._counts // 2]) / 2
        return np.asarray(middles[self._groups])

    def suspects(self, y: Floats, trusted: Mask, least: float) -> Mask:
        misses = np.abs(y - self._medians(y))
        return np.asarray(trusted & (misses > max(least, SUSPICIOUS * np.quantile(misses, 0.7))))

    def expected(self, y: Floats, trusted: Mask) -> Expected:
        counts, totals = (np.bincount(self._groups, each)[self._groups] - each for each in (1.0 * trusted, y * trusted))
        # One other reading cannot outvote a row.
        return Expected(
            np.where(counts > 0, totals / counts.clip(1), y), np.ones(len(y)), np.where(counts > 1, 0, np.inf)
        )

    def nearest(self, rows: Indices, among: Indices, count: int) -> Indices:
        return _around(rows, among, count)

    def continues_the_curve(self, y: Floats, rows: Indices, trusted: Mask) -> Mask:
        return np.zeros(len(rows), bool)
