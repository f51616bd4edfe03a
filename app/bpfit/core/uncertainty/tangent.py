"""A network as a linear model in its weights, near those that it has: the delta method, with MacKay's (1992) prior."""

from dataclasses import replace

import numpy as np

from bpfit.core import backprop
from bpfit.core.arrays import Floats
from bpfit.core.backprop import Layer
from bpfit.core.fit import Fit
from bpfit.core.network import flattened
from bpfit.core.slopes import by_weights

_FINEST = 1e-15
"""Directions that the rows pin down less than this, beside the firmest, are lost in rounding."""


def _decay(eigenvalues: Floats, misfit: float, rows: int, size: float) -> float:
    """The noise's variance over the weights' variance, each judged by what the rows determine."""
    decay = least = _FINEST * float(eigenvalues[-1])
    for _ in range(8):
        determined = float(np.sum(eigenvalues / (eigenvalues + decay)))
        decay = max(misfit / max(rows - determined, 1) * determined / size, least)
    return decay


class Tangent:
    """For one output. Variances are multiples of that of a row of weight 1."""

    def __init__(self, layers: list[Layer], output: int, x: Floats, y: Floats, weights: Floats) -> None:
        self._layers, self._output, roots = layers, output, np.sqrt(weights)
        predicted, slopes = by_weights(layers, x, output)
        errors, slopes = (y - predicted) * roots, slopes * roots[:, None]
        eigenvalues, directions = np.linalg.eigh(slopes.T @ slopes)
        eigenvalues, own = eigenvalues.clip(0), flattened(layers)
        is_linear = len(layers) == 1
        size = max(float(own @ own), 1e-30)
        decay = _FINEST * eigenvalues[-1] if is_linear else _decay(eigenvalues, float(errors @ errors), len(x), size)
        self._axes = directions / np.sqrt(eigenvalues + decay)
        self._prior = decay / (eigenvalues + decay)
        self._rows = slopes @ self._axes
        self.leverages = np.einsum("ij,ij->i", self._rows, self._rows)
        """How far the prediction at each row moves when its own y moves by 1."""
        self._step = self._rows.T @ errors
        """To the least squares, along the axes. It is about 0 where training has got there."""
        self.errors = errors
        """Weighted."""
        self._spread: Floats | None = None

    def allow_for(self, variances: Floats) -> None:
        """Where the rows' weighted errors differ in variance (White, 1980)."""
        self._spread = (self._rows * variances[:, None]).T @ self._rows + np.diag(self._prior * variances.mean())

    def at(self, x: Floats) -> Floats:
        """Three rows: the prediction, its variance, and how far it is from that of the least squares."""
        predicted, slopes = by_weights(self._layers, x, self._output)
        along = slopes @ self._axes
        variance = np.einsum("ij,ij->i", along if self._spread is None else along @ self._spread, along)
        return np.array([predicted, variance, along @ self._step])


def members(fit: Fit, x: Floats) -> list[list[Layer]]:
    """The networks of a committee, or the one network."""
    if not fit.settings.uses("committee"):
        return [fit.layers]
    shapes, (*hidden, output) = fit.network.members(fit.settings.committee), fit.layers
    starts, networks = np.zeros(len(hidden), int), []
    for shape in shapes:
        layers, inputs = [], slice(None)
        for layer, start, width in zip(hidden, starts, shape.widths[1:-1], strict=True):
            neurons = slice(start, start + width)
            layers.append(Layer(layer.weights[inputs, neurons], layer.thresholds[neurons], layer.activation))
            inputs = neurons
        networks.append([*layers, Layer(len(shapes) * output.weights[inputs], output.thresholds, output.activation)])
        starts += shape.widths[1:-1]
    # Only the mean of their output thresholds is kept. Each gets the one that levels it with the others.
    levels = np.array([backprop.forward(layers, x)[-1].sums.mean(axis=0) for layers in networks])
    for layers, excess in zip(networks, levels - levels.mean(axis=0), strict=True):
        layers[-1] = replace(layers[-1], thresholds=output.thresholds + excess)
    return networks
