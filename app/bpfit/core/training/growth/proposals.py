"""Where new neurons might help: a quick look at the errors, at every place and scale."""

import math

import numpy as np

from bpfit.core.arrays import Floats, Indices
from bpfit.core.training.means import Means

_FEWEST_ROWS_PER_PERIOD = 3
_STEP_SHARPNESS = (4.0, 30.0)
"""A step is tried as gentle as its window, and far sharper."""


def _strongest(scores: Floats, starts: Indices, stops: Indices, count: int) -> list[int]:
    """The best windows, without those that are much the same as a better one."""
    chosen, middles, widths = [], (starts + stops) / 2, stops - starts
    for _ in range(count):
        best = int(scores.argmax())
        if scores[best] <= 0:
            break
        chosen.append(best)
        width = widths[best]
        scores = scores * (
            (np.abs(middles - middles[best]) > width / 2) | (widths > 2.5 * width) | (widths < width / 2.5)
        )
    return chosen


class Proposer:
    """Each proposal is an array with a column per neuron: the first two rows of a `Neurons.table`."""

    def __init__(self, rows: Means) -> None:
        self._x, self._weights, count = rows.x[:, 0], rows.weights, len(rows)
        self._edges = np.concatenate([self._x[:1], (self._x[1:] + self._x[:-1]) / 2, self._x[-1:]])
        self._masses = np.append(0, np.cumsum(rows.weights))
        halves = np.unique(np.geomspace(1, count, 2 * count.bit_length()).round().astype(np.intp))
        middles = [np.arange(1, count, max(half // 2, 1)) for half in halves]
        reach = np.repeat(halves, [len(each) for each in middles])
        self._middles = np.concatenate(middles)
        self._starts, self._stops = np.maximum(self._middles - reach, 0), np.minimum(self._middles + reach, count)

    def propose(self, activation: str, errors: Floats, count: int) -> list[Floats]:
        if activation == "sin":
            return self._waves(errors, count)
        sums = np.append(0, np.cumsum(self._weights * errors))
        if activation == "gaussian":
            bumps = self._bumps(sums, 2 * count) + self._ends()
            return [np.array([[math.log(1.6 / width)], [middle]]) for middle, width in bumps]
        proposals = [np.array([[math.log(steepness)], [middle]]) for middle, steepness in self._steps(sums, count)]
        for middle, width in self._bumps(sums, count):  # a rise and then a fall
            proposals.append(np.array([[math.log(5 / width)] * 2, [middle - width / 2, middle + width / 2]]))
        return proposals

    def _bumps(self, sums: Floats, count: int) -> list[tuple[float, float]]:
        """The middle and width of runs of errors with one sign."""
        starts, stops = self._starts, self._stops
        scores = (sums[stops] - sums[starts]) ** 2 / (self._masses[stops] - self._masses[starts])
        ends = [self._edges[[starts[at], stops[at]]] for at in _strongest(scores, starts, stops, count)]
        return [((left + right) / 2, right - left) for left, right in ends]

    def _ends(self) -> list[tuple[float, float]]:
        """Bumps on the outermost rows. Other neurons lean to take up errors there, which hides them."""
        x, inside = self._x, max(2, len(self._x) // 50)
        return [(x[0], x[inside] - x[0]), (x[-1], x[-1] - x[-1 - inside])]

    def _steps(self, sums: Floats, count: int) -> list[tuple[float, float]]:
        """The place and steepness of differences between the errors on two sides: Haar wavelets."""
        starts, middles, stops, masses = self._starts, self._middles, self._stops, self._masses
        left, right = masses[middles] - masses[starts], masses[stops] - masses[middles]
        jumps = (sums[stops] - sums[middles]) / right - (sums[middles] - sums[starts]) / left
        steps = []
        for at in _strongest(jumps**2 * left * right / (left + right), starts, stops, count):
            middle, width = middles[at], self._edges[stops[at]] - self._edges[starts[at]]
            sharpest = 6 / (self._x[middle] - self._x[middle - 1])
            for steepness in sorted({min(2 * sharpness / width, sharpest) for sharpness in _STEP_SHARPNESS}):
                steps.append((self._edges[middle], steepness))
        return steps

    def _waves(self, errors: Floats, count: int) -> list[Floats]:
        """The peaks of the errors' spectrum, on a grid fine enough for uneven rows."""
        x, places = self._x, 4 * len(self._x)
        spacing, length = (x[-1] - x[0]) / (places - 1), 1 << (4 * places).bit_length()
        spectrum = np.fft.rfft(np.bincount(((x - x[0]) / spacing).round().astype(int), self._weights * errors), length)
        strength = np.abs(spectrum[: length // (4 * _FEWEST_ROWS_PER_PERIOD) + 2])
        peaks = 1 + np.flatnonzero((strength[1:-1] > strength[:-2]) & (strength[1:-1] >= strength[2:]))
        slow = length // (3 * places)  # a third of a period, to follow a trend
        waves = []
        for peak in [*peaks[np.argsort(-strength[peaks])[:count]], slow]:
            frequency = 2 * math.pi * peak / (length * spacing)
            waves.append(np.array([[frequency], [frequency * x[0] - np.angle(spectrum[peak]) - math.pi / 2]]))
        return waves
