"""The formats that a fit can be exported in."""

from collections.abc import Mapping
from pathlib import Path

from bpfit.core.fit import Fit
from bpfit.core.options import OptionError, refusal
from bpfit.files import disk, export, report
from bpfit.files.code import c, python

FORMATS = ("c", "python", "original", "csv")
PRECISIONS = ("float", "double")


def _files(fit: Fit, format: str, name: str, precision: str) -> tuple[Mapping[str, disk.Content], str]:
    for option, value, choices in (("format", format, FORMATS), ("precision", precision, PRECISIONS)):
        if value not in choices:
            raise OptionError(option, str(refusal(" / ".join(choices), value)))
    if format == "c":
        code = c.generate(fit, name, precision)
        return code.files, code.note
    if format == "python":
        return python.generate(fit, name), ""
    return report.tables(fit) if format == "csv" else export.files(fit), ""


def write(fit: Fit, folder: Path, format: str, name: str, precision: str, force: bool) -> tuple[list[Path], str]:
    """Return the files written, and anything that the user should be told."""
    files, note = _files(fit, format, name, precision)
    if not force:
        disk.refuse_to_replace(folder, files)
    disk.write_files(folder, files)
    return [folder / file for file in files], note
