"""From a source's lines to one table: its rows, its columns' names, and what was passed over."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from bpfit.core.arrays import Floats, Indices
from bpfit.core.errors import InputError
from bpfit.files.tables import cells, headers, parts
from bpfit.files.tables.scan import Scan, scan
from bpfit.files.tables.shape import Shape, find_shape
from bpfit.files.tables.sources import HEAD, SPACES, Source, head, scattered, upright
from bpfit.i18n import _


@dataclass(frozen=True)
class Column:
    name: str
    """Empty if the file gives none."""
    unit: str
    numeric: bool
    is_date: bool


@dataclass(frozen=True, eq=False)
class Table:
    columns: list[Column]
    values: Floats
    lines: Indices
    """Each row's line in the file, from 0."""
    words: dict[tuple[int, int], str]
    """Text found in columns of numbers, by line and column."""
    passed_over: Indices
    """Lines among and below the rows that are not data."""
    preview: list[list[cells.Cell]]
    notes: tuple[str, ...] = ()
    source: str = ""
    sheet: str = ""
    sheets: tuple[str, ...] = ()


def is_counter(values: Floats) -> bool:
    """Whether a column numbers the rows, allowing for a few rows deleted or left unnumbered."""
    known = values[~np.isnan(values)]
    if len(known) < 2 or known[0] not in (0, 1):
        return False
    steps = np.diff(known)
    return bool((steps >= 1).all() and (steps % 1 == 0).all() and np.mean(steps == 1) >= 0.9)


def _refuse_split_numbers(found: Scan, names: list[str], values: Floats, separator: str, above: list[Any]) -> None:
    """Rows such as 1,5,2,75 or -40,195,652 would be misread without a word."""
    longest = max(found.lengths, default=0)
    doubled = separator == "," and len(names) and longest >= 2 * len(names)
    counted = len(names) == longest - 1 and len(found.lengths) == 1 and not is_counter(values[:, 0])
    counted = counted and not np.isnan(values[:, 0]).all()
    whole = counted and not np.nan_to_num(values[:, -2] % 1).any()
    if longest in found.split_numbers and longest > len(names) and (len(found.lengths) > 1 or doubled or whole):
        problem = _(
            "line {line:,} has {count} cells, more than the header or other rows have. If its numbers hold commas or "
            "spaces, put semicolons between the cells; if not, give every column a name"
        )
        raise InputError(problem.format(line=found.split_numbers[longest] + 1, count=longest))
    one_name = separator == "," and above and re.fullmatch(r"\s*[^\s,;#]+(?:\s*[(\[].*)?\s*", above[0])
    if one_name and longest == 2 and not np.nan_to_num(values % 1).any() and not (values[:, 1] < 0).any():
        raise InputError(_("it looks like one column with decimal commas. If it has two, give both a name"))


def _placed(names: list[str], shape: Shape, values: Floats, first_line: Any, separator: str) -> list[str]:
    """A header that is one name short may lack its first, as R's does, or its last. Where unclear, none is used."""
    if not len(names) == shape.width - 1 == shape.core[-1]:
        return names
    if shape.core[0] or (str(first_line).startswith('"') and is_counter(values[:, 0])):
        return ["", *names]
    return [] if separator == SPACES or (not np.nan_to_num(values[:, 0] % 1).any() and 0 not in shape.dates) else names


def _columns(shape: Shape, values: Floats, names: list[str], units: list[str]) -> list[Column]:
    counts, blanks = np.count_nonzero(~np.isnan(values), axis=0), [""] * shape.width
    return [
        Column(name, unit, at in shape.core or count >= max(2, len(values) / (20 if name else 2)), at in shape.dates)
        for at, (count, name, unit) in enumerate(zip(counts, names + blanks, units + blanks, strict=False))
    ]


def find_table(given: Source, decimal: str | None, part: str | None, pulse: Callable[[], None]) -> Table:
    source = upright(given)
    first_lines = head(source)
    first_rows = [source.split(line) for line in first_lines]
    later_rows = [source.split(line) for line in scattered(source)] if len(first_lines) == HEAD else []
    shape = find_shape(first_rows, later_rows, source.separator, decimal)
    found = scan(source, shape, pulse)
    if not len(found.lines):
        raise InputError(_("it has no rows of numbers"))
    rows = parts.choose_rows(source, shape, found, part)
    above = parts.lines_above(found, list(found.others), rows.start)
    spoilt = headers.spoilt_rows(source, [found.others[line] for line in above], shape)
    heading = [found.others[line] for line in above[spoilt:][:6]]
    names, units = headers.find_names(source, heading, shape)
    _refuse_split_numbers(found, names, found.values[rows], source.separator, heading)
    rows = parts.without_trimmings(found, rows)
    values, lines = found.values[rows], found.lines[rows]
    names = _placed(names, shape, values, first_lines[min(lines[0], len(first_lines) - 1)], source.separator)
    stray = above[:spoilt] + [line for line, text in found.others.items() if line > lines[0] and source.split(text)]
    passed_over = np.concatenate([found.lines[: rows.start], found.lines[rows.stop :], np.array(stray, np.intp)])
    shown = zip(lines[:200], values, strict=False)
    preview = [first_rows[line] if line < len(first_rows) else list(row) for line, row in shown]
    notes = () if source is given else (_("The data runs along the rows, so rows were read as columns."),)
    return Table(
        _columns(shape, values, names, units), values, lines, found.words, np.sort(passed_over), preview, notes
    )
