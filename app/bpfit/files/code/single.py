"""What single precision costs: the generated C, followed step by step in float32."""

from typing import Any

import numpy as np

from bpfit.core.arrays import Floats
from bpfit.core.fit import Fit
from bpfit.core.formula import kinds
from bpfit.core.formula.calculus import evaluate_single
from bpfit.files.code.facts import probes

LIMIT = 1e-4
"""Of y's range."""


@np.errstate(all="ignore")
def float_errors(fit: Fit) -> Floats:
    """Each output's largest error on a dense grid; infinite if float overflows."""
    x, single = probes(fit, 4001), np.float32
    signal: Any = np.log10(single(x)) if fit.x_scale.log else single(x)
    signal = (signal - single(fit.x_scale.centre)) / single(fit.x_scale.divisor)
    matrices = fit.network.matrices(fit.weights)
    for matrix, activation in zip(matrices, [*fit.network.activations, "identity"], strict=True):
        weights = matrix.astype(single)
        sums = np.tile(-weights[-1], (len(x), 1))
        for inputs, row in zip(signal.T, weights, strict=False):
            sums += inputs[:, None] * row
        signal = evaluate_single(kinds.activation(activation), sums)
    y = signal * single(fit.y_scale.spread) + single(fit.y_scale.centre)
    errors = np.abs((single(10) ** y if fit.y_scale.log else y) - fit.respond(x)).max(axis=0)
    overflows = not np.isfinite(single(np.concatenate([fit.weights, fit.x_scale.spread]))).all()
    return np.where(np.isnan(errors) | overflows, np.inf, errors)


def y_ranges(fit: Fit) -> Floats:
    """For a constant, its size stands in."""
    low, high = fit.data.y_range
    return np.where(high > low, high - low, np.where(high, np.abs(high), 1))
