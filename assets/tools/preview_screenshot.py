"""Takes the manual's screenshot of the preview, from a made-up lab sheet. Run it on any display."""

import math
import os
import tempfile
from pathlib import Path

from PySide6.QtCore import QEventLoop, QTimer

from bpfit.gui.startup.application import Application
from bpfit.resources import ASSETS

FREQUENCIES = {"50 Hz": 50, "100 Hz": 100, "200 Hz": 200, "500 Hz": 500, "1 kHz": 1000, "2 kHz": 2000, "3 kHz": 3000}


def lab_sheet() -> str:
    lines = ["Low-pass filter: frequency response", "Input,2 V", ""]
    for resistor, corner in (("1.5 kΩ", 1061), ("4.7 kΩ", 339)):
        ratios = [frequency / corner for frequency in FREQUENCIES.values()]
        lines += [f"With R = {resistor}", ",".join(["f", *FREQUENCIES])]
        lines += [",".join(["U (V)", *(f"{2 / math.hypot(1, ratio):.2f}" for ratio in ratios)])]
        lines += [",".join(["Phase (°)", *(f"{-math.degrees(math.atan(ratio)):.1f}" for ratio in ratios)]), ""]
    return "\n".join(lines)


def settle(application: Application) -> None:
    loop = QEventLoop()
    while True:
        QTimer.singleShot(200, loop.quit)
        loop.exec()
        if application.window.importer.preview and not application.window.tasks.active:
            return


def main(folder: Path) -> None:
    (path := folder / "filter.csv").write_text(lab_sheet(), encoding="utf-8")
    application = Application(path)
    settle(application)
    preview = application.window.importer.preview
    assert preview
    preview.answers["2"].click()
    preview.resize(preview.width(), 500)
    settle(application)
    preview.grab().save(str(ASSETS / "screenshots/preview.png"))
    preview.reject()
    application.window.close()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:
        os.environ.update(XDG_CONFIG_HOME=home, XDG_DATA_HOME=home, LANGUAGE="en")
        main(Path(home))
