"""BPFit from Python. Bad input raises a ValueError that names the cause."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass, field, fields
from functools import cached_property, partial
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import ArrayLike

from bpfit.core import lookup, prediction
from bpfit.core.arrays import Floats
from bpfit.core.best_fit.choice import Choice
from bpfit.core.branches import on_branch
from bpfit.core.data import Data, as_table
from bpfit.core.errors import DivergedError, InputError
from bpfit.core.explain.diagnosis import ENOUGH_ROWS, Advice, diagnose
from bpfit.core.explain.outliers import name_outliers
from bpfit.core.fit import Ending, Fit
from bpfit.core.options import OptionError, refusal
from bpfit.core.scores import Score, measure, measure_on, scores
from bpfit.core.training.problem import remarks
from bpfit.core.uncertainty.kinds import CONFIDENCE, LEVEL, PREDICTION, Limits, read_level
from bpfit.files import disk, formats, opening, saved
from bpfit.files.tables import frames, reader

if TYPE_CHECKING:
    from bpfit.core.baselines import Comparison
    from bpfit.core.uncertainty.band import Band

Test = tuple[ArrayLike, ArrayLike] | Data | float | str | None


class ExtrapolationWarning(UserWarning):
    """An input lies outside the range of the data that was fitted."""


@dataclass(frozen=True, eq=False)
class Model(Fit):
    """A trained network, with its `settings`, `data`, `epoch`, `ending`, `losses` and `outliers` (row indices)."""

    choice: Choice | None = field(default=None, repr=False)
    """From `fit`: its `unseen_rmse`, and its largest errors `on_rows` and `between_rows`."""

    @classmethod
    def _of(cls, fit: Fit, choice: Choice | None = None) -> Self:
        return cls(**{part.name: getattr(fit, part.name) for part in fields(Fit)}, choice=choice)

    def _warn(self, *findings: object) -> None:
        """On behalf of the caller of `train` or `fit`."""
        outliers = [f'{name_outliers(self)} outliers="keep" takes them back.'] if len(self.outliers) else []
        for text in filter(None, [*remarks(self.data, self.settings), *outliers, *findings]):
            warnings.warn(str(text), stacklevel=3)

    def _rows(self, x: ArrayLike) -> tuple[Floats, tuple[int, ...]]:
        rows, shape = self.rows_of(frames.in_order(x, self.data))
        if note := lookup.about_outside(self, rows):
            warnings.warn(note, ExtrapolationWarning, stacklevel=3)
        return rows, shape

    def predict(self, x: ArrayLike) -> Floats:
        """Predictions in the data's own units, shaped like y. A DataFrame's columns are matched by name."""
        if (y := self._responder(x)) is not None:
            return y
        rows, shape = self._rows(x)
        return self.respond(rows).reshape(shape)[()]

    @cached_property
    def _responder(self) -> Callable[[object], Floats | None]:
        if not prediction.has_engine():
            return lambda _x: None
        from bpfit.core.responder import Responder

        return Responder(self)

    def __getstate__(self) -> dict[str, Any]:
        """For pickle and copy, which cannot take compiled code."""
        return {part.name: getattr(self, part.name) for part in fields(self)}

    @cached_property
    def _band(self) -> "Band":
        from bpfit.core.uncertainty.band import Band

        return Band(self)

    def _limits(self, level: float, kind: str) -> Limits:
        if kind not in (PREDICTION, CONFIDENCE):
            raise OptionError("kind", str(refusal(f"{PREDICTION} / {CONFIDENCE}", kind)))
        return partial(self._band.limits, level=read_level(level), kind=kind)

    def interval(self, x: ArrayLike, level: float = LEVEL, kind: str = PREDICTION) -> tuple[Floats, Floats]:
        """The low and high limits for a new reading at x or, with kind="confidence", for the true curve.

        It raises ValueError, with the reason, where this fit can have no sound ones.
        """
        rows, shape = self._rows(x)
        low, high = self._limits(level, kind)(rows)
        return low.reshape(shape)[()], high.reshape(shape)[()]

    def slope(self, x: ArrayLike) -> Floats:
        """dy/dx, shaped like the predictions. With several inputs, a last axis is added for them."""
        rows, shape = self._rows(x)
        inputs = rows.shape[1]
        return lookup.slopes(self, rows).reshape((*shape, inputs) if inputs > 1 else shape)[()]

    def solve(self, y: ArrayLike) -> Floats:
        """The x within the data's range that gives each y. It raises ValueError if none does, or several do."""
        values = as_table(y, "y")
        return lookup.solved(self, values.ravel()).reshape(values.shape)[()]

    def solve_interval(self, y: ArrayLike, level: float = LEVEL, kind: str = PREDICTION) -> tuple[Floats, Floats]:
        """The low and high limits of `solve(y)`: where the band of that level and kind crosses y."""
        x = np.asarray(self.solve(y))
        low, high = lookup.limits_of_x(self, x.ravel(), self._limits(level, kind))
        return low.reshape(x.shape)[()], high.reshape(x.shape)[()]

    def advice(self) -> Advice | None:
        """What went wrong in training, if anything did, and the settings that mend it."""
        advice = diagnose(self, measure(self, most=ENOUGH_ROWS))
        return self.choice.finding(advice) if self.choice else advice

    def scores(self, x: ArrayLike | None = None, y: ArrayLike | None = None) -> list[Score]:
        """RMSE, largest error and R² for each kind of row that the fit has, or else for the rows given."""
        if x is None and y is None:
            return scores(self)
        if x is None or y is None:
            raise InputError("scores takes both x and y, or neither")
        x, y = frames.like(x, y, self.data)
        return scores(self, measure_on(self, self._rows(x)[0], y))

    def baselines(self) -> "Comparison":
        """The RMSE on unseen rows of this network, a straight line, the best polynomial and linear interpolation."""
        from bpfit.core.baselines import compare

        return compare(self)

    def save(self, path: str | PathLike[str]) -> None:
        """Write a .bpfit file, which `load` and the window open."""
        saved.save(self, disk.user_path(path))

    def export(
        self, folder: str | PathLike[str], format: str = "original", *, force: bool = False, **options: Any
    ) -> list[Path]:
        """Write the files of `bpfit export`, whose formats and options it takes. Return their paths."""
        paths, note = formats.write(self, disk.user_path(folder), format, force, **options)
        if note:
            warnings.warn(note, stacklevel=2)
        return paths


def _data(
    x: ArrayLike, y: ArrayLike, sigma: ArrayLike | None, test: Test, leave_out: ArrayLike, branch: str | None
) -> Data:
    data = frames.data_of(x, y).with_sigma(sigma).leaving_out(leave_out)
    data = data if branch is None else on_branch(data, branch)
    if isinstance(test, Data):
        return data.with_test_set(test.x, test.y, test.source)
    if isinstance(test, tuple | list) and len(test) == 2:
        return data.with_test_set(*frames.like(test[0], test[1], data))
    return data if test is None else data.with_test_share(test)


def train(
    x: ArrayLike,
    y: ArrayLike,
    *,
    sigma: ArrayLike | None = None,
    test: Test = None,
    leave_out: ArrayLike = (),
    branch: str | None = None,
    **settings: Any,
) -> Model:
    """Train a network with the settings given, by keyword. x and y have shape (n,) or (n, columns).

    `sigma` is each row's standard uncertainty, and `leave_out` has the indices of rows that are not to be used.
    `test` is a pair (x, y), or a share of the rows: they are scored, and influence nothing.
    Where x sweeps up and down, `branch` takes only the "rising" rows, or only the "falling" ones.
    """
    from bpfit.core.training.run import Run  # only training needs numba: saved fits open and predict without it

    data = _data(x, y, sigma, test, leave_out, branch)
    model = Model._of(Run(data, opening.settings_for(data, **settings)).finish())
    if model.ending is Ending.DIVERGED:
        raise DivergedError(f"{model.ending.describe(model.epoch)} {model.advice()}")
    model._warn()
    return model


def fit(
    x: ArrayLike,
    y: ArrayLike,
    tolerance: float | str | None = None,
    *,
    outliers: str = "drop",
    holdout: float | str = 0,
    monotonic: str = "none",
    sigma: ArrayLike | None = None,
    test: Test = None,
    leave_out: ArrayLike = (),
    branch: str | None = None,
) -> Model:
    """Choose the settings that predict unseen points best, and train with them.

    With a tolerance, in y's units or as text such as "0.5%", choose the smallest network whose largest error is
    within it, and raise ValueError if none is found. Outliers are left out unless `outliers` is "keep", and `holdout`
    keeps a share of the rows out of the whole search. Warnings name the outliers, and what the data cannot show.
    The other keywords are those of `train`.
    """
    from bpfit.core.best_fit.search import best_fit

    data = _data(x, y, sigma, test, leave_out, branch)
    choice = best_fit(data, tolerance, outliers=outliers, holdout=holdout, monotonic=monotonic)
    branches = 'branch="rising" or branch="falling" fits one.'
    if not choice.met:
        raise InputError(choice.describe(branches))
    model = Model._of(choice.fit, choice)
    model._warn(*choice.caveats(branches), model.advice())
    return model


def read_data(
    path: str | PathLike[str],
    x: reader.Columns = None,
    y: reader.Columns = None,
    *,
    sigma: str | int | None = None,
    sheet: str | None = None,
    decimal: str | None = None,
    table: int | str | None = None,
    cells: str | None = None,
    layout: str | None = None,
    dates: str | None = None,
    times: str | None = None,
    encoding: str | None = None,
) -> Data:
    """Read a table in text, a workbook or a .npy file. The result has `x`, `y`, `sigma`, names and `notes`.

    x and y are each a column's name or its index from 0, or a list of those; sigma is one column, if any.
    Where a file can be read in more than one way, the error names the keyword that settles it: `table` (from 1, or
    "all"), `cells` (such as "B4:G5"), `layout` ("columns", "rows" or "grid"), `decimal` ("point" or "comma"), `dates`
    ("dmy", "mdy" or "ymd") or `times` ("hh:mm" or "mm:ss").
    """
    where = {"sheet": sheet, "table": table, "cells": cells, "layout": layout}
    how = {"decimal": decimal, "dates": dates, "times": times, "encoding": encoding}
    return reader.read_data(disk.user_path(path), x, y, sigma, **where, **how)


def load(path: str | PathLike[str], activation: str | None = None) -> Model:
    """Open a .bpfit file, or the original's weights.txt (sigmoid, unless `activation` says otherwise)."""
    return Model._of(opening.open_fit(disk.user_path(path), activation))
