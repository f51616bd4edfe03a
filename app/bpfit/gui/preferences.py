"""What the window remembers between launches."""

from pathlib import Path

from PySide6.QtCore import QSettings, QStandardPaths


def store() -> QSettings:
    return QSettings(QSettings.Format.IniFormat, QSettings.Scope.UserScope, "BPFit", "BPFit")


def documents() -> Path:
    return Path(QStandardPaths.writableLocation(QStandardPaths.StandardLocation.DocumentsLocation))


def export_folder() -> Path:
    return Path(str(store().value("export_folder", documents() / "BPFit")))


def set_export_folder(folder: Path) -> None:
    store().setValue("export_folder", str(folder))


def last_folder() -> Path:
    return Path(str(store().value("last_folder", documents())))


def set_last_folder(folder: Path) -> None:
    store().setValue("last_folder", str(folder))


def recent_files() -> list[Path]:
    names = store().value("recent", [], list)
    return [Path(name) for name in names] if isinstance(names, list) else []


def add_recent_file(path: Path) -> None:
    store().setValue("recent", [str(each) for each in dict.fromkeys([path, *recent_files()])][:10])


def own_folder() -> Path:
    """For recovered points and the log."""
    return Path(QStandardPaths.writableLocation(QStandardPaths.StandardLocation.GenericDataLocation)) / "BPFit"
