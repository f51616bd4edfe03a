"""Axes, points and lines on any Qt surface: the screen, a PNG or an SVG.

Values become pixels in numpy, in double precision, so the three agree however large the values are.
"""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QImage, QPaintEngine, QPainter, QPen, QPolygonF

from bpfit.core.arrays import Floats
from bpfit.gui.canvas.view import Projection
from bpfit.gui.toolkit import theme

_MOST_SHAPES = 3000
"""More points than this are painted as one image."""
_Align = Qt.AlignmentFlag


@dataclass(frozen=True)
class Palette:
    background: str
    axes: str
    labels: str
    grid: str
    beyond: str
    training: str
    held_out: str
    prediction: str
    curve: str


SCREEN = Palette("#000000", "#ffffff", "#8b909a", "#17181c", "#0d0e12", "#ffff55", theme.HELD_OUT, "#aa0000", "#f03a3a")
PRINT = Palette("#ffffff", "#000000", "#333333", "#e9e9e9", "#f5f5f5", "#1f5fae", "#00897b", "#c62828", "#c62828")


@dataclass(frozen=True)
class Look:
    colour: str
    shape: Literal["dot", "ring", "square", "line", "dashes"]
    size: float
    """A point's radius, or a line's width."""


def one_line(text: str) -> str:
    """Control characters would also make an SVG invalid."""
    return "".join(character if character.isprintable() else " " for character in text).strip()


class Plot:
    def __init__(self, painter: QPainter, projection: Projection, palette: Palette, font: QFont) -> None:
        self.painter, self.projection, self.palette = painter, projection, palette
        self._is_raster = painter.paintEngine().type() == QPaintEngine.Type.Raster
        font = QFont(font)
        font.setPixelSize(round(12 * projection.magnify))
        painter.setFont(font)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)

    def fill(self) -> None:
        self.painter.fillRect(0, 0, self.projection.width, self.projection.height, QColor(self.palette.background))

    def text(self, x: float, y: float, text: str, align: Qt.AlignmentFlag, colour: str = "", room: float = 0) -> None:
        """Text with the side or corner that `align` names at (x, y)."""
        metrics = self.painter.fontMetrics()
        text = metrics.elidedText(
            one_line(text), Qt.TextElideMode.ElideRight, round(room) or self.projection.width - 40
        )
        width = metrics.horizontalAdvance(text)
        x -= width if align & _Align.AlignRight else width / 2 if align & _Align.AlignHCenter else 0
        y += (
            metrics.ascent()
            if align & _Align.AlignTop
            else metrics.capHeight() / 2
            if align & _Align.AlignVCenter
            else 0
        )
        self.painter.setPen(QColor(colour or self.palette.labels))
        self.painter.drawText(QPointF(min(max(x, 2), self.projection.width - width - 2), y), text)

    def rule(self, x1: float, y1: float, x2: float, y2: float, colour: str) -> None:
        """A crisp line, one pixel wide."""
        self.painter.setPen(QPen(QColor(colour), 1))
        self.painter.drawLine(QLineF(*(math.floor(value) + 0.5 for value in (x1, y1, x2, y2))))

    def axes(self, x_name: str, y_name: str) -> None:
        projection, palette, area = self.projection, self.palette, self.projection.area
        classic, magnify = projection.view.classic, projection.magnify
        x_span, y_span = projection.visible()
        column, row = area.left(), area.bottom()
        if classic:
            column, row = float(projection.column(0)), float(projection.row(0))
        # Where the origin is out of sight, the labels stay at the nearest edge.
        label_column = min(max(column, 52 * magnify), area.right()) if classic else column
        label_row = min(max(row, 0), area.bottom() - 24 * magnify) if classic else row
        x_ticks = x_span.ticks(area.width() / (70 * magnify))
        if (widest := max((len(text) for _value, text in x_ticks), default=0)) > 6:
            x_ticks = x_span.ticks(area.width() / (11 * widest * magnify))
        for value, text in x_ticks:
            at = float(projection.column(value))
            if not classic:
                self.rule(at, area.top(), at, row, palette.grid)
            if value or not classic:
                self.rule(at, row, at, row + 3, palette.labels)
                self.text(at, label_row + 6, text, _Align.AlignHCenter | _Align.AlignTop)
        for value, text in y_span.ticks(area.height() / (64 * magnify)):
            at = float(projection.row(value))
            if not classic:
                self.rule(column, at, area.right(), at, palette.grid)
            if not classic or (value and 30 < at < area.bottom() - 30):
                self.rule(column - 3, at, column, at, palette.labels)
                self.text(label_column - 7, at, text, _Align.AlignRight | _Align.AlignVCenter)
        self.rule(area.left(), row, area.right(), row, palette.axes)
        self.rule(column, area.top(), column, area.bottom(), palette.axes)
        if classic:
            self.text(area.right() - 8, max(label_row - 8, 16), x_name, _Align.AlignRight)
            self.text(label_column + 8, 8, y_name, _Align.AlignLeft | _Align.AlignTop)
        else:
            self.text(area.right(), projection.height - 14 * magnify, x_name, _Align.AlignRight, palette.axes)
            self.text(12, area.top() - 12 * magnify, y_name, _Align.AlignLeft, palette.axes)

    def draw(self, x: Floats, y: Floats, look: Look) -> None:
        self.painter.save()
        if look.shape in ("line", "dashes"):
            self._line(*_clipped(self.projection.column(x), self.projection.row(y), self.projection.area), look)
        elif len(x) > _MOST_SHAPES:
            self._cloud(x, y, look)
        else:
            columns, rows, area = self.projection.column(x), self.projection.row(y), self.projection.area
            inside = (
                (area.left() <= columns) & (columns <= area.right()) & (area.top() <= rows) & (rows <= area.bottom())
            )
            self._points(columns[inside], rows[inside], look)
        self.painter.restore()

    def _points(self, columns: Floats, rows: Floats, look: Look) -> None:
        painter, radius = self.painter, look.size
        hollow = look.shape != "dot"
        painter.setPen(QPen(QColor(look.colour), 1.3) if hollow else QPen(Qt.PenStyle.NoPen))
        painter.setBrush(Qt.BrushStyle.NoBrush if hollow else QColor(look.colour))
        shape = painter.drawRect if look.shape == "square" else painter.drawEllipse
        for left, top in zip((columns - radius).tolist(), (rows - radius).tolist(), strict=True):
            shape(QRectF(left, top, 2 * radius, 2 * radius))

    def _cloud(self, x: Floats, y: Floats, look: Look) -> None:
        """Mark every pixel that has a point, so that one outlier in a million still shows."""
        area = self.projection.area.toRect()
        width, height = area.width() + 2, area.height() + 2  # points out of sight land in the border
        hit = np.zeros((height, width), bool)
        for start in range(0, len(x), 2**15):  # pieces that stay in the processor's cache
            part = slice(start, start + 2**15)
            columns = np.fmin(np.fmax(self.projection.column(x[part]) - (area.left() - 1), 0), width - 1)
            rows = np.fmin(np.fmax(self.projection.row(y[part]) - (area.top() - 1), 0), height - 1)
            hit.ravel()[rows.astype(np.int32) * width + columns.astype(np.int32)] = True
        hit[[0, -1]] = hit[:, [0, -1]] = False
        grown = hit[1:-1, 1:-1] | hit[:-2, 1:-1] | hit[2:, 1:-1] | hit[1:-1, :-2] | hit[1:-1, 2:]
        pixels = grown * np.uint32(QColor(look.colour).rgba())
        self.painter.drawImage(
            area, QImage(pixels.data, width - 2, height - 2, QImage.Format.Format_ARGB32_Premultiplied)
        )

    def _line(self, columns: Floats, rows: Floats, look: Look) -> None:
        pen = QPen(QColor(look.colour), look.size, c=Qt.PenCapStyle.RoundCap, j=Qt.PenJoinStyle.RoundJoin)
        if look.shape == "dashes":
            pen.setDashPattern([3, 3])
        self.painter.setPen(pen)
        # Qt's rasteriser takes quadratic time over a wide line that doubles back, so it gets short pieces.
        runs = np.flatnonzero(np.diff(np.isnan(columns + rows), prepend=True, append=True))
        for start, stop in runs.reshape(-1, 2):
            points = list(map(QPointF, columns[start:stop].tolist(), rows[start:stop].tolist()))
            step = max(len(points), 1) if not self._is_raster or look.shape == "dashes" else 24
            for first in range(0, len(points) - 1, step):
                self.painter.drawPolyline(QPolygonF(points[first : first + step + 1]))

    def legend(self, entries: list[tuple[str, Look]], left: bool = False, low: bool = False) -> None:
        painter, area = self.painter, self.projection.area
        line = painter.fontMetrics().height() + 4
        labels = [
            painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, round(300 * self.projection.magnify))
            for text, _look in entries
        ]
        width, height = (50 + max(map(painter.fontMetrics().horizontalAdvance, labels)), line * len(entries) + 10)
        x = area.left() + 12 if left else area.right() - width - 12
        box = QRectF(
            x, area.bottom() - height - 36 * self.projection.magnify if low else area.top() + 12, width, height
        )
        painter.save()
        painter.setPen(QColor(theme.LINE if self.palette is SCREEN else "#bbbbbb"))
        painter.setBrush(QColor("#c0" + self.palette.background[1:]))
        painter.drawRoundedRect(box, 4, 4)
        for index, (text, (_text, look)) in enumerate(zip(labels, entries, strict=True)):
            y = box.top() + 5 + line * (index + 0.5)
            if look.shape in ("line", "dashes"):
                self._line(x + np.array([10.0, 30.0]), np.array([y, y]), look)
            else:
                self._points(np.array([x + 20]), np.array([y]), look)
            self.text(x + 38, y, text, _Align.AlignLeft | _Align.AlignVCenter)
        painter.restore()


def _clipped(columns: Floats, rows: Floats, area: QRectF) -> tuple[Floats, Floats]:
    """A line that runs left to right, with NaN where it is outside the area. Not every SVG viewer clips."""
    for edge in (area.top(), area.bottom()):
        at = np.flatnonzero((rows[:-1] - edge) * (rows[1:] - edge) < 0)
        crossings = columns[at] + (columns[at + 1] - columns[at]) * (edge - rows[at]) / (rows[at + 1] - rows[at])
        columns, rows = np.insert(columns, at + 1, crossings), np.insert(rows, at + 1, edge)
    inside = (
        (area.top() <= rows) & (rows <= area.bottom()) & (area.left() - 1 <= columns) & (columns <= area.right() + 1)
    )
    return columns, np.where(inside, rows, np.nan)
