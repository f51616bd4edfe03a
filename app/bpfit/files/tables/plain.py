"""Reads many cells at once where they are all of one simple form. The result is that of reading each by itself."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np

from bpfit.core.arrays import Floats
from bpfit.core.data import MAX_MAGNITUDE
from bpfit.files.tables import forms, parsing
from bpfit.files.tables.cells import NO_VALUE, Cell, read
from bpfit.files.tables.forms import Forms

# A point that cannot be the one of 1.234: it has other than three digits after it, or other than 1 to 999 before it.
_SURE_POINT = re.compile(r"\.(?:(?!\d{3}(?![\deE]))|(?<=\d{4}\.)|(?<![1-9]\.)(?<![1-9]\d\.)(?<![1-9]\d\d\.))")
_MOMENTS = re.compile(r"(?:[12]\d{3}-\d\d-\d\d(?:[T ]\d\d:\d\d(?::\d\d(?:\.\d{1,6})?)?)?\n)+", re.ASCII)
_GAPS = {spelling for word in NO_VALUE for spelling in (word, word.upper())} | {""}


def _forms(text: str, values: Floats, has_commas: bool) -> Forms | None:
    """Of numbers whose decimal mark is a point by now. One that shows the mark speaks for them all."""
    if "." not in text:
        return np.full(values.shape, forms.WHOLE, np.uint8)
    if _SURE_POINT.search(text):
        return np.full(values.shape, forms.COMMA if has_commas else forms.POINT, np.uint8)
    marked = (values != np.floor(values)).any(axis=0)
    if text.count(".") != len(values) * np.count_nonzero(marked) or np.isnan(values).any():
        return None
    found = np.full(values.shape, forms.WHOLE, np.uint8)
    found[:, marked] = forms.COMMA_OR_GROUP if has_commas else forms.POINT_OR_GROUP
    return found


def numbers(text: str, delimiter: str | None) -> tuple[Forms, Floats] | None:
    """Lines that all have the same count of bare numbers. A delimiter of None stands for spaces."""
    has_commas = delimiter != "," and "," in text
    if not text.isascii() or not text.endswith("\n") or text.isspace() or (has_commas and "." in text):
        return None
    text = text.replace(",", ".") if has_commas else text
    if (values := parsing.rows(text, delimiter)) is None or (found := _forms(text, values, has_commas)) is None:
        return None
    return _without_strays(found, values)


def _without_strays(found: Forms, values: Floats) -> tuple[Forms, Floats]:
    """numpy takes NaN and infinity for numbers."""
    if not np.abs(values).max() <= MAX_MAGNITUDE:
        found[np.isnan(values)] = forms.MISSING
        found[np.abs(values) > MAX_MAGNITUDE] = forms.TEXT
        values[~forms.are_values(found)] = np.nan
    return found, values


def stored(values: Floats) -> tuple[Forms, Floats]:
    return _without_strays(np.full(values.shape, forms.WHOLE, np.uint8), values)


def _moments(cells: Sequence[str]) -> tuple[Forms, Floats] | None:
    try:
        microseconds = np.array(cells, "datetime64[us]").astype(np.int64)
    except ValueError:
        return None
    return np.full(len(cells), forms.MOMENT, np.uint8), microseconds / 1e6


def _numbers_in(texts: Sequence[str]) -> tuple[Forms, Floats] | None:
    found = numbers("".join(["nan\n" if text in _GAPS else text + "\n" for text in texts]), ";")
    if found is None or found[0].shape != (len(texts), 1):
        return None
    found[0][[not text for text in texts]] = forms.EMPTY
    return found[0][:, 0], found[1][:, 0]


def column(cells: Sequence[Cell]) -> tuple[Forms, Floats, str] | None:
    """Cells that are all numbers with one unit or none, or all dates in the ISO form. The unit comes last."""
    types = set(map(type, cells))
    if types <= {float, int}:
        return *stored(np.array(cells, float)), ""
    if types != {str}:
        return None
    texts: Sequence[Any] = cells
    unit = read(texts[0]).tag
    if _MOMENTS.fullmatch("\n".join(texts) + "\n"):
        found = _moments(texts)
    elif unit and all(text.endswith(unit) for text in texts):
        found = _numbers_in([text.removesuffix(unit) or unit for text in texts])
    else:
        found, unit = _numbers_in(texts), ""
    return (*found, unit) if found else None
