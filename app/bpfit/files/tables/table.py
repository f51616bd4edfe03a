"""From a sheet's blocks to one table with named columns."""

from dataclasses import dataclass, replace

import numpy as np

from bpfit.core.arrays import Indices
from bpfit.core.errors import AmbiguityError, InputError
from bpfit.files.tables import blocks, body, columns, edges, layouts, limits, ragged
from bpfit.files.tables.areas import Area, cell_name
from bpfit.files.tables.blocks import Block
from bpfit.files.tables.body import Body
from bpfit.files.tables.columns import Column
from bpfit.files.tables.forms import are_values, are_words
from bpfit.files.tables.hints import ALL, COLUMNS, GRID, ROWS, Hints, titled
from bpfit.files.tables.patch import Patch, count_in_rows
from bpfit.files.tables.sequences import GLANCE
from bpfit.files.tables.sheet import Pulse, Sheet
from bpfit.i18n import _

_MOST_CHOICES = 20
_STRAY = 10
"""A block is a stray one, if this many times as many rows have a single number."""


@dataclass(frozen=True, eq=False)
class Table:
    sheet: Sheet
    hints: Hints
    layout: str
    areas: list[Area]
    columns: list[Column]
    offset: int
    """The position of the first column. Positions are the sheet's own, unless the user chose the cells."""
    passed_over: Indices
    """The rows among and below the data that are not part of it; or the columns, if it runs along the rows."""
    elsewhere: tuple[Area, ...] = ()
    """The sheet's other blocks of numbers."""
    source: str = ""
    sheets: tuple[str, ...] = ()


def about_formulas(sheet: Sheet) -> str:
    """Empty unless the sheet has formulas without a value."""
    if not (places := sheet.source.uncalculated):
        return ""
    problem = _(
        "{count:,} formula(s), from {cell} on, have no stored value; open the workbook in a spreadsheet and save it"
    )
    return problem.format(count=len(places), cell=cell_name(*places[0]))


def _why_no_table(patch: Patch) -> str:
    if formulas := about_formulas(patch.sheet):
        return formulas
    if not len(rows := np.flatnonzero(are_values(patch.forms).any(axis=1))):
        return _("it has no rows of numbers") if patch.sheet.width else _("it is empty")
    row = int(rows[len(rows) // 2])
    problem = _("it has only one column of numbers, and a fit needs two: x and y")
    words = [patch.text(row, at)[:30] for at in np.flatnonzero(are_words(patch.forms[row]))[:1].tolist()]
    return problem + (_(" (“{text}” is not a number)").format(text=words[0]) if words else "")


class Survey:
    """A sheet, with its blocks of numbers and the tables among them."""

    def __init__(self, sheet: Sheet, pulse: Pulse) -> None:
        self.sheet, self.blocks = sheet, blocks.find(sheet, pulse)
        self.tables = blocks.tables_among(sheet, self.blocks)
        # One pair of numbers in a title does not make a table of a single column.
        if 0 < (most := max((block.rows for block in self.tables), default=0)) <= 2:
            single = np.count_nonzero(count_in_rows(are_values(sheet.forms)) == 1)
            self.tables = [] if single > _STRAY * most else self.tables

    def _choose(self, hints: Hints) -> list[Block]:
        tables = self.tables
        if not tables:
            raise InputError(_why_no_table(Patch(self.sheet, self.sheet.area)))
        if hints.table == ALL or (hints.table is None and len(tables) == 1):
            return tables
        numbered = {str(number): block for number, block in enumerate(tables, 1)}
        if hints.table in numbered:
            return [numbered[hints.table]]
        side_by_side = len({block.area.top for block in tables}) == 1
        if hints.table is None and hints.columns_chosen and side_by_side:
            return [replace(tables[0], area=Area.around(block.area for block in tables))]
        choices = {number: str(block.area) for number, block in list(numbered.items())[:_MOST_CHOICES]}
        problem = _("The file holds {count} table(s): {places}.")
        places = ", ".join([*choices.values(), *["…"] * (len(tables) > _MOST_CHOICES)])
        raise AmbiguityError(problem.format(count=len(tables), places=places), "table", choices | titled([ALL]))

    def _chosen_cells(self, text: str) -> Patch:
        area = Area.parse(text).overlap(self.sheet.area)
        if not area or not are_values(self.sheet.forms[area.slices]).any():
            raise InputError(about_formulas(self.sheet) or _("the cells {cells} hold no numbers").format(cells=text))
        patch = Patch(self.sheet, area)
        if count_in_rows(are_values(patch.forms)).max() < 2:
            raise InputError(_why_no_table(patch))
        return patch

    def table(self, hints: Hints) -> Table:
        if hints.cells is not None:
            return _read(self._chosen_cells(hints.cells), hints, inherits=True)
        chosen = self._choose(hints)
        first = _read(Patch(self.sheet, chosen[0].area), hints, chosen[0].is_sequel)
        alike = replace(hints, layout=first.layout)
        parts = [first, *(_read(Patch(self.sheet, block.area), alike, block.is_sequel) for block in chosen[1:])]
        areas = [area for part in parts for area in part.areas]
        whole = Area.around(areas)
        others = [block.area for block in self.blocks if not block.area.overlap(whole)]
        passed_over = [part.passed_over for part in parts]
        if first.layout == COLUMNS:
            passed_over.append(self._footer(whole, others))
        found = columns.stacked([part.columns for part in parts]) if len(parts) > 1 else first.columns
        rows = np.unique(np.concatenate(passed_over))
        return replace(first, areas=areas, columns=found, passed_over=rows, elsewhere=tuple(others))

    def _footer(self, area: Area, others: list[Area]) -> Indices:
        """The rows below a table that hold anything, unless there is another block to which they may belong."""
        if any(other.top >= area.bottom for other in others):
            return np.empty(0, np.intp)
        return area.bottom + np.flatnonzero(self.sheet.forms[area.bottom :, area.left : area.right].any(axis=1))


def _passed_over(found: Body, looks_above: bool) -> Indices:
    """Below the header. Rows just above the data count if they hold a number, as one with a bad first cell does."""
    patch, first = found.patch, int(found.rows[0])
    # A header such as 0, 1 gives no names, so nothing else would show that it was left out.
    start = 0 if found.numeric_header is None else max(found.numeric_header + bool(found.heading.names), 0)
    if looks_above and found.is_named and found.numeric_header is None:
        above = count_in_rows(are_values(patch.part(-GLANCE, 0).forms[:, found.core]))
        start = -int(np.argmin(np.append(above[::-1], 0) > 0))
    part = patch.part(start, patch.height).forms
    if len(part) == len(found.rows):
        return np.empty(0, np.intp)
    left_out = np.asarray(part.any(axis=1))
    left_out[: first - start] = are_values(part[: first - start, found.core]).any(axis=1)
    left_out[found.rows - start] = False
    return patch.top + start + np.flatnonzero(left_out)


def _read_grid(found: Body, hints: Hints) -> Table:
    patch = found.patch
    top = int(are_values(patch.forms).any(axis=1).argmax())
    if found.numeric_header is not None and hints.cells is None:
        top = found.numeric_header
    last = int(np.flatnonzero(are_values(patch.forms).any(axis=0))[-1])
    grid = patch.part(top, patch.height, int(found.core[0]), last + 1)
    return Table(patch.sheet, hints, GRID, [grid.area], columns.of_grid(grid), 0, np.empty(0, np.intp))


def _read(patch: Patch, hints: Hints, inherits: bool) -> Table:
    found = body.read(patch, inherits)
    is_given = hints.cells is not None
    if found.numeric_header is not None and found.numeric_header < 0 and is_given:
        layout = hints.layout or COLUMNS  # the header was left out of the cells, so it is no axis
    else:
        layout = hints.layout or layouts.choose(found, hints.columns_chosen)
    if layout == GRID:
        return _read_grid(found, hints)
    if layout == ROWS:
        ragged.refuse_unpaired_rows(patch)
        top = 0 if found.numeric_header is None or is_given else min(found.numeric_header, 0)
        found = body.read(Patch(patch.sheet, patch.part(top, patch.height).area, turned=True), inherits=is_given)
    else:
        limits.check_columns(patch.width)
        if not is_given:
            ragged.refuse_split_numbers(found)
        found = ragged.without_broken_lines(found)
    found = found if is_given else edges.trimmed(found)
    offset = patch.left if layout == COLUMNS and not is_given else 0
    return Table(
        patch.sheet,
        hints,
        layout,
        [found.patch.area],
        columns.of_body(found),
        offset,
        _passed_over(found, not is_given),
    )
