"""Dates, times of day and durations: in one cell, and in a column, which shows what one cell cannot."""

import re
from contextlib import suppress
from datetime import date, datetime, timedelta
from functools import lru_cache

import numpy as np

from bpfit.core.arrays import Floats
from bpfit.core.errors import AmbiguityError, InputError
from bpfit.files.tables import units
from bpfit.files.tables.forms import CLOCK, DATE, DURATION, MOMENT, SHORT_CLOCK, Forms, Reading, Tags
from bpfit.files.tables.hints import DAY_FIRST, HOURS, MINUTES, MONTH_FIRST, YEAR_FIRST, titled
from bpfit.i18n import _

MINUTE, HOUR, DAY = 60, 3600, 86400
EPOCH = datetime(1970, 1, 1)

_MONTHS = "january february march april may june july august september october november december".split()  # noqa: SIM905
_CLOCK = re.compile(r"(\d{1,4}):([0-5]\d)(?::([0-5]\d))?(?:[.,:](\d{1,9}))? ?(?:([ap])\.?m\.?)?", re.ASCII | re.I)
_DATE_AND_TIME = re.compile(
    r"(.{6,24}?)(?:(?:[T_]|,? +)(\d\d?:\d\d[\d:.,]*(?: ?[AaPp][Mm])?) ?(?:Z|UTC|GMT)?(?:([-+]\d\d):?(\d\d)?)?)?",
    re.ASCII,
)
_YEAR_FIRST = re.compile(r"([12]\d{3})(?:[-/年](\d\d?)月?|[-/.年](\d\d?)[-/.月](\d\d?)日?)", re.ASCII)
_ANY_ORDER = re.compile(r"(\d\d?)([-/.])(\d\d?)\2([12]\d{3}|\d\d)", re.ASCII)
_NAMED_MONTH = re.compile(r"(?:(\d\d?)\.?[- ]([a-z]{3,9})\.?|([a-z]{3,9})\.? (\d\d?)),?[- ]([12]\d{3}|\d\d)", re.ASCII)
_SAYS_MINUTES = re.compile(r"\bm+(?:in)?\s*:\s*s|分\s*:\s*秒", re.I)
_SAYS_HOURS = re.compile(r"\bh+r?\s*:\s*m|时\s*:\s*分|clock|time of day|uhrzeit|时刻", re.I)
_DAYBREAK = 6
"""A stopwatch starts near 0:00. Times that all lie after this hour, and before 24:00, are times of day."""
_WORKBOOK_EPOCHS = (datetime(1899, 12, 31), datetime(1904, 1, 1))
_LONGEST_RUN = 60 * DAY
"""Up to here, a workbook's dates are an even count of days from its epoch."""


def _midnight(year: str, month: str | int, day: str | int) -> float:
    """In seconds since 1970, or NaN if there is no such day. Two-digit years are 1969 to 2068, as in POSIX."""
    full_year = int(year) if len(year) > 2 else (int(year) - 69) % 100 + 1969
    with suppress(ValueError):
        return float((date(full_year, int(month), int(day)) - EPOCH.date()).days * DAY)
    return np.nan


def in_order(tag: str, order: str) -> float:
    parts = dict(zip(order, tag.split("/"), strict=True))
    return _midnight(parts["y"], parts["m"], parts["d"])


def _read_clock(text: str) -> Reading | None:
    if not (found := _CLOCK.fullmatch(text)):
        return None
    first, second, third, decimals, half = found.groups()
    fraction = float(f"0.{decimals or 0}")
    if third is None and half is None:  # only seconds have decimals
        seconds = int(first) * MINUTE + int(second) + fraction
        return Reading(DURATION, seconds, MINUTES) if decimals else Reading(SHORT_CLOCK, seconds)
    hours = int(first) % 12 + 12 * (half in "pP") if half else int(first)
    return Reading(CLOCK, hours * HOUR + int(second) * MINUTE + int(third or 0) + fraction)


@lru_cache(maxsize=256)  # a logger repeats each date many times
def _read_date(text: str) -> Reading | None:
    midnight = np.nan
    if found := _YEAR_FIRST.fullmatch(text):
        midnight = _midnight(found[1], found[2] or found[3], found[4] or 1)
    elif found := _NAMED_MONTH.fullmatch(text.lower()):
        months = [number for number, name in enumerate(_MONTHS, 1) if name.startswith(found[2] or found[3])]
        midnight = _midnight(found[5], months[0], found[1] or found[4]) if months else np.nan
    elif found := _ANY_ORDER.fullmatch(text):
        tag = f"{found[1]}/{found[3]}/{found[4]}"
        if any(not np.isnan(in_order(tag, order)) for order in (DAY_FIRST, MONTH_FIRST, YEAR_FIRST)):
            return Reading(DATE, 0.0, tag)
    return None if np.isnan(midnight) else Reading(MOMENT, midnight)


def read(text: str) -> Reading | None:
    if clock := _read_clock(text):
        return clock
    if not (found := _DATE_AND_TIME.fullmatch(text)) or not (day := _read_date(found[1])):
        return None
    if not (clock := _read_clock(found[2] or "0:00")):
        return None
    seconds = clock.value * MINUTE if clock.form == SHORT_CLOCK else clock.value
    zone_hours, zone_minutes = found[3] or "+00", found[4] or "00"
    offset = int(zone_hours) * HOUR + int(zone_hours[0] + zone_minutes) * MINUTE
    return day._replace(value=day.value + seconds - offset)


def as_date(seconds: float) -> str:
    return str(EPOCH + timedelta(seconds=round(seconds))).removesuffix(" 00:00:00")


def midnights(tags: Tags, order: str | None, name: str) -> Floats:
    """The days of dates such as 08/03/2024, in the one order of day, month and year that fits them all."""
    distinct = list(dict.fromkeys(tags))
    orders = [order] if order else [DAY_FIRST, MONTH_FIRST, YEAR_FIRST]
    readings = {each: np.array([in_order(tag, each) for tag in distinct]) for each in orders}
    fitting = {each: days for each, days in readings.items() if not np.isnan(days).any()}
    if not fitting:
        odd = dict.fromkeys(distinct[np.isnan(days).argmax()] for days in list(readings.values())[:2])
        problem = _("The dates in “{name}” do not all fit the order {orders}: see {dates}")
        raise InputError(problem.format(name=name, orders=" / ".join(orders), dates=", ".join(odd)))
    # Almost any 13/03/24 could start with its year. That is a rival only if it brings the dates closer together.
    if YEAR_FIRST in fitting and min(fitting, key=lambda each: float(np.ptp(fitting[each]))) != YEAR_FIRST:
        del fitting[YEAR_FIRST]
    days, *rivals = fitting.values()
    if differing := [int(np.argmax(rival != days)) for rival in rivals if (rival != days).any()]:
        problem = _("The dates in “{name}”, such as {date}, can be read in more than one order.")
        choices = {each: f"{title} ({as_date(fitting[each][differing[0]])})" for each, title in titled(fitting).items()}
        raise AmbiguityError(problem.format(name=name, date=distinct[differing[0]]), "dates", choices)
    day_of = dict(zip(distinct, days.tolist(), strict=True))
    return np.array([day_of[tag] for tag in tags])


def says_minutes(name: str) -> bool:
    return bool(_SAYS_MINUTES.search(name)) and not _SAYS_HOURS.search(name)


def short_clock_style(seconds: Floats, name: str) -> str:
    """Whether a column of times such as 02:30 holds hours and minutes, or minutes and seconds."""
    unit = units.senses(units.in_name(name)).get("s")
    if says_minutes(name) or unit in (1, MINUTE):
        return MINUTES
    first_parts = seconds // MINUTE
    reaches_midnight = first_parts.max() == 23 or (np.diff(first_parts) < -18).any()
    is_time_of_day = first_parts.max() < 24 and (first_parts.min() >= _DAYBREAK or reaches_midnight)
    if is_time_of_day or unit == HOUR or _SAYS_HOURS.search(name):
        return HOURS
    problem = _("The times in “{name}”, such as {time}, can be hours and minutes, or minutes and seconds.")
    example = "{:02}:{:02}".format(*divmod(int(seconds.max()), MINUTE))
    raise AmbiguityError(problem.format(name=name, time=example), "times", titled([HOURS, MINUTES]))


def past_midnight(seconds: Floats) -> Floats:
    """Times of day go on counting when the clock starts again. Times that jump about are no clock's."""
    known = ~np.isnan(seconds)
    steps = np.diff(seconds[known], prepend=0)
    midnights = steps < -DAY / 2
    if (seconds > DAY).any() or (steps[~midnights] < -HOUR).any():  # an hour back ends summer time
        return seconds
    counted = seconds.copy()
    counted[known] += DAY * np.cumsum(midnights)
    return counted


def without_false_dates(forms: Forms, seconds: Floats) -> tuple[Forms, Floats]:
    """A workbook shows 25:00 as 1:00 on the first day of its calendar, unless the cell is formatted as a duration."""
    if (forms == CLOCK).any():
        for epoch in _WORKBOOK_EPOCHS:
            elapsed = seconds - (epoch - EPOCH).total_seconds()
            false = (forms == MOMENT) & (elapsed >= 0) & (elapsed < _LONGEST_RUN)
            forms, seconds = np.where(false, np.uint8(DURATION), forms), np.where(false, elapsed, seconds)
    return forms, seconds
