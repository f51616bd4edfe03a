"""What went wrong in a run, in one sentence, and what mends it."""

import math
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from bpfit.core.arrays import Floats
from bpfit.core.explain.neurons import dissect
from bpfit.core.fit import Ending, Fit
from bpfit.core.options import AUTO
from bpfit.core.scores import HELD_OUT, Measured, pattern
from bpfit.core.settings import Settings
from bpfit.core.training import starts
from bpfit.core.training.problem import Problem
from bpfit.i18n import _

ENOUGH_ROWS = 20_000
_POOR = 0.15
"""A fit is poor when it misses a pattern of this share of y's spread."""


@dataclass(frozen=True)
class Advice:
    kind: str
    """diverged, rate, dead, stalled, underfit or overfit"""
    text: str
    remedy: str
    changes: dict[str, Any] = field(default_factory=dict)
    """The settings to change. None at all means that the remedy is Best fit."""

    def __str__(self) -> str:
        changes = ", ".join(f"{name}={value!r}" for name, value in self.changes.items())
        return f"{self.text} Try {changes or 'bpfit.fit'}."


def _with_best_fit(kind: str, text: str) -> Advice:
    return Advice(kind, text, _("Best fit"))


def _with_auto_rate(kind: str, text: str) -> Advice:
    return Advice(kind, text, _("Use the automatic rate"), {"learning_rate": AUTO})


def _times_the_safe_rate(fit: Fit) -> float:
    if not fit.learning_rate:
        return 1.0
    automatic = fit.settings.changed(learning_rate=AUTO)
    return fit.learning_rate / starts.learning_rate(fit.network, Problem.of(fit.data, automatic), automatic)


def _dead_share(fit: Fit, x: Floats) -> float:
    """The largest share of any layer's neurons that pass no gradient back, whatever the row."""
    return max((float(layer.dead.mean()) for layer in dissect(fit, x[:: len(x) // 200 + 1])[1:-1]), default=0)


def _is_unscaled(fit: Fit) -> bool:
    reach = [float(np.ptp(each, axis=0).max()) for each in (fit.data.x_range, fit.data.y_range)]
    largest = max(np.abs(fit.data.x_range).max(), np.abs(fit.data.y_range).max())
    return fit.settings.scaling == "none" and bool(largest > 20 or min(reach) < 0.1)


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


def _why_poor(fit: Fit, x: Floats, errors: Floats) -> Advice:
    settings, excess = fit.settings, _times_the_safe_rate(fit)
    usual = Settings.of(optimizer=settings.optimizer)
    if _is_unscaled(fit):
        return _with_scaling("stalled")
    if (dead := _dead_share(fit, x)) >= 0.3:
        text = _("{share:.0%} of a layer's neurons are dead: they are flat for every point, so they cannot learn.")
        if excess > 1:
            return _with_auto_rate("dead", text.format(share=dead))
        return _with_best_fit("dead", text.format(share=dead))
    if excess >= 2:
        return _with_auto_rate("rate", _("The learning rate is too high for the fit to settle."))
    if settings.init == "uniform":
        text = _("Learning has stalled: from a uniform start, the neurons are too alike and their gradients too small.")
        return Advice("stalled", text, _("Spread the starting weights"), {"init": "spread"})
    if excess < 0.3:
        return _with_auto_rate("stalled", _("The learning rate is so low that the network has not had time to learn."))
    if settings.weight_decay not in (0, AUTO):
        text = _("The weight decay holds the weights too small to follow the data.")
        return Advice("underfit", text, _("Use the default decay"), {"weight_decay": usual.weight_decay})
    if fit.ending is Ending.DONE and settings.epochs < usual.epochs / 2:
        text = _("Training ended before the network had learnt the curve.")
        return Advice("stalled", text, _("Train for longer"), {"epochs": usual.epochs})
    # At rest the errors average 0, since the output's threshold alone can see to that.
    if fit.learning_rate and settings.schedule == "constant" and abs(errors.mean()) > 0.15 * errors.std():
        text = _("At this constant learning rate the curve keeps jumping after the latest points, and never settles.")
        return Advice("rate", text, _("Let the rate decay"), {"schedule": "decay"})
    return _with_best_fit("underfit", _("The network underfits: it misses part of the pattern in the data."))


def _overfits(fit: Fit, x: Floats, y: Floats, errors: Floats, held: Floats | None) -> bool:
    if held is not None:
        # Chance alone can make a few held-out points look bad.
        seen, unseen = np.sqrt(np.mean(errors**2)), np.sqrt(np.mean(held**2))
        if unseen > 0.1 and unseen > seen * (1.3 + 5.5 / math.sqrt(len(held))):
            return True
    if not fit.data.is_curve or len(x) > 2 * fit.network.size:
        return False
    ordered = np.sort(x, axis=0)
    between = fit.y_scale.apply(fit.respond((ordered[1:] + ordered[:-1]) / 2))
    return bool(np.ptp(y) and max(between.max() - y.max(), y.min() - between.min()) > np.ptp(y) / 2)


def diagnose(fit: Fit, measured: list[Measured]) -> Advice | None:
    """Nothing for a sound fit, or for one whose training has not ended."""
    if fit.ending is Ending.STOPPED:
        return None
    if fit.ending is Ending.DIVERGED:
        return _why_diverged(fit)
    rows = slice(None, None, len(measured[0].y) // ENOUGH_ROWS + 1)
    x, y = measured[0].x[rows], fit.y_scale.apply(measured[0].y[rows])
    spread = np.where(np.ptp(y, axis=0) > 0, y.std(axis=0), np.inf)

    def misses(part: Measured) -> Floats:
        return (fit.y_scale.apply(part.predicted[rows]) - fit.y_scale.apply(part.y[rows])) / spread

    with np.errstate(all="ignore"):
        errors = misses(measured[0])
        if any(pattern(errors[np.argsort(column)]) > _POOR for column in x.T[:8]):
            return _why_poor(fit, x, errors)
        if not _overfits(fit, x, y, errors, next((misses(part) for part in measured if part.rows == HELD_OUT), None)):
            return None
    text = _("The network overfits: it follows its training points closely, but strays between them.")
    if fit.settings.optimizer == "lm" and fit.settings.weight_decay != AUTO:
        return Advice("overfit", text, _("Use automatic weight decay"), {"weight_decay": AUTO})
    return _with_best_fit("overfit", text)
