"""Which suspects are blunders: those far outside the tail of the other rows' errors, that no other row supports."""

from typing import NamedTuple

import numpy as np

from bpfit.core.arrays import Floats, Indices, Mask
from bpfit.core.outliers import signs, support, tail
from bpfit.core.outliers.predictor import Expected, Predictor
from bpfit.core.scaling import are_whole

_LEAST_MISS = 0.02
"""Of y's spread. A smaller miss is never called an outlier, however exact the other rows are."""
_FARTHEST = 1e8
"""Of y's spread. A value further off, as an instrument's 9.9e37 for an overload, is a mark too."""
_NEIGHBOURS = 14
"""Their errors show how well the fit does around a row."""
_DEVIATIONS_IF_MISSING = 4
"""A mark or a dropout need only be off by this many."""
_MOST_FOR_THE_TAIL = 2000
_MOST_BLUNDERS = 0.15
"""Of the rows. A fit that misses more does not explain the data."""
_CLOSE_CALL, _ABRUPT = 0.7, 6
"""A row that is kept is named from this share of the way to the end of the tail, if it is this many times the leeway
off. At a steep end, the fits of the other rows differ among themselves too."""
_CAREFUL_ROUNDS, _ROUNDS = 3, 15
"""At first only the least suspicious of neighbours are cleared, so that they can then speak for or against the rest."""


class Findings(NamedTuple):
    blunders: Mask
    doubtful: Mask
    """Rows that stand alone, far off the others, but may be true."""
    have_a_sign: Mask
    """The blunders that are marks, dropouts or slipped decimals."""


def _least_of_their_runs(rows: Indices, sizes: Floats) -> Mask:
    """Whether each size is no larger than those of the rows right beside its own."""
    rises = np.where(np.diff(rows) == 1, np.diff(sizes), 0)
    return np.asarray((np.append(0, rises) <= 0) & (np.append(rises, 0) >= 0))


class Column:
    """One output's values on one axis, scaled so that the middle four fifths of them span 1.

    `lines` has each row's place in the file, and `sigma` the uncertainty by which it may be off, if any.
    """

    def __init__(self, raw: Floats, log: bool, predictor: Predictor, lines: Indices, sigma: Floats) -> None:
        self._raw, self._log, self._predictor, self._lines, self._sigma = raw, log, predictor, lines, sigma
        self._is_usable = raw > 0 if log else np.ones(len(raw), bool)
        values = np.log10(np.where(self._is_usable, raw, raw.max())) if log else raw
        usual = values[self._is_usable & ~signs.marks(raw)]
        low, self._centre, high = np.quantile(usual, [0.1, 0.5, 0.9], method="nearest")
        self._spread = high - low or np.ptp(usual) or np.ptp(values) or 1.0
        self._y = ((values - self._centre) / self._spread).clip(-_FARTHEST, _FARTHEST)
        self._is_mark = signs.marks(raw) | (np.abs(self._y) == _FARTHEST)
        self._is_missing = self._is_mark | self._dropouts()

    def _dropouts(self) -> Mask:
        """Zeros that lie mostly beside other zeros are a region where y is 0, unless several come alone too."""
        if not (found := signs.dropouts(self._raw)).any():
            return found
        rows = np.flatnonzero(found)[:_MOST_FOR_THE_TAIL]
        beside = self._predictor.nearest(rows, np.arange(len(found)), self._predictor.adjacent)
        return np.asarray(found & (found[beside].mean() <= 0.5 or np.mean(~found[beside].any(axis=1)) > _MOST_BLUNDERS))

    def _in_own_units(self, y: Floats) -> Floats:
        values = y * self._spread + self._centre
        return np.asarray(10**values if self._log else values)

    def _flicker(self, trusted: Mask) -> float:
        """Readings that come in whole steps flicker by one, however quiet the stretch, and low counts by a few."""
        values = np.unique(self._y[trusted])
        step = float(np.diff(values).min()) if 1 < len(values) < trusted.sum() / 2 else 0.0
        return float(max(step / 2, 0.75 / self._spread if not self._log and are_whole(self._raw) else 0))

    def _std_errors(self, expected: Expected, rows: Indices, trusted: Mask) -> tuple[Floats, float]:
        """Of the fit at those rows; and at how many of them the tail ends."""
        sizes = np.abs(self._y - expected.y) / expected.factors
        # Where y rests at 0, its zeros are predicted exactly, and say nothing of the noise.
        shows_noise = (self._raw != 0) & self._is_usable & ~self._is_mark
        usual = 1.48 * float(np.median(sizes[shows_noise])) if shows_noise.any() else 0
        least = max(usual, self._flicker(trusted), expected.least_error, 1e-3 * _LEAST_MISS)
        sample = np.flatnonzero(trusted & shows_noise if (trusted & shows_noise).any() else trusted)
        sample = sample[:: len(sample) // _MOST_FOR_THE_TAIL + 1]
        around = sizes[self._predictor.nearest(np.append(rows, sample), np.flatnonzero(trusted), _NEIGHBOURS)]
        own, of_the_sample = np.split(np.maximum(np.sqrt(np.mean(around**2, axis=1)), least), [len(rows)])
        return own * expected.factors[rows], tail.end_of_the_tail(sizes[sample] / of_the_sample, len(sizes))

    def _have_company(self, rows: Indices, misses: Floats) -> Mask:
        adjacent = self._predictor.adjacent
        in_x = self._predictor.nearest(rows, np.arange(len(misses)), adjacent)
        neighbours = np.hstack([in_x, support.beside_in_the_file(rows, self._lines)])
        return support.have_company(rows, misses, neighbours, adjacent)

    def _judged(self, rows: Indices, trusted: Mask) -> tuple[Findings, Floats]:
        """For each of those suspects. The second is how far off each is: from 1 on, it is outside the tail."""
        expected = self._predictor.expected(self._y, trusted)
        misses, leeway, raw = self._y - expected.y, expected.leeway[rows], self._raw[rows]
        std_errors, end = self._std_errors(expected, rows, trusted)
        wanted = self._in_own_units(expected.y[rows])
        allowed = self._in_own_units(expected.y[rows] + 3 * std_errors + leeway + _LEAST_MISS) - wanted
        has_a_sign = self._is_missing[rows] | signs.slipped_decimals(raw, wanted, allowed)
        least = np.maximum(np.where(self._is_missing[rows], _DEVIATIONS_IF_MISSING, end) * std_errors, _LEAST_MISS)
        excess = (np.abs(misses[rows]) - leeway) / least
        excess[np.abs(raw - wanted) < tail.LEAST_DEVIATIONS * self._sigma[rows]] = 0
        is_far, (has_company, repeats) = excess > 1, np.zeros((2, len(rows)), bool)
        has_company[is_far] = self._have_company(rows[is_far], misses)
        own = is_far & ~self._is_mark[rows]
        repeats[own] = support.are_pulses(rows[own], misses[rows[own]], std_errors[own], has_a_sign[own])
        is_alone = ~has_company & ~self._predictor.continues_the_curve(self._y, rows, trusted)
        is_blunder = is_far & ~repeats & (has_a_sign | is_alone)
        is_doubtful = (excess > _CLOSE_CALL) & ~has_company & (np.abs(misses[rows]) > _ABRUPT * leeway)
        is_doubtful &= ~repeats | (repeats.sum() == 2)  # two alike may be chance
        return Findings(is_blunder, is_doubtful, has_a_sign), excess

    def findings(self) -> Findings:
        """Suspects that are cleared join the trusted rows and vouch for others in turn, as the flanks of a peak do."""
        suspects = self._is_missing & self._is_usable
        suspects |= self._predictor.suspects(self._y, ~suspects & self._is_usable, _LEAST_MISS)
        doubtful, have_a_sign = np.zeros((2, len(suspects)), bool)
        for done in range(_ROUNDS):
            if not len(rows := np.flatnonzero(suspects)):
                break
            found, excess = self._judged(rows, ~suspects & self._is_usable)
            have_a_sign[rows], cleared = found.have_a_sign, ~found.blunders
            if not cleared.any():
                break
            if done < _CAREFUL_ROUNDS and (excess <= 1).any():
                cleared = (excess <= 1) & _least_of_their_runs(rows, excess)
            doubtful[rows[cleared & found.doubtful]] = True
            suspects[rows[cleared]] = False
        else:
            suspects &= have_a_sign
        if np.count_nonzero(suspects & ~self._is_mark) > 1 + _MOST_BLUNDERS * len(suspects):
            suspects &= self._is_mark
        return Findings(suspects, doubtful, suspects & have_a_sign)
