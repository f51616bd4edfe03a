"""Starts the application, if this system can show it."""

from pathlib import Path

from bpfit.core.errors import InputError
from bpfit.gui import system


def main(file: Path | None) -> int:
    if obstacle := system.obstacle():
        raise InputError(obstacle)
    from bpfit.gui.application import Application

    return Application(file).exec()
