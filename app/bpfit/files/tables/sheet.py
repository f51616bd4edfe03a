"""Every cell of a file or of a workbook's sheet, with its form and its value."""

from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from bpfit.core.arrays import Floats
from bpfit.files.tables import cells, limits, plain
from bpfit.files.tables.areas import Area
from bpfit.files.tables.cells import Cell
from bpfit.files.tables.forms import Forms, Tags, are_values

Pulse: TypeAlias = Callable[[], None]
"""Called often during long work. It raises to abandon it."""
MANY_ROWS = 64
"""From here on, reading cells in bulk pays."""


@dataclass(frozen=True)
class Band:
    """Some rows that follow each other. Each band has its own width, so one long line does not widen the rest."""

    forms: Forms
    values: Floats
    tags: Tags | None = None

    @classmethod
    def of(cls, rows: Sequence[Sequence[Cell]]) -> "Band":
        lengths = np.array([len(row) for row in rows])
        shape = len(rows), int(lengths.max())
        limits.check_size(*shape)
        forms, values = np.zeros(shape, np.uint8), np.full(shape, np.nan)
        tags = np.full(shape, "", object)
        unread = np.arange(shape[1]) < lengths[:, None]
        for at in range(int(np.median(lengths)) if len(rows) >= MANY_ROWS else 0):
            if found := plain.column([row[at] if at < len(row) else "" for row in rows]):
                forms[:, at], values[:, at], tags[:, at] = found
                unread[:, at] = False
        places = zip(*(indices.tolist() for indices in np.nonzero(unread)), strict=True)
        if readings := [cells.read(rows[row][at]) for row, at in places]:
            forms[unread], values[unread], tags[unread] = zip(*readings, strict=True)
        return cls(forms, values, tags if (tags != "").any() else None)


class Source:
    """Where a sheet's cells come from. Their text is fetched from here when it is needed, which is seldom."""

    separator = ""
    """Empty unless the cells were cut from lines of text."""
    is_ascii = True
    """Whether the encoding makes no difference."""
    titles: Sequence[str] = ()
    """Names of columns that stand in no row."""
    hidden: frozenset[int] = frozenset()
    """Columns."""
    uncalculated: Sequence[tuple[int, int]] = ()
    """The cells whose formula has no stored value."""

    def bands(self) -> Iterator[Band]:
        raise NotImplementedError

    def row(self, index: int) -> Sequence[Cell]:
        raise NotImplementedError

    def line(self, index: int) -> str:
        """The row as it is written, if it is a line of text."""
        return ""


class Sheet:
    def __init__(self, source: Source, pulse: Pulse, name: str = "") -> None:
        self.source, self.name = source, name
        self._bands: list[Band] = []
        self._tops = [0]
        stored = 0
        for band in source.bands():
            self._bands.append(band)
            self._tops.append(self._tops[-1] + len(band.forms))
            stored += band.forms.size
            limits.check_size(self._tops[-1])
            limits.check_size(1, stored)
            pulse()
        self.height = self._tops[-1]
        self.width = max((band.forms.shape[1] for band in self._bands), default=0)
        self.area = Area(0, 0, self.height, self._useful_width())
        """It leaves out the ends of long lines of prose."""
        limits.check_size(self.height, self.area.width)
        self.forms: Forms = self._gather(self.area, 0, np.uint8, lambda band: band.forms)

    def _useful_width(self) -> int:
        width = 0
        for band in reversed(self._bands):
            if band.forms.shape[1] > width:
                with_values = band.forms[np.count_nonzero(are_values(band.forms), axis=1) >= 2]
                width = max(width, int(np.flatnonzero(with_values.any(axis=0)).max(initial=-1)) + 1)
        return max(width, int(np.median([band.forms.shape[1] for band in self._bands] or [0])))

    def _within(self, area: Area) -> Iterable[tuple[int, Band]]:
        numbers = range(bisect_right(self._tops, area.top) - 1, bisect_right(self._tops, area.bottom - 1))
        return [(self._tops[number], self._bands[number]) for number in numbers if 0 <= number < len(self._bands)]

    def _gather(
        self, area: Area, blank: object, dtype: type, part: Callable[[Band], NDArray[Any] | None]
    ) -> NDArray[Any]:
        """In Fortran order, since most work goes down columns."""
        gathered: NDArray[Any] = np.empty((area.height, area.width), dtype, order="F")
        for top, band in self._within(area):
            rows = slice(max(area.top - top, 0), area.bottom - top)
            target = gathered[max(top - area.top, 0) : top + len(band.forms) - area.top]
            filled = 0
            if (whole := part(band)) is not None:
                piece = whole[rows, area.left : area.right]
                filled = piece.shape[1]
                target[:, :filled] = piece
            target[:, filled:] = blank
        return gathered

    def values(self, area: Area) -> Floats:
        return self._gather(area, np.nan, float, lambda band: band.values)

    def tags(self, area: Area) -> Tags | None:
        """None if the area has none."""
        parts = (
            band.tags[max(area.top - top, 0) : area.bottom - top, area.left : area.right]
            for top, band in self._within(area)
            if band.tags is not None
        )
        if not any((part != "").any() for part in parts):
            return None
        return self._gather(area, "", object, lambda band: band.tags)

    def texts(self, row: int, left: int = 0, right: int | None = None) -> list[str]:
        return [cells.shown(cell) for cell in self.source.row(row)[left:right]]

    def text(self, row: int, column: int) -> str:
        found = self.source.row(row) if 0 <= row < self.height else ()
        return cells.shown(found[column]) if 0 <= column < len(found) else ""
