"""Which rows of a file belong to the table."""

from bisect import bisect_left
from itertools import pairwise

import numpy as np

from bpfit.core.errors import AmbiguityError
from bpfit.files.tables import cells, headers
from bpfit.files.tables.scan import Scan
from bpfit.files.tables.shape import Shape
from bpfit.files.tables.sources import Source
from bpfit.i18n import _

ALL = "all"


def lines_above(found: Scan, others: list[int], row: int) -> list[int]:
    """The lines between a row and the one before it, the nearest first."""
    start = bisect_left(others, found.lines[row - 1]) if row else 0
    return others[start : bisect_left(others, found.lines[row])][::-1][:50]


def _parts(source: Source, shape: Shape, found: Scan) -> list[slice]:
    """The rows, cut wherever a new header starts another table. Notes and repeated headers cut nothing."""
    others, starts = list(found.others), [0]

    def heading(row: int) -> list[str]:
        for line in lines_above(found, others, row):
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


def _choose(parts: list[slice], found: Scan, choice: str | None) -> slice:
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


def without_trimmings(found: Scan, rows: slice) -> slice:
    """Drop pandas' header ",0,1" or a line of sizes from the top, and unlabelled sums or means from the bottom."""
    values, start, stop = found.values, rows.start, rows.stop
    first, last = values[start], values[stop - 1]
    numbered = np.isnan(first[0]) and len(first) > 2 and np.array_equal(first[1:], np.arange(len(first) - 1))
    sizes = first[:2].tolist() == [stop - start - 1, len(first)] and bool(np.nansum(values[start:stop, 0] % 1))
    start += bool((numbered or sizes) and stop - start > 1)
    known = ~np.isnan(last)
    # A short series can end in its own sum by chance, as 5, 10, 15, 20, 50 does.
    set_apart = not known.all() or found.lines[stop - 1] - found.lines[stop - 2] > 1
    if stop - start > (3 if set_apart else 8) and np.count_nonzero(last[known]) >= 2:
        sums = np.nansum(values[start : stop - 1], axis=0)[known]
        summaries = [sums, sums / (stop - 1 - start)] if set_apart else [sums]
        stop -= any(np.allclose(summary, last[known], rtol=1e-6, atol=0) for summary in summaries)
    return slice(start, stop)


def choose_rows(source: Source, shape: Shape, found: Scan, choice: str | None) -> slice:
    return _choose(_parts(source, shape, found), found, choice)
