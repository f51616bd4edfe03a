"""A few rows that stand in for big data while Best fit searches."""

import numpy as np

from bpfit.core.data import Data

ROWS = 2000


def stand_in(data: Data) -> Data:
    if len(data) <= ROWS:
        return data
    if len(data.x_names) > 1:
        chosen = np.random.default_rng(0).choice(len(data), ROWS, replace=False)
        rows = np.union1d(chosen, [*data.inputs.argmin(axis=0), *data.inputs.argmax(axis=0)])
        return Data.of(data.x[rows], data.y[rows])
    order = np.argsort(data.inputs[:, 0], kind="stable")
    x, y = data.inputs[order], data.outputs[order]
    steps = (np.abs(np.diff(y, axis=0)) / np.maximum(np.ptp(y, axis=0), 1e-300)).max(axis=1)
    if np.median(steps) < 5e-3 and steps.sum() < 100:
        # Clean data keeps real rows, more of them where the curve is steep.
        way = np.append(0, np.cumsum(steps / max(steps.sum(), 1e-300) + 1 / len(steps)))
        rows = np.union1d(np.searchsorted(way, np.linspace(0, way[-1], ROWS, endpoint=False)), [len(x) - 1])
        return Data.of(x[rows], y[rows])
    # In noisy data, means of neighbouring rows keep the detail that only all the rows together show.
    starts = np.arange(ROWS) * len(data) // ROWS
    counts = np.diff(starts, append=len(data))[:, None]
    return Data.of(np.add.reduceat(x, starts) / counts, np.add.reduceat(y, starts) / counts)
