"""Brings neurons to their best numbers, and weighs the evidence for them (MacKay, 1992)."""

import math
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from bpfit.core.arrays import Floats
from bpfit.core.engine import growth_kernels as kernels
from bpfit.core.training.curvature import Curvature
from bpfit.core.training.damping import Step, damped_step
from bpfit.core.training.equations import Equations, Steps
from bpfit.core.training.growth.neurons import Neurons, SteepnessLimit, prior_of
from bpfit.core.training.levenberg import seconds
from bpfit.core.training.means import Means

EXACT = 2e-5
"""An error below this share of y's spread is not worth more neurons."""
_NOISE_LEVELS = 12.0
"""The natural logarithm of the range of noise levels that are equally likely beforehand."""
_LEAST_PRICE = 4.0
"""Of a neuron, in log evidence. Laplace's approximation undercharges one that the rows hardly pin down."""
_SETTLED, _SETTLED_SHARE = 0.1, 0.01
"""Polishing ends once steps gain less χ² than the first, or less than this share of what it has gained so far."""


@dataclass(frozen=True, eq=False)
class Stage:
    """A polished network on the way to wider ones."""

    neurons: Neurons
    errors: Floats
    """y − ŷ on each row."""
    noise: float
    """The variance of a row of weight 1."""
    log_likelihood: float
    log_occam: float
    """The share of all possible networks of this width that fit about as well."""
    variances: Floats
    """Of each number."""

    @property
    def log_evidence(self) -> float:
        return self.log_likelihood + self.log_occam


def _log_likelihood(squares: float, rows: Means) -> float:
    """Of errors with this weighted sum of squares, with the noise level integrated out."""
    count = len(rows)
    constant = math.lgamma(count / 2) - math.log(2 * _NOISE_LEVELS) + float(np.log(rows.weights).sum()) / 2
    return constant - count / 2 * math.log(math.pi * squares)


class _Fitted(NamedTuple):
    neurons: Neurons
    errors: Floats
    squares: float
    """The weighted Σe²."""
    penalty: float
    """−2·log of the prior density, apart from a constant."""


class Polisher:
    """For networks of one width, on one set of rows."""

    def __init__(self, like: Neurons, rows: Means, limit: SteepnessLimit) -> None:
        self._rows, self._curvature, self._limit = rows, Curvature(like.network), limit
        spread = float(rows.y.std()) or 1.0
        self._prior = prior_of(like, rows.x[:, 0], max(spread, abs(float(rows.y.mean()))))
        self.spent = 0.0
        self._shares = None if (rows.weights == 1).all() else rows.weights[:, None]
        self._least_noise = (EXACT * spread) ** 2
        self._freedom = max(len(rows) - len(like.numbers), len(rows) / 4)
        self._step_seconds = seconds(len(rows), len(like.numbers), 1)

    def _fitted(self, neurons: Neurons) -> Steps[_Fitted]:
        rows = self._rows
        errors = yield from self._curvature.predict(neurons.weights, rows.x)
        return _Fitted(
            neurons, errors, *kernels.measure_fit(rows.y, rows.weights, neurons.numbers, self._prior, errors)
        )

    def _noise(self, fitted: _Fitted) -> float:
        return fitted.squares / self._freedom + self._least_noise

    def measure(self, neurons: Neurons, noise: float) -> Steps[Equations]:
        """The curvature and the way downhill of Σe² + noise·penalty, in the neurons' own numbers."""
        equations = self._curvature.equations
        yield from self._curvature.add_up(neurons.weights, self._rows.x, self._rows.y, self._shares)
        kernels.to_neurons(
            neurons.weights, neurons.numbers, neurons.are_waves, self._prior, noise, equations.stride, equations.padded
        )
        self.spent += self._step_seconds
        return equations

    def _attempt(self, old: _Fitted, noise: float, ridge: Floats, damping: float) -> Steps[Step[_Fitted] | None]:
        equations, neurons = self._curvature.equations, old.neurons
        damping *= old.squares + len(old.errors) * self._least_noise
        kernels.damp(neurons.numbers, neurons.are_waves, self._prior, damping, ridge, equations.diagonal)
        if (step := (yield from equations.solve(0.0))) is None:
            return None
        self._limit.hold((moved := Neurons(neurons.activation, neurons.numbers + step)).table)
        new = yield from self._fitted(moved)
        fall = old.squares - new.squares + noise * (old.penalty - new.penalty)
        return Step(new, fall, float(step @ (equations.right_side + ridge * step)))

    def polish(self, neurons: Neurons, most_steps: int) -> Steps[Stage]:
        fitted, damping, gained, quiet = (yield from self._fitted(neurons)), 1e-3, 0.0, 0
        for _step in range(most_steps):
            yield from self.measure(fitted.neurons, noise := self._noise(fitted))
            attempt = partial(self._attempt, fitted, noise, np.zeros(len(neurons.numbers)))
            if not (found := (yield from damped_step(attempt, damping, 1e6))):
                break
            (fitted, fall, _promised), damping = found
            gained += fall / noise
            quiet = quiet + 1 if fall / noise < max(_SETTLED, _SETTLED_SHARE * gained) else 0
            if quiet == 2:
                break
        return (yield from self._weigh(fitted))

    def _weigh(self, fitted: _Fitted) -> Steps[Stage]:
        """By Laplace's approximation."""
        neurons, errors, noise = fitted.neurons, fitted.errors[:, 0], self._noise(fitted)
        equations = yield from self.measure(neurons, noise)
        # The numbers differ hugely in size, so the matrix is balanced first.
        balance = 1 / np.sqrt(np.abs(equations.diagonal))
        equations.matrix *= balance * balance[:, None]
        if (yield from equations.invert(0.0)) is None:
            return Stage(neurons, errors, noise, -math.inf, 0.0, np.zeros(len(balance)))
        narrowing = equations.log_determinant - float(np.log(balance**2 * noise * self._prior[1]).sum())
        log_occam = -max((narrowing + fitted.penalty) / 2, _LEAST_PRICE * neurons.count)
        variances = noise * balance**2 * np.square(equations.inverse_factor).sum(axis=0)[: len(balance)]
        likelihood = _log_likelihood(fitted.squares + len(errors) * self._least_noise, self._rows)
        return Stage(neurons, errors, noise, likelihood, log_occam, variances)
