"""Brings tables into the window, from files, drops and the clipboard. Reading happens off this thread."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QMimeData, QObject, Signal
from PySide6.QtWidgets import QApplication, QFileDialog, QWidget

from bpfit.core.data import Data
from bpfit.core.errors import AmbiguityError, InputError
from bpfit.files import opening
from bpfit.files.tables import reader, selection
from bpfit.files.tables.reader import Hints
from bpfit.files.tables.table import Table
from bpfit.gui import preferences
from bpfit.gui.documents.preview import Preview
from bpfit.gui.threads.fitting import Fitter
from bpfit.gui.threads.tasks import Progress, Task, Tasks
from bpfit.gui.window.status import Status
from bpfit.i18n import _

Read = Callable[[Hints, Callable[[], None]], Table]
Outcome = Data | Table | InputError


class Importer(QObject):
    fit_chosen = Signal(Path)
    """A file that holds a fit rather than a table."""
    opened = Signal(Path)

    def __init__(self, window: QWidget, fitter: Fitter, tasks: Tasks, status: Status) -> None:
        super().__init__(window)
        self._window, self._fitter, self._tasks, self._status = window, fitter, tasks, status
        self._task: Task | None = None
        self._latest: tuple[Data, Read, Hints] | None = None
        self.preview: Preview | None = None

    def choose(self) -> None:
        kinds = _("Data and fits ({patterns});;All files (*)").format(
            patterns=" ".join(f"*{suffix}" for suffix in opening.SUFFIXES)
        )
        if name := QFileDialog.getOpenFileName(self._window, _("Open"), str(preferences.last_folder()), kinds)[0]:
            self.open(Path(name))

    def open(self, path: Path) -> None:
        path = path.absolute()
        preferences.set_last_folder(path.parent)
        if opening.holds_a_fit(path):
            self._tasks.cancel(self._task)
            self.fit_chosen.emit(path)
        else:
            self._read(
                lambda hints, pulse: reader.read_file(path, hints, pulse), Hints(), lambda: self.opened.emit(path)
            )

    def paste(self) -> None:
        self.take(QApplication.clipboard().mimeData())

    def take(self, content: QMimeData | None) -> None:
        if content and (files := [url.toLocalFile() for url in content.urls() if url.isLocalFile()]):
            self.open(Path(files[0]))
        else:
            text = content.text() if content else ""
            self._read(lambda hints, pulse: reader.read_text(text, _("the pasted text"), hints, pulse), Hints())

    def can_revisit(self, data: Data) -> bool:
        return bool(self._latest and self._latest[0] is data)

    def revisit(self) -> None:
        if self._latest:
            self._read(*self._latest[1:], ask=True)

    def _read(self, read: Read, hints: Hints, found: Callable[[], None] = lambda: None, ask: bool = False) -> None:
        def work(progress: Progress) -> Outcome:
            try:
                table = read(hints, lambda: progress(0))
                plain = sum(column.numeric for column in table.columns) == 2 and len(table.sheets) < 2
                return selection.to_data(table) if plain and not ask else table
            except InputError as error:
                return error

        def then(outcome: Outcome) -> None:
            if isinstance(outcome, InputError) and not isinstance(outcome, AmbiguityError) and not self.preview:
                self._status.complain(str(outcome))
                return
            found()
            if isinstance(outcome, Data):
                self._use(outcome, read, hints)
            else:
                self._open_preview(read).show_outcome(outcome, hints)

        self._tasks.cancel(self._task)
        self._task = self._tasks.start(_("Reading…"), work, then)

    def _open_preview(self, read: Read) -> Preview:
        if not self.preview:
            self.preview = preview = Preview(self._window)
            preview.answered.connect(lambda hints: self._read(read, hints, ask=True))
            preview.chosen.connect(lambda data, hints: self._use(data, read, hints))
            preview.finished.connect(self._close_preview)
            preview.open()
        return self.preview

    def _close_preview(self) -> None:
        self._tasks.cancel(self._task)
        if self.preview:
            self.preview.deleteLater()
        self.preview = None

    def _use(self, data: Data, read: Read, hints: Hints) -> None:
        previous, self._latest = self._latest, (data, read, hints)
        try:
            self._fitter.load(data)
        except InputError as error:
            self._latest = previous
            self._status.complain(" ".join([f"{error}.", *data.notes]))
