"""The sheets of xlsx, xls and ods files, as sources."""

import io
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from xml.parsers.expat import ExpatError

from python_calamine import CalamineError, CalamineWorkbook, CellError, SheetTypeEnum, SheetVisibleEnum

from bpfit.core.errors import InputError
from bpfit.files.tables import limits, markup
from bpfit.files.tables.areas import Area
from bpfit.files.tables.cells import Cell
from bpfit.files.tables.markup import Markup
from bpfit.files.tables.sheet import Band, Source
from bpfit.i18n import _

_ZIP, _OLE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_DAMAGE = (
    *(CalamineError, zipfile.BadZipFile, zlib.error, ExpatError, SyntaxError),
    *(EOFError, OSError, RuntimeError, LookupError, ValueError, OverflowError),
)
_ROWS_AT_ONCE = 2048
_UNCALCULATED = "=…"


def is_workbook(content: bytes) -> bool:
    return content.startswith((_ZIP, _OLE))


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except BaseException as error:
        # A panic in calamine's Rust is no Exception, and its class cannot be imported.
        if not isinstance(error, _DAMAGE) and type(error).__name__ != "PanicException":
            raise
        raise InputError(_("it is not a workbook that can be read ({cause})").format(cause=error)) from None


def _check_unpacked_size(archive: zipfile.ZipFile, limit: int) -> None:
    """Before calamine sees it, which unpacks without limit."""
    if sum(member.file_size for member in archive.infolist()) > limit:
        raise InputError(_("it unpacks to more than the limit of {size:,} MB").format(size=limit // 10**6))
    for member in archive.infolist():
        with archive.open(member) as file:
            while file.read(2**20):  # reading it through catches a false size
                pass


class _Cells(Source):
    def __init__(self, rows: list[list[Any]], found: Markup) -> None:
        self._rows, self.hidden, self.uncalculated = rows, frozenset(found.hidden), found.uncalculated
        for row, column in found.uncalculated:
            rows += [[] for _missing in range(row + 1 - len(rows))]
            rows[row] += [""] * (column + 1 - len(rows[row]))
            rows[row][column] = _UNCALCULATED
        self._fill(found.merged)

    def _fill(self, merged: list[Area]) -> None:
        """Only as far as there are other cells: a title may be merged across the whole sheet."""
        whole, filled = Area(0, 0, len(self._rows), max(map(len, self._rows), default=0)), 0
        for area in filter(None, (area.overlap(whole) for area in merged)):
            filled += area.height * area.width
            limits.check_size(1, filled)
            first = self._rows[area.top][area.left : area.left + 1] or [""]
            for row in self._rows[area.top : area.bottom]:
                row += [""] * (area.right - len(row))
                row[area.left : area.right] = first * area.width

    def row(self, index: int) -> list[Cell]:
        row = [cell.value if isinstance(cell, CellError) else cell for cell in self._rows[index]]
        while row and row[-1] == "":
            row.pop()
        return row

    def bands(self) -> Iterator[Band]:
        for top in range(0, len(self._rows), _ROWS_AT_ONCE):
            yield Band.of([self.row(index) for index in range(top, min(top + _ROWS_AT_ONCE, len(self._rows)))])


class Workbook:
    def __init__(self, content: bytes, limit: int) -> None:
        self._content = content
        with _explained():
            self._archive = zipfile.ZipFile(io.BytesIO(content)) if content.startswith(_ZIP) else None
            if self._archive:
                _check_unpacked_size(self._archive, limit)
            is_ods = self._archive and "content.xml" in self._archive.namelist()
            self._ods = markup.of_ods(self._archive) if self._archive and is_ods else None
            self._book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        sheets = [sheet for sheet in self._book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
        self.names = tuple(sheet.name for sheet in sorted(sheets, key=lambda s: s.visible != SheetVisibleEnum.Visible))

    def _markup(self, name: str) -> Markup:
        if self._ods is not None:
            return self._ods.get(name, Markup())
        if not self._archive:
            return markup.of_xls(self._content, name)
        return Markup() if "xl/workbook.bin" in self._archive.namelist() else markup.of_xlsx(self._archive, name)

    def source(self, name: str) -> Source:
        with _explained():
            found = self._markup(name)
            sheet = self._book.get_sheet_by_name(name, load_merged_cells=self._ods is None)
            if self._ods is None:
                found.merged = [Area(*first, last[0] + 1, last[1] + 1) for first, last in sheet.merged_cell_ranges]
            # Empty rows and columns in front are kept, so that positions are the ones that the user sees.
            return _Cells(sheet.to_python(skip_empty_area=False, preserve_errors=True), found)
