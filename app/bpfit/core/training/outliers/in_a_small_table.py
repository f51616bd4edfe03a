"""Outliers among a few rows: those without which a smooth curve explains the rest far better."""

import math

import numpy as np

from bpfit.core.arrays import Floats, Indices, Mask
from bpfit.core.training.means import Means
from bpfit.core.training.outliers.column import Column, breaks_the_trend
from bpfit.core.training.process import Guesses, Layout, Sampler, inverses, log_evidence

_GUESSES = 96
_LEAST_NOISE = 1e-6
"""So that leaving out a huge value costs no digits that matter."""
_ANY_OUTLIERS = 0.02
"""How likely a table is to have any, beforehand. It is set low, since dropping a true row is the worse mistake."""
_DEVIATIONS = 4
_APART = 3


def _log_chance(outliers: Floats, rows: int) -> Floats:
    """That these very rows are outliers, with these values from a wide Cauchy distribution. A set for each column."""
    count = len(outliers)
    return np.asarray(
        math.log(_ANY_OUTLIERS / math.comb(rows, count)) - np.log(math.pi * (1 + outliers**2)).sum(axis=0)
    )


def _suspects(x: Floats, y: Floats) -> Indices:
    """Under each of many guesses at the process, drop the worst row again and again. The best set of all wins."""
    count, each = len(y), np.arange(_GUESSES)
    layout = Layout(x)
    guesses = Guesses(np.random.default_rng(0).normal(size=(_GUESSES, layout.numbers)), layout)
    guesses.noise = guesses.noise.clip(_LEAST_NOISE)
    inverse, log_determinant = inverses(guesses, x)
    precisions, y_left = np.einsum("gii->gi", inverse).copy(), np.tile(y, (_GUESSES, 1))
    solved = np.einsum("gij,j->gi", inverse, y)
    best = np.nanmax(log_evidence(solved @ y, log_determinant, count)), np.empty(0, np.intp)
    dropped, updates = np.empty((0, _GUESSES), np.intp), np.empty((0, _GUESSES, count))
    for _ in range(count // 8 + 1):
        pulls = solved**2 / precisions
        pulls[each, dropped] = -1
        worst = pulls.argmax(axis=1)
        # Dropping a row changes the inverse by one outer product.
        column = inverse[each, worst] - np.einsum("kg,kgi->gi", updates[:, each, worst], updates)
        pivot = column[each, worst]
        solved = solved - column * (solved[each, worst] / pivot)[:, None]
        precisions, log_determinant = precisions - column**2 / pivot[:, None], log_determinant + np.log(pivot)
        dropped, updates = np.vstack([dropped, worst]), np.vstack([updates, [column / np.sqrt(pivot)[:, None]]])
        y_left[each, worst] = 0
        evidence = log_evidence((solved * y_left).sum(axis=1), log_determinant, count - len(dropped))
        chances = np.nan_to_num(evidence + _log_chance(y[dropped], count), nan=-np.inf)
        if chances.max() > best[0]:
            best = chances.max(), dropped[:, chances.argmax()]
    return best[1]


def _as_rows(x: Floats, y: Floats) -> Means:
    return Means(x, y[:, None], np.ones(len(y)), np.zeros(1), 0)


def find(x: Floats, column: Column) -> Mask:
    y, kept = column.y, np.ones(len(x), bool)
    kept[_suspects(x, y)] = False
    while len(suspects := np.flatnonzero(~kept)):
        curve, evidence = Sampler(_as_rows(x[kept], y[kept])).wary()
        expected = curve.predict(x[suspects])
        doubts = curve.doubt(x[suspects], expected)
        doubts, misses = np.hypot(doubts, curve.errors()[0]), np.abs(y[suspects] - expected)
        guilty = (misses > _DEVIATIONS * doubts) & (misses > column.least_miss)
        if x.shape[1] == 1:
            for at, row in enumerate(suspects.tolist()):
                recurs = np.any((y[suspects] == y[row]) & (np.abs(suspects - row) > _APART))  # as dropouts do
                is_mistake = recurs or column.looks_mistyped(row, expected[at], doubts[at])
                guilty[at] &= is_mistake or breaks_the_trend(y, row, kept)
        if guilty.all():
            without = evidence + _log_chance(y[suspects], len(y))
            return ~kept & (without > Sampler(_as_rows(x, y)).wary()[1])
        kept[suspects[~guilty]] = True
    return ~kept
