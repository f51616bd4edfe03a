"""Rows of numbers at the top or the bottom of a table that are not its data: headers, settings and totals."""

from functools import partial

import numpy as np

from bpfit.core.arrays import Floats, Indices
from bpfit.core.errors import AmbiguityError
from bpfit.files.tables import rough, sequences
from bpfit.files.tables.blocks import FEWEST_ROWS, stem
from bpfit.files.tables.body import Body
from bpfit.files.tables.forms import Mask, are_words
from bpfit.files.tables.patch import count_in_rows
from bpfit.files.tables.sequences import GLANCE
from bpfit.i18n import _

_FEWEST_SUMMED = 8
"""A shorter series can end in its own sum by chance, as 5, 10, 15, 20, 50 does."""
_FEWEST_IN_ORDER = 5
"""Fewer rows can be in order by chance."""
_LONG_STEP = 1.5
"""Times the longest of the other steps. It is enough to cast doubt on a first row of 0, 1."""
_ROWS_OF_TEXT = 20


def _is_sizes(body: Body) -> bool:
    """A line that gives the counts of rows and columns."""
    values = body.glance
    is_out_of_line = bool(np.nansum(values[:, 0] % 1)) and not sequences.is_ordered(values[:, 0], strictly=True)
    return values[0, :2].tolist() == [len(body.rows) - 1, len(body.core)] and is_out_of_line


def _is_total(body: Body) -> bool:
    """Whether the last row is the sum of the others or, if it stands apart, their mean."""
    values = body.of_rows(body.patch.values)
    last = values[-1]
    columns = np.flatnonzero(~np.isnan(last))
    set_apart = np.isnan(last[body.core]).any() or (len(values) > 1 and body.rows[-1] - body.rows[-2] > 1)
    if len(values) <= (FEWEST_ROWS if set_apart else _FEWEST_SUMMED) or np.count_nonzero(last[columns]) < 2:
        return False

    def matches(column: int, divisor: int) -> bool:
        above = values[:-1, column]
        total = np.nansum(above) if np.isnan(total := above.sum()) else total
        return bool(np.isclose(total / divisor, last[column], rtol=1e-6, atol=0))

    divisors = [1, len(values) - 1] if set_apart else [1]
    return any(all(matches(column, divisor) for column in columns.tolist()) for divisor in divisors)


def _is_astray(edge: Floats, rest: Floats) -> bool:
    """Whether rows at an edge are out of line with the rest, which starts next to them."""
    leaps = [sequences.leaps(value, column) for value, column in zip(edge[-1], rest.T, strict=True)]
    return sequences.breaks_order(edge[:, 0], rest[:, 0]) or all(leaps) or (len(leaps) > 2 and all(leaps[1:]))


def _ask(body: Body, count: int, at_top: bool) -> AmbiguityError:
    rows = body.rows.tolist()
    doubtful, rest = (rows[:count], rows[count:]) if at_top else (rows[-count:], rows[:-count])
    cells, without, whole = (body.patch.part(some[0], some[-1] + 1).area for some in (doubtful, rest, rows))
    problem = _("The numbers in {cells} are out of line with the rest. They may be a header, settings or results.")
    choices = {str(without): _("Leave them out"), str(whole): _("They are data")}
    return AmbiguityError(problem.format(cells=cells), "cells", choices)


def _written_columns(body: Body) -> list[list[str]]:
    """The text of the core's first cells, for the columns in which only the first number has no decimals."""
    rows = [body.patch.texts(row) for row in body.rows[:_ROWS_OF_TEXT].tolist()]
    columns = [[row[column].lstrip("+-") for row in rows] for column in body.core.tolist()]
    has_decimals = all if body.patch.sheet.source.separator else any  # a workbook shows 10.0 as 10
    return [rest for first, *rest in columns if first.isdigit() and has_decimals(not text.isdigit() for text in rest)]


def _without_numeric_header(body: Body) -> Body:
    """For a table with no other header. pandas calls its columns 0, 1, 2, and instruments their channels 1, 2, 3."""
    values = body.glance
    first, rest = values[0], values[1:]
    if len(rest) < 2 or np.isnan(first).any():
        return body
    astray, leaps = _is_astray(values[:1], rest), any(map(sequences.leaps, first, rest.T))
    is_counting = sequences.counts_from(first, 0) or sequences.counts_from(first, 1)
    if is_counting and body.patch.text(int(body.rows[0]), int(body.core[0])).isdigit():
        unlike = _written_columns(body)
        with_decimals = int(np.count_nonzero(np.nansum(rest % 1, axis=0)))
        if first[0] == 0 and len(unlike) >= max(with_decimals, 1) and (astray or leaps):
            return body.headed_by(int(body.rows[0]))
        # What writes 2.0 would have written 0.0 too.
        keeps_points = any(text.endswith((".0", ",0")) for column in unlike for text in column)
        fits = not any(map(partial(sequences.leaps, factor=_LONG_STEP), first, rest.T))
        is_doubtful = astray or not fits or keeps_points or (bool(unlike) and not sequences.is_ordered(rest[:, 0]))
    else:
        # A blank or a zero reading often comes well before the first real one.
        is_zero_point = first[0] == 0 and sequences.is_ordered(values[:, 0], strictly=True)
        could_be_names = len(first) > 2 and first[1:].all() and sequences.are_round(first)
        is_doubtful = astray and (leaps or len(rest) >= _FEWEST_IN_ORDER) and (could_be_names or not is_zero_point)
    if is_doubtful:
        raise _ask(body, 1, at_top=True)
    return body


def _leading(mask: Mask) -> int:
    """How many are true, if they all come first and leave a table after them."""
    count = int(np.count_nonzero(mask))
    return count if mask[:count].all() and len(mask) - count >= max(FEWEST_ROWS, count) else 0


def _count_odd_labels(body: Body, rows: Indices) -> int:
    """Such as that of “Gain” before “Sample 1”, “Sample 2” and so on."""
    if not body.core[0]:
        return 0
    stems = [stem(body.patch.text(row, int(body.core[0]) - 1)) for row in rows[:_ROWS_OF_TEXT].tolist()]
    return _leading(np.array([each != stems[-1] for each in stems]))


def _without_strays(body: Body, at_top: bool) -> Body:
    """Rows that are labelled unlike the others, or that stand apart from the others."""
    inward = body.rows if at_top else body.rows[::-1]
    near = inward[:GLANCE]
    labelled = _leading(count_in_rows(are_words(body.patch.forms[near, : body.core[0]])) > 0)
    gaps = np.flatnonzero(np.abs(np.diff(near)) > 1)
    apart = int(gaps[0]) + 1 if len(gaps) == 1 and gaps[0] + 1 < FEWEST_ROWS <= len(near) - gaps[0] - 1 else 0
    if not (count := labelled or apart or _count_odd_labels(body, near)):
        return body
    values = rough.values(body.patch, near, body.core)
    astray = _is_astray(values[:count], values[count:])
    if labelled and (astray or (labelled > 1 and not sequences.is_ordered(values[:, 0]))):
        return body.with_rows(np.sort(inward[count:]))
    if astray:
        raise _ask(body, count, at_top)
    return body


def trimmed(body: Body) -> Body:
    if _is_sizes(body) and len(body.rows) > 1:
        body = body.with_rows(body.rows[1:])
    if _is_total(body):
        body = body.with_rows(body.rows[:-1])
    body = _without_strays(_without_strays(body, at_top=True), at_top=False)
    return body if body.is_named or body.numeric_header is not None else _without_numeric_header(body)
