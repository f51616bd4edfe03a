"""Rows of cells, from text or from a sheet."""

import csv
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import chain, islice, zip_longest
from typing import Any, Protocol

import numpy as np

from bpfit.core.arrays import Floats
from bpfit.core.errors import InputError
from bpfit.files.tables import cells
from bpfit.files.tables.cells import Cell
from bpfit.i18n import _

HEAD = 1500
"""The table's shape is worked out from this many lines."""
SPACES = " "

_HASH = r"#(?![A-Z/0]+[!?]|N/A|\d)"  # not #DIV/0!, #N/A or #3
_COMMENT, _END_COMMENT = re.compile(rf"\s*(?:{_HASH}|%|//)"), re.compile(rf"\s+{_HASH}.*")
_WORD = re.compile(r'"([^"]*)"|(\d+[-/.]\d+[-/.]\d+ +\d\d?:\d\d\S*|[^ \t\u3000]+)')
_OPEN_QUOTE = re.compile(r'(?:^|[,;\t])"(?![,;\t])[^"]*(?:""[^"]*)*$')


class Source(Protocol):
    separator: str
    """Empty for a sheet."""

    def pieces(self) -> Iterator[Sequence[Any]]:
        """All the lines, a few thousand at a time."""

    def split(self, line: Any) -> list[Cell]:
        """A line's cells, without empty ones at the end. A comment has none."""

    def quickly(
        self, lines: Sequence[Any], width: int, numbers: list[int], dates: list[int], comma: bool
    ) -> Floats | None:
        """The columns `numbers` and then `dates`, if the lines are regular enough to read all at once."""


def head(source: Source) -> list[Any]:
    return list(islice(chain.from_iterable(source.pieces()), HEAD))


def scattered(source: Source) -> list[Any]:
    """Lines from all over a long source, for what its head may not show."""
    return [line for lines in source.pieces() for line in (*lines[:: len(lines) // 12 + 1], *lines[-3:])][::-1][:5000]


def upright(source: Source) -> Source:
    """Two or three rows that are longer than that are columns lying down."""
    if len(lines := head(source)) >= 20:
        return source
    rows = []
    for row in filter(None, map(source.split, lines)):
        start = next((at for at, cell in enumerate(row) if cells.read(cell).is_value), len(row))
        rows.append((" ".join(map(str, row[:start])).strip(), row[start:], len(row)))
    long = [(name, values) for name, values, _length in rows if len(values) >= (3 if name else 5)]
    long = [(name, values) for name, values in long if all(cells.read(cell).is_value for cell in values[:3])]
    length = max((len(values) for _name, values in long), default=0)
    has_header = any(cells_in_all >= length and not values for _name, values, cells_in_all in rows)
    if not 2 <= len(long) <= min(3, length - 1) or has_header:
        return source
    if source.separator == SPACES and any(len(values) < length for _name, values in long):
        raise InputError(_("its data runs along rows of different lengths, so the values cannot be paired"))
    names = [[name for name, _values in long]]
    return Sheet(names + [list(row) for row in zip_longest(*(values for _name, values in long), fillvalue="")])


def _trimmed(row: list[Cell]) -> list[Cell]:
    while row and row[-1] == "":
        row.pop()
    return row


def split_text(line: str, separator: str) -> list[Cell]:
    if separator == SPACES:
        return [
            quoted or re.sub(" +", " ", word) for quoted, word in _WORD.findall(line.replace("\xa0 ", "  ").strip())
        ]
    line = line.replace("，", ",").replace("；", ";")
    quoted = '"' in line and len(line) < csv.field_size_limit()
    parts = next(csv.reader([line], delimiter=separator, skipinitialspace=True)) if quoted else line.split(separator)
    return _trimmed([part.strip() for part in parts])


def _join_quoted(lines: list[str]) -> None:
    """A quoted cell may hold line breaks. Its lines become one, and blank lines keep the numbering."""
    for at, line in enumerate(lines):
        if line.count('"') % 2 and _OPEN_QUOTE.search(line[-500:]):
            for end in range(at + 1, min(at + 8, len(lines))):
                if '"' in lines[end]:
                    if re.match(r'[^"]*(?:""[^"]*)*"(?:[,;\t]|$)', lines[end]):
                        lines[at : end + 1] = [""] * (end - at) + [" ".join(lines[at : end + 1])]
                    break


class Text:
    def __init__(self, text: str) -> None:
        self._text = text
        self._tidy()
        self.separator = self._find_separator()

    def pieces(self) -> Iterator[list[str]]:
        text, start = self._text, 0
        line_end = re.compile(r"\r*\n|\r")
        while start < len(text):
            found = line_end.search(text, start + 2**17)
            piece, start = text[start : (stop := found.end() if found else len(text))], stop
            lines = piece.replace("\r\r\n", "\n").replace("\x1a", "").splitlines()
            if '"' in piece:
                _join_quoted(lines)
            yield lines

    def _tidy(self) -> None:
        """Two styles of writing rows that no single separator describes."""
        lines = [line for line in head(self)[:200] if re.search(r"\d", line)]

        def mostly(pattern: str) -> bool:
            return sum(bool(re.search(pattern, line[:500])) for line in lines) > 0.7 * len(lines)

        if mostly(r"^\s*(?:array\()?[(\[][^()]*\d[^()]*[, ][^()]*[)\]]+,?\s*$"):  # (1, 2.5), or a printed array
            self._text = re.sub(r"array|[()\[\]]", " ", self._text)
        sample = "\n".join(lines)
        decimal_commas = re.search(r"\d,\d", sample) and not re.search(r"\d\.\d|\d,\d+,\d", sample)
        if decimal_commas and mostly(r"^[^;\t]*\d, +[-+\d][^;\t]*$"):  # 0,5, 1,25
            self._text = re.sub(", +", ";", self._text)

    def _find_separator(self) -> str:
        """The one that gives most rows of one shape. On a tie, those that cannot be part of a cell come first."""
        lines = head(self)
        lines = lines[:: len(lines) // 200 + 1]
        merits = {}
        for self.separator in ("\t", ";", "|", ",", SPACES):
            rows = [[cells.read(cell) for cell in self.split(line)[:50]] for line in lines]
            rows = [row for row in rows if sum(cell.is_value for cell in row) >= 2]
            shapes = Counter(tuple(at for at, cell in enumerate(row) if cell.is_value) for row in rows)
            alike = max(shapes.values(), default=0)
            if self.separator in "\t;|":
                counts = Counter(line.count(self.separator) for line in lines if self.separator in line)
                merits[self.separator] = max(alike, min(len(rows), max(counts.values(), default=0))), 1.0
            else:
                words = sum(cell.kind == cells.TEXT for row in rows for cell in row)
                merits[self.separator] = len(rows), -words
        if not any(rows for rows, _purity in merits.values()):  # whichever best explains that there is no table
            return max(
                merits,
                key=lambda mark: sum(cells.read(c).is_value for line in lines for c in split_text(line, mark)[:50]),
            )
        most = max(rows for rows, _purity in merits.values())
        return max(merits, key=lambda separator: (merits[separator][0] >= 0.9 * most, merits[separator][1]))

    def split(self, line: str) -> list[Cell]:
        if _COMMENT.match(line):
            return []
        return split_text(_END_COMMENT.sub("", line) if "#" in line else line, self.separator)

    def quickly(
        self, lines: Sequence[str], width: int, numbers: list[int], dates: list[int], comma: bool
    ) -> Floats | None:
        text, separator = "\n".join(lines), self.separator
        if separator == SPACES:
            regular = len(text.split()) == width * len(lines)
        else:
            each = max(lines[0].count(separator), width - 1)
            regular = text.count(separator) == each * len(lines) and lines[0].rstrip(separator).count(separator) < width
        if not regular or (comma and ("." in text or separator == ",")):
            return None
        text = text.replace(",", ".") if comma else text
        values = self._load(text, numbers, dates)
        if values is None:  # perhaps some cells are missing
            edge = " \t" if separator == SPACES else separator
            gap = "(?:NA|#?N/A|null)" + "?" * (separator != SPACES)
            values = self._load(re.sub(rf"(?<![^{edge}\n]){gap}(?![^{edge}\n])", "nan", text), numbers, dates)
        return values if values is not None and len(values) == len(lines) else None

    def _load(self, text: str, numbers: list[int], dates: list[int]) -> Floats | None:
        lines, delimiter = text.split("\n"), None if self.separator == SPACES else self.separator
        has_zone = dates and re.search(r":\d\d(?:\.\d+)?(?:Z|[-+]\d)", lines[0])  # which numpy cannot read
        if "#" in text or has_zone:
            return None
        load = partial(np.loadtxt, lines, delimiter=delimiter, quotechar='"', ndmin=2)
        try:
            values = load(usecols=numbers)
            if not dates:
                return values
            moments: Any = load(usecols=dates, dtype="datetime64[us]")
        except ValueError:
            return None
        return np.column_stack([values, (moments - np.datetime64(0, "us")) / np.timedelta64(1, "D")])


class Sheet:
    separator = ""

    def __init__(self, rows: list[list[Any]]) -> None:
        self._rows = rows

    def pieces(self) -> Iterator[list[list[Any]]]:
        return (self._rows[start : start + 4096] for start in range(0, len(self._rows), 4096))

    def split(self, line: list[Any]) -> list[Cell]:
        return _trimmed([float(cell) if type(cell) in (int, float) else str(cell).strip() for cell in line])

    def quickly(
        self, lines: Sequence[list[Any]], width: int, numbers: list[int], dates: list[int], comma: bool
    ) -> Floats | None:
        picked = [line[at] if at < len(line) else "" for line in lines for at in numbers]
        return (
            np.array(picked, float).reshape(len(lines), -1)
            if not dates and set(map(type, picked)) <= {int, float}
            else None
        )
