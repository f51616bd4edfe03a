"""One candidate: trained, and judged by its likely error on points that it has not seen."""

import math
from dataclasses import dataclass

import numpy as np

from bpfit.core.arrays import Floats
from bpfit.core.best_fit.interpolation import between_rows
from bpfit.core.best_fit.tolerance import Tolerance
from bpfit.core.data import Data
from bpfit.core.fit import Fit
from bpfit.core.scores import pattern, rms
from bpfit.core.settings import Settings
from bpfit.core.training.levenberg import Levenberg
from bpfit.core.training.parallel import Pulse
from bpfit.core.training.run import Run


@dataclass(frozen=True, eq=False)
class Trial:
    fit: Fit
    score: float
    """Lower is better. It compares fits on log and linear axes fairly."""
    unseen_rmse: tuple[float, ...]
    """For each output, in its own units."""
    pattern: float
    """The error that is a pattern along x rather than noise, as a share of y's spread."""
    on_rows: float
    between_rows: float
    """Largest errors, as the tolerance measures them."""

    @property
    def width(self) -> int:
        return sum(self.fit.settings.hidden)

    @property
    def largest(self) -> float:
        return max(self.on_rows, self.between_rows)


def _unseen_errors(errors: Floats, leverages: Floats, x: Floats, y: Floats) -> Floats:
    """Leave-one-out errors, without retraining. Rows are in order of x."""
    unseen = errors / np.maximum(1 - leverages, 1e-6)
    # Where the curve would pass through a row wherever it lay, its error says nothing.
    unknown = leverages > 0.995
    if x.shape[1] > 1 or len(y) < 3:
        return np.where(unknown & (leverages.mean() > 0.9), 1.0, unseen)
    gaps, jumps = np.diff(x, axis=0), np.diff(y, axis=0)
    off_the_chord = np.nan_to_num((jumps[:-1] * gaps[1:] - jumps[1:] * gaps[:-1]) / (gaps[1:] + gaps[:-1]))
    inner = np.where(unknown[1:-1], np.maximum(np.abs(unseen[1:-1]), np.abs(off_the_chord)), unseen[1:-1])
    # At a sharp step the linear estimate runs away, though the curve can only be off by the step's height.
    reach = np.abs(errors[1:-1]) + np.maximum(np.abs(jumps[1:]), np.abs(jumps[:-1]))
    # Leaving out an end row would measure extrapolation, so those keep their own errors.
    return np.concatenate([errors[:1], np.clip(inner, -reach, reach), errors[-1:]])


def _looseness(noise: Floats, halfway: Floats, leverages: Floats, y: Floats) -> Floats:
    """The mean square by which the curve may swing halfway between rows, where no row would show it."""
    reach = np.abs(np.diff(y, axis=0)) + np.abs(2 * halfway - y[1:] - y[:-1])
    return np.asarray(np.maximum(np.minimum(leverages * noise, reach**2) - noise, 0).sum(axis=0) / len(y))


def _score(fit: Fit, unseen_squares: Floats, errors: Floats, leverages: Floats) -> float:
    # Generalised cross-validation gives all rows the mean leverage. It is steadier where leave-one-out is swayed by
    # a few rows, and blind where that one is not, so the score is the geometric mean of the two.
    freedom = len(errors) - leverages.sum(axis=0)
    generalised = np.where(freedom > 1, np.mean(errors**2, axis=0) * (len(errors) / freedom) ** 2, unseen_squares)
    scaled = ((unseen_squares + 1e-30) * (generalised + 1e-30)) ** 0.25
    # As a share of each output's own range. On a log axis, that is by the mean slope (Box and Cox, 1964).
    scale, ranges = fit.y_scale, np.ptp(fit.data.y_range, axis=0)
    shares = (
        scaled * scale.divisor * (math.log(10) * 10**scale.centre if scale.log else 1) / np.where(ranges, ranges, 1)
    )
    # The best of many looks better than it is: the more so, the more weights it has and the fewer rows are left over.
    luck = (1 + 2 / max(freedom.min(), 1)) * math.exp(0.25 * fit.network.size / errors.size) * fit.network.size**0.015
    return score if math.isfinite(score := rms(shares) * luck) else math.inf


def _overshoot(fit: Fit, x: Floats) -> float:
    """How far the curve leaves the range of y between rows, in ranges, beyond what a true peak there might."""
    inside = x[:-1] + np.diff(x, axis=0) * np.linspace(0.1, 0.9, 5)
    (low, high), y = fit.data.y_range, fit.respond(fit.x_scale.undo(inside.reshape(-1, 1)))
    return float((np.maximum(y - high, low - y) / np.where(high > low, high - low, 1) - 0.1).max(initial=0))


def _off_the_interpolants(fit: Fit, x: Floats, y: Floats, tolerance: Tolerance) -> float:
    """The largest error between the scaled rows, by the interpolant that is kindest overall."""
    largest = []
    for at, values in between_rows(x[:, 0], y):
        expected = fit.y_scale.undo(values)
        largest.append(tolerance.largest(fit.respond(fit.x_scale.undo(at[:, None])) - expected, expected))
    return 1.15 * float(np.nanmin(largest))  # the interpolant errs too, and so does looking at three points a gap


@np.errstate(all="ignore")
def attempt(data: Data, settings: Settings, tolerance: Tolerance | None, pulse: Pulse) -> Trial:
    run = Run(data, settings)
    fit, problem, optimizer = run.finish(lambda _epoch: pulse()), run.problem, run.optimizer
    assert isinstance(optimizer, Levenberg)
    order = np.argsort(problem.x[:, 0], kind="stable")
    x, y, rows = problem.x[order], problem.y[order], len(order)
    one_input = len(data.x_names) == 1
    gaps_matter = one_input and rows <= 20_000
    midpoints = (x[1:] + x[:-1]) / 2 if gaps_matter else x[:0]
    predicted, leverages = optimizer.leverages(np.concatenate([x, midpoints]), pulse)
    errors = predicted[:rows] - y
    unseen = _unseen_errors(errors, leverages[:rows], x, y)
    squares = np.mean(unseen**2, axis=0)
    if gaps_matter:
        squares += _looseness(squares, predicted[rows:], leverages[rows:], y)
    actual, measure = data.outputs[order], tolerance or Tolerance(0, relative=False)
    unseen = fit.y_scale.undo(y + unseen) - actual
    between = (
        _off_the_interpolants(fit, x, y, tolerance) if tolerance and gaps_matter else measure.largest(unseen, actual)
    )
    return Trial(
        fit=fit,
        score=_score(fit, squares, errors, leverages[:rows]) * (1 + 30 * _overshoot(fit, x) if gaps_matter else 1),
        unseen_rmse=tuple(map(rms, unseen.T)),
        pattern=pattern(errors) if one_input else 0.0,
        on_rows=measure.largest(fit.y_scale.undo(predicted[:rows]) - actual, actual),
        between_rows=between,
    )
