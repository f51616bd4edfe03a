"""Holds a trained curve to rising only, or to falling only.

A network that never turns is left as it is. Any other gives way to the nearest one that does not, whichever optimiser
trained it and whatever its activations are. The slope is linear in the output layer's weights, so the nearest of those
can be found exactly, and that gives the guarantee. Moving the hidden layers first often allows a nearer curve still.
"""

from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from bpfit.core import backprop
from bpfit.core.arrays import Floats
from bpfit.core.backprop import Layer
from bpfit.core.fit import Fit
from bpfit.core.network import IDENTITY, Network
from bpfit.core.slopes import along, by_weights, lowest_points, resolved
from bpfit.core.training.damping import Step, damped_step
from bpfit.core.training.equations import Steps, completed
from bpfit.core.training.nearest import isotonic, shortest_step
from bpfit.core.training.problem import Problem

_MARGINS = np.repeat(10.0 ** np.arange(-7, -1), 4)
"""Between its points the slope may dip, so it is held this far above 0: the least that is enough."""
_MOST_ROWS = 300
_RIDGE, _ROUNDING = 1e-12, 1e-14
_MOST_MOVED, _STEPS = 400, 12
"""Weights of a network whose hidden layers are moved too, and the most steps that this takes."""
_FIRST_RIDGE, _MOST_RIDGE, _LEAST_SLOPE = 1e-5, 10.0, 1e-5
_SHARES = (1, 0.5, 0.25, 0.1)
"""Of a step. The first that gains is taken, and any but the whole counts as a promise that was not kept."""
_TURNING = 5
"""What a turn costs while the hidden layers move, beside the distance."""
_NEAR_ENOUGH = 1.2
"""Times the distance to the nearest rising curve of any shape."""


class _Points(NamedTuple):
    """Where nearness counts: at the rows and, less, between them."""

    x: Floats
    roots: Floats
    """Of their shares, which add up to 1."""

    @classmethod
    def of(cls, problem: Problem, ends: Floats) -> "_Points":
        rows = problem.training.take(slice(None, None, problem.training_rows // _MOST_ROWS + 1))
        shares = np.append(rows.each_weight, np.full(100, len(rows.x) / 300))
        x = np.append(rows.x, np.linspace(ends[0], ends[1], 100))
        order = np.argsort(x, kind="stable")
        return cls(x[order, None], np.sqrt(shares / shares.sum())[order])

    def metric(self, slopes: Floats, ridge: float) -> Floats:
        """M such that the step M @ z, in weights that have those slopes here, moves the curve by the length of z."""
        design = slopes * self.roots[:, None]
        sizes, directions = np.linalg.eigh(design.T @ design)
        return np.asarray(directions / np.sqrt(sizes.clip(0) + ridge * sizes[-1]))

    def distance(self, first: Floats, second: Floats) -> float:
        return float(np.linalg.norm((first - second) * self.roots))


def _rising_neuron(hidden: list[Layer], neuron: Floats, points: _Points, grid: Floats) -> Floats:
    """The weights and threshold nearest to an output neuron's, with which its sum never falls."""

    def slopes(x: Floats) -> Floats:
        """What each weight adds to the slope, on a scale that keeps the faintest tail in sight."""
        each = along(hidden, x)[-1].rates
        sizes = np.abs(each).max(axis=1, keepdims=True)
        return np.asarray(np.column_stack([each / sizes, np.zeros(len(x))])[sizes[:, 0] > _ROUNDING / 100])

    def dips(weights: Floats) -> Floats:
        x = lowest_points(hidden, weights[:-1], grid)
        return slopes(x[along(hidden, x)[-1].rates @ weights[:-1] < -_ROUNDING])

    if not len(found := dips(neuron)):
        return neuron
    outputs = backprop.forward(hidden, points.x)[-1].outputs if hidden else points.x
    metric = points.metric(np.column_stack([outputs, -np.ones(len(outputs))]), _RIDGE)
    rows = np.vstack([slopes(grid), found])
    for margin in _MARGINS:
        if (step := shortest_step(rows @ metric, margin - rows @ neuron)) is None:
            break
        if not len(found := dips(nearest := neuron + metric @ step)):
            return np.asarray(nearest)
        rows = np.vstack([rows, found])
    # These neurons can make no rising curve but a level one.
    return np.append(np.zeros(len(neuron) - 1), neuron[-1] - points.roots**2 @ outputs @ neuron[:-1])


def _by_the_output_layer(network: Network, weights: Floats, points: _Points) -> Floats:
    weights, hidden = weights.copy(), network.layers(weights)[:-1]
    grid = resolved(hidden, points.x[0, 0], points.x[-1, 0])
    for neuron in network.matrices(weights)[-1].T:
        neuron[:] = _rising_neuron(hidden, neuron.copy(), points, grid)
    return weights


def _curve(network: Network, weights: Floats, x: Floats) -> Floats:
    return backprop.forward(network.layers(weights), x)[-1].outputs[:, 0]


def _step(network: Network, weights: Floats, points: _Points, target: Floats, ridge: float) -> Floats:
    """Of sequential quadratic programming: towards the target, were the curve linear in the weights."""
    layers, free = network.layers(weights), weights != 0  # a committee's members stay apart
    grid = resolved(layers[:-1], points.x[0, 0], points.x[-1, 0])
    (curve, slopes), (heights, by_grid) = (by_weights(layers, x, 0) for x in (points.x, grid[:, None]))
    metric = points.metric(slopes[:, free], ridge)
    wanted = metric @ (metric.T @ (((target - curve) * points.roots**2) @ slopes[:, free]))
    rises = np.diff(by_grid[:, free], axis=0)
    least = _LEAST_SLOPE * np.diff(grid) - np.diff(heights) - rises @ wanted
    step = np.zeros(len(weights))
    if (correction := shortest_step(rises @ metric, least)) is not None:
        step[free] = wanted + metric @ correction
    return step


def _by_all_layers(network: Network, weights: Floats, points: _Points, best: Floats) -> Floats:
    """Or else `best`, which is rising already."""
    target = _curve(network, weights, points.x)
    least = points.distance(isotonic(target, points.roots**2), target)
    nearest, ridge = points.distance(_curve(network, best, points.x), target), _FIRST_RIDGE

    def merit(candidate: Floats) -> float:
        curve = _curve(network, candidate, points.x)
        return points.distance(curve, target) + _TURNING * points.distance(curve, isotonic(curve, points.roots**2))

    def attempt(start: Floats, to_beat: float, ridge: float) -> Steps[Step[Floats] | None]:
        step = _step(network, start, points, target, ridge)
        yield
        for share in _SHARES:
            if (fall := to_beat - merit(start + share * step)) > 0:
                return Step(start + share * step, fall, fall if share == 1 else 10 * fall)
        return None

    for _ in range(_STEPS):
        if nearest <= _NEAR_ENOUGH * least + 1e-6:
            break
        # A step may be worse than the last, as long as it beats the best rising curve: the next often mends it.
        found = completed(damped_step(partial(attempt, weights, max(merit(weights), nearest)), ridge, _MOST_RIDGE))
        if not found:
            break
        weights, ridge = found[0].result, found[1]
        rising = _by_the_output_layer(network, weights, points)
        if (distance := points.distance(_curve(network, rising, points.x), target)) < nearest:
            best, gain, nearest = rising, 1 - distance / nearest, distance
            if gain < 0.03 and distance < 1.1 * points.distance(_curve(network, weights, points.x), target):
                break
    return best


@np.errstate(all="ignore")
def held(fit: Fit, problem: Problem) -> Fit:
    network, points = (
        replace(fit.network, output_activation=IDENTITY),
        _Points.of(problem, fit.x_scale.apply(fit.x_range)[:, 0]),
    )
    signs = np.ones(network.size)
    network.matrices(signs)[-1][:] = 1 if fit.settings.monotonic == "increasing" else -1
    weights = signs * fit.weights
    rising = _by_the_output_layer(network, weights, points)
    may_move = network.activations and network.widths[-1] == 1 and network.size <= _MOST_MOVED
    if may_move and not np.array_equal(rising, weights):
        rising = _by_all_layers(network, weights, points, rising)
    return replace(fit, weights=signs * rising)
