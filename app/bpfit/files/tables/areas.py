"""Rectangles of cells, and their names as in a spreadsheet."""

import re
from collections.abc import Iterable
from string import ascii_uppercase
from typing import NamedTuple

from bpfit.core.options import OptionError, refusal

_CORNER = re.compile(r"\$?([A-Z]{1,5})?\$?([1-9]\d{0,8})?", re.ASCII)
_FAR = 10**9
"""Past the end of any sheet."""


def letters(column: int) -> str:
    """A for 0, and AA for 26."""
    rest, last = divmod(column, len(ascii_uppercase))
    return (letters(rest - 1) if rest else "") + ascii_uppercase[last]


def column_number(name: str) -> int:
    number = 0
    for letter in name:
        number = number * len(ascii_uppercase) + ascii_uppercase.index(letter) + 1
    return number - 1


def cell_name(row: int, column: int) -> str:
    return f"{letters(column)}{row + 1}"


class Area(NamedTuple):
    """Counted from 0. The bottom and the right are just outside it."""

    top: int
    left: int
    bottom: int
    right: int

    @classmethod
    def parse(cls, text: str) -> "Area":
        """From B4:G5, or with ends left open, as in B4:C, B:C and 4:9."""
        corners = [_CORNER.fullmatch(part.strip()) for part in text.upper().split(":")]
        found = [corner.groups() for corner in corners if corner and any(corner.groups())]
        if not len(found) == len(corners) == 2:
            raise OptionError("cells", str(refusal("B4:G5", text)))
        (first_column, first_row), (last_column, last_row) = found
        top, bottom = sorted([int(first_row or 1), int(last_row or _FAR)])
        left, right = sorted([column_number(first_column or "A"), column_number(last_column) if last_column else _FAR])
        return cls(top - 1, left, bottom, right + 1)

    @classmethod
    def around(cls, areas: Iterable["Area"]) -> "Area":
        tops, lefts, bottoms, rights = zip(*areas, strict=True)
        return cls(min(tops), min(lefts), max(bottoms), max(rights))

    def __str__(self) -> str:
        return f"{cell_name(self.top, self.left)}:{cell_name(self.bottom - 1, self.right - 1)}"

    @property
    def height(self) -> int:
        return self.bottom - self.top

    @property
    def width(self) -> int:
        return self.right - self.left

    @property
    def slices(self) -> tuple[slice, slice]:
        return slice(self.top, self.bottom), slice(self.left, self.right)

    def overlap(self, other: "Area") -> "Area | None":
        top, left = max(self.top, other.top), max(self.left, other.left)
        bottom, right = min(self.bottom, other.bottom), min(self.right, other.right)
        return Area(top, left, bottom, right) if top < bottom and left < right else None
