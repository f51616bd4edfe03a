"""The main window: it places the views and connects them to the experiment."""

from pathlib import Path

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QKeySequence
from PySide6.QtWidgets import QMainWindow

from bpfit.core.errors import InputError
from bpfit.files.examples import EXAMPLES, Example
from bpfit.gui import language, preferences
from bpfit.gui.canvas.pencil import Pencil
from bpfit.gui.canvas.residuals import ResidualStrip
from bpfit.gui.canvas.widget import Canvas
from bpfit.gui.documents.exporting import Exporter
from bpfit.gui.documents.importing import Importer
from bpfit.gui.documents.recovery import Recovery
from bpfit.gui.documents.saving import Documents
from bpfit.gui.inspector.tabs import Inspector
from bpfit.gui.panel.side import SidePanel
from bpfit.gui.threads.fitting import Fitter
from bpfit.gui.threads.tasks import Tasks
from bpfit.gui.toolkit.widgets import boxed, column, row, rule
from bpfit.gui.window import menus
from bpfit.gui.window.banner import Banner, Note
from bpfit.gui.window.layout import LayoutKeeper
from bpfit.gui.window.status import Status
from bpfit.gui.window.timeline import Timeline
from bpfit.i18n import _
from bpfit.state.experiment import Experiment


class Window(QMainWindow):
    replaced = Signal(QMainWindow)
    """By a new window in another language."""

    def __init__(self, file: Path | None = None, previous: "Window | None" = None) -> None:
        super().__init__()
        self._successor: Window | None = None
        self.experiment, self.tasks = (experiment := Experiment()), (tasks := Tasks())
        self.status = status = Status(experiment, tasks)
        self.fitter, self.pencil = Fitter(experiment, tasks, status), Pencil(experiment)
        self.importer = Importer(self, self.fitter, tasks, status)
        self.documents = Documents(self, experiment, self.importer, tasks, status)
        self.recovery = Recovery(self, experiment, self.documents, tasks)
        self.panel, self.canvas = SidePanel(experiment, self.fitter, self.importer, self.pencil), Canvas(experiment)
        self.exporter = Exporter(self.canvas, experiment, tasks, status)
        self.note, self.banner = Note(experiment), Banner(experiment, self.fitter)
        self.residuals, self.timeline = ResidualStrip(experiment, self.canvas), Timeline(experiment)
        self.inspector = Inspector(experiment, self.canvas, tasks, self.exporter)
        self.layout_keeper = LayoutKeeper(self)
        self.commands = menus.build(self)
        self._arrange()
        self._connect()
        self.layout_keeper.recall()
        self.canvas.setFocus()
        if previous:
            self.documents.continue_from(previous.documents)
            experiment.continue_from(previous.experiment)
        else:
            experiment.restart()
            QTimer.singleShot(0, self, self.recovery.offer_leftovers)
        if file:
            self.importer.open(file)

    def _arrange(self) -> None:
        self.canvas.setLayout(column(self.banner, None, margins=(40, 34)))
        middle = column(self.note, self.canvas, self.residuals, self.timeline, spacing=0, grow=self.canvas)
        self.setCentralWidget(
            boxed(row(self.panel, rule(vertical=True), middle, self.inspector, spacing=0, grow=middle))
        )
        self.setStatusBar(self.status)
        self.setAcceptDrops(True)

    def _connect(self) -> None:
        self.panel.finished.connect(self.canvas.setFocus)
        self.timeline.finished.connect(self.canvas.setFocus)
        self.timeline.inspector.toggled.connect(self.commands["inspector"].setChecked)
        self.inspector.close_button.clicked.connect(self.commands["inspector"].trigger)
        self.commands["inspector"].toggled.connect(self.timeline.inspector.setChecked)
        self.canvas.export_asked.connect(self.exporter.weights)
        self.canvas.export_shortcut = (
            self.commands["export"].shortcut().toString(QKeySequence.SequenceFormat.NativeText)
        )
        self.pencil.switched.connect(lambda on: self.canvas.use(self.pencil if on else None))
        self.pencil.switched.connect(self.commands["draw"].setChecked)
        self.experiment.failed.connect(self._explain)
        self.tasks.failed.connect(self._explain)
        self.experiment.changed.connect(self._refresh_commands)
        self._refresh_commands()

    def _refresh_commands(self) -> None:
        self.commands["undo"].setEnabled(self.experiment.history.can_undo)
        self.commands["redo"].setEnabled(self.experiment.history.can_redo)

    def _explain(self, error: Exception) -> None:
        if not isinstance(error, InputError):
            raise error
        self.status.complain(str(error))

    def switch_language(self, code: str) -> None:
        """Text is set when widgets are built, so a new window takes over."""
        self.experiment.serve_takers()
        self.tasks.settle()
        self.layout_keeper.remember()
        preferences.store().setValue("language", code)
        language.apply()
        self._successor = Window(previous=self)
        self._successor.show()
        self.replaced.emit(self._successor)
        self.close()

    def inspect(self, page: int) -> None:
        self.commands["inspector"].setChecked(True)
        self.inspector.setCurrentIndex(page)

    def walk(self, stages: int) -> None:
        self.inspect(1)
        self.inspector.pages[1].walk(stages)

    def show_example(self, example: Example) -> None:
        fit, experiment = example.load(), self.experiment
        self.pencil.switch(False)
        self.fitter.cancel()
        experiment.unpin(*(pin for pin in experiment.pins if pin.name in {each.rival for each in EXAMPLES}))
        experiment.restore(fit.data, fit.settings, epoch=0)
        experiment.play()
        if rival := example.load_rival():
            experiment.pin(rival, example.rival)
        self.note.say(_(example.what_to_look_for))

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(event.mimeData().hasUrls() or event.mimeData().hasText())

    def dropEvent(self, event: QDropEvent) -> None:
        self.importer.take(event.mimeData())
        event.setDropAction(Qt.DropAction.CopyAction)  # a move would cut the cells from their spreadsheet
        event.accept()

    def closeEvent(self, event: QCloseEvent) -> None:
        self.experiment.serve_takers()
        self.tasks.finish_writing()
        if not (self._successor or self.documents.may_close()):
            event.ignore()
            return
        self.layout_keeper.remember()
        self.tasks.settle()
        self.experiment.close()
        self.recovery.close()
        super().closeEvent(event)
