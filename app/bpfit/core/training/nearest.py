"""Least squares under inequalities."""

import numpy as np
from scipy.optimize import isotonic_regression, nnls

from bpfit.core.arrays import Floats


def shortest_step(rows: Floats, least: Floats) -> Floats | None:
    """The shortest z for which rows @ z ≥ least, or None if there is none (Lawson and Hanson, 1974)."""
    sizes = np.linalg.norm(rows, axis=1).clip(1e-300)
    if (unit := float((least / sizes).max(initial=0))) == 0:
        return np.zeros(rows.shape[1])
    extended = np.column_stack([rows, least / unit])
    extended /= np.linalg.norm(extended, axis=1, keepdims=True).clip(1e-300)
    target = np.append(np.zeros(rows.shape[1]), 1)
    try:
        left = target - nnls(extended.T, target)[0] @ extended
    except RuntimeError:  # rounding has kept it from settling
        return None
    return -unit * left[:-1] / left[-1] if left[-1] > 1e-14 else None


def isotonic(y: Floats, shares: Floats) -> Floats:
    """The nearest values that never fall."""
    return np.asarray(isotonic_regression(y, weights=shares).x)
