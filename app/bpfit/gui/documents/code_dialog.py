"""Asks for the exported function's name and precision."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QFormLayout, QWidget

from bpfit.core.errors import InputError
from bpfit.files.code import names
from bpfit.files.formats import PRECISIONS
from bpfit.gui.toolkit.widgets import Choice, Entry, column, describe, label
from bpfit.i18n import _


class CodeDialog(QDialog):
    chosen = Signal(str, str)

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle(_("Export code"))
        self.name, self.precision, self.problem = Entry(names.DEFAULT_NAME), Choice(), label(role="error", wrap=True)
        self.precision.addItems(PRECISIONS)
        form = QFormLayout()
        for text, widget in ((_("Function name"), self.name), (_("C type"), self.precision)):
            describe(widget, text)
            form.addRow(text, widget)
        about = _("Writes C99 with a self-test, and a Python module. Where float is too coarse, double is used.")
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
        export = buttons.addButton(_("Export"), QDialogButtonBox.ButtonRole.AcceptRole)
        export.setProperty("role", "primary")
        export.setDefault(True)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        self.setLayout(
            column(label(about, "dim", wrap=True), form, self.problem, buttons, spacing=10, margins=(16, 14))
        )
        self.setMinimumWidth(380)
        self.name.selectAll()

    def accept(self) -> None:
        try:
            name = names.checked_name(self.name.text().strip())
        except InputError as error:
            self.problem.setText(error.problem)
            return
        self.problem.clear()
        super().accept()
        self.chosen.emit(name, self.precision.currentText())
