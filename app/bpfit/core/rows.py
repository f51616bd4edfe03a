"""What each row of the data is for, and how much it counts."""

import enum
import re
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from bpfit.core import set_points
from bpfit.core.arrays import Floats, Indices
from bpfit.core.options import real
from bpfit.i18n import N_

_FEWEST_ROWS = 3
"""On each side of a holdout. With fewer, validation is off."""


def read_share(value: Any) -> float:
    """Of the rows, such as 0.15 or "15%"."""
    share = re.sub(r"^([\d.]+) *[%％]$", r"\1/100", value.strip()) if isinstance(value, str) else value
    return float(real(N_("a number from 0 to 0.9"), lambda share: 0 <= share <= 0.9)(share))


class Role(enum.IntEnum):
    TRAINING = 0
    HELD_OUT = 1
    """Watched during training, but not learnt from."""
    TEST = 2
    """Only scored."""
    LEFT_OUT = 3
    """Only shown."""


@dataclass(frozen=True, eq=False)
class Rows:
    roles: NDArray[np.uint8]
    weights: Floats | None = None
    """What each row's loss is multiplied by; None if all count alike."""

    @classmethod
    def all_training(cls, count: int) -> "Rows":
        return cls(np.zeros(count, np.uint8))

    def having(self, role: Role) -> Indices:
        return np.flatnonzero(self.roles == role.value)

    def count(self, role: Role) -> int:
        return int(np.count_nonzero(self.roles == role.value))

    @cached_property
    def training(self) -> Indices:
        return self.having(Role.TRAINING)

    @cached_property
    def held_out(self) -> Indices:
        return self.having(Role.HELD_OUT)

    @cached_property
    def test(self) -> Indices:
        return self.having(Role.TEST)

    def taken(self, rows: Indices) -> "Rows":
        return Rows(self.roles[rows], None if self.weights is None else self.weights[rows])

    def marked(self, rows: Indices, role: Role) -> "Rows":
        if not len(rows):
            return self
        roles = self.roles.copy()
        roles[rows] = role
        return replace(self, roles=roles)

    def setting_aside(
        self, share: float, role: Role, x: Floats, y: Floats, out_of: int | None = None, whole_set_points: bool = True
    ) -> "Rows":
        """With about that share of the training rows, or of `out_of` rows, given that role.

        The seed plays no part, so that runs are compared on the same rows. The ends of the first input's range
        always train: validation is about filling gaps, not about extrapolating.
        """
        if not share:
            return self
        rows = self.training
        count = round(share * (out_of or len(rows)))
        if min(count, len(rows) - count) < _FEWEST_ROWS:
            return self
        numbers = set_points.numbered(x[rows], y[rows]) if whole_set_points else np.arange(len(rows))
        sizes, firsts = np.bincount(numbers), np.unique(numbers, return_index=True)[1]
        inner = np.argsort(firsts)
        inner = inner[~np.isin(inner, numbers[[x[rows, 0].argmin(), x[rows, 0].argmax()]])]
        # RandomState's stream is frozen, so the split is the same under any later numpy.
        shuffled = np.random.RandomState(0).permutation(inner)
        totals = np.cumsum(sizes[shuffled])
        chosen = rows[np.isin(numbers, shuffled[: max(np.searchsorted(totals - sizes[shuffled] / 2, count), 1)])]
        return self.marked(chosen, role) if min(len(chosen), len(rows) - len(chosen)) >= _FEWEST_ROWS else self


class Split(NamedTuple):
    """The rows that a saved fit set aside. It keeps them, however rows are set aside later."""

    test: Indices
    """Those of a test share."""
    holdout: float
    held_out: Indices
