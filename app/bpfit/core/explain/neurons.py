"""What each neuron does across the data."""

from dataclasses import dataclass

import numpy as np

from bpfit.core import backprop
from bpfit.core.arrays import Floats, Mask
from bpfit.core.data import Data
from bpfit.core.fit import Fit
from bpfit.core.training.problem import is_one_row

_NO_SLOPE, _LITTLE_SLOPE = 1e-6, 0.02
"""Leaky ReLU's 0.01 is little, but it is a slope."""
_CURVE_POINTS, _MAP_SIDE = 65, 20


@dataclass(frozen=True, eq=False)
class Response:
    """Each array has a row per point and a column per neuron."""

    outputs: Floats
    slopes: Floats

    @property
    def dead(self) -> Mask:
        """Neurons with no slope at any point."""
        return np.asarray(np.abs(self.slopes).max(axis=0) < _NO_SLOPE)

    @property
    def saturated(self) -> Mask:
        """Neurons with so little slope at every point that they hardly learn."""
        return np.asarray((np.abs(self.slopes).max(axis=0) < _LITTLE_SLOPE) & ~self.dead)


@np.errstate(all="ignore")
def dissect(fit: Fit, x: Floats) -> list[Response]:
    """Every layer's response to rows of raw x, input layer first."""
    inputs = fit.x_scale.apply(x)
    signals = backprop.forward(fit.layers, inputs)
    return [Response(inputs, np.ones_like(inputs)), *(Response(signal.outputs, signal.slopes) for signal in signals)]


def is_mapped(data: Data) -> bool:
    """Whether `responses` are maps."""
    return len(data.x_names) == 2


def responses(fit: Fit) -> list[Response]:
    """Across the range of one input, or on a square grid over two, row by row with the second rising.

    With more, they are on some of the data's rows, in order of the first input.
    """
    data, scale = fit.data, fit.x_scale
    if len(data.x_names) > 2:
        rows = data.inputs[:: len(data) // _CURVE_POINTS + 1]
        return dissect(fit, rows[np.argsort(rows[:, 0])])
    low, high = scale.apply(fit.x_range)
    if is_one_row(data):
        low, high = low - 1, high + 1
    axes = np.linspace(low, high, _MAP_SIDE if is_mapped(data) else _CURVE_POINTS).T
    return dissect(fit, scale.undo(np.column_stack([each.ravel() for each in np.meshgrid(*axes)])))


@np.errstate(all="ignore")
def contributions(fit: Fit, x: Floats) -> tuple[Floats, float]:
    """What each last-layer neuron adds to the first output's sum, a column each, and what the threshold adds."""
    output = fit.layers[-1]
    return dissect(fit, x)[-2].outputs * output.weights[:, 0], -float(output.thresholds[0])
