"""Undo and redo."""

from dataclasses import dataclass, field, replace

import numpy as np

from bpfit.core.data import Data
from bpfit.core.fit import Fit
from bpfit.core.settings import Settings

_MOST_STEPS = 200
_FEWEST_STEPS = 10
_MOST_NUMBERS = 25_000_000
"""Of data that only the history holds. Beyond it, fewer steps are kept."""


class Origin:
    """Stays the same while points are edited, and changes when other data takes their place."""


@dataclass(frozen=True, eq=False)
class Setup:
    """All that the user has chosen."""

    data: Data
    settings: Settings
    stored: Fit | None = None
    """A fit from a file, which is shown as it is until something changes."""
    origin: Origin = field(default_factory=Origin)
    chosen: Fit | None = None
    """Best fit's latest, whose claims hold for any fit with the same data and weights."""

    def with_verdict(self, fit: Fit) -> Fit:
        chosen = self.chosen
        if chosen and chosen.data is fit.data and np.array_equal(chosen.weights, fit.weights):
            return replace(fit, verdict=chosen.verdict, unseen_rmse=chosen.unseen_rmse)
        return fit


class History:
    def __init__(self, first: Setup) -> None:
        self.now = first
        self._past: list[Setup] = []
        self._future: list[Setup] = []
        self._gesture: object = None

    @property
    def can_undo(self) -> bool:
        return bool(self._past)

    @property
    def can_redo(self) -> bool:
        return bool(self._future)

    def record(self, setup: Setup, gesture: object = None) -> None:
        """Changes that share a `gesture`, such as one drag, are undone together."""
        if gesture is None or gesture is not self._gesture:
            self._past.append(self.now)
        self.now, self._gesture, self._future = setup, gesture, []
        del self._past[:-_MOST_STEPS]
        while len(self._past) > _FEWEST_STEPS and self._numbers_held() > _MOST_NUMBERS:
            del self._past[0]

    def _numbers_held(self) -> int:
        return sum(data.x.size + data.y.size for data in {setup.data for setup in self._past} - {self.now.data})

    def undo(self) -> None:
        self._move(self._past, self._future)

    def redo(self) -> None:
        self._move(self._future, self._past)

    def _move(self, source: list[Setup], destination: list[Setup]) -> None:
        if source:
            destination.append(self.now)
            self.now, self._gesture = source.pop(), None
