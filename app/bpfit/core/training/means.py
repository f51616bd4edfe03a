"""Rows merged into weighted means: those with the same x, or neighbours where there are very many."""

from dataclasses import dataclass

import numpy as np

from bpfit.core.arrays import Floats, Indices
from bpfit.core.training.problem import Part


@dataclass(frozen=True, eq=False)
class Means:
    """In order of x. Readings at one set point often share an error, so together they count as one witness."""

    x: Floats
    y: Floats
    weights: Floats
    """With a mean of 1."""
    scatter: Floats
    """For each output, the variance that a mean of weight 1 has at least, as the rows within it show."""
    merged: int
    """How many more rows there were than means."""
    within: Floats | float = 0.0
    """For each output, the variance of a row of weight 1 about its mean."""

    def __len__(self) -> int:
        return len(self.x)

    def noise_of_a_row(self, variances: Floats) -> Floats:
        """The standard deviation of one reading, given the variance of a mean of weight 1."""
        return np.sqrt(variances + self.within * self.merged / (self.merged + len(self)))


def same_x(x: Floats) -> Indices:
    """For each row, the rank of its x among the different ones."""
    order = np.lexsort(x.T[::-1]) if x.shape[1] > 1 else np.argsort(x[:, 0], kind="stable")
    ranks = np.zeros(len(x), np.intp)
    ranks[order[1:]] = np.cumsum(np.diff(x[order], axis=0).any(axis=1))
    return ranks


def _neighbours(part: Part, count: int) -> Indices:
    """Groups of rows along one input. They are short where y is steep, and none spans a gap or a jump."""
    order = np.argsort(part.x[:, 0], kind="stable")
    x_steps, y_steps = np.diff(part.x[order, 0]), np.abs(np.diff(part.y[order], axis=0)).sum(axis=1)
    strides = (x_steps > 0) * (1 / len(order) + x_steps / x_steps.sum() + y_steps / (y_steps.sum() or 1))
    marks = np.floor(np.cumsum(strides) * (count - 1) / strides.sum())
    groups = np.zeros(len(order), np.intp)
    groups[order[1:]] = np.cumsum(np.diff(marks, prepend=0) > 0)
    return groups


def means(part: Part, most: int | None = None) -> Means:
    """With one input, there are no more than `most`."""
    groups = same_x(part.x)
    condensing = most is not None and part.x.shape[1] == 1 and groups.max() >= most
    if condensing and most:
        groups = _neighbours(part, most)
    row_weights = np.ones(len(groups)) if part.weights is None else part.weights
    weights = np.bincount(groups, row_weights)
    x, y = (
        np.column_stack([np.bincount(groups, row_weights * column) / weights for column in values.T])
        for values in (part.x, part.y)
    )
    merged = len(groups) - len(weights)
    within = (row_weights[:, None] * (part.y - y[groups]) ** 2).sum(axis=0) / max(merged, 1)
    # Between neighbours the curve itself changes, so their scatter says nothing of the noise.
    scatter = within / weights.mean() * (not condensing)
    return Means(x, y, weights / weights.mean(), scatter, merged, within)


def direction(y: Floats) -> int:
    """1 if the values rise and never fall, −1 if they fall and never rise, and otherwise 0."""
    steps = np.diff(y)
    return int(steps.any() and (steps >= 0).all()) - int(steps.any() and (steps <= 0).all())
