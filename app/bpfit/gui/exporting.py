"""Getting the fit out of the window."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QFileDialog, QWidget

from bpfit.core.errors import InputError
from bpfit.core.model import Fit
from bpfit.files import export
from bpfit.gui import preferences
from bpfit.gui.experiment import Experiment
from bpfit.gui.status import Status
from bpfit.gui.tasks import Tasks
from bpfit.i18n import _


class Exporter(QObject):
    def __init__(self, window: QWidget, experiment: Experiment, tasks: Tasks, status: Status) -> None:
        super().__init__(window)
        self._window, self._experiment, self._tasks, self._status = window, experiment, tasks, status

    def _write(self, write: Callable[[Fit, Path], Path], done: str) -> None:
        """`write` gets the fit and the export folder, off this thread, and returns the folder that it made."""

        def start(fit: Fit) -> None:
            parent = preferences.export_folder()

            def work(_progress: object) -> Path | InputError:
                try:
                    return write(fit, parent)
                except InputError as error:
                    return error

            self._tasks.start(_("Exporting…"), work, lambda result: self._report(result, done, fit), stoppable=False)

        if self._experiment.obstacle:
            self._status.complain(_("There is no fit to export yet."))
        else:
            self._experiment.with_fit(start)

    def _report(self, result: Path | InputError, done: str, fit: Fit) -> None:
        if isinstance(result, InputError):
            self._status.complain(str(result), _("Choose another folder"), self.choose_folder)
        else:
            self._status.point_to(done.format(epoch=fit.epoch, folder=result), result)

    def weights(self) -> None:
        self._write(export.to_new_folder, _("Exported epoch {epoch:,} to {folder}"))

    def choose_folder(self) -> None:
        current = preferences.export_folder()
        start = current if current.is_dir() else preferences.documents()
        if chosen := QFileDialog.getExistingDirectory(self._window, _("Folder for exports"), str(start)):
            preferences.set_export_folder(Path(chosen))
            self._status.point_to(_("Exports now go to {folder}").format(folder=Path(chosen)), Path(chosen))
