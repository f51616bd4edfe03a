"""What each neuron does across the data."""

from dataclasses import dataclass

import numpy as np

from bpfit.core import backprop
from bpfit.core.arrays import Floats, Mask
from bpfit.core.fit import Fit

_NO_SLOPE, _LITTLE_SLOPE = 1e-6, 0.02
"""Leaky ReLU's 0.01 is little, but it is a slope."""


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


@np.errstate(all="ignore")
def contributions(fit: Fit, x: Floats) -> tuple[Floats, float]:
    """What each last-layer neuron adds to the first output's sum, a column each, and what the threshold adds."""
    output = fit.layers[-1]
    return dissect(fit, x)[-2].outputs * output.weights[:, 0], -float(output.thresholds[0])
