"""What can be claimed for a fit over the whole range of its inputs. All of it is read off its band."""

from dataclasses import dataclass, replace

import numpy as np

from bpfit.core.arrays import Floats, Mask
from bpfit.core.fit import Fit
from bpfit.core.scores import rms
from bpfit.core.teachers.teacher import lesson_knots
from bpfit.core.training.means import means_of
from bpfit.core.training.probes import probes
from bpfit.core.uncertainty.band import Band, problem_of
from bpfit.core.uncertainty.kinds import CONFIDENCE

_MOST_ROWS, _ROWS_FOR_THE_NOISE = 2000, 300
MOST_GRID_INPUTS = 3
"""With more, rows seldom fill the box of their ranges, so new points are expected to be like the old ones."""
_NEAR_AN_END = np.array([0.03, 0.1, 0.3])
PROBES, MANY_PROBES = 600, 4000
"""With several inputs the largest error hides in a corner, so a tolerance takes more points than an RMSE."""


def _root_mean_square(values: Floats, shares: Floats | None = None) -> Floats:
    """Of each column. The rows' shares add up to 1, and are equal unless given."""
    roots = 1 if shares is None else np.sqrt(shares * len(shares))
    return np.array([rms(column * roots) for column in values.T])


def _are_like(x: Floats, rows: Floats) -> Mask:
    """Whether each point is as near the rows' centre as some row is, by Mahalanobis's distance. Where inputs move
    together, nothing is claimed for a point at which they do not."""
    centre = rows.mean(axis=0)
    sample = rows[:: len(rows) // _MOST_ROWS + 1] - centre
    variances, axes = np.linalg.eigh(sample.T @ sample)
    whitening = axes / np.sqrt(variances.clip(0) + 1e-9 * variances[-1])
    own, of_rows = (np.square(each @ whitening).sum(axis=1) for each in (x - centre, sample))
    return np.asarray(own <= max(1.001 * of_rows.max(), own.min()))


def _probes(fit: Fit, count: int = PROBES) -> tuple[Floats, Floats]:
    """Points between the set points, and how much of the range each stands for."""
    places = means_of(problem_of(fit)).x
    if fit.settings.uses("teacher") and places.shape[1] == 1:  # a teacher shows no finer detail than its bins
        places = lesson_knots(problem_of(fit))
    x = probes(places, max(200, 2 * len(places)) if places.shape[1] == 1 else count, seed=1)
    if x.shape[1] == 1:  # the band can be widest right beside a steep end
        x = np.union1d(x, x[[0, -1]] + (x[[1, -2]] - x[[0, -1]]) * _NEAR_AN_END)[:, None]
    else:
        x = x[_are_like(x, places)]
    shares = np.gradient(x[:, 0]) if x.shape[1] == 1 else np.ones(len(x))
    return fit.x_scale.undo(x), shares / shares.sum()


@dataclass(frozen=True, eq=False)
class Claims:
    """In the data's own units, with a column for each output."""

    x: Floats
    """Points between the set points."""
    shares: Floats
    """How much of the range each stands for."""
    y: Floats
    """The predictions there."""
    margin: Floats
    """How far the band of the true curve reaches from y."""
    curve_rmse: Floats
    noise: Floats
    """The RMS by which a new reading misses the true curve."""

    @classmethod
    def of(cls, band: Band, count: int = PROBES) -> "Claims":
        fit = band.fit
        x, shares = _probes(fit, count)
        y, (low, high) = fit.respond(x), band.limits(x, kind=CONFIDENCE)
        rows = fit.data.inputs[fit.rows.training[:: len(fit.rows.training) // _ROWS_FOR_THE_NOISE + 1]]
        curve, noise = map(_root_mean_square, band.std_errors(rows))
        if x.shape[1] <= MOST_GRID_INPUTS:
            curve = _root_mean_square(band.std_errors(x).curve, shares)
        return cls(x, shares, y, np.maximum(high - y, y - low), curve, noise)

    @classmethod
    def from_errors(cls, fit: Fit, errors: Floats) -> "Claims":
        """For a fit without a band: from its errors on unseen set points, which do not tell curve from noise."""
        x, shares = _probes(fit)
        y, noise = fit.respond(x), _root_mean_square(errors)
        return cls(x, shares, y, np.broadcast_to(np.abs(errors).max(axis=0), y.shape), np.zeros_like(noise), noise)

    def no_better_than(self, errors: Floats) -> "Claims":
        """With an RMSE of at least that of these errors on unseen set points, which are like new ones."""
        measured = _root_mean_square(errors)
        beyond_noise = measured * np.sqrt(np.nan_to_num(1 - (self.noise / measured) ** 2).clip(0))
        return replace(self, curve_rmse=np.maximum(self.curve_rmse, beyond_noise))

    @property
    def unseen_rmse(self) -> tuple[float, ...]:
        """Of a new reading anywhere in the range."""
        return tuple(np.hypot(self.curve_rmse, self.noise).tolist())

    def bounds(self, predicted: Floats) -> Floats:
        """How far another fit's predictions at x may be from the true curve."""
        return np.asarray(np.abs(predicted - self.y) + self.margin)

    def for_another(self, fit: Fit) -> "Claims":
        """For another fit of the same rows."""
        y = fit.respond(self.x)
        curve_rmse = np.hypot(self.curve_rmse, _root_mean_square(y - self.y, self.shares))
        return replace(self, y=y, margin=self.bounds(y), curve_rmse=curve_rmse)
