"""The Look up tab: the fit read forwards and backwards, for typed values or for a whole table."""

import codecs
from collections.abc import Callable
from functools import partial
from itertools import chain
from pathlib import Path

import numpy as np
from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QFileDialog, QFormLayout, QWidget

from bpfit.core.arrays import Floats
from bpfit.core.errors import InputError
from bpfit.core.explain.readings import read_backwards, read_forwards
from bpfit.core.fit import Fit
from bpfit.core.formula import kinds
from bpfit.files import answers, export, report
from bpfit.files.tables import reader
from bpfit.files.tables.hints import Hints
from bpfit.files.tables.matching import Match
from bpfit.gui import preferences
from bpfit.gui.canvas.widget import Canvas
from bpfit.gui.documents.exporting import Exporter
from bpfit.gui.inspector.page import Page
from bpfit.gui.plot.looks import Look, Series
from bpfit.gui.plot.projection import Projection
from bpfit.gui.toolkit.widgets import Entry, boxed, button, column, describe, label, row
from bpfit.i18n import _
from bpfit.state.experiment import Experiment

_LONGEST_NAME = 24


class _Question(QWidget):
    """Entries for some columns of the data, and the answer beneath them."""

    def __init__(self, title: str, ask: Callable[[], None]) -> None:
        super().__init__()
        self._ask, self._form = ask, QFormLayout()
        self._subject: tuple[tuple[str, ...], object] | None = None
        self.entries: list[Entry] = []
        self.answer, self.problem = label(wrap=True), label(role="error", wrap=True)
        self.answer.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.setLayout(column(label(title, "heading"), self._form, self.answer, self.problem))

    def offer(self, names: tuple[str, ...], examples: Floats, subject: object) -> None:
        """What was typed stays for as long as the subject does."""
        if (names, subject) == self._subject:
            return
        self._subject, self.entries = (names, subject), []
        while self._form.rowCount():
            self._form.removeRow(0)
        for name, example in zip(names, examples, strict=True):
            self.entries.append(entry := Entry(f"{example:.12g}"))
            describe(entry, name)
            entry.textEdited.connect(lambda _text: self._ask())
            self._form.addRow(label(name if len(name) <= _LONGEST_NAME else name[:_LONGEST_NAME] + "…", "dim"), entry)

    def continue_from(self, other: "_Question") -> None:
        if other._subject:
            names, subject = other._subject
            self.offer(names, np.zeros(len(names)), subject)
            for entry, typed in zip(self.entries, other.entries, strict=True):
                entry.setText(typed.text())

    def settle(self, reply: Callable[[Floats], tuple[Floats, list[str]]]) -> Floats | None:
        """Show the reply to the values typed, and return the x that it is about."""
        lines: list[str] = []
        x, problem = None, ""
        try:
            if all(texts := [entry.text().strip() for entry in self.entries]):
                x, lines = reply(np.array([kinds.number(text) for text in texts]))
        except InputError as error:
            problem = str(error)
        for widget, text in ((self.answer, "\n".join(lines)), (self.problem, problem)):
            widget.setText(text)
            widget.setVisible(bool(text))
        return x


def _round(ends: Floats, value: Floats) -> Floats:
    """To about a tenth of the range."""
    low, high = ends
    steps = 10 ** np.floor(np.log10(np.where(high > low, high - low, 10) / 10))
    return np.asarray((np.round(value / steps) * steps).clip(low, high) + 0.0)  # never −0


class LookUpPage(Page):
    def __init__(self, experiment: Experiment, canvas: Canvas, exporter: Exporter) -> None:
        super().__init__(experiment, canvas)
        self._exporter = exporter
        self._marked: list[Floats] = []
        self._awaiting_focus: Entry | None = None
        self.forwards, self.backwards = _Question(_("Predict"), self.refresh), _Question(_("Solve"), self.refresh)
        self.predict_table = button(_("Predict a table…"), partial(self._choose_table, False))
        self.solve_table = button(_("Solve a table…"), partial(self._choose_table, True))
        about = label(
            _("Its columns are found by name, and it is exported as CSV with the results added."), "dim", True
        )
        tables = column(label(_("A whole file"), "heading"), about, row(self.predict_table, self.solve_table))
        self._content = boxed(column(self.forwards, self.backwards, tables, spacing=18))
        self.setLayout(column(self._content, None, margins=(12, 10)))

    def continue_from(self, other: "LookUpPage") -> None:
        self.forwards.continue_from(other.forwards)
        self.backwards.continue_from(other.backwards)

    def focus_like(self, other: "LookUpPage", focused: QWidget | None) -> None:
        """If that is an entry of the other page, its twin here takes the focus once there is a fit to enable it."""
        for question, theirs in ((self.forwards, other.forwards), (self.backwards, other.backwards)):
            for twin, entry in zip(question.entries, theirs.entries, strict=False):
                if entry is focused:
                    self._awaiting_focus = twin

    @np.errstate(all="ignore")
    def refresh(self) -> None:
        frame = self.experiment.frame
        self._content.setEnabled(frame is not None)
        if not frame:
            return
        if self._awaiting_focus:
            self._awaiting_focus.setFocus()
            self._awaiting_focus = None
        fit, data, origin = frame.fit, frame.fit.data, self.experiment.setup.origin
        middle = fit.x_scale.undo(fit.x_scale.apply(fit.x_range).mean(axis=0, keepdims=True))
        self.forwards.offer(data.x_names, _round(fit.x_range, middle[0]), origin)
        places = [self.forwards.settle(lambda x: (x, read_forwards(fit, frame.band, x)))]
        for widget in (self.backwards, self.solve_table):
            widget.setVisible(data.is_curve)
        if data.is_curve:
            self.backwards.offer(data.y_names, _round(fit.y_range, fit.y_range.mean(axis=0)), origin)
            places.append(self.backwards.settle(lambda y: read_backwards(fit, frame.band, y)))
        self._marked = [x for x in places if x is not None]
        self.canvas.refresh()

    def showEvent(self, event: QShowEvent) -> None:
        """A number that is typed now must not reach the canvas, which would export."""
        super().showEvent(event)
        QTimer.singleShot(0, self, self._take_focus)  # after the tabs have placed it

    def _take_focus(self) -> None:
        for entry in self.forwards.entries[:1]:
            entry.setFocus()
            entry.selectAll()

    def series(self, projection: Projection) -> list[Series]:
        fit = self.experiment.fit
        if not (fit and fit.data.is_curve and self._marked):
            return []
        x = np.concatenate(self._marked)
        look = Look(self.canvas.colours.ink, "ring", 16 * self.canvas.magnify)
        return [Series(x, fit.respond(x[:, None])[:, 0], look)]

    def _choose_table(self, solving: bool) -> None:
        if name := QFileDialog.getOpenFileName(self, _("Open"), str(preferences.last_folder()))[0]:
            self.answer_table(Path(name), solving)

    def answer_table(self, path: Path, solving: bool = False) -> None:
        def write(fit: Fit, parent: Path) -> tuple[Path, str]:
            match = Match.of(reader.read_to_match(path, Hints(), fit.data), fit.data, solving=solving)
            found = (answers.solutions if solving else answers.predictions)(fit, match, report.limits_of(fit)[0])
            scored = [f"{score.output}: {_('RMSE')} {score.rmse:.3g}." for score in found.scores]
            files = {f"{path.stem}.csv": b"".join(chain([codecs.BOM_UTF8], found.csv()))}
            name = f"{export.title(fit)}_{'solved' if solving else 'predicted'}"
            return export.write_once(parent, name, files), " ".join([*scored, *found.notes])

        self._exporter.write(write, _("Exported the results to {folder}"))
