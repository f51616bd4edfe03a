"""Runs Best fit for the window, and hands its choice to the experiment."""

from collections.abc import Callable
from dataclasses import replace

from PySide6.QtCore import QObject, Signal

from bpfit.core.best_fit.choice import Choice
from bpfit.core.branches import on_branch
from bpfit.core.data import Data
from bpfit.core.errors import InputError
from bpfit.core.options import OptionError
from bpfit.core.tolerance import Tolerance
from bpfit.core.training.problem import is_one_row
from bpfit.gui.threads.tasks import Progress, Task, Tasks
from bpfit.gui.window.status import Status
from bpfit.i18n import _
from bpfit.state.experiment import END, Experiment
from bpfit.state.history import Origin


class Fitter(QObject):
    changed = Signal()
    """`busy` may be new."""
    refused = Signal(str)
    """Why the tolerance does not suit the data."""

    def __init__(self, experiment: Experiment, tasks: Tasks, status: Status) -> None:
        super().__init__()
        self.experiment, self._tasks, self._status = experiment, tasks, status
        self._task: Task | None = None
        self._loading = False
        self._choice: Choice | None = None
        self._tolerance = ""
        self._outliers_kept_in: Origin | None = None
        tasks.changed.connect(self.changed)
        tasks.changed.connect(self._train_if_cancelled)
        experiment.changed.connect(self._follow)

    @property
    def busy(self) -> bool:
        return self._task in self._tasks.active

    @property
    def choice(self) -> Choice | None:
        """The latest, while the rows that are learnt from and the settings are as it chose."""
        choice, setup = self._choice, self.experiment.setup
        if not (choice and setup.chosen and setup.chosen.weights is choice.fit.weights):
            return None
        return choice if setup.chosen.data is setup.data and choice.fit.settings == setup.settings else None

    def continue_from(self, other: "Fitter") -> None:
        """Take over from another window. A search that was under way there begins again."""
        self._choice, self._tolerance = other._choice, other._tolerance
        self._outliers_kept_in = other._outliers_kept_in
        if other.busy:
            self.start(other._tolerance)
            self._loading = other._loading
        self._claim()

    def _follow(self) -> None:
        self.cancel()  # the user has moved on
        if self.experiment.settings.outliers == "drop":
            self._outliers_kept_in = None
        self._claim()

    def _claim(self, link: str = "", act: Callable[[], object] | None = None) -> None:
        if choice := self.choice:
            say = self._status.say if choice.met else self._status.complain
            say(f"{choice.claim()} {self._status.remarks()}".strip(), link, act)

    def cancel(self) -> None:
        if self.busy:
            self._tasks.cancel(self._task)

    def load(self, data: Data, origin: Origin | None = None) -> None:
        """Show measured data at once, and fit it as well as can be."""
        self._loading = False
        self.experiment.load(data, 0, origin)
        if not is_one_row(data):  # which is for an update by hand, and has nothing to choose by
            self.start()
            self._loading = True

    def _train_if_cancelled(self) -> None:
        """Newly loaded data waits at epoch 0 for the search, but must not stay there without it."""
        if self._loading and self._task and self._task.cancelled.is_set():
            self._loading = False
            if not self.experiment.setup.stored and not self.experiment.playing:
                self.experiment.seek(END)

    def keep_outliers(self) -> None:
        """Take them back, in later searches on this data too. What was chosen without them is chosen afresh."""
        self._outliers_kept_in = self.experiment.setup.origin
        if self.choice:
            self.start(self._tolerance)
        else:
            self.experiment.change(outliers="keep")

    def fit_branch(self, name: str) -> None:
        """Leave out the other branch, and choose afresh."""
        self.experiment.mark(on_branch(self.experiment.data, name))
        self.start(self._tolerance)

    def start(self, tolerance: str = "") -> None:
        """Raises InputError for a bad tolerance."""
        setup = self.experiment.setup
        try:
            setup.data.check_trainable()
        except InputError as error:
            self._status.complain(str(error))
            return
        if tolerance:
            Tolerance.of(tolerance)
        fixed = {name: getattr(setup.settings, name) for name in ("holdout", "monotonic")}
        fixed["outliers"] = "keep" if setup.origin is self._outliers_kept_in else "drop"

        def search(progress: Progress) -> Choice | OptionError:
            from bpfit.core.best_fit.search import best_fit

            try:
                return best_fit(setup.data, tolerance or None, progress, **fixed)
            except OptionError as error:
                return error

        self._loading, self._tolerance = False, tolerance
        self.cancel()
        self._task = self._tasks.start(_("Finding the best fit…"), search, self._adopt)
        self.changed.emit()

    def _adopt(self, choice: Choice | OptionError) -> None:
        if isinstance(choice, OptionError):
            self.refused.emit(choice.problem)
            return
        experiment, self._loading, self._choice = self.experiment, False, choice
        experiment.adopt(replace(experiment.setup, settings=choice.fit.settings, stored=None, chosen=choice.fit), END)
        self._claim(_("Undo"), experiment.undo)
