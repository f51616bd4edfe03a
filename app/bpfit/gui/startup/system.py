"""What Linux must provide before Qt can open a window. Without it, Qt aborts with no useful word."""

import ctypes
import os
import sys
from importlib.util import find_spec
from pathlib import Path

from bpfit.core.errors import InputError

_ALWAYS = {
    "libGL.so.1": "libgl1",
    "libEGL.so.1": "libegl1",
    "libglib-2.0.so.0": "libglib2.0-0",
    "libfontconfig.so.1": "libfontconfig1",
    "libdbus-1.so.3": "libdbus-1-3",
    "libxkbcommon.so.0": "libxkbcommon0",
}
_ON_X11 = {
    "libxkbcommon-x11.so.0": "libxkbcommon-x11-0",
    "libX11-xcb.so.1": "libx11-xcb1",
    "libxcb-cursor.so.0": "libxcb-cursor0",
    "libxcb-icccm.so.4": "libxcb-icccm4",
    "libxcb-image.so.0": "libxcb-image0",
    "libxcb-keysyms.so.1": "libxcb-keysyms1",
    "libxcb-render-util.so.0": "libxcb-render-util0",
    "libxcb-shape.so.0": "libxcb-shape0",
    "libxcb-xkb.so.1": "libxcb-xkb1",
}


def _load_error(library: str | Path) -> str:
    try:
        ctypes.CDLL(str(library))
    except OSError as error:
        return str(error)
    return ""


def obstacle() -> str:
    """Why no window can open and what to do about it, or nothing if one can."""
    qt = find_spec("PySide6")
    if sys.platform != "linux" or not qt or not qt.origin:
        return ""
    platform = os.environ.get("QT_QPA_PLATFORM") or ("wayland" if os.environ.get("WAYLAND_DISPLAY") else "xcb")
    x11 = platform == "xcb"
    library = Path(qt.origin).parent / "Qt" / ("plugins/platforms/libqxcb.so" if x11 else "lib/libQt6Gui.so.6")
    if library.exists() and (error := _load_error(library)):
        needs = _ALWAYS | _ON_X11 if x11 else _ALWAYS
        packages = [package for name, package in needs.items() if _load_error(name)] or list(needs.values())
        return (
            f"The window needs system libraries that are missing ({error}).\n"
            f"On Debian or Ubuntu, run:\n\n    sudo apt install {' '.join(packages)} fonts-dejavu-core\n\n"
            "Other systems have packages with similar names."
        )
    if x11 and not os.environ.get("DISPLAY"):
        return "There is no display to open the window on. See `bpfit --help` for what works without one."
    return ""


def require() -> None:
    if problem := obstacle():
        raise InputError(problem)
