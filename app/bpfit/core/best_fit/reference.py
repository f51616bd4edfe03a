"""The best account of the true curve that the rows allow. Every claim about a fit is measured against it."""

from dataclasses import dataclass, replace

import numpy as np

from bpfit.core.arrays import Floats
from bpfit.core.fit import Fit
from bpfit.core.training.means import Means, direction
from bpfit.core.training.problem import Problem

DEVIATIONS = 2.0
"""The true curve is taken to lie within this many doubts of the reference."""
_ROWS_FOR_A_TREND = 6


@dataclass(frozen=True, eq=False)
class Reference:
    """In the data's own units, with a column for each output."""

    x: Floats
    """Points between the rows."""
    y: Floats
    doubt: Floats
    """The standard deviation of the true curve about y."""
    margin: Floats
    """What it hardly ever exceeds."""
    shares: Floats
    """How much of the range each point stands for, in an RMSE."""
    noise: Floats
    """The RMS by which a new reading misses the true curve."""
    errors_are_alike: bool = False

    @classmethod
    def of(
        cls, problem: Problem, x: Floats, y: Floats, doubt: Floats, noise: Floats, wary: Floats | None = None
    ) -> "Reference":
        """From scaled numbers. `noise` is that of a row of weight 1, and `wary` a larger doubt for the margin."""
        undo, (_x, rows, weights) = problem.y_scale.undo, problem.training
        noise_on_rows = (undo(rows + 1e-3) - undo(rows)) / 1e-3 * noise
        if weights is not None:
            noise_on_rows /= np.sqrt(weights)[:, None]
        margin = DEVIATIONS * (doubt if wary is None else np.maximum(doubt, wary))
        shares = np.gradient(x[:, 0]) if x.shape[1] == 1 else np.ones(len(x))
        return cls(
            problem.x_scale.undo(x),
            undo(y),
            undo(y + doubt / 2) - undo(y - doubt / 2),
            np.maximum(undo(y + margin) - undo(y), undo(y) - undo(y - margin)),
            shares / shares.sum(),
            _root_mean_square(noise_on_rows, np.full(len(rows), 1 / len(rows))),
        )

    def between_steps(self, problem: Problem, rows: Means) -> "Reference":
        """If the rows of a curve only rise or only fall, the true curve is taken to do so too."""
        if rows.x.shape[1] > 1 or len(rows) < _ROWS_FOR_A_TREND:
            return self
        places, heights = problem.x_scale.undo(rows.x)[:, 0], problem.y_scale.undo(rows.y)
        gaps = np.searchsorted(places[1:-1], self.x[:, 0])
        room = np.maximum(np.abs(heights[gaps] - self.y), np.abs(heights[gaps + 1] - self.y))
        room = np.where([direction(each) != 0 for each in rows.y.T], room, np.inf)
        doubt = np.minimum(self.doubt, np.hypot(room / 3, self.noise))
        return replace(self, doubt=doubt, margin=np.minimum(self.margin, room + DEVIATIONS * self.noise))

    def unseen_rmse(self, fit: Fit) -> tuple[float, ...]:
        curve = _root_mean_square(np.hypot(fit.respond(self.x) - self.y, self.doubt), self.shares)
        return tuple(np.hypot(curve, self.noise).tolist())

    def bounds(self, predicted: Floats) -> Floats:
        """How far predictions at x may be from the true curve."""
        return np.abs(predicted - self.y) + self.margin


def _root_mean_square(values: Floats, shares: Floats) -> Floats:
    """Of each column, whatever its size."""
    size = np.abs(values).max(axis=0).clip(1e-300)
    return np.asarray(size * np.sqrt(np.einsum("i,ij", shares, (values / size) ** 2)))
