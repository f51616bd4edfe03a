"""Proves an installation: the window opens in Chinese, trains an example and saves a picture of itself."""

from pathlib import Path

from PySide6.QtCore import QEventLoop, QLibraryInfo, QTranslator
from PySide6.QtWidgets import QApplication

from bpfit import i18n
from bpfit.core.errors import InputError
from bpfit.files.examples import EXAMPLES
from bpfit.gui.canvas import figures
from bpfit.gui.plot.pictures import Pictures
from bpfit.gui.toolkit import theme
from bpfit.gui.window.main import Window


def run(picture: Path) -> None:
    application = QApplication(["BPFit"])
    theme.apply(application)
    i18n.set_language("zh_CN")
    window, loop = Window(), QEventLoop()
    experiment = window.experiment
    try:
        window.show()
        for example in EXAMPLES:
            window.show_example(example)
        window.inspect(1)
        window.commands["finish"].trigger()
        experiment.playback.shown.connect(lambda: loop.quit() if experiment.playback.current else None)
        experiment.playback.failed.connect(lambda _error: loop.quit())
        loop.exec()
        translations = QLibraryInfo.path(QLibraryInfo.LibraryPath.TranslationsPath)
        pictures, canvas = Pictures(), window.canvas
        if experiment.fit:
            list(figures.paint_report(pictures, experiment.fit, (), canvas.view, canvas.colours))
        checks = {
            "training": experiment.playback.current,
            "figures": pictures.files(),
            "the icon": not application.windowIcon().pixmap(32).isNull(),
            "Qt's translations": QTranslator().load("qtbase_zh_CN", translations),
            "saving the picture": window.grab().save(str(picture), "PNG"),
        }
    finally:
        window.worker.stop()  # not the window's own close, which would remember this layout
    if failed := [name for name, passed in checks.items() if not passed]:
        raise InputError(f"The self-check failed at: {', '.join(failed)}")
