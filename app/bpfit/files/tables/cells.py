"""What one cell holds."""

import math
import re
import unicodedata
from datetime import UTC, datetime
from functools import lru_cache
from typing import NamedTuple

from bpfit.core.data import MAX_MAGNITUDE

Cell = str | float
NUMBER, DATE, MISSING, TEXT = range(4)

_MISSING = {"", "na", "n/a", "n.a.", "#n/a", "<na>", "nan", "-nan", "null", "none", "-", "--", "—", "?", "."}
_EXPONENT = r"(?:[eEdD][-+]?\d{1,4})?"
_PLAIN = re.compile(rf"[-+]?(?:\d+(?:\.\d*)?|\.\d+){_EXPONENT.replace('dD', '')}", re.ASCII)
_WITH_POINT, _WITH_COMMA = (
    re.compile(
        rf"[-+]?(?:(?:\d+|[1-9]\d{{0,2}}(?:[{group} ']\d{{3}})+|[1-9]\d?(?:[{group}]\d\d)+[{group}]\d{{3}})"
        rf"(?:[{mark}]\d+)?|[{mark}]\d+|\d+\.){_EXPONENT}",
        re.ASCII,
    )
    for mark, group in ((".", ","), (",", "."))
)
_DATE = re.compile(
    r"([12]\d{3})(?:[-/年](\d\d?)月?|[-/.年](\d\d?)[-/.月](\d\d?)日?)(?:[T ](\d\d?)(:\d\d[\d:.+Z-]*))?", re.ASCII
)
_TIME = re.compile(r"(\d\d?):([0-5]\d)(?::([0-5]\d(?:\.\d+)?))?", re.ASCII)
_SIGNS = str.maketrans("−–‒’", "---'")


class Reading(NamedTuple):
    kind: int
    point: float = math.nan
    """The value if the decimal mark is a point, or NaN if it cannot be. Dates and times are in days."""
    comma: float = math.nan
    """Likewise for a decimal comma."""

    @property
    def is_value(self) -> bool:
        return self.kind <= DATE

    @property
    def two_ways(self) -> bool:
        return self.point < self.comma or self.point > self.comma


def _number(text: str, mark: str) -> float:
    if not (_WITH_POINT if mark == "." else _WITH_COMMA).fullmatch(text):
        return math.nan
    value = float(
        re.sub(r"[ ']|" + ("," if mark == "." else r"\."), "", text).replace(",", ".").lower().replace("d", "e")
    )
    return value if abs(value) <= MAX_MAGNITUDE else math.nan


def _days(match: re.Match[str]) -> float:
    year, month_alone, month, day, hour, rest = match.groups()
    try:
        moment = datetime.fromisoformat(f"{year}-{month_alone or month:0>2}-{day or 1:0>2}T{hour or 0:0>2}{rest or ''}")
    except ValueError:
        return math.nan
    return (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp() / 86400


@lru_cache(maxsize=4096)
def _read_unusual(text: str) -> Reading:
    if not text.isascii() and not re.search("[⁰¹²³⁴⁵⁶⁷⁸⁹]", text):  # NFKC would turn 10² into 102
        text = unicodedata.normalize("NFKC", text).translate(_SIGNS).strip("\u200b\u200e\ufeff ")
    text = text.strip("'") if text.startswith("'") else text
    if accounting := re.fullmatch(r"\(([\d.,' ]+)\)|([\d.,' ]+)-", text):
        text = f"-{accounting[1] or accounting[2]}"
    if text.lower() in _MISSING:
        return Reading(MISSING)
    if len(text) > 400:
        return Reading(TEXT)
    if time := _TIME.fullmatch(text):
        days = (3600 * int(time[1]) + 60 * int(time[2]) + float(time[3] or 0)) / 86400
        return Reading(DATE, days, days)
    if (date := _DATE.fullmatch(text.removesuffix(" UTC"))) and not math.isnan(days := _days(date)):
        return Reading(DATE, days, days)
    point, comma = _number(text, "."), _number(text, ",")
    return Reading(TEXT) if math.isnan(point) and math.isnan(comma) else Reading(NUMBER, point, comma)


def read(cell: Cell) -> Reading:
    if isinstance(cell, float):
        return Reading(NUMBER, cell, cell) if abs(cell) <= MAX_MAGNITUDE else Reading(TEXT)
    text = cell.strip()
    if _PLAIN.fullmatch(text) and text[-4:-3] != "." and abs(value := float(text)) <= MAX_MAGNITUDE:
        return Reading(NUMBER, value, math.nan if "." in text else value)
    return _read_unusual(text)
