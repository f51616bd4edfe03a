"""What went wrong in a run, in one sentence, and what mends it."""

import math
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from bpfit.core import prediction
from bpfit.core.arrays import Floats
from bpfit.core.explain.neurons import dissect
from bpfit.core.fit import Ending, Fit
from bpfit.core.options import AUTO, PER_INPUT
from bpfit.core.scores import HELD_OUT, Measured, pattern
from bpfit.core.settings import GROW, Settings
from bpfit.core.training import starts
from bpfit.core.training.probes import probes
from bpfit.core.training.problem import Problem
from bpfit.i18n import _

ENOUGH_ROWS = 20_000
_POOR = 0.15
"""A fit is poor when it misses a pattern of this share of y's spread."""
_NOTHING = 0.05
"""An R² below this explains nothing."""
_SWING = 0.4
"""A curve swings when it goes this share of y's range beyond its own values at the rows."""


@dataclass(frozen=True)
class Advice:
    kind: str
    """diverged, rate, dead, stalled, underfit, overfit or unexplained"""
    text: str
    remedy: str
    """Empty if there is none."""
    changes: dict[str, Any] = field(default_factory=dict)
    """The settings to change. None at all means that the remedy, if any, is Best fit."""

    @property
    def is_about_a_pattern(self) -> bool:
        return self.kind not in ("diverged", "overfit", "unexplained")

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
    if settings.weight_decay not in (0, AUTO, PER_INPUT) and settings.uses("weight_decay"):
        text = _("The weight decay holds the weights too small to follow the data.")
        return Advice("underfit", text, _("Use the default decay"), {"weight_decay": usual.weight_decay})
    if fit.ending is Ending.DONE and settings.epochs < usual.epochs / 2:
        text = _("Training ended before the network had learnt the curve.")
        return Advice("stalled", text, _("Train for longer"), {"epochs": usual.epochs})
    # At rest the errors average 0, since the output's threshold alone can see to that.
    if fit.learning_rate and settings.schedule == "constant" and abs(errors.mean()) > 0.15 * errors.std():
        text = _("At this constant learning rate the curve keeps jumping after the latest points, and never settles.")
        return Advice("rate", text, _("Let the rate decay"), {"schedule": "decay"})
    return _with_best_fit("underfit", _underfits())


def _overfits(errors: Floats, held: Floats) -> bool:
    seen, unseen = np.sqrt(np.mean(errors**2)), np.sqrt(np.mean(held**2))
    return bool(unseen > 0.1 and unseen > seen * (1.3 + 5.5 / math.sqrt(len(held))))  # a few look bad by chance


def _swings(fit: Fit, x: Floats, y: Floats) -> bool:
    """Between neighbouring rows or, with several inputs, beyond all of them. Many rows hold a network in place."""
    if len(x) > max(200, 2 * fit.network.size):
        return False
    rows = np.unique(fit.x_scale.apply(x), axis=0)
    if len(rows) < 2:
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
    rows = slice(None, None, len(measured[0].y) // ENOUGH_ROWS + 1)
    x, y = measured[0].x[rows], fit.y_scale.apply(measured[0].y[rows])
    spread = np.where(np.ptp(y, axis=0) > 0, y.std(axis=0), np.inf)

    def misses(part: Measured) -> Floats:
        return (fit.y_scale.apply(part.predicted[rows]) - fit.y_scale.apply(part.y[rows])) / spread

    with np.errstate(all="ignore"):
        errors = misses(measured[0])
        if any(pattern(errors[np.argsort(column)]) > _POOR for column in x.T[:8]):
            return _why_poor(fit, x, errors)
        if any(part.rows == HELD_OUT and _overfits(errors, misses(part)) for part in measured):
            text = _("The network overfits: it follows its training points closely, but strays between them.")
        elif _swings(fit, x, y):
            text = _("The curve swings between the rows, far from any of them.")
        elif (np.mean(errors**2, axis=0) > 1 - _NOTHING).any():
            return _with_best_fit("unexplained", _("The fit explains next to nothing: it is no better than y's mean."))
        else:
            return None
    if fit.settings.optimizer == "lm" and not isinstance(fit.settings.weight_decay, str) and fit.settings.init != GROW:
        return Advice("overfit", text, _("Use automatic weight decay"), {"weight_decay": AUTO})
    return _with_best_fit("overfit", text)
