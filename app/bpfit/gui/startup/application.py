"""The running program: one window, and what the whole process needs around it."""

import gc
import signal
import sys
from pathlib import Path

from PySide6.QtCore import QEvent, QTimer
from PySide6.QtGui import QFileOpenEvent
from PySide6.QtWidgets import QApplication

from bpfit.gui import language
from bpfit.gui.startup import error_log
from bpfit.gui.toolkit import theme
from bpfit.gui.window.main import Window


def collect_garbage() -> None:
    """Much as Python would: the young objects often, and the older ones seldom."""
    new_objects, young_collections, middle_collections = gc.get_count()
    if new_objects <= 700:
        return
    if middle_collections > 50:
        gc.collect(2)
    elif young_collections > 10:
        gc.collect(1)
    else:
        gc.collect(0)


class Application(QApplication):
    def __init__(self, file: Path | None) -> None:
        super().__init__(["BPFit"])
        self.setDesktopFileName("bpfit")
        # Threads that want the GIL get it sooner than the default 5 ms, which a frame would pay many times over.
        sys.setswitchinterval(0.0005)
        # Python would collect on whichever thread is running, and a widget destroyed off its own thread crashes.
        gc.disable()
        theme.apply(self)
        language.apply()
        self._follow(Window(file))
        self.window.show()
        gc.freeze()  # what exists by now lasts, and going through it would stall the window
        self._collector = QTimer(self, interval=200)  # it also lets Python notice Ctrl+C
        self._collector.timeout.connect(collect_garbage)
        self._collector.start()
        sys.excepthook = lambda _kind, error, _trace: error_log.report(error, self.window)
        signal.signal(signal.SIGINT, lambda *_ignored: self.window.close())

    def _follow(self, window: Window) -> None:
        self.window = window
        window.replaced.connect(self._follow)

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QFileOpenEvent) and event.file():  # how macOS passes "Open with"
            self.window.importer.open(Path(event.file()))
        return super().event(event)
