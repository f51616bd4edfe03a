"""Which candidates Best fit tries, and when it stops.

Effort is counted in arithmetic, not by the clock, so the choice is the same on a busy machine.
"""

from collections.abc import Callable, Iterable
from itertools import product

import numpy as np

from bpfit.core.best_fit.choice import Choice
from bpfit.core.best_fit.stand_in import stand_in
from bpfit.core.best_fit.tolerance import Tolerance
from bpfit.core.best_fit.trial import Trial, attempt
from bpfit.core.data import Data
from bpfit.core.network import weight_count
from bpfit.core.settings import MAX_LM_WEIGHTS, Settings
from bpfit.core.training.parallel import as_finished

_BUDGET = 0.55
"""Seconds of one core, by `cost`, for a thousand rows. It stretches while the curve visibly misses the data."""
_WIDTHS = (0, 1, 2, 3, 4, 6, 8, 11, 16, 23, 32, 45, 64, 90, 128, 180)
_WIDTHS_FOR_TOLERANCE = (*range(13), 14, 16, 19, 23, 27, 32, 38, 45, 54, 64, 90, 128)
_DECADES = 30
"""A log axis is tried where the largest value is this many times the smallest."""
_EXACT = 3e-5
"""An error below this share of y's spread is not worth more neurons."""
_VISIBLE = 0.01
"""A pattern in the errors above this share of y's spread is worth a longer search."""

Axes = tuple[bool, bool]


class _Search:
    def __init__(self, data: Data, tolerance: Tolerance | None, progress: Callable[[float], None]) -> None:
        self.data, self.tolerance, self._progress = data, tolerance, progress
        self.sample = stand_in(data)
        self.trials: list[Trial] = []
        self.spent, self._shown = 0.0, 0.0
        self.budget = _BUDGET * (8 if tolerance else 1) * max(1, len(self.sample) / 1000)
        self.epochs = 300 if tolerance or len(data) <= 200 else 100

    def cost(self, data: Data, width: int, epochs: int) -> float:
        """Roughly, in seconds on one core."""
        size = self._size(width)
        return epochs * 1e-9 * (8e4 + data.y.size * (25 + size + size**2 / 70) + size**3 / 25)

    def _size(self, width: int) -> int:
        return weight_count([len(self.data.x_names), *[width] * bool(width), len(self.data.y_names)])

    def settings(self, axes: Axes, width: int, seed: int) -> Settings:
        return Settings.of(
            hidden=[width] * bool(width), optimizer="lm", epochs=self.epochs,
            log_x=axes[0], log_y=axes[1], seed=seed,
        )  # fmt: skip

    def run(self, data: Data, candidates: Iterable[Settings]) -> list[Trial]:
        jobs = sorted(candidates, key=lambda settings: -sum(settings.hidden))
        ahead = sum(self.cost(self.data, sum(job.hidden), job.epochs) for job in jobs) if data is not self.sample else 0

        def pulse() -> None:
            # The end is not known in advance, so the bar slows down as it nears each stage's own.
            self._shown += (1 - self._shown) * 0.06 / max(ahead, 2 * self.budget, 2 * self.spent)
            self._progress(self._shown)

        found = dict(as_finished(lambda job, check: attempt(data, job, self.tolerance, check), jobs, pulse))
        trials = [found[index] for index in range(len(jobs))]
        self.spent += sum(self.cost(data, trial.width, trial.fit.epoch + 3) for trial in trials)
        return trials

    def rank(self, trial: Trial) -> tuple[float, float]:
        if not self.tolerance:
            return 0, trial.score
        return trial.width if trial.largest <= self.tolerance.limit else np.inf, trial.largest

    @property
    def best(self) -> Trial:
        return min(self.trials, key=self.rank)

    def climb(self, above: int = -1) -> None:
        """Try ever wider networks, until more neurons stop helping."""
        data = self.data
        spans = [bool((low > 0).all() and (high >= _DECADES * low).any()) for low, high in (data.x_range, data.y_range)]
        axes: list[Axes] = list(product(*([False, True][: 1 + span] for span in spans)))  # type: ignore[arg-type]
        stale, record = 0, np.inf
        if self.trials:
            axes = [(self.best.fit.settings.log_x, self.best.fit.settings.log_y)]
        for width in [width for width in (_WIDTHS_FOR_TOLERANCE if self.tolerance else _WIDTHS) if width > above]:
            if width and not self._worth_trying(width, len(axes), stale):
                return
            seeds = range(1 if not width else 6 if self.tolerance and width <= 16 and above < 0 else 2)
            self.trials += self.run(self.sample, [self.settings(each, width, seed) for each in axes for seed in seeds])
            best = self.best
            error = self.rank(best)[1]
            stale, record = (0, error) if error < 0.98 * record else (stale + 1, record)
            if width >= 4:  # axes that are far behind by now do not catch up
                lead = 3 if width < 11 or self.tolerance else 1.1
                ahead = [trial.fit.settings for trial in self.trials if self.rank(trial)[1] <= lead * error]
                axes = [each for each in axes if each in {(s.log_x, s.log_y) for s in ahead}] or axes

    def _worth_trying(self, width: int, axes: int, stale: int) -> bool:
        best = self.best
        if self._size(width) > min(MAX_LM_WEIGHTS, max(2 * self.sample.y.size, self._size(2))):
            return False
        if self.tolerance:
            return best.largest > self.tolerance.limit and self.spent < self.budget and (stale < 8 or best.pattern > 0)
        if (np.array(best.unseen_rmse) <= _EXACT * self.sample.outputs.std(axis=0)).all():
            return False
        total = self.spent + 2 * axes * self.cost(self.sample, width, self.epochs)
        # Data with many bends looks like noise to narrow networks, so a poor fit never counts as the limit.
        if best.pattern > _VISIBLE:
            return total < self.budget * (10 if stale < 2 or best.pattern > 0.3 else 1)
        return stale < (3 if self.data.is_curve else 5) and total < self.budget * (1 if self.data.is_curve else 6)

    def reseed(self) -> None:
        """Spend what effort is left on other seeds of the best width."""
        best = self.best
        if best.width and not self.tolerance:
            affordable = (self.budget - self.spent) / self.cost(self.sample, best.width, self.epochs)
            seeds = range(2, 2 + int(min(affordable, 4)) // 2 * 2)
            self.trials += self.run(self.sample, [best.fit.settings.changed(seed=seed) for seed in seeds])

    def confirm(self) -> None:
        """Train the stand-in's favourites on all the rows."""
        limit = 8 * max(1, len(self.data) / 1e5)
        ranked = sorted(self.trials, key=self.rank)
        favourites = [trial for trial in ranked if self.cost(self.data, trial.width, 60) < limit] or ranked[-1:]
        count = 4 if 4 * self.cost(self.data, favourites[0].width, 60) < 8 else 2
        self.epochs = self.epochs if self.cost(self.data, favourites[0].width, self.epochs) < 1 else 60
        self.trials = self.run(
            self.data, [trial.fit.settings.changed(epochs=self.epochs) for trial in favourites[:count]]
        )
        if self.tolerance or self.best.pattern > max(_VISIBLE, 2 * favourites[0].pattern):  # the stand-in misled
            self.sample, self.spent, self.budget = self.data, 0, 8 if self.tolerance else 0.8
            self.climb(above=self.best.width)


def best_fit(
    data: Data, tolerance: float | str | None = None, progress: Callable[[float], None] = lambda share: None
) -> Choice:
    """`progress` gets the share done, and may raise Cancelled."""
    data.check_trainable()
    search = _Search(data, None if tolerance is None else Tolerance.of(tolerance, data), progress)
    search.climb()
    search.reseed()
    if search.sample is not data:
        search.confirm()
    best = search.best
    return Choice(best.fit, best.unseen_rmse, search.tolerance, best.on_rows, best.between_rows)
