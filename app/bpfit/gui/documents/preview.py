"""The dialog that shows a table, for choosing its sheet and columns and settling what is ambiguous."""

from dataclasses import replace

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QTableWidget, QTableWidgetItem, QWidget

from bpfit.core.data import Data
from bpfit.core.errors import AmbiguityError, InputError
from bpfit.core.options import as_text
from bpfit.files.tables import selection
from bpfit.files.tables.reader import Hints
from bpfit.files.tables.table import Table
from bpfit.gui.toolkit import theme
from bpfit.gui.toolkit.widgets import Choice, boxed, column, describe, label, row
from bpfit.i18n import _

_MOST_COLUMNS = 60


def _picker(name: str) -> tuple[Choice, QWidget]:
    choice = Choice()
    describe(choice, name)
    return choice, boxed(row(label(name, "dim"), choice, grow=choice))


class Preview(QDialog):
    answered = Signal(Hints)
    """The table should be read again with these hints."""
    chosen = Signal(Data, Hints)

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle(_("Choose the data"))
        self._table: Table | None = None
        self._data: Data | None = None
        self._picked: tuple[int, ...] = ()
        self._hints, self._option = Hints(), ""
        self.question, self.notes = label(wrap=True), label(role="dim", wrap=True)
        self.answer, self._answer_row = _picker(_("Read it as"))
        self.sheet, self._sheet_row = _picker(_("Sheet"))
        (self.x_column, x_row), (self.y_column, y_row) = _picker("x"), _picker("y")
        self._axes = boxed(row(x_row, y_row, spacing=16))
        self.grid = QTableWidget()
        self.grid.setAccessibleName(_("The table's first rows"))
        self.grid.setEditTriggers(QTableWidget.EditTrigger.NoEditTriggers)
        self.grid.setSelectionMode(QTableWidget.SelectionMode.NoSelection)
        self.grid.setTabKeyNavigation(False)
        self.grid.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 6)
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
        self.use = buttons.addButton(_("Fit these columns"), QDialogButtonBox.ButtonRole.AcceptRole)
        self.use.setProperty("role", "primary")
        self.use.setDefault(True)
        buttons.accepted.connect(self._accept)
        buttons.rejected.connect(self.reject)
        parts = self.question, self._answer_row, self._sheet_row, self._axes, self.grid, self.notes, buttons
        self.setLayout(column(*parts, spacing=10, margins=(16, 14), grow=self.grid))
        for hidden in (self.question, self._answer_row, self._sheet_row):
            hidden.hide()
        self.answer.activated.connect(lambda: self._reread(**{self._option: self.answer.currentData()}))
        self.sheet.textActivated.connect(lambda name: self._reread(sheet=name, table=None))
        self.x_column.activated.connect(self._pick)
        self.y_column.activated.connect(self._pick)
        self.resize(720, 520)

    def _reread(self, **answers: str | None) -> None:
        self.use.setEnabled(False)
        self.answered.emit(replace(self._hints, **answers))

    def show_outcome(self, outcome: Table | InputError, hints: Hints) -> None:
        self._hints, self._table = hints, outcome if isinstance(outcome, Table) else None
        self._axes.setEnabled(bool(self._table))
        self.use.setEnabled(False)
        self.grid.clear()
        self.grid.setRowCount(0)
        self.grid.setColumnCount(0)
        self.notes.clear()
        if isinstance(outcome, Table):
            self._show_table(outcome)
        elif isinstance(outcome, AmbiguityError):
            self._ask(outcome)
        else:
            self.notes.setText(str(outcome))

    def _ask(self, doubt: AmbiguityError) -> None:
        self._option = doubt.option
        self.question.setText(doubt.question)
        self.answer.clear()
        self.answer.setPlaceholderText(_("Choose…"))
        for value, text in doubt.choices.items():
            self.answer.addItem(text, value)
        self.question.show()
        self._answer_row.show()
        self.answer.setFocus()

    def _show_table(self, table: Table) -> None:
        self.sheet.clear()
        self.sheet.addItems(table.sheets)
        self.sheet.setCurrentText(table.sheet)
        self._sheet_row.setVisible(len(table.sheets) > 1)
        labels = [selection.label(table, at) for at in range(len(table.columns))]
        self.grid.setColumnCount(min(len(labels), _MOST_COLUMNS))
        self.grid.setRowCount(len(table.preview))
        self.grid.setHorizontalHeaderLabels(labels[:_MOST_COLUMNS])
        self.grid.setVerticalHeaderLabels([str(line + 1) for line in table.lines[: len(table.preview)]])
        for place, cells in enumerate(table.preview):
            for at, cell in enumerate(cells[: self.grid.columnCount()]):
                item = QTableWidgetItem(as_text(cell)[:40])
                item.setTextAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
                self.grid.setItem(place, at, item)
        self.grid.resizeColumnsToContents()
        for picker, (default,) in zip((self.x_column, self.y_column), selection.default_columns(table), strict=True):
            picker.clear()
            for at, each in enumerate(table.columns):
                if each.numeric:
                    picker.addItem(labels[at], at)
            picker.setCurrentIndex(picker.findData(default))
        self._pick()

    def _pick(self) -> None:
        if not self._table:
            return
        picked: tuple[int, ...] = self.x_column.currentData(), self.y_column.currentData()
        if picked[0] == picked[1]:  # choosing the other axis's column swaps the two
            picked = self._picked[::-1]
            for picker, at in zip((self.x_column, self.y_column), picked, strict=True):
                picker.setCurrentIndex(picker.findData(at))
        self._picked = picked
        for place in range(self.grid.rowCount()):
            for at in range(self.grid.columnCount()):
                if item := self.grid.item(place, at):
                    item.setForeground(QColor(theme.ACCENT if at in picked else theme.DIM))
        try:
            self._data = selection.to_data(self._table, picked[:1], picked[1:])
            self._data.check_trainable()
            self.notes.setText(" ".join([_("{count:,} points").format(count=len(self._data)) + ".", *self._data.notes]))
        except InputError as error:
            self._data = None
            self.notes.setText(str(error))
        self.use.setEnabled(self._data is not None)

    def _accept(self) -> None:
        self.accept()
        self.chosen.emit(self._data, self._hints)
