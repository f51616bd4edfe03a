"""Levenberg–Marquardt, with Bayesian weight decay. One iteration is one epoch.

It minimises Σe² + decay·Σw². The damping follows Nielsen (1999). With `weight_decay` auto, the decay is
re-estimated as training goes, after MacKay (1992) and Foresee and Hagan (1997).
"""

import math
import time
from collections.abc import Callable
from typing import cast

import numpy as np

from bpfit.core.arrays import Floats
from bpfit.core.fit import Ending
from bpfit.core.network import Network
from bpfit.core.options import AUTO
from bpfit.core.settings import Settings
from bpfit.core.training.curvature import Curvature, Result, Steps, slices
from bpfit.core.training.problem import Problem

_FIRST_DAMPING, _FIRST_DECAY = 0.03, 1e-9  # per row
_DECAY_RISE = 3
_SETTLED, _PATIENCE = 1e-4, 3
"""It has converged when the objective falls by less than this share, this many times running."""
_SLICE_SECONDS = 0.005


class Levenberg:
    def __init__(self, network: Network, problem: Problem, settings: Settings, start: Floats, losses: Floats) -> None:
        count = problem.training_rows
        self._x, self._y = problem.x[:count], problem.y[:count]
        self._held = problem.x[count:], problem.y[count:]
        self._losses = losses
        self._curvature = Curvature(network)
        self._bayesian = settings.weight_decay == AUTO
        decay = _FIRST_DECAY if self._bayesian else float(settings.weight_decay)
        self.restore(-1, np.append(start, [math.nan, _FIRST_DAMPING * count, decay * count, 0]))

    def state(self) -> Floats:
        return np.append(self._weights, [self._squares, self._damping, self._decay, self._quiet])

    def restore(self, epoch: int, state: Floats) -> None:
        self.epoch, self._weights = epoch, state[:-4]
        self._squares, self._damping, self._decay, self._quiet = state[-4:].tolist()
        self._steps: Steps[Ending | None] | None = None

    def work(self, until: int) -> Ending | None:
        deadline = time.perf_counter() + _SLICE_SECONDS
        with np.errstate(all="ignore"):
            while self.epoch < until and time.perf_counter() < deadline:
                self._steps = self._steps or self._iterate()
                try:
                    next(self._steps)
                except StopIteration as finished:
                    self._steps, ending = None, finished.value
                    if ending:
                        return Ending(ending)
        return None

    def _sum_of_squares(self, weights: Floats, x: Floats, y: Floats) -> Steps[float]:
        total = 0.0
        for rows in slices(len(x), 20 * len(weights)):
            errors = self._curvature.space.predict(weights, x[rows]) - y[rows]
            total += float(np.einsum("ij,ij", errors, errors))
            yield
        return total

    def _iterate(self) -> Steps[Ending | None]:
        """One epoch. The state changes only at its very end, so an unfinished one leaves no trace."""
        weights, squares, damping, decay, quiet = (
            self._weights,
            self._squares,
            self._damping,
            self._decay,
            self._quiet,
        )
        if self.epoch < 0:
            squares = yield from self._sum_of_squares(weights, self._x, self._y)
        else:
            if not math.isfinite(squares):
                return Ending.DIVERGED
            if quiet >= _PATIENCE:
                return Ending.CONVERGED
            yield from self._curvature.measure(weights, self._x, self._y)
            if self._bayesian and self.epoch > 0:
                decay = yield from self._estimate_decay()
            before = squares + decay * (weights @ weights)
            growth = 2.0
            while True:
                if solution := (yield from self._curvature.solve(decay, damping)):
                    step, promised = solution
                    weights = self._weights + step
                    squares = yield from self._sum_of_squares(weights, self._x, self._y)
                    if (fall := before - squares - decay * (weights @ weights)) > 0 and promised > 0:
                        break
                damping, growth = damping * growth, growth * 2
                if not damping < 1e20 * self._curvature.largest:
                    return Ending.CONVERGED  # not even the shortest step goes downhill
            damping = max(damping * max(0.1, 1 - (2 * min(fall / promised, 1) - 1) ** 3), 1e-30)
            steady = fall < _SETTLED * before and abs(decay - self._decay) <= 0.1 * decay
            quiet = quiet + 1 if steady else 0
        held = yield from self._sum_of_squares(weights, *self._held)
        self._weights, self._squares, self._damping, self._decay, self._quiet = (
            weights,
            squares,
            damping,
            decay,
            quiet,
        )
        self.epoch += 1
        objective = (squares + decay * (weights @ weights)) / (2 * len(self._x))
        self._losses[self.epoch] = (objective, held / (2 * len(self._held[0])) if len(self._held[0]) else math.nan)
        return None

    def _estimate_decay(self) -> Steps[float]:
        """The noise's variance over the weights' variance.

        It may only rise gradually: early errors are mostly not noise, and a decay to match them would
        flatten the curve for good.
        """
        determined = yield from self._curvature.determined(self._decay)
        noise = self._squares / max(self._y.size - determined, 0.1)
        estimate = noise * determined / max(float(self._weights @ self._weights), 1e-30)
        return max(min(estimate, _DECAY_RISE * self._decay), 1e-20)

    def leverages(self, x: Floats, pulse: Callable[[], None]) -> tuple[Floats, Floats]:
        """The outputs at x, and how far each would move if a y there moved by 1."""
        _drive(self._curvature.measure(self._weights, self._x, self._y), pulse)
        leverages = _drive(self._curvature.leverages(x, self._decay), pulse)
        return self._curvature.space.predict(self._weights, x), leverages


def _drive(steps: Steps[Result], pulse: Callable[[], None]) -> Result:
    while True:
        try:
            next(steps)
        except StopIteration as finished:
            return cast(Result, finished.value)
        pulse()
