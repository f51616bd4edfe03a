"""How far the errors of sound rows reach."""

import math

import numpy as np

from bpfit.core.arrays import Floats

LEAST_DEVIATIONS = 6.0
_FEW_ROWS = 10
"""So few show their own standard deviation so poorly that the least number of deviations is doubled."""
_ODDS = 300
"""A blunder lies beyond where one data set in this many has a sound row."""
_TIMES_THE_LARGEST = 3
"""A few errors show their tail only roughly, so it is never taken to reach further than this."""
_SHARE, _FEWEST = 0.1, 10
"""The tail is this share of the errors, or this many."""


def end_of_the_tail(sizes: Floats, rows: int) -> float:
    """In standard deviations, from the sizes of sound errors. Their cube roots are taken to fall off exponentially,
    which allows for skewed data. The largest is passed over, in case it is a blunder that was missed."""
    roots = np.sort(np.cbrt(sizes))[: max(len(sizes) - 1, 1)]
    share = min(max(_SHARE, _FEWEST / len(roots)), 0.5)
    start = float(np.quantile(roots, 1 - share))
    mean_excess = float(np.mean((roots - start).clip(0))) / share
    end = (start + mean_excess * math.log(_ODDS * rows * share)) ** 3
    return max(min(end, _TIMES_THE_LARGEST * float(sizes.max())), LEAST_DEVIATIONS * (1 + _FEW_ROWS / rows))
