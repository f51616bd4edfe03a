"""A fit read in other ways than from x to y: its slope, the x that gives a y, and whether an x is one that it knows."""

import math
from itertools import pairwise

import numpy as np

from bpfit.core.arrays import Floats, Mask
from bpfit.core.errors import InputError
from bpfit.core.fit import Fit
from bpfit.core.slopes import along, resolved
from bpfit.core.uncertainty.kinds import Limits
from bpfit.i18n import _

_NUMBERS_AT_ONCE = 1_000_000
_ROUNDING = 1e-12
"""Of the size of the numbers."""
_LEVEL = 1e-4
"""Of the range. The curve is level where rounding alone moves x this far."""
_HALVINGS, _TABLE = 42, 2049
_BEYOND = np.sinh(np.linspace(0, 12, 601)[1:]) / 5
"""How far past an end the band is followed, in ranges."""


@np.errstate(all="ignore")
def slopes(fit: Fit, x: Floats) -> Floats:
    """dy/dx in the data's own units, by row, output and input."""
    rates = np.empty((len(x), len(fit.data.y_names), x.shape[1]))
    step = _NUMBERS_AT_ONCE // sum(fit.network.widths) + 1
    for start in range(0, len(x), step):
        scaled = fit.x_scale.apply(x[start : start + step])
        for column in range(x.shape[1]):
            rates[start : start + step, :, column] = along(fit.layers, scaled, column)[-1].rates
    y_by_scaled = fit.y_scale.spread * (math.log(10) * fit.respond(x) if fit.y_scale.log else np.ones((1, 1)))
    x_by_scaled = fit.x_scale.divisor * np.where(fit.x_scale.log, math.log(10) * x, 1)
    return np.asarray(rates * y_by_scaled[:, :, None] / x_by_scaled[:, None, :])


def outside(fit: Fit, x: Floats) -> Mask:
    """For each value, whether it lies beyond its input's range."""
    low, high = fit.x_range
    slack = _ROUNDING * np.maximum(np.abs(low), np.abs(high))
    return np.asarray((x < low - slack) | (x > high + slack))


def about_outside(fit: Fit, x: Floats) -> str:
    """Nothing if all the rows lie within the data's range."""
    if not (beyond := outside(fit, x)).any():
        return ""
    row, column = np.argwhere(beyond)[0]
    name, (low, high) = fit.data.x_names[column], fit.x_range[:, column]
    text = _("{name} = {value:.9g} is outside the data's range, {low:.9g} to {high:.9g}, so its prediction is a guess.")
    text = text.format(name=name, value=x[row, column], low=low, high=high)
    others = int(beyond.any(axis=1).sum()) - 1
    return " ".join([text, _("So are those of {count:,} more row(s).").format(count=others)]) if others else text


def _curve(fit: Fit, x: Floats) -> Floats:
    return fit.respond(x[:, None])[:, 0]


def _pieces(fit: Fit) -> list[tuple[Floats, Floats]]:
    """Tables of the curve between its turning points, each in order of y."""
    low, high = fit.x_scale.apply(fit.x_range)[:, 0]
    scaled = np.union1d(resolved(fit.layers, low, high), np.linspace(low, high, _TABLE))
    x = fit.x_scale.undo(scaled[:, None])[:, 0].clip(*fit.x_range[:, 0])
    x[[0, -1]] = fit.x_range[:, 0]
    rising = np.sign(slopes(fit, x[:, None])[:, 0, 0])
    sloped = np.flatnonzero(rising)
    turns = np.flatnonzero(np.diff(rising[sloped]))
    left, right, before = x[sloped[turns]], x[sloped[turns + 1]], rising[sloped[turns]]
    for _halving in range(_HALVINGS if len(turns) else 0):
        middle = (left + right) / 2
        goes_on = np.sign(slopes(fit, middle[:, None])[:, 0, 0]) == before
        left, right = np.where(goes_on, middle, left), np.where(goes_on, right, middle)
    ends, pieces = [x[0], *left, x[-1]], []
    for start, stop in pairwise(ends):
        part = np.concatenate([[start], x[(x > start) & (x < stop)], [stop]])
        heights = _curve(fit, part)
        order = 1 if heights[-1] >= heights[0] else -1
        pieces.append((part[::order], np.maximum.accumulate(heights[::order])))
    return pieces


def _within(fit: Fit, x: Floats, heights: Floats, y: Floats) -> Floats:
    """By bisection, from the table of one piece."""
    cell = np.searchsorted(heights, y).clip(1, len(x) - 1)
    below, above = x[cell - 1], x[cell]
    for _halving in range(_HALVINGS):
        middle = (below + above) / 2
        is_below = _curve(fit, middle) < y
        below, above = np.where(is_below, middle, below), np.where(is_below, above, middle)
    return np.asarray((below + above) / 2)


def _why_unsolved(fit: Fit, pieces: list[tuple[Floats, Floats]], y: float, holders: Mask) -> InputError:
    names = {"x": fit.data.x_names[0], "y": fit.data.y_names[0], "value": y}
    if not holders.any():
        problem = _("No {x} in the data's range gives {y} = {value:.9g}: the curve runs from {low:.9g} to {high:.9g}")
        low, high = min(heights[0] for _x, heights in pieces), max(heights[-1] for _x, heights in pieces)
        return InputError(problem.format(**names, low=low, high=high))
    if holders.sum() == 1:
        return InputError(_("The curve is level at {y} = {value:.9g}, so many {x} give it").format(**names))
    found = [
        f"{_within(fit, pieces[at][0], pieces[at][1], np.array([y]))[0]:.6g}" for at in np.flatnonzero(holders)[:5]
    ]
    problem = _("Several {x} give {y} = {value:.9g}: {found}. If the curve should not turn, make the fit monotonic")
    return InputError(problem.format(**names, found=", ".join(found + ["…"] * (int(holders.sum()) > len(found)))))


@np.errstate(all="ignore")
def solved(fit: Fit, y: Floats, lenient: bool = False) -> Floats:
    """The x within the data's range that gives each y. Where none or several do it raises or, if lenient, gives NaN."""
    if not fit.data.is_curve:
        raise InputError(_("Only a fit of one input and one output can be solved for x"))
    pieces, x = _pieces(fit), np.full(len(y), np.nan)
    slack = _ROUNDING * max(np.abs(heights).max() for _x, heights in pieces)

    def holds(heights: Floats, values: Floats) -> Mask:
        return np.asarray((values >= heights[0] - slack) & (values <= heights[-1] + slack))

    is_single = sum(holds(heights, y).astype(int) for _x, heights in pieces) == 1
    for places, heights in pieces:
        chosen = np.flatnonzero(holds(heights, y) & is_single)
        first, last = (np.interp(y[chosen] + each, heights, places) for each in (-slack / 1000, slack / 1000))
        chosen = chosen[np.abs(last - first) < _LEVEL * np.ptp(fit.x_range)]
        x[chosen] = _within(fit, places, heights, y[chosen])
    if len(unsolved := y[np.isnan(x)]) and not lenient:
        raise _why_unsolved(fit, pieces, unsolved[0], np.array([holds(each, unsolved[0]) for _x, each in pieces]))
    return x


def _beyond_the_ends(fit: Fit) -> Floats:
    """Values of x on both sides of the range, ever further apart."""
    low, high = fit.x_scale.apply(fit.x_range)[:, 0]
    x = fit.x_scale.undo(np.append(low - (high - low) * _BEYOND, high + (high - low) * _BEYOND)[:, None])[:, 0]
    return np.asarray(x[np.isfinite(fit.x_scale.apply(x[:, None])[:, 0])])


@np.errstate(all="ignore")
def limits_of_x(fit: Fit, x: Floats, limits: Limits) -> tuple[Floats, Floats]:
    """Around each solved x, how far the band holds its y. For a straight line these are Fieller's limits.

    Where the band never leaves y, the limit is infinite, or 0 on a log axis.
    """
    pieces, y, ends = _pieces(fit), _curve(fit, x), np.full((2, len(x)), np.nan)
    grid = np.unique(np.concatenate([_beyond_the_ends(fit), *(places for places, _heights in pieces)]))
    lows, highs = (each[:, 0] for each in limits(grid[:, None]))
    for places, heights in pieces:
        own = np.flatnonzero((x >= places.min()) & (x <= places.max()))
        # From either end of the piece, through it and on: upwards for the low edge, and downwards for the high one.
        for end, sign, edge, start, stop in ((0, 1, lows, 0, -1), (1, -1, highs, -1, 0)):
            step = 1 if places[stop] > places[start] else -1
            way = slice(int(np.searchsorted(grid, places[start])), None, step)
            reach = np.fmax.accumulate(sign * edge[way])
            # As a shift from the curve's own table, whose rounding may exceed a narrow band.
            crossing = np.interp(sign * y[own], reach, grid[way], right=step * np.inf)
            ends[end, own] = x[own] + crossing - np.interp(y[own], heights, places)
    return ends.min(axis=0).clip(0 if fit.x_scale.log else -np.inf), ends.max(axis=0)
