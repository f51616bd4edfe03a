"""Levenberg–Marquardt, with Bayesian weight decay. One iteration is one epoch.

It minimises the misfit, 2·Σ loss, plus decay·Σw². For the squared loss the misfit is Σe²; any other loss becomes a
weighted Σe² afresh at each iteration (iteratively reweighted least squares). With `weight_decay` auto, the decay is
re-estimated as training goes, after MacKay (1992) and Foresee and Hagan (1997).
"""

import math
import time
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from bpfit.core.arrays import Floats
from bpfit.core.fit import Ending
from bpfit.core.formula.kinds import compare
from bpfit.core.network import Network
from bpfit.core.options import AUTO
from bpfit.core.settings import Settings
from bpfit.core.training.curvature import Curvature
from bpfit.core.training.equations import Steps, completed
from bpfit.core.training.problem import Part, Problem

_FIRST_DAMPING, _FIRST_DECAY = 0.03, 1e-9  # per row
_DECAY_RISE = 3
_SETTLED, _PATIENCE = 1e-4, 3
"""It has converged when the objective falls by less than this share, this many times running."""
_SMALLEST_ERROR = 0.05
"""Of the mean error. The absolute loss would give a row that is fitted exactly an infinite weight."""
_SLICE_SECONDS = 0.005


def next_damping(damping: float, fall: float, promised: float) -> float:
    """Lower after a step that kept its promise, and higher after one that barely helped (Nielsen, 1999)."""
    kept = min(fall / promised, 1)
    return max(damping * max(0.1, 1 - (2 * kept - 1) ** 3), 1e-30)


class Stepped:
    """An optimiser whose epoch is a generator. It must change its state only at an epoch's very end."""

    epoch: int
    _steps: Steps[Ending | None] | None = None

    def iterate(self) -> Steps[Ending | None]:
        """Do one epoch, or return why there can be no more."""
        raise NotImplementedError

    def work(self, until: int) -> Ending | None:
        deadline = time.perf_counter() + _SLICE_SECONDS
        with np.errstate(all="ignore"):
            while self.epoch < until and time.perf_counter() < deadline:
                self._steps = self._steps or self.iterate()
                try:
                    next(self._steps)
                except StopIteration as finished:
                    self._steps, ending = None, finished.value
                    if ending:
                        return Ending(ending)
        return None


class _Progress(NamedTuple):
    """What an iteration hands to the next, beside the weights."""

    misfit: float
    damping: float
    decay: float
    quiet: float
    """For how many iterations running little has changed."""


def misfit(loss: str, part: Part, predicted: Floats) -> float:
    if loss == "squared" and part.weights is None:
        errors = predicted - part.y
        return float(np.einsum("ij,ij", errors, errors))
    losses = compare(loss, part.y, predicted)[0].sum(axis=1)
    return 2 * float((losses if part.weights is None else losses * part.weights).sum())


def mean_loss(loss: str, part: Part, predicted: Floats) -> float:
    return misfit(loss, part, predicted) / (2 * len(part.x)) if len(part.x) else math.nan


class Levenberg(Stepped):
    def __init__(self, network: Network, problem: Problem, settings: Settings, start: Floats, losses: Floats) -> None:
        self._training, self._held_out = problem.training, problem.held_out
        self._loss, self._losses = settings.loss, losses
        self._curvature = Curvature(network)
        self._bayesian = settings.weight_decay == AUTO
        decay, rows = _FIRST_DECAY if self._bayesian else float(settings.weight_decay), problem.training_rows
        self.restore(-1, np.append(start, _Progress(math.nan, _FIRST_DAMPING * rows, decay * rows, 0)))

    def state(self) -> Floats:
        return np.append(self.weights, self._progress)

    def restore(self, epoch: int, state: Floats) -> None:
        size = len(state) - len(_Progress._fields)
        self.epoch, self.weights, self._progress = epoch, state[:size], _Progress(*state[size:].tolist())
        self._steps = None

    def _misfit(self, weights: Floats) -> Steps[float]:
        return misfit(self._loss, self._training, (yield from self._curvature.predict(weights, self._training.x)))

    def _measure(self) -> Steps[None]:
        """The curvature of a weighted Σe² that has the loss's own slope at the present errors."""
        x, y, row_weights = self._training
        shares = None
        if self._loss != "squared":
            errors = (yield from self._curvature.predict(self.weights, x)) - y
            sizes = np.maximum(np.abs(errors), _SMALLEST_ERROR * np.abs(errors).mean() + 1e-100)
            errors = np.copysign(sizes, errors)
            shares = np.maximum(np.nan_to_num(compare(self._loss, y, y + errors)[1] / errors), 0)
        if row_weights is not None:
            shares = (np.ones_like(y) if shares is None else shares) * row_weights[:, None]
        yield from self._curvature.measure(self.weights, x, y, shares)

    def iterate(self) -> Steps[Ending | None]:
        if self.epoch < 0:
            weights, progress = self.weights, self._progress._replace(misfit=(yield from self._misfit(self.weights)))
        elif not math.isfinite(self._progress.misfit):
            return Ending.DIVERGED
        elif self._progress.quiet >= _PATIENCE or not (stepped := (yield from self._step())):
            return Ending.CONVERGED
        else:
            weights, progress = stepped
        predicted = yield from self._curvature.predict(weights, self._held_out.x)
        self.weights, self._progress, self.epoch = weights, progress, self.epoch + 1
        objective = (progress.misfit + progress.decay * (weights @ weights)) / (2 * len(self._training.x))
        self._losses[self.epoch] = objective, mean_loss(self._loss, self._held_out, predicted)
        return None

    def _step(self) -> Steps[tuple[Floats, _Progress] | None]:
        """Raise the damping until a step goes downhill. None if not even the shortest does."""
        old = self._progress
        yield from self._measure()
        decay = (yield from self._estimate_decay()) if self._bayesian and self.epoch > 0 else old.decay
        before = old.misfit + decay * float(self.weights @ self.weights)
        damping, growth = old.damping, 2.0
        while True:
            if solution := (yield from self._curvature.solve(decay, damping)):
                step, promised = solution
                weights = self.weights + step
                new_misfit = yield from self._misfit(weights)
                fall = before - new_misfit - decay * float(weights @ weights)
                if fall > 0 and promised > 0:
                    break
            damping, growth = damping * growth, growth * 2
            if not damping < 1e20 * self._curvature.equations.largest:
                return None
        steady = fall < _SETTLED * before and abs(decay - old.decay) <= 0.1 * decay
        return weights, _Progress(new_misfit, next_damping(damping, fall, promised), decay, (old.quiet + 1) * steady)

    def _estimate_decay(self) -> Steps[float]:
        """The noise's variance over the weights' variance.

        It may only rise gradually: early errors are mostly not noise, and a decay to match them would
        flatten the curve for good.
        """
        determined = yield from self._curvature.determined(self._progress.decay)
        noise = self._progress.misfit / max(self._training.y.size - determined, 0.1)
        estimate = noise * determined / max(float(self.weights @ self.weights), 1e-30)
        return max(min(estimate, _DECAY_RISE * self._progress.decay), 1e-20)

    def leverages(self, x: Floats, pulse: Callable[[], None]) -> tuple[Floats, Floats]:
        """The outputs at x, and how far each would move if a y there moved by 1."""
        completed(self._measure(), pulse)
        leverages = completed(self._curvature.leverages(x, self._progress.decay), pulse)
        return self._curvature.space.predict(self.weights, x), leverages
