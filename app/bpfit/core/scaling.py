"""Between the data's own units and the numbers that the network sees."""

from dataclasses import dataclass

import numpy as np

from bpfit.core.arrays import Floats


@dataclass(frozen=True, eq=False)
class Scale:
    """scaled = (value − centre) / spread for each column, after log10 if `log` is set.

    A constant y has spread 0, so it comes out as that constant whatever the network gives.
    """

    centre: Floats
    spread: Floats
    log: bool = False

    @classmethod
    def none(cls, columns: int, log: bool = False) -> "Scale":
        return cls(np.zeros(columns), np.ones(columns), log)

    @classmethod
    def standard(cls, values: Floats, log: bool) -> "Scale":
        values = np.log10(values) if log else values
        # Measured from the first row and in units of the reach, so that no size of number loses digits.
        offsets = values - values[0]
        reach = np.abs(offsets).max(axis=0)
        offsets /= np.where(reach, reach, 1)
        return cls(values[0] + reach * offsets.mean(axis=0), reach * offsets.std(axis=0), log)

    @property
    def divisor(self) -> Floats:
        return np.where(self.spread, self.spread, 1.0)

    def apply(self, values: Floats) -> Floats:
        with np.errstate(all="ignore"):
            return ((np.log10(values) if self.log else values) - self.centre) / self.divisor

    def undo(self, scaled: Floats) -> Floats:
        with np.errstate(all="ignore"):
            values = scaled * self.spread + self.centre
            return 10.0**values if self.log else values
