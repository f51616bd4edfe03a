"""What went wrong in a run, in one sentence, and what mends it."""

import math
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from bpfit.core import prediction
from bpfit.core.arrays import Floats
from bpfit.core.explain.neurons import dissect
from bpfit.core.fit import Ending, Fit
from bpfit.core.formula import kinds
from bpfit.core.options import AUTO, PER_INPUT
from bpfit.core.scores import HELD_OUT, Measured, pattern, rms
from bpfit.core.settings import GROW, MAX_EPOCHS, Settings
from bpfit.core.training import starts
from bpfit.core.training.probes import probes
from bpfit.core.training.problem import Part, Problem, is_one_row
from bpfit.i18n import _

ENOUGH_ROWS = 20_000
_POOR = 0.15
"""A fit is poor when it misses a pattern of this share of y's spread."""
_NOTHING = 0.05
"""An R² below this explains nothing."""
_SWING = 0.4
"""A curve swings when it goes this share of y's range beyond its own values at the rows."""
_STILL_FALLING = 0.85
"""A loss is still falling if twice the epochs brought it down to this share."""


@dataclass(frozen=True)
class Advice:
    kind: str
    """diverged, rate, dead, stalled, underfit, overfit, unexplained, goal or monotonic"""
    text: str
    remedy: str
    """Empty if there is none."""
    changes: dict[str, Any] = field(default_factory=dict)
    """The settings to change. None at all means that the remedy, if any, is Best fit."""

    @property
    def is_about_a_pattern(self) -> bool:
        return self.kind not in ("diverged", "overfit", "unexplained", "goal", "monotonic")

    def without_remedy(self) -> "Advice":
        """And without blaming any setting."""
        return Advice("underfit", _underfits(), "") if self.is_about_a_pattern else Advice(self.kind, self.text, "")

    def __str__(self) -> str:
        changes = ", ".join(f"{name}={value!r}" for name, value in self.changes.items())
        return f"{self.text} Try {changes or 'bpfit.fit'}." if self.remedy else self.text


def _underfits() -> str:
    return _("The network underfits: it misses part of the pattern in the data.")


def _with_best_fit(kind: str, text: str) -> Advice:
    return Advice(kind, text, _("Best fit"))


def _with_auto_rate(kind: str, text: str) -> Advice:
    return Advice(kind, text, _("Use the automatic rate"), {"learning_rate": AUTO})


def _times_the_safe_rate(fit: Fit) -> float:
    if not fit.learning_rate:
        return 1.0
    automatic = fit.settings.changed(learning_rate=AUTO)
    return fit.learning_rate / starts.learning_rate(fit.network, Problem.of(fit.data, automatic, fit.rows), automatic)


def _dead_share(fit: Fit, x: Floats) -> float:
    """The largest share of any layer's neurons that pass no gradient back, whatever the row."""
    return max((float(layer.dead.mean()) for layer in dissect(fit, x[:: len(x) // 200 + 1])[1:-1]), default=0)


def _is_unscaled(fit: Fit) -> bool:
    reach = [float(np.ptp(each, axis=0).max()) for each in (fit.x_range, fit.y_range)]
    largest = max(np.abs(fit.x_range).max(), np.abs(fit.y_range).max())
    return fit.settings.scaling == "none" and not is_one_row(fit.data) and bool(largest > 20 or min(reach) < 0.1)


def _is_out_of_reach(fit: Fit) -> bool:
    """Whether some y lies well beyond what the output activation can give."""
    low, high = kinds.bounds(fit.network.output_activation)
    least, most = fit.y_scale.apply(fit.y_range)
    return bool((np.maximum(low - least, most - high) > 0.1 * (most - least)).any())


def _saturates(fit: Fit) -> bool:
    """Whether the hidden neurons level off on both sides, so that any huge weights leave them flat."""
    return all(np.isfinite(kinds.bounds(activation)).all() for activation in fit.network.activations)


def _turns_back(fit: Fit, x: Floats, y: Floats) -> bool:
    """Whether the data, beyond its noise, goes the way that a monotonic fit may not."""
    sign, order = 1 if fit.settings.monotonic == "increasing" else -1, np.argsort(x[:, 0])
    groups = np.array_split(sign * y[order], min(20, len(order) // 3 + 1))
    levels = np.array([group.mean(axis=0) for group in groups])
    # Second differences leave a smooth curve out, and have six times the noise's variance.
    noise = np.sqrt(np.square(np.diff(y[order], 2, axis=0)).sum(axis=0) / (6 * max(len(y) - 2, 1)))
    chance = 5 * noise / math.sqrt(len(groups[-1]))
    return bool((np.maximum.accumulate(levels) - levels > np.maximum(2 * _POOR, chance)).any())


def _is_still_learning(fit: Fit) -> bool:
    """Judged before any decay of the rate, which lowers the loss by itself."""
    end = fit.epoch // 2 if fit.learning_rate and fit.settings.decay_epochs else fit.epoch
    is_falling = fit.losses[end, 0] < _STILL_FALLING * fit.losses[end // 2, 0]
    return fit.ending is Ending.DONE and fit.epoch < MAX_EPOCHS and bool(is_falling)


def _with_more_epochs(fit: Fit, kind: str, text: str) -> Advice:
    epochs = max(Settings.of(optimizer=fit.settings.optimizer).epochs, min(5 * fit.epoch, MAX_EPOCHS))
    return Advice(kind, text, _("Train for longer"), {"epochs": epochs})


def _with_scaling(kind: str) -> Advice:
    text = _("The data's numbers are far from 1 in size, and the network cannot learn them unscaled.")
    return Advice(kind, text, _("Scale the data"), {"scaling": "standard", "learning_rate": AUTO})


def _why_diverged(fit: Fit) -> Advice:
    if _is_unscaled(fit):
        return _with_scaling("diverged")
    if not fit.learning_rate or not np.isfinite(fit.losses[0, 0]):
        return _with_best_fit(
            "diverged", _("The activation or the loss gives numbers that are too large, or none at all.")
        )
    text = _("The loss blew up, because the learning rate is too high: each update overshoots more than the last.")
    if _times_the_safe_rate(fit) > 1:
        return _with_auto_rate("diverged", text)
    return Advice("diverged", text, _("Lower the rate"), {"learning_rate": float(f"{fit.learning_rate / 10:.2g}")})


def _why_poor(fit: Fit, x: Floats, y: Floats, errors: Floats) -> Advice:
    """y and the errors are in units of y's spread."""
    settings, excess = fit.settings, _times_the_safe_rate(fit)
    usual = Settings.of(optimizer=settings.optimizer)
    if settings.uses("monotonic") and _turns_back(fit, x, y):
        text = _("The data goes the other way, but the Monotonic setting does not let the curve follow it.")
        return Advice("monotonic", text, _("Let it turn"), {"monotonic": "none"})
    if fit.ending is Ending.GOAL:
        text = _("Training stopped at the error goal, while the network still missed part of the pattern.")
        return Advice("goal", text, _("Train past the goal"), {"goal": None})
    if settings.scaling == "none" and _is_out_of_reach(fit):
        text = _("Some y lies beyond what the output activation can give.")
        return Advice("underfit", text, _("Scale the data"), {"scaling": "standard"})
    if _is_unscaled(fit):
        return _with_scaling("stalled")
    if (dead := _dead_share(fit, x)) >= 0.3 and not (excess >= 2 and _saturates(fit)):
        text = _("{share:.0%} of a layer's neurons are dead: they are flat for every point, so they cannot learn.")
        if excess > 1:
            return _with_auto_rate("dead", text.format(share=dead))
        return _with_best_fit("dead", text.format(share=dead))
    if excess >= 2:
        return _with_auto_rate("rate", _("The learning rate is too high for the fit to settle."))
    if settings.init_range and settings.uses("init") and not _is_still_learning(fit):
        text = _("Learning has stalled: from a uniform start, the neurons are too alike and their gradients too small.")
        return Advice("stalled", text, _("Spread the starting weights"), {"init": "spread"})
    if excess < 0.3:
        return _with_auto_rate("stalled", _("The learning rate is so low that the network has not had time to learn."))
    if settings.weight_decay not in (0, AUTO, PER_INPUT) and settings.uses("weight_decay"):
        text = _("The weight decay holds the weights too small to follow the data.")
        return Advice("underfit", text, _("Use the default decay"), {"weight_decay": usual.weight_decay})
    if (fit.ending is Ending.DONE and settings.epochs < usual.epochs / 2) or _is_still_learning(fit):
        return _with_more_epochs(fit, "stalled", _("Training ended before the network had learnt the curve."))
    # At rest the errors average 0, since the output's threshold alone can see to that.
    if fit.learning_rate and settings.schedule == "constant" and abs(errors.mean()) > 0.15 * errors.std():
        text = _("At this constant learning rate the curve keeps jumping after the latest points, and never settles.")
        return Advice("rate", text, _("Let the rate decay"), {"schedule": "decay"})
    if not Part(x, y).is_truth_table:
        return _with_best_fit("underfit", _underfits())
    if not settings.hidden:
        text = _("No straight line parts these answers, so the network needs a hidden layer.")
        return Advice("underfit", text, _("Add a layer"), {"hidden": 2 * x.shape[1]})
    text = _("Learning is stuck in a local minimum, with some answers wrong. Other starting weights may avoid it.")
    return Advice("stalled", text, _("New seed"), {"seed": (settings.seed + 1) % 2**32, "start": None})


def _why_short_of_goal(fit: Fit, training: Measured) -> Advice | None:
    if fit.settings.goal is None or fit.ending is Ending.GOAL:
        return None
    error = rms(training.predicted - training.y)
    text = _("The error goal of {goal:g} was not reached: the training MSE is {mse:.3g}.")
    text = text.format(goal=fit.settings.goal, mse=error * error)
    if _is_still_learning(fit):
        return _with_more_epochs(fit, "goal", text)
    if fit.ending is Ending.CONVERGED and fit.settings.weight_decay and fit.settings.init != GROW:
        text += " " + _("The weight decay keeps the curve from following the points more closely.")
        return Advice("goal", text, _("Turn the decay off"), {"weight_decay": 0})
    return Advice("goal", text + " " + _("It hardly falls any more: the goal may lie below the data's noise."), "")


def _overfits(errors: Floats, held: Floats) -> bool:
    seen, unseen = np.sqrt(np.mean(errors**2)), np.sqrt(np.mean(held**2))
    return bool(unseen > 0.1 and unseen > seen * (1.3 + 5.5 / math.sqrt(len(held))))  # a few look bad by chance


def _swings(fit: Fit, x: Floats, y: Floats) -> bool:
    """Between neighbouring rows or, with several inputs, beyond all of them. Many rows hold a network in place."""
    if len(x) > max(200, 2 * fit.network.size):
        return False
    rows = np.unique(fit.x_scale.apply(x), axis=0)
    # Between yes-or-no answers, only the side of 0.5 counts.
    if len(rows) < 2 or all(fit.used.yes_or_no) or Part(x, y).is_truth_table:
        return False
    points = probes(rows, 400)
    on_rows, between = (prediction.outputs(fit.network, fit.weights, each) for each in (rows, points))
    if rows.shape[1] == 1:
        gaps = np.searchsorted(rows[1:-1, 0], points[:, 0])
        low, high = np.minimum(on_rows[gaps], on_rows[gaps + 1]), np.maximum(on_rows[gaps], on_rows[gaps + 1])
    else:
        low, high = on_rows.min(axis=0), on_rows.max(axis=0)
    ranges = np.ptp(y, axis=0)
    return bool((np.maximum(between - high, low - between) > _SWING * np.where(ranges, ranges, np.inf)).any())


def diagnose(fit: Fit, measured: list[Measured]) -> Advice | None:
    """Nothing for a sound fit, or for one whose training has not ended."""
    if fit.ending is Ending.STOPPED:
        return None
    if fit.ending is Ending.DIVERGED:
        return _why_diverged(fit)
    if measured[0].out_of == 1:
        return _why_short_of_goal(fit, measured[0])
    rows = slice(None, None, len(measured[0].y) // ENOUGH_ROWS + 1)
    x, y = measured[0].x[rows], fit.y_scale.apply(measured[0].y[rows])
    spread = np.where(np.ptp(y, axis=0) > 0, y.std(axis=0), np.inf)

    def misses(part: Measured) -> Floats:
        return (fit.y_scale.apply(part.predicted[rows]) - fit.y_scale.apply(part.y[rows])) / spread

    with np.errstate(all="ignore"):
        errors = misses(measured[0])
        # Half way between its two answers, a truth table's row is a whole spread off at least.
        is_wrong = len(x) > 2 and np.abs(errors).max() > 0.9 and Part(x, y).is_truth_table
        is_held_back = fit.settings.uses("monotonic") and rms(errors) > _POOR and _turns_back(fit, x, y / spread)
        if is_wrong or is_held_back or any(pattern(errors[np.argsort(column)]) > _POOR for column in x.T[:8]):
            return _why_poor(fit, x, y / spread, errors)
        if any(part.rows == HELD_OUT and _overfits(errors, misses(part)) for part in measured):
            text = _("The network overfits: it follows its training points closely, but strays between them.")
        elif _swings(fit, x, y):
            text = _("The curve swings between the rows, far from any of them.")
        elif (np.mean(errors**2, axis=0) > 1 - _NOTHING).any():
            return _with_best_fit("unexplained", _("The fit explains next to nothing: it is no better than y's mean."))
        else:
            return _why_short_of_goal(fit, measured[0])
    if fit.settings.optimizer == "lm" and not isinstance(fit.settings.weight_decay, str) and fit.settings.init != GROW:
        return Advice("overfit", text, _("Use automatic weight decay"), {"weight_decay": AUTO})
    return _with_best_fit("overfit", text)
