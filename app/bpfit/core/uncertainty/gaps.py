"""What a curve may do where there are no rows: in wide gaps, and beyond the ends.

A few neurons bridge any gap with more confidence than the rows warrant. A Gaussian process does not.
"""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from bpfit.core.arrays import Floats
from bpfit.core.teachers.gaussian_process import Sampler
from bpfit.core.training.means import Means

_BINS, _SAMPLES = 30, 160
_BEND = 0.12
"""Of the range. This far from any row, a bend as high as the noise is taken to be likely."""
_HOLE = 4
"""Times the median gap."""
_WIDE = 1 / 28
"""Of the range. The bins cannot show what happens in a narrower gap."""


def neighbours(places: Floats, x: Floats) -> tuple[Floats, Floats]:
    """The place before each x, and the one at or after it. Beyond the ends they are the same. `places` are in order."""
    after = np.searchsorted(places, x)
    return places[np.maximum(after - 1, 0)], places[np.minimum(after, len(places) - 1)]


def with_sides(measure: Callable[[Floats], Floats], left: Floats, x: Floats, right: Floats) -> Floats:
    """What `measure` gives at the three, along a new first axis. It takes a column of x, and each place only once."""
    points, back = np.unique([left, x, right], return_inverse=True)
    return np.asarray(measure(points[:, None])[back.reshape(3, -1)])


def hidden_bend(places: Floats, x: Floats) -> Floats:
    """How high a bend could stand at x without any row showing it, in units of the noise."""
    left, right = neighbours(places, x)
    return np.asarray(np.abs((x - left) / np.ptp(places) * (x - right) / np.ptp(places)) / _BEND**2)


class GapVariance:
    """For one input and one output."""

    def __init__(self, rows: Means, curve: Callable[[Floats], Floats]) -> None:
        self._spread = float(rows.y.std()) or 1.0
        self.places, self._curve = rows.x[:, 0], curve
        rows = replace(rows, y=rows.y / self._spread, scatter=rows.scatter / self._spread**2)
        gaps, bins = np.diff(self.places), rows.binned(_BINS)
        # A rough process will do beyond the ends and among even gaps, and is twenty times as quick.
        has_a_hole = gaps.max() > max(_WIDE * np.ptp(self.places), _HOLE * np.median(gaps))
        self._process = Sampler(bins).posterior() if has_a_hole else Sampler(bins, samples=_SAMPLES).likeliest()
        self._ignorance = (float(np.ptp(rows.y)) * self._spread / 2) ** 2
        """The variance of a curve that may be anywhere in y's range. No gap leaves more doubt than that."""
        self.variance(self.places[:1] - 1)  # so that whatever must compile does so here, and not while painting

    def _variance(self, x: Floats) -> Floats:
        return np.asarray(
            np.median(self._process.squared_errors(x, self._curve(x) / self._spread), axis=0) * self._spread**2
        )

    def variance(self, x: Floats) -> Floats:
        """By how much the process doubts the curve more at x than at the rows on either side."""
        places, variance = self.places, np.zeros(len(x))
        left, right = neighbours(places, x)
        chosen = np.flatnonzero(((left == right) | (right - left > _WIDE * np.ptp(places))) & (x != right))
        if len(chosen):
            variances = with_sides(self._variance, left[chosen], x[chosen], right[chosen])
            variance[chosen] = np.maximum(variances[1] - variances[::2].max(axis=0), 0)
        return np.where(left < right, np.minimum(variance, self._ignorance), variance)
