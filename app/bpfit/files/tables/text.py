"""A text file as the source of a sheet."""

import io
import re
from bisect import bisect_right
from collections.abc import Iterator
from typing import TextIO

import chardet

from bpfit.core.data import MAX_ROWS
from bpfit.core.errors import InputError
from bpfit.files.tables import limits, lines, plain, serial, styles
from bpfit.files.tables.lines import SPACES
from bpfit.files.tables.sheet import Band, Pulse, Source
from bpfit.i18n import _

_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "gb18030", "cp1252")
_PADDING = "\0\x1a"
"""What loggers and DOS leave at the end of a file."""
_FIRST_PIECE, _LARGEST_PIECE = 2**9, 2**16
"""In characters. They start small, so that a header slows few rows, and stay too small to stall the window."""
_SAMPLE = 120
"""Lines from which to tell how the file is written."""


def decoded(content: bytes, encoding: str | None = None) -> TextIO:
    start = content[: chardet.DEFAULT_MAX_BYTES].rstrip(_PADDING.encode()).replace(b"\x1b[", b"")
    if not (encoding := encoding or chardet.detect(start, include_encodings=_ENCODINGS)["encoding"]):
        raise InputError(_("it is a binary file, not a table in text or a workbook"))
    return io.TextIOWrapper(io.BytesIO(content), encoding, errors="replace", newline="")


def _pieces(stream: TextIO) -> Iterator[str]:
    """Of whole lines."""
    size = _FIRST_PIECE
    while piece := stream.read(size):
        piece += stream.readline()
        if piece.endswith("\r"):  # some programs end their lines with \r\r\n
            piece += stream.readline()
        for _line in range(lines.LINES_IN_A_CELL if '"' in piece else 0):
            piece += stream.readline() if piece.count('"') % 2 else ""
        if piece.endswith("\r\r\n"):
            piece = piece.replace("\r\r\n", "\n")
        if "\x1b" in piece:  # a terminal's colours
            piece = re.sub(r"\x1b\[[\d;]*m", "", piece)
        yield piece.strip(_PADDING).removeprefix("\ufeff")
        size = min(2 * size, _LARGEST_PIECE)


def _lines_of(piece: str) -> list[str]:
    found = piece.splitlines()
    if '"' in piece:
        lines.join_quoted(found)
    return found


def _sample(pieces: list[str]) -> list[str]:
    """Lines with a digit, from all over the file."""
    found = [line for piece in pieces[:: len(pieces) // 6 + 1] for line in _lines_of(piece)]
    if len(found) > 10 * _SAMPLE:
        found = found[:: len(found) // (2 * _SAMPLE) | 1]  # an odd step, in case every other line is blank
    found = [line for line in found if re.search(r"\d", line)]
    return found[:: len(found) // _SAMPLE | 1]


class Text(Source):
    def __init__(self, stream: TextIO, pulse: Pulse) -> None:
        pieces = list(_pieces(stream))
        if sum(map(len, pieces)) > 2 * MAX_ROWS:  # refuse it before the work
            limits.check_size(sum(piece.count("\n") or piece.count("\r") for piece in pieces))
        self.is_ascii, sample = all(piece.isascii() for piece in pieces), _sample(pieces)
        for rewrite in (serial.without_stamps, styles.without_lists, styles.without_brackets, styles.with_semicolons):
            if (rewritten := rewrite(pieces, sample)) is not pieces:
                pieces, sample = rewritten, _sample(rewritten)
        self._pieces, self.titles = serial.by_name(pieces, pulse)
        self.separator = "\t" if self.titles else lines.find_separator(sample)
        self._joins_words = self.separator == SPACES and styles.has_cells_of_several_words(sample)
        if self.separator == SPACES:
            self._pieces[:3] = map(styles.with_corner, self._pieces[:3])
        self._tops = [0]
        self._latest: tuple[int, list[str]] = -1, []

    def _split(self, line: str) -> list[str]:
        row = lines.split(line, self.separator)
        return styles.with_words_joined(row) if self._joins_words else row

    def _band(self, piece: str) -> Band:
        first_line = piece[: piece.find("\n") + 1]
        ending = first_line[len(first_line.rstrip(self.separator + "\r\n")) :]
        bare = piece.replace(ending, "\n") if self.separator in ending else piece  # lines that end with a separator
        if found := plain.numbers(bare, None if self.separator == SPACES else self.separator):
            return Band(*found)
        return Band.of([self._split(line) for line in _lines_of(piece)])

    def bands(self) -> Iterator[Band]:
        self._pieces = [piece for piece in self._pieces if piece]
        self._tops = [0]
        for piece in self._pieces:
            band = self._band(piece)
            self._tops.append(self._tops[-1] + len(band.forms))
            yield band

    def line(self, index: int) -> str:
        number, latest = bisect_right(self._tops, index) - 1, self._latest
        if latest[0] != number:
            self._latest = latest = number, _lines_of(self._pieces[number])
        return latest[1][index - self._tops[number]]

    def row(self, index: int) -> list[str]:
        return self._split(self.line(index))
