"""From a source's lines to one table: its rows, its columns' names, and what was passed over."""

from bisect import bisect_left
from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise, takewhile, zip_longest

import numpy as np

from bpfit.core.arrays import Floats, Indices
from bpfit.core.errors import AmbiguityError, InputError
from bpfit.files.tables import cells, headers
from bpfit.files.tables.scan import Scan, scan
from bpfit.files.tables.shape import Shape, find_shape
from bpfit.files.tables.sources import SPACES, Sheet, Source, head
from bpfit.i18n import _

ALL = "all"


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


def _above(found: Scan, others: list[int], row: int) -> list[int]:
    """The lines between a row and the one before it, the nearest first."""
    start = bisect_left(others, found.lines[row - 1]) if row else 0
    return others[start : bisect_left(others, found.lines[row])][::-1][:6]


def _parts(source: Source, shape: Shape, found: Scan) -> list[slice]:
    """The rows, cut wherever a new header starts another table. Notes and repeated headers cut nothing."""
    others, starts = list(found.others), [0]

    def heading(row: int) -> list[str]:
        for line in _above(found, others, row):
            names = headers.names_in(source, found.others[line], shape, exactly=bool(row))
            core = {names[at] for at in shape.core if at < len(names)}
            remark = row > 2 and not source.split(found.others[line])
            if len(core) > 1 and not remark and not (row and any(cells.read(name).is_value for name in core)):
                return names
        return []

    current = heading(0)
    for row in np.unique(np.searchsorted(found.lines, others)).tolist():
        if 0 < row < len(found.lines):
            names = heading(row)
            if (names and names != current) or (row <= 2 and not current and row < len(found.lines) / 4):
                starts.append(row)
                current = names
    return [slice(start, stop) for start, stop in pairwise([*starts, len(found.lines)])]


def _choose_part(parts: list[slice], found: Scan, choice: str | None) -> slice:
    complete = np.append(0, np.cumsum(np.count_nonzero(found.values == found.values, axis=1) >= 2))
    sizes = [complete[part.stop] - complete[part.start] for part in parts]
    real = [
        part for part, size in zip(parts, sizes, strict=True) if size >= min(max(max(sizes) / 5, 3), 10, max(sizes))
    ]
    if choice == ALL or (choice is None and len(real) == 1):
        return slice(real[0].start, real[-1].stop)
    choices = {
        str(number): _("Lines {first:,}–{last:,}").format(
            first=found.lines[part.start] + 1, last=found.lines[part.stop - 1] + 1
        )
        for number, part in enumerate(real[:20], 1)
    }
    if choice in choices:
        return real[int(choice) - 1]
    problem = _("The file holds {count} table(s): {places}.").format(
        count=len(real), places="; ".join(choices.values())
    )
    raise AmbiguityError(problem, "table", choices | {ALL: _("All of them as one")})


def _refuse_split_numbers(found: Scan, names: list[str], values: Floats, separator: str) -> None:
    """Rows such as 1,5,2,75 or -40,195,652 would be misread without a word."""
    longest = max(found.lengths, default=0)
    doubled = separator == "," and len(names) and longest >= 2 * len(names)
    counted = len(names) == longest - 1 and len(found.lengths) == 1 and not is_counter(values[:, 0])
    whole = counted and not np.nan_to_num(values[:, -2] % 1).any()
    if longest in found.split_numbers and longest > len(names) and (len(found.lengths) > 1 or doubled or whole):
        problem = _(
            "line {line:,} has {count} cells, more than the header or other rows have. If its numbers hold commas or "
            "spaces, put semicolons between the cells; if not, give every column a name"
        )
        raise InputError(problem.format(line=found.split_numbers[longest] + 1, count=longest))


def _without_labels_and_totals(values: Floats, rows: slice) -> slice:
    """Drop pandas' header ",0,1" from the top, and an unlabelled row of sums from the bottom."""
    start, stop = rows.start, rows.stop
    first, last = values[start], values[stop - 1]
    if np.isnan(first[0]) and len(first) > 2 and np.array_equal(first[1:], np.arange(len(first) - 1)):
        start += 1
    known = ~np.isnan(last)
    if stop - start > 5 and np.count_nonzero(last[known]) >= 2:
        sums = np.nansum(values[start : stop - 1], axis=0)
        stop -= np.allclose(sums[known], last[known], rtol=1e-6, atol=1e-9 * np.abs(last[known]).min())
    return slice(start, stop)


def _upright(source: Source) -> Source:
    """Two or three long rows are columns lying down."""
    rows = [row for row in map(source.split, head(source)[:20]) if row]
    long = [row for row in rows if sum(cells.read(cell).is_value for cell in row[:8]) >= 5]
    if not (2 <= len(long) <= 3 and len(head(source)) < 20 and all(len(row) < 5 for row in rows if row not in long)):
        return source
    return Sheet([list(row) for row in zip_longest(*long, fillvalue="")])


def find_table(given: Source, decimal: str | None, part: str | None, pulse: Callable[[], None]) -> Table:
    source = _upright(given)
    first_lines = head(source)
    first_rows = [source.split(line) for line in first_lines]
    shape = find_shape(first_rows, source.separator, decimal)
    found = scan(source, shape, pulse)
    if not len(found.lines):
        raise InputError(_("it has no rows of numbers"))
    rows = _choose_part(_parts(source, shape, found), found, part)
    above = _above(found, list(found.others), rows.start)
    names, units = headers.find_names(source, [found.others[line] for line in above], shape)
    _refuse_split_numbers(found, names, found.values[rows], source.separator)
    rows = _without_labels_and_totals(found.values, rows)
    values, lines = found.values[rows], found.lines[rows]
    if len(names) == shape.width - 1 == shape.core[-1]:
        if is_counter(values[:, 0]) or (source.separator == SPACES and shape.core[0]):
            names = ["", *names]
        elif source.separator == SPACES:
            names = []  # nothing shows which column has no name
    counts = np.count_nonzero(values == values, axis=0)
    columns = [
        Column(name, unit, at in shape.core or count >= max(2, len(values) / (20 if name else 2)), at in shape.dates)
        for at, (count, name, unit) in enumerate(
            zip(counts, names + [""] * shape.width, units + [""] * shape.width, strict=False)
        )
    ]
    stray = [line for line, text in found.others.items() if line > lines[0] and source.split(text)]
    stray += takewhile(lambda line: headers.is_spoilt_row(source, found.others[line], shape), above)
    passed_over = np.sort(
        np.concatenate([found.lines[: rows.start], found.lines[rows.stop :], np.array(stray, np.intp)])
    )
    preview = [
        first_rows[line] if line < len(first_rows) else list(row)
        for line, row in zip(lines[:200], values, strict=False)
    ]
    notes = () if source is given else (_("The data runs along the rows, so rows were read as columns."),)
    return Table(columns, values, lines, found.words, passed_over, preview, notes)
