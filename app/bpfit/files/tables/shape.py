"""Which columns hold numbers, and how those numbers are written."""

import math
from collections import Counter
from dataclasses import dataclass

from bpfit.core.data import MAX_COLUMNS
from bpfit.core.errors import InputError
from bpfit.files.tables import cells
from bpfit.files.tables.cells import DATE, NUMBER, TEXT, Cell, Reading
from bpfit.i18n import _

POINT, COMMA = "point", "comma"


class NoTableError(InputError):
    pass


@dataclass(frozen=True)
class Shape:
    width: int
    core: tuple[int, ...]
    """The columns that have a value in a typical row."""
    dates: frozenset[int]
    labels: frozenset[int]
    """The columns with no value at all, or with only bracketed ones such as (3)."""
    marks: tuple[str, ...]
    """Each column's decimal mark: POINT, COMMA, or nothing if the file does not show which."""


def _why_no_table(rows: list[list[Cell]], readings: list[list[Reading]]) -> str:
    if not any(rows):
        return _("it is empty")
    with_values = [(row, read) for row, read in zip(rows, readings, strict=True) if any(c.is_value for c in read)]
    if not with_values:
        return _("it has no rows of numbers")
    row, read = with_values[len(with_values) // 2]
    problem = _("it has only one column of numbers, and a fit needs two: x and y")
    words = [str(cell)[:30] for cell, reading in zip(row, read, strict=True) if reading.kind == TEXT]
    return problem + (_(" (“{text}” is not a number)").format(text=words[0]) if words else "")


def _marks(columns: list[list[tuple[Cell, Reading]]], separator: str) -> tuple[str, ...]:
    """A cell such as 1,234 is read as its own column's clear cells are, or else as the other columns' are."""
    shown = [
        {COMMA if math.isnan(read.point) else POINT for _cell, read in column if math.isnan(read.point + read.comma)}
        for column in columns
    ]
    in_file = set().union(*shown)
    marks = []
    for column, own in zip(columns, shown, strict=True):
        found = own or in_file
        if not found and not any("," in str(cell) for cell, _read in column):
            # Points are decimal, unless 1.230 stands beside 567, as German thousands would.
            mixed = len({read.two_ways for _cell, read in column if abs(read.point) < 1000 and read.point}) == 2
            padded = any(read.two_ways and str(cell).endswith("0") for cell, read in column)
            found = set() if mixed and separator != "," and (padded or separator == ";") else {POINT}
        marks.append(next(iter(found)) if len(found) == 1 else "")
    return tuple(marks)


def _without_brackets(rows: list[list[Cell]], readings: list[list[Reading]]) -> None:
    """(3) is an accountant's −3 among other numbers, but a label or an uncertainty where a column has no other kind."""
    kinds = {
        (at, str(row[at]).startswith("("))
        for row, read in zip(rows, readings, strict=True)
        for at, cell in enumerate(read)
        if cell.is_value
    }
    for at in {at for at, bracketed in kinds if bracketed and (at, False) not in kinds}:
        for read in readings:
            read[at : at + 1] = [Reading(TEXT)] * (at < len(read))


def find_shape(rows: list[list[Cell]], later_rows: list[list[Cell]], separator: str, decimal: str | None) -> Shape:
    """The layout is that of the first `rows`. The later ones help to show the decimal mark."""
    if max(map(len, rows), default=0) > MAX_COLUMNS:
        raise InputError(_("it has more than {limit:,} columns, which is the limit").format(limit=MAX_COLUMNS))
    readings = [[cells.read(cell) for cell in row] for row in rows]
    _without_brackets(rows, readings)
    patterns = [tuple(at for at, cell in enumerate(row) if cell.is_value) for row in readings]
    counts = Counter(pattern for pattern in patterns if len(pattern) >= 2)
    # One stray pair of numbers in a title does not make a table of a single column.
    if not counts or (counts.total() <= 2 and sum(len(pattern) == 1 for pattern in patterns) > 10 * counts.total()):
        raise NoTableError(_why_no_table(rows, readings))
    core = max(counts, key=lambda pattern: (counts[pattern], pattern[0] == 0, len(pattern)))
    typical = [at for at, pattern in enumerate(patterns) if set(pattern) >= set(core)]
    lengths = Counter(len(rows[at]) for at in typical)
    width = lengths.most_common(1)[0][0] if separator == " " else max(lengths)
    columns = [[(rows[at][c], readings[at][c]) for at in typical if c < len(rows[at])] for c in range(width)]
    dates = {
        c for c, column in enumerate(columns) if 2 * sum(read.kind == DATE for _cell, read in column) > len(column)
    }
    labels = {c for c, column in enumerate(columns) if all(read.kind == TEXT for _cell, read in column)}
    for row in later_rows:
        for column, cell in zip(columns, row[:width] if len(row) > core[-1] else [], strict=False):
            column.append((cell, cells.read(cell)))
    numbers = [[pair for pair in column if pair[1].kind == NUMBER and isinstance(pair[0], str)] for column in columns]
    return Shape(
        width, core, frozenset(dates), frozenset(labels), (decimal,) * width if decimal else _marks(numbers, separator)
    )
