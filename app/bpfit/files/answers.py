"""A whole table's predictions, or its solutions for x, as CSV. Every row and column of the table is kept."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from bpfit.core import lookup
from bpfit.core.arrays import Floats, Mask
from bpfit.core.errors import InputError
from bpfit.core.fit import Fit
from bpfit.core.scores import Score, measure_on, predict_in_slices, scores
from bpfit.core.uncertainty.kinds import Limits
from bpfit.files import numbers, report
from bpfit.files.tables import naming, notes, values
from bpfit.files.tables.forms import COMMA, are_times, are_values
from bpfit.files.tables.matching import Match
from bpfit.i18n import _

_ROWS_AT_ONCE = 5000


def _as_numbers(match: Match, at: int) -> Floats | None:
    """A column that is in use, or has decimal commas. Others stay as written: 0012 may be a serial number."""
    table, cells = match.table, match.table.columns[at].cells
    is_plain = cells.tags is None and (are_values(cells.forms) & ~are_times(cells.forms)).all()
    if not is_plain or not (at in match.x + match.y or (cells.forms == COMMA).any()):
        return None
    return values.read(table, at, naming.label(table, at), None).values


@dataclass(frozen=True, eq=False)
class Answers:
    match: Match
    columns: dict[str, Floats]
    """Those that are added, by name, with NaN for an empty cell."""
    scores: list[Score]
    """If the table has y too."""
    notes: list[str]

    def csv(self, end: str = "\r\n") -> Iterator[bytes]:
        table, added = self.match.table, list(self.columns.values())
        yield report.csv_text(
            [[*(naming.label(table, at) for at in range(len(table.columns))), *self.columns]], end
        ).encode()
        own = [_as_numbers(self.match, at) for at in range(len(table.columns))]
        plain = [each for each in own if each is not None]
        if len(plain) == len(own):
            yield from numbers.lines(*plain, *added, between=b",", end=end.encode())
            return
        for start in range(0, len(added[0]), _ROWS_AT_ONCE):
            rows = slice(start, start + _ROWS_AT_ONCE)
            cells = [self._texts(at, rows) if each is None else each[rows].tolist() for at, each in enumerate(own)]
            cells += [[None if math.isnan(value) else value for value in each[rows].tolist()] for each in added]
            yield report.csv_text(zip(*cells, strict=True), end).encode()

    def _texts(self, at: int, rows: slice) -> list[str]:
        cells = self.match.table.columns[at].cells
        return list(map(self.match.table.sheet.text, cells.rows[rows].tolist(), cells.columns[rows].tolist()))


def _spread_out(found: Floats, known: Mask) -> Floats:
    whole = np.full((len(known), *found.shape[1:]), np.nan)
    whole[known] = found
    return whole


def predictions(fit: Fit, match: Match, limits: Limits | None, pulse: Callable[[], None] = lambda: None) -> Answers:
    x = match.inputs()
    complete = ~np.isnan(x.sum(axis=1))
    said = notes.skipped(match.table, match.x, complete)
    known = complete & ((x > 0) | ~np.array(fit.x_scale.log)).all(axis=1)
    if unlogged := int(np.count_nonzero(complete & ~known)):
        said.append(
            _("{count:,} row(s) have no prediction: this fit uses log x, so x must be above 0.").format(count=unlogged)
        )
    predicted = _spread_out(predict_in_slices(fit, x[known], pulse), known)
    parts, results = {_("{name} predicted"): predicted}, []
    if limits:
        low, high = limits(x[known])
        parts |= {_("{name} low"): _spread_out(low, known), _("{name} high"): _spread_out(high, known)}
    if match.y:
        y = match.outputs()
        parts[_("{name} residual")] = y - predicted
        if (both := known & ~np.isnan(y).any(axis=1)).any():
            results = scores(fit, measure_on(fit, x[both], y[both]))
    columns: dict[str, Floats] = {
        text.format(name=name): part[:, at] for at, name in enumerate(fit.data.y_names) for text, part in parts.items()
    }
    if note := lookup.about_outside(fit, x[known]):
        said.append(note)
        columns[_("outside the range")] = np.asarray(lookup.outside(fit, x).any(axis=1), float)
    return Answers(match, columns, results, said)


def solutions(fit: Fit, match: Match, limits: Limits | None) -> Answers:
    y, name = match.outputs()[:, 0], fit.data.x_names[0]
    x = lookup.solved(fit, y, lenient=True)
    said, known = notes.skipped(match.table, match.y, ~np.isnan(y)), ~np.isnan(x)
    if len(unsolved := y[~known & ~np.isnan(y)]):
        try:
            lookup.solved(fit, unsolved[:1])
        except InputError as error:
            said.append(_("{count:,} row(s) have no solution. {reason}.").format(count=len(unsolved), reason=error))
    columns = {_("{name} solved").format(name=name): x}
    if limits:
        low, high = lookup.limits_of_x(fit, x[known], limits)
        columns |= {
            _("{name} low").format(name=name): _spread_out(low, known),
            _("{name} high").format(name=name): _spread_out(high, known),
        }
    return Answers(match, columns, [], said)
