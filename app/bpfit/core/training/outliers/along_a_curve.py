"""Outliers among many rows of one input: those that their neighbours predict well, and yet miss.

A running median names the suspects. Each is then judged by a parabola through the trusted rows around it. Those that
are cleared join the trusted rows, so the flanks of a true peak clear the rows above them in turn.
"""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from bpfit.core.arrays import Floats, Indices, Mask
from bpfit.core.training.outliers.column import Column, breaks_the_trend

_WINDOW = 15
"""Of the running median. Where a tenth of the rows are outliers, they hardly ever fill half of it."""
_BLOCK, _NEIGHBOURS = 48, 10
"""Rows that show the noise in one stretch; and that a parabola goes through."""
_DEVIATIONS = 5
_SHARPEST_PEAK = 35
"""In doubts. A peak's flanks leave its parabola in more doubt than that; the top of a broad hill does not."""
_ROUNDS = 12
_MOST_DROPOUTS = 0.15
_SEVERAL = 3
"""This many rows in a run support each other."""


def _running_median(y: Floats) -> Floats:
    windows = sliding_window_view(np.pad(y, _WINDOW // 2, mode="symmetric"), _WINDOW)
    pieces = (windows[start : start + 2**14] for start in range(0, len(y), 2**14))
    return np.concatenate([np.partition(piece, _WINDOW // 2)[:, _WINDOW // 2] for piece in pieces])


def _typical(sizes: Floats, share: float = 0.5) -> Floats:
    """For each row, that quantile of the sizes in its stretch."""
    length = min(_BLOCK, len(sizes))
    starts = np.unique(np.minimum(np.arange(0, len(sizes), length // 2), len(sizes) - length))
    quantiles = np.partition(sliding_window_view(sizes, length)[starts], int(share * length))[:, int(share * length)]
    return np.asarray(np.interp(np.arange(len(sizes)), starts + length / 2, quantiles))


def _off_the_chord(x: Floats, y: Floats) -> Floats:
    """How far each row is from the line through its neighbours, sized like its noise (Gasser and others, 1986)."""
    share = np.nan_to_num((x[1:-1] - x[:-2]) / (x[2:] - x[:-2]), nan=0.5)
    misses = y[1:-1] - (1 - share) * y[:-2] - share * y[2:]
    return np.pad(np.abs(misses) / np.sqrt(1 + share**2 + (1 - share) ** 2), 1, mode="edge")


def _noise(x: Floats, y: Floats) -> Floats:
    """Near each row. Readings in whole steps flicker by one, however quiet the stretch."""
    steps = np.abs(np.diff(y))
    resolution = steps[steps > 0].min(initial=1) if np.mean(steps == 0) > 0.1 else 0
    return np.asarray(np.maximum(_typical(_off_the_chord(x, y), 0.68), min(resolution, 0.2) / 2))


def _noise_above_a_floor(y: Floats, chord: Floats) -> float:
    """Where readings are clipped at their lowest value, only the others show the noise."""
    above = y > y.min()
    return float(np.quantile(chord[above], 0.68)) if _MOST_DROPOUTS < above.mean() < 1 - _MOST_DROPOUTS else 0


def _runs(rows: Indices, kinds: Floats) -> Indices:
    """The same number for adjacent rows of one kind."""
    begins = (np.diff(rows, prepend=-2) > 1) | (np.diff(kinds, prepend=np.nan) != 0)
    return np.asarray(np.cumsum(begins) - 1)


def _missing_values(column: Column) -> Mask:
    """Loggers' marks, and zeros if they are few. Data may well begin or end at 0, unless it has dropouts elsewhere."""
    zeros = column.raw == 0
    inner = np.maximum.accumulate(~zeros) & np.maximum.accumulate(~zeros[::-1])[::-1]
    inner[[0, -1]] |= (zeros & inner).any() & ~zeros[[1, -2]]
    return np.asarray(column.is_mark & (column.is_mark.mean() < 0.5) | zeros & inner & (zeros.mean() < _MOST_DROPOUTS))


def _expected(x: Floats, y: Floats, at: Floats, places: Indices, noise: Floats) -> tuple[Floats, Floats]:
    """What the trusted rows (x, y) around each place predict there, and by how much a true row might differ."""
    rows = np.clip(places - _NEIGHBOURS // 2, 0, len(x) - _NEIGHBOURS)[:, None] + np.arange(_NEIGHBOURS)
    offsets = x[rows] - at[:, None]
    powers = (offsets / (np.abs(offsets).max(axis=1, keepdims=True) + 1e-300))[..., None] ** np.arange(3)
    inverse = np.linalg.inv(np.einsum("sri,srj->sij", powers, powers) + np.diag([0, 1e-6, 1e-6]))
    coefficients = np.einsum("sij,sj->si", inverse, np.einsum("sri,sr->si", powers, y[rows]))
    misfits = y[rows] - np.einsum("sri,si->sr", powers, coefficients)
    scatter = np.sqrt(np.square(misfits).sum(axis=1) / (_NEIGHBOURS - 3))
    return coefficients[:, 0], np.maximum(scatter, noise[rows].mean(axis=1)) * np.sqrt(1 + inverse[:, 0, 0])


def _has_flanks(rows: Indices, off: Floats, kept: Mask, noise: Floats) -> Mask:
    """Whether the trusted rows on both sides stand out the same way, as they do below a sharp peak."""
    trusted = np.flatnonzero(kept)
    sides = trusted[np.clip(np.searchsorted(trusted, rows) + np.array([[-1], [0]]), 0, len(trusted) - 1)]
    rises = off[sides] * np.sign(off[rows])
    return np.asarray(
        ((np.abs(sides - rows) < _SEVERAL) & (rises > np.maximum(2 * noise, 0.1 * np.abs(off[rows])))).all(axis=0)
    )


def _in_company(rows: Indices, misses: Floats, total: int) -> Mask:
    """Whether each row is in a run too long to be chance, given how common lone outliers on its side are."""
    runs = _runs(rows, np.sign(misses))
    lengths = np.bincount(runs)[runs]
    above, below = (np.sum((lengths < _SEVERAL) & side) / total for side in (misses > 0, misses < 0))
    return np.asarray((lengths >= _SEVERAL) & (total * np.where(misses > 0, above, below) ** lengths < 0.003))


def find(x: Floats, column: Column) -> Mask:
    y, missing = column.y, _missing_values(column)
    off, chord = y - _running_median(y), _off_the_chord(x, y)
    stands_out = np.abs(off) > 3 * _typical(np.abs(np.diff(y, append=y[-2])), 0.45)
    # On a steep stretch a row can be far off the curve, and still be close to the median.
    is_kink = (chord > 8 * _typical(chord, 0.4)) & (chord >= np.maximum(np.roll(chord, 1), np.roll(chord, -1)))
    kept = ~(missing | stands_out & (np.abs(off) > column.least_miss) | is_kink & (chord > column.least_miss / 2))
    if kept.sum() < max(_NEIGHBOURS, len(y) / 2):
        return np.zeros(len(y), bool)
    noise = np.interp(np.arange(len(y)), np.flatnonzero(kept), _noise(x[kept], y[kept]))
    noise = np.maximum(noise, _noise_above_a_floor(y, chord))
    for _ in range(_ROUNDS):
        if kept.all():
            break
        trusted, suspects = np.flatnonzero(kept), np.flatnonzero(~kept)
        expected, doubts = _expected(x[kept], y[kept], x[suspects], np.searchsorted(trusted, suspects), noise[kept])
        misses = y[suspects] - expected
        cleared = np.abs(misses) < np.maximum(_DEVIATIONS * doubts, column.least_miss)
        cleared |= _has_flanks(suspects, off, kept, noise[suspects]) & (np.abs(misses) < _SHARPEST_PEAK * doubts)
        if np.sum(missing[suspects] & ~cleared) > max(1, missing.sum() / 2):  # in this data, such values are mistakes
            cleared &= ~missing[suspects] | (np.abs(misses) < np.maximum(doubts, column.least_miss))
        sound = kept.copy()
        sound[suspects[cleared]] = True
        for at in np.flatnonzero((suspects < trusted[0]) | (suspects > trusted[-1])):
            row = suspects[at]
            is_mistake = missing[row] or column.looks_mistyped(row, expected[at], doubts[at])
            cleared[at] |= not (is_mistake or breaks_the_trend(y, row, sound))
        runs = _runs(suspects, y[suspects])  # a flat stretch is true or false as a whole
        cleared = np.bincount(runs, cleared)[runs] > 0
        if not cleared.any():
            cleared = _in_company(suspects, misses, len(y)) & ~missing[suspects]
        if not cleared.any():
            break
        kept[suspects[cleared]] = True
    return ~kept
