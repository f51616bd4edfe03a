"""Column names, units and groups, from the lines above the data."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np

from bpfit.core.arrays import Indices
from bpfit.files.tables import cells, forms, lines, sequences, units
from bpfit.files.tables.lines import SPACES
from bpfit.files.tables.patch import Patch, row_lengths

_OTHER_UNIT = re.compile(
    r"[(\[（][^:]*[)\]）]|[(\[][hms:]+[)\]]|°.*|deg.*|[℃#-]|(?i:sec(?:ond)?s?|volts?|amp(?:ere)?s?|db.?|counts?|a\.u\.)"
)
_MARKER = re.compile(
    r"^\s*(?:#+(?![,;\t]| ?of )|%(?![A-Z,;\t]| ?of | RH)|//|!)\s*"
)  # but %RH and “# of cycles” are names
_NEAREST, _MOST_LINES = 50, 6
"""How many rows above the data are looked at, and how many of them that are not blank."""


@dataclass(frozen=True)
class Heading:
    """Each list goes by column, and may be too short."""

    names: list[str] = field(default_factory=list)
    units: list[str] = field(default_factory=list)
    groups: list[str] = field(default_factory=list)

    def of(self, column: int) -> tuple[str, str, str]:
        name, unit, group = (
            texts[column] if column < len(texts) else "" for texts in (self.names, self.units, self.groups)
        )
        return (name, unit, group) if name and name != group else (group, unit, "")

    def count_named(self, columns: Indices) -> int:
        """Those that share a name count once."""
        return len({named for column in columns.tolist() if (named := self.of(column))[0]})


def is_blank(patch: Patch, row: int) -> bool:
    """Or a rule, such as -----."""
    return not re.search(r"[^\s#=_|+,;\"-]", patch.line(row) or "".join(patch.texts(row)))


def rows_above(patch: Patch, first: int, core: Indices, past_data: bool = False) -> list[int]:
    """The rows that could head the data, the nearest first. They end at other data, unless `past_data`."""
    above = patch.part(-patch.top if past_data else first - _NEAREST, first)
    is_data = forms.are_values(above.forms[::-1, core[0]])
    distances = np.flatnonzero(~is_data) if past_data else np.arange(np.argmax(np.append(is_data, True)))
    rows = (first - 1 - distance for distance in distances[:_NEAREST].tolist())
    return [row for row in rows if not is_blank(patch, row)]


class _Reader:
    def __init__(self, patch: Patch, first: int, core: Indices) -> None:
        self._patch, self._core = patch, core.tolist()
        self._separator = "" if patch.turned else patch.sheet.source.separator
        lengths = row_lengths(patch.part(first, min(first + sequences.GLANCE, patch.height)).forms)
        self._width = int(np.median(lengths[lengths > 0]))

    def own(self, row: int) -> list[str]:
        """The row's cells, cut as the data's are."""
        if not self._separator:
            return self._patch.texts(row)
        return lines.cut(_MARKER.sub("", self._patch.line(row)), self._separator)[self._patch.left :]

    def _splits(self, row: int) -> Iterator[list[str]]:
        """Ways to cut a line into names, the likeliest first. A header is often separated unlike its rows."""
        line = self._patch.line(row)
        bare = _MARKER.sub("", line)
        for text in (bare, re.sub(r"^\w+:\s+", "", bare), line):  # "Data:  y  x"
            for separator in "\t;,":
                yield [cell for cell in lines.cut(text, separator) if cell]
            yield re.split(r"\s{2,}", text.strip())
            yield lines.cut(text, SPACES)
            yield re.split(r"\s+(?![(\[/])(?<!/ )", text.strip())  # "time (s) level / dB"
            yield re.split(r"(?i)(?<!^date)\s+", text.strip())  # a date and its time are one cell

    def _in_core(self, texts: list[str]) -> list[str]:
        return [texts[column] for column in self._core if column < len(texts) and texts[column]]

    def names(self, row: int, exactly: bool = False) -> list[str]:
        """The names that a row gives the columns, or none if it is no header."""
        own = self.own(row)
        if self._separator != SPACES and len(set(own) - {""}) >= 2:
            return own if not exactly or len(self._in_core(own)) == len(self._core) else []
        if not self._separator or (self._separator != SPACES and "=" in "".join(own)):
            return []
        left, last = self._patch.left, self._core[-1]
        splits = [names for names in self._splits(row) if sum(map(bool, names)) >= 2]
        whole = int(row_lengths(self._patch.sheet.forms[self._patch.area.bottom - 1 :][:1])[0]) - left
        for length in (self._width, last + 1, whole):
            if found := next((names for names in splits if len(names) == left + length), None):
                return found[left:]
        if found := next((names for names in splits if len(names) == len(self._core)), None):
            return [dict(zip(self._core, found, strict=True)).get(column, "") for column in range(last + 1)]
        short = (names for names in splits if len(names) == self._width - 1)  # R leaves row names unnamed
        return [] if exactly or left or self._separator != SPACES else next(short, [])

    def is_values(self, texts: list[str]) -> bool:
        """Whether a row is one of settings, or one of data with a bad first cell."""
        later = self._in_core(texts)[1:]
        return bool(later) and all(cells.read(text).form >= forms.WHOLE or text in cells.NO_VALUE for text in later)

    def is_setting(self, texts: list[str]) -> bool:
        """Above units, a header may well number its channels. But “V,I” under “Gain,10” are names."""
        later = self._in_core(texts)[1:]
        return self.is_values(texts) and len(later) == 1 and later[0] not in set("1234")

    def units(self, row: int) -> list[str]:
        texts = self.names(row) or self.own(row)
        core = self._in_core(texts)
        count = sum(bool(units.senses(text) or _OTHER_UNIT.fullmatch(text)) for text in core)
        needed = len(core) if all(len(text) == 1 for text in core) else len(core) / 2  # V and I are names
        return [text.strip("()[]（）") for text in texts] if core and count >= needed else []

    def groups(self, row: int, names: list[str]) -> list[str]:
        """Headers that each span some columns. In a text file, they stand over the first of those."""
        texts = self.own(row)[: self._patch.width] if self._separator != SPACES else []
        texts += [""] * (len(names) - len(texts))
        spread: list[str] = []
        for text in texts:
            spread.append(text or "".join(spread[-1:]))
        core_names, core_groups = self._in_core(names), self._in_core(spread)
        is_title = len(set(core_groups)) < 2 and len(core_groups) == len(self._core)
        # Two cells at the left, as in “Operator,Ann”, are more likely a setting.
        is_setting = len(texts) > 2 and all(texts[:2]) and not any(texts[2:]) and bool(names[0])
        spans = all(core_groups.count(group) > 1 for group in core_groups[1:]) and len(core_groups) > 1
        needed = len(set(core_names)) < len(self._core)
        return spread if not is_title and (needed or (spans and not is_setting)) else []


def find(patch: Patch, first: int, core: Indices, rows: list[int]) -> Heading:
    """From the `rows` above the `first` one of data, the nearest first."""
    reader = _Reader(patch, first, core)

    def heading(row: int, names: list[str], units: list[str]) -> Heading:
        return Heading(names, units, reader.groups(row - 1, names) if row - 1 in rows else [])

    for at in [at for at, row in enumerate(rows) if not reader.is_values(reader.own(row))][:_MOST_LINES]:
        # Loggers and Origin put a row of comments below the units.
        for lower, upper in pairwise(rows[at : at + (2 if patch.sheet.source.separator == SPACES else 3)]):
            found, names = reader.units(lower), reader.names(upper)
            if found and names and not reader.is_setting(names):
                return heading(upper, names, found)
        if (names := reader.names(rows[at])) and not reader.is_values(names):
            return heading(rows[at], names, [])
    return Heading()


def new_names(patch: Patch, core: Indices, rows: list[int]) -> list[str]:
    """The names of a header among the `rows` above a patch, if one names every column of the core with a word."""
    reader = _Reader(patch, 0, core)
    for row in rows[:_MOST_LINES]:
        names = reader.names(row, exactly=True)
        named = [names[column] for column in core.tolist() if column < len(names)]
        are_words = all(forms.TEXT <= cells.read(name).form < forms.WHOLE for name in named)
        is_comment = not patch.part(row, row + 1).forms.any()
        if len(set(named)) > 1 and are_words and not is_comment:
            return named
    return []
