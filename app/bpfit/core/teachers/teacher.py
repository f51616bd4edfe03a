"""A smooth curve through the set points, for a network to learn in place of the rows.

Between a few rows a network is free to swing. The teacher fills that room with points of its own.
"""

from dataclasses import replace

import numpy as np

from bpfit.core.arrays import Floats
from bpfit.core.caching import cached_while_alive
from bpfit.core.set_points import SetPoints
from bpfit.core.teachers.gaussian_process import GaussianProcess, Sampler
from bpfit.core.teachers.polynomial import Polynomial
from bpfit.core.training import swings
from bpfit.core.training.means import direction, means_of
from bpfit.core.training.probes import probes
from bpfit.core.training.problem import Problem

MOST_BINS = 40
"""The work grows with the cube of the rows, so along one input neighbouring set points beyond this many are merged."""
_SHARE_OF_SAMPLES = 0.8


def _without_turns(x: Floats, y: Floats, knots: Floats, sign: int) -> Floats:
    """The curve (x, y) through rows that only rise or only fall, made to do likewise.

    Where it turns, it is replaced by cubic pieces whose slopes are cut back until they cannot (Hyman, 1983).
    """
    y = sign * y
    gap = np.searchsorted(knots[1:-1], x, side="right")
    turning = gap[:-1][np.diff(y) < 0]
    if not len(turning):
        return sign * y
    own = np.interp(knots, x, y)
    heights = (np.maximum.accumulate(own) + np.minimum.accumulate(own[::-1])[::-1]) / 2
    moved = np.flatnonzero(heights != own)
    turning = np.concatenate([turning, moved, moved - 1])
    widths = np.diff(knots)
    secants = np.diff(heights) / widths
    steepest = 3 * np.minimum(np.append(secants, np.inf), np.append(np.inf, secants))
    slopes = np.interp(knots, x, np.gradient(y, x)).clip(0, steepest)
    t, start, stop = (x - knots[gap]) / widths[gap], slopes[gap] - secants[gap], slopes[gap + 1] - secants[gap]
    pieces = heights[gap] + widths[gap] * t * (secants[gap] + (1 - t) * ((1 - t) * start - t * stop))
    near_a_turn = np.isin(gap, [turning - 1, turning, turning + 1])
    return np.asarray(sign * np.where(near_a_turn & (t >= 0) & (t <= 1), pieces, y))


def _without_swings(x: Floats, y: Floats, knots: Floats) -> Floats:
    """The curve (x, y), drawn towards the straight line across each gap in which it swings too far."""
    shares = 1 - 1 / np.maximum(swings.excess(x, y, knots), 1)
    shares = shares[np.searchsorted(knots[1:-1], x, side="right")] * (x > knots[0]) * (x < knots[-1])
    return np.asarray(y - shares * (y - np.interp(x, knots, np.interp(knots, x, y))))


class Teacher:
    """Two Gaussian processes for each output: the sharpened one gives the curve, and the posterior guards its band."""

    def __init__(self, problem: Problem) -> None:
        self.set_points = means_of(problem)
        self.bins = self.set_points.binned(MOST_BINS)
        self.rows, self.row_bins = self.bins, np.arange(len(self.bins))
        """What the processes go through, and the bin of each."""
        if len(self.bins) == len(self.set_points) and self.set_points.shows_slopes:
            self.rows, self.row_bins = self.set_points.halved(problem.training)
        samplers = [Sampler(self.rows, output, places=self.bins) for output in range(self.rows.y.shape[1])]
        self.posteriors: list[GaussianProcess] = [sampler.posterior() for sampler in samplers]
        self.sharpened = [sampler.sharpened() for sampler in samplers]

    def mean(self, x: Floats) -> Floats:
        return np.column_stack([each.predict(x) for each in self.sharpened])

    def predict(self, x: Floats) -> Floats:
        """The mean, kept from turning where the bins do not. With one input, x is in order and includes the bins."""
        y, knots = self.mean(x), self.bins.x[:, 0]
        for curve, heights in zip(y.T, self.bins.y.T, strict=True):
            if x.shape[1] == 1 and (sign := direction(heights)):
                curve[:] = _without_turns(x[:, 0], curve, knots, sign)
            elif x.shape[1] == 1 and len(knots) > 2:
                curve[:] = _without_swings(x[:, 0], curve, knots)
        return y

    def std_error(self, x: Floats, y: Floats, output: int) -> Floats:
        """The RMS by which the true curve at x differs from y, according to all but the most extreme samples."""
        both = self.sharpened[output], self.posteriors[output]
        first, second = (np.quantile(each.squared_errors(x, y), _SHARE_OF_SAMPLES, axis=0) for each in both)
        return np.asarray((first * second) ** 0.25)


@cached_while_alive(most=8)
def teacher_of(problem: Problem) -> Teacher:
    return Teacher(problem)


def lesson_knots(problem: Problem) -> Floats:
    """The x of each bin along one input, and of the end set points where those lie beyond their bins' means."""
    bins = means_of(problem).binned(MOST_BINS)
    ends = means_of(problem).x[[0, -1]][np.bincount(bins.groups)[[0, -1]] > 1]
    return np.union1d(bins.x, ends)[:, None]


def _lesson_points(problem: Problem) -> Floats:
    """Where a network learns from its teacher."""
    x = means_of(problem).x
    if x.shape[1] > 1:
        return probes(x, min(350 * x.shape[1], 2000))
    return probes(lesson_knots(problem), max(120, 6 * min(len(x), MOST_BINS)))


def teacher_values(problem: Problem, degree: int, x: Floats) -> Floats:
    """Of the polynomial of that degree or, for degree 0, of the Gaussian process."""
    rows = means_of(problem)
    return (Polynomial(rows.x, rows.y, rows.weights, degree) if degree else teacher_of(problem)).predict(x)


@cached_while_alive(most=8)
def taught(problem: Problem, degree: int) -> Problem:
    """With the teacher's points for its training rows."""
    own, held = _lesson_points(problem), problem.held_out
    x, y = np.concatenate([own, held.x]), np.concatenate([teacher_values(problem, degree, own), held.y])
    set_points = SetPoints(x, y, np.arange(len(own)))
    return replace(problem, x=x, y=y, training_rows=len(own), set_points=set_points, row_weights=None)
