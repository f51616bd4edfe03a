"""What calamine does not tell about a sheet: its true extent, hidden columns, and formulas without a value."""

import io
import re
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from typing import IO
from xml.etree import ElementTree
from xml.parsers import expat

from bpfit.core.data import MAX_COLUMNS
from bpfit.files.tables import limits
from bpfit.files.tables.areas import Area, column_number

_TAG = rb"<(?:\w{1,20}:)?"
_FILLED = re.compile(_TAG + rb"""c\s[^<>]{0,200}?(?<!\w)r=["']([A-Za-z]{1,3})(\d{1,10})["'][^<>]{0,200}(?<!/)>(?!</)""")
_UNCALCULATED = re.compile(
    _FILLED.pattern + rb"(?<!\"str\">)\s*" + _TAG + rb"f\b[^<>]*(?:/>|>[^<]*</[\w:]+>)\s*"
    rb"(?:" + _TAG + rb"v\s*/>|" + _TAG + rb"v></[\w:]+>)?\s*</"
)
_ROW = re.compile(
    _TAG + rb"""row\s[^<>]{0,200}?(?<!\w)r=["'](\d{1,10})["'][^<>]{0,400}(?<!/)>\s*""" + _TAG + rb"c(?![^<>]*\sr=)"
)
_COLUMNS = re.compile(_TAG + rb"col\s([^<>]*)>")
_ATTRIBUTE = re.compile(rb"""(\w{1,20})=["']([^"']*)""")
_PIECE = 2**18


@dataclass
class Markup:
    hidden: set[int] = field(default_factory=set)
    uncalculated: list[tuple[int, int]] = field(default_factory=list)
    merged: list[Area] = field(default_factory=list)
    """Only for ods, where calamine does not read them."""

    def hide(self, first: int, count: int) -> None:
        self.hidden.update(range(first, min(first + count, MAX_COLUMNS)))


def _whole_rows(file: IO[bytes]) -> Iterator[bytes]:
    waiting: list[bytes] = []
    while piece := file.read(_PIECE):
        rows, end, rest = piece.rpartition(b"row>")
        if end:
            yield b"".join([*waiting, rows, end])
            waiting.clear()
        waiting.append(rest)
    yield b"".join(waiting)


def _xlsx_member(archive: zipfile.ZipFile, sheet: str) -> str:
    members = {name.lower().replace("\\", "/"): name for name in archive.namelist()}
    book, links = (
        ElementTree.fromstring(archive.read(members[name]))
        for name in ("xl/workbook.xml", "xl/_rels/workbook.xml.rels")
    )
    targets = {link.get("Id"): link.get("Target", "") for link in links}
    entries = {entry.get("name"): entry.attrib for entry in book.iterfind(".//{*}sheet")}
    link = {key.rpartition("}")[2]: value for key, value in entries[sheet].items()}["id"]
    return members["xl/" + targets[link].lower().removeprefix("/").removeprefix("xl/")]


def of_xlsx(archive: zipfile.ZipFile, sheet: str) -> Markup:
    """It also checks the size, since calamine allocates the whole rectangle that the cells with a value span."""
    markup, height, width = Markup(), 1, 1
    with archive.open(_xlsx_member(archive, sheet)) as file:
        for piece in _whole_rows(file):
            filled = _FILLED.findall(piece)
            height = max([height, *(int(row) for _letters, row in filled), *map(int, _ROW.findall(piece))])
            width = max([width, *(column_number(name.decode().upper()) + 1 for name in dict(filled))])
            limits.check_size(height, width)
            for name, row in _UNCALCULATED.findall(piece) if b"f>" in piece or b"f " in piece else ():
                markup.uncalculated.append((int(row) - 1, column_number(name.decode().upper())))
            for given in (dict(_ATTRIBUTE.findall(text)) for text in _COLUMNS.findall(piece)):
                if given.get(b"hidden") in (b"1", b"true"):
                    markup.hide(int(given[b"min"]) - 1, int(given[b"max"]) - int(given[b"min"]) + 1)
    return markup


class _OdsWalker:
    """Follows the rows and cells of an OpenDocument spreadsheet, each of which can stand for many alike."""

    def __init__(self) -> None:
        self.sheets: dict[str, Markup] = {}
        self._markup = Markup()
        self._row = self._next_row = self._column = self._width = 0

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        repeats = max(int(attributes.get("table:number-columns-repeated", 1)), 1)
        if tag == "table:table":
            self._markup = self.sheets[attributes.get("table:name", "")] = Markup()
            self._row = self._next_row = self._column = self._width = 0
        elif tag == "table:table-column":
            if attributes.get("table:visibility", "visible") != "visible":
                self._markup.hide(self._column, repeats)
            self._column += repeats
        elif tag == "table:table-row":
            self._row, self._column = self._next_row, 0
            self._next_row += max(int(attributes.get("table:number-rows-repeated", 1)), 1)
        elif tag in ("table:table-cell", "table:covered-table-cell"):
            self._cell(attributes, repeats)
            self._column += repeats

    def _cell(self, attributes: dict[str, str], repeats: int) -> None:
        has_value = any(key.startswith("office:") and key.endswith(("value", "value-type")) for key in attributes)
        if has_value or "table:formula" in attributes:
            self._width = max(self._width, self._column + repeats)
            limits.check_size(self._next_row, self._width)
        if "table:formula" in attributes and not has_value:
            self._markup.uncalculated.append((self._row, self._column))
        height, width = (int(attributes.get(f"table:number-{part}-spanned", 1)) for part in ("rows", "columns"))
        if height > 1 or width > 1:
            self._markup.merged.append(Area(self._row, self._column, self._row + height, self._column + width))


def of_ods(archive: zipfile.ZipFile) -> dict[str, Markup]:
    """For all sheets. It also checks their sizes, since calamine reads them all as it opens the file."""
    walker, parser = _OdsWalker(), expat.ParserCreate()
    parser.StartElementHandler = walker.start
    with archive.open("content.xml") as file:
        parser.ParseFile(file)
    return walker.sheets


def of_xls(content: bytes, sheet: str) -> Markup:
    import xlrd  # few workbooks are this old

    # Instruments write xls files that calamine reads and xlrd does not, and those hide no columns.
    with suppress(Exception):
        book = xlrd.open_workbook(file_contents=content, formatting_info=True, on_demand=True, logfile=io.StringIO())
        return Markup({column for column, info in book.sheet_by_name(sheet).colinfo_map.items() if info.hidden})
    return Markup()
