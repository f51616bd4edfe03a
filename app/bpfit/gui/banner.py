"""The note over the canvas that says what went wrong, with a button that mends it."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QWidget

from bpfit.core.diagnosis import Advice
from bpfit.gui.experiment import END, Experiment
from bpfit.gui.fitting import Fitter
from bpfit.gui.widgets import button, column, describe, label, row
from bpfit.i18n import _


class Banner(QFrame):
    def __init__(self, canvas: QWidget, experiment: Experiment, fitter: Fitter) -> None:
        super().__init__()
        self._experiment, self._fitter = experiment, fitter
        self._dismissed: Advice | None = None
        self.setProperty("role", "banner")
        self.setCursor(Qt.CursorShape.ArrowCursor)
        self.text, self.button = label(wrap=True), button("", self.remedy, role="primary")
        close = button("×", self._dismiss, role="link")
        describe(close, _("Dismiss"))
        self.setLayout(row(self.text, self.button, close, spacing=12, margins=(12, 8), grow=self.text))
        canvas.setLayout(column(self, None, margins=(60, 34), grow=None))
        experiment.shown.connect(self._refresh)
        fitter.changed.connect(self._refresh)
        self._refresh()

    @property
    def advice(self) -> Advice | None:
        frame = self._experiment.frame
        return frame.advice if frame and not self._fitter.busy else None

    def remedy(self) -> None:
        if not (advice := self.advice) or not self._experiment.current:
            return
        if advice.changes:
            self._experiment.change(**advice.changes)
            self._experiment.seek(END)
        else:
            self._fitter.start()

    def _dismiss(self) -> None:
        self._dismissed = self.advice
        self._refresh()

    def _refresh(self) -> None:
        advice = self.advice
        if advice:
            self.text.setText(advice.text)
            self.button.setText(advice.remedy)
            describe(self.button, advice.remedy)
        elif self._experiment.current and not self._experiment.playing:
            self._dismissed = None
        self.setVisible(advice not in (None, self._dismissed))
