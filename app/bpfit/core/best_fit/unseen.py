"""A candidate's errors on set points that it has not seen."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from bpfit.core.arrays import Floats, Mask
from bpfit.core.caching import cached_while_alive
from bpfit.core.set_points import means_by
from bpfit.core.training.growth.polish import EXACT
from bpfit.core.training.means import means_of
from bpfit.core.training.problem import Problem

_MOST_AT_AN_END = 3
"""Times the RMS of the other errors."""
_LEAST_FREE = 1e-8


@cached_while_alive(most=8)
def _own_means(problem: Problem) -> Floats:
    """Of each set point, in y's own units. Those on a log axis are geometric means, which are lower."""
    rows = problem.training
    return means_by(means_of(problem).groups, problem.y_scale.undo(rows.y), rows.weights)


def log_jacobian(problem: Problem) -> float:
    """What turns a log likelihood of scaled y into one of y itself, so that log and linear axes compare."""
    y, scale = means_of(problem).y, problem.y_scale
    return -float(np.log(scale.divisor * (math.log(10) * scale.undo(y) if scale.log else np.ones_like(y))).sum())


def _ranges(problem: Problem) -> Floats:
    ranges = np.ptp(_own_means(problem), axis=0)
    return np.where(ranges, ranges, 1)


@dataclass(frozen=True, eq=False)
class Unseen:
    """Each set point's error when it is predicted from the others, scaled. NaN marks those that were not predicted."""

    problem: Problem
    errors: Floats
    leverages: Floats
    """How far the prediction at each set point follows its own y, where it is not left out."""

    @classmethod
    def by_leverages(cls, problem: Problem, errors: Floats, leverages: Floats) -> "Unseen":
        """From the errors of a fit to all the set points. It is exact for a fit that is linear in y (Allen, 1974).

        Of a set point that a fit would go through wherever it lay, nothing is known but y's spread.
        """
        free = 1 - leverages.reshape(len(errors), -1)
        unknown = np.ptp(means_of(problem).y, axis=0) / 2
        return cls(problem, np.where(free > _LEAST_FREE, errors / free.clip(_LEAST_FREE), unknown), 1 - free)

    def with_capped_ends(self) -> "Unseen":
        """To predict the end of a curve is to extrapolate, at which all candidates can fail. So an end counts for no
        more than a few of the other errors, unless the fit misses it even where it is not left out."""
        if self.problem.x.shape[1] > 1 or len(self.errors) < 3:
            return self
        errors, ends = self.errors.copy(), [0, -1]
        most = np.maximum(
            _MOST_AT_AN_END * np.sqrt(np.nanmean(errors[1:-1] ** 2, axis=0)),
            np.abs(errors * (1 - self.leverages))[ends],
        )
        errors[ends] = errors[ends].clip(-most, most)
        return replace(self, errors=errors)

    def in_stretches(self, set_points: float) -> "Unseen":
        """As if that many neighbours were left out together (Chu and Marron, 1991). Where they share their errors, a
        candidate that follows those would otherwise seem to predict them."""
        growth = 1 / np.maximum(
            1 - (set_points - 1) * self.leverages / (1 - self.leverages + _LEAST_FREE), 1 / set_points
        )
        return replace(self, errors=self.errors * growth)

    def log_likelihood_of_the_fit(self) -> float:
        """With no set point left out, in y's own units. No evidence can be higher."""
        weights = means_of(self.problem).weights[:, None]
        variance = float(np.mean(weights * (self.errors * (1 - self.leverages)) ** 2)) + EXACT**2
        return float(np.sum(np.log(weights / (2 * math.pi * math.e * variance)))) / 2 + log_jacobian(self.problem)

    def in_own_units(self) -> Floats:
        return np.asarray(_own_means(self.problem) - self.problem.y_scale.undo(means_of(self.problem).y - self.errors))

    def unexplained(self, chosen: Mask) -> Floats:
        """1 − R² at the chosen set points, in y's own units, for each output."""
        y, ranges = _own_means(self.problem), _ranges(self.problem)
        squares = np.mean((self.in_own_units()[chosen] / ranges) ** 2, axis=0)
        return np.asarray(np.nan_to_num(squares / np.var(y / ranges, axis=0).clip(1e-300), nan=np.inf))

    @property
    def sizes(self) -> Floats:
        """In proportion to which the candidate's y axis and weights expect errors, in y's own units."""
        rows, scale = means_of(self.problem), self.problem.y_scale
        levels = scale.undo(rows.y) if scale.log else np.ones_like(rows.y)
        return np.asarray(levels / levels.max(axis=0) / np.sqrt(rows.weights)[:, None])

    def score(self, chosen: Mask, noise_models: Sequence[Floats]) -> float:
        """The mean of two log likelihoods of the errors at the chosen set points, in y's own units: if they are even,
        and if they have the likeliest of those sizes."""
        ranges = _ranges(self.problem)
        errors, least = self.in_own_units()[chosen] / ranges, EXACT * np.std(_own_means(self.problem) / ranges, axis=0)

        def log_likelihood(sizes: Floats) -> float:
            size = np.sqrt(np.mean((errors / sizes) ** 2, axis=0)) + least / sizes.mean(axis=0) + 1e-300
            return float(np.nan_to_num(-np.sum(np.log(size * sizes)), nan=-1e300, neginf=-1e300))

        return (log_likelihood(np.ones_like(errors)) + max(log_likelihood(each[chosen]) for each in noise_models)) / 2
