"""The banner at the top of the canvas: what went wrong, and what mends it."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame

from bpfit.core.branches import FALLING, RISING, differing_branches
from bpfit.core.explain.diagnosis import Advice
from bpfit.core.explain.outliers import name_outliers
from bpfit.gui.threads.fitting import Fitter
from bpfit.gui.toolkit.widgets import button, close_button, describe, label, row
from bpfit.i18n import _
from bpfit.state.experiment import END, Experiment
from bpfit.state.messages import Frame


class Banner(QFrame):
    """What is wrong with the fit, what Best fit cannot vouch for, and which rows are left out."""

    def __init__(self, experiment: Experiment, fitter: Fitter) -> None:
        super().__init__()
        self._experiment, self._fitter = experiment, fitter
        self._dismissed = ""
        self._dismissed_elsewhere = False
        self.setProperty("role", "banner")
        self.setCursor(Qt.CursorShape.ArrowCursor)
        self.text, self.button = label(wrap=True), button("", self.remedy, role="primary")
        self.keep = button("", fitter.keep_outliers)
        self.branches = {
            RISING: button(
                _("Fit the way up"), partial(fitter.fit_branch, RISING), _("Leave out the points at which x falls")
            ),
            FALLING: button(
                _("Fit the way down"), partial(fitter.fit_branch, FALLING), _("Leave out the points at which x rises")
            ),
        }
        parts = self.text, *self.branches.values(), self.keep, self.button, close_button(self._dismiss)
        self.setLayout(row(*parts, spacing=12, margins=(12, 5), grow=self.text))
        experiment.playback.shown.connect(self._refresh)
        fitter.changed.connect(self._refresh)
        self._refresh()

    def continue_from(self, other: "Banner") -> None:
        """What was dismissed in another window stays so, whatever its words are here."""
        self._dismissed_elsewhere = bool(other._dismissed) and other.isHidden()

    @property
    def _frame(self) -> Frame | None:
        return None if self._fitter.busy else self._experiment.frame

    @property
    def advice(self) -> Advice | None:
        frame, choice = self._frame, self._fitter.choice
        advice = frame.advice if frame else None
        return choice.finding(advice) if choice else advice

    def remedy(self) -> None:
        advice = self.advice
        if not advice or not advice.remedy or not self._experiment.playback.current:
            return
        if advice.changes:
            self._experiment.change(**advice.changes)
            self._experiment.seek(END)
        else:
            self._fitter.start()

    def _dismiss(self) -> None:
        self._dismissed = self.text.text()
        self._refresh()

    def _offer_to_keep(self, count: int) -> None:
        if count == 1:
            text, help = _("Keep it"), _("Fit the outlier like any other point")
        else:
            text, help = _("Keep them"), _("Fit the outliers like any other points")
        self.keep.setText(text)
        describe(self.keep, text, help)
        self.keep.setVisible(bool(count))

    def _refresh(self) -> None:
        frame, advice, choice = self._frame, self.advice, self._fitter.choice
        texts = [advice.text] if advice else []
        if frame and choice:
            texts += choice.caveats() if choice.met else [choice.describe()]
        found = differing_branches(choice.fit.data) if frame and choice else None
        fitted = found.fitted(self._experiment.data) if found else []
        if len(fitted) == 1:
            texts.append(_("Only the way up is fitted.") if fitted == [RISING] else _("Only the way down is fitted."))
        if outliers := frame and name_outliers(frame.fit, most=3):
            texts.append(outliers)
        if text := " ".join(texts):
            self.text.setText(text)
            self._offer_to_keep(len(frame.fit.outliers) if frame else 0)
            for name, offer in self.branches.items():
                offer.setVisible(bool(fitted) and fitted != [name])
            self.button.setVisible(bool(advice and advice.remedy))
        elif self._experiment.playback.current and not self._experiment.playing:
            self._dismissed = ""
        if advice:
            self.button.setText(advice.remedy)
            describe(self.button, advice.remedy)
        if self._dismissed_elsewhere:
            self._dismissed, self._dismissed_elsewhere = text, not self._experiment.playback.current
        self.setVisible(text not in ("", self._dismissed))
