"""Best fit, from data to a choice. docs/best-fit.md gives the method."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from bpfit.core import lookup
from bpfit.core.arrays import Floats, Indices
from bpfit.core.best_fit import caveats
from bpfit.core.best_fit.choice import Choice
from bpfit.core.best_fit.judge import Candidate
from bpfit.core.best_fit.monotonic import with_room_not_to_turn
from bpfit.core.best_fit.pool import best_candidate
from bpfit.core.best_fit.smallest import Judged, smallest
from bpfit.core.best_fit.task import Progress, Task
from bpfit.core.data import Data
from bpfit.core.fit import Fit
from bpfit.core.outliers.screening import screened
from bpfit.core.rows import Role
from bpfit.core.settings import Settings
from bpfit.core.tolerance import Tolerance, Verdict
from bpfit.core.training.problem import check
from bpfit.core.training.run import Run
from bpfit.core.uncertainty.band import Band, NoBandError
from bpfit.core.uncertainty.claims import MANY_PROBES, MOST_GRID_INPUTS, PROBES, Claims

_EPOCHS = 100
_DEVIATIONS = 4


@np.errstate(all="ignore")
def best_fit(
    data: Data,
    tolerance: float | str | None = None,
    progress: Callable[[float], None] = lambda share: None,
    **fixed: Any,
) -> Choice:
    """`progress` gets the share done, and may raise Cancelled. `fixed` may set outliers, holdout and monotonic."""
    data.check_trainable()
    asked = None if tolerance is None else Tolerance.of(tolerance)
    base = Settings.of(**{"optimizer": "lm", "epochs": _EPOCHS, "outliers": "drop"} | fixed)
    check(data, base.changed(hidden=(), optimizer="sgd"))
    rows = data.rows(base.holdout)
    if len(usable := np.flatnonzero(rows.roles <= Role.HELD_OUT)) == len(data):
        return caveats.noting_branches(_search(data, asked, base, progress))
    # The search never sees the other rows, so not even their number can sway it.
    choice = _search(
        replace(data.taken(usable), given_rows=rows.taken(usable)), asked, base.changed(holdout=0), progress
    )
    # The same training again, now with the test rows' loss at each epoch.
    fit = Run(data, choice.fit.settings.changed(holdout=base.holdout)).finish(lambda _epoch: progress(1))
    fit = replace(fit, verdict=choice.fit.verdict, unseen_rmse=choice.unseen_rmse)
    doubtful = usable[list(choice.doubtful_rows)]
    return caveats.noting_branches(replace(choice, fit=fit, doubtful_rows=tuple(doubtful.tolist())))


def _rests_at_zero(y: Floats, set_points: Indices) -> bool:
    """Whether y is never negative, and each output is 0 at three set points at least, and at a tenth of them."""
    if y.min() != 0 or not y.any():
        return False
    zeros = np.array([len(np.unique(set_points[column == 0])) for column in y.T])
    return bool((zeros >= max(3, (set_points.max() + 1) / 10)).all())


def _band_of(fit: Fit) -> Band | None:
    try:
        return Band(fit)
    except NoBandError:
        return None


def _claims(fit: Fit, band: Band | None, candidate: Candidate, asked: Tolerance | None) -> Claims:
    errors = candidate.unseen.in_own_units()
    errors = errors[~np.isnan(errors[:, 0])]
    if band and np.isfinite((claims := Claims.of(band, MANY_PROBES if asked else PROBES)).unseen_rmse).all():
        return claims.no_better_than(errors) if len(fit.data.x_names) > MOST_GRID_INPUTS else claims
    return Claims.from_errors(fit, errors)


def _explains_its_outliers(fit: Fit, band: Band | None) -> bool:
    """The chosen fit has the last word: rows that all lie within a few of its standard errors were no blunders."""
    x, y = fit.data.inputs[fit.outliers], fit.data.outputs[fit.outliers]
    if not band or not len(x) or lookup.outside(fit, x).any():
        return False
    return bool((np.abs(y - fit.respond(x)) <= _DEVIATIONS * np.hypot(*band.std_errors(x))).all())


def _search(data: Data, asked: Tolerance | None, base: Settings, progress: Callable[[float], None]) -> Choice:
    if not len(screened(data, base)[1]):
        base = base.changed(outliers="keep")
    task = Task(data, base, Progress(progress, expected=0.5 + data.y.size / 30_000))
    rows, set_points = task.training_data(), task.problem(base).set_points.numbers
    if _rests_at_zero(rows.outputs, set_points):
        task = replace(task, base=base.changed(output_activation="relu"))
    if asked:
        asked.check(rows)
    task.progress()
    best, autocorrelation = best_candidate(task)
    fit = with_room_not_to_turn(task, best.trained())
    if _explains_its_outliers(fit, band := _band_of(fit)):
        return _search(data, asked, base.changed(outliers="keep"), progress)
    judged = Judged.of(fit, claims := _claims(fit, band, best, asked), asked or Tolerance(0, False))
    if asked:
        judged = smallest(task, judged, asked)
    verdict = Verdict(asked, judged.on_rows, judged.between_rows) if asked else None
    return Choice(
        fit=replace(judged.fit, verdict=verdict, unseen_rmse=judged.claims.unseen_rmse),
        tolerance=asked,
        on_rows=judged.on_rows,
        between_rows=judged.between_rows,
        rows_needed_near=caveats.where_rows_are_needed(fit.used, claims, asked),
        doubtful_rows=caveats.still_doubtful(task, best),
        errors_are_alike=autocorrelation > 0,
        explains_nothing=caveats.explains_nothing(judged.fit, judged.claims.unseen_rmse, claims.noise),
    )
