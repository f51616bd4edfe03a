"""Intervals for the true curve and for a new reading."""

from collections.abc import Callable

import numpy as np

from bpfit.core import noise, prediction
from bpfit.core.arrays import Floats, Indices
from bpfit.core.errors import InputError
from bpfit.core.fit import Ending, Fit
from bpfit.core.teachers.teacher import teacher_of
from bpfit.core.training.means import means_of
from bpfit.core.training.problem import Part, Problem
from bpfit.core.uncertainty.gaps import hidden_bend, neighbours
from bpfit.core.uncertainty.kinds import CONFIDENCE, LEVEL, PREDICTION
from bpfit.core.uncertainty.variances import FromErrors, FromTeacher, VarianceModel, Variances, t_quantile
from bpfit.i18n import _

MOST_WEIGHTS = 2000
_MOST_NUMBERS = 4_000_000
"""Rows times weights. Of more rows an even sample is taken, which can only widen the band."""
_FEWEST_IN_THE_TAILS = 5
"""With this many rows expected beyond an interval, their errors say how far the noise's tails reach."""
_FEWEST_ROWS, _FEWEST_HELD_OUT = 3, 20
_POOR = 0.15
"""Of y's spread."""


class NoBandError(InputError):
    def __init__(self, reason: str) -> None:
        super().__init__(_("There is no band: {reason}.").format(reason=reason))


def _size(fit: Fit) -> int:
    """Of one network, as far as one output goes."""
    network = fit.network.members(fit.settings.committee if fit.settings.uses("committee") else 1)[0]
    return network.size - (network.widths[-1] - 1) * (network.widths[-2] + 1)


def seconds(fit: Fit) -> float:
    """Roughly what a band takes to work out."""
    size, networks = (
        _size(fit),
        len(fit.data.y_names) * (fit.settings.committee if fit.settings.uses("committee") else 1),
    )
    rows = min(len(fit.rows.training), max(_MOST_NUMBERS // size, 2 * size))
    return networks * 1e-9 * (1e6 + rows * (300 + 15 * size + size**2 / 10) + size**3 / 5) + 2e-8 * len(fit.data)


def _check(fit: Fit) -> None:
    if fit.ending is Ending.DIVERGED:
        raise NoBandError(_("training diverged"))
    if len(fit.rows.training) < _FEWEST_ROWS:
        raise NoBandError(_("it takes {count} points at least").format(count=_FEWEST_ROWS))
    if any(fit.used.yes_or_no) and np.ptp(fit.y_range, axis=0).any():
        raise NoBandError(_("y is only ever 0 or 1, so its errors are no noise about a curve"))
    if fit.settings.loss != "squared":
        raise NoBandError(_("its theory holds for the squared loss only"))
    if _size(fit) > MOST_WEIGHTS and not fit.settings.uses("teacher"):
        raise NoBandError(_("the network has over {limit:,} weights").format(limit=MOST_WEIGHTS))


def _sample(rows: Part, most: int) -> Indices | slice:
    if len(rows.x) <= most:
        return slice(None)
    ends = np.concatenate([rows.x.argmin(axis=0), rows.x.argmax(axis=0)])
    return np.union1d(np.arange(most) * len(rows.x) // most, ends)


class _Output:
    """One output's variances, with what is added to those of any model."""

    def __init__(self, fit: Fit, problem: Problem, output: int, check_cancelled: Callable[[], None]) -> None:
        most = max(_MOST_NUMBERS // _size(fit), 2 * _size(fit))
        chosen = _sample(problem.training, most)
        rows, held = problem.training.take(chosen), problem.held_out.take(_sample(problem.held_out, most))
        set_points = problem.set_points.binned[chosen]
        predicted = prediction.outputs(fit.network, fit.weights, rows.x)[:, output]
        if not np.abs(predicted).max() < 1e50:
            raise NoBandError(_("training diverged"))
        self._model: VarianceModel
        if fit.settings.uses("teacher"):
            self._model = FromTeacher(teacher_of(problem), rows, set_points, predicted, output)
        else:
            self._model = FromErrors(fit, rows, np.unique(set_points, return_inverse=True)[1], output, check_cancelled)
        if self._model.freedom < 1 - 1e-6:
            raise NoBandError(_("the network has too many weights for these rows to show their noise"))
        if self._model.missed > _POOR * rows.y[:, output].std() > 0:
            raise NoBandError(_("the fit misses part of the pattern in the data"))
        self._stated = noise.NoiseModel.level()
        if rows.weights is not None:
            self._stated = noise.stated(noise.guides_at(rows.x, predicted), 1 / rows.weights)
        self._places = means_of(problem).x[:, 0] if rows.x.shape[1] == 1 and fit.settings.hidden else None
        self._widening = 1.0
        if len(held.x) >= _FEWEST_HELD_OUT and fit.settings.hidden:
            self._widen_for(held.x, held.y[:, output], prediction.outputs(fit.network, fit.weights, held.x)[:, output])

    def _widen_for(self, x: Floats, y: Floats, predicted: Floats) -> None:
        """Held-out rows have the last word, if they miss by more than chance allows."""
        excess = float(np.mean((y - predicted) ** 2 / np.maximum(sum(self.variances(x, predicted)), 1e-300)))
        if excess > 1 + 3 * np.sqrt(2 / len(x)):
            self._widening = excess

    def variances(self, x: Floats, predicted: Floats) -> Variances:
        curve, of_weight_1 = self._model.at(x, predicted)
        reading = of_weight_1 * self._stated.at(noise.guides_at(x, predicted)) ** 2
        if self._places is not None:
            curve = curve + reading * hidden_bend(self._places, x[:, 0]) ** 2
        return Variances(self._widening * curve, self._widening * reading)

    def half_widths(self, x: Floats, predicted: Floats, level: float) -> dict[str, Floats]:
        curve, reading = self.variances(x, predicted)
        reach = tails = t_quantile(level, max(self._model.freedom, 1))
        if len(misses := self._model.misses) * (1 - level) >= _FEWEST_IN_THE_TAILS:
            tails = float(np.quantile(np.abs(misses), level, method="weibull"))
        return {CONFIDENCE: reach * np.sqrt(curve), PREDICTION: np.sqrt(reach**2 * curve + tails**2 * reading)}


def problem_of(fit: Fit) -> Problem:
    return Problem.of(fit.data, fit.settings, fit.rows)


class Band:
    """It depends on the fit alone, so a saved fit has the same. Raises NoBandError where none would be sound."""

    @np.errstate(all="ignore")
    def __init__(self, fit: Fit, check_cancelled: Callable[[], None] = lambda: None) -> None:
        _check(fit)
        self.fit, problem = fit, problem_of(fit)
        self._outputs = [_Output(fit, problem, output, check_cancelled) for output in range(len(fit.data.y_names))]
        self._places = means_of(problem).x[:, 0] if fit.settings.uses("monotonic") and fit.settings.hidden else None

    @np.errstate(all="ignore")
    def both(self, x: Floats, level: float = LEVEL) -> dict[str, tuple[Floats, Floats]]:
        """The low and high limits of each kind, in the data's units. x has rows, and the limits a column per output."""
        x, undo = self.fit.x_scale.apply(x), self.fit.y_scale.undo
        limits = self._scaled(x, level) if self._places is None else self._held_between_rows(self._places, x, level)
        floor = 0 if self.fit.settings.output_activation == "relu" else -np.inf
        return {kind: (undo(np.maximum(low, floor)), undo(high)) for kind, (low, high) in limits.items()}

    @np.errstate(all="ignore")
    def std_errors(self, x: Floats) -> Variances:
        """The standard deviations of the true curve and of the noise, in the data's units, with a column per output."""
        x, undo = self.fit.x_scale.apply(x), self.fit.y_scale.undo
        centres = prediction.outputs(self.fit.network, self.fit.weights, x)
        sizes = np.sqrt([output.variances(x, centres[:, at]) for at, output in enumerate(self._outputs)])
        return Variances(*(undo(centres + each.T / 2) - undo(centres - each.T / 2) for each in sizes.swapaxes(0, 1)))

    def _scaled(self, x: Floats, level: float) -> dict[str, tuple[Floats, Floats]]:
        fit = self.fit
        centres = prediction.outputs(fit.network, fit.weights, x)
        half_widths = {kind: np.full_like(centres, np.nan) for kind in (CONFIDENCE, PREDICTION)}
        defined = np.flatnonzero(np.isfinite(x).all(axis=1))  # a log axis has no place for 0
        for rows in np.array_split(defined, len(x) * _size(fit) // _MOST_NUMBERS + 1) if len(defined) else ():
            for column, output in enumerate(self._outputs):
                for kind, reach in output.half_widths(x[rows], centres[rows, column], level).items():
                    half_widths[kind][rows, column] = reach
        return {kind: (centres - reach, centres + reach) for kind, reach in half_widths.items()}

    def _held_between_rows(self, places: Floats, x: Floats, level: float) -> dict[str, tuple[Floats, Floats]]:
        """A curve that never turns stays between its heights at the rows on either side."""
        left, right = neighbours(places, x[:, 0])
        points, back = np.unique([left, x[:, 0], right], return_inverse=True)
        is_between, limits = (left < right)[:, None], {}
        for kind, (lows, highs) in self._scaled(points[:, None], level).items():
            low, high = lows[back.reshape(3, -1)], highs[back.reshape(3, -1)]
            floor = np.where(is_between, low[::2].min(axis=0), -np.inf)
            ceiling = np.where(is_between, high[::2].max(axis=0), np.inf)
            limits[kind] = np.maximum(low[1], floor), np.minimum(high[1], ceiling)
        return limits

    def limits(self, x: Floats, level: float = LEVEL, kind: str = PREDICTION) -> tuple[Floats, Floats]:
        return self.both(x, level)[kind]
