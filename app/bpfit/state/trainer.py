"""Turns requests into frames. It serves one request at a time, and only the newest one waits."""

import math
import threading
from collections.abc import Callable
from contextlib import suppress
from time import perf_counter
from typing import TYPE_CHECKING

from bpfit.core import scores
from bpfit.core.errors import Cancelled
from bpfit.core.explain.diagnosis import diagnose
from bpfit.core.fit import Fit
from bpfit.state.history import Setup
from bpfit.state.messages import Frame, Request

if TYPE_CHECKING:
    from bpfit.core.training.run import Run
    from bpfit.core.uncertainty.band import Band

HISTORY_BYTES = 120_000_000
FRAME = 1 / 60
QUIET = 0.15
"""A retrain that takes less than this shows nothing on the way."""
_SCORING, _BANDING = 0.002, 0.03
"""The seconds that a moving picture may spend on its scores, and on its band."""


def epochs_per_second(epoch: int, pace: float) -> float:
    """Most learning happens early, so play starts slowly. At pace 1, 520 epochs take 5 s."""
    return pace * 1.07 * (epoch + 3)


def first_picture(setup: Setup, epoch: int) -> Fit:
    """At that epoch or, if it takes long to reach, on the way there."""
    if setup.stored:
        return setup.stored
    from bpfit.core.training.run import Run

    run = Run(setup.data, setup.settings)
    deadline = perf_counter() + 2 * QUIET
    while not run.approach(epoch):
        if run.epoch >= 0 and perf_counter() > deadline:
            break
    return run.fit()


class Trainer:
    """One thread calls `serve_next` again and again, and any other may `ask`."""

    def __init__(self, report: Callable[[Frame], object], fail: Callable[[Request, Exception], object]) -> None:
        self._send = report
        self._fail = fail
        self._waiting: Request | None = None
        self._called = threading.Event()
        self._lock = threading.Lock()
        self._run: Run | None = None
        self._seconds = 0.0
        self._has_trained = self._has_made_a_band = False

    def ask(self, request: Request | None) -> None:
        """Drop the work in hand for this request, or for none. It never blocks."""
        with self._lock:
            self._waiting = request
            self._called.set()

    def serve_next(self) -> None:
        """Wait for a request, and serve it until it is done or another comes."""
        self._called.wait()
        with self._lock:
            request, self._waiting = self._waiting, None
            self._called.clear()
        if not request:
            return
        try:
            with suppress(Cancelled):
                self._serve(request)
        except Exception as error:
            self._run = None
            self._fail(request, error)

    def _yield_to_newer(self) -> None:
        if self._called.is_set():
            raise Cancelled

    def _serve(self, request: Request) -> None:
        if request.stored:
            self._run = None
            self._report_at_rest(request, request.stored)
            return
        run = self._run_for(request)
        if request.pace and not (request.epoch or self._has_trained):  # training may first have to compile
            self._report(request, run.untrained(), arrived=False)
        self._has_trained = True
        self._reach(request, run)
        if request.pace:
            self._play(request, run)
        self._report_at_rest(request, run.fit())

    def _run_for(self, request: Request) -> "Run":
        from bpfit.core.training.run import Run  # numba loads here, while the window is already up

        if not self._run or self._run.data is not request.data or self._run.settings != request.settings:
            self._run = None  # frees the old history first
            self._run = Run(request.data, request.settings, HISTORY_BYTES)
            self._seconds = 0.0
        return self._run

    def _approach(self, run: "Run", epoch: int) -> bool:
        """One slice of work. Epochs that are only replayed do not count as time spent training."""
        breaks_new_ground = 0 <= run.reached == run.epoch
        start = perf_counter()
        reached = run.approach(epoch)
        if breaks_new_ground:
            self._seconds += perf_counter() - start
        return reached

    def _reach(self, request: Request, run: "Run") -> None:
        start, first = perf_counter(), min(run.epoch, request.epoch)
        next_report, reported = start + QUIET, -1
        while not self._approach(run, request.epoch):
            now = perf_counter()
            # A short retrain is finished even when a newer one waits, or a moving slider would never see one.
            share_done = abs(run.epoch - first) / max(request.epoch - first, 1)
            may_converge_soon = request.settings.optimizer == "lm"
            if now - start > QUIET * min(share_done + may_converge_soon + 0.2, 1):
                self._yield_to_newer()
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
                self._yield_to_newer()
            self._called.wait(max(0, due - perf_counter()))
            self._yield_to_newer()

    def _report(self, request: Request, fit: Fit, arrived: bool = True, whole: bool = False) -> bool:
        """Big data is scored on a sample, and a slow band is left out, unless `whole`. Return whether all was done."""
        if whole:
            measured = scores.measure(fit, None, self._yield_to_newer)
        else:
            measured = scores.measure(fit, max(1000, int(_SCORING / scores.row_cost(fit))))
        losses, last = (self._run.losses, self._run.last) if self._run else (fit.losses, fit.epoch)
        results, advice = scores.scores(fit, measured), diagnose(fit, measured)
        band, no_band = self._band(fit, whole) if request.with_band and (whole or not request.stored) else (None, "")
        self._send(Frame(request, fit, measured, results, advice, losses, last, arrived, self._seconds, band, no_band))
        is_band_due = request.with_band and not (band or no_band)
        return all(len(part.y) == part.out_of for part in measured) and not is_band_due

    def _band(self, fit: Fit, whole: bool) -> tuple["Band | None", str]:
        from bpfit.core.uncertainty import band

        # The very first may have to compile, and the curve must not wait for that.
        if not whole and (not self._has_made_a_band or band.seconds(fit) > _BANDING):
            return None, ""
        self._has_made_a_band = True
        try:
            return band.Band(fit, self._yield_to_newer if whole else lambda: None), ""
        except band.NoBandError as error:
            return None, str(error)

    def _report_at_rest(self, request: Request, fit: Fit) -> None:
        if not self._report(request, fit):
            self._yield_to_newer()
            self._report(request, fit, whole=True)
