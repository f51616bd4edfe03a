"""Levenberg–Marquardt, with Bayesian weight decay. One iteration is one epoch.

It minimises the misfit, 2·Σ loss, plus decay·Σw². For the squared loss the misfit is Σe²; any other loss becomes a
weighted Σe² afresh at each iteration (iteratively reweighted least squares). With `weight_decay` auto, the decay is
re-estimated as training goes, after MacKay (1992) and Foresee and Hagan (1997).
"""

import math
from typing import NamedTuple

import numpy as np

from bpfit.core.arrays import Floats, Indices
from bpfit.core.fit import Ending
from bpfit.core.formula.functions import CROSS_ENTROPY_OF_SUMS
from bpfit.core.formula.kinds import activate, loss_and_slope
from bpfit.core.network import IDENTITY, Network
from bpfit.core.options import PER_INPUT
from bpfit.core.settings import Settings
from bpfit.core.training.curvature import Curvature, Decay
from bpfit.core.training.damping import Step, damped_step
from bpfit.core.training.equations import Steps
from bpfit.core.training.optimizer import Stepped
from bpfit.core.training.problem import Part, Problem

_FIRST_DAMPING, _FIRST_DECAY = 0.03, 1e-9  # per row
_DECAY_RISE = 3
_SETTLED, _PATIENCE = 1e-4, 3
"""It has converged when the objective falls by less than this share, this many times running."""
_SMALLEST_ERROR = 0.05
"""Of the median error. The absolute loss would give a row that is fitted exactly an infinite weight."""
_LEAST_CURVATURE = 1e-12
"""Of the cross-entropy, which has none at a saturated output."""


def seconds(rows: int, weights: int, iterations: int) -> float:
    """Roughly what lm takes on one core. Effort is counted this way, so a busy machine makes the same choices."""
    return iterations * 1e-9 * (1.5e5 + rows * (40 + 1.2 * weights + weights**2 / 65) + weights**3 / 35)


class _Progress(NamedTuple):
    """What an iteration hands to the next, beside the weights."""

    misfit: float
    damping: float
    quiet: float
    """For how many iterations running little has changed."""
    decays: Floats
    """One for each group of weights."""


def _groups(network: Network, weight_decay: float | str) -> Indices:
    """For each weight, the decay that it is under: one for all, or one for each input and each other part."""
    groups = np.zeros(network.size)
    if weight_decay == PER_INPUT:
        first, *others = network.matrices(groups)
        first[:] = np.arange(len(first))[:, None]
        for index, matrix in enumerate(others):
            matrix[:] = len(first) + index
    return groups.astype(np.intp)


def misfit(loss: str, part: Part, predicted: Floats) -> float:
    if loss == "squared" and part.weights is None:
        errors = predicted - part.y
        return float(np.einsum("ij,ij", errors, errors))
    losses = loss_and_slope(loss, part.y, predicted)[0].sum(axis=1)
    return 2 * float((losses if part.weights is None else losses * part.weights).sum())


def mean_loss(loss: str, part: Part, predicted: Floats) -> float:
    return misfit(loss, part, predicted) / (2 * len(part.x)) if len(part.x) else math.nan


class Levenberg(Stepped):
    def __init__(self, network: Network, problem: Problem, settings: Settings, start: Floats, losses: Floats) -> None:
        self._training, self._watched = problem.training, problem.watched
        # A bounded output never quite reaches a yes or a no. Taking that miss for noise would flatten a truth table.
        is_exact = network.output_activation != IDENTITY and self._training.is_truth_table
        network, self._loss = network.for_training(settings.loss)
        self._losses = losses
        self._curvature = Curvature(network)
        self._least_misfit = 0.0
        """That of a perfect fit. It is no noise, but the cross-entropy has some wherever y is not 0 or 1."""
        if self._loss == CROSS_ENTROPY_OF_SUMS:
            self._least_misfit = misfit(settings.loss, self._training, self._training.y)
        is_automatic = isinstance(settings.weight_decay, str)
        self._bayesian, self._groups = is_automatic and not is_exact, _groups(network, settings.weight_decay)
        decay, rows = _FIRST_DECAY if is_automatic else float(settings.weight_decay), problem.training_rows
        decays = np.full(self._groups.max() + 1, decay * rows)
        self.restore(-1, np.concatenate([start, [math.nan, _FIRST_DAMPING * rows, 0], decays]))

    def state(self) -> Floats:
        return np.concatenate([self.weights, self._progress[:3], self._progress.decays])

    def restore(self, epoch: int, state: Floats) -> None:
        self.weights, (misfit, damping, quiet), decays = np.split(state, len(self._groups) + np.array([0, 3]))
        self.epoch, self._progress, self._steps = epoch, _Progress(misfit, damping, quiet, decays), None

    def _each(self, decays: Floats) -> Decay:
        return float(decays[0]) if len(decays) == 1 else decays[self._groups]

    def _sizes(self, weights: Floats) -> Floats:
        """Σw² for each group."""
        if not self._groups[-1]:
            return np.array([weights @ weights])
        return np.asarray(np.bincount(self._groups, weights * weights), float)

    def _penalty(self, weights: Floats, decays: Floats) -> float:
        return float(decays @ self._sizes(weights))

    def _misfit(self, weights: Floats) -> Steps[float]:
        return misfit(self._loss, self._training, (yield from self._curvature.predict(weights, self._training.x)))

    def _measure(self) -> Steps[None]:
        """The curvature of a weighted Σe² that has the loss's own slope at the present errors."""
        x, y, row_weights = self._training
        shares = None
        if self._loss == CROSS_ENTROPY_OF_SUMS:  # Newton's step for a logistic model
            sums = yield from self._curvature.predict(self.weights, x)
            shares = np.maximum(activate("sigmoid", sums)[1], _LEAST_CURVATURE)
            y = sums - loss_and_slope(self._loss, y, sums)[1] / shares
        elif self._loss != "squared":
            errors = (yield from self._curvature.predict(self.weights, x)) - y
            sizes = np.maximum(np.abs(errors), _SMALLEST_ERROR * np.median(np.abs(errors)) + 1e-100)
            errors = np.copysign(sizes, errors)
            shares = np.maximum(np.nan_to_num(loss_and_slope(self._loss, y, y + errors)[1] / errors), 0)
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
        # Without the decay, which changes as training goes and differs from run to run.
        losses = [progress.misfit / (2 * len(self._training.x))]
        for part in self._watched:
            predicted = yield from self._curvature.predict(weights, part.x)
            losses.append(mean_loss(self._loss, part, predicted))
        self.weights, self._progress, self.epoch = weights, progress, self.epoch + 1
        self._losses[self.epoch] = losses
        return None

    def _step(self) -> Steps[tuple[Floats, _Progress] | None]:
        """None if not even the shortest goes downhill."""
        old = self._progress
        yield from self._measure()
        decays = (yield from self._estimate_decays()) if self._bayesian and self.epoch > 0 else old.decays
        before = old.misfit + self._penalty(self.weights, decays)

        def attempt(damping: float) -> Steps[Step[tuple[Floats, float]] | None]:
            if not (solution := (yield from self._curvature.solve(self._each(decays), damping))):
                return None
            weights = self.weights + solution[0]
            new_misfit = yield from self._misfit(weights)
            return Step((weights, new_misfit), before - new_misfit - self._penalty(weights, decays), solution[1])

        if not (found := (yield from damped_step(attempt, old.damping, 1e20 * self._curvature.equations.largest))):
            return None
        ((weights, new_misfit), fall, _promised), damping = found
        steady = fall < _SETTLED * before and (np.abs(decays - old.decays) <= 0.1 * decays).all()
        return weights, _Progress(new_misfit, damping, (old.quiet + 1) * steady, decays)

    def _estimate_decays(self) -> Steps[Floats]:
        """The noise's variance over the weights' variance.

        It may only rise gradually: early errors are mostly not noise, and a decay to match them would
        flatten the curve for good.
        """
        decays = self._progress.decays
        determined = np.bincount(self._groups, (yield from self._curvature.determined(self._each(decays))))
        noise = max(self._progress.misfit - self._least_misfit, 0) / max(self._training.y.size - determined.sum(), 0.1)
        estimates = noise * determined / np.maximum(self._sizes(self.weights), 1e-30)
        return np.asarray(np.maximum(np.minimum(estimates, _DECAY_RISE * decays), 1e-20))
