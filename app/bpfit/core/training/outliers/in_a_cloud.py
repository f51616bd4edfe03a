"""Outliers among many rows of several inputs: those that a robust network misses far more than their neighbours."""

import numpy as np

from bpfit.core import prediction
from bpfit.core.arrays import Floats, Mask
from bpfit.core.scaling import Scale
from bpfit.core.settings import Settings
from bpfit.core.training import starts
from bpfit.core.training.levenberg import Levenberg
from bpfit.core.training.outliers.column import Column
from bpfit.core.training.problem import Problem

_MOST_ROWS, _MOST_WEIGHTS, _NEIGHBOURS = 2000, 300, 12
_LEAST_MISS = 0.3
"""Of the bulk's range. A small network's own misses on real data reach nearly this far."""
_FURTHEST = 10
"""In bulk ranges. Beside the loss of a row further off, all progress on the others would look like none."""
_TIMES_THE_USUAL, _TIMES_THE_NEIGHBOURS = 9, 5


def _robust_misses(x: Floats, y: Floats) -> Floats:
    step, inputs = len(x) // _MOST_ROWS + 1, x.shape[1]
    sample = x[::step].copy(), 3 * y[::step, None].clip(-_FURTHEST, _FURTHEST)
    problem = Problem(*sample, len(sample[0]), Scale.none(inputs), Scale.none(1))
    width = max(1, min(12, min(_MOST_WEIGHTS, len(x) // 4) // (inputs + 2)))
    settings = Settings.of(hidden=width, optimizer="lm", loss="absolute", weight_decay=0.1 / problem.training_rows)
    network, epochs = settings.network(inputs, 1), 30
    optimizer = Levenberg(
        network, problem, settings, starts.weights(network, problem, settings), np.empty((epochs + 1, 2))
    )
    while optimizer.epoch < epochs and not optimizer.work(epochs):
        pass
    return np.asarray(np.abs(y - prediction.outputs(network, optimizer.weights, x)[:, 0] / 3))


def find(x: Floats, column: Column) -> Mask:
    if len(x) < max(2 * _NEIGHBOURS, 3 * x.shape[1]):  # a network could go through any of so few
        return np.zeros(len(x), bool)
    misses = _robust_misses(x, column.y)
    found = misses > max(_LEAST_MISS, column.least_miss, _TIMES_THE_USUAL * np.quantile(misses, 0.7))
    witnesses = np.arange(0, len(x), len(x) // _MOST_ROWS + 1)
    places, sizes = x[witnesses], np.square(x[witnesses]).sum(axis=1)
    suspects = np.flatnonzero(found)
    for rows in np.array_split(suspects, len(suspects) // 200 + 1):
        distances = sizes - 2 * x[rows] @ places.T
        distances[witnesses == rows[:, None]] = np.inf
        nearest = witnesses[np.argpartition(distances, _NEIGHBOURS, axis=1)[:, :_NEIGHBOURS]]
        found[rows] = misses[rows] > _TIMES_THE_NEIGHBOURS * np.quantile(misses[nearest], 0.6, axis=1)
    return np.asarray(found)
