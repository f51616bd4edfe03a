"""What the data cannot show of a chosen fit."""

from dataclasses import replace

import numpy as np

from bpfit.core.arrays import Floats
from bpfit.core.best_fit.choice import Choice
from bpfit.core.best_fit.judge import Candidate
from bpfit.core.best_fit.task import Task
from bpfit.core.branches import differing_branches
from bpfit.core.data import Data
from bpfit.core.fit import Fit
from bpfit.core.outliers.screening import doubtful_rows, screened
from bpfit.core.scores import rms
from bpfit.core.tolerance import Tolerance
from bpfit.core.training.means import means_of
from bpfit.core.uncertainty.claims import MOST_GRID_INPUTS, Claims

_TIMES_THE_NOISE, _SHARE_OF_THE_RANGE = 8, 0.03
"""Without a tolerance, a margin is worth a word where it exceeds both."""
_CLOSE = 400
"""It is not at a sharp edge, between rows that lie within this part of the range."""
_TIMES_THE_MEDIAN = 8
"""A smaller error on an unseen row is no reason to doubt that row."""
_NO_BETTER = 0.9
"""Of y's standard deviation."""


def explains_nothing(fit: Fit, unseen_rmse: tuple[float, ...], noise: Floats) -> bool:
    """An estimate that is large through doubt alone calls for more rows instead."""
    outputs = zip(fit.data.outputs[fit.rows.training].T, np.minimum(unseen_rmse, 2 * noise), strict=True)
    return any(np.ptp(y) and rmse > _NO_BETTER * rms(y - y.mean()) for y, rmse in outputs)


def where_rows_are_needed(data: Data, claims: Claims, tolerance: Tolerance | None) -> tuple[float, ...]:
    """The x of the widest margin, if that is too wide. Where noise alone rules a tolerance out, no row would help."""
    if tolerance:
        limit = tolerance.limit * (np.abs(claims.y) if tolerance.relative else 1)
        limit = np.maximum(limit, 2 * claims.noise)
    elif len(data.x_names) > MOST_GRID_INPUTS or (claims.curve_rmse < claims.noise).all():
        return ()
    else:
        limit = np.maximum(_TIMES_THE_NOISE * claims.noise, _SHARE_OF_THE_RANGE * np.ptp(claims.y, axis=0))
    excess = np.nan_to_num(claims.margin / limit, posinf=0).max(axis=1)
    place = claims.x[excess.argmax()]
    is_an_edge = not tolerance and data.is_curve and np.abs(data.inputs - place).min() < np.ptp(data.x_range) / _CLOSE
    return tuple(place.tolist()) if excess.max() > 1 and not is_an_edge else ()


def still_doubtful(task: Task, candidate: Candidate) -> tuple[int, ...]:
    """The rows that screening is unsure of, unless the chosen candidate predicts them from the others."""
    rows, training = doubtful_rows(task.data, task.base), screened(task.data, task.base)[0].training
    means = means_of(candidate.unseen.problem)
    errors, groups = np.abs(candidate.unseen.errors) * np.sqrt(means.weights)[:, None], means.groups
    if len(groups) == len(training):  # or else it was judged on a sample
        own = errors[groups[np.searchsorted(training, rows).clip(max=len(training) - 1)]]
        rows = rows[~(own <= _TIMES_THE_MEDIAN * np.nanmedian(errors, axis=0)).all(axis=1)]
    return tuple(rows.tolist())


def noting_branches(choice: Choice) -> Choice:
    """The gap between two branches is neither drift nor noise, and no rows would close it."""
    data = choice.fit.data
    if not (found := differing_branches(data)) or len(found.fitted(data)) < 2:
        return choice
    choice = replace(choice, errors_are_alike=False, explains_nothing=False, rows_needed_near=(), doubtful_rows=())
    return replace(choice, branches_differ=True)
