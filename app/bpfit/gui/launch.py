"""Starts the application."""

import gc
import signal
import sys
from pathlib import Path
from typing import TYPE_CHECKING

from bpfit.core.errors import InputError
from bpfit.gui import system

if TYPE_CHECKING:
    from PySide6.QtWidgets import QApplication

    from bpfit.gui.window import Window


def start(file: Path | None) -> tuple["QApplication", "Window"]:
    if obstacle := system.obstacle():
        raise InputError(obstacle)
    from PySide6.QtWidgets import QApplication

    from bpfit.gui import theme
    from bpfit.gui.window import Window

    # Threads that want the GIL get it sooner than the default 5 ms, which a frame would pay many times over.
    sys.setswitchinterval(0.0005)
    application = QApplication(["BPFit"])
    application.setOrganizationName("BPFit")
    application.setDesktopFileName("bpfit")
    theme.apply(application)
    window = Window(file)
    window.show()
    _collect_garbage_here(application)
    return application, window


def _collect_garbage_here(application: "QApplication") -> None:
    """Python would collect on whichever thread is running, and a widget destroyed off its own thread crashes."""
    from PySide6.QtCore import QTimer

    def collect() -> None:
        counts, limits = gc.get_count(), gc.get_threshold()
        if counts[0] > limits[0]:
            gc.collect(2 if counts[2] > 50 else 1 if counts[1] > 10 else 0)

    gc.disable()
    gc.freeze()  # what exists by now lasts, and going through it would stall the window
    timer = QTimer(application)
    timer.timeout.connect(collect)
    timer.start(200)  # this also lets Python notice Ctrl+C


def main(file: Path | None) -> int:
    application, window = start(file)
    signal.signal(signal.SIGINT, lambda *_ignored: window.close())
    return application.exec()
