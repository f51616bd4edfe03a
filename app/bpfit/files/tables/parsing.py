"""Turns lines of bare numbers into an array, faster than numpy.loadtxt does when it is given them line by line."""

from contextlib import suppress

import numpy as np
from numpy.typing import NDArray

from bpfit.core.arrays import Floats

_LONGEST_SHORT = 16
"""Characters. Longer numbers seldom have digits that a float holds exactly."""
_LARGEST_EXACT = 2**53
_POWERS_OF_TEN = np.array([float(10**power) for power in range(23)])
"""All that are exact."""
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
    kinds = codes[marks]
    mark_is_point = kinds == ord(".")
    if (mark_is_point[1:] & mark_is_point[:-1]).any():
        return None
    if mark_is_point[::2].all():  # every cell has a point
        ends, decimals = kinds[1::2], marks[1::2] - marks[::2] - 1
    else:
        at = np.flatnonzero(~mark_is_point)
        ends, decimals = kinds[at], (marks[at] - marks[at - 1] - 1) * mark_is_point[at - 1]
    digits = content[:-1].translate(bytes.maketrans(delimiter.encode() + b"\n", b",,"), b".")
    integers = np.fromstring(digits, np.int64, sep=",")  # those that overflow become the largest there is
    if max(int(integers.max()), -int(integers.min())) > _LARGEST_EXACT or decimals.max() >= len(_POWERS_OF_TEN):
        return None
    return _in_rows(integers / _POWERS_OF_TEN[decimals], ends)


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
