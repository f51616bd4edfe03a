"""The forms that a cell can take. They are small numbers in a fixed order, so that an array holds a whole sheet's."""

from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

Forms: TypeAlias = NDArray[np.uint8]
Mask: TypeAlias = NDArray[np.bool_]
Tags: TypeAlias = NDArray[np.object_]

EMPTY = 0
MISSING = 1  # NA

# Words
TEXT = 2
UNIT = 3  # kHz
SUMMARY = 4  # Total
REMARK = 5  # "# old run", the label of a row that is commented out

# Numbers
WHOLE = 6  # 12, or any number that was not stored as text
POINT = 7  # 1.5
COMMA = 8  # 1,5
POINT_OR_GROUP = 9  # 1.500, held as 1.5, although it may be 1500
COMMA_OR_GROUP = 10  # 1,500, likewise

# Times, held in seconds
MOMENT = 11  # 2024-03-08 10:00, since 1970
DATE = 12  # 08/03/2024 10:00, since midnight; the date is in the tag, until the column shows the order of its parts
CLOCK = 13  # 10:00:00
SHORT_CLOCK = 14  # 10:00, held as minutes and seconds, although it may be hours and minutes
DURATION = 15  # a workbook's [h]:mm


class Reading(NamedTuple):
    form: int
    value: float = np.nan
    tag: str = ""
    """What only the whole column can settle: a unit, or the parts of a date."""

    @property
    def is_value(self) -> bool:
        return self.form >= WHOLE

    @property
    def kind(self) -> int:
        """The form, but the same for all numbers."""
        return WHOLE if WHOLE <= self.form < MOMENT else self.form

    @property
    def point(self) -> float:
        """The value of a bare number with a decimal point, and NaN for anything else."""
        return self.value if self.form in (WHOLE, POINT, POINT_OR_GROUP) and not self.tag else np.nan


def are_values(forms: Forms) -> Mask:
    return forms >= WHOLE


def are_words(forms: Forms) -> Mask:
    return (forms >= TEXT) & (forms < WHOLE)


def are_times(forms: Forms) -> Mask:
    return forms >= MOMENT
