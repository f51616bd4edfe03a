"""Ways of writing rows that no single separator describes. Each is told from a sample of lines, and rewritten."""

import re
from itertools import pairwise

from bpfit.files.tables import cells, forms, lines
from bpfit.files.tables.lines import SPACES

_USUAL_LINE = 500
"""Characters: enough to show how a line is written."""
_MOST = 0.7
_MOST_LISTS = 12
_FIRST_LINES = 64
_BRACKETED = r"^\s*(?:array\()?[(\[](?=[^()]*\d)(?=[^()]*[, ])[^()]*[)\]]+,?\s*$"
_LIST = re.compile(
    r"^([^\W\d][^:=,;\t\r\n]{0,40}?) *(?:(?<!\d):|: |[=：]|<-) *"
    r"(?:(?:np\.)?array\(|c)?[(\[{]*([-+.\d][^:=\r\n\])}]*)[\])}]*;?",
    re.MULTILINE,
)


def _mostly(pattern: str | re.Pattern[str], sample: list[str]) -> bool:
    return sum(bool(re.search(pattern, line[:_USUAL_LINE])) for line in sample) > _MOST * len(sample)


def without_brackets(pieces: list[str], sample: list[str]) -> list[str]:
    """(1, 2.5), or a printed array."""
    return [re.sub(r"array|[()\[\]]", " ", piece) for piece in pieces] if _mostly(_BRACKETED, sample) else pieces


def with_semicolons(pieces: list[str], sample: list[str]) -> list[str]:
    """0,5, 1,25."""
    text = "\n".join(sample)
    decimal_commas = re.search(r"\d,\d", text) and not re.search(r"\d\.\d|\d,\d+,\d", text)
    if decimal_commas and _mostly(r"^[^;\t]*\d, +[-+\d][^;\t]*$", sample):
        return [re.sub(", +", ";", piece) for piece in pieces]
    return pieces


def without_lists(pieces: list[str], sample: list[str]) -> list[str]:
    """A few lines such as “x = [1, 2, 3]” or “x: 1, 2, 3”, each with its own name."""
    lists = [found for line in sample if (found := _LIST.match(line)) and len(re.findall(r"[,;，；\s]+", found[2])) > 1]
    if not 2 <= len({found[1] for found in lists}) == len(lists) <= _MOST_LISTS or 2 * len(lists) <= len(sample):
        return pieces
    separator = lines.find_separator([found[2] for found in lists])
    return [_LIST.sub(lambda found: f'"{found[1]}"{separator}{found[2]}', piece) for piece in pieces]


def with_corner(piece: str) -> str:
    """Between spaces, only its indent shows that the top axis of a grid starts in the second column."""
    found = piece.splitlines()
    for at, (upper, lower) in enumerate(pairwise(found[:_FIRST_LINES])):
        axis, row = upper.split(), lower.split()
        if len(axis) >= 2 and all(cells.read(cell).is_value for cell in axis):
            if len(row) == len(axis) + 1 and upper.index(axis[0]) >= lower.index(row[0]) + len(row[0]):
                return "\n".join([*found[:at], '"" ' + upper, *found[at + 1 :], ""])
            break
    return piece


def with_words_joined(row: list[str]) -> list[str]:
    """The words of the label become one cell, and each unit joins its number."""
    readings = [cells.read(cell) for cell in row]
    if (start := next((at for at, reading in enumerate(readings) if reading.is_value), None)) is None:
        return row
    joined = [" ".join(row[:start])] if start else []
    for at in range(start, len(row)):
        if at > start and readings[at].form == forms.UNIT and readings[at - 1].is_value:
            joined[-1] += " " + row[at]
        else:
            joined.append(row[at])
    return joined


def has_cells_of_several_words(sample: list[str]) -> bool:
    """Between spaces, labels such as “x” and “R (ohm)” put their rows out of line, and so do units on some rows."""
    rows = [lines.split(line, SPACES) for line in sample]
    places = [[at for at, cell in enumerate(row[:12]) if cells.read(cell).is_value] for row in rows]
    starts = [tuple(each[:2]) for each in places if len(each) >= 2]
    labelled = [start for start in starts if start[0]]
    if len(set(labelled)) > 1 and 2 * len(labelled) > len(starts):
        return True
    rows = [row for row, each in zip(rows, places, strict=True) if len(each) >= 2]
    if len({len(row) for row in rows}) < 2:
        return False
    has_units = any(cells.read(cell).form == forms.UNIT for row in rows for cell in row[1:])
    return has_units and len({len(with_words_joined(row)) for row in rows}) == 1
