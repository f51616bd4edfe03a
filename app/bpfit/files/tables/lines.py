"""How a line of text is cut into cells."""

import csv
import re
from collections import Counter

from bpfit.files.tables import cells, forms

SPACES = " "

_COMMENT, _END_COMMENT = re.compile(rf"\s*(?:{cells.HASH}|%|//)"), re.compile(rf"(?<=\s){cells.HASH}.*")
_MARKED_NAME = re.compile(r"\s*[#%] ?[^\W\d]")
_WORD = re.compile(r'"([^"]*)"|(\d+[-/.]\d+[-/.]\d+ +\d\d?:\d\d\S*(?: [AP]M)?|\d\d?:\d\d\S* [AP]M|[^ \t\u3000]+)')
_OPEN_QUOTE = re.compile(r'(?:^|[,;\t])"(?![,;\t])[^"]*(?:""[^"]*)*$')
_CLOSING_QUOTE = re.compile(r'[^"]*(?:""[^"]*)*"(?:[,;\t]|$)')
LINES_IN_A_CELL = 8
"""A quote that stays open for longer is a stray one, as in Z"/ohm."""
_CELLS_TO_JUDGE = 50


def cut(line: str, separator: str) -> list[str]:
    """Without empty cells at the end."""
    if separator == SPACES:
        if '"' not in line and ":" not in line and line.isascii():
            return line.split()
        words = _WORD.findall(line.replace("\xa0 ", "  ").strip())
        return [quoted or re.sub(" +", " ", word) for quoted, word in words]
    line = line.replace("，", ",").replace("；", ";")
    quoted = '"' in line and len(line) < csv.field_size_limit()
    parts = next(csv.reader([line], delimiter=separator, skipinitialspace=True)) if quoted else line.split(separator)
    row = [part.strip() for part in parts]
    while row and not row[-1]:
        row.pop()
    return row


def _is_labelled_row(line: str, separator: str) -> bool:
    """Such as “%RH,40,50”, which only looks like a comment."""
    if not _MARKED_NAME.match(line) or (separator == SPACES and not re.match(r"\s*%\S", line)):
        return False
    rest = [cells.read(cell) for cell in cut(line, separator)[1:_CELLS_TO_JUDGE]]
    return sum(reading.is_value for reading in rest) >= max(2, len(rest) / 2)


def split(line: str, separator: str) -> list[str]:
    """The cells without comments."""
    if "#" not in line and "%" not in line and "//" not in line:
        return cut(line, separator)
    if _COMMENT.match(line):
        return cut(line, separator) if _is_labelled_row(line, separator) else []
    return cut(_END_COMMENT.sub("", line), separator)


def join_quoted(lines: list[str]) -> None:
    """A quoted cell may hold line breaks. Its lines become one, and blank lines keep the numbering."""
    for at, line in enumerate(lines):
        if line.count('"') % 2 and _OPEN_QUOTE.search(line[-500:]):
            following = range(at + 1, min(at + LINES_IN_A_CELL, len(lines)))
            end = next((end for end in following if '"' in lines[end]), None)
            if end and _CLOSING_QUOTE.match(lines[end]):
                lines[at : end + 1] = [""] * (end - at) + [" ".join(lines[at : end + 1])]


def _merit(lines: list[str], separator: str) -> tuple[int, float]:
    """How many rows of numbers the separator gives, and how clean they are."""
    rows = [[cells.read(cell) for cell in split(line, separator)[:_CELLS_TO_JUDGE]] for line in lines]
    rows = [row for row in rows if sum(cell.is_value for cell in row) >= 2]
    if separator in (",", SPACES):  # these can be part of a cell, and leave broken words where they are
        return len(rows), -sum(cell.form == forms.TEXT for row in rows for cell in row)
    # Tabs that only align the cells come in varying numbers.
    shapes = Counter(tuple(at for at, cell in enumerate(row) if cell.is_value) for row in rows)
    counts = Counter(line.count(separator) for line in lines if separator in line)
    return max(max(shapes.values(), default=0), min(len(rows), max(counts.values(), default=0))), 1


def find_separator(lines: list[str]) -> str:
    """The one that gives most rows of numbers. On a tie, those that cannot be part of a cell come first."""
    text = "".join(lines).replace("，", ",").replace("；", ";")
    merits = {mark: _merit(lines, mark) for mark in "\t;|," if mark in text}
    if not merits or re.search(r"\s", text):
        merits[SPACES] = _merit(lines, SPACES)
    if most := max(rows for rows, _purity in merits.values()):
        return max(merits, key=lambda mark: (merits[mark][0] >= 0.9 * most, merits[mark][1]))

    def count_values(mark: str) -> int:
        return sum(cells.read(cell).is_value for line in lines for cell in cut(line, mark)[:_CELLS_TO_JUDGE])

    return max(["\t", *merits], key=count_values)  # whichever best shows why there is no table
