"""The smallest network whose largest error is within a tolerance, on the rows and between them."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from bpfit.core.best_fit.pool import loggable
from bpfit.core.best_fit.task import Task
from bpfit.core.fit import Ending, Fit
from bpfit.core.network import weight_count
from bpfit.core.scores import predict_in_slices
from bpfit.core.settings import GROW, GROWN_ACTIVATIONS, MAX_LM_WEIGHTS, Settings
from bpfit.core.tolerance import Tolerance
from bpfit.core.training.levenberg import seconds
from bpfit.core.training.run import Run
from bpfit.core.uncertainty.band import Band, NoBandError
from bpfit.core.uncertainty.claims import Claims

_WIDTHS = (*range(13), 14, 16, 19, 23, 27, 32, 38, 45, 54, 64)
_WIDEST_GROWN, _MANY_ROWS = 200, 200
_SEEDS, _EPOCHS = 4, 300
_BUDGET = 2.5
"""Seconds of one core, at a thousand rows."""


@dataclass(frozen=True, eq=False)
class Judged:
    fit: Fit
    on_rows: float
    between_rows: float
    claims: Claims

    @classmethod
    def of(cls, fit: Fit, claims: Claims, tolerance: Tolerance) -> "Judged":
        """`claims` may be those of a more accurate fit."""
        rows = np.concatenate([fit.rows.training, fit.rows.held_out])
        y = fit.data.outputs[rows]
        on_rows = tolerance.largest(predict_in_slices(fit, fit.data.inputs[rows]) - y, y)
        return cls(fit, on_rows, tolerance.largest(claims.bounds(fit.respond(claims.x)), claims.y), claims)

    def by_its_own_band(self, tolerance: Tolerance) -> "Judged":
        """No bound is claimed that is narrower than the band which the user will see."""
        try:
            own = Claims.of(Band(self.fit))
        except NoBandError:
            return replace(self, claims=self.claims.for_another(self.fit))
        return Judged(self.fit, self.on_rows, max(self.between_rows, tolerance.largest(own.margin, own.y)), own)

    @property
    def largest(self) -> float:
        return float(np.nan_to_num(np.max([self.on_rows, self.between_rows]), nan=math.inf))


class _Search:
    def __init__(self, task: Task, accurate: Judged, tolerance: Tolerance) -> None:
        self._task, self._claims, self._tolerance = task, accurate.claims, tolerance
        self.best = accurate
        self._spent, self._budget = 0.0, _BUDGET * max(1, len(task.data) / 1000) ** 0.3

    def _judged(self, fit: Fit) -> Judged:
        return Judged.of(fit, self._claims, self._tolerance)

    def _rank(self, judged: Judged) -> tuple[float, float]:
        return judged.fit.network.size if judged.largest <= self._tolerance.limit else math.inf, judged.largest

    def _offer(self, judged: Judged) -> None:
        if self._rank(judged) < self._rank(self.best):
            self.best = min(self.best, judged.by_its_own_band(self._tolerance), key=self._rank)

    def _is_worth_trying(self, size: int, cost: float) -> bool:
        self._spent += cost
        return size < self._rank(self.best)[0] and self._spent < self._budget

    def grow(self, settings: Settings) -> None:
        """Watch one network grow, and train again to the first width that will do."""
        rows = len(self._task.data)
        run = Run(self._task.data, settings.changed(hidden=_WIDEST_GROWN, init=GROW))
        for epoch in range(1, settings.epochs + 1):
            while not run.approach(epoch):
                self._task.progress(0.005)
            fit = run.fit()
            width = int(np.count_nonzero(fit.layers[0].weights))
            if fit.ending is not Ending.STOPPED or (not settings.teacher and 3 * width >= rows):
                return
            if not self._is_worth_trying(3 * width + 1, seconds(min(rows, 2000), 3 * width + 1, 20)):
                return
            neurons = fit.network.matrices(fit.weights)
            weights = np.concatenate([neurons[0][:, :width].ravel(), neurons[1][:width, 0], fit.weights[-1:]])
            so_far = replace(fit, settings=fit.settings.changed(hidden=width), weights=weights)
            if self._judged(so_far).largest <= self._tolerance.limit:
                self._offer(self._judged(self._task.train(so_far.settings)))

    def _attempt(self, jobs: list[Settings]) -> None:
        for fit in self._task.train_each(jobs):
            self._offer(self._judged(fit))

    def widen(self, options: list[Settings]) -> None:
        """From spread starts, which can find a smaller network than growth does."""
        data = self._task.data
        for width in _WIDTHS:
            hidden = (width,) if width else ()
            size = weight_count([len(data.x_names), *hidden, len(data.y_names)])
            points = 300 * len(data.x_names) if options[0].teacher else data.y.size
            seeds = 1 if not width else _SEEDS if seconds(points, size, _EPOCHS) < 0.06 else 2
            epochs = _EPOCHS if seconds(points, size, _EPOCHS) < 0.5 else 60
            cost = len(options) * seeds * seconds(points, size, epochs // 2)
            if size > MAX_LM_WEIGHTS or not self._is_worth_trying(size, cost):
                return
            self._attempt(
                [
                    each.changed(hidden=hidden, seed=seed // 2, init=("gentle", "spread")[seed % 2], epochs=epochs)
                    for each in options
                    for seed in range(seeds)
                ]
            )


def _options(task: Task, accurate: Settings, tolerance: Tolerance, misses_rows: bool) -> Iterator[Settings]:
    """The accurate fit's axes; and a log y for a percentage, since that is the error which it evens out."""
    axes = {"log_x": accurate.log_x, "log_y": accurate.log_y}
    settings = task.settings(teacher=accurate.teacher, teacher_degree=accurate.teacher_degree, **axes)
    yield settings
    if accurate.teacher and misses_rows:  # the teacher takes for noise what the tolerance wants followed
        yield settings.changed(teacher=False, teacher_degree=0)
    if tolerance.relative and not accurate.log_y and loggable(task)[1]:
        yield settings.changed(log_y=True)


def smallest(task: Task, accurate: Judged, tolerance: Tolerance) -> Judged:
    """Or else the closest."""
    search, claims = _Search(task, accurate, tolerance), accurate.claims
    if tolerance.largest(claims.margin, claims.y) > tolerance.limit:
        return search.best  # the rows cannot show that any network is within it
    if tolerance.largest(claims.noise, np.abs(accurate.fit.y_range).max(axis=0)) > tolerance.limit:
        return search.best
    options = list(_options(task, accurate.fit.settings, tolerance, search.best.on_rows > tolerance.limit / 2))
    noise = tolerance.largest(np.broadcast_to(claims.noise, claims.y.shape), claims.y)
    if len(options) == 1 and len(task.data) > _MANY_ROWS and 5 * noise > search.best.on_rows > 1.15 * tolerance.limit:
        return search.best  # the worst row is off by mere noise, which no smaller network follows
    if task.data.is_curve:
        for activation in dict.fromkeys([GROWN_ACTIVATIONS[0], accurate.fit.settings.activation]):
            for settings in options:
                search.grow(settings.changed(activation=activation))
    search.widen(options)
    return search.best
