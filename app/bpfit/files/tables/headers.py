"""Column names and units, from the lines above the data."""

import re
from collections.abc import Iterator
from typing import Any

from bpfit.core.options import as_text
from bpfit.files.tables import cells
from bpfit.files.tables.shape import Shape
from bpfit.files.tables.sources import SPACES, Source, split_text

_UNIT = re.compile(
    r"[(\[（].*[)\]）]|[pnuµμmckMG]?(?:s|V|A|W|Hz|Ω|[Oo]hms?|m|g|Pa|N|K|J|F|L|mol|bar|eV)(?:[/·].*)?|°.*|deg.*|[℃%-]"
    r"|(?i:sec(?:ond)?s?|volts?|amp(?:ere)?s?|min|h|db.?|rpm|ppm|rad|counts?|a\.u\.|秒|伏|度|摄氏度)"
)


def _splits(source: Source, line: Any) -> Iterator[list[str]]:
    """Ways to cut a line into names, the likeliest first. A header is often separated unlike its rows."""
    if not isinstance(line, str):
        yield [as_text(cell) for cell in source.split(line)]
        return
    bare = line if re.match(r"#[,;\t]", line) else re.sub(r"^\s*(?:#+|%|//)\s*", "", line)
    for text in (bare, re.sub(r"^\w+:\s+", "", bare), line):  # "Data:  y  x"
        if source.separator != SPACES:
            yield list(map(str, split_text(text, source.separator)))
        for separator in "\t;,":
            yield [str(cell) for cell in split_text(text, separator) if cell]
        yield re.split(r"\s{2,}", text.strip())
        yield list(map(str, split_text(text, SPACES)))
        yield re.split(r"\s+(?![(\[/])(?<!/ )", text.strip())  # "time (s) level / dB"


def _is_rule(line: Any) -> bool:
    return isinstance(line, str) and not re.search(r"[^\s#=_|+,;-]", line)


def names_in(source: Source, line: Any, shape: Shape, exactly: bool = False) -> list[str]:
    """The names that a line gives the columns, or none if it is no header."""
    if _is_rule(line):
        return []
    splits = [names for names in _splits(source, line) if sum(map(bool, names)) >= 2]
    own = next(_splits(source, line))
    if source.separator != SPACES and sum(map(bool, own)) >= 2 and not exactly:
        return own
    lengths = [shape.width, shape.core[-1] + 1] + [shape.width - 1] * (not exactly)  # R leaves row names unnamed
    return next((names for length in lengths for names in splits if len(names) == length), [])


def spoilt_rows(source: Source, above: list[Any], shape: Shape) -> int:
    """How many of the lines above the data, the nearest first, are rows of it with a bad first cell."""
    for count, line in enumerate(above):
        row = source.split(line)
        values = [read.point for at in shape.core if at < len(row) and (read := cells.read(row[at])).is_value]
        garbled = isinstance(line, str) and re.fullmatch(r"[-+]?\d[-+\d.eE]{8,}", line.strip())
        spoilt = len(row) <= shape.width and len(values) == len(shape.core) - 1
        # A header may number its channels, unless there is a better one.
        channels = values == list(range(1, len(shape.core))) and not any(
            names_in(source, upper, shape) for upper in above[count + 1 :][:1]
        )
        if not garbled and (not spoilt or channels):
            return count
    return len(above)


def find_names(source: Source, above: list[Any], shape: Shape) -> tuple[list[str], list[str]]:
    """Names and units from the lines above the data, the nearest first. Either may be too short."""
    above = [line for line in above if not _is_rule(line)]
    for at, line in enumerate(above):
        names = names_in(source, line, shape)
        own = names or next(_splits(source, line))
        core = [own[column] for column in shape.core if column < len(own) and own[column]]
        is_units = core and 2 * sum(bool(_UNIT.fullmatch(text)) for text in core) >= len(core)
        if is_units and at + 1 < len(above) and (upper := names_in(source, above[at + 1], shape)):
            return upper, [unit.strip("()[]（）") for unit in own]
        if names:
            return names, []
    return [], []
