"""Keeps a copy of drawn or pasted points, and offers it at the next launch if the app did not close."""

import secrets
from contextlib import suppress
from pathlib import Path

from PySide6.QtCore import QLockFile, QObject, QTimer
from PySide6.QtWidgets import QMessageBox, QWidget

from bpfit.core.data import Data
from bpfit.core.fit import Fit
from bpfit.files import saved
from bpfit.gui import preferences
from bpfit.gui.documents.saving import Documents
from bpfit.gui.threads.tasks import Tasks
from bpfit.i18n import _
from bpfit.state.experiment import Experiment


def _lock(copy: Path) -> QLockFile:
    """Held while its window is open. Qt sees when the process that held it has died."""
    lock = QLockFile(str(copy.with_suffix(".lock")))
    lock.setStaleLockTime(0)
    return lock


def _delete(copy: Path) -> None:
    with suppress(OSError):
        copy.unlink()


class Recovery(QObject):
    def __init__(self, window: QWidget, experiment: Experiment, documents: Documents, tasks: Tasks) -> None:
        super().__init__(window)
        self._window, self._experiment, self._documents, self._tasks = window, experiment, documents, tasks
        self._copy = preferences.own_folder() / "unsaved" / f"{secrets.token_hex(6)}{saved.SUFFIX}"
        self._lock = _lock(self._copy)
        self._kept: Data | None = None
        self.offer: QMessageBox | None = None
        self._soon = QTimer(self, singleShot=True, interval=500)
        self._soon.timeout.connect(self.keep)
        experiment.changed.connect(self.keep_soon)
        documents.saved.connect(self._forget_if_saved)

    def keep_soon(self) -> None:
        if not self._soon.isActive():
            self._soon.start()

    def keep(self) -> None:
        fit, data = self._experiment.fit, self._experiment.data
        if self._documents.has_unsaved_points and data is not self._kept:
            if fit:
                self._write(fit)
            if not fit or fit.data is not data:
                self.keep_soon()

    def _write(self, fit: Fit) -> None:
        self._kept = fit.data
        with suppress(OSError):  # the write itself will say what is wrong
            self._copy.parent.mkdir(parents=True, exist_ok=True)
        if not self._lock.isLocked():
            self._lock.tryLock(0)
        self._tasks.start(
            _("Saving…"), lambda _progress: saved.save(fit, self._copy), lambda _result: None, stoppable=False
        )

    def _forget_if_saved(self) -> None:
        if self._kept is self._experiment.data:
            self._kept = None
            _delete(self._copy)

    def close(self) -> None:
        self._soon.stop()
        _delete(self._copy)
        self._lock.unlock()

    def offer_leftovers(self) -> None:
        for copy in self._copy.parent.glob(f"*{saved.SUFFIX}"):
            if (lock := _lock(copy)).tryLock(0):
                lock.unlock()
                self._ask(copy)
                return

    def _ask(self, copy: Path) -> None:
        text = _("BPFit did not close properly, and points that you drew or pasted were not saved.")
        self.offer = box = QMessageBox(QMessageBox.Icon.Question, "BPFit", text, parent=self._window)
        self.restore = box.addButton(_("Restore them"), QMessageBox.ButtonRole.AcceptRole)
        self.restore.clicked.connect(
            lambda: self._tasks.start(_("Reading…"), lambda _progress: self._take(copy), self._experiment.open)
        )
        box.addButton(QMessageBox.StandardButton.Discard).clicked.connect(lambda: _delete(copy))
        box.setEscapeButton(box.addButton(_("Ask next time"), QMessageBox.ButtonRole.RejectRole))
        box.setDefaultButton(self.restore)
        box.open()

    def _take(self, copy: Path) -> Fit:
        fit = saved.load(copy)
        with suppress(OSError):
            copy.replace(self._copy)  # it is this window's now, so a second crash loses nothing
        return fit
