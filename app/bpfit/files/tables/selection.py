"""From a table to data: which columns are x and y, and which rows have both."""

import re
import unicodedata
from collections.abc import Sequence
from datetime import datetime, timedelta

import numpy as np

from bpfit.core.arrays import Floats, Indices
from bpfit.core.data import Data
from bpfit.core.errors import InputError
from bpfit.files.tables.table import Table, is_counter
from bpfit.i18n import _

_LABEL_NAMES = {"#", "no", "no.", "nr", "nr.", "id", "index", "row", "date", "序号", "编号", "日期"}


def label(table: Table, at: int) -> str:
    column = table.columns[at]
    name = column.name or _("column {number}").format(number=at + 1)
    return f"{name} ({column.unit})" if column.unit.strip("-") else name


def _folded(name: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


def named(table: Table, name: str) -> list[int]:
    """The columns that answer to a name: exactly, or else apart from case, or else apart from a unit."""
    for simplify in (str, _folded, lambda text: re.sub(r"\s*(?:[(\[].*[)\]]|/.*)$", "", _folded(text))):
        found = [
            at for at, column in enumerate(table.columns)
            if {simplify(column.name), simplify(label(table, at))} & {name, _folded(name)} - {""}
        ]  # fmt: skip
        if found:
            return found
    return []


def _listing(table: Table) -> str:
    return ", ".join(f"“{label(table, at)}”" for at, column in enumerate(table.columns[:30]) if column.numeric)


def column_index(table: Table, wanted: str | int) -> int:
    """From a name, or an index from 0."""
    found = (
        named(table, wanted)
        if isinstance(wanted, str)
        else [int(wanted)]
        if wanted in range(len(table.columns))
        else []
    )
    if len(found) > 1:
        raise InputError(_("Several columns are called “{name}”; choose one by its position").format(name=wanted))
    if not found:
        problem = _("There is no such column as {name!r}; the columns of numbers are {names}")
        raise InputError(problem.format(name=wanted, names=_listing(table)))
    if not table.columns[found[0]].numeric:
        problem = _("“{name}” does not hold numbers; the columns of numbers are {names}")
        raise InputError(problem.format(name=label(table, found[0]), names=_listing(table)))
    return found[0]


def default_columns(table: Table, x: Sequence[int] = (), y: Sequence[int] = ()) -> tuple[list[int], list[int]]:
    """Fill in x or y: columns called so, or else the first numeric ones. Dates and row numbers come last."""
    free = [at for at, column in enumerate(table.columns) if column.numeric and at not in (*x, *y)]
    chosen = {"x": list(x), "y": list(y)}
    for axis in chosen:
        if not chosen[axis] and (called := [at for at in named(table, axis) if at in free]):
            chosen[axis] = called[:1]
            free.remove(called[0])
    numbers = [at for at in free if not table.columns[at].is_date]
    spare = [at for at in free if table.columns[at].is_date and not (at - 1 in free and table.columns[at - 1].is_date)]
    counter = [at for at in numbers[:1] if is_counter(table.values[:, at])]
    spare += (labels := [at for at in numbers if at in counter or _folded(table.columns[at].name) in _LABEL_NAMES])
    numbers = [at for at in numbers if at not in labels]
    open_axes = [axis for axis in chosen if not chosen[axis]]
    picked = sorted((numbers + spare)[: len(open_axes)], key=lambda at: (not table.columns[at].is_date, at))
    if len(picked) < len(open_axes):
        raise InputError(_("No column of numbers is left for {axis}").format(axis=open_axes[-1]))
    chosen |= {axis: [at] for axis, at in zip(open_axes, picked, strict=True)}
    return chosen["x"], chosen["y"]


def _listed(lines: Indices) -> str:
    """Line numbers from 1, with runs as ranges."""
    runs = np.split(lines + 1, np.flatnonzero(np.diff(lines) != 1)[:4] + 1)
    texts = [f"{run[0]}–{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs[:4]]
    return ", ".join(texts + ["…"] * (len(runs) > 4))


def _skipped(table: Table, used: list[int], lines: Indices) -> list[str]:
    notes = []
    words = {line: text for (line, at), text in table.words.items() if at in used}
    has_words = np.isin(lines, list(words))
    for chosen, reason in (
        (lines[~has_words], _("a value is missing")),
        (
            lines[has_words],
            _("“{text}” is not a number").format(text=words[lines[has_words][0]][:30]) if has_words.any() else "",
        ),
        (table.passed_over, _("not part of the table")),
    ):
        if len(chosen):
            note = _("Skipped {count:,} row(s) at line {lines}: {reason}.")
            notes.append(note.format(count=len(chosen), lines=_listed(chosen), reason=reason))
    return notes


def _is_time_of_day(table: Table, at: int) -> bool:
    return at < len(table.columns) and table.columns[at].is_date and not (np.abs(table.values[:, at]) > 5).any()


def _values(table: Table, at: int) -> Floats:
    """A date takes the time of day from the column after it."""
    with_time = table.columns[at].is_date and not _is_time_of_day(table, at) and _is_time_of_day(table, at + 1)
    return table.values[:, at] + table.values[:, at + 1] if with_time else table.values[:, at]


def _axis(table: Table, columns: list[int], values: Floats, axis: str) -> tuple[Floats, tuple[str, ...]]:
    names = [label(table, at) if table.columns[at].name or len(columns) > 1 else axis for at in columns]
    for place, at in enumerate(columns):
        if _is_time_of_day(table, at):
            midnights = np.cumsum(np.diff(values[:, place], prepend=-np.inf) < -0.5)
            values[:, place] = (24 * (values[:, place] + midnights)).round(10)
            names[place] = _("{name} (hours)").format(name=names[place])
        elif table.columns[at].is_date and len(values):
            values[:, place] -= (start := values[:, place].min())
            date = str(datetime(1970, 1, 1) + timedelta(seconds=round(start * 86400))).removesuffix(" 00:00:00")
            names[place] = _("{name} (days since {date})").format(name=names[place], date=date)
    return values[:, 0] if len(columns) == 1 else values, tuple(names)


def to_data(table: Table, x: Sequence[int] = (), y: Sequence[int] = ()) -> Data:
    x, y = default_columns(table, x, y)
    if len({*x, *y}) < len(x) + len(y):
        raise InputError(_("A column is chosen twice"))
    values = np.column_stack([_values(table, at) for at in x + y])
    complete = ~np.isnan(values).any(axis=1)
    values = values if complete.all() else values[complete]
    used = _("x is {x} and y is {y}.").format(
        x=", ".join(label(table, at) for at in x), y=", ".join(label(table, at) for at in y)
    )
    sheet = [_("Sheet “{sheet}”.").format(sheet=table.sheet)] if len(table.sheets) > 1 else []
    notes = (*sheet, used, *table.notes, *_skipped(table, x + y, table.lines[~complete]))
    (x_values, x_names), (y_values, y_names) = (
        _axis(table, x, values[:, : len(x)], "x"),
        _axis(table, y, values[:, len(x) :], "y"),
    )
    return Data.of(x_values, y_values, x_names=x_names, y_names=y_names, source=table.source, notes=notes)
