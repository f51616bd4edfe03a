"""What single precision costs: the generated C, followed step by step in float32."""

from typing import Any

import numpy as np

from bpfit.core.arrays import Floats
from bpfit.core.fit import Fit
from bpfit.core.formula import kinds
from bpfit.core.formula.calculus import evaluate_single
from bpfit.files.code.about import probes

LIMIT = 1e-4
"""Of y's range."""


@np.errstate(all="ignore")
def float_errors(fit: Fit) -> Floats:
    """Each output's largest error on a dense grid; infinite if float overflows."""
    x, single = probes(fit, 4001), np.float32
    signal: Any = np.where(fit.x_scale.log, np.log10(single(x)), single(x))
    signal = (signal - single(fit.x_scale.centre)) / single(fit.x_scale.divisor)
    for layer in fit.layers:
        sums = np.tile(-layer.thresholds.astype(single), (len(x), 1))
        for inputs, weights in zip(signal.T, layer.weights.astype(single), strict=True):
            sums += inputs[:, None] * weights
        signal = evaluate_single(kinds.activation(layer.activation), sums)
    y = signal * single(fit.y_scale.spread) + single(fit.y_scale.centre)
    errors = np.abs((single(10) ** y if fit.y_scale.log else y) - fit.respond(x)).max(axis=0)
    overflows = not np.isfinite(single(np.concatenate([fit.weights, fit.x_scale.spread]))).all()
    return np.where(np.isnan(errors) | overflows, np.inf, errors)


def y_ranges(fit: Fit) -> Floats:
    """For a constant, its size stands in."""
    low, high = fit.y_range
    return np.where(high > low, high - low, np.where(high, np.abs(high), 1))
