"""Rows merged into weighted means: those of each set point, or of neighbouring set points where there are many."""

from dataclasses import dataclass, replace

import numpy as np

from bpfit.core import set_points
from bpfit.core.arrays import Floats, Indices
from bpfit.core.caching import cached_while_alive
from bpfit.core.training.problem import Part, Problem

_LEAST_GAP = 1e-14
"""Of the range."""


@dataclass(frozen=True, eq=False)
class Means:
    """In order of x."""

    x: Floats
    y: Floats
    weights: Floats
    """With a mean of 1."""
    scatter: Floats
    """For each output, the variance that a mean of weight 1 has at least, as repeated readings show."""
    merged: int
    """How many readings were repeats."""
    groups: Indices
    """For each of the rows that were merged, its mean."""
    ends: Floats
    """The lowest and the highest x of the readings."""
    shows_slopes: bool = False
    """Whether the readings within set points are exact enough to follow the curve's slope there."""

    def __len__(self) -> int:
        return len(self.x)

    @classmethod
    def of(cls, rows: Part, groups: Indices) -> "Means":
        x, y, weights = _merged(rows, groups)
        if x.shape[1] == 1:  # values that span many decades can become equal on a linear axis
            nudges = _LEAST_GAP * np.ptp(x) * np.arange(len(x))[:, None]
            x = np.maximum.accumulate(x - nudges) + nudges
        off, merged = rows.y - y[groups], len(rows.x) - len(x)
        about_the_means = squares = rows.each_weight @ np.square(off)
        if merged and x.shape[1] == 1 and len(x) > 1:  # within a set point, y still follows the curve
            off -= (rows.x - x[groups]) * np.gradient(y, x[:, 0], axis=0)[groups]
            squares = rows.each_weight @ np.square(off)
        scatter, shows_slopes = squares / max(merged, 1) / weights.mean(), bool((squares < about_the_means * 0.8).all())
        ends = np.array([rows.x.min(axis=0), rows.x.max(axis=0)])
        return cls(x, y, weights / weights.mean(), scatter, merged, groups, ends, shows_slopes)

    def halved(self, rows: Part) -> tuple["Means", Indices]:
        """The rows below each mean's x and those above it, merged apart; and the mean that each half belongs to."""
        halves, groups = np.unique(2 * self.groups + (rows.x > self.x[self.groups])[:, 0], return_inverse=True)
        return Means.of(rows, groups), halves // 2

    def binned(self, most: int) -> "Means":
        """With one input, neighbours are merged until there are no more than `most`."""
        if len(self) <= most or self.x.shape[1] > 1:
            return replace(self, groups=np.arange(len(self)))
        bins = set_points.bins(self.x[:, 0], self.y, most)
        x, y, weights = _merged(Part(self.x, self.y, self.weights), bins)
        # Where the curve bends, a bin's mean lies off it by half the curvature times the variance of x.
        variances = set_points.means_by(bins, (self.x - x[bins]) ** 2, self.weights)
        gaps = np.diff(x, axis=0)
        curvatures = 2 * np.diff(np.diff(y, axis=0) / gaps, axis=0) / (gaps[1:] + gaps[:-1])
        y = y - np.pad(curvatures, [(1, 1), (0, 0)], mode="edge") * variances / 2
        return Means(x, y, weights / weights.mean(), self.scatter / weights.mean(), self.merged, bins, self.ends)


def _merged(rows: Part, groups: Indices) -> tuple[Floats, Floats, Floats]:
    x, y = (set_points.means_by(groups, values, rows.weights) for values in (rows.x, rows.y))
    return x, y, np.asarray(np.bincount(groups, rows.weights), float)


@cached_while_alive(most=8)
def means_of(problem: Problem) -> Means:
    """Of the training rows' set points."""
    return Means.of(problem.training, problem.set_points.binned)


def direction(y: Floats) -> int:
    """1 if the values rise and never fall, −1 if they fall and never rise, and otherwise 0."""
    steps = np.diff(y)
    return int(steps.any() and (steps >= 0).all()) - int(steps.any() and (steps <= 0).all())
