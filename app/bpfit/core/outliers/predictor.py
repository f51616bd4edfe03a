"""What a fit of the trusted rows expects of every row."""

from typing import NamedTuple, Protocol

from bpfit.core.arrays import Floats, Indices, Mask

SUSPICIOUS = 4.0
"""Times the usual error."""


class Expected(NamedTuple):
    """Of each row, from the trusted rows of the other set points."""

    y: Floats
    factors: Floats
    """By which the row's error is expected to exceed that of a row among close neighbours."""
    leeway: Floats
    """How far an equally plausible fit would differ."""
    least_error: float = 0.0
    """The standard error is taken to be this at least."""


class Predictor(Protocol):
    adjacent: int
    """How many rows lie right beside one."""

    def suspects(self, y: Floats, trusted: Mask, least: float) -> Mask:
        """Of the trusted rows, those that are worth a closer look. None is off by less than `least`."""

    def expected(self, y: Floats, trusted: Mask) -> Expected: ...

    def nearest(self, rows: Indices, among: Indices, count: int) -> Indices:
        """For each row, that many others."""

    def continues_the_curve(self, y: Floats, rows: Indices, trusted: Mask) -> Mask:
        """Whether each row may be on a step or a steep end."""
