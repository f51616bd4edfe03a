"""The plain methods that a network must beat to be worth having, judged on rows that none of them has seen."""

import itertools
import math
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from bpfit.core import set_points
from bpfit.core.arrays import Floats, Indices
from bpfit.core.errors import InputError
from bpfit.core.fit import Ending, Fit
from bpfit.core.rows import Role, Rows
from bpfit.core.scores import HELD_OUT, TEST, predict_in_slices, rms
from bpfit.core.teachers.polynomial import Polynomial, term_count
from bpfit.core.training.levenberg import seconds
from bpfit.core.training.means import Means
from bpfit.core.training.problem import Part, Problem
from bpfit.core.training.run import Run
from bpfit.i18n import N_, _

CROSS_VALIDATION = N_("cross-validation")
_FOLDS = 5
_BUDGET_SECONDS = 5.0
"""That training again for the folds may take, by a rough count."""
_MOST_ROWS, _MOST_TERMS, _HIGHEST_DEGREE, _PATIENCE = 20_000, 300, 25, 4
_MOST_GRID_INPUTS = 4
_ROUNDING = 1e-9
"""Methods that beat the network by this factor are all exact, and tie."""
_CLOSE, _CLOSE_MEDIAN = 1.05, 2
"""A plain method within these ratios of the network's errors will do."""

Predictor = Callable[[Floats], Floats]


def _set_points(rows: Part) -> Means:
    return Means.of(rows, set_points.numbered(rows.x, rows.y))


def _polynomial(table: Means, highest: int) -> Polynomial:
    """Of the degree that best predicts each set point from the others (Allen's PRESS)."""

    def press(polynomial: Polynomial) -> float:
        return rms(polynomial.errors * (np.sqrt(table.weights) / (1 - polynomial.leverages).clip(1e-9))[:, None])

    best = Polynomial(table.x, table.y, table.weights, 1)
    for degree in range(2, highest + 1):
        if term_count(table.x.shape[1], degree) > min(_MOST_TERMS, len(table) - 1) or degree > best.degree + _PATIENCE:
            break
        if press(tried := Polynomial(table.x, table.y, table.weights, degree)) < 0.99 * press(best):
            best = tried
    return best


def _interpolation(rows: Part) -> Predictor | None:
    """Straight lines between the set points. With several inputs they must fill a grid."""
    if rows.x.shape[1] > _MOST_GRID_INPUTS:
        return None
    table = _set_points(rows)
    levels = [set_points.places(column) for column in rows.x.T] if rows.x.shape[1] > 1 else [table.x[:, 0]]
    shape = [len(each) for each in levels]
    if math.prod(shape) != len(table):
        return None
    grid = table.y.reshape(*shape, -1)

    def predict(x: Floats) -> Floats:
        places = np.array([np.interp(own, each, np.arange(len(each))) for own, each in zip(x.T, levels, strict=True)])
        below, total = np.floor(np.nan_to_num(places)).astype(int), np.zeros((len(x), grid.shape[-1]))
        for corner in itertools.product((0, 1), repeat=len(levels)):
            indices = below + np.array(corner)[:, None]
            share = (1 - np.abs(places - indices)).prod(axis=0)
            total += share[:, None] * grid[tuple(np.minimum(indices, np.array(shape)[:, None] - 1))]
        return total

    return predict


@dataclass(frozen=True)
class Baseline:
    method: str
    """network, line, polynomial or interpolation"""
    title: str
    rmse: tuple[float, ...]
    median: tuple[float, ...]
    """Of the errors' sizes. Both have a value for each output."""

    @classmethod
    def of(cls, method: str, title: str, errors: Floats) -> "Baseline":
        return cls(method, title, tuple(map(rms, errors.T)), tuple(np.median(np.abs(errors), axis=0).tolist()))


@dataclass(frozen=True)
class Comparison:
    rows: str
    """TEST, HELD_OUT or CROSS_VALIDATION"""
    count: int
    results: list[Baseline]
    """The network comes first."""

    def describe_rows(self) -> str:
        if self.rows == CROSS_VALIDATION:
            return _("RMSE by cross-validation on {count:,} points").format(count=self.count)
        return _("RMSE on the {count:,} {kind} points").format(count=self.count, kind=_(self.rows))

    def conclusion(self, output: int = 0) -> str:
        """A few hard points can rule an RMSE, so a plain method must match the median error too."""
        plain = self.results[1:]
        rmse = np.nan_to_num([each.rmse[output] for each in self.results], nan=math.inf)
        median = np.nan_to_num([each.median[output] for each in self.results], nan=math.inf)
        rmse = np.maximum(rmse, _ROUNDING * rmse[0])
        close = _CLOSE + 1 / math.sqrt(self.count)  # on a few points, more of a difference is chance
        is_close = (rmse <= close * rmse[0]) & (median <= _CLOSE_MEDIAN * median[0])
        if is_close[1:].any():
            best = rmse[1:][is_close[1:]].min()
            at = int(np.argmax(is_close[1:] & (rmse[1:] <= close * best)))
            text = _("This network is not needed: {method} does as well.")
            if close * rmse[1 + at] < rmse[0]:
                text = _("This network is not needed: {method} does better.")
            return text.format(method=_lowered(plain[at].title))
        if (ratio := rmse[1:].min() / max(rmse[0], 1e-300)) <= close:
            return _("The network is closer at most points, but a few hard ones rule the RMSE.")
        text = _("The network is worth having: the best plain method errs {ratio:.3g} times as much.")
        return text.format(ratio=float(f"{ratio:.2g}"))


def _lowered(title: str) -> str:
    return title[:1].lower() + title[1:]


def _thinned(rows: Indices) -> Indices:
    return rows[:: len(rows) // _MOST_ROWS + 1]


def _folds(fit: Fit) -> list[Rows]:
    """Every fifth set point is held out in turn, while that is affordable. The ends of a curve always train."""
    rows, settings = fit.rows, fit.settings
    places = set_points.numbered(fit.data.inputs[rows.training], fit.data.outputs[rows.training])
    if len(fit.data.x_names) == 1:
        numbers = np.where((places == 0) | (places == places.max()), -1, (places - 1) % _FOLDS)
    else:
        numbers = np.random.default_rng(0).permutation(places.max() + 1)[places] % _FOLDS
    if settings.optimizer == "lm":
        members = fit.network.members(settings.committee if settings.uses("committee") else 1)
        cost = len(members) * seconds(
            min(len(places), 2000) if settings.init == "grow" else len(places), members[0].size, fit.epoch
        )
    else:
        cost = fit.epoch * len(places) * 1e-9 * (30 + 0.3 * fit.network.size)
    affordable = min(_FOLDS, int(_BUDGET_SECONDS / max(cost, 1e-9)), math.ceil(_FOLDS * 2000 / len(places)))
    if places.max() < _FOLDS:
        raise InputError(_("There are too few points to judge a fit on unseen ones."))
    if not affordable:
        raise InputError(_("Training again would take long. Set some points aside as a test set, to compare on those."))
    return [
        rows.marked(rows.training[numbers == fold], Role.HELD_OUT) for fold in range(min(affordable, numbers.max() + 1))
    ]


def _trained_again(fit: Fit, rows: Rows, check_cancelled: Callable[[], None]) -> Fit:
    run = Run(replace(fit.data, given_rows=rows), fit.settings.changed(holdout=0, outliers="keep"))
    while not run.approach(fit.epoch if fit.ending is Ending.STOPPED else run.last):
        check_cancelled()
    return run.fit()


@np.errstate(all="ignore")
def compare(fit: Fit, check_cancelled: Callable[[], None] = lambda: None) -> Comparison:
    """On the test rows, or else the held-out ones, or else by cross-validation. All methods get the fit's log axes."""
    kind = TEST if len(fit.test_rows) else HELD_OUT if len(fit.rows.held_out) else CROSS_VALIDATION
    trials = (_trained_again(fit, rows, check_cancelled) for rows in _folds(fit)) if kind == CROSS_VALIDATION else [fit]
    errors: dict[str, list[Floats]] = {"network": [], "line": [], "polynomial": [], "interpolation": []}
    degrees = []
    for trial in trials:
        unseen = _thinned(trial.test_rows if kind == TEST else trial.rows.held_out)
        x, y, rows = (
            fit.data.inputs[unseen],
            fit.data.outputs[unseen],
            Problem.of(trial.data, trial.settings, trial.rows).training,
        )
        errors["network"].append(predict_in_slices(trial, x, check_cancelled) - y)
        sample = _set_points(rows.take(slice(None, None, len(rows.x) // _MOST_ROWS + 1)))
        line, polynomial = _polynomial(sample, 1), _polynomial(sample, _HIGHEST_DEGREE)
        degrees.append(polynomial.degree)
        for method, predict in (
            ("line", line.predict),
            ("polynomial", polynomial.predict),
            ("interpolation", _interpolation(rows)),
        ):
            check_cancelled()
            if predict:
                errors[method].append(trial.y_scale.undo(predict(trial.x_scale.apply(x))) - y)
    titles = {
        "network": _("This network"),
        "line": _("A straight line") if len(fit.data.x_names) == 1 else _("A plane"),
        "polynomial": _("A polynomial of degree {degree}").format(degree=max(sorted(degrees)[len(degrees) // 2], 2)),
        "interpolation": _("Linear interpolation"),
    }
    if fit.x_scale.log or fit.y_scale.log:
        logged = {method: _("{method} on the log axes").format(method=title) for method, title in titles.items()}
        titles = logged | {"network": titles["network"]}
    if max(degrees) == 1:  # which is the line again
        del errors["polynomial"]
    results = [
        Baseline.of(method, titles[method], np.vstack(parts))
        for method, parts in errors.items()
        if len(parts) == len(degrees)
    ]
    return Comparison(kind, sum(map(len, errors["network"])), results)
