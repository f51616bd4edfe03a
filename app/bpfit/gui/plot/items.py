"""The pyqtgraph items that draw a series: scatter points, a cloud of very many, or a line.

pyqtgraph's own pens are cosmetic, which many SVG viewers cannot draw. These use none, so a figure looks alike in all.
"""

from functools import cache
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPainterPath, QPainterPathStroker, QPen, QPolygonF, QTransform

from bpfit.core.arrays import Floats
from bpfit.gui.plot.looks import Look, Series, Shape
from bpfit.gui.plot.projection import Projection

MOST_DOTS = 3000
"""More points than this are drawn as a cloud."""
_ARROWS = {"up": "t1", "down": "t", "left": "t3", "right": "t2"}
_DOTS_PER_PATH = 100
"""SVG viewers give up on very long paths."""
_PIECE = 24
"""Qt's rasteriser takes quadratic time over a wide line that doubles back, so it gets pieces of this many points."""


@cache
def symbol(shape: Shape) -> QPainterPath:
    """An outline to fill, one unit across."""
    if shape == "dot" or shape in _ARROWS:
        return QPainterPath(pg.graphicsItems.ScatterPlotItem.Symbols[_ARROWS.get(shape, "o")])
    path, box = QPainterPath(), QRectF(-0.43, -0.43, 0.86, 0.86)
    if shape == "ring":
        path.addEllipse(box)
    elif shape == "square":
        path.addRect(box)
    else:
        path.addPolygon(QPolygonF([box.topLeft(), box.bottomRight()]))
        path.addPolygon(QPolygonF([box.topRight(), box.bottomLeft()]))
    stroker = QPainterPathStroker()
    stroker.setWidth(0.1 if shape == "ring" else 0.14)
    stroker.setCurveThreshold(0.001)
    return stroker.createStroke(path)


def pen(colour: str, width: float = 1, dashed: bool = False) -> QPen:
    stroke = QPen(QColor(colour), width, c=Qt.PenCapStyle.FlatCap, j=Qt.PenJoinStyle.BevelJoin)
    if dashed:
        stroke.setDashPattern([4, 3])
    return stroke


class Dots(pg.ScatterPlotItem):  # type: ignore[misc]
    def __init__(self, look: Look) -> None:
        super().__init__(symbol=symbol(look.shape), size=look.size, pen=None, brush=QColor(look.colour), antialias=True)
        self.look = look

    def draw(self, series: Series, projection: Projection) -> None:
        inside = projection.contains(series.x, series.y)
        self.setData(*projection.shares(series.x[inside], series.y[inside]))

    def paint(self, painter: QPainter, option: Any, widget: Any) -> None:
        if widget:
            super().paint(painter, option, widget)
            return
        # In a figure they are shapes and not sprites. Joined into paths, they make a small file, quickly.
        shape = QTransform.fromScale(self.look.size, self.look.size).map(symbol(self.look.shape))
        pixels = pg.transformCoordinates(painter.transform(), np.array(self.getData())).T.tolist()
        painter.resetTransform()
        for start in range(0, len(pixels), _DOTS_PER_PATH):
            path = QPainterPath()
            path.setFillRule(Qt.FillRule.WindingFill)
            for x, y in pixels[start : start + _DOTS_PER_PATH]:
                path.addPath(shape.translated(x, y))
            painter.fillPath(path, QColor(self.look.colour))


class Cloud(pg.GraphicsObject):  # type: ignore[misc]
    """An image with a mark on every pixel that has a point, so that one outlier in a million still shows."""

    def __init__(self, look: Look) -> None:
        super().__init__()
        self.look = look
        self._image = QImage()
        self._corner = QPointF()

    def draw(self, series: Series, projection: Projection) -> None:
        area = projection.area.toRect()
        width, height = area.width() + 2, area.height() + 2  # points out of sight land in the border
        hit = np.zeros((height, width), bool)
        for start in range(0, len(series.x), 2**15):  # pieces that stay in the processor's cache
            part = slice(start, start + 2**15)
            columns = np.fmin(np.fmax(projection.column(series.x[part]) - (area.left() - 1), 0), width - 1)
            rows = np.fmin(np.fmax(projection.row(series.y[part]) - (area.top() - 1), 0), height - 1)
            hit.ravel()[rows.astype(np.int32) * width + columns.astype(np.int32)] = True
        self._marked = _grown(hit[1:-1, 1:-1], int(self.look.size / 2))
        self._pixels = self._marked * np.uint32(QColor(self.look.colour).rgba())  # the image does not copy them
        self._image = QImage(self._pixels.data, width - 2, height - 2, QImage.Format.Format_ARGB32_Premultiplied)
        self._corner = area.topLeft().toPointF()

    def boundingRect(self) -> QRectF:
        return QRectF(self.viewRect() or QRectF())

    def viewTransformChanged(self) -> None:
        self.prepareGeometryChange()
        super().viewTransformChanged()

    def paint(self, painter: QPainter, option: Any, widget: Any) -> None:
        image = self._image
        if not widget:  # an SVG holds it as a PNG, which is made much sooner from one bit a pixel
            bits = np.packbits(self._marked, axis=1)
            image = QImage(bits.data, image.width(), image.height(), bits.shape[1], QImage.Format.Format_Mono).copy()
            image.setColorTable([0, QColor(self.look.colour).rgba()])
        painter.setTransform(self.sceneTransform().inverted()[0], combine=True)
        painter.drawImage(self._corner, image)


def _grown(marks: Any, radius: int) -> Any:
    """Each mark as an octagon: it grows by turns into a plus and into a square."""
    marks = marks.copy()
    for turn in range(radius):
        before = marks.copy()
        marks[1:] |= before[:-1]
        marks[:-1] |= before[1:]
        if turn % 2:
            before = marks.copy()
        marks[:, 1:] |= before[:, :-1]
        marks[:, :-1] |= before[:, 1:]
    return marks


class Line(pg.PlotCurveItem):  # type: ignore[misc]
    """It breaks at NaN."""

    def __init__(self, look: Look) -> None:
        super().__init__(pen=pen(look.colour, look.size, look.shape == "dashes"), connect="finite", antialias=True)
        self.look = look
        self._pieces: list[QPainterPath] = []

    def draw(self, series: Series, projection: Projection) -> None:
        x, y = projection.shares(series.x, series.y)
        y = _cut_off(y, *projection.shown[1])
        self.setData(x, y)
        # Dashes would start afresh with each piece, and are short anyway.
        step = _PIECE if self.look.shape == "line" and self.look.size > 1 else max(len(x), 1)
        pieces = (slice(max(start - 1, 0), start + step + 1) for start in range(0, len(x), step))
        self._pieces = [pg.arrayToQPath(x[piece], y[piece], connect="finite") for piece in pieces]

    def paint(self, painter: QPainter, option: Any, widget: Any) -> None:
        to_pixels = painter.transform()
        painter.resetTransform()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        for piece in self._pieces:
            painter.strokePath(to_pixels.map(piece), self.opts["pen"])


def _cut_off(heights: Floats, low: float, high: float) -> Floats:
    """End a finely sampled line where it leaves that range. Not every SVG viewer clips."""
    heights = np.clip(heights, low, high)
    padded = np.concatenate([heights[:1], heights, heights[-1:]])
    along_an_edge = (padded[:-2] == heights) & (padded[2:] == heights) & ((heights == low) | (heights == high))
    return np.where(along_an_edge, np.nan, heights)


def kind_for(series: Series) -> type[Dots | Cloud | Line]:
    if series.look.is_line:
        return Line
    return Cloud if len(series.x) > MOST_DOTS else Dots
