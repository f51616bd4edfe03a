"""Set points: readings that were taken at one place, although their x may differ a little.

Such readings often share an error, and say nothing of the curve between set points. So each set point counts as one
witness, and is held out as a whole.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from bpfit.core.arrays import Floats, Indices, Mask

_ROUNDING, _FINEST = 64 * np.finfo(float).eps, 1e-10
"""Values are equal if they differ by less than these shares of their size and of the range."""
_NEAR_ZERO = 0.05
"""Of the largest size. A 0 that was worked out from larger numbers has their rounding."""
_WIDTH, _SPACING = 1 / 3, 1 / 10
"""A cluster is at most the first share as wide as the gaps beside it, and its own gaps average at most the second."""
_WIDTH_OF_A_LEVEL = 1 / 20
"""With several inputs y cannot tell a set point from a crowd of different cases, so clusters must be this narrow."""
_FEWEST_CLUSTERS = 3
MOST_BINS = 2100
_LEAST_TREND, _TIMES_THE_NOISE = 0.02, 4
"""y follows x within a cluster only if its standard deviation there exceeds this share of its range, and this many
times the noise."""


def _runs(joined: Mask) -> Indices:
    """Two rows: the first and the last value of each run of gaps that are joined."""
    return np.flatnonzero(np.diff(joined, prepend=False, append=False)).reshape(-1, 2).T


def _gaps_within(runs: Indices, values: int) -> Mask:
    first, last = runs
    return np.asarray(np.cumsum(np.bincount(first, minlength=values) - np.bincount(last, minlength=values))[:-1] > 0)


def _relative_widths(x: Floats, runs: Indices) -> Floats:
    """Of each run, over the narrower of the gaps on its sides."""
    first, last = runs
    before = np.where(first > 0, x[first] - x[first - 1], np.inf)
    after = np.where(last < len(x) - 1, x[(last + 1) % len(x)] - x[last], np.inf)
    room = np.minimum(before, after)
    return np.where(room < np.inf, (x[last] - x[first]) / room, np.inf)


def _totals(values: Floats | Mask, first: Indices, stop: Indices) -> Floats:
    sums = np.append(0.0, np.cumsum(values))
    return np.asarray(sums[stop] - sums[first])


def _clusters(x: Floats, ties: Mask, width: float) -> Indices:
    """The runs of close values, at any scale, that stand apart from their neighbours."""
    scales = np.where(ties, 0, np.frexp(np.diff(x))[1] + 1100).astype(np.int16)
    found = [np.empty((2, 0), np.intp)]
    for scale in np.flatnonzero(np.bincount(scales[~ties])):
        runs = _runs(scales <= scale)
        found.append(runs[:, _relative_widths(x, runs) <= width])
    runs = np.hstack(found)
    return runs[:, _relative_widths(x, runs) <= _SPACING * _totals(~ties, *runs)]


def _follows_x(y: Floats, runs: Indices) -> Mask:
    """Whether y runs smoothly through each run, by more than noise: neighbours then differ less than any two rows."""
    (first, last), steps, y = runs, np.diff(y), y - y.mean()
    within = _gaps_within(runs, len(y))
    bends = np.diff(steps)[within[1:] & within[:-1]] / np.sqrt(3)  # sized like the steps, but free of the slope
    noise = float(np.median(np.abs(bends if len(bends) else steps[within])))
    sizes, least = last + 1 - first, max(_LEAST_TREND * float(np.ptp(y)), _TIMES_THE_NOISE * noise)
    squares = _totals(y * y, first, last + 1) - _totals(y, first, last + 1) ** 2 / sizes
    return np.asarray(squares > np.maximum(_totals(steps * steps, first, last), sizes * least**2))


def _are_by_design(ties: Mask, joined: Mask, fewest: int) -> bool:
    """A few values lie close together by chance, or at the low end of a geometric series. Set points hold most."""
    first, last = _runs(joined[~ties])
    return bool(len(first) >= fewest and 2 * (last + 1 - first).sum() > np.count_nonzero(~ties))


def _joined(x: Floats, y: Floats | None) -> Mask:
    """For each gap between values in order, whether it lies within a set point."""
    sizes = np.maximum(np.abs(x[1:]), np.abs(x[:-1])).clip(_NEAR_ZERO * np.abs(x[[0, -1]]).max())
    ties: Mask = np.diff(x) <= np.minimum(_ROUNDING * sizes, _FINEST * (x[-1] - x[0]))
    if y is None:
        runs, fewest = _clusters(x, ties, _WIDTH_OF_A_LEVEL), 2
    else:
        runs = _clusters(x, ties, _WIDTH)
        runs = runs[:, ~_follows_x(y, runs)] if runs.size else runs
        # Where y was set and x was read, y names the set points, so their x may scatter more widely.
        equal = _runs(ties | (np.diff(y) == 0))
        runs = np.hstack([runs, equal[:, _relative_widths(x, equal) < 1]])
        fewest = min(_FEWEST_CLUSTERS, int(np.count_nonzero(np.diff(y))) + 1)
    joined = ties | _gaps_within(runs, len(x))
    return joined if _are_by_design(ties, joined, fewest) else ties


def levels(x: Floats, y: Floats | None = None) -> Indices:
    """For each value of one input, the rank of its set point."""
    order, ranks = np.argsort(x, kind="stable"), np.zeros(len(x), np.intp)
    if len(x) > 1:
        ranks[order[1:]] = np.cumsum(~_joined(x[order], None if y is None else y[order] / (np.ptp(y) or 1)))
    return ranks


def places(x: Floats) -> Floats:
    """The mean of each level of one of several inputs."""
    return means_by(levels(x), x[:, None])[:, 0]


def ranks_of_rows(table: Floats | Indices) -> Indices:
    """For each row, its rank among the different rows."""
    order, ranks = np.lexsort(table.T[::-1]), np.zeros(len(table), np.intp)
    ranks[order[1:]] = np.cumsum(np.diff(table[order], axis=0).any(axis=1))
    return ranks


def numbered(x: Floats, y: Floats) -> Indices:
    """For each row, the number of its set point. They count from 0, in order of x."""
    if x.shape[1] == 1:
        return levels(x[:, 0], y[:, 0])
    ranks = np.zeros(len(x), np.intp)
    for column in x.T:
        ranks = ranks_of_rows(np.column_stack([ranks, levels(column)]))
        if ranks.max(initial=0) == len(x) - 1:  # every row is told apart already
            break
    return ranks


def bins(x: Floats, y: Floats, most: int) -> Indices:
    """For each point along a curve, its bin. Bins are short where y is steep, and none spans a gap or a jump."""
    x_steps, y_steps = np.diff(x), np.abs(np.diff(y, axis=0)).sum(axis=1)
    strides = 1 / len(x) + x_steps / x_steps.sum() + y_steps / (y_steps.sum() or 1)
    # The length for which there are `most` bins, when no stride counts as more than one bin.
    length = (np.cumsum(np.sort(strides))[1 - most :] / np.arange(1, most)).min()
    marks = np.floor(np.cumsum(np.minimum(strides / length, 1)) + 0.5)
    return np.append(0, np.cumsum(np.diff(marks, prepend=0) > 0))


def means_by(groups: Indices, table: Floats, weights: Floats | None = None) -> Floats:
    totals = [np.bincount(groups, column if weights is None else weights * column) for column in table.T]
    return np.asarray(np.column_stack(totals) / np.bincount(groups, weights)[:, None])


@dataclass(frozen=True, eq=False)
class SetPoints:
    """Of some rows of a table. They are found on first use, since most training does without."""

    x: Floats
    y: Floats
    rows: Indices

    @cached_property
    def numbers(self) -> Indices:
        return numbered(self.x[self.rows], self.y[self.rows])

    @cached_property
    def binned(self) -> Indices:
        """As `numbers`, but with neighbours along one input merged, so that there are no more than MOST_BINS."""
        numbers = self.numbers
        if self.x.shape[1] > 1 or numbers.max() < MOST_BINS:
            return numbers
        x, y = (means_by(numbers, values[self.rows]) for values in (self.x, self.y))
        return bins(x[:, 0], y, MOST_BINS)[numbers]
