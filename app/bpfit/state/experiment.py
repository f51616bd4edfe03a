"""The one owner of the window's state: the data, the settings and the epoch shown."""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from PySide6.QtCore import QObject, Signal

from bpfit.core.arrays import Floats
from bpfit.core.data import Data, Recipe
from bpfit.core.errors import InputError
from bpfit.core.fit import Ending, Fit
from bpfit.core.scores import headline, measure, scores
from bpfit.core.settings import MAX_EPOCHS, Settings
from bpfit.core.training.problem import check, suited
from bpfit.gui.threads.worker import Worker, first_picture
from bpfit.state.history import History, Setup
from bpfit.state.messages import Frame, Request
from bpfit.state.pins import Pin, next_colour, next_name

END = MAX_EPOCHS


class Experiment(QObject):
    changed = Signal()
    """The data or the settings are new."""
    shown = Signal()
    """`frame` is new."""
    paced = Signal()
    """`running` or `pace` may be new."""
    pinned = Signal()
    """`pins` is new."""
    failed = Signal(Exception)

    def __init__(self) -> None:
        super().__init__()
        self.history = History(Setup(Recipe().data(), Settings.of()))
        self.frame: Frame | None = None
        """The latest picture. After a change it stays until the next is ready."""
        self.obstacle = ""
        """Why the data cannot be trained on, as when only one point is drawn."""
        self.pins: tuple[Pin, ...] = ()
        self.playing, self.pace = False, 1.0
        self._epoch, self._origin = 0, self.setup.origin
        self._newest = self._oldest_wanted = 0
        self._takers: list[Callable[[Fit], object]] = []
        self._worker = Worker()
        self._worker.reported.connect(self._receive)
        self._worker.failed.connect(self._fail)
        self._worker.start()

    def continue_from(self, other: "Experiment") -> None:
        """Take over another window's state."""
        self.history, self.pins, self.pace = other.history, other.pins, other.pace
        self._epoch, self.playing = other._epoch, other.playing
        self._retrain()
        self.pinned.emit()

    def close(self) -> None:
        self._forget_reports()
        self._worker.stop()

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
    def fit(self) -> Fit | None:
        return self.frame.fit if self.frame else None

    @property
    def current(self) -> bool:
        """Whether the picture answers the latest request."""
        return bool(self.frame and self.frame.request.number == self._newest and self.frame.arrived)

    @property
    def running(self) -> bool:
        """Whether the epoch is moving on, by play or by a long retrain."""
        return self.playing or bool(self.frame and not self.frame.arrived and self._wanted(self.frame))

    def with_fit(self, use: Callable[[Fit], object]) -> None:
        """Hand over the fit shown: at once, or with the next picture if a change has outdated this one."""
        fit = self.fit
        if fit and (self.current or (self.running and fit.settings == self.settings and fit.data is self.data)):
            use(fit)
        elif not self.obstacle:
            self._takers.append(use)

    def serve_takers(self) -> None:
        """Before the setup goes away, make the picture here that they wait for, as the worker would have."""
        takers, self._takers = self._takers, []
        if takers and not self.obstacle:
            fit = self.setup.stored or first_picture(self.data, self.settings, self._epoch)
            for use in takers:
                use(fit)

    # Changes. One that is refused raises InputError and leaves the run alone.

    def change(self, gesture: object = None, **values: Any) -> None:
        if (settings := self.settings.changed(**values)) != self.settings:
            if not self.obstacle:
                check(self.data, settings)
            self.adopt(replace(self.setup, settings=settings, stored=None), gesture=gesture)

    def reset(self) -> None:
        self.change(**dict(Settings.of()))

    def new_seed(self) -> None:
        self.change(seed=(self.settings.seed + 1) % 2**32)

    def adopt(self, setup: Setup, epoch: int | None = None, gesture: object = None) -> None:
        """Take on new data or settings, and retrain: to `epoch` and stay there, or else as before."""
        if setup.origin is not self.setup.origin:
            self.serve_takers()
        self.history.record(setup, gesture)
        if epoch is not None:
            self._stop_at(epoch)
        self._retrain()

    def load(self, data: Data, epoch: int | None = None) -> None:
        """Take on other data. Log axes that it cannot have go off."""
        data.check_trainable()
        self.adopt(Setup(data, suited(self.settings, data)), epoch)

    def edit_points(self, x: Floats, y: Floats, gesture: object) -> None:
        settings = self.settings
        if not len(self.data) and settings.optimizer != "lm":
            settings = Settings.of(optimizer="lm", log_x=settings.log_x, log_y=settings.log_y)
        data = Data.of(x, y, x_names=self.data.x_names, y_names=self.data.y_names)
        self.adopt(replace(self.setup, data=data, settings=suited(settings, data), stored=None), gesture=gesture)

    def open(self, fit: Fit) -> None:
        self.adopt(Setup(fit.data, fit.settings, fit), END)

    def undo(self) -> None:
        self.serve_takers()
        self.history.undo()
        self._retrain()

    def redo(self) -> None:
        self.serve_takers()
        self.history.redo()
        self._retrain()

    def _retrain(self) -> None:
        try:
            check(self.data, self.settings)
            self.obstacle = ""
        except InputError as error:
            self.obstacle, self._takers = str(error), []
        if self.setup.stored or self.obstacle:
            self._stop_at(END)
        # Another data set's curve would mean nothing here; edited points keep theirs until the next is ready.
        if self.obstacle or self.setup.origin is not self._origin:
            self.frame = None
            self._forget_reports()
        self._ask()
        self.changed.emit()
        if not self.frame:
            self.shown.emit()

    def as_pin(self, fit: Fit, name: str) -> Pin:
        """Of the run shown, or of one from a file."""
        latest = self.frame  # read once: a report calls this from its own thread
        frame = latest if latest and latest.fit is fit else None
        seconds = frame.seconds if frame and not frame.request.stored else math.nan
        score = headline(frame.scores if frame else scores(fit, measure(fit, most=20_000)))
        return Pin(
            replace(fit, losses=fit.losses.copy()), name, next_colour(self.pins), seconds, score, self.setup.origin
        )

    def pin(self, fit: Fit, name: str = "") -> None:
        self.pins = (*(pin for pin in self.pins if pin.name != name), self.as_pin(fit, name or next_name(self.pins)))
        self.pinned.emit()

    @property
    def rivals(self) -> tuple[Pin, ...]:
        """The pinned runs to draw beside this one: the latest ten on the same data."""
        return tuple(pin for pin in self.pins if pin.suits(self.setup))[-10:]

    def restore(self, data: Data, settings: Settings, epoch: int = END) -> None:
        """Return to an earlier run, by training it again."""
        self.adopt(
            Setup(data, settings, None, self.setup.origin) if data is self.data else Setup(data, settings), epoch
        )

    def unpin(self, *pins: Pin) -> None:
        self.pins = tuple(pin for pin in self.pins if pin not in pins)
        self.pinned.emit()

    # The timeline

    def play(self) -> None:
        self._go(0 if self._epoch == END and not self.running else self._shown_epoch(), playing=True)

    def restart(self) -> None:
        self._go(0, playing=True)

    def pause(self) -> None:
        if self.running:
            self._go(self._shown_epoch(), playing=False)

    def toggle(self) -> None:
        (self.pause if self.running else self.play)()

    def seek(self, epoch: int) -> None:
        self._go(epoch, playing=False)

    def step(self, epochs: int) -> None:
        # From the epoch asked for, so that no press of a held key is lost while the picture catches up.
        here = self._shown_epoch() if self.running or self._epoch == END else self._epoch
        self.seek(max(0, min(here, self.frame.last if self.frame else here) + epochs))

    def set_pace(self, pace: float) -> None:
        self.pace = pace
        self._ask() if self.playing else self.paced.emit()

    def _shown_epoch(self) -> int:
        return self.frame.fit.epoch if self.frame else 0

    def _go(self, epoch: int, playing: bool) -> None:
        if self.obstacle:
            return
        self._stop_at(epoch)
        self.playing = playing
        if self.setup.stored:
            self.adopt(replace(self.setup, stored=None))
        else:
            self._ask()

    def _stop_at(self, epoch: int) -> None:
        if self.running:
            self._forget_reports()
        self._epoch, self.playing = epoch, False

    # The worker

    def _forget_reports(self) -> None:
        """Signals that are already queued still arrive."""
        self._oldest_wanted = self._newest + 1

    def _wanted(self, frame: Frame) -> bool:
        return frame.request.number >= self._oldest_wanted

    def _ask(self) -> None:
        self._newest += 1
        self._origin = self.setup.origin
        pace = self.pace if self.playing else 0
        request = Request(self._newest, self.data, self.settings, self._epoch, pace, self.setup.stored)
        self._worker.ask(None if self.obstacle else request)
        self.paced.emit()

    def _receive(self, frame: Frame) -> None:
        if not self._wanted(frame):
            return
        self.frame = frame
        if self.current and frame.fit.ending is not Ending.STOPPED:
            # A paused run that blows up early keeps its place, so that mending the rate returns there.
            if self.playing or frame.fit.epoch >= self._epoch or frame.fit.ending is not Ending.DIVERGED:
                self._epoch, self.playing = END, False
        elif self.current and self.playing:
            self._epoch = frame.fit.epoch
        self.shown.emit()
        self.paced.emit()
        takers, self._takers = self._takers, []
        for use in takers:
            self.with_fit(use)

    def _fail(self, request: Request, error: Exception) -> None:
        if request.number == self._newest:
            self._stop_at(self._epoch)
            self.paced.emit()
            self.failed.emit(error)
