"""The notes at the top of the canvas: what went wrong and what mends it, and what to look for in an example."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QPushButton

from bpfit.core.explain.diagnosis import Advice
from bpfit.core.settings import Settings
from bpfit.gui.threads.fitting import Fitter
from bpfit.gui.toolkit.widgets import button, describe, label, row
from bpfit.i18n import _
from bpfit.state.experiment import END, Experiment


def _close_button(act: Callable[[], None]) -> QPushButton:
    close = button("×", act, role="link")
    describe(close, _("Dismiss"))
    return close


class Note(QFrame):
    """It stays until it is dismissed, or other data or the default settings come."""

    def __init__(self, experiment: Experiment) -> None:
        super().__init__()
        self._experiment, self._origin = experiment, experiment.setup.origin
        self.setProperty("role", "note")
        self.setCursor(Qt.CursorShape.ArrowCursor)
        self.text = label(wrap=True)
        self.setLayout(row(self.text, _close_button(self.hide), spacing=12, margins=(12, 8), grow=self.text))
        experiment.changed.connect(self._follow)
        self.hide()

    def _follow(self) -> None:
        if self._experiment.setup.origin is not self._origin or self._experiment.settings == Settings.of():
            self.hide()

    def say(self, text: str) -> None:
        self._origin = self._experiment.setup.origin
        self.text.setText(text)
        self.show()


class Banner(QFrame):
    def __init__(self, experiment: Experiment, fitter: Fitter) -> None:
        super().__init__()
        self._experiment, self._fitter = experiment, fitter
        self._dismissed: Advice | None = None
        self.setProperty("role", "banner")
        self.setCursor(Qt.CursorShape.ArrowCursor)
        self.text, self.button = label(wrap=True), button("", self.remedy, role="primary")
        self.setLayout(
            row(self.text, self.button, _close_button(self._dismiss), spacing=12, margins=(12, 5), grow=self.text)
        )
        experiment.playback.shown.connect(self._refresh)
        fitter.changed.connect(self._refresh)
        self._refresh()

    @property
    def advice(self) -> Advice | None:
        frame = self._experiment.frame
        return frame.advice if frame and not self._fitter.busy else None

    def remedy(self) -> None:
        advice = self.advice
        if not advice or not self._experiment.playback.current:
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
        elif self._experiment.playback.current and not self._experiment.playing:
            self._dismissed = None
        self.setVisible(advice not in (None, self._dismissed))
