"""The inputs at which an export is compared with the fit."""

import numpy as np

from bpfit.core.arrays import Floats
from bpfit.core.fit import Fit

EVERY_INPUT = 1_000_000
"""With up to this many inputs, all are tried."""
_ALONG_A_CURVE, _ALONG_AN_AXIS = 16_385, 721
_WORK = 2e9
"""Weights times points, which big networks keep to by having fewer points."""
_HALVINGS, _MOST_HALVED = 8, 20_000
_BEND = 1e-6
"""Of y's range: how far the curve may be from the straight line between two neighbouring points."""


def logs(fit: Fit) -> list[bool]:
    """Whether each input is on a log axis."""
    return list(map(bool, np.broadcast_to(fit.x_scale.log, fit.network.widths[0])))


def scattered(fit: Fit, count: int) -> Floats:
    """Rows of x all over the valid range: a grid for one input, or else points between rows of the data."""
    if len(fit.data.x_names) == 1:
        return fit.used.across(count, fit.x_scale.log)
    random = np.random.default_rng(0)
    first, second = fit.data.inputs[random.choice(fit.rows.training, size=(2, count))]
    return np.asarray(first + random.random((count, 1)) * (second - first))


def _spread(low: float, high: float, count: int, log: bool) -> Floats:
    return np.union1d(np.linspace(low, high, count), np.geomspace(low, high, count) if log else [])


@np.errstate(all="ignore")
def _within_neurons(fit: Fit) -> Floats:
    """Where the first layer's neurons turn. A steep one does that between any two points of an even grid."""
    layer = fit.layers[0]
    sums = np.linspace(-12, 12, 49)[:, None]
    return fit.x_scale.undo(((sums + layer.thresholds) / layer.weights).reshape(-1, 1))[:, 0]


def _with_bends(fit: Fit, x: Floats) -> Floats:
    """With more points wherever the curve bends most between them."""
    found, left, right = [x], x[:-1], x[1:]
    bend = _BEND * np.ptp(fit.respond(x[:, None]), axis=0)
    for _halving in range(_HALVINGS):
        middle = (left + right) / 2
        before, here, after = (fit.respond(points[:, None]) for points in (left, middle, right))
        excess = (np.abs(here - (before + after) / 2) - bend).max(axis=1)
        bent = np.argsort(-excess, kind="stable")[: min(np.count_nonzero(excess > 0), _MOST_HALVED // 2)]
        if not len(bent):
            break
        found.append(middle[bent])
        left, right = np.r_[left[bent], middle[bent]], np.r_[middle[bent], right[bent]]
    return np.concatenate(found)


def _along_a_curve(fit: Fit) -> Floats:
    low, high = fit.x_range[:, 0]
    count = int(min(_ALONG_A_CURVE, _WORK / fit.network.size / _HALVINGS))
    # Where y nears 0 at an end, a tolerance in percent shrinks by decades within one step of the grid.
    by_the_ends = (high - low) * np.geomspace(1e-9, 1e-3, 200)
    x = np.r_[_spread(low, high, count, logs(fit)[0]), low + by_the_ends, high - by_the_ends, _within_neurons(fit)]
    return np.unique(_with_bends(fit, np.unique(x[(low <= x) & (x <= high)])))


def dense_axes(fit: Fit) -> list[Floats]:
    """For one or two inputs, the sorted values of each. All their combinations are tried."""
    if fit.network.widths[0] == 1:
        return [_along_a_curve(fit)]
    count = int(min(_ALONG_AN_AXIS, np.sqrt(5 * _WORK / fit.network.size)))
    ranges = zip(fit.x_range.T, logs(fit), strict=True)
    return [_spread(low, high, count * 2 // 3 if log else count, log) for (low, high), log in ranges]


@np.errstate(over="ignore")
def every_float(low: float, high: float) -> Floats:
    """All the values of a C float in that range, or none if there are too many."""
    first, last = sorted(np.abs(np.array([low, high], np.float32)).view(np.int32).tolist())
    if low <= 0 <= high or last - first >= EVERY_INPUT:
        return np.empty(0)
    values = np.arange(first, last + 1, dtype=np.int32).view(np.float32).astype(float) * np.sign(low)
    return np.asarray(values[(low <= values) & (values <= high)])
