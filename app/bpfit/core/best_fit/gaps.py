"""A second opinion on single gaps of a long curve, from a Gaussian process through the rows beside them."""

import numpy as np

from bpfit.core.arrays import Floats, Indices, Mask
from bpfit.core.training.means import Means, means
from bpfit.core.training.problem import Part
from bpfit.core.training.process import Sampler

_MOST_GAPS = 4
_WIDE, _NEAR = 10, 10
"""A gap is wide at this many times the mean of that many on each side."""
_ROWS_BESIDE_A_WIDE_GAP, _ROWS_BESIDE_A_STEEP_GAP = 24, 14
_TIMES_THE_NOISE = 10


def _opinion(rows: Means, chosen: Indices | Mask | slice, x: Floats, y: Floats | None = None) -> tuple[Floats, Floats]:
    """The process's curve at x, and its doubt of that or of y."""
    level, spread = rows.y[chosen].mean(), rows.y[chosen].std() or 1.0
    part = Part(rows.x[chosen], (rows.y[chosen] - level) / spread, rows.weights[chosen])
    process, _evidence = Sampler(means(part, _ROWS_BESIDE_A_WIDE_GAP)).wary()
    curve = process.predict(x[:, None])
    return curve * spread + level, process.doubt(x[:, None], curve if y is None else (y - level) / spread) * spread


def doubt_in_wide_gaps(rows: Means, x: Floats, y: Floats) -> Floats:
    """Of the curve (x, y). A few neurons bridge any gap with more confidence than the rows warrant."""
    places, doubt = rows.x[:, 0], np.zeros(len(x))
    gaps = np.diff(places)
    for gap in np.argsort(-gaps)[:_MOST_GAPS]:
        near = np.delete(gaps[max(gap - _NEAR, 0) : gap + _NEAR + 1], min(gap, _NEAR))
        if gaps[gap] > max(_WIDE * near.mean(), np.ptp(places) / 50):
            left, right = places[gap : gap + 2]
            beside = (places > left - 1.5 * gaps[gap]) & (places < right + 1.5 * gaps[gap])
            beside[max(gap - 2, 0) : gap + 4] = True
            inside = (x > left) & (x < right)
            doubt[inside] = _opinion(rows, beside, x[inside], y[inside])[1]
    return doubt


def refined_in_steep_gaps(rows: Means, x: Floats, y: Floats, doubt: Floats, noise: float) -> tuple[Floats, Floats]:
    """The curve and its doubt, bettered where exact rows are too steep for a polynomial, as at the ends of tables."""
    places, y, doubt, is_open = rows.x[:, 0], y.copy(), doubt.copy(), np.ones(len(x), bool)
    reach = _ROWS_BESIDE_A_STEEP_GAP // 2
    for _ in range(_MOST_GAPS):
        worst = int((doubt * is_open).argmax())
        if doubt[worst] < _TIMES_THE_NOISE * noise or not is_open[worst]:
            break
        gap = int(np.searchsorted(places[1:-1], x[worst]))
        first = max(min(gap + 1 - reach, len(places) - 2 * reach), 0)
        inside = np.flatnonzero((x >= places[max(gap - 3, 0)]) & (x <= places[min(gap + 4, len(places) - 1)]))
        curve, own_doubt = _opinion(rows, slice(first, first + 2 * reach), x[inside])
        if own_doubt.max() < doubt[worst] / 2:
            y[inside], doubt[inside] = curve, own_doubt
        is_open[inside] = False
    return y, doubt
