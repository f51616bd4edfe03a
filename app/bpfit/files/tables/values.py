"""From a column's cells to its numbers. What one cell leaves open, the rest of the column settles, or else the user."""

from dataclasses import dataclass

import numpy as np

from bpfit.core.arrays import Floats
from bpfit.core.errors import AmbiguityError
from bpfit.files.tables import cells, forms, times, units
from bpfit.files.tables.areas import cell_name
from bpfit.files.tables.columns import Cells, Column
from bpfit.files.tables.forms import COMMA, COMMA_OR_GROUP, POINT, POINT_OR_GROUP, Mask, are_times, are_values
from bpfit.files.tables.hints import HOURS, MINUTES, titled
from bpfit.files.tables.table import Table
from bpfit.i18n import _

_MARKS = {"point": POINT, "comma": COMMA}
_WIDEST_STEP = 100
"""The ratio between neighbouring values, beyond which they are not of one series."""


@dataclass(frozen=True, eq=False)
class Series:
    values: Floats
    """With NaN where there is none."""
    unit: str = ""
    """If the name does not have it yet."""
    is_date: bool = False
    """Then the values are seconds since 1970."""


def _marks_shown(found: Cells) -> set[int]:
    return {mark for mark in (POINT, COMMA) if (found.forms == mark).any()}


def _decimal_mark(table: Table, found: Cells, doubtful: Mask) -> int:
    """A cell such as 1,234 is read as its own column's clear cells are, or else as the other columns' are."""
    if table.hints.decimal:
        return _MARKS[table.hints.decimal]
    shown = _marks_shown(found) or set().union(*(_marks_shown(other.cells) for other in table.columns if other.numeric))
    if len(shown) == 1:
        return shown.pop()
    separator = table.sheet.source.separator
    if not shown and not (found.forms == COMMA_OR_GROUP).any():
        # Points are decimal, unless 1.230 stands beside 567, as German thousands would.
        mixed = ((found.forms == forms.WHOLE) & (np.abs(found.values) < 1000) & (found.values != 0)).any()
        if not mixed or separator == ",":
            return POINT
        if separator != ";" and (np.round(found.values[doubtful] * 1000) % 10).all():
            return POINT
    at = int(doubtful.argmax())
    place, small = (int(found.rows[at]), int(found.columns[at])), found.values[at]
    point, comma = (small, round(small * 1000))[:: 1 if found.forms[at] == POINT_OR_GROUP else -1]
    problem = _("“{text}” in {cell} is {point:.15g} with a decimal point, but {comma:.15g} with a decimal comma.")
    text = problem.format(text=table.sheet.text(*place), cell=cell_name(*place), point=point, comma=comma)
    raise AmbiguityError(text, "decimal", titled(_MARKS))


def _in_one_unit(column: Column, values: Floats, name: str) -> Series:
    if column.cells.tags is None:
        return Series(values)
    tags = np.where(column.cells.tags == cells.BRACKETS, "", column.cells.tags)
    counted = ~np.isnan(values) & ((values != 0) | (tags != ""))  # a bare 0 is the same in any unit
    if not any(suffixes := list(dict.fromkeys(tags[counted]))):
        return Series(values)
    declared = column.declared_unit
    unit, factors = units.reconcile(suffixes, declared, name)
    values = values.copy()
    for suffix, factor in zip(suffixes, factors, strict=True):
        if factor != 1:  # rounded, so that 4.7k is the number that 4700 would be
            chosen = tags == suffix
            values[chosen] = [float(f"{value:.15g}") for value in (values[chosen] * factor).tolist()]
    if not unit and all(units.is_unit_or_prefix(suffix) for suffix in suffixes if suffix):
        # 1K follows 470, but 300 K beside 310 is a temperature.
        sizes = np.unique(np.abs(values[counted & (values != 0)]))
        if (sizes[1:] > _WIDEST_STEP * sizes[:-1]).any():
            raise units.mixture(suffixes, name)
    return Series(values, "" if unit == declared else "Ω" if unit == "R" else unit)


def _numbers(table: Table, column: Column, name: str) -> Series:
    found, values = column.cells, column.cells.values
    if (others := ~are_values(found.forms) | are_times(found.forms)).any():
        values = np.where(others, np.nan, values)
    if (doubtful := (found.forms == POINT_OR_GROUP) | (found.forms == COMMA_OR_GROUP)).any():
        grouping = COMMA_OR_GROUP if _decimal_mark(table, found, doubtful) == POINT else POINT_OR_GROUP
        values = np.where(found.forms == grouping, np.round(values * 1000), values)
    return _in_one_unit(column, values, name)


def _are_dates(found: Cells) -> Mask:
    kinds = times.without_false_dates(found.forms, found.values)[0]
    return np.isin(kinds, (forms.MOMENT, forms.DATE))


def holds_dates(column: Column) -> bool:
    count = np.count_nonzero(are_times(column.cells.forms))
    return column.is_time and bool(2 * np.count_nonzero(_are_dates(column.cells)) > count)


def _dates(table: Table, found: Cells, name: str) -> Floats:
    seconds = np.where(_are_dates(found), found.values, np.nan)
    if found.tags is not None and (open_order := found.forms == forms.DATE).any():
        seconds[open_order] += times.midnights(found.tags[open_order], table.hints.dates, name)
    return seconds


def _clock_seconds(found: Cells, style: str) -> Floats:
    kinds, seconds = times.without_false_dates(found.forms, found.values)
    factor = np.where(kinds == forms.SHORT_CLOCK, times.MINUTE if style == HOURS else 1, 1)
    return np.where(kinds >= forms.CLOCK, seconds * factor, np.nan)


def _clock_style(table: Table, found: Cells, name: str) -> str:
    short = found.forms == forms.SHORT_CLOCK
    if short.any() and table.hints.times:
        return table.hints.times
    if found.tags is not None and (found.tags == MINUTES).any():
        return MINUTES
    if not short.any():
        return MINUTES if times.says_minutes(name) else HOURS
    if not (found.forms == forms.CLOCK).any():
        return times.short_clock_style(found.values[short], name)
    # 59:30 before 1:00:00 has minutes first, and 10:00 before 10:00:30 hours: the right reading makes no jump.
    return min((HOURS, MINUTES), key=lambda style: np.nansum(np.abs(np.diff(_clock_seconds(found, style)))))


def _clocks(table: Table, found: Cells, name: str) -> Series:
    style = _clock_style(table, found, name)
    seconds = _clock_seconds(found, style)
    if style == MINUTES:
        return Series(seconds, _("seconds"))
    if not (found.forms == forms.DURATION).any():
        seconds = times.past_midnight(seconds)
    return Series(seconds / times.HOUR, _("hours"))


def partner(table: Table, at: int) -> int | None:
    """The time of day beside a date, or the date beside a time of day. The two are one moment."""

    def is_day(column: Column) -> bool:
        return holds_dates(column) and not np.nansum(column.cells.values % times.DAY)

    def is_time_of_day(column: Column) -> bool:
        if not column.is_time or holds_dates(column) or times.says_minutes(column.name + column.unit):
            return False
        return (
            not (column.cells.forms == forms.DURATION).any()
            and not (_clock_seconds(column.cells, HOURS) > times.DAY).any()
        )

    own = table.columns[at]
    if not own.is_time:
        return None
    fits, sides = (
        (is_time_of_day, (at + 1, at - 1)) if is_day(own) else (is_day, (at - 1, at + 1) * is_time_of_day(own))
    )
    return next((side for side in sides if 0 <= side < len(table.columns) and fits(table.columns[side])), None)


def read(table: Table, at: int, name: str, beside: int | None) -> Series:
    """`beside` is its partner, if that is to be added."""
    column = table.columns[at]
    if not column.is_time:
        return _numbers(table, column, name)
    if beside is not None:
        day, clock = (column, table.columns[beside])[:: 1 if holds_dates(column) else -1]
        return Series(_dates(table, day.cells, day.name or name) + _clock_seconds(clock.cells, HOURS), is_date=True)
    if holds_dates(column):
        return Series(_dates(table, column.cells, name), is_date=True)
    return _clocks(table, column.cells, name)
