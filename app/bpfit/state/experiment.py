"""The one owner of the window's state. It changes the data and the settings, and its parts follow."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from bpfit.core.arrays import Floats, Indices
from bpfit.core.data import Data
from bpfit.core.errors import InputError
from bpfit.core.fit import Fit
from bpfit.core.network import IDENTITY
from bpfit.core.recipe import Recipe
from bpfit.core.rows import Role
from bpfit.core.settings import Settings
from bpfit.core.training.problem import check, suited
from bpfit.state.events import Event
from bpfit.state.history import History, Origin, Setup
from bpfit.state.messages import Frame
from bpfit.state.pins import Pins
from bpfit.state.playback import END, Playback
from bpfit.state.trainer import first_picture
from bpfit.state.unsaved import UnsavedPoints

__all__ = ["END", "Experiment"]


def _train_alike(first: Data, second: Data, holdout: float) -> bool:
    """Whether they differ only in rows that are neither learnt from nor watched."""

    def used(data: Data) -> Iterator[Any]:
        """The quickest to tell apart come first."""
        rows = data.rows(holdout)
        yield from (rows.training, rows.held_out)
        for values in (data.y, data.x, data.sigma):
            yield [] if values is None else values[rows.roles <= Role.HELD_OUT]

    return all(map(np.array_equal, used(first), used(second)))


class Experiment:
    def __init__(self) -> None:
        self.changed: Event[[]] = Event()
        """The data or the settings are new."""
        self.history = History(Setup(Recipe().data(), Settings.of()))
        self.playback = Playback(self.setup)
        self.pins = Pins()
        self.unsaved = UnsavedPoints()
        self.obstacle = ""
        """Why the data cannot be trained on, as when only one point is drawn."""
        self._awaiting_fit: list[Callable[[Fit], object]] = []
        self.playback.shown.connect(self._hand_over_shown)
        self.playback.training_wanted.connect(lambda: self.adopt(replace(self.setup, stored=None)))

    def continue_from(self, other: "Experiment") -> None:
        """Take over another window's state."""
        self.history = other.history
        self.unsaved = other.unsaved
        self.playback.epoch = other.playback.epoch
        self.playback.playing = other.playback.playing
        self.playback.pace = other.playback.pace
        self._retrain()
        self.playback.want_band(other.playback.with_band)
        self.pins.set(other.pins.all)

    @property
    def setup(self) -> Setup:
        return self.history.now

    @property
    def data(self) -> Data:
        return self.setup.data

    @property
    def settings(self) -> Settings:
        return self.setup.settings

    @property
    def frame(self) -> Frame | None:
        return self.playback.frame

    @property
    def fit(self) -> Fit | None:
        return self.frame.fit if self.frame else None

    @property
    def playing(self) -> bool:
        return self.playback.playing

    def seek(self, epoch: int) -> None:
        self.playback.seek(epoch)

    # Changes. One that is refused raises InputError and leaves the run alone.

    def change(self, gesture: object = None, **values: Any) -> None:
        settings = self.settings.changed(**values)
        if settings != self.settings:
            if not self.obstacle:
                check(self.data, settings)
            self.adopt(replace(self.setup, settings=settings, stored=None), gesture=gesture)

    def reset(self) -> None:
        self.change(**dict(Settings.of()))

    def new_seed(self) -> None:
        self.change(seed=(self.settings.seed + 1) % 2**32)

    def load(self, data: Data, epoch: int | None = None, origin: Origin | None = None) -> None:
        """Take on other data. Log axes that it cannot have go off, and so do settings that were about the old rows."""
        settings = self.settings
        if not (data.recipe and self.data.recipe):
            settings = settings.changed(
                teacher=False, teacher_degree=0, noise_ratio=1, noise_follows="x", outliers="keep", monotonic="none"
            )
            chosen = self.setup.chosen
            if chosen and chosen.settings.output_activation == settings.output_activation == "relu":
                settings = settings.changed(output_activation=IDENTITY)  # Best fit chose it for the old rows' zeros
        check(data, settings := suited(settings, data))
        self.adopt(Setup(data, settings, origin=origin or Origin()), epoch)

    def edit_points(self, x: Floats, y: Floats, gesture: object, sources: Indices | None = None) -> None:
        """`sources` has the row that each point was, or −1. Without it, points have only moved or been appended."""
        settings = self.settings
        if not len(self.data) and settings.optimizer != "lm":
            settings = Settings.of(optimizer="lm", log_x=settings.log_x, log_y=settings.log_y)
        if sources is None:
            sources = np.where(np.arange(len(x)) < len(self.data), np.arange(len(x)), -1)
        self._revise(self.data.edited(np.asarray(x), np.asarray(y), sources), settings, gesture)

    def mark(self, data: Data, settings: Settings | None = None) -> None:
        """Take on the same points with other rows crossed out, or another test set."""
        settings = settings or self.settings
        check(data, suited(settings, data))
        self._revise(data, settings, None)

    def toggle_left_out(self, row: int) -> None:
        """To take one outlier back, the others become rows that are left out by hand."""
        data, settings, fit = self.data, self.settings, self.fit
        rows = data.left_out
        if fit and fit.data is data and row in fit.outliers:
            rows, settings = np.union1d(rows, fit.outliers), settings.changed(outliers="keep")
        self.mark(data.leaving_out(np.setxor1d(rows, [row])), settings)

    def _revise(self, data: Data, settings: Settings, gesture: object) -> None:
        self.unsaved.discard(self.setup)  # the revised points take their place
        chosen = self.setup.chosen
        if chosen and _train_alike(chosen.data, data, chosen.settings.holdout):
            chosen = replace(chosen, data=data)  # what Best fit found holds with any test set
        revised = replace(self.setup, data=data, settings=suited(settings, data), stored=None, chosen=chosen)
        self.adopt(revised, gesture=gesture)

    def open(self, fit: Fit) -> None:
        self.adopt(Setup(fit.data, fit.settings, fit), END)

    def restore(self, data: Data, settings: Settings, epoch: int = END) -> None:
        """Return to an earlier run, by training it again."""
        setup = Setup(data, settings)
        if data is self.data:
            setup = replace(setup, origin=self.setup.origin, chosen=self.setup.chosen)
        self.adopt(setup, epoch)

    def adopt(self, setup: Setup, epoch: int | None = None, gesture: object = None) -> None:
        """Take on new data or settings, and retrain: to `epoch` and stay there, or else as before."""
        if setup.origin is not self.setup.origin:
            self.hand_over_now()
        self.history.record(setup, gesture)
        if epoch is not None:
            self.playback.stop_at(epoch)
        self._retrain()

    def undo(self) -> None:
        self.hand_over_now()
        self.history.undo()
        self._retrain(undoing=True)

    def redo(self) -> None:
        self.hand_over_now()
        self.history.redo()
        self._retrain()

    def _retrain(self, undoing: bool = False) -> None:
        try:
            check(self.data, self.settings)
            self.obstacle = ""
        except InputError as error:
            self.obstacle = str(error)
            self._awaiting_fit = []
        self.unsaved.follow(self.setup, undoing)
        self.playback.follow(None if self.obstacle else self.setup)
        self.changed.emit()
        if not self.frame:
            self.playback.shown.emit()

    # Saving, exporting and pinning want the fit of the present setup, which may not be trained yet.

    def with_fit(self, use: Callable[[Fit], object]) -> None:
        """Hand over the fit shown: at once, or with the next picture if a change has outdated this one."""
        fit = self.fit
        of_this_setup = fit and fit.settings == self.settings and fit.data is self.data
        if fit and (self.playback.current or (self.playback.running and of_this_setup)):
            use(self.setup.with_verdict(fit))
        elif not self.obstacle:
            self._awaiting_fit.append(use)

    def _hand_over_shown(self) -> None:
        awaiting, self._awaiting_fit = self._awaiting_fit, []
        for use in awaiting:
            self.with_fit(use)

    def hand_over_now(self) -> None:
        """Before the setup goes away, make the awaited fit here, as the trainer would have."""
        awaiting, self._awaiting_fit = self._awaiting_fit, []
        if awaiting and not self.obstacle:
            fit = self.setup.with_verdict(first_picture(self.setup, self.playback.epoch))
            for use in awaiting:
                use(fit)

    def pin(self, fit: Fit, name: str = "") -> None:
        self.pins.add(self.pins.new(fit, name, self.frame, self.setup.origin))
