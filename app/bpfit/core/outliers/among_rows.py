"""Predictors for rows of several inputs."""

import math

import numpy as np

from bpfit.core import prediction
from bpfit.core.arrays import Floats, Indices, Mask
from bpfit.core.outliers.predictor import SUSPICIOUS, Expected
from bpfit.core.scaling import Scale
from bpfit.core.set_points import SetPoints
from bpfit.core.settings import Settings
from bpfit.core.teachers.gaussian_process import GaussianProcess, Sampler
from bpfit.core.teachers.hyperparameters import HyperparameterSamples, Layout
from bpfit.core.training import starts
from bpfit.core.training.levenberg import Levenberg
from bpfit.core.training.means import Means
from bpfit.core.training.problem import Part, Problem

_MOST_ROWS, _MOST_WEIGHTS = 2000, 300
_NETWORK_ERROR = 0.05
"""Of y's spread. A small network has seen the rows and is too small for a sharp feature, so it may be this far off."""
_FURTHEST = 10
"""In spreads of y. Beside the loss of a row further off, all progress on the others would look like none."""
_SAMPLES, _LEAST_NOISE = 96, 1e-6
"""So that leaving out a huge value costs no digits that matter."""


class _AmongRows:
    def __init__(self, x: Floats, groups: Indices) -> None:
        self._x, self._groups, self.adjacent = x, groups, 4

    def nearest(self, rows: Indices, among: Indices, count: int) -> Indices:
        among = among[:: len(among) // _MOST_ROWS + 1]
        places, count, found = self._x[among], min(count, len(among) - 1), []
        for part in np.array_split(rows, len(rows) // 500 + 1):
            distances = np.square(places).sum(axis=1) - 2 * self._x[part] @ places.T
            distances[among == part[:, None]] = np.inf
            found.append(among[np.argpartition(distances, count - 1, axis=1)[:, :count]])
        return np.concatenate(found)

    def continues_the_curve(self, y: Floats, rows: Indices, trusted: Mask) -> Mask:
        """A row may be on a steep end if it lies beyond all trusted rows, the way that y rises or falls."""
        sample = np.union1d(np.arange(0, len(y), len(y) // _MOST_ROWS + 1), rows)
        design = np.column_stack([self._x[sample], np.ones(len(sample))])
        along = self._x @ np.linalg.lstsq(design, y[sample].clip(-1, 1))[0][:-1]
        is_highest = (along[rows] > along[trusted].max()) & (y[rows] > y[trusted].max())
        return np.asarray(is_highest | (along[rows] < along[trusted].min()) & (y[rows] < y[trusted].min()))


def _log_evidence(misfit: Floats, log_determinant: Floats, rows: int) -> Floats:
    """Of rows with covariance amplitude²·K, from yᵀK⁻¹y and log |K|, with the amplitude integrated out."""
    return np.asarray(math.lgamma(rows / 2) - rows / 2 * np.log(math.pi * misfit) - log_determinant / 2)


class ByAProcess(_AmongRows):
    """A Gaussian process, for as many rows as one can afford."""

    def suspects(self, y: Floats, trusted: Mask, least: float) -> Mask:
        """Under each of many samples of the hyperparameters, drop the worst row again and again. The set without which
        the rest is likeliest wins."""
        rows = np.flatnonzero(trusted)
        x, y, count, each = self._x[rows], y[rows] - np.median(y[rows]), len(rows), np.arange(_SAMPLES)
        layout = Layout(x, y, np.array([x.min(axis=0), x.max(axis=0)]))
        samples = HyperparameterSamples(np.random.default_rng(0).normal(size=(_SAMPLES, layout.numbers)), layout)
        process = GaussianProcess(x, y, np.ones(count), samples, _LEAST_NOISE)
        inverse, log_determinants = process.factors.transpose(0, 2, 1) @ process.factors, process.log_determinants
        dropped, price = np.zeros((_SAMPLES, count), bool), np.zeros(_SAMPLES)
        best, found = np.nanmax(_log_evidence(inverse @ y @ y, log_determinants, count)), np.zeros(len(trusted), bool)
        for done in range(1, count // 8 + 2):
            worst = np.where(dropped, -1, (inverse @ y) ** 2 / np.einsum("sii->si", inverse)).argmax(axis=1)
            column = inverse[each, worst]  # dropping a row changes the inverse by one outer product
            inverse -= column[:, :, None] * (column / column[each, worst, None])[:, None, :]
            inverse[each, worst] = inverse[each, :, worst] = 0
            dropped[each, worst], log_determinants = True, log_determinants + np.log(column[each, worst])
            price += np.log(np.pi * (1 + y[worst] ** 2) * count / done)  # a blunder's value has a Cauchy distribution
            chances = np.nan_to_num(_log_evidence(inverse @ y @ y, log_determinants, count - done) - price, nan=-np.inf)
            if chances.max() > best:
                best, found[rows] = chances.max(), dropped[chances.argmax()]
        return found

    def expected(self, y: Floats, trusted: Mask) -> Expected:
        groups = np.unique(self._groups[trusted], return_inverse=True)[1]
        rows = Means.of(Part(self._x[trusted], y[trusted, None]), groups)
        process = Sampler(rows).posterior()
        expected = process.predict(self._x)
        variances = process.squared_errors(self._x, expected).mean(axis=0) + process.noise_variance
        errors, own_variances = process.leaving_out(np.arange(len(rows)))
        expected[trusted], variances[trusted] = (rows.y[:, 0] - errors)[groups], own_variances[groups]
        variances += _LEAST_NOISE**2
        return Expected(expected, np.sqrt(variances / np.median(variances)), np.zeros(len(y)))


class ByANetwork(_AmongRows):
    """A small network with the absolute loss, which blunders hardly move."""

    _fitted: Floats

    def suspects(self, y: Floats, trusted: Mask, least: float) -> Mask:
        rows, inputs = np.flatnonzero(trusted), self._x.shape[1]
        rows = rows[:: len(rows) // _MOST_ROWS + 1]
        x, targets = self._x[rows], 3 * y[rows, None].clip(-_FURTHEST, _FURTHEST)
        problem = Problem(x, targets, len(x), Scale.none(inputs), Scale.none(1), SetPoints(self._x, y[:, None], rows))
        width = max(1, min(12, min(_MOST_WEIGHTS, len(x) // 4) // (inputs + 2)))
        settings = Settings.of(hidden=width, optimizer="lm", loss="absolute", weight_decay=0.1 / len(x))
        network, epochs = settings.network(inputs, 1), 30
        start = starts.weights(network, problem, settings)
        optimizer = Levenberg(network, problem, settings, start, np.empty((epochs + 1, 2)))
        while optimizer.epoch < epochs and not optimizer.work(epochs):
            pass
        self._fitted = prediction.outputs(network, optimizer.weights, self._x)[:, 0] / 3
        misses = np.abs(y - self._fitted)
        return np.asarray(trusted & (misses > max(least, SUSPICIOUS * np.quantile(misses, 0.7))))

    def expected(self, y: Floats, trusted: Mask) -> Expected:
        return Expected(self._fitted, np.ones(len(y)), np.zeros(len(y)), _NETWORK_ERROR)
