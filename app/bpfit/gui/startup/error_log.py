"""What happens on an error that nobody expected: it is logged, the user is told, and their points are kept."""

import platform
import traceback
from contextlib import suppress
from datetime import datetime

import bpfit
from bpfit.gui import preferences
from bpfit.gui.window.workbench import Workbench
from bpfit.i18n import _

_MOST_BYTES = 1_000_000


def report(error: BaseException, window: Workbench) -> None:
    traceback.print_exception(error)
    log = preferences.own_folder() / "errors.log"
    heading = f"{datetime.now():%Y-%m-%d %H:%M:%S} BPFit {bpfit.__version__} on {platform.platform()}"
    with suppress(OSError):
        log.parent.mkdir(parents=True, exist_ok=True)
        full = log.exists() and log.stat().st_size > _MOST_BYTES
        with log.open("w" if full else "a", encoding="utf-8", errors="replace") as file:
            print(heading, window.experiment.settings, "".join(traceback.format_exception(error)), sep="\n", file=file)
    window.recovery.keep_soon()
    text = _("Something unexpected went wrong ({error}). Your data is still here; the details are in {log}")
    window.status.complain(
        text.format(error=type(error).__name__, log=log), _("Open the log"), lambda: window.status.reveal(log)
    )
