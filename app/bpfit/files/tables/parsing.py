"""Turns lines of bare numbers into an array, faster than numpy.loadtxt does when it is given them line by line."""

from contextlib import suppress

import numpy as np
from numpy.typing import NDArray

from bpfit.core.arrays import Floats

_LONGEST_SHORT = 16
"""Characters. With its point, such a number has at most 15 digits, and a float holds any integer of that many."""
_POWERS_OF_TEN = np.array([float(10**power) for power in range(_LONGEST_SHORT)])
_NEWLINE = ord("\n")


def _short_decimals(content: bytes, delimiter: str) -> Floats | None:
    """Numbers such as -12.345, by Clinger's method: 12345 and 1000 are exact, so their quotient is rounded rightly.

    Integers take a third of the time to parse. None if any cell is of another kind, or the lines are uneven.
    """
    codes = np.frombuffer(content, np.uint8)
    is_digit, is_point, is_minus = codes - ord("0") < 10, codes == ord("."), codes == ord("-")
    is_end = (codes == _NEWLINE) | (codes == ord(delimiter))
    if not (is_digit | is_point | is_minus | is_end).all() or is_end[0]:
        return None
    if (is_minus[1:] & ~is_end[:-1]).any() or (is_end[1:] & ~is_digit[:-1]).any():
        return None
    marks = np.flatnonzero(is_point | is_end)
    mark_is_point = is_point[marks]
    ends = np.flatnonzero(~mark_is_point)
    cell_ends = marks[ends]
    if (mark_is_point[1:] & mark_is_point[:-1]).any() or np.diff(cell_ends, prepend=-1).max() > _LONGEST_SHORT + 1:
        return None
    decimals = (cell_ends - marks[ends - 1] - 1) * mark_is_point[ends - 1]
    digits = content[:-1].translate(bytes.maketrans(delimiter.encode() + b"\n", b",,"), b".")
    return _in_rows(np.fromstring(digits, np.int64, sep=",") / _POWERS_OF_TEN[decimals], codes[cell_ends])


def _any_decimals(content: bytes, delimiter: str) -> Floats | None:
    """numpy takes a quarter less time over one long line than over many short ones."""
    codes = np.frombuffer(content, np.uint8)
    ends = codes[np.flatnonzero((codes == _NEWLINE) | (codes == ord(delimiter)))]
    with suppress(ValueError):
        line = content[:-1].decode().replace("\n", delimiter)
        return _in_rows(np.loadtxt([line], delimiter=delimiter, comments=None, ndmin=1), ends)
    return None


def _in_rows(values: Floats, ends: NDArray[np.uint8]) -> Floats | None:
    """`ends` has the character after each value. None unless all lines have equally many."""
    width, left_over = divmod(len(ends), np.count_nonzero(ends == _NEWLINE))
    is_even = not left_over and len(values) == len(ends) and (ends[width - 1 :: width] == _NEWLINE).all()
    return values.reshape(-1, width) if is_even else None


def _aligned(text: str) -> Floats | None:
    lines = text.splitlines()
    with suppress(ValueError):
        values = np.loadtxt(lines, comments=None, ndmin=2)
        return values if len(values) == len(lines) else None
    return None


def rows(text: str, delimiter: str | None) -> Floats | None:
    """Of ASCII lines that each end with a line break, and are not all blank. A delimiter of None stands for spaces."""
    content, between = text.encode(), delimiter or " "
    if b"\r" in content:
        codes = np.frombuffer(content, np.uint8)
        if ((codes[:-1] == ord("\r")) & (codes[1:] != _NEWLINE)).any():  # alone, it is a line break too
            return None
        content = content.translate(None, b"\r")
    first_cells = text[: text.find("\n")].split(between)
    if max(map(len, first_cells)) <= _LONGEST_SHORT and (values := _short_decimals(content, between)) is not None:
        return values
    return _any_decimals(content, between) if delimiter else _aligned(text)
