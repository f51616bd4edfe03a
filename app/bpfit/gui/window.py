"""The main window: it places the views and connects them to the experiment."""

from pathlib import Path

from PySide6.QtCore import QByteArray, QSize, Qt
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QKeySequence
from PySide6.QtWidgets import QMainWindow

from bpfit.core.errors import InputError
from bpfit.gui import menus, preferences
from bpfit.gui.banner import Banner
from bpfit.gui.canvas.pencil import Pencil
from bpfit.gui.canvas.residuals import ResidualStrip
from bpfit.gui.canvas.view import ACTUAL_SIZE
from bpfit.gui.canvas.widget import Canvas
from bpfit.gui.documents import Documents
from bpfit.gui.experiment import Experiment
from bpfit.gui.exporting import Exporter
from bpfit.gui.fitting import Fitter
from bpfit.gui.importing import Importer
from bpfit.gui.panel.side import SidePanel
from bpfit.gui.recovery import Recovery
from bpfit.gui.status import Status
from bpfit.gui.tasks import Tasks
from bpfit.gui.timeline import Timeline
from bpfit.gui.widgets import boxed, column, row, rule

_REMEMBERED = ("residuals",)
_FRAME = QSize(8, 40)
"""Room for the title bar and borders, whose size is unknown until the window is shown."""


class Window(QMainWindow):
    def __init__(self, file: Path | None = None) -> None:
        super().__init__()
        self.experiment, self.tasks = (experiment := Experiment()), Tasks()
        self.status = Status(experiment, self.tasks)
        self.fitter = Fitter(experiment, self.tasks, self.status)
        self.importer, self.pencil = Importer(self, self.fitter, self.tasks, self.status), Pencil(experiment)
        self.panel, self.canvas = SidePanel(experiment, self.fitter, self.importer, self.pencil), Canvas(experiment)
        self.residuals = ResidualStrip(experiment, self.canvas)
        self.timeline, self.banner = Timeline(experiment), Banner(self.canvas, experiment, self.fitter)
        self.exporter = Exporter(self.canvas, experiment, self.tasks, self.status)
        self.documents = Documents(self, experiment, self.importer, self.tasks, self.status)
        self.recovery = Recovery(self, experiment, self.documents, self.tasks)
        middle = column(self.canvas, self.residuals, self.timeline, spacing=0, grow=self.canvas)
        self.setCentralWidget(boxed(row(self.panel, rule(vertical=True), middle, spacing=0, grow=middle)))
        self.setStatusBar(self.status)
        self.commands = menus.build(self)
        self._connect()
        self.resize(self._within_screen(self.sizeHint()))
        self._recall_layout()
        self.canvas.setFocus()
        self.setAcceptDrops(True)
        experiment.restart()
        if file:
            self.importer.open(file)

    def _connect(self) -> None:
        self.panel.finished.connect(self.canvas.setFocus)
        self.timeline.finished.connect(self.canvas.setFocus)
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

    def _recall_layout(self) -> None:
        store = preferences.store()
        if isinstance(geometry := store.value("geometry"), QByteArray):
            self.restoreGeometry(geometry)
        for name in _REMEMBERED:
            self.commands[name].setChecked(bool(store.value(name, False, bool)))
        self.panel.settings.more.set_open(bool(store.value("more", False, bool)))

    def _remember_layout(self) -> None:
        store = preferences.store()
        store.setValue("geometry", self.saveGeometry())
        for name in _REMEMBERED:
            store.setValue(name, self.commands[name].isChecked())
        store.setValue("more", not self.panel.settings.more.body.isHidden())

    def _within_screen(self, size: QSize) -> QSize:
        return size.boundedTo(self.screen().availableSize() - _FRAME)

    def show_actual_size(self) -> None:
        wanted = self.size() + ACTUAL_SIZE - self.canvas.size()
        self.showNormal()
        self.resize(self._within_screen(wanted))

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(event.mimeData().hasUrls() or event.mimeData().hasText())

    def dropEvent(self, event: QDropEvent) -> None:
        self.importer.take(event.mimeData())
        event.setDropAction(Qt.DropAction.CopyAction)  # a move would cut the cells from their spreadsheet
        event.accept()

    def closeEvent(self, event: QCloseEvent) -> None:
        if not self.documents.may_close():
            event.ignore()
            return
        self._remember_layout()
        self.tasks.settle()
        self.experiment.close()
        self.recovery.close()
        super().closeEvent(event)
