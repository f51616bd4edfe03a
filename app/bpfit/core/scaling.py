"""Between the data's own units and the numbers that the network sees."""

import math
from dataclasses import dataclass

import numpy as np

from bpfit.core.arrays import Floats

Logs = bool | tuple[bool, ...]
"""Whether values are taken as their log10: for all the columns, or for each where they differ."""


def are_whole(values: Floats) -> bool:
    return bool((values == values.round()).all())


def spans_decades(values: Floats, ratio: float = 30) -> bool:
    """Whether a log axis is worth a try: the values are above 0, and the largest is `ratio` times the smallest."""
    return bool(0 < ratio * values.min() <= values.max())


def fills_decades(values: Floats) -> bool:
    """As `spans_decades`, unless most of those are owed to one value that is all but 0."""
    distinct = np.unique(values)
    return spans_decades(values) and (len(distinct) < 3 or bool(distinct[1] / distinct[0] < distinct[-1] / distinct[1]))


def crowds_its_low_end(values: Floats) -> bool:
    """Whether the values span a decade, and would be spread more evenly on a log axis."""
    return spans_decades(values, 10) and bool(np.median(values) < values.min() + np.ptp(values) / 4)


def logged(values: Floats, log: Logs) -> Floats:
    return np.log10(values, out=values.astype(float), where=log) if log else values


@dataclass(frozen=True, eq=False)
class Scale:
    """scaled = (value − centre) / spread for each column, after log10 where `log` says so.

    A constant y has spread 0, so it comes out as that constant whatever the network gives.
    """

    centre: Floats
    spread: Floats
    log: Logs = False

    @classmethod
    def none(cls, columns: int, log: Logs = False) -> "Scale":
        return cls(np.zeros(columns), np.ones(columns), log)

    @classmethod
    def standard(cls, values: Floats, log: Logs) -> "Scale":
        values = logged(values, log)
        # Measured from the first row and in units of the reach, so that no size of number loses digits.
        offsets = values - values[0]
        reach = np.abs(offsets).max(axis=0)
        offsets /= np.where(reach, reach, 1)
        return cls(values[0] + reach * offsets.mean(axis=0), reach * offsets.std(axis=0), log)

    @classmethod
    def within(cls, values: Floats, log: Logs, low: float, high: float, margin: float) -> "Scale":
        """For outputs that cannot leave low..high. A column that lies within two bounds is left as it is.

        Any other is fitted between them, with a `margin` of their distance at each end.
        """
        standard, values = cls.standard(values, log), logged(values, log)
        least, most = values.min(axis=0), values.max(axis=0)
        if math.isfinite(high - low):
            spread = (most - least) / (high - low) / (1 - 2 * margin)
            centre = (least + most) / 2 - spread * (low + high) / 2
            inside = (low <= least) & (most <= high)
            return cls(np.where(inside, 0.0, centre), np.where(inside, 1.0, spread), log)
        # With one bound, that comes to lie just beyond the data, but y that respects it is never predicted past it.
        spread = standard.spread
        below, above = least - spread / 2, most + spread / 2
        if math.isfinite(low):
            return cls(np.where(least >= low, np.maximum(below, low), below) - spread * low, spread, log)
        if math.isfinite(high):
            return cls(np.where(most <= high, np.minimum(above, high), above) - spread * high, spread, log)
        return standard

    @property
    def moves(self) -> bool:
        """Whether it shifts or stretches any column."""
        return bool(self.centre.any() or (self.spread != 1).any())

    @property
    def divisor(self) -> Floats:
        return np.where(self.spread, self.spread, 1.0)

    def apply(self, values: Floats) -> Floats:
        with np.errstate(all="ignore"):
            return (logged(values, self.log) - self.centre) / self.divisor

    def undo(self, scaled: Floats) -> Floats:
        with np.errstate(all="ignore"):
            values = scaled * self.spread + self.centre
            return np.where(self.log, 10.0**values, values) if self.log else values
