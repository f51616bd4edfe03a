"""PyInstaller's recipe for the self-contained app. `python app/start.py bundle` runs it."""

import platform
import re
import runpy
import shutil
import subprocess
import sys
from importlib.metadata import files
from pathlib import Path

from PyInstaller.utils.hooks import collect_data_files, collect_submodules

ASSETS = Path(SPECPATH).parent
ROOT = ASSETS.parent
ICON = str(ASSETS / ("icon.icns" if sys.platform == "darwin" else "icon.ico"))
UNUSED_MODULES = [
    *"tkinter matplotlib pandas PIL IPython pytest hypothesis mypy babel setuptools pygments rich yaml".split(),
    *"numba.cuda numba.tests numba.np.ufunc.tbbpool numba.np.ufunc.omppool pyqtgraph.examples pyqtgraph.opengl".split(),
    *"PySide6.QtNetwork PySide6.QtQml PySide6.QtQuick PySide6.QtDBus PySide6.QtSql PySide6.QtUiTools".split(),
    *"readline curses sqlite3 ssl _ssl _hashlib".split(),
]
UNUSED_FILES = re.compile(
    r"Qt6(Quick|Qml|Pdf|VirtualKeyboard|EglFS|EglFs|Network)|opengl32sw"
    r"|plugins/(egldeviceintegrations|generic|tls|networkinformation|platformthemes/libqgtk)"
    r"|platforms/(lib)?q(eglfs|linuxfb|minimal|vkkhr|vnc)|imageformats/(lib)?q(?!svg)|virtualkeyboard"
    r"|Qt/translations/(?!qtbase_zh_CN)|PySide6/translations/(?!qtbase_zh_CN)|pyqtgraph/(colors|icons/peegee)"
)

assets = [file for file in ASSETS.rglob("*") if file.is_file() and file.relative_to(ASSETS).parts[0] not in ("tools", "screenshots")]
kernels = Path(workpath, "kernels")
shutil.rmtree(kernels, ignore_errors=True)
if platform.machine().lower() in ("x86_64", "amd64"):
    subprocess.run([sys.executable, ASSETS / "tools/kernels.py", kernels], check=True)
shipped = [(str(file), f"bpfit/core/engine/machine/shipped/{file.parent.name}") for file in kernels.rglob("*.nbc")]
# chardet is compiled by mypyc, which hides its imports and puts its code in a module outside the package.
chardet = [*collect_submodules("chardet"), *(file.name.partition(".")[0] for file in files("chardet") if "__mypyc" in file.parts[0])]
analysis = Analysis(
    [str(ROOT / "app/bpfit/__main__.py")],
    pathex=[str(ROOT / "app")],
    datas=[(str(file), str(Path("bpfit") / file.parent.relative_to(ROOT))) for file in assets] + shipped + collect_data_files("chardet", includes=["**/*.bin"]),
    hiddenimports=["bpfit.api", *chardet, "numba._devicearray"],  # numba imports the last from C
    excludes=UNUSED_MODULES,
    # The kernels' cache is keyed on their sources.
    module_collection_mode={"bpfit.core.engine": "pyz+py", "bpfit.core.arrays": "pyz+py"},
)


def is_used(entry):
    name, source, _kind = entry
    # Linux desktops have their own graphics, font and toolkit libraries, which must match their drivers and themes.
    from_the_system = sys.platform == "linux" and re.match(r"/(usr/)?lib(64)?/(?!python)", source)
    return not UNUSED_FILES.search(Path(name).as_posix()) and (not from_the_system or re.match(r"lib(python|ffi|xcb-|xkbcommon|bz2|lzma)", name))


binaries, datas = ([entry for entry in entries if is_used(entry)] for entries in (analysis.binaries, analysis.datas))
sources = [source for _name, source, _kind in [*analysis.pure, *binaries, *datas]]
notices = runpy.run_path(str(ASSETS / "tools/licences.py"))["collect"](sources)
program = EXE(PYZ(analysis.pure), analysis.scripts, exclude_binaries=True, name="BPFit", console=False, icon=ICON)
folder = COLLECT(program, binaries, datas, name="BPFit")
if sys.platform == "darwin":
    documents = {"CFBundleTypeRole": "Editor", "CFBundleTypeExtensions": "bpfit csv tsv txt dat xlsx xls ods npy".split()}
    licences = Path(workpath, "THIRD-PARTY-LICENSES.txt")
    licences.write_text(notices, encoding="utf-8")
    BUNDLE(folder, [(licences.name, str(licences), "DATA")], name="BPFit.app", icon=ICON, info_plist={"CFBundleDocumentTypes": [documents]})
if sys.platform == "linux" and shutil.which("strip"):  # only these: stripping breaks numpy's patched libraries
    big = [file for pattern in ("libllvmlite.so", "libpython*", "lib-dynload/*.so") for file in Path(folder.name).rglob(pattern)]
    subprocess.run(["strip", "--strip-unneeded", *big], check=True)
Path(folder.name, "THIRD-PARTY-LICENSES.txt").write_text(notices, encoding="utf-8")
