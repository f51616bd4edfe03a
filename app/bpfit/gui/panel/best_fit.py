"""The Best fit button and its tolerance."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from bpfit.core.errors import InputError
from bpfit.gui.threads.fitting import Fitter
from bpfit.gui.toolkit.widgets import Entry, button, column, describe, fix_width, label, row
from bpfit.i18n import _


class BestFitBar(QWidget):
    finished = Signal()

    def __init__(self, fitter: Fitter) -> None:
        super().__init__()
        self._fitter = fitter
        help = _("Search for the settings that predict unseen points best, and fill them in")
        self.button = button(_("Best fit"), self.toggle, help, "primary")
        self.tolerance = Entry()
        self.tolerance.setPlaceholderText(_("optional"))
        fix_width(self.tolerance, 76)
        help = _("Find the smallest network whose largest error is within this, such as 0.02 or 0.5%.")
        describe(self.tolerance, _("Tolerance"), help)
        self.tolerance.returnPressed.connect(self._start)
        self.problem = label(role="error", wrap=True)
        self.problem.hide()
        self.tolerance.textEdited.connect(self.problem.hide)
        controls = row(self.button, label(_("Tolerance"), "dim"), self.tolerance, spacing=8, grow=self.button)
        self.setLayout(column(controls, self.problem, spacing=3))
        fitter.refused.connect(self._complain)
        fitter.changed.connect(lambda: self.button.setText(_("Cancel") if fitter.busy else _("Best fit")))

    def toggle(self) -> None:
        (self._fitter.cancel if self._fitter.busy else self._start)()

    def _complain(self, problem: str) -> None:
        self.problem.setText(problem)
        self.problem.show()

    def _start(self) -> None:
        try:
            self._fitter.start(self.tolerance.text().strip())
        except InputError as error:
            self._complain(error.problem)
        else:
            self.problem.hide()
            self.finished.emit()
