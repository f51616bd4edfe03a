"""How well a fit matches its data, in the data's own units."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from bpfit.core.arrays import Floats, Indices
from bpfit.core.data import Data, as_columns
from bpfit.core.fit import Fit
from bpfit.core.rows import Role
from bpfit.i18n import N_, _

TRAINING, HELD_OUT, TEST, FORMULA = N_("training"), N_("held-out"), N_("test"), N_("formula")
ROLES = {TRAINING: Role.TRAINING, HELD_OUT: Role.HELD_OUT, TEST: Role.TEST}


@dataclass(frozen=True)
class Score:
    rows: str
    """Which points were measured: TRAINING, HELD_OUT, TEST, or the noise-free FORMULA at the prediction points."""
    count: int
    out_of: int
    """More than `count` if only a sample was measured."""
    output: str
    rmse: float
    largest: float
    r2: float | None
    """None where y is constant."""
    accuracy: float | None = None
    """Where y is only 0 or 1: the share of the predictions that lie on the right side of 0.5."""

    @property
    def mse(self) -> float:
        return self.rmse * self.rmse

    def describe_rows(self) -> str:
        count = f"{self.count:,}" if self.count == self.out_of else f"{self.count:,}/{self.out_of:,}"
        return _("{count} {kind} points").format(count=count, kind=_(self.rows))

    def figures(self) -> tuple[str, str, str]:
        r2 = "–" if self.r2 is None else f"{self.r2:.6f}" if self.r2 > -1 else f"{self.r2:.3g}"
        return f"{self.rmse:.3g}", f"{self.largest:.3g}", r2


class Measured(NamedTuple):
    rows: str
    out_of: int
    x: Floats
    y: Floats
    predicted: Floats


def row_cost(fit: Fit) -> float:
    """Roughly how many seconds it takes to predict and score a row."""
    return 1e-9 * (40 + sum(fit.network.widths) + 0.05 * fit.network.size)


def predict_in_slices(fit: Fit, x: Floats, pulse: Callable[[], None] = lambda: None) -> Floats:
    """`pulse` is called every few milliseconds, and may raise to abandon the work."""
    predicted = np.empty((len(x), fit.network.widths[-1]))
    step = int(0.01 / row_cost(fit)) + 1
    for start in range(0, len(x), step):
        if start:
            pulse()
        predicted[start : start + step] = fit.respond(x[start : start + step])
    return predicted


def measure(fit: Fit, most: int | None = None, pulse: Callable[[], None] = lambda: None) -> list[Measured]:
    """Predictions for the training points, then for any held-out ones, test ones and the formula: `most` of each."""
    data = fit.data

    def part(rows: str, x: Floats, y: Floats, chosen: Indices) -> Measured:
        sample = chosen if not most or len(chosen) <= most else chosen[np.arange(most) * len(chosen) // most]
        x, y = (x, y) if len(sample) == len(x) else (x[sample], y[sample])
        return Measured(rows, len(chosen), x, y, predict_in_slices(fit, x, pulse))

    rows = {TRAINING: fit.rows.training, HELD_OUT: fit.rows.held_out, TEST: fit.test_rows}
    parts = [part(name, data.inputs, data.outputs, chosen) for name, chosen in rows.items()]
    if data.recipe:
        x, y = data.recipe.prediction_points()
        parts.append(part(FORMULA, as_columns(x), as_columns(y), np.arange(len(x))))
    return [part for part in parts if part.out_of]


def measure_on(fit: Fit, x: Floats, y: Floats) -> list[Measured]:
    """For rows that are not the fit's own."""
    return [Measured(TEST, len(x), x, y, predict_in_slices(fit, x))]


def rms(values: Floats) -> float:
    """Safe from overflow and underflow of the squares."""
    largest = float(np.abs(values).max())
    return largest * math.sqrt(np.mean(np.square(values / largest))) if 0 < largest < math.inf else largest


def pattern(errors: Floats) -> float:
    """The RMS of the part of the errors, in order of x, that is not noise; 0 unless it is beyond doubt.

    Noise in one row says nothing about the next, so the mean product of neighbours is what else is there.
    """
    shared = float(np.mean(errors[1:] * errors[:-1]))
    return math.sqrt(shared) if shared > 3 * float(np.mean(errors**2)) / math.sqrt(len(errors)) else 0.0


def _scores(part: Measured, data: Data) -> Iterator[Score]:
    for name, is_yes_or_no, y, predicted in zip(data.y_names, data.yes_or_no, part.y.T, part.predicted.T, strict=True):
        errors = predicted - y
        rmse = rms(errors)
        r2 = 1 - min(rmse / rms(y - y.mean()), 1e150) ** 2 if y.min() < y.max() else None
        accuracy = float(np.mean((predicted > 0.5) == (y > 0.5))) if is_yes_or_no else None
        yield Score(part.rows, len(y), part.out_of, name, rmse, float(np.abs(errors).max()), r2, accuracy)


@np.errstate(all="ignore")
def scores(fit: Fit, measured: list[Measured] | None = None) -> list[Score]:
    """A score for each kind of point and each output."""
    return [score for part in measured or measure(fit) for score in _scores(part, fit.used)]


@np.errstate(all="ignore")
def about_sigma(fit: Fit) -> str:
    """How the errors compare with the rows' stated uncertainties, if they have any."""
    if fit.data.sigma is None:
        return ""
    rows = fit.rows.training[:: len(fit.rows.training) // 20_000 + 1]
    ratio = rms((fit.respond(fit.data.inputs[rows]) - fit.data.outputs[rows]) / fit.data.sigma[rows, None])
    return _("The errors are {ratio:.3g} times sigma, as an RMS.").format(ratio=float(f"{ratio:.2g}"))


def comparable(results: list[Score]) -> list[Score]:
    """The scores to compare runs by, one for each output: on held-out points if there are any."""
    rows = HELD_OUT if any(score.rows == HELD_OUT for score in results) else TRAINING
    return [score for score in results if score.rows == rows]


def headline(results: list[Score], output: str = "") -> Score:
    """That of the output named, if there is one, or else of the worst-fitted."""
    return min(comparable(results), key=lambda score: (score.output != output, 1 if score.r2 is None else score.r2))


def best_epoch(losses: Floats) -> int | None:
    """Where the held-out loss was lowest, if there is one."""
    return int(np.nanargmin(losses[:, 1])) if len(losses) and not math.isnan(losses[0, 1]) else None
