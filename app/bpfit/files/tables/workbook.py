"""Sheets from xlsx, xls and ods files."""

import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager

from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

from bpfit.core.errors import InputError
from bpfit.files.tables.scan import MAX_CELLS
from bpfit.files.tables.sources import Sheet
from bpfit.i18n import _

_ZIP, _OLE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"


def is_workbook(content: bytes) -> bool:
    return content.startswith((_ZIP, _OLE))


def _check_size(content: bytes, limit: int) -> None:
    """Before calamine sees it: it unpacks without limit, and allocates the whole rectangle that cells span."""
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        if sum(member.file_size for member in archive.infolist()) > limit:
            raise InputError(_("it unpacks to more than the limit of {size:,} MB").format(size=limit // 10**6))
        for member in archive.infolist():
            rows, columns = 1, 26
            with archive.open(member) as file:  # reading it through also catches a false size
                while piece := file.read(2**20):
                    rows = max([rows, *map(int, re.findall(rb'row r="(\d{1,9})"', piece[piece.rfind(b'row r="') :]))])
                    for letters in set(re.findall(rb' r="([A-Z]{2,3})\d', piece)):
                        columns = max(columns, sum((code - 64) * 26**at for at, code in enumerate(letters[::-1])))
            if rows * columns > MAX_CELLS:
                raise InputError(_("it has more than {limit:,} cells, which is the limit").format(limit=MAX_CELLS))


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except (CalamineError, zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError) as error:
        raise InputError(_("it is not a workbook that can be read ({cause})").format(cause=error)) from None


class Workbook:
    def __init__(self, content: bytes, limit: int) -> None:
        with _explained():
            if content.startswith(_ZIP):
                _check_size(content, limit)
            self._book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        sheets = sorted(self._book.sheets_metadata, key=lambda sheet: sheet.visible != SheetVisibleEnum.Visible)
        self.names = tuple(sheet.name for sheet in sheets)

    def sheet(self, name: str) -> Sheet:
        with _explained():
            sheet = self._book.get_sheet_by_name(name, load_merged_cells=False)
            # Empty rows and columns in front are kept, so that positions are the ones that the user sees.
            return Sheet(sheet.to_python(skip_empty_area=False))
