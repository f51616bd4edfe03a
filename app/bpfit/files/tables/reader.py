"""From a file or pasted text to a table."""

import codecs
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

import charset_normalizer

from bpfit.core.data import MAX_ROWS
from bpfit.core.errors import AmbiguityError, InputError
from bpfit.core.options import OptionError, refusal
from bpfit.files import disk
from bpfit.files.tables.shape import COMMA, POINT, NoTableError
from bpfit.files.tables.sources import HEAD, Text
from bpfit.files.tables.table import Table, find_table
from bpfit.files.tables.workbook import Workbook, is_workbook
from bpfit.i18n import _

MAX_BYTES = 500_000_000
_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "gb18030", "cp1252"]


@dataclass(frozen=True)
class Hints:
    """The user's answers, where a file can be read in more than one way."""

    sheet: str | None = None
    decimal: str | None = None
    table: str | None = None

    def __post_init__(self) -> None:
        if self.decimal not in (None, POINT, COMMA):
            raise OptionError("decimal", str(refusal("point / comma", self.decimal)))


@contextmanager
def _about(name: str) -> Iterator[None]:
    try:
        yield
    except AmbiguityError:
        raise
    except InputError as error:
        raise InputError(_("Cannot use {name}: {problem}.").format(name=name, problem=error)) from None


def decode(content: bytes) -> str:
    readings = charset_normalizer.from_bytes(
        content.removeprefix(codecs.BOM_UTF8), cp_isolation=_ENCODINGS, threshold=1.0
    )
    best = min(readings, key=lambda reading: reading.encoding != "utf_8", default=None)
    text = "\0 " if best is None else str(best).rstrip("\0")  # loggers pad their files
    if "\0" in text:
        raise InputError(_("it is a binary file, not a table in text or a workbook"))
    return text


def _from_text(text: str, hints: Hints, pulse: Callable[[], None]) -> Table:
    if len(text) > MAX_ROWS and max(text.count("\n"), text.count("\r")) > MAX_ROWS + HEAD:
        raise InputError(_("it has more than {limit:,} rows, which is the limit").format(limit=MAX_ROWS))
    return find_table(Text(text), hints.decimal, hints.table, pulse)


def _from_workbook(book: Workbook, hints: Hints, pulse: Callable[[], None]) -> Table:
    if hints.sheet is not None and hints.sheet not in book.names:
        raise InputError(
            _("it has no sheet “{sheet}”, only {names}").format(sheet=hints.sheet, names=", ".join(book.names))
        )
    problems = []
    for name in book.names if hints.sheet is None else [hints.sheet]:
        try:
            return replace(
                find_table(book.sheet(name), hints.decimal, hints.table, pulse), sheet=name, sheets=book.names
            )
        except NoTableError as problem:
            problems.append(problem)
    raise problems[0] if problems else InputError(_("it is empty"))


def read_text(text: str, name: str, hints: Hints, pulse: Callable[[], None] = lambda: None) -> Table:
    with _about(name):
        return _from_text(text, hints, pulse)


def read_bytes(content: bytes, name: str, hints: Hints, pulse: Callable[[], None] = lambda: None) -> Table:
    with _about(name):
        if is_workbook(content):
            table = _from_workbook(Workbook(content, MAX_BYTES), hints, pulse)
        else:
            table = _from_text(decode(content), hints, pulse)
    return replace(table, source=name.encode(errors="replace").decode())


def read_file(path: Path, hints: Hints, pulse: Callable[[], None] = lambda: None) -> Table:
    return read_bytes(disk.read_bytes(path, MAX_BYTES), path.name, hints, pulse)
