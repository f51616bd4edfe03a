"""What one cell holds."""

import re
import sys
import unicodedata
from datetime import date, datetime, time, timedelta
from functools import lru_cache
from typing import TypeAlias

from bpfit.core.data import MAX_MAGNITUDE
from bpfit.core.options import as_text
from bpfit.files.tables import forms, times, units
from bpfit.files.tables.forms import Reading

Cell: TypeAlias = str | float | date | time | timedelta
NUMBER = forms.WHOLE
"""The `kind` of any number."""
BRACKETS = "()"
"""The tag of (3), which is an accountant's −3 among other numbers, but a label where a column has no other kind."""
HASH = r"#(?![A-Z/0]+[!?]|N/A|\d| ?of )"
"""One that starts a comment, unlike those of #DIV/0!, #N/A, #3 and “# of cycles”."""
NO_VALUE = {"na", "n/a", "n.a.", "#n/a", "<na>", "nan", "-nan", "null", "none", "-", "--", "---", "—", "?", ".", "/"}

_LONGEST_VALUE = 400
"""Characters: room for 1e100 written out."""
_PLAIN = re.compile(r"[-+]?(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][-+]?\d{1,4})?", re.ASCII)
_WITH_POINT, _WITH_COMMA = (
    re.compile(
        rf"[-+]?(?:(?:\d+|[1-9]\d{{0,2}}(?:[{group} ']\d{{3}})+|[1-9]\d?(?:[{group}]\d\d)+[{group}]\d{{3}})"
        rf"(?:[{mark}]\d+)?|[{mark}]\d+|\d+\.)(?:[eEdD][-+]?\d{{1,4}})?",
        re.ASCII,
    )
    for mark, group in ((".", ","), (",", "."))
)
_TWO_WAYS = re.compile(r"[-+]?[1-9]\d{0,2}([.,])\d{3}", re.ASCII)
_TIMES_TEN = re.compile(r"(?<=\d) ?[×x*·] ?10\^\(?([-+]?\d+)\)?", re.ASCII)
_UNCERTAIN = re.compile(r"^\(?([-+]?[\d.,]+) ?(?:±|\+/-) ?[\d.,]++\)?(?! ?%)")  # 5.0 ± 0.1, (5.0 ± 0.1) V
_RAISED = re.compile("(?<=[0-9])(?=[⁺⁻⁰¹²³⁴⁵⁶⁷⁸⁹])")
_QUANTITY = re.compile(r"([-+]?[\d.,' ]*\d\.?(?:[eE][-+]?\d+)?) ?(\D.{0,15})", re.ASCII)
_CURRENCY = re.compile(r"([-+]?)([$€£¥]) ?(.+)")
_PREFIX_AS_POINT = re.compile(r"(\d+)([pnuµRkKM])(\d{1,2})(?!\d)", re.ASCII)  # 4k7, as printed on components
_ACCOUNTING = re.compile(r"\(([\d.,' ]+)\)|([\d.,' ]+)-")
_SUMMARY = re.compile(
    r"(?:grand total|subtotal|totals?|sum(?:me)?|gesamt|mean|average|avg|sd|mittelwert|median|min(?:imum)?|max(?:imum)?"
    r"|std\.? ?(?:dev)?|slope|intercept|斜率|截距|合计|总计|总和|平均值?|均值|标准差|最大值|最小值)\W*",
    re.IGNORECASE,
)
_SIGNS = str.maketrans("−–‒’μ", "---'µ")


def _read_number(text: str) -> Reading | None:
    if two_ways := _TWO_WAYS.fullmatch(text):
        form = forms.POINT_OR_GROUP if two_ways[1] == "." else forms.COMMA_OR_GROUP
        return Reading(form, float(text.replace(",", ".")))
    if _WITH_POINT.fullmatch(text):
        form, digits = forms.POINT, re.sub("[ ',]", "", text)
    elif _WITH_COMMA.fullmatch(text):
        form, digits = forms.COMMA, re.sub("[ '.]", "", text).replace(",", ".")
    else:
        return None
    value = float(digits.lower().replace("d", "e"))
    return Reading(form if "." in text or "," in text else forms.WHOLE, value) if abs(value) <= MAX_MAGNITUDE else None


def _read_quantity(text: str) -> Reading | None:
    if money := _CURRENCY.fullmatch(text):
        text = money[1] + money[3] + money[2]
    elif code := _PREFIX_AS_POINT.match(text):
        text = f"{code[1]}.{code[3]}{code[2]}{text[code.end() :]}"
    found = _QUANTITY.fullmatch(text)
    if found and units.is_suffix(unit := found[2].replace(" ", "")) and (number := _read_number(found[1])):
        return number._replace(tag=sys.intern(unit))  # a long column would hold as many copies
    return None


def _read_word(text: str) -> Reading:
    if text.lower() in NO_VALUE:
        return Reading(forms.MISSING)
    if _SUMMARY.fullmatch(text):
        return Reading(forms.SUMMARY, tag=text if units.senses(text) else "")
    if units.is_suffix(text):
        return Reading(forms.UNIT, tag=text)
    return Reading(forms.REMARK if re.match(HASH, text) else forms.TEXT)


@lru_cache(maxsize=4096)
def _read_unusual(text: str) -> Reading:
    if not text.isascii():  # NFKC alone would turn 10² into 102
        text = unicodedata.normalize("NFKC", _RAISED.sub("^", text)).translate(_SIGNS).strip("\u200b\u200e\ufeff ")
    text = text.strip("'=\"") if text.startswith(("'", '="')) else text  # how spreadsheets keep digits as text
    if not text:
        return Reading(forms.EMPTY)
    if not re.search(r"\d", text):
        return _read_word(text)
    if (accounting := _ACCOUNTING.fullmatch(text)) and (number := _read_number(f"-{accounting[1] or accounting[2]}")):
        return number._replace(tag=BRACKETS if accounting[1] else "")
    text = _TIMES_TEN.sub(r"e\1", _UNCERTAIN.sub(r"\1", text))
    return _read_number(text) or times.read(text) or _read_quantity(text) or _read_word(text)


def _read_stored(cell: float | date | time | timedelta) -> Reading:
    if isinstance(cell, float | int):
        if abs(cell) <= MAX_MAGNITUDE and not isinstance(cell, bool):
            return Reading(forms.WHOLE, cell)
        return Reading(forms.TEXT if cell == cell else forms.MISSING)
    if isinstance(cell, timedelta):
        return Reading(forms.DURATION, cell.total_seconds())
    if isinstance(cell, time):
        return Reading(forms.CLOCK, (datetime.combine(times.EPOCH, cell) - times.EPOCH).total_seconds())
    moment = cell if isinstance(cell, datetime) else datetime.combine(cell, time())
    return Reading(forms.MOMENT, (moment - times.EPOCH).total_seconds())


def read(cell: Cell) -> Reading:
    if not isinstance(cell, str):
        return _read_stored(cell)
    text = cell.strip()
    if len(text) > _LONGEST_VALUE:
        return Reading(forms.TEXT)
    if _PLAIN.fullmatch(text) and abs(value := float(text)) <= MAX_MAGNITUDE:
        if "." not in text:
            return Reading(forms.WHOLE, value)
        return Reading(forms.POINT_OR_GROUP if _TWO_WAYS.fullmatch(text) else forms.POINT, value)
    return _read_unusual(text)


def shown(cell: Cell) -> str:
    """As a spreadsheet would show it."""
    if isinstance(cell, timedelta) and cell >= timedelta():
        minutes, seconds = divmod(round(cell.total_seconds()), times.MINUTE)
        return f"{minutes // 60}:{minutes % 60:02}:{seconds:02}"
    return as_text(float(f"{cell:.15g}") if isinstance(cell, float) else cell).strip()
