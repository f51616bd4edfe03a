"""Cross-validation: networks are trained without some rows, and judged on those."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from bpfit.core.arrays import Floats, Indices
from bpfit.core.best_fit.task import Task
from bpfit.core.data import MAX_MAGNITUDE
from bpfit.core.settings import Settings
from bpfit.core.training.committee import Committee
from bpfit.core.training.growth.polish import EXACT
from bpfit.core.training.levenberg import seconds
from bpfit.core.training.means import means_of
from bpfit.core.training.probes import probes
from bpfit.core.training.run import Run

MEMBERS, EPOCHS, MOST_ROWS = 8, 60, 2500
_FOLDS, _VALUES_TO_JUDGE_BY = 5, 100
_STILL_LEARNING = 0.8


def typical_share(errors: Floats, spreads: Floats | float) -> float:
    """The geometric mean over the outputs, as shares of their spreads."""
    return float(np.exp(np.log(np.where(spreads, errors / spreads, 0) + EXACT).mean()))


def can_be_a_committee(settings: Settings) -> bool:
    return not settings.why_unused("committee")


def as_committee(settings: Settings, members: int) -> Settings:
    """Of that many networks like this one."""
    return settings.changed(hidden=[members * width for width in settings.hidden], committee=members)


def training_seconds(task: Task, settings: Settings) -> float:
    """Roughly, for one network on all the task's rows."""
    data = task.data
    size = settings.network(len(data.x_names), len(data.y_names)).size
    if settings.optimizer == "adam":
        return settings.epochs * len(data) * 1e-9 * (100 + 0.3 * size)
    return seconds(data.y.size, size, settings.epochs if settings.hidden else 8)


@dataclass(frozen=True, eq=False)
class Trial:
    """A pair of networks for each fold. Results have a value for each output, in its own units."""

    settings: Settings
    rows: Indices
    errors: Floats
    """Of the first network and of the second, on those rows, which they have not seen."""
    at_probes: Floats
    """Of every network."""
    spread: Floats
    """Of y."""
    training_loss: float
    is_still_learning: bool
    """Whether the second half of training lowered the error on unseen rows much."""

    @property
    def own_variance(self) -> Floats:
        """What differs from one network to the next, and a committee divides by its size."""
        return np.asarray(np.mean((self.errors[0] - self.errors[1]) ** 2, axis=0) / 2)

    def rmse(self, members: int) -> Floats:
        shared = np.mean(self.errors[0] * self.errors[1], axis=0)
        return np.sqrt(np.maximum(shared, self.own_variance / 4) + self.own_variance / members)

    def score(self) -> float:
        """Of a full committee. On a few rows the mean error ranks more steadily than the RMSE, which a few rule."""
        pair = np.abs(self.errors.mean(axis=0)).mean(axis=0)
        return typical_share(pair * np.nan_to_num(self.rmse(MEMBERS) / self.rmse(2)), self.spread)


def _pair_at(run: Run, x: Floats) -> Floats:
    if not isinstance(run.optimizer, Committee):
        return np.array([run.fit().respond(x)] * 2)
    scaled = run.problem.x_scale.apply(x)
    return np.array([run.problem.y_scale.undo(member.predict(scaled)) for member in run.optimizer.members])


class Trials:
    def __init__(self, task: Task) -> None:
        self.task, groups = task, means_of(task.problem(task.base)).groups
        self._fold = np.random.default_rng(0).permutation(groups.max() + 1)[groups] % _FOLDS
        self._folds = min(int(self._fold.max()) + 1, -(-_VALUES_TO_JUDGE_BY * _FOLDS // task.data.y.size))
        self.probes = probes(np.unique(task.data.inputs, axis=0), 600, seed=1)
        self.spent = 0.0

    def settings(self, **values: Any) -> Settings:
        usual = {"activation": "tanh", "init": "gentle"} if values["hidden"] else {}
        return self.task.settings(**({"epochs": EPOCHS} | usual | values))

    def cost(self, settings: Settings) -> float:
        networks = self._folds * (1 + can_be_a_committee(settings))
        return networks * (1 - 1 / _FOLDS) * training_seconds(self.task, settings)

    def _on_fold(self, settings: Settings, number: int) -> tuple[Floats, Floats, Floats]:
        """The errors, the values at the probes, and the losses half way and at the end."""
        data, held = self.task.data, np.flatnonzero(self._fold == number)
        fold = self.task.holding_out(held)
        run = Run(fold.data, as_committee(settings, 2) if can_be_a_committee(settings) else settings)
        losses = fold.finish(run).losses
        errors = np.nan_to_num(_pair_at(run, data.inputs[held]) - data.outputs[held], nan=MAX_MAGNITUDE)
        half_way = min(settings.epochs // 2, len(losses) - 1)
        return errors.clip(-MAX_MAGNITUDE, MAX_MAGNITUDE), _pair_at(run, self.probes), losses[[half_way, -1]]

    def run(self, settings: Settings) -> Trial:
        errors, at_probes, losses = zip(*(self._on_fold(settings, fold) for fold in range(self._folds)), strict=True)
        self.spent += self.cost(settings)
        (_training, half_way), (training, held_out) = np.mean(losses, axis=0)
        spread, is_still_learning = self.task.data.outputs.std(axis=0), bool(held_out < _STILL_LEARNING * half_way)
        rows = np.concatenate([np.flatnonzero(self._fold == fold) for fold in range(self._folds)])
        return Trial(settings, rows, np.hstack(errors), np.vstack(at_probes), spread, training, is_still_learning)
