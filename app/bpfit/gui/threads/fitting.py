"""Runs Best fit for the window, and hands its choice to the experiment."""

from dataclasses import replace

from PySide6.QtCore import QObject, Signal

from bpfit.core.best_fit.choice import Choice
from bpfit.core.best_fit.tolerance import Tolerance
from bpfit.core.data import Data
from bpfit.core.errors import InputError
from bpfit.gui.threads.tasks import Progress, Task, Tasks
from bpfit.gui.window.status import Status
from bpfit.i18n import _
from bpfit.state.experiment import END, Experiment


class Fitter(QObject):
    changed = Signal()
    """`busy` may be new."""

    def __init__(self, experiment: Experiment, tasks: Tasks, status: Status) -> None:
        super().__init__()
        self._experiment, self._tasks, self._status = experiment, tasks, status
        self._task: Task | None = None
        self._loading = False
        tasks.changed.connect(self.changed)
        tasks.changed.connect(self._train_if_cancelled)
        experiment.changed.connect(self.cancel)  # the user has moved on

    @property
    def busy(self) -> bool:
        return self._task in self._tasks.active

    def cancel(self) -> None:
        if self.busy:
            self._tasks.cancel(self._task)

    def load(self, data: Data) -> None:
        """Show measured data at once, and fit it as well as can be."""
        data.check_trainable()
        self._loading = False
        self._experiment.load(data, epoch=0)
        self.start()
        self._loading = True

    def _train_if_cancelled(self) -> None:
        """Newly loaded data waits at epoch 0 for the search, but must not stay there without it."""
        if self._loading and self._task and self._task.cancelled.is_set():
            self._loading = False
            if not self._experiment.setup.stored and not self._experiment.playing:
                self._experiment.seek(END)

    def start(self, tolerance: str = "") -> None:
        """Raises InputError for a bad tolerance."""
        data = self._experiment.data
        try:
            data.check_trainable()
        except InputError as error:
            self._status.complain(str(error))
            return
        if tolerance:
            Tolerance.of(tolerance, data)

        def search(progress: Progress) -> Choice:
            from bpfit.core.best_fit.search import best_fit

            return best_fit(data, tolerance or None, progress)

        self._loading = False
        self.cancel()
        self._task = self._tasks.start(_("Finding the best fit…"), search, self._adopt)
        self.changed.emit()

    def _adopt(self, choice: Choice) -> None:
        experiment, self._loading = self._experiment, False
        experiment.adopt(replace(experiment.setup, settings=choice.fit.settings, stored=None), END)
        say = self._status.say if choice.met else self._status.complain
        say(f"{choice.describe()} {self._status.remarks()}".strip(), _("Undo"), experiment.undo)
