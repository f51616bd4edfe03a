"""A rectangle of a sheet, seen upright or turned. Turning it lets rows be read by the code that reads columns."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from bpfit.core.arrays import Floats, Indices
from bpfit.files.tables.areas import Area
from bpfit.files.tables.forms import EMPTY, MISSING, Forms, Mask, Tags, are_values
from bpfit.files.tables.sheet import Sheet


@dataclass(frozen=True, eq=False)
class Patch:
    """Its rows and columns count from its own corner. Negative ones reach the cells before it."""

    sheet: Sheet
    area: Area
    """On the sheet, whether turned or not."""
    turned: bool = False

    @property
    def top(self) -> int:
        """How many rows the sheet has above it."""
        return self.area.left if self.turned else self.area.top

    @property
    def left(self) -> int:
        return self.area.top if self.turned else self.area.left

    @property
    def forms(self) -> Forms:
        forms = self.sheet.forms[self.area.slices]
        return forms.T if self.turned else forms

    @cached_property
    def values(self) -> Floats:
        values = self.sheet.values(self.area)
        return values.T if self.turned else values

    @cached_property
    def tags(self) -> Tags | None:
        tags = self.sheet.tags(self.area)
        return tags.T if self.turned and tags is not None else tags

    @property
    def height(self) -> int:
        return len(self.forms)

    @property
    def width(self) -> int:
        return int(self.forms.shape[1])

    def part(self, top: int, bottom: int, left: int = 0, right: int | None = None) -> "Patch":
        rows = max(self.top + top, 0), self.top + bottom
        columns = max(self.left + left, 0), self.left + (self.width if right is None else right)
        down, across = (columns, rows) if self.turned else (rows, columns)
        return Patch(self.sheet, Area(down[0], across[0], down[1], across[1]), self.turned)

    def texts(self, row: int) -> list[str]:
        area = self.part(row, row + 1).area
        if self.turned:
            return [self.sheet.text(index, area.left) for index in range(area.top, area.bottom)]
        texts = self.sheet.texts(area.top, area.left, area.right)
        return texts + [""] * (self.width - len(texts))

    def text(self, row: int, column: int) -> str:
        place = self.top + row, self.left + column
        return self.sheet.text(*(place[::-1] if self.turned else place))

    def line(self, row: int) -> str:
        """The row as it is written, if it is a line of text."""
        return "" if self.turned else self.sheet.source.line(self.top + row)


def count_in_rows(mask: Mask) -> Indices:
    return np.asarray(mask.sum(axis=1, dtype=np.int32))


def core_columns(forms: Forms) -> Indices:
    """Those that have a value in a typical row. There are at least two, if any row has two values."""
    values = are_values(forms)
    if values.all():
        return np.arange(forms.shape[1])
    several = count_in_rows(values) >= 2
    counts = np.count_nonzero(values & several[:, None], axis=0)
    second_most = np.sort(counts)[-2:].min(initial=len(forms))
    return np.flatnonzero((2 * counts > np.count_nonzero(several)) | (counts >= max(second_most, 1)))


def led_by_values(forms: Forms, core: Indices) -> Mask:
    """The rows whose first cell among the core's, gaps apart, is a value. Headers and notes start with words."""
    leading = forms[:, core[0]].copy()
    gaps = np.flatnonzero(leading <= MISSING)
    rest = forms[np.ix_(gaps, core)]
    leading[gaps] = rest[np.arange(len(gaps)), (rest > MISSING).argmax(axis=1)]
    return are_values(leading)


def row_lengths(forms: Forms) -> Indices:
    filled = forms != EMPTY
    if filled[:, -1].all():
        return np.broadcast_to(np.intp(forms.shape[1]), len(forms))
    return np.asarray((forms.shape[1] - filled[:, ::-1].argmax(axis=1)) * filled.any(axis=1))
