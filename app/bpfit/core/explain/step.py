"""One update of plain BP with all its numbers, taken from the trainer itself."""

from dataclasses import dataclass

import numpy as np

from bpfit.core.arrays import Floats
from bpfit.core.engine.descent_kernels import scheduled
from bpfit.core.fit import Fit
from bpfit.core.settings import Settings
from bpfit.core.training import starts
from bpfit.core.training.descent import Descent
from bpfit.core.training.problem import Problem


@dataclass(frozen=True, eq=False)
class Step:
    fit: Fit
    row: int
    rate: float
    target: Floats
    """The scaled y."""
    loss: float
    sums: list[Floats]
    outputs: list[Floats]
    slopes: list[Floats]
    deltas: list[Floats]
    """Each of these four has an entry per layer, the input layer first."""
    gradient: Floats
    weights_after: Floats
    """Both are laid out as the fit's weights are."""

    @property
    def is_the_runs_own(self) -> bool:
        """Whether the run itself updates in this way."""
        settings = self.fit.settings
        return (
            settings.optimizer == "sgd"
            and settings.batch_size == 1
            and not (settings.momentum or settings.weight_decay)
        )


def _rate(fit: Fit) -> float:
    """The rate of the coming epoch, or a safe one if the run has none that suits plain BP."""
    settings = fit.settings
    if settings.optimizer == "sgd" and fit.learning_rate:
        decay_epochs = settings.epochs if settings.schedule == "decay" else 0
        return fit.learning_rate * float(scheduled.py_func(min(fit.epoch + 1, settings.epochs), decay_epochs))  # type: ignore[attr-defined]
    plain = settings.changed(optimizer="sgd", learning_rate="auto", momentum=0, weight_decay=0)
    return starts.learning_rate(fit.network, Problem.of(fit.data, plain), plain)


def take_step(fit: Fit, row: int) -> Step:
    """Train a copy of the weights for one epoch on this one row."""
    network, rate = fit.network, _rate(fit)
    x, y = fit.x_scale.apply(fit.data.inputs[row : row + 1]), fit.y_scale.apply(fit.data.outputs[row : row + 1])
    # Momentum changes nothing in a first step, but it makes the optimiser keep the gradient.
    settings = Settings.of(loss=fit.settings.loss, schedule="constant", momentum=0.5)
    losses = np.zeros((2, 2))
    descent = Descent(network, Problem(x, y, 1, fit.x_scale, fit.y_scale), settings, fit.weights, rate, losses)
    descent.work(until=1)
    weights_after, gradient = descent.state().reshape(2, -1)
    sums, outputs, slopes, deltas = (
        [descent.space.values(index, name)[0] for index in range(len(network.widths))]
        for name in ("sums", "outputs", "slopes", "deltas")
    )
    return Step(fit, row, rate, y[0], float(losses[0, 0]), sums, outputs, slopes, deltas, gradient, weights_after)
