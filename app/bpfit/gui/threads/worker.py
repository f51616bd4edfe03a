"""The thread that trains. It serves one request at a time, and only the newest one waits."""

import math
import threading
from contextlib import suppress
from time import perf_counter
from typing import TYPE_CHECKING

from PySide6.QtCore import QThread, Signal

from bpfit.core import scores
from bpfit.core.data import Data
from bpfit.core.errors import Cancelled
from bpfit.core.explain.diagnosis import diagnose
from bpfit.core.fit import Fit
from bpfit.core.settings import Settings
from bpfit.state.messages import Frame, Request

if TYPE_CHECKING:
    from bpfit.core.training.run import Run

HISTORY_BYTES = 120_000_000
FRAME = 1 / 60
QUIET = 0.15
"""A retrain that takes less than this shows nothing on the way."""


def epochs_per_second(epoch: int, pace: float) -> float:
    """Most learning happens early, so play starts slowly. At pace 1, 520 epochs take 5 s."""
    return pace * 1.07 * (epoch + 3)


def first_picture(data: Data, settings: Settings, epoch: int) -> Fit:
    """At that epoch or, if it takes long to reach, on the way there."""
    from bpfit.core.training.run import Run

    run, deadline = Run(data, settings), perf_counter() + 2 * QUIET
    while not run.approach(epoch) and (run.epoch < 0 or perf_counter() < deadline):
        pass
    return run.fit()


class Worker(QThread):
    reported = Signal(Frame)
    """Once per epoch at a watchable pace, and otherwise once per frame, with all the losses since."""
    failed = Signal(Request, Exception)

    def __init__(self) -> None:
        super().__init__()
        self._waiting: Request | None = None
        self._called = threading.Event()
        self._lock = threading.Lock()
        self._run: Run | None = None
        self._seconds = 0.0

    def ask(self, request: Request | None) -> None:
        """Drop the work in hand for this request, or for none. It never blocks."""
        with self._lock:
            self._waiting = request
            self._called.set()

    def stop(self) -> None:
        self.requestInterruption()
        self.ask(None)
        self.wait()

    def run(self) -> None:
        while not self.isInterruptionRequested():
            self._called.wait()
            with self._lock:
                request, self._waiting = self._waiting, None
                self._called.clear()
            try:
                with suppress(Cancelled):
                    if request:
                        self._serve(request)
            except Exception as error:
                self._run = None
                self.failed.emit(request, error)

    def _pulse(self) -> None:
        if self._called.is_set():
            raise Cancelled

    def _serve(self, request: Request) -> None:
        from bpfit.core.training.run import Run  # numba loads here, while the window is already up

        if request.stored:
            self._run = None
            self._report_at_rest(request, request.stored)
            return
        run = self._run
        if not run or run.data is not request.data or run.settings != request.settings:
            self._run = run = None  # frees the old history first
            self._run, self._seconds = (run := Run(request.data, request.settings, HISTORY_BYTES)), 0.0
        self._reach(request, run)
        if request.pace:
            self._play(request, run)
        self._report_at_rest(request, run.fit())

    def _approach(self, run: "Run", epoch: int) -> bool:
        start, new = perf_counter(), 0 <= run.reached == run.epoch
        reached = run.approach(epoch)
        self._seconds += (perf_counter() - start) * new
        return reached

    def _reach(self, request: Request, run: "Run") -> None:
        start, first = perf_counter(), min(run.epoch, request.epoch)
        next_report, reported = start + QUIET, -1
        while not self._approach(run, request.epoch):
            now = perf_counter()
            # A short retrain is finished even when a newer one waits, or a moving slider would never see one.
            share_done = abs(run.epoch - first) / max(request.epoch - first, 1)
            if now - start > QUIET * min(share_done + 0.2, 1):
                self._pulse()
            if now > next_report and run.epoch > reported:
                self._report(request, run.fit(), arrived=False)
                next_report, reported = perf_counter() + 3 * FRAME, run.epoch

    def _play(self, request: Request, run: "Run") -> None:
        due = perf_counter()
        while run.epoch < run.last:
            self._report(request, run.fit())
            shown, speed = run.epoch, epochs_per_second(run.epoch, request.pace)
            step = math.ceil(min(speed * FRAME, run.last - shown))
            due = max(due, perf_counter() - FRAME) + step / speed
            deadline = max(due, perf_counter() + FRAME)
            while not self._approach(run, shown + step) and (perf_counter() < deadline or run.epoch == shown):
                self._pulse()
            self._called.wait(max(0, due - perf_counter()))
            self._pulse()

    def _report(self, request: Request, fit: Fit, arrived: bool = True, whole: bool = False) -> bool:
        """Big data is scored on a sample, unless `whole`. Return whether every row was scored."""
        most = None if whole else max(1000, int(0.002 / scores.row_cost(fit)))
        measured = scores.measure(fit, most, self._pulse if whole else lambda: None)
        losses, last = (self._run.losses, self._run.last) if self._run else (fit.losses, fit.epoch)
        results, advice = scores.scores(fit, measured), diagnose(fit, measured)
        self.reported.emit(Frame(request, fit, measured, results, advice, losses, last, arrived, self._seconds))
        return all(len(part.y) == part.out_of for part in measured)

    def _report_at_rest(self, request: Request, fit: Fit) -> None:
        if not self._report(request, fit):
            self._pulse()
            self._report(request, fit, whole=True)
