"""The preview's controls for where the data is, and for how its cells are written."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QLineEdit, QPushButton, QSizePolicy, QWidget

from bpfit.files.tables import hints
from bpfit.gui.documents.attempt import Attempt
from bpfit.gui.toolkit.widgets import Choice, button, describe, label, row
from bpfit.i18n import _

_ENCODINGS = ("utf-8", "gbk", "big5", "shift_jis", "euc-kr", "cp1252", "cp1250", "cp1251", "utf-16")
_MOST_TABLES = 200


class Picker(QWidget):
    """A list with a caption. It is hidden while there is nothing to choose."""

    answered = Signal(str, object)
    """With the option's name and its value."""

    def __init__(self, option: str, caption: str, characters: int = 12) -> None:
        super().__init__()
        self.list = Choice()
        describe(self.list, caption)
        self.list.setPlaceholderText(_("Choose…"))
        self.list.setMinimumContentsLength(characters)
        self.list.activated.connect(lambda: self.answered.emit(option, self.list.currentData()))
        self.setLayout(row(label(caption, "dim"), self.list, grow=self.list))

    def offer(self, choices: dict[str, str], chosen: str | None) -> None:
        self.list.clear()
        for value, title in choices.items():
            self.list.addItem(title, value)
        self.list.setCurrentIndex(self.list.findData(chosen or ""))
        self.setVisible(len(choices) > 1)


def style_pickers() -> dict[str, Picker]:
    captions = {"decimal": _("Numbers"), "dates": _("Dates"), "times": _("Times"), "encoding": _("Encoding")}
    return {option: Picker(option, caption) for option, caption in captions.items()}


def offer_styles(pickers: dict[str, Picker], attempt: Attempt) -> None:
    """A list appears once its question is answered, so that the answer can be changed."""
    for option, picker in pickers.items():
        chosen = getattr(attempt.choices.hints, option)
        if option != "encoding":
            picker.offer(hints.titled(hints.CHOICES[option]) if chosen else {}, chosen)
        elif attempt.book and attempt.book.is_file and attempt.survey:
            matters = chosen or not attempt.survey.sheet.source.is_ascii
            picker.offer({"": _("Detected")} | {name: name for name in _ENCODINGS if matters}, chosen)


class _CellsEntry(QLineEdit):
    def keyPressEvent(self, event: QKeyEvent) -> None:
        super().keyPressEvent(event)
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            event.accept()  # or the dialog would close with the cells that it had before


class SheetBar(QWidget):
    answered = Signal(str, object)

    def __init__(self) -> None:
        super().__init__()
        self.sheet, self.table = Picker("sheet", _("Sheet")), Picker("table", _("Table"))
        for picker in (self.sheet, self.table):
            picker.answered.connect(self.answered)
        self.cells, self._has_cells = _CellsEntry(clearButtonEnabled=True), False
        describe(self.cells, _("Cells"), _("The cells to read, such as B4:G5. You can also drag over them."))
        self.cells.setFixedWidth(self.fontMetrics().horizontalAdvance("AA100:AA1000000") + 30)
        self.cells.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
        self.cells.editingFinished.connect(self._report_cells)
        self.cells.textEdited.connect(lambda text: None if text else self._report_cells())
        helps = {
            hints.COLUMNS: _("Each quantity runs down a column"),
            hints.ROWS: _("Each quantity runs along a row"),
            hints.GRID: _("One input runs down the left edge, another along the top, and y fills the rest"),
        }
        self.layouts = {layout: self._layout_button(layout, help) for layout, help in helps.items()}
        where = row(label(_("Cells"), "dim"), self.cells)
        how = row(label(_("Data in"), "dim"), *self.layouts.values())
        self.setLayout(row(self.sheet, self.table, where, how, None, spacing=16))

    def _layout_button(self, layout: str, help: str) -> QPushButton:
        widget = button(_(hints.TITLES[layout]), lambda: self.answered.emit("layout", layout), help)
        widget.setCheckable(True)
        widget.setAutoDefault(False)
        return widget

    def _report_cells(self) -> None:
        if self.cells.isModified() or (not self.cells.text() and self._has_cells):
            self.cells.setModified(False)
            self.answered.emit("cells", self.cells.text().strip())

    def show_attempt(self, attempt: Attempt) -> None:
        given, survey = attempt.choices.hints, attempt.survey
        sheets = attempt.book.sheets if attempt.book else ()
        self.sheet.offer({name: name for name in sheets}, survey.sheet.name if survey else given.sheet)
        blocks = survey.tables[:_MOST_TABLES] if survey else []
        tables = {str(number): f"{number} · {block.area}" for number, block in enumerate(blocks, 1)}
        self.table.offer(tables | hints.titled([hints.ALL] if len(tables) > 1 else []), given.table)
        self._has_cells = given.cells is not None
        self.cells.setText(given.cells or "")
        self.cells.setPlaceholderText(str(attempt.areas[0]) if len(attempt.areas) == 1 else "")
        layout = attempt.table.layout if attempt.table else given.layout
        for each, widget in self.layouts.items():
            widget.setChecked(each == layout)
