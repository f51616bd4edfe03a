"""A table's columns: each has a name, and cells from anywhere on the sheet."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from bpfit.core.arrays import Floats, Indices
from bpfit.core.errors import InputError
from bpfit.files.tables import cells, forms, limits, sequences, units
from bpfit.files.tables.body import Body
from bpfit.files.tables.forms import Forms, Tags, are_times, are_values, are_words
from bpfit.files.tables.headers import Heading
from bpfit.files.tables.lines import SPACES
from bpfit.files.tables.patch import Patch
from bpfit.i18n import _

_SAYS_UNIT = re.compile(r"\bunits?\b|einheit|unité|单位", re.IGNORECASE)


@dataclass(frozen=True, eq=False)
class Cells:
    forms: Forms
    values: Floats
    tags: Tags | None
    rows: Indices
    """Where each one is on the sheet."""
    columns: Indices

    @classmethod
    def at(cls, patch: Patch, rows: Indices, columns: Indices) -> "Cells":
        """Of an upright patch."""
        tags = None if patch.tags is None else patch.tags[rows, columns]
        return cls(
            patch.forms[rows, columns], patch.values[rows, columns], tags, patch.top + rows, patch.left + columns
        )

    @classmethod
    def joined(cls, parts: Sequence["Cells"]) -> "Cells":
        tags = [np.full(len(part.forms), "", object) if part.tags is None else part.tags for part in parts]
        forms, values, rows, columns = (
            np.concatenate([getattr(part, name) for part in parts]) for name in ("forms", "values", "rows", "columns")
        )
        return cls(forms, values, np.concatenate(tags), rows, columns)


@dataclass(frozen=True, eq=False)
class Column:
    cells: Cells
    name: str = ""
    """Empty if the file gives none."""
    unit: str = ""
    """From a row of units."""
    group: str = ""
    numeric: bool = True
    hidden: bool = False

    @property
    def declared_unit(self) -> str:
        """The header's, if it is a known one."""
        return self.unit if units.senses(self.unit) else units.in_name(self.name)

    @cached_property
    def is_time(self) -> bool:
        """Whether it holds dates, times of day or durations."""
        found = self.cells.forms
        return bool(2 * np.count_nonzero(are_times(found)) > np.count_nonzero(are_values(found)))


def _aligned(body: Body) -> Heading:
    """A header that is one name short may lack its first, as R's does, or its last. Where unclear, none is used."""
    patch, heading, core = body.patch, body.heading, body.core
    if patch.turned or not patch.sheet.source.separator or not len(heading.names) == patch.width - 1 == core[-1]:
        return heading
    if not heading.names[0] or patch.left:
        return heading
    first_line, first_column = patch.line(int(body.rows[0])), body.glance[:, 0]
    # pandas prints its names above their columns, and leaves blank the place above the row numbers.
    is_indented = (
        patch.top + body.rows[0] and patch.line(int(body.rows[0]) - 1).startswith("  ") and first_line[0] != " "
    )
    if core[0] or ((first_line.startswith('"') or is_indented) and sequences.is_counter(first_column)):
        return Heading(["", *heading.names], ["", *heading.units])
    could_be_row_names = not np.nansum(first_column % 1) and not are_times(patch.forms[body.rows[:1], 0])[0]
    return Heading() if patch.sheet.source.separator == SPACES or could_be_row_names else heading


def _is_numeric(found: Cells, is_core: bool, is_named: bool) -> bool:
    has_value = are_values(found.forms)
    if found.tags is not None and (found.tags[has_value] == cells.BRACKETS).all():
        return False
    # Stray numbers beside a table make no column, but a name vouches for a sparse one.
    return is_core or int(np.count_nonzero(has_value)) >= max(2, len(has_value) / (20 if is_named else 2))


def _holds_units(column: Column, separator: str) -> bool:
    """As meters write them, and as “5 mV” falls apart between spaces. But A, B and C are more likely grades."""
    found = column.cells
    if column.numeric or found.tags is None or not (words := set(found.tags[are_words(found.forms)])) - {""}:
        return False
    if _SAYS_UNIT.search(column.name):
        return True
    if "" in words:
        return False
    bases = [set(units.senses(word)) for word in words if units.senses(word)]
    one_base = len(bases) < 2 or bool(set.intersection(*bases))
    return (one_base and len(words) > 1) or (not column.name and (one_base or separator == SPACES))


def _with_units(column: Column, beside: Cells) -> Column:
    assert beside.tags is not None
    found = column.cells
    unknown = are_words(beside.forms) & (beside.tags == "")
    tags = beside.tags if found.tags is None else np.where(found.tags == "", beside.tags, found.tags)
    return replace(column, cells=replace(found, tags=tags, forms=np.where(unknown, np.uint8(forms.TEXT), found.forms)))


def of_body(body: Body) -> list[Column]:
    patch, heading, core = body.patch, _aligned(body), set(body.core.tolist())
    limits.check_columns(patch.width)
    all_forms, values = body.of_rows(patch.forms), body.of_rows(patch.values)
    tags = None if patch.tags is None else body.of_rows(patch.tags)
    along = body.rows + patch.top
    columns: list[Column] = []
    for at in range(patch.width):
        across = np.broadcast_to(np.intp(patch.left + at), len(along))
        places = (across, along) if patch.turned else (along, across)
        own_tags = tags[:, at] if tags is not None and (tags[:, at] != "").any() else None
        found = Cells(all_forms[:, at], values[:, at], own_tags, *places)
        name, unit, group = heading.of(at)
        hidden = not patch.turned and patch.left + at in patch.sheet.source.hidden
        column = Column(found, name, unit, group, _is_numeric(found, at in core, bool(name)), hidden)
        if (
            at
            and columns[-1].numeric
            and not columns[-1].is_time
            and _holds_units(column, patch.sheet.source.separator)
        ):
            columns[-1] = _with_units(columns[-1], found)
        columns.append(column)
    return columns


def _grid_names(grid: Patch) -> tuple[str, str]:
    """Of the left axis and the top one: from the corner, as in “T \\ p”, or from the words beside each axis."""

    def only_word(part: Patch) -> str:
        rows, columns = np.nonzero(are_words(part.forms))
        words = {part.text(row, column) for row, column in zip(rows[:50].tolist(), columns[:50].tolist(), strict=True)}
        return words.pop() if len(words) == 1 else ""

    corner = only_word(grid.part(0, 1, 0, 1))
    left, _slash, top = (text.strip() for text in corner.partition("\\"))
    beside = only_word(grid.part(0, grid.height, -1, 0)) or only_word(grid.part(-1, 0, 0, 1))
    above = only_word(grid.part(-1, 0, 1))
    return left or (beside if beside != above else ""), top or above


def of_grid(grid: Patch) -> list[Column]:
    """Its points come row by row. The left axis is the first input, and the top one the second."""
    rows, columns = (np.flatnonzero(are_values(axis)) + 1 for axis in (grid.forms[1:, 0], grid.forms[0, 1:]))
    if not len(rows) or not len(columns):
        raise InputError(_("a grid needs numbers down its left edge and along its top"))
    limits.check_size(len(rows) * len(columns))
    rows, columns = np.repeat(rows, len(columns)), np.tile(columns, len(rows))
    edge = np.zeros_like(rows)
    left, top = _grid_names(grid)
    return [
        Column(Cells.at(grid, rows, edge), left or "x1"),
        Column(Cells.at(grid, edge, columns), top or "x2"),
        Column(Cells.at(grid, rows, columns), "y"),
    ]


def _joined(same: Sequence[Column]) -> Cells:
    """Where the headers give different units, each cell takes its own header's along."""
    parts = [column.cells for column in same]
    if len({column.declared_unit for column in same} - {""}) > 1:
        for at, (part, column) in enumerate(zip(parts, same, strict=True)):
            tags = np.full(len(part.forms), column.declared_unit, object)
            parts[at] = replace(part, tags=tags if part.tags is None else np.where(part.tags == "", tags, part.tags))
    return Cells.joined(parts)


def stacked(tables: Sequence[list[Column]]) -> list[Column]:
    """One under another. Columns go by name where the tables have the same names, and else by their order."""
    first = tables[0]
    numeric = [[column for column in columns if column.numeric] for columns in tables]
    names = [column.name for column in numeric[0]]
    for columns in numeric:
        if sorted(column.name for column in columns) == sorted(set(names)):
            columns.sort(key=lambda column: names.index(column.name))
    matched = {same[0]: same for same in zip(*numeric, strict=False)}
    count = sum(len(columns[0].cells.forms) for columns in tables)
    nowhere = np.zeros(count, np.intp)
    blank = Cells(np.zeros(count, np.uint8), np.full(count, np.nan), None, nowhere, nowhere)
    return [
        replace(column, cells=_joined(matched[column]))
        if column in matched
        else replace(column, cells=blank, numeric=False)
        for column in first
    ]
