"""The variances of one output's curve and noise: from the network's own errors, or from its teacher. All is scaled."""

import math
from collections.abc import Callable
from typing import NamedTuple, Protocol

import numpy as np
from scipy.special import stdtrit

from bpfit.core import noise, prediction
from bpfit.core.arrays import Floats, Indices
from bpfit.core.fit import Fit
from bpfit.core.scores import pattern
from bpfit.core.set_points import means_by
from bpfit.core.teachers.teacher import Teacher
from bpfit.core.training.means import Means
from bpfit.core.training.problem import Part
from bpfit.core.uncertainty.gaps import GapVariance, neighbours, with_sides
from bpfit.core.uncertainty.kinds import LEVEL
from bpfit.core.uncertainty.tangent import Tangent, members

_ADAPTING = 1.5
"""A hidden layer chooses where to bend by the same rows, so it follows their noise as far as a linear model with this
many times its weights would (its generalised degrees of freedom: Ye, 1998)."""
_SHARED_ERROR = 0.5
"""A committee shows that directly. Where its members differ, their mean errs by this share of their variance."""
_LEAST_FREE = 0.02
_LEAST_FREEDOM = 3
"""Of a Gaussian process, which has half as many degrees of freedom as rows."""


def t_quantile(level: float, freedom: float) -> float:
    """The t within ± which that share of Student's distribution lies."""
    return float(stdtrit(freedom, (1 + level) / 2))


class Variances(NamedTuple):
    curve: Floats
    """Of the true curve about the prediction."""
    noise: Floats
    """Of a reading of weight 1 about the true curve."""


class VarianceModel(Protocol):
    freedom: float
    """The degrees of freedom behind its variances."""
    misses: Floats
    """The rows' errors, in their own standard deviations. It is empty if the noise is simply taken as Gaussian."""
    missed: float
    """The RMS of what the network misses that is not noise."""

    def at(self, x: Floats, predicted: Floats) -> Variances: ...


class FromErrors:
    """Without a hidden layer, and with even noise, these are the textbook's formulas."""

    def __init__(
        self, fit: Fit, rows: Part, set_points: Indices, output: int, check_cancelled: Callable[[], None]
    ) -> None:
        x, y, weights = rows.x, rows.y[:, output], rows.each_weight
        self._adapting = _ADAPTING if fit.settings.hidden and not fit.settings.uses("committee") else 1
        self._tangents = []
        for layers in members(fit, x):
            check_cancelled()
            self._tangents.append(Tangent(layers, output, x, y, weights))
        # A row draws the curve towards itself, and so keeps only this share of its noise's variance as an error.
        # Readings that share their error draw it together, by their design effect (Kish, 1965).
        errors = np.mean([each.errors for each in self._tangents], axis=0)
        together = (
            max(np.square(np.bincount(set_points, errors)).sum() / (errors @ errors or 1), 1)
            if fit.settings.hidden
            else 1
        )
        most = np.bincount(set_points)[set_points]
        leverages = np.array([each.leverages for each in self._tangents]) * np.minimum(together, most)
        free = ((1 - leverages).clip(0) ** self._adapting).mean(axis=0)
        guides = noise.guides_at(x, y - errors / np.sqrt(weights))
        unshrunk = errors / np.sqrt(free.clip(_LEAST_FREE))
        self._noise_model = noise.estimated(guides, unshrunk)
        sizes = self._noise_model.at(guides)
        self._variance = float(errors @ errors / max(free @ sizes**2, _LEAST_FREE * np.mean(sizes**2)))
        self.freedom = float(free.sum()) / self._noise_model.knots
        self.misses = unshrunk / sizes / math.sqrt(self._variance or 1) if fit.settings.hidden else np.empty(0)
        if self._noise_model.knots > 1:
            for tangent in self._tangents:
                tangent.allow_for(sizes**2)
        self._alike, self._gaps = 0.0, None
        if x.shape[1] == 1:
            self._alike = pattern((errors / sizes)[np.argsort(set_points, kind="stable")]) ** 2
        if x.shape[1] == 1 and fit.settings.hidden:

            def curve(at: Floats) -> Floats:
                return prediction.outputs(fit.network, fit.weights, at)[:, output]

            self._gaps = GapVariance(Means.of(Part(x, y[:, None], weights / sizes**2), set_points), curve)
            # Few spare rows leave the noise's size in doubt, which widens the band. The curve's shape rests on all.
            for_noise = t_quantile(LEVEL, max(self.freedom, 1))
            self._of_shape = min(t_quantile(LEVEL, max(len(x) / 2, _LEAST_FREEDOM)) / for_noise, 1) ** 2
        self.missed = math.sqrt(self._alike * np.mean(sizes**2 / weights))

    def _of_weights(self, x: Floats) -> Floats:
        """Two columns: the prediction, and the variance that the weights' doubt gives it."""
        opinions = np.array([tangent.at(x) for tangent in self._tangents])
        mean, spread, unfinished = opinions.mean(axis=0)
        variance = self._adapting * self._variance * spread + unfinished**2
        return np.column_stack([mean, variance + _SHARED_ERROR * opinions[:, 0].var(axis=0)])

    def _between_rows(self, places: Floats, x: Floats) -> Floats:
        """To a tangent, a bend that no row pins down is doubt without bound. But at worst it is a step of height h that
        may lie anywhere between two rows, whose variance at a share u of the way is h²·u·(1 − u)."""
        left, right = neighbours(places, x)
        heights, variances = np.moveaxis(with_sides(self._of_weights, left, x, right), -1, 0)
        share = (x - left) / np.where(left < right, right - left, 1)
        most = variances[::2].max(axis=0) + self._of_shape * np.ptp(heights, axis=0) ** 2 * share * (1 - share)
        return np.asarray(np.where(left < right, np.minimum(variances[1], most), variances[1]))

    def at(self, x: Floats, predicted: Floats) -> Variances:
        sizes = self._noise_model.at(noise.guides_at(x, predicted)) ** 2
        if self._gaps:
            curve = self._between_rows(self._gaps.places, x[:, 0]) + self._of_shape * self._gaps.variance(x[:, 0])
        else:
            curve = self._of_weights(x)[:, 1]
        return Variances(curve + self._alike * sizes, max(self._variance - self._alike, 0) * sizes)


class FromTeacher:
    """The network has learnt the teacher's points and not the rows, so its own errors say little."""

    def __init__(self, teacher: Teacher, rows: Part, set_points: Indices, predicted: Floats, output: int) -> None:
        self._teacher, self._output = teacher, output
        errors, weights, bins = rows.y[:, output] - predicted, rows.each_weight, teacher.bins.groups[set_points]
        bins = np.unique(bins, return_inverse=True)[1]
        # Rows that share a bin show the noise apart from the curve. What they have in common is the process's to judge.
        within = errors - means_by(bins, errors[:, None], weights)[bins, 0]
        repeats, guides = len(errors) - bins.max() - 1, noise.guides_at(rows.x, predicted)
        errors *= np.sqrt(weights)
        self._noise_model = noise.estimated(guides, errors) if repeats else noise.NoiseModel.level()
        sizes = self._noise_model.at(guides)
        variance = teacher.posteriors[output].noise_variance * len(teacher.bins) / len(teacher.rows)
        self._variance = float(variance + weights @ within**2 / len(errors)) / float(np.mean(sizes**2))
        self.freedom = max((repeats + len(teacher.bins) / 2) / self._noise_model.knots, _LEAST_FREEDOM)
        self.misses = errors / sizes / math.sqrt(self._variance or 1) if repeats else np.empty(0)
        self.missed = 0.0

    def at(self, x: Floats, predicted: Floats) -> Variances:
        sizes = self._noise_model.at(noise.guides_at(x, predicted))
        return Variances(self._teacher.std_error(x, predicted, self._output) ** 2, self._variance * sizes**2)
