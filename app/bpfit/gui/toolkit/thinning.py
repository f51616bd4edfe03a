"""A loss curve with few enough points to draw."""

import numpy as np

from bpfit.core.arrays import Floats

_BINS = 400


def thinned(losses: Floats) -> tuple[Floats, Floats]:
    """Epochs from 1 and their losses, for a logarithmic epoch axis. Each bin keeps its lowest and highest."""
    if len(losses) <= 2 * _BINS:
        return np.arange(1.0, len(losses)), losses[1:]
    starts = np.unique(np.geomspace(1, len(losses) - 1, _BINS).round().astype(int))
    extremes = np.column_stack([np.fmax.reduceat(losses, starts), np.fmin.reduceat(losses, starts)])
    return np.repeat(starts, 2).astype(float), extremes.ravel()
