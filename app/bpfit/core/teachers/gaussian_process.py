"""A Gaussian process through a few rows: the calmest curves that they allow, and how far those differ.

A few rows cannot settle how smooth or noisy the curve is, so the process averages over samples of its hyperparameters.
They are drawn by sequential Monte Carlo with tempering (Del Moral, Doucet and Jasra, 2006).
"""

import math
from collections.abc import Iterator

import numpy as np

from bpfit.core.arrays import Floats, Indices, aligned_zeros
from bpfit.core.engine import covariance_kernels as kernels
from bpfit.core.teachers.hyperparameters import HyperparameterSamples, Layout
from bpfit.core.training.equations import Equations, completed
from bpfit.core.training.means import Means

_MOVES, _KEPT, _QUICKLY_KEPT = 3, 16, 4
_UNLIKELY = 3.0
"""In log evidence, behind the best sample."""
_NO_NOISE = 1e-4
_PROBES_AT_ONCE = 1000
_SHARES = 0.7 ** np.arange(60)


class GaussianProcess:
    """For one output. Its arrays have a first axis for the samples."""

    def __init__(
        self, x: Floats, y: Floats, weights: Floats, samples: HyperparameterSamples, least_noise: float = 0.0
    ) -> None:
        self._samples, self._points, self._level = samples, samples.warped(x), float(y.mean())
        self._weights, noises = weights, samples.noise.clip(least_noise)
        equations, count, y = Equations(len(x)), len(x), y - self._level
        self.factors, self.log_determinants = np.zeros((len(samples.noise), count, count)), np.zeros(len(samples.noise))
        """V, where VᵀV = K⁻¹; and log |K|."""
        for at, (points, kind, noise) in enumerate(zip(self._points, samples.kinds, noises, strict=True)):
            kernels.fill(points, int(kind), samples.levels, noise, weights, y, equations.stride, equations.padded)
            completed(equations.invert(0.0))
            self.factors[at] = equations.inverse_factor[:count, :count]
            self.log_determinants[at] = equations.log_determinant
        whitened = self.factors @ y
        self._solved = np.einsum("sij,si->sj", self.factors, whitened)
        self._amplitudes = np.square(whitened).sum(axis=1) / max(count - 1, 1)
        self.noise_variance = float(np.mean(self._amplitudes * noises))
        """Of a row of weight 1."""
        self.leverages = 1 - np.einsum("sij,sij,s->j", self.factors, self.factors, noises / len(noises)) / weights

    def _covariances(self, x: Floats) -> Iterator[Floats]:
        for start in range(0, len(x), _PROBES_AT_ONCE):
            probes = self._samples.warped(x[start : start + _PROBES_AT_ONCE])
            out = np.empty((*probes.shape[:2], self._points.shape[1] + 1))
            kernels.cross(self._points, probes, self._samples.kinds, self._samples.levels, out)
            yield out

    def _means(self, covariances: Floats) -> Floats:
        return np.asarray(self._level + np.einsum("spi,si->sp", covariances[..., :-1], self._solved))

    def predict(self, x: Floats) -> Floats:
        return np.concatenate([self._means(each).mean(axis=0) for each in self._covariances(x)])

    def squared_errors(self, x: Floats, y: Floats) -> Floats:
        """For each sample, the mean square by which the true curve at x differs from y."""
        means, variances = [], []
        for each in self._covariances(x):
            explained = np.square(each[..., :-1] @ self.factors.transpose(0, 2, 1)).sum(axis=2)
            means.append(self._means(each))
            variances.append((each[..., -1] - explained).clip(0) * self._amplitudes[:, None])
        return np.asarray((np.hstack(means) - y) ** 2 + np.hstack(variances))

    def leaving_out(self, groups: Indices) -> tuple[Floats, Floats]:
        """For each group of rows: the error of its mean when that is predicted from the other groups, and the variance
        that the process expects of this error (Rasmussen and Williams, 2006, section 5.4.2)."""
        errors, variances = np.empty((2, len(self.factors), groups[-1] + 1))
        sizes = np.bincount(groups)
        for size in np.unique(sizes):
            chosen = np.flatnonzero(sizes == size)
            rows = np.searchsorted(groups, chosen)[:, None] + np.arange(size)
            factors, shares = self.factors[:, :, rows], self._weights[rows] / self._weights[rows].sum(axis=1)[:, None]
            precisions = np.einsum("srgi,srgj->sgij", factors, factors) * (1 + 1e-12 * np.eye(size))
            mixed = np.linalg.solve(precisions, shares[..., None])[..., 0]
            errors[:, chosen] = (mixed * self._solved[:, rows]).sum(axis=2)
            variances[:, chosen] = (mixed * shares).sum(axis=2) * self._amplitudes[:, None]
        return errors.mean(axis=0), errors.var(axis=0) + variances.mean(axis=0)


def _next_share(evidence: Floats, left: float) -> float:
    """The largest further share of the evidence that leaves half of the samples alive."""
    shares = left * _SHARES
    weights = np.exp(np.outer(shares, evidence - evidence.max()))
    alive = weights.sum(axis=1) ** 2 / np.square(weights).sum(axis=1)
    return float(shares[np.argmax(alive >= min(len(evidence) / 2, alive.max()))])


class Sampler:
    """A population of samples, which is shown the evidence for one output a share at a time."""

    def __init__(self, rows: Means, output: int = 0, samples: int = 0, places: Means | None = None) -> None:
        """`places` are the set points, if the rows lie closer together than those."""
        self._rows, self._y, places = rows, rows.y[:, output].copy(), places or rows
        self._layout = layout = Layout(places.x, places.y[:, output], places.ends)
        repeats = float(min(rows.merged, len(rows)))
        self._given = layout.shares(rows.x), self._y - self._y.mean(), rows.weights, rows.scatter[output], repeats
        equations, self._random = Equations(len(rows)), np.random.default_rng(0)
        self._room = np.empty(rows.x.shape), equations.stride, equations.padded, aligned_zeros(len(equations.padded))
        self._count, self._levels = int(np.clip(2400 // len(rows), 48, 160)), layout.levels_if(is_cautious=False)
        self._numbers = self._random.normal(size=(samples or 4 * self._count, layout.numbers))
        self._evidence = self._weigh(self._numbers)
        self._power, self._stride = 0.0, 1 / math.sqrt(layout.numbers)

    def _weigh(self, numbers: Floats) -> Floats:
        evidence = np.empty(len(numbers))
        kernels.weigh(numbers, self._layout.arrays, self._levels, self._given, *self._room, evidence)
        return evidence

    def _move(self) -> None:
        """Metropolis steps, so that copies of one sample part again."""
        steps = (self._numbers.std(axis=0) + 0.02) * self._random.normal(size=(_MOVES, *self._numbers.shape))
        for step, luck in zip(steps, self._random.exponential(size=(_MOVES, self._count)), strict=True):
            moved = self._numbers + self._stride * step
            taken = kernels.accept(self._numbers, self._evidence, moved, self._weigh(moved), self._power, luck)
            self._stride *= math.exp(1.5 * (taken - 0.3))

    def _process(self, numbers: Floats, is_cautious: bool) -> GaussianProcess:
        kept = np.linspace(0, len(numbers) - 1, min(_KEPT, len(numbers))).round().astype(int)
        samples = HyperparameterSamples(numbers[kept], self._layout, is_cautious)
        return GaussianProcess(self._rows.x, self._y, self._rows.weights, samples)

    def likeliest(self) -> GaussianProcess:
        """With the best few samples of the prior, which is twenty times as quick as drawing from the posterior."""
        best = np.argsort(-self._evidence, kind="stable")[:_QUICKLY_KEPT]
        return self._process(self._numbers[best[self._evidence[best] > self._evidence.max() - _UNLIKELY]], True)

    def posterior(self) -> GaussianProcess:
        self._count_the_evidence()
        return self._process(self._numbers, is_cautious=True)

    def sharpened(self) -> GaussianProcess:
        """After `posterior`: with the evidence counted twice. A few rows leave many dull samples alive, whose mean
        blurs a shape that is plain to see.
        """
        self._count_the_evidence()
        numbers = self._numbers
        is_exact = HyperparameterSamples(numbers, self._layout).noise < _NO_NOISE
        if is_exact.mean() > 2 / 3:  # then the curve goes through the rows, rather than most of the way
            numbers = numbers[is_exact]
        return self._process(numbers, is_cautious=False)

    def _count_the_evidence(self) -> None:
        left = 1.0
        while left > 0:
            share, most = _next_share(self._evidence, left), self._evidence.max()
            weights = np.exp(share * (self._evidence - most))
            left, self._power = left - share, self._power + share
            chosen = np.searchsorted(np.cumsum(weights), (np.arange(self._count) + 0.5) / self._count * weights.sum())
            self._numbers, self._evidence = self._numbers[chosen], self._evidence[chosen]
            self._move()
