"""A training run: the one trainer behind the window, the command line and Python."""

from bisect import bisect_right
from collections.abc import Callable
from dataclasses import fields, replace

import numpy as np

from bpfit.core import prediction
from bpfit.core.arrays import Floats
from bpfit.core.data import Data
from bpfit.core.fit import Ending, Fit
from bpfit.core.outliers.screening import screened
from bpfit.core.settings import GROW, Settings
from bpfit.core.teachers.teacher import taught
from bpfit.core.training import starts
from bpfit.core.training.committee import Committee
from bpfit.core.training.descent import Descent
from bpfit.core.training.goal import Aimed
from bpfit.core.training.growth.grower import Growth
from bpfit.core.training.levenberg import Levenberg
from bpfit.core.training.optimizer import Optimizer
from bpfit.core.training.problem import Problem, check


class Checkpoints:
    """Optimiser states to replay from. They thin out as needed to stay within `room` bytes."""

    def __init__(self, room: int, untrained: Floats) -> None:
        self._room, self._spacing, self._untrained = room, 1, untrained
        self._epochs: list[int] = []
        self._states: list[Floats] = []

    def before(self, epoch: int) -> tuple[int, Floats]:
        index = bisect_right(self._epochs, epoch) - 1
        return (self._epochs[index], self._states[index]) if index >= 0 else (-1, self._untrained)

    def offer(self, optimizer: Optimizer) -> None:
        epoch = optimizer.epoch
        index = bisect_right(self._epochs, epoch)
        if not self._room or epoch < 0 or (index and epoch - self._epochs[index - 1] < self._spacing):
            return
        self._epochs.insert(index, epoch)
        self._states.insert(index, state := optimizer.state())
        if len(self._states) > max(2, self._room // (state.nbytes + 200)):
            self._epochs, self._states = self._epochs[::2], self._states[::2]
            self._spacing = max(2 * self._spacing, self._epochs[-1] // len(self._epochs))


class _Untrained(Fit):
    """It can be drawn while the kernels are still compiling."""

    def respond(self, rows: Floats) -> Floats:
        with prediction.sparing_the_engine():
            return super().respond(rows)


class Run:
    """Reaches any epoch, in slices of a few milliseconds. How it is sliced never changes the result."""

    def __init__(self, data: Data, settings: Settings, history_bytes: int = 0) -> None:
        self.data, self.settings = data, settings
        self.network = network = check(data, settings)
        rows, self.outliers = screened(data, settings)
        self.problem = problem = Problem.of(data, settings, rows)
        if settings.uses("teacher"):
            problem = taught(problem, settings.teacher_degree)
        self._losses = np.empty((settings.epochs + 1, 1 + len(problem.watched)))
        """A row per epoch: the mean loss on the scaled training rows, on the held-out ones, and on any test rows."""
        self.learning_rate: float | None = None
        self.optimizer: Optimizer
        if settings.init == GROW:
            self.optimizer = Growth(network, problem, self._losses)
        elif settings.uses("committee"):
            self.optimizer = Committee(network, problem, settings, self._losses)
        elif settings.optimizer == "lm":
            start = starts.weights(network, problem, settings)
            self.optimizer = Levenberg(network, problem, settings, start, self._losses)
        else:
            start = starts.weights(network, problem, settings)
            self.learning_rate = rate = starts.learning_rate(network, problem, settings)
            self.optimizer = Descent(network, problem, settings, start, rate, self._losses)
        if settings.goal is not None:
            pauses = isinstance(self.optimizer, Descent) and self.optimizer.pauses_near_the_goal
            self.optimizer = Aimed(self.optimizer, settings.goal, rows.training, self._fit_of, pauses)
        self._checkpoints = Checkpoints(history_bytes, self.optimizer.state())
        self.reached = -1
        """The furthest epoch trained so far."""
        self.last, self._ending = settings.epochs, Ending.DONE
        """The epoch at which the run ends, as far as is known."""

    @property
    def epoch(self) -> int:
        return self.optimizer.epoch

    @property
    def losses(self) -> Floats:
        return self._losses[: self.reached + 1]

    def approach(self, epoch: int) -> bool:
        """Do one slice of work towards an epoch, later or earlier. Return whether it is reached."""
        target = min(max(epoch, 0), self.last)
        checkpoint = self._checkpoints.before(target)
        if self.epoch > target or self.epoch < checkpoint[0]:
            self.optimizer.restore(*checkpoint)
        if self.epoch < target:
            if ending := self.optimizer.work(target if self.epoch >= 0 else 0):
                self.last, self._ending = self.epoch, ending
            self.reached = max(self.reached, self.epoch)
            self._checkpoints.offer(self.optimizer)
        return self.epoch == min(target, self.last)

    def finish(self, progress: Callable[[int], None] = lambda epoch: None) -> Fit:
        while not self.approach(self.last):
            progress(max(self.epoch, 0))
        return self.fit()

    def fit(self) -> Fit:
        """The network as of the current epoch."""
        return self._fit_of(self.optimizer.state())

    def untrained(self) -> Fit:
        """Before any work: the network of epoch 0, whose losses are not yet measured."""
        fit = self.fit()
        known = {part.name: getattr(fit, part.name) for part in fields(Fit)}
        return replace(_Untrained(**known), epoch=0, losses=np.full_like(self._losses[:1], np.nan))

    def _fit_of(self, state: Floats) -> Fit:
        fit = Fit(
            settings=self.settings,
            data=self.data,
            x_scale=self.problem.x_scale,
            y_scale=self.problem.y_scale,
            weights=state[: self.network.size],
            epoch=self.epoch,
            ending=self._ending if self.epoch == self.last else Ending.STOPPED,
            losses=self._losses[: self.epoch + 1],
            learning_rate=self.learning_rate,
            outliers=self.outliers,
        )
        if not self.settings.uses("monotonic"):
            return fit
        from bpfit.core.training import monotone  # SciPy's optimisers take a while to load

        return monotone.held(fit, self.problem)
