"""What the views show: one output of a fit, or its errors, with the rows that it was fitted to."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING

import numpy as np

from bpfit.core.arrays import Floats, Indices
from bpfit.core.data import Data
from bpfit.core.explain.readings import with_half_width
from bpfit.core.fit import Fit
from bpfit.core.outliers.signs import marked_inputs
from bpfit.core.rows import Role, Rows
from bpfit.core.scores import FORMULA, Measured, Score, row_cost
from bpfit.core.settings import Settings
from bpfit.gui.canvas.handling import to_a_pixel
from bpfit.gui.plot.colours import CLASSES, ORDERED, SIGNED, ColourMap
from bpfit.gui.plot.spans import Span
from bpfit.gui.toolkit.numbers import percent
from bpfit.i18n import _
from bpfit.state.pins import Pin

if TYPE_CHECKING:
    from bpfit.core.uncertainty.band import Band

_MOST_ROWS = 2000
"""More would hide the prediction that they lie on."""
_MOST_MARKS, _FEWEST_ROWS = 9000, 300
"""Each row has a mark in every slice, so many inputs get fewer rows."""
_FEW_ROWS = 10
"""So few, as XOR's, would be lost in the corners."""
BOUNDARY = 0.5
_EMPTY = Span(-5, 5)


def input_spans(data: Data, settings: Settings) -> tuple[Span, ...]:
    """A span for each input that holds all the rows, but for those with a mark such as −999."""
    if not len(data):
        return (_EMPTY,) * len(data.x_names)
    logs = np.broadcast_to(settings.logged_inputs(data.x_names), len(data.x_names))
    reach = ~logs * float(len(data) == 1)  # a single row is not scaled, so the network changes over about 1
    x = data.inputs[~marked_inputs(data.inputs)]
    ends = zip(x.min(axis=0) - reach, x.max(axis=0) + reach, logs, strict=True)
    margin = 0.04 if len(data) > _FEW_ROWS else 0.15
    return tuple(Span.around(low, high, bool(log and low > 0), margin) for low, high, log in ends)


def middle_values(data: Data) -> Floats:
    """Medians that some row has, so that the slices of a grid go through its rows."""
    if not len(data):
        return np.zeros(len(data.x_names))
    medians = np.quantile(data.inputs[_sample(len(data), 1)], 0.5, axis=0, method="lower")
    steps = np.ptp(data.x_range, axis=0) / 1000
    return np.array([rounded(value, step) for value, step in zip(medians.tolist(), steps.tolist(), strict=True)])


def rounded(value: float, step: float) -> float:
    """Without the digits that are much finer than that step, so that a small field can show it."""
    return float(to_a_pixel(value, 10 * step)) if step else value


@lru_cache(maxsize=2)
def _sample(rows: int, inputs: int) -> Indices:
    """At random, as every so many rows of a grid would make stripes."""
    most = min(max(_MOST_MARKS // inputs, _FEWEST_ROWS), _MOST_ROWS)
    return np.sort(np.random.default_rng(0).choice(rows, min(rows, most), replace=False))


def points_within(seconds: float, fits: Sequence[Fit]) -> float:
    """At how many points all those fits can predict in about that time."""
    return seconds / sum(map(row_cost, fits)) if fits else math.inf


@dataclass(frozen=True, eq=False)
class Subject:
    data: Data
    rows: Rows
    fit: Fit | None
    """While points are drawn, it lags behind the data."""
    measured: Sequence[Measured]
    scores: Sequence[Score]
    pins: tuple[Pin, ...]
    spans: tuple[Span, ...]
    held: Floats
    """Where each input stays while a slice goes along another."""
    output: int = 0
    errors: bool = False
    """Whether y − ŷ takes the place of y and ŷ."""
    marked: int | None = None
    """The row that One step learns from."""
    band: "Band | None" = None
    just_crossed: Sequence[int] = ()
    """Rows that stay in view although they are left out, so that another click takes them back."""

    @property
    def has_boundary(self) -> bool:
        return (self.fit.used if self.fit and self.fit.data is self.data else self.data).yes_or_no[
            self.output
        ] and not self.errors

    @property
    def _log_y(self) -> bool:
        return bool(self.fit and self.fit.settings.log_y)

    @property
    def name(self) -> str:
        name = self.data.y_names[self.output]
        if not self.errors:
            return name
        return _("{name} error").format(name=name) + (" (%)" if self._log_y else "")

    @property
    def colour_map(self) -> ColourMap:
        return SIGNED if self.errors else CLASSES if self.has_boundary else ORDERED

    @property
    def drawn_pins(self) -> tuple[Pin, ...]:
        return () if self.errors else self.pins

    # The prediction

    def predict(self, x: Floats, fit: Fit | None = None) -> Floats:
        """By that fit, or the subject's own. Far from the data a network may overflow, which gives NaN."""
        fit = fit or self.fit
        if not fit or not len(x):
            return np.full(len(x), np.nan)
        predicted = fit.respond(x)[:, self.output]
        return np.where(np.isfinite(predicted), predicted, np.nan)

    @np.errstate(all="ignore")
    def _missed(self, y: Floats, predicted: Floats) -> Floats:
        return 100 * (y - predicted) / y if self._log_y else y - predicted

    @property
    def has_field(self) -> bool:
        """Between the rows, only a formula can tell the errors."""
        return bool(self.fit and (self.data.recipe or not self.errors))

    @property
    def holds_inputs(self) -> bool:
        """Whether `held` makes a difference to a slice."""
        return len(self.spans) > 1 and bool(self.data.recipe or not self.errors)

    def field(self, x: Floats) -> Floats:
        """The prediction at any x, or its error."""
        if not self.errors:
            return self.predict(x)
        recipe = self.data.recipe
        return self._missed(recipe.truth(x), self.predict(x)) if recipe else np.full(len(x), np.nan)

    def describe(self, x: Floats, y: float | None = None) -> str:
        """The prediction at one row of x, with its band, and its error if y is known."""
        if not self.fit:
            return ""
        predicted = float(self.predict(x[None])[0])
        text = f"ŷ = {predicted:.5g}"
        if self.band and math.isfinite(predicted):
            low, high = (float(limit[0, self.output]) for limit in self.band.limits(x[None]))
            text = f"ŷ = {with_half_width(predicted, low, high)}"
        if y is None and self.errors and self.data.recipe:
            y = self.data.recipe.truth(x[None])[0]
        if y is not None:
            text += f"     y − ŷ = {self._missed(np.array(y), np.array(predicted)):.3g}{'%' if self._log_y else ''}"
        return text

    def remark(self) -> str:
        """What the picture alone would not tell: the accuracy, and whether rows are missing from it."""
        parts = []
        if self.has_boundary:
            rated = [score for score in self.scores[self.output :: len(self.data.y_names)] if score.rows != FORMULA]
            shares = [f"{_(score.rows)} {percent(score.accuracy)}" for score in rated if score.accuracy is not None]
            parts += [_("Accuracy: {shares}").format(shares=", ".join(shares))] if shares else []
        if (shown := len(self.affordable if len(self.spans) == 1 else self.shown)) < len(self.data):
            parts.append(_("{shown:,} of {count:,} rows shown").format(shown=shown, count=len(self.data)))
        return "     ".join(parts)

    # The rows

    @cached_property
    def shown(self) -> Indices:
        """Those that are drawn. A crossed-out row must be among them, to be taken back."""
        left_out = self.rows.having(Role.LEFT_OUT)[: _MOST_ROWS // 4]
        return np.union1d(_sample(len(self.data), len(self.spans)), left_out)

    @cached_property
    def affordable(self) -> Indices:
        """All the rows, for views that have room for them, unless they would take too long to predict."""
        most = min(points_within(0.01, [self.fit] if self.fit else []), 200_000)
        return np.arange(len(self.data)) if len(self.data) <= most else self.shown

    def values(self, rows: Indices) -> Floats:
        y = self.data.outputs[rows, self.output]
        return self._missed(y, self.predict(self.data.inputs[rows])) if self.errors else y

    @cached_property
    def shown_values(self) -> Floats:
        return self.values(self.shown)

    @cached_property
    def shown_roles(self) -> list[Role]:
        return [Role(role) for role in np.unique(self.rows.roles[self.shown])]

    @cached_property
    def tight_spans(self) -> tuple[Span, ...]:
        """Without a margin, in which the prediction would be a guess."""
        if len(self.data) < 2:
            return self.spans
        x = np.vstack([(self.fit or self.data).x_range, self.data.inputs[self.shown]])
        x = x.clip([span.low for span in self.spans], [span.high for span in self.spans])
        ends = zip(x.min(axis=0), x.max(axis=0), self.spans, strict=True)
        return tuple(Span.around(low, high, span.log and low > 0, 0) for low, high, span in ends)

    @cached_property
    def value_span(self) -> Span:
        """It follows the data and not the prediction, so that a colour keeps its meaning while the network learns."""
        if self.has_boundary:
            return Span(0, 1)
        kept = self.shown_values[
            (self.rows.roles[self.shown] != Role.LEFT_OUT) | np.isin(self.shown, self.just_crossed)
        ]
        if self.errors:
            parts = [self._missed(part.y[:, self.output], part.predicted[:, self.output]) for part in self.measured]
            sizes = np.abs(np.concatenate([kept, *parts]))
            reach = sizes.max(where=sizes < 1e150, initial=0)
            return Span.around(-reach, reach, False, 0)
        ends = np.append(kept, (self.fit.y_range if self.fit else self.data.y_range)[:, self.output])
        return Span.around(ends.min(), ends.max(), self._log_y and ends.min() > 0, 0)
