"""Which rows of a run are outliers."""

from collections.abc import Iterator
from itertools import product

import numpy as np

from bpfit.core import set_points
from bpfit.core.arrays import Floats, Indices, Mask
from bpfit.core.caching import cached_while_alive
from bpfit.core.data import Data
from bpfit.core.outliers import signs
from bpfit.core.outliers.along_a_curve import AlongACurve, WithinSetPoints
from bpfit.core.outliers.among_rows import ByANetwork, ByAProcess
from bpfit.core.outliers.predictor import Predictor
from bpfit.core.outliers.verdict import Column, Findings
from bpfit.core.rows import Rows
from bpfit.core.scaling import Scale, crowds_its_low_end, spans_decades
from bpfit.core.settings import Settings
from bpfit.core.training.problem import MOST_TEACHER_INPUTS, MOST_TEACHER_ROWS

_FEWEST_SET_POINTS, _FEWEST_REPEATED_ROWS, _READINGS = 6, 9, 2.5
"""Fewer set points, or fewer readings at each, cannot outvote one of their own."""


def _predictors(x: Floats, groups: Indices) -> Iterator[Predictor]:
    """Those that these rows allow. With very many inputs a network could go through any values."""
    count, inputs = groups[-1] + 1, x.shape[1]
    if len(x) >= max(_READINGS * count, _FEWEST_REPEATED_ROWS):
        yield WithinSetPoints(groups)
    if count < _FEWEST_SET_POINTS:
        return
    if inputs == 1:
        yield AlongACurve(x, groups)
    elif inputs <= MOST_TEACHER_INPUTS and len(x) <= MOST_TEACHER_ROWS:
        yield ByAProcess(x, groups)
    elif len(x) >= 3 * inputs:
        yield ByANetwork(x, groups)


def _in_one_output(y: Floats, predictor: Predictor, lines: Indices, sigma: Floats) -> Findings:
    """A row that is ordinary on a log axis is no outlier, since Best fit may take one. But a slipped decimal need be
    far off on one axis only."""
    found = Column(y, False, predictor, lines, sigma).findings()
    usual = y[~found.blunders]
    if usual.min() <= 0 or not spans_decades(np.quantile(usual, [0.05, 0.95])):
        return found
    in_logs = Column(y, True, predictor, lines, sigma).findings()
    have_a_sign = found.have_a_sign | in_logs.have_a_sign
    blunders = have_a_sign | found.blunders & (in_logs.blunders | (y <= 0))
    return Findings(blunders, found.doubtful & in_logs.doubtful, have_a_sign)


@np.errstate(all="ignore")
def find(x: Floats, y: Floats, sigma: Floats | None = None) -> tuple[Mask, Mask]:
    """The blunders, and the doubtful rows. A row is either if it is so in any output."""
    blunders, doubtful = signs.marked_inputs(x), np.zeros(len(x), bool)
    kept = np.flatnonzero(~blunders)
    groups = set_points.numbered(x[kept], y[kept])
    # A copy of a row is no second witness.
    copies = groups if groups.max() + 1 == len(kept) else set_points.ranks_of_rows(np.hstack([x, y])[kept])
    firsts = np.unique(copies, return_index=True)[1]
    order = np.lexsort([firsts, groups[firsts]])
    rows, back = kept[firsts[order]], np.argsort(order)[copies]
    places = Scale.standard(x[rows], tuple(map(crowds_its_low_end, x[rows].T))).apply(x[rows])
    # A row that is about as far off as its own large uncertainty says is no outlier: its weight sees to it.
    stated = np.zeros(len(rows)) if sigma is None else np.where(sigma > np.median(sigma), sigma, 0)[rows]
    for predictor, column in product(
        _predictors(places, groups[firsts[order]]), y[rows].T[np.ptp(y[rows], axis=0) > 0]
    ):
        found = _in_one_output(column, predictor, rows, stated)
        blunders[kept] |= found.blunders[back]
        doubtful[kept] |= found.doubtful[back]
    return blunders, doubtful & ~blunders


def _found(data: Data, rows: Indices) -> tuple[Mask, Mask]:
    return find(data.inputs[rows], data.outputs[rows], None if data.sigma is None else data.sigma[rows])


@cached_while_alive(most=4)
def _screened(data: Data, rows: Rows) -> tuple[Indices, Indices]:
    blunders, doubtful = _found(data, rows.training)
    outliers = rows.training[blunders]
    if len(rows.held_out):  # apart, since held-out rows must have no say in what is trained on
        both = np.concatenate([rows.training, rows.held_out])
        outliers = np.union1d(outliers, rows.held_out[_found(data, both)[0][len(rows.training) :]])
    return outliers, rows.training[doubtful]


def screened(data: Data, settings: Settings) -> tuple[Rows, Indices]:
    """The rows of a run, and those of them that it leaves out as outliers."""
    outliers = _screened(data, data.rows(settings.holdout))[0] if settings.outliers == "drop" else np.empty(0, np.intp)
    return data.rows_without(settings.holdout, tuple(outliers.tolist())), outliers


def doubtful_rows(data: Data, settings: Settings) -> Indices:
    """Those that stand alone, far off the others, and yet may be true."""
    return _screened(data, data.rows(settings.holdout))[1]
