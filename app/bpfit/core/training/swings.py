"""How far a curve may swing between two set points, given what the set points around them show."""

import numpy as np

from bpfit.core.arrays import Floats

_PEAK = 0.9
"""A peak within a gap may be this share of the gap's width times the gentler flank's slope high: over three times a
parabola's."""
_SLACK, _VISIBLE = 0.02, 1e-3
"""Any swing is allowed up to the first share of the largest rise nearby, plus the second of y's spread."""


def excess(x: Floats, y: Floats, knots: Floats, noise: float = 0.0) -> Floats:
    """For each gap between the knots: how many times as far as is allowed the curve (x, y) goes beyond its ends.

    x is in order, and includes the knots. A swing needs a flank on both sides, so there is none beside a step.
    """
    heights, widths = np.interp(knots, x, y), np.diff(knots)
    slopes = np.pad(np.diff(heights) / widths, 1, "reflect", reflect_type="odd")
    before, after = slopes[:-2], slopes[2:]
    slack = _SLACK * widths * np.abs([before, slopes[1:-1], after]).max(axis=0) + _VISIBLE + noise
    starts, inside = np.searchsorted(x, knots[:-1]), y[: np.searchsorted(x, knots[-1]) + 1]
    above = np.maximum.reduceat(inside, starts) - np.maximum(heights[:-1], heights[1:])
    below = np.minimum(heights[:-1], heights[1:]) - np.minimum.reduceat(inside, starts)
    peak, trough = (_PEAK * widths * np.minimum(sign * before, -sign * after).clip(0) for sign in (1, -1))
    return np.asarray(np.maximum(above / (peak + slack), below / (trough + slack)))
