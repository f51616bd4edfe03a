"""A smooth curve through a small table, for a network to learn in place of the rows.

Between a few rows a network is free to swing. The teacher fills that room with points of its own.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from bpfit.core.arrays import Floats, Mask
from bpfit.core.caching import cached_while_alive
from bpfit.core.scaling import spans_decades
from bpfit.core.training.means import Means, direction, means
from bpfit.core.training.probes import probes
from bpfit.core.training.problem import MOST_TEACHER_INPUTS, MOST_TEACHER_ROWS, Problem
from bpfit.core.training.process import Process, Sampler

MOST_ROWS_OF_A_CURVE = 40
"""With one input, more rows than this are merged first."""


def _without_turns(x: Floats, y: Floats, knots: Floats, rows: Floats, sign: int) -> Floats:
    """The curve (x, y) through rows that only rise or only fall, made to do likewise.

    Where it turns, it is replaced by cubic pieces whose slopes are cut back until they cannot (Hyman, 1983).
    """
    y = sign * y
    gap = np.minimum(np.searchsorted(knots, x, side="right") - 1, len(knots) - 2)
    turning = gap[:-1][np.diff(y) < 0]
    if not len(turning):
        return sign * y
    heights = np.interp(knots, x, y)
    if (np.diff(heights) < 0).any():
        heights, turning = sign * rows, gap
    widths = np.diff(knots)
    secants = np.diff(heights) / widths
    steepest = 3 * np.minimum(np.append(secants, np.inf), np.append(np.inf, secants))
    slopes = np.interp(knots, x, np.gradient(y, x)).clip(0, steepest)
    t, start, stop = (x - knots[gap]) / widths[gap], slopes[gap] - secants[gap], slopes[gap + 1] - secants[gap]
    pieces = heights[gap] + widths[gap] * t * (secants[gap] + (1 - t) * ((1 - t) * start - t * stop))
    near_a_turn = np.isin(gap, [turning - 1, turning, turning + 1])
    return np.asarray(sign * np.where(near_a_turn, pieces, y))


def _least_dose(values: Floats) -> float:
    """The first step up from the lowest value, if the steps from there on span decades; or else 0."""
    doses = np.unique(values)[1:] - values.min()
    return float(doses[0]) if len(doses) > 2 and spans_decades(doses) and np.median(doses) < doses[-1] / 8 else 0


class Teacher:
    """It has two processes for each output: a bold one gives the curve, and a wary one the margins."""

    def __init__(self, rows: Means, starts_at_zero: Mask) -> None:
        self.rows, inputs = rows, rows.x.shape[1]
        self._low = rows.x.min(axis=0)
        self._least_doses = np.array([_least_dose(column) for column in rows.x.T]) * starts_at_zero
        samplers = [Sampler(replace(rows, x=self._evened(rows.x)), output) for output in range(rows.y.shape[1])]
        self.wary, evidences = zip(*(sampler.wary() for sampler in samplers), strict=True)
        self.bold, self.log_evidence = [sampler.bold() for sampler in samplers], float(sum(evidences))
        self.x = probes(rows.x, max(120, 6 * len(rows)) if inputs == 1 else min(350 * inputs, 2000))

    def _evened(self, x: Floats) -> Floats:
        """A series such as 0, 0.1, 1, 10 cannot have a log axis, so the processes get one that is linear near 0."""
        if not (least := self._least_doses).any():
            return x
        return np.where(least, np.arcsinh(2 * (x - self._low) / np.where(least, least, 1)), x)

    @cached_property
    def y(self) -> Floats:
        return self.predict(self.x)

    def _kept_in_step(self, x: Floats, y: Floats) -> Floats:
        if x.shape[1] > 1:
            return y
        signs = [direction(values) for values in self.rows.y.T]
        parts = zip(y.T, self.rows.y.T, signs, strict=True)
        knots = self.rows.x[:, 0]
        return np.column_stack(
            [_without_turns(x[:, 0], own, knots, rows, sign) if sign else own for own, rows, sign in parts]
        )

    def predict(self, x: Floats) -> Floats:
        """With one input, x is in order and includes the rows."""
        return self._kept_in_step(x, np.column_stack([each.predict(self._evened(x)) for each in self.bold]))

    def doubt(self, processes: Sequence[Process], x: Floats, y: Floats) -> Floats:
        """The RMS by which the true curve at x differs from y, according to the bold processes or the wary ones."""
        return np.column_stack([each.doubt(self._evened(x), own) for each, own in zip(processes, y.T, strict=True)])


def suits(places: int, inputs: int) -> bool:
    """Whether a table is small enough for a Gaussian process to be quick."""
    return inputs <= MOST_TEACHER_INPUTS and places <= (MOST_ROWS_OF_A_CURVE if inputs == 1 else MOST_TEACHER_ROWS)


@cached_while_alive(most=4)
def teacher_of(problem: Problem) -> Teacher:
    low, high = problem.x_scale.undo(np.array([problem.training.x.min(axis=0), problem.training.x.max(axis=0)]))
    starts_at_zero = (np.abs(low) < 1e-12 * high) & ~np.array(problem.x_scale.log)
    return Teacher(means(problem.training, MOST_ROWS_OF_A_CURVE), starts_at_zero)


def taught(problem: Problem) -> Problem:
    """With the teacher's points for its training rows."""
    teacher, held = teacher_of(problem), problem.held_out
    x, y = np.concatenate([teacher.x, held.x]), np.concatenate([teacher.y, held.y])
    return Problem(x, y, len(teacher.x), problem.x_scale, problem.y_scale)
