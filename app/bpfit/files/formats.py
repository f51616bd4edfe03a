"""The formats that a fit can be exported in."""

from collections.abc import Mapping

from bpfit.core.model import Fit
from bpfit.core.options import OptionError
from bpfit.files import disk, export, report
from bpfit.files.code import c, python
from bpfit.i18n import _

FORMATS = ("c", "python", "original", "csv")
PRECISIONS = ("float", "double")


def files(fit: Fit, format: str, name: str, precision: str) -> tuple[Mapping[str, disk.Content], str]:
    """The files by name, and anything that the user should be told."""
    for option, value, choices in (("format", format, FORMATS), ("precision", precision, PRECISIONS)):
        if value not in choices:
            raise OptionError(
                option, _("Expected {expected}, not “{value}”").format(expected=" / ".join(choices), value=value)
            )
    if format == "c":
        code = c.generate(fit, name, precision)
        return code.files, code.note
    if format == "python":
        return python.generate(fit, name), ""
    return report.tables(fit) if format == "csv" else export.files(fit), ""
