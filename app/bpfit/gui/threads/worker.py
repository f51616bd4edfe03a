"""The thread that trains."""

from PySide6.QtCore import QThread, Signal

from bpfit.state.messages import Frame, Request
from bpfit.state.playback import Playback
from bpfit.state.trainer import Trainer


class Worker(QThread):
    """It runs a Trainer for the playback, and brings the answers back to the window's thread."""

    reported = Signal(Frame)
    """Once per epoch at a watchable pace, and otherwise once per frame, with all the losses since."""
    failed = Signal(Request, Exception)

    def __init__(self, playback: Playback) -> None:
        super().__init__()
        self._playback = playback
        self.trainer = Trainer(self.reported.emit, self.failed.emit)
        playback.asked.connect(self.trainer.ask)
        # This object lives on the window's thread, so Qt queues the signals for its own methods there.
        self.reported.connect(self._deliver)
        self.failed.connect(self._deliver_failure)
        self.start()

    def run(self) -> None:
        while not self.isInterruptionRequested():
            self.trainer.serve_next()

    def stop(self) -> None:
        self._playback.ignore_pending()
        self.requestInterruption()
        self.trainer.ask(None)
        self.wait()

    def _deliver(self, frame: Frame) -> None:
        self._playback.receive(frame)

    def _deliver_failure(self, request: Request, error: Exception) -> None:
        self._playback.fail(request, error)
