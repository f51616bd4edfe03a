"""What a Gaussian process may be like before any y is seen: its kind of covariance, its noise, and a warp of x.

A sample of these hyperparameters is a row of numbers, all standard normal beforehand: one for the kind, one for the
noise, and one for each input's length scale. With one input there follow one for the pole at each end, and three for
the bend. Points come as shares of the range.
"""

import math
from statistics import NormalDist
from typing import Any

import numpy as np

from bpfit.core.arrays import Floats
from bpfit.core.engine.machine.jit import inlined, kernel

MATERN_3, MATERN_5, SQUARED_EXPONENTIAL, QUADRATIC, CUBIC, QUARTIC = range(6)
"""Kinds of covariance: Matérn 3/2 and 5/2, the squared exponential, and polynomials in each input."""
_CHANCES = 0.1, 0.17, 0.48, 0.11, 0.09
"""Of each kind. The rest is a quartic's."""
_BOUNDARIES = tuple(NormalDist().inv_cdf(chance) for chance in np.cumsum(_CHANCES))
NUMBERS_FOR_ONE_INPUT = 8
_NO_POLE = 100.0
_POLE_NUMBERS = -0.2, 0.0, 0.5, 1.2, 2.0
"""At these numbers a pole lies 100, 3 and 0.3 ranges beyond its end, then 0.3 of the gap there, and then as near as
the layout allows. So half of all ends have none to speak of."""
_SHORTEST, _SHORTEST_WHERE_STRETCHED = 0.8, 0.5
"""Of a length scale, in gaps. Shorter bends would only be spikes on the rows."""
_NARROWEST_BEND = 0.4
"""In gaps."""


@inlined
def _interpolated(at: float, xs: Any, ys: Any) -> float:
    above = 1
    while above < len(xs) - 1 and xs[above] < at:
        above += 1
    share = min(max((at - xs[above - 1]) / (xs[above] - xs[above - 1]), 0.0), 1.0)
    return ys[above - 1] + share * (ys[above] - ys[above - 1])  # type: ignore[no-any-return]


@inlined
def kind_of(numbers: Floats) -> int:
    kind = 0
    for boundary in _BOUNDARIES:
        kind += numbers[0] > boundary
    return kind


@inlined
def noise_of(numbers: Floats) -> float:
    """As a share of the curve's variance. Tables of exact values are common, so it is often next to nothing."""
    return math.pow(10.0, min(max(-8 + 3.5 * numbers[1], -12.5), 1.0))


@inlined
def _pole(number: float, gap: float, nearest: float) -> float:
    """A curve often steepens towards an end, as if at a pole just beyond it: a root, a logarithm, a series of doses."""
    logs = math.log(_NO_POLE), math.log(3.0), math.log(0.3), math.log(max(0.3, nearest) * gap), math.log(nearest * gap)
    return math.exp(_interpolated(number, _POLE_NUMBERS, logs))


@inlined
def _stretched(t: float, shape: Any) -> float:
    """Beyond the ends, x goes on unstretched."""
    left, right, start, by_poles, centre, width, by_bend = shape
    inside = min(max(t, 0.0), 1.0)
    warped = by_poles * math.log((inside + left) / (1 + right - inside))
    if by_bend:
        warped += by_bend * math.asinh((inside - centre) / width)
    return warped - start + (t - inside)  # type: ignore[no-any-return]


@inlined
def _warp_a_curve(numbers: Floats, length: float, layout: Any, x: Floats, out: Floats) -> None:
    usual_gaps, places, gaps, quantiles, bends, nearest = layout
    kind, usual, first, last = kind_of(numbers), usual_gaps[0], gaps[0], gaps[len(gaps) - 1]
    left = right = _NO_POLE
    if kind < QUADRATIC or kind - QUADRATIC + 8 <= len(places):  # poles could bend a polynomial through any few rows
        left, right = _pole(numbers[3], first, nearest[0]), _pole(numbers[4], last, nearest[1])
    # Around a corner or a narrow peak, x is stretched too.
    share = min(max(1.2 * (numbers[5] - 0.3), 0.0), 0.95) * (kind < QUADRATIC)
    centre = _interpolated(numbers[6], quantiles, bends)
    gap = _interpolated(centre, places, gaps)
    width = _NARROWEST_BEND * gap + 0.04 * math.exp(1.3 * numbers[7])
    by_poles = (1 - share) / math.log((1 + 1 / left) * (1 + 1 / right))
    by_bend = share / (math.asinh((1 - centre) / width) + math.asinh(centre / width))
    start = _stretched(0.0, (left, right, 0.0, by_poles, centre, width, by_bend))
    shape = left, right, start, by_poles, centre, width, by_bend
    for low, size in ((0.0, first), (1 - min(last, usual), last), (centre - min(gap, usual) / 2, gap)):
        stretched_gap = _stretched(low + min(size, usual), shape) - _stretched(low, shape)
        length = max(length, _SHORTEST_WHERE_STRETCHED * stretched_gap)
    for row in range(len(x)):
        out[row, 0] = (_stretched(x[row, 0], shape) - 0.5) / length


@inlined
def warp(numbers: Floats, layout: Any, x: Floats, out: Floats) -> None:
    """The points as one sample sees them, where a distance of 1 is one length scale."""
    inputs = x.shape[1]
    for column in range(inputs):
        length = math.hypot(math.sqrt(inputs) * 0.75 * math.exp(numbers[2 + column]), _SHORTEST * layout[0][column])
        if inputs == 1:
            _warp_a_curve(numbers, length, layout, x, out)
            return
        for row in range(len(x)):
            out[row, column] = (x[row, column] - 0.5) / length


@kernel
def describe(numbers: Floats, layout: Any, x: Floats, kinds: Any, noises: Floats, points: Floats) -> None:
    """For each of many samples: its kind, its noise, and the points as it sees them."""
    for sample in range(len(numbers)):
        kinds[sample], noises[sample] = kind_of(numbers[sample]), noise_of(numbers[sample])
        warp(numbers[sample], layout, x, points[sample])
