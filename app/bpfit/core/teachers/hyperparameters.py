"""Samples of a Gaussian process's hyperparameters. Their prior is in engine/prior_kernels.py."""

import math
from statistics import NormalDist

import numpy as np

from bpfit.core import set_points
from bpfit.core.arrays import Floats
from bpfit.core.engine import prior_kernels as kernels

_NORMAL_QUANTILES = np.array([NormalDist().inv_cdf(share) for share in np.linspace(0.005, 0.995, 34)])
_ANYWHERE = 0.3
"""The weight of a bend anywhere, beside that of a bend where the rows turn."""
_MANY_LEVELS = 100


def _bends(places: Floats, y: Floats) -> Floats:
    """Quantiles of where a sharp bend may lie: most likely where a row is far off the line through its neighbours."""
    gaps, off = np.diff(places), np.zeros(len(places))
    off[1:-1] = (np.diff(np.diff(y) / gaps) * gaps[1:] * gaps[:-1] / (gaps[1:] + gaps[:-1])) ** 2
    chances = np.cumsum(np.append(0, (off[1:] + off[:-1]) / (off.sum() or 1) + _ANYWHERE / len(gaps)))
    return np.interp(np.linspace(0, chances[-1], len(_NORMAL_QUANTILES)), chances, places)


def _nearest_poles(places: Floats, y: Floats) -> Floats:
    """How near each end a pole may lie, in gaps. Only an end that steepens can be all but upright."""
    slopes = np.abs(np.diff(y) / np.diff(places)) + 1e-300
    return np.asarray(np.interp(np.log(slopes[[0, -1]] / slopes[[1, -2]]), (0, math.log(2.4)), (1, 0)) ** 2 + 0.003)


class Layout:
    """Where the rows are, which limits what they can show. `ends` has the lowest x and the highest."""

    def __init__(self, x: Floats, y: Floats, ends: Floats) -> None:
        self._low, self._span, inputs = ends[0], np.where(ends[1] > ends[0], ends[1] - ends[0], 1), x.shape[1]
        places = [np.ascontiguousarray(each) if inputs == 1 else set_points.places(each) for each in self.shares(x).T]
        places = [each if len(each) > 1 else np.arange(2.0) for each in places]
        self.levels = np.array([len(each) for each in places])
        self.numbers = kernels.NUMBERS_FOR_ONE_INPUT if inputs == 1 else 2 + inputs
        """How many a sample has. A grid has too few lines along each input to warp it."""
        usual_gaps = np.array([np.median(np.diff(each)) for each in places])
        is_curve = inputs == 1 and len(y) > 2
        bends = _bends(places[0], y) if is_curve else _NORMAL_QUANTILES
        poles = _nearest_poles(places[0], y) if is_curve else np.ones(2)
        self.arrays = usual_gaps, places[0], np.gradient(places[0]), _NORMAL_QUANTILES, bends, poles

    def shares(self, x: Floats) -> Floats:
        return np.ascontiguousarray((x - self._low) / self._span)

    def levels_if(self, is_cautious: bool) -> np.ndarray:
        """Cautious samples do not trust a polynomial along an input that has too few levels to test it."""
        return self.levels if is_cautious else np.full(len(self.levels), _MANY_LEVELS)


class HyperparameterSamples:
    def __init__(self, numbers: Floats, layout: Layout, is_cautious: bool = False) -> None:
        self._numbers, self._layout, self.levels = numbers, layout, layout.levels_if(is_cautious)
        self.kinds, self.noise = np.empty(len(numbers), np.intp), np.empty(len(numbers))
        self.warped(np.empty((0, len(self.levels))))

    def warped(self, x: Floats) -> Floats:
        """The points as each sample sees them."""
        points = np.empty((len(self._numbers), *x.shape))
        kernels.describe(self._numbers, self._layout.arrays, self._layout.shares(x), self.kinds, self.noise, points)
        return points
