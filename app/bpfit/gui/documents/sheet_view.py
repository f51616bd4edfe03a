"""A sheet's cells as a spreadsheet shows them, coloured by their role. Dragging over cells chooses them."""

from functools import lru_cache, partial
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QAbstractTableModel, QItemSelectionModel, QModelIndex, QPersistentModelIndex, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent
from PySide6.QtWidgets import QHeaderView, QTableView

from bpfit.files.tables.areas import Area, letters
from bpfit.files.tables.forms import WHOLE
from bpfit.files.tables.sheet import Sheet
from bpfit.gui.documents.attempt import INSIDE, OUTSIDE, X, Y
from bpfit.gui.toolkit import theme
from bpfit.gui.toolkit.widgets import tooltip
from bpfit.i18n import _

Index: TypeAlias = QModelIndex | QPersistentModelIndex
Role = Qt.ItemDataRole
COLOURS = {X: theme.POSITIVE, Y: theme.ACCENT}

_TINT = 44
"""Of 255."""
_LONGEST_TEXT = 200
_ROWS_MEASURED, _COLUMNS_MEASURED = 20, 40
_NARROWEST, _WIDEST, _PADDING = 48, 190, 18
_ROWS_WITH_TITLES = 200
_HEADER_ROWS = 3
_FEWEST_COLUMNS = 7
"""Some may be empty ones, into which titles and comments run on."""


def _texts(sheet: Sheet, row: int) -> list[str]:
    """A comment has no cells, and is shown whole. A title that was merged across cells is shown once."""
    texts = sheet.texts(row) or [sheet.source.line(row).strip(" \t,;")]
    is_title = not sheet.source.separator and len(set(texts)) == 1 and not (sheet.forms[row] >= WHOLE).any()
    return texts[:1] if is_title else texts


class _Model(QAbstractTableModel):
    def __init__(self, sheet: Sheet) -> None:
        super().__init__()
        self.sheet, self.roles = sheet, np.zeros((0, 0), np.uint8)
        self.texts = lru_cache(maxsize=64)(partial(_texts, sheet))

    def rowCount(self, parent: Index | None = None) -> int:
        return self.sheet.height

    def columnCount(self, parent: Index | None = None) -> int:
        return max(self.sheet.width, _FEWEST_COLUMNS)

    def text(self, row: int, column: int) -> str:
        texts = self.texts(row)
        return texts[column][:_LONGEST_TEXT] if column < len(texts) else ""

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        if role != Role.DisplayRole:
            return None
        if orientation == Qt.Orientation.Vertical:
            return str(section + 1)
        source = self.sheet.source
        title = _("hidden") if section in source.hidden else "".join(source.titles[section : section + 1])
        return f"{letters(section)} · {title}" if title else letters(section)

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        row, column = index.row(), index.column()
        if role == Role.DisplayRole:
            return self.text(row, column)
        if role == Role.ToolTipRole:
            return tooltip(text) if len(text := self.text(row, column)) > _WIDEST // 10 else None
        is_inside = row < len(self.roles) and column < self.roles.shape[1]
        use = int(self.roles[row, column]) if is_inside else OUTSIDE
        if role == Role.ForegroundRole:
            return QColor(COLOURS.get(use, theme.TEXT if use == INSIDE else theme.DIM))
        if role == Role.BackgroundRole and use != OUTSIDE:
            colour = QColor(COLOURS.get(use, theme.DISABLED))
            colour.setAlpha(_TINT)
            return colour
        if role == Role.TextAlignmentRole:
            # Headers line up with their numbers.
            below = self.sheet.forms[row : row + _HEADER_ROWS, column : column + 1]
            is_value = len(self.texts(row)) > 1 and (below >= WHOLE).any()
            return Qt.AlignmentFlag.AlignVCenter | (
                Qt.AlignmentFlag.AlignRight if is_value else Qt.AlignmentFlag.AlignLeft
            )
        return None


class SheetView(QTableView):
    dragged = Signal(object)
    """With the Area that the mouse, or Shift and the arrows, went over. A click gives one cell."""

    def __init__(self) -> None:
        super().__init__()
        self._model: _Model | None = None
        self._shown: list[Area] = []
        self.setAccessibleName(_("The sheet"))
        self.setSelectionMode(QTableView.SelectionMode.ContiguousSelection)
        self.setEditTriggers(QTableView.EditTrigger.NoEditTriggers)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.setTabKeyNavigation(False)
        self.setCornerButtonEnabled(False)
        self.setWordWrap(False)
        for header in (self.horizontalHeader(), self.verticalHeader()):
            header.setHighlightSections(False)
            header.setSectionsClickable(False)
        self.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 6)
        self.verticalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self.horizontalHeader().setDefaultSectionSize(_NARROWEST + _PADDING)

    def show_sheet(self, sheet: Sheet, roles: NDArray[np.uint8], areas: list[Area]) -> None:
        if not self._model or self._model.sheet is not sheet:
            self._model = model = _Model(sheet)
            self.setModel(model)
            # A header that follows the selection asks about every cell of a column, which takes seconds in a long one.
            for header in (self.horizontalHeader(), self.verticalHeader()):
                header.setSelectionModel(QItemSelectionModel(model, model))
            self._shown = []
            self._fit_columns(model, areas[0] if areas else sheet.area)
            self._let_titles_run_on(model)
            self.horizontalHeader().setStretchLastSection(sheet.width < _FEWEST_COLUMNS)
        self._model.roles = roles
        self.viewport().update()
        if areas and not any(old.overlap(areas[0]) and len(self._shown) == 1 for old in self._shown):
            self._bring_into_sight(self._model, areas[0])
        self._shown = areas

    def _fit_columns(self, model: _Model, area: Area) -> None:
        rows = range(max(area.top - _HEADER_ROWS, 0), min(area.top + _ROWS_MEASURED, area.bottom))
        rows_of_cells = [row for row in rows if len(model.texts(row)) > 1]
        for column in range(min(model.columnCount(), _COLUMNS_MEASURED)):
            texts = [
                model.headerData(column, Qt.Orientation.Horizontal),
                *(model.text(row, column) for row in rows_of_cells),
            ]
            widest = max(map(self.fontMetrics().horizontalAdvance, texts))
            self.setColumnWidth(column, min(max(widest, _NARROWEST), _WIDEST) + _PADDING)

    def _let_titles_run_on(self, model: _Model) -> None:
        self.clearSpans()
        for row in range(min(model.rowCount(), _ROWS_WITH_TITLES)):
            texts = model.texts(row)
            if (
                len(texts) == 1
                and self.fontMetrics().horizontalAdvance(model.text(row, 0)) > self.columnWidth(0) - _PADDING
            ):
                self.setSpan(row, 0, 1, min(model.columnCount(), _COLUMNS_MEASURED))

    def _bring_into_sight(self, model: _Model, area: Area) -> None:
        first_row, first_column = max(self.rowAt(0), 0), max(self.columnAt(0), 0)
        rows_in_sight = self.viewport().height() // self.verticalHeader().defaultSectionSize()
        if not first_row <= area.top < first_row + rows_in_sight - _HEADER_ROWS:
            self.scrollTo(
                model.index(max(area.top - _HEADER_ROWS, 0), first_column), QTableView.ScrollHint.PositionAtTop
            )
        self.scrollTo(model.index(area.top, area.left))

    def _report(self) -> None:
        if self._model and (selection := self.selectionModel().selection()).count():
            ranges = [selection.at(number) for number in range(selection.count())]
            area = Area.around(Area(each.top(), each.left(), each.bottom() + 1, each.right() + 1) for each in ranges)
            self.clearSelection()
            self.dragged.emit(area)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        super().mouseReleaseEvent(event)
        self._report()

    def keyReleaseEvent(self, event: QKeyEvent) -> None:
        super().keyReleaseEvent(event)
        if event.key() in (Qt.Key.Key_Shift, Qt.Key.Key_Control):
            self._report()
