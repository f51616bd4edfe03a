"""How the size of the noise changes from place to place."""

import math
from dataclasses import dataclass

import numpy as np

from bpfit.core import set_points
from bpfit.core.arrays import Floats
from bpfit.core.scores import pattern

_GROUPS, _MOST_GUIDES = 48, 12
_KNOTS = (2, 3, 5, 9)
_ROWS_PER_KNOT = 8
_ROUNDS = 8
_GAUSSIAN_SCATTER = math.pi / 2 - 1
"""The variance of |e| over its squared mean."""
_CLEAR = 4.0
"""The gain in deviance that any change must bring, beyond the Bayesian information criterion's price."""
_RATIOS = np.geomspace(1 / 30, 30, 41)
_NEIGHBOURS = np.array([1.0, 4, 0, 4, 1])


@dataclass(frozen=True, eq=False)
class NoiseModel:
    """The size of the noise, as a function of one of several guides: the inputs, and the prediction."""

    guide: int
    places: Floats
    sizes: Floats
    knots: int = 1
    """How many numbers were estimated for it."""

    @classmethod
    def level(cls) -> "NoiseModel":
        return cls(0, np.zeros(1), np.ones(1))

    def at(self, guides: Floats) -> Floats:
        return np.interp(guides[:, self.guide], self.places, self.sizes)


def guides_at(x: Floats, predicted: Floats) -> Floats:
    """A column for each. The first is x if there is one input, or else the prediction."""
    return np.column_stack([x, predicted] if x.shape[1] == 1 else [predicted, x[:, :_MOST_GUIDES]])


def _grouped(guide: Floats, values: Floats) -> tuple[Floats, Floats, Floats]:
    """The mean guide, the mean value and the count of each of a few groups of neighbours. Ties stay together."""
    ordered = np.sort(guide)
    groups = np.searchsorted(np.unique(ordered[np.arange(_GROUPS) * len(guide) // _GROUPS]), guide, side="right") - 1
    counts = np.bincount(groups).astype(float)
    return np.bincount(groups, guide) / counts, np.bincount(groups, values) / counts, counts


def _sizes(ratio: float | Floats, follows: str, shares: Floats) -> Floats:
    """Along x the standard deviation grows in a straight line. Along y the variance does, as that of counts does."""
    return 1 + (ratio - 1) * shares if follows == "x" else np.sqrt(1 + (ratio**2 - 1) * shares)


def _shares(follows: str, x: Floats, y: Floats) -> tuple[Floats, Floats]:
    """Places along x, and how far each is from the lowest x or y to the highest.

    y is taken from the neighbours: rows that happen to be low would otherwise count more, and pull the curve down.
    """
    if follows == "x":
        return np.array([x.min(), x.max()]), np.arange(2.0)
    groups = set_points.levels(x, y)
    places, means = set_points.means_by(groups, np.column_stack([x, y])).T
    totals, counts = (np.convolve(each, _NEIGHBOURS)[2:-2] for each in (means, np.ones(len(means))))
    levels = totals / counts.clip(1)
    return places, (levels - levels.min()) / (np.ptp(levels) or 1)


def with_ratio(ratio: float, follows: str, x: Floats, y: Floats) -> NoiseModel:
    """What the settings noise_ratio and noise_follows mean for these rows. Its guide is x."""
    places, shares = _shares(follows, x, y)
    return NoiseModel(0, places, _sizes(ratio, follows, shares))


def _gain(errors: Floats, logs: Floats, counts: Floats | float = 1.0) -> Floats:
    """In χ², by which these log sizes explain the sizes of errors better than one size for all. Those average 1."""
    return np.asarray(2 * np.sum(counts * (1 - logs - errors / np.exp(logs)), axis=-1) / _GAUSSIAN_SCATTER)


def _relative_sizes(errors: Floats) -> Floats:
    sizes = np.abs(errors) / (np.abs(errors).mean() or 1) + 1e-3
    return np.asarray(sizes / sizes.mean())


def _price(knots: int, rows: int) -> float:
    return (knots - 1) * math.log(rows) + _CLEAR


def likeliest_ratio(x: Floats, y: Floats, errors: Floats) -> tuple[float, str] | None:
    """The noise_ratio and noise_follows that suit the errors at these rows, unless even noise does about as well.

    NaN marks an error that is not known. A few large ones, as at a sharp bend, do not decide.
    """
    known, options = errors[~np.isnan(errors)], []
    if len(known) < _ROWS_PER_KNOT or pattern(known):  # which is no noise
        return None
    sizes = _relative_sizes(np.minimum(np.abs(known), 2 * np.quantile(np.abs(known), 0.9)))
    for follows in ("x", "y"):
        expected = _sizes(_RATIOS[:, None], follows, np.interp(x[~np.isnan(errors)], *_shares(follows, x, y)))
        gains = _gain(sizes, np.log(expected * (sizes / expected).mean(axis=1, keepdims=True)))
        options.append((gains.max(), float(f"{_RATIOS[gains.argmax()]:.2g}"), follows))
    gain, ratio, follows = max(options)
    return (ratio, follows) if gain > _price(2, len(known)) else None


def stated(guides: Floats, variances: Floats) -> NoiseModel:
    """The standard deviation that a new reading is taken to have: that of the rows around it."""
    places, means, _counts = _grouped(guides[:, 0], variances)
    return NoiseModel(0, places, np.sqrt(means))


def _broken_line(sizes: Floats, counts: Floats, knots: int) -> Floats:
    """The logs of the groups' expected sizes, by a gamma regression on their ranks."""
    ranks = np.cumsum(counts) - counts / 2
    ranks = (ranks - ranks[0]) / (ranks[-1] - ranks[0]) * (knots - 1)
    basis = np.maximum(1 - np.abs(ranks[:, None] - np.arange(knots)), 0)
    solver = np.linalg.solve((basis.T * counts) @ basis + 1e-9 * np.eye(knots), basis.T * counts)
    logs = basis @ (solver @ np.log(sizes))
    for _ in range(_ROUNDS):
        logs += basis @ (solver @ np.minimum(sizes / np.exp(logs) - 1, 2))
    return np.asarray(logs)


def estimated(guides: Floats, errors: Floats) -> NoiseModel:
    """In proportion to the size of the errors. It is level unless they clearly say otherwise."""
    sizes, best, highest = _relative_sizes(errors), NoiseModel.level(), 0.0
    for guide, values in enumerate(guides.T):
        places, means, counts = _grouped(values, sizes)
        for knots in _KNOTS:
            if knots > min(len(places), len(sizes) / _ROWS_PER_KNOT):
                break
            logs = _broken_line(means, counts, knots)
            if (score := float(_gain(means, logs, counts)) - _price(knots, len(sizes))) > highest:
                best, highest = NoiseModel(guide, places, np.exp(logs), knots), score
    return best
