"""Data that is not one curve: x sweeps up and down, and y differs between the two ways."""

from dataclasses import dataclass

import numpy as np

from bpfit.core import set_points
from bpfit.core.arrays import Floats, Indices
from bpfit.core.caching import cached_while_alive
from bpfit.core.data import Data
from bpfit.core.options import OptionError, refusal
from bpfit.core.scores import rms
from bpfit.i18n import _

RISING, FALLING = "rising", "falling"
_TURN = 0.1
"""Of x's range. A smaller retreat is noise on the sweep."""
_FEWEST_ROWS = 4
"""In the usual sweep, and in the overlap of the branches. Rows in no order turn back every one or two."""
_LEAST_DIFFERENCE, _TIMES_THE_NOISE = 0.01, 3.5
"""The branches differ if they are this share of y's range apart, and this many times the noise."""
_MOST_POINTS = 2000


@dataclass(frozen=True, eq=False)
class Branches:
    rising: Indices
    falling: Indices
    """The rows at which x is on its way up, and on its way down."""

    def fitted(self, data: Data) -> list[str]:
        """The names of those that are not wholly left out."""
        return [name for name in (RISING, FALLING) if not np.isin(getattr(self, name), data.left_out).all()]


def _turns(x: Floats) -> list[int] | None:
    """The rows at which x turns back, between the first and the last. None if it does so too often for a sweep."""
    moves = np.flatnonzero(np.diff(x))
    extremes = moves[:-1][np.diff(np.sign(np.diff(x)[moves])) != 0] + 1
    least, values = _TURN * float(np.ptp(x)), x.tolist()
    turns, sign, furthest = [0], 0, 0
    for row in [*extremes.tolist(), len(x) - 1]:
        step = values[row] - values[furthest]
        if step * sign > 0:
            furthest = row
        elif abs(step) > least:
            turns += [furthest] if sign else []
            sign, furthest = 1 if step > 0 else -1, row
            if len(turns) * _FEWEST_ROWS > len(x):
                return None
    return [*turns, len(x) - 1]


def _differ(x: Floats, y: Floats, rising: Indices, falling: Indices) -> bool:
    """Where they overlap. What is smooth in their difference is real, and what is rough is noise."""
    numbers = set_points.levels(x, y)
    places, curves = set_points.means_by(numbers, x[:, None])[:, 0], []
    for rows in (rising, falling):
        own, groups = np.unique(numbers[rows], return_inverse=True)
        curves.append((own, set_points.means_by(groups, y[rows, None])[:, 0]))
    low, high = max(own[0] for own, _y in curves), min(own[-1] for own, _y in curves)
    # At the set points of the sparser branch, where the other is the surer to interpolate.
    shared = min((own[(own >= low) & (own <= high)] for own, _y in curves), key=len)
    if len(shared) < _FEWEST_ROWS:
        return False
    up, down = (np.interp(places[shared[:: len(shared) // _MOST_POINTS + 1]], places[own], y) for own, y in curves)
    noise = 1.48 * float(np.median(np.abs(np.diff(up - down, 2)))) / np.sqrt(6)
    return bool(
        rms(up - down) > max(_LEAST_DIFFERENCE * np.ptp(np.quantile(y, [0.02, 0.98])), _TIMES_THE_NOISE * noise)
    )


def _sweeps(data: Data) -> Branches | None:
    x = data.inputs[: data.own_rows, 0]
    if len(data.x_names) > 1 or len(x) < 2 or not (turns := _turns(x)):
        return None
    # A turning row ends its sweep. A single leap back to the start is no sweep, so its row goes with the next one.
    rises, lengths = np.diff(x[turns]) > 0, np.diff(turns)
    is_rising = np.repeat(rises ^ (lengths == 1), lengths)
    is_rising = np.append(is_rising[0], is_rising)
    return Branches(np.flatnonzero(is_rising), np.flatnonzero(~is_rising)) if np.ptp(1 * is_rising) else None


@cached_while_alive(most=4)
def _differing(data: Data) -> tuple[Branches, ...]:
    if not (found := _sweeps(data)):
        return ()
    x, columns = data.inputs[: data.own_rows, 0], data.outputs[: data.own_rows].T
    return (found,) if any(_differ(x, y, found.rising, found.falling) for y in columns) else ()


def differing_branches(data: Data) -> Branches | None:
    """If x turns back, and y is not the same on the way up as on the way down. Left-out rows count too."""
    return next(iter(_differing(data)), None)


def on_branch(data: Data, name: str) -> Data:
    """With the rows of the other branch left out. If this one was left out as a whole, it comes back."""
    if name not in (RISING, FALLING):
        raise OptionError("branch", str(refusal(f"{RISING} / {FALLING}", name)))
    if not (found := _sweeps(data)):
        raise OptionError("branch", _("This needs one input, which sweeps up and down in the order of the rows"))
    wanted, other = (found.rising, found.falling) if name == RISING else (found.falling, found.rising)
    left_out = data.left_out if name in found.fitted(data) else np.setdiff1d(data.left_out, wanted)
    return data.leaving_out(np.union1d(left_out, other))
