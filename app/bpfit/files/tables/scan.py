"""Goes through every line once, sorting rows of data from everything else."""

import math
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from bpfit.core.arrays import Floats, Indices
from bpfit.core.data import MAX_MAGNITUDE, MAX_ROWS
from bpfit.core.errors import AmbiguityError, InputError
from bpfit.files.tables import cells
from bpfit.files.tables.cells import DATE, MISSING, NUMBER, TEXT, Cell, Reading
from bpfit.files.tables.shape import COMMA, POINT, Shape
from bpfit.files.tables.sources import SPACES, Source
from bpfit.i18n import _

MAX_CELLS = 100_000_000
_SUMMARIES = (
    r"grand total|subtotal|totals?|sum(?:me)?|gesamt|"
    r"mean|average|avg|sd|mittelwert|median|min|max|std\.? ?(?:dev)?|合计|总计|总和|平均值?"
)
_SUMMARY, _SUMMARY_LINE = re.compile(rf"(?:{_SUMMARIES})\W*", re.IGNORECASE), re.compile(rf"\n\W*(?:{_SUMMARIES})")


@dataclass
class Scan:
    values: Floats
    """A row per line of data, with NaN for cells that hold no value."""
    lines: Indices
    """Each row's line, from 0."""
    others: dict[int, Any] = field(default_factory=dict)
    """The lines that are neither data nor blank."""
    words: dict[tuple[int, int], str] = field(default_factory=dict)
    """Text found in columns of numbers, by line and column."""
    split_numbers: dict[int, int] = field(default_factory=dict)
    """For each length of row, a line where a number might have been cut in two at the separator."""
    lengths: set[int] = field(default_factory=set)


class _Scanner:
    def __init__(self, source: Source, shape: Shape) -> None:
        self.source, self.shape = source, shape
        self.scan = Scan(np.empty((0, shape.width)), np.empty(0, np.intp))
        self.values, self.lines = [self.scan.values], [self.scan.lines]
        self._numbers = [at for at in range(shape.width) if at not in shape.dates | shape.labels]
        self._dates, marks = sorted(shape.dates), {shape.marks[column] for column in self._numbers}
        self._regular = marks in ({POINT}, {COMMA})
        self._comma, self._count = marks == {COMMA}, 0

    def _quickly(self, lines: Sequence[Any]) -> Floats | None:
        if self.shape.core[0] and _SUMMARY_LINE.search("".join(f"\n{line[:12]}" for line in lines).lower()):
            return None
        read = self.source.quickly(lines, self.shape.width, self._numbers, self._dates, self._comma)
        if read is None or (np.abs(read) > MAX_MAGNITUDE).any():
            return None
        values = np.full((len(lines), self.shape.width), np.nan)
        values[:, self._numbers + self._dates] = read
        return None if np.isnan(values[:, self.shape.core]).all(axis=1).any() else values

    def take(self, lines: Sequence[Any], first: int) -> None:
        if len(lines) <= 32 or not self._regular:
            self._take_slowly(lines, first)
        elif first and (values := self._quickly(lines)) is not None:
            self.values.append(values)
            self.lines.append(np.arange(first, first + len(lines)))
            self._count += len(lines)
        else:  # narrow down to the odd lines
            step = max(32, len(lines) // 8)
            for start in range(0, len(lines), step):
                self.take(lines[start : start + step], first + start)

    def _take_slowly(self, lines: Sequence[Any], first: int) -> None:
        values, numbers = [], []
        for number, line in enumerate(lines, first):
            row = self.source.split(line)
            readings = [cells.read(cell) for cell in row[: self.shape.width + 1]]
            if self._is_data(row, readings, number):
                row_values = [
                    self._value(cell, readings[at], number, at) for at, cell in enumerate(row[: self.shape.width])
                ]
                values.append(row_values + [math.nan] * (self.shape.width - len(row_values)))
                numbers.append(number)
                self._count += 1
            elif row or (isinstance(line, str) and line.strip(" \t,;")):
                self.scan.others[number] = line
        self.values.append(np.array(values, float).reshape(-1, self.shape.width))
        self.lines.append(np.array(numbers, np.intp))

    def _is_data(self, row: list[Cell], readings: list[Reading], line: int) -> bool:
        core = [readings[at].kind for at in self.shape.core if at < len(readings)]
        if next((kind for kind in core if kind != MISSING), TEXT) == TEXT:
            return False
        if self._count >= 3 and any(_SUMMARY.fullmatch(str(cell)) for cell in row[: self.shape.core[0]]):
            return False
        separator = self.source.separator
        if separator in (",", SPACES) and len(row) > 1:
            self._note_length(row, line)
        # Between spaces, nothing shows which cell is missing, or which is the extra one.
        extra = len(readings) > self.shape.width and readings[-1].is_value
        return separator != SPACES or not (len(row) <= self.shape.core[-1] or extra)

    def _note_length(self, row: list[Cell], line: int) -> None:
        self.scan.lengths.add(len(row))
        if len(row) > 2 and len(row) not in self.scan.split_numbers:
            after = r"\d+(?:[eE][-+]?\d+)?|\d{3}\.\d+" if self.source.separator == "," else r"\d{3}(?:[.,]\d+)?"
            if re.search(rf"(?:^|\n)[-+]?\d+\n(?:{after})(?:\n|$)", "\n".join(map(str, row))):
                self.scan.split_numbers[len(row)] = line

    def _value(self, cell: Cell, reading: Reading, line: int, column: int) -> float:
        if column in self.shape.labels and str(cell).startswith("("):
            return math.nan
        if reading.kind != (DATE if column in self.shape.dates else NUMBER):
            if reading.kind != MISSING and column in self.shape.core:
                self.scan.words[line, column] = str(cell)
            return math.nan
        if not reading.two_ways:
            return reading.comma if math.isnan(reading.point) else reading.point
        mark = self.shape.marks[column]
        if not mark and column in self.shape.core:
            problem = _(
                "“{text}” on line {line:,} is {point:.15g} with a decimal point, but {comma:.15g} with a decimal comma."
            )
            text = problem.format(text=cell, line=line + 1, point=reading.point, comma=reading.comma)
            raise AmbiguityError(
                text, "decimal", {POINT: _("Decimal point: 1,234.5"), COMMA: _("Decimal comma: 1.234,5")}
            )
        return {POINT: reading.point, COMMA: reading.comma}.get(mark, math.nan)


def scan(source: Source, shape: Shape, pulse: Callable[[], None]) -> Scan:
    scanner, count = _Scanner(source, shape), 0
    for lines in source.pieces():
        if count > 2 * MAX_ROWS or count * shape.width > MAX_CELLS:
            raise InputError(_("it has more than {limit:,} cells, which is the limit").format(limit=MAX_CELLS))
        scanner.take(lines, count)
        count += len(lines)
        pulse()
    scanner.scan.values, scanner.scan.lines = np.concatenate(scanner.values), np.concatenate(scanner.lines)
    return scanner.scan
