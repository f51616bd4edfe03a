"""Networks for several inputs or outputs: ever larger ones are cross-validated, and the best becomes a committee."""

import math
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import numpy as np

from bpfit.core import set_points
from bpfit.core.arrays import Floats
from bpfit.core.best_fit.judge import Candidate
from bpfit.core.best_fit.task import Task
from bpfit.core.best_fit.trials import (
    EPOCHS,
    MEMBERS,
    Trial,
    Trials,
    as_committee,
    can_be_a_committee,
    training_seconds,
    typical_share,
)
from bpfit.core.best_fit.unseen import Unseen
from bpfit.core.fit import Fit
from bpfit.core.network import weight_count
from bpfit.core.options import PER_INPUT, OptionError
from bpfit.core.settings import MAX_LM_WEIGHTS, MAX_WEIGHTS, Settings
from bpfit.core.training.growth.polish import EXACT
from bpfit.core.training.means import means_of
from bpfit.core.uncertainty.claims import MOST_GRID_INPUTS

_SHAPES = [(), (2,), (5,), (10,), (16, 8), (24, 12), (32, 20)]
_SHAPES_FOR_ONE_INPUT = [(), (2,), (5,), (10,), (16,), (25,), (40,), (64,), (100,)]
_SMALL_SHAPES = 4
_ADAM_SHAPE, _ADAM_UPDATES = (32, 32), 30_000
_BUDGET = 1.0
"""Seconds of one core for the trials, at a thousand values of y."""
_FINAL_BUDGETS = (1000, 100_000), (1.8, 6.0)
"""Numbers of values, and seconds for the final training on that many."""
_FEWEST_EPOCHS = 25
_FEWEST_SET_POINTS = 5
"""One for each fold."""
_TIE, _CLEAR = 1.02, 1.1
"""Errors within the first ratio tie. A log axis or a decay per input must gain the second."""
_HOPELESS = 1.5
"""A first trial that is this far behind a plain candidate is also the last."""
_POOR = 0.5
"""An error of this share of y's spread."""


def _size(task: Task, shape: tuple[int, ...]) -> int:
    return weight_count([len(task.data.x_names), *shape, len(task.data.y_names)])


def _clearly_better(new: Trial, old: Trial) -> bool:
    return new.score() * _CLEAR < old.score()


def _is_worth_its_size(larger: Trial, smaller: Trial) -> bool:
    """A close call on a few rows is chance. It goes to the larger if that fits the training rows far better."""
    if larger.training_loss < smaller.training_loss / 2.5 and smaller.score() < _POOR:
        return not _clearly_better(smaller, larger)
    return larger.score() * _TIE < smaller.score()


class Ladder:
    """Ever larger shapes, until two running bring no gain or the effort is spent."""

    def __init__(self, task: Task) -> None:
        self.trials = trials = Trials(task)
        self._budget = _BUDGET * max(1, trials.task.data.y.size / 1000) ** 0.5
        shapes = _SHAPES if len(task.data.x_names) > 1 else _SHAPES_FOR_ONE_INPUT
        self._shapes = [shape for shape in shapes if _size(task, shape) <= MAX_LM_WEIGHTS]
        self._pilot = max(
            (
                each
                for each in self._shapes[:_SMALL_SHAPES]
                if trials.cost(trials.settings(hidden=each)) < self._budget / 8
            ),
            default=(),
        )
        rows = means_of(task.problem(task.base))
        self._can_climb = bool(self._shapes) and len(rows) >= _FEWEST_SET_POINTS and np.ptp(rows.y, axis=0).any()
        self._done: dict[Settings, Trial] = {}

    def _run(self, **values: Any) -> Trial:
        settings = self.trials.settings(**values)
        if settings not in self._done:
            self._done[settings] = self.trials.run(settings)
        return self._done[settings]

    def _cost(self, **values: Any) -> float:
        settings = self.trials.settings(**values)
        return 0 if settings in self._done else self.trials.cost(settings)

    def _rungs(self, options: dict[str, Any]) -> Iterator[Trial]:
        climbed = 0
        for shape in self._shapes:
            cost = self._cost(hidden=shape, **options)
            if shape and cost and self.trials.spent + cost > self._budget:
                break
            yield self._run(hidden=shape, **options)
            climbed += 1
        # lm's work grows with the square of the weights, so with many inputs or outputs only adam gets far.
        task = self.trials.task
        if climbed <= _SMALL_SHAPES and max(len(task.data.x_names) / 10, len(task.data.y_names)) > 2:
            epochs = min(3000, _ADAM_UPDATES * 32 // len(task.data))
            with suppress(OptionError):  # too many weights even for adam
                yield self._run(
                    **options | {"hidden": _ADAM_SHAPE, "optimizer": "adam", "epochs": epochs, "weight_decay": 0}
                )

    def pilot(self, axes: Settings) -> list["TrialCandidate"]:
        """A small network, to choose the axes by. There is none if not even a plane is small enough for lm."""
        if not self._can_climb:
            return []
        return [TrialCandidate(self.trials, self._run(hidden=self._pilot, log_x=axes.log_x, log_y=axes.log_y))]

    def climb(self, axes: Settings, leader: Candidate) -> list[Candidate]:
        """The best of the larger ones, unless the pilot is exact or hopeless."""
        for pilot in self.pilot(axes):
            judged = ~np.isnan(pilot.unseen.errors[:, 0])
            own, to_beat = (
                typical_share(np.abs(each.unseen.errors[judged]).mean(axis=0), 1.0) for each in (pilot, leader)
            )
            if own <= _HOPELESS * to_beat and (self._pilot or own > 3 * EXACT):
                return [TrialCandidate(self.trials, self._best({"log_x": axes.log_x, "log_y": axes.log_y}))]
        return []

    def _best(self, axes: dict[str, Any]) -> Trial:
        pilot = self._pilot
        first = self._run(hidden=pilot, **axes)
        options = axes | {"weight_decay": PER_INPUT}
        if len(self.trials.task.data.x_names) < 3 or not _clearly_better(self._run(hidden=pilot, **options), first):
            options = axes
        best, stale, outputs = None, 0, len(self.trials.task.data.y_names)
        for trial in self._rungs(options):
            if not best or _is_worth_its_size(trial, best):
                best, stale = trial, 0
            elif best.score() < _POOR and trial.settings.hidden[-1] >= min(outputs, 10):
                # Data with many bends looks like noise to small networks, and each output needs a neuron.
                if not best.settings.hidden and best.training_loss > _POOR**2:
                    continue  # a plane that explains little may only have been spared the peaks by the held-out rows
                stale += 1
            if stale == 2 or best.score() < 3 * EXACT:
                break
        return best or first


def _members(task: Task, trial: Trial, between: Floats, affordable: float) -> int:
    """One, if that ties with a committee; or else as many as time allows."""
    alone, together = (np.sqrt(trial.rmse(count) ** 2 + between / count) for count in (1, MEMBERS))
    ties = typical_share(alone, trial.spread) < typical_share(together, trial.spread) * _TIE
    if ties or not can_be_a_committee(trial.settings):
        return 1
    for members in range(MEMBERS, 1, -2):
        shape = tuple(members * width for width in trial.settings.hidden)
        if members <= affordable and _size(task, shape) <= MAX_WEIGHTS:
            return members
    return 1


class TrialCandidate:
    def __init__(self, trials: Trials, trial: Trial) -> None:
        self._trials, self._trial, self.settings = trials, trial, trial.settings
        problem = trials.task.problem(trial.settings)
        rows, data = means_of(problem), trials.task.data
        # Trials differ by the luck of their starting weights, however many set points they are judged on.
        logs = np.count_nonzero(problem.x_scale.log) + trial.settings.log_y
        ratio = _TIE * _CLEAR**logs if trial.settings.hidden else 1
        self.margin = 1 + len(np.unique(rows.groups[trial.rows])) * rows.y.shape[1] * math.log(ratio)
        # A full committee would err this much less than the pair of networks that stood in for it.
        gain = np.nan_to_num(trial.rmse(MEMBERS) / trial.rmse(2), nan=1)
        predicted = np.full(data.outputs.shape, np.nan)
        predicted[trial.rows] = data.outputs[trial.rows] + gain * trial.errors.mean(axis=0)
        errors = rows.y - set_points.means_by(rows.groups, problem.y_scale.apply(predicted), problem.row_weights)
        self.unseen = Unseen(problem, errors, np.zeros_like(errors))

    def trained(self) -> Fit:
        task, trial = self._trials.task.whole, self._trial
        data, settings = task.data, task.for_the_whole(trial.settings)
        # Between the lines of a grid the networks disagree more than on its rows, held out or not.
        between = np.maximum(trial.at_probes.var(axis=0, ddof=1).mean(axis=0) - trial.own_variance, 0)
        between *= len(data.x_names) <= MOST_GRID_INPUTS
        budget = float(np.interp(data.y.size, *_FINAL_BUDGETS)) * max(1, data.y.size / 1e5)
        wanted = settings.epochs * (2 if trial.is_still_learning and settings.epochs == EPOCHS else 1)
        affordable = settings.epochs * budget / training_seconds(task, settings)
        settings = settings.changed(epochs=int(np.clip(affordable, _FEWEST_EPOCHS, wanted)))
        return task.train(
            as_committee(settings, _members(task, trial, between, budget / training_seconds(task, settings)))
        )
