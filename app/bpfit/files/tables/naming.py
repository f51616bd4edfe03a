"""What a table's columns are called, and which one a name means."""

import re
import unicodedata
from collections.abc import Callable

from bpfit.core.errors import InputError
from bpfit.files.tables.hints import ROWS
from bpfit.files.tables.table import Table, about_formulas
from bpfit.i18n import _

_MOST_LISTED = 12


def label(table: Table, at: int) -> str:
    column = table.columns[at]
    unnamed = _("row {number}") if table.layout == ROWS else _("column {number}")
    name = f"{column.group} {column.name}".strip() or unnamed.format(number=table.offset + at + 1)
    return f"{name} ({column.unit})" if column.unit.strip("-") else name


def folded(name: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


def bare(name: str) -> str:
    """Without a unit, and without the % that may have been meant to start a comment."""
    return re.sub(r"^%|\s*(?:[(\[].*[)\]]|/.*)$", "", folded(name))


def named(table: Table, name: str) -> list[int]:
    """The columns that answer to a name: exactly, or else apart from case, or else apart from a unit."""
    simplifications: tuple[Callable[[str], str], ...] = (str, folded, bare)
    for simplify in simplifications:
        found = [
            at for at, column in enumerate(table.columns)
            if {simplify(column.name), simplify(label(table, at))} & {name, folded(name)} - {""}
        ]  # fmt: skip
        if found:
            return found
    return []


def listing(table: Table, columns: list[int]) -> str:
    return ", ".join([f"“{label(table, at)}”" for at in columns[:_MOST_LISTED]] + ["…"] * (len(columns) > _MOST_LISTED))


def column_index(table: Table, wanted: str | int) -> int:
    """From a name, or a position from 0."""
    positions = range(table.offset, table.offset + len(table.columns))
    if isinstance(wanted, str):
        found = named(table, wanted)
    else:
        found = [positions.index(int(wanted))] if wanted in positions else []
    if len(found) > 1:
        raise InputError(_("Several columns are called “{name}”; choose one by its position").format(name=wanted))
    if found and table.columns[found[0]].numeric:
        return found[0]
    names = listing(table, [at for at, column in enumerate(table.columns) if column.numeric])
    if found:
        problem = _("“{name}” does not hold numbers; the columns of numbers are {names}")
        problem = problem.format(name=label(table, found[0]), names=names)
    else:
        problem = _("There is no such column as {name!r}; the columns of numbers are {names}")
        problem = problem.format(name=wanted, names=names)
    raise InputError(". ".join(filter(None, [problem, about_formulas(table.sheet)])))
