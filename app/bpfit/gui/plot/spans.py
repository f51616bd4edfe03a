"""Which part of the plane is shown.

Qt's transforms and SVG lose the digits of a value like 1.7e9, and fail on 1e-200. So pyqtgraph never sees the values:
it gets each as a share of a span, 0 at the low end and 1 at the high end, worked out here in double precision.
"""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

_FINEST = 1e-12
"""The narrowest span, relative to its ends, in which doubles still tell one pixel from the next."""
_TINIEST = 1e-290


@dataclass(frozen=True)
class Span:
    """One axis. `low` and `high` are positions along it, which are log10 of the values if `log` is set."""

    low: float
    high: float
    log: bool = False

    @classmethod
    def around(cls, lowest: float, highest: float, log: bool, margin: float) -> "Span":
        low, high = (math.log10(lowest), math.log10(highest)) if log else (float(lowest), float(highest))
        if high > low:
            room = max(margin * (high - low), _FINEST * abs(high), _TINIEST)
        else:
            room = max(0.1 * abs(high), _TINIEST) if high else 1
        return cls(low - room, high + room, log)

    @property
    def finest_share(self) -> float:
        """The narrowest part of it that can be shown."""
        reach = max(abs(self.low), abs(self.high), 10 if self.log else 0)
        return min(max(_FINEST * reach, _TINIEST) / (self.high - self.low), 1)

    @np.errstate(all="ignore")
    def share(self, values: Any) -> Any:
        return ((np.log10(values) if self.log else values) - self.low) / (self.high - self.low)

    def position(self, shares: Any) -> Any:
        return self.low + shares * (self.high - self.low)

    def value(self, shares: Any) -> Any:
        positions = self.position(shares)
        return 10.0 ** np.clip(positions, -300, 300) if self.log else positions

    def part(self, start: float, stop: float) -> "Span":
        """Between two shares of this span."""
        return Span(self.position(start), self.position(stop), self.log)


@dataclass(frozen=True)
class View:
    x: Span
    y: Span
    classic: bool = False
    """The original's look: lines through the origin, and no grid."""


CLASSIC = View(Span(-500 / 75, 500 / 75), Span(-400 / 200, 400 / 200), classic=True)
"""It spans a whole plot of 1000 × 800, margins and all, which puts (x, y) at the pixel (500 + 75·x, 400 − 200·y)."""
