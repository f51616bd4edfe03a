"""Paints a network: neurons with their responses or their numbers inside, and weights as edges."""

import math
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen, QPolygonF

from bpfit.core.arrays import Floats
from bpfit.core.explain.neurons import Response, is_mapped
from bpfit.core.explain.walkthrough import number, output_name
from bpfit.core.fit import Fit
from bpfit.gui.inspector.layout import Layout, Part
from bpfit.gui.plot import colours
from bpfit.gui.toolkit import theme
from bpfit.i18n import _

_Align = Qt.AlignmentFlag
_CENTRED = _Align.AlignCenter | Qt.TextFlag.TextDontClip


class Inks(NamedTuple):
    background: str
    neuron: str
    text: str
    dim: str
    accent: str
    positive: str
    negative: str


ON_SCREEN = Inks(theme.PANEL, "black", theme.TEXT, theme.DIM, theme.ACCENT, theme.POSITIVE, theme.NEGATIVE)
ON_PAPER = Inks("white", "#f4f5f7", "black", "#555b66", "black", "#1f6fd0", "#d9660b")


@dataclass(frozen=True)
class Emphasis:
    """One stage of an update."""

    layer: int
    """The one that stands out."""
    values: dict[int, Floats]
    """By layer, the numbers on the neurons. Without room for all, only those of `layer` show."""
    edges: dict[int, Floats]
    """By layer, the numbers on the edges, with those of the thresholds last."""
    lit: frozenset[int] = field(default_factory=frozenset)
    """The layers whose edges stand out."""
    is_backward: bool = False
    key: str = ""
    """What the numbers are."""
    threshold: str = "θ"
    """What is written before the number under each neuron."""


@dataclass(frozen=True)
class Drawing:
    fit: Fit
    layout: Layout
    responses: list[Response]
    emphasis: Emphasis | None = None
    pointed: Part | None = None
    inks: Inks = ON_SCREEN

    @np.errstate(all="ignore")
    def paint(self, painter: QPainter) -> None:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        weights = dict(enumerate(self.fit.network.matrices(self.fit.weights), 1))
        numbers = self.emphasis.edges if self.emphasis else weights
        self._paint_edges(painter, weights | numbers)
        for layer, boxes in enumerate(self.layout.boxes):
            if self.emphasis and self.layout.is_roomy:
                for neuron in boxes:
                    self._paint_frame(painter, Part(layer, neuron), is_saturated=False)
            else:
                self._paint_responses(painter, layer)
            self._paint_caption(painter, layer)
        self._paint_labels(painter, numbers)
        if self.emphasis:
            self._paint_values(painter, self.emphasis)

    def _stands_out(self, edge: Part) -> bool:
        if self.pointed:
            return self.pointed in (edge, Part(edge.layer, edge.neuron), Part(edge.layer - 1, edge.source or 0))
        return not self.emphasis or edge.layer in self.emphasis.lit

    def _paint_edges(self, painter: QPainter, matrices: dict[int, Floats]) -> None:
        shares = {layer: np.nan_to_num(matrix / (np.abs(matrix[:-1]).max() or 1)) for layer, matrix in matrices.items()}
        is_roomy, emphasis = self.layout.is_roomy, self.emphasis
        for edge, line in self.layout.edges.items():
            share = float(shares[edge.layer][edge.source, edge.neuron])
            colour = QColor(self.inks.positive if share >= 0 else self.inks.negative)
            opacity = 0.5 + 0.5 * abs(share) if is_roomy else 0.25 + 0.7 * abs(share)
            if not self._stands_out(edge):
                opacity *= 0.4 if is_roomy else 0.2
            elif self.pointed:
                opacity = 1
            colour.setAlphaF(opacity)
            if is_roomy or (emphasis and edge.layer in emphasis.lit):
                is_backward = emphasis and emphasis.is_backward
                line = _arrowhead(painter, QLineF(line.p2(), line.p1()) if is_backward else line, colour)
            painter.setPen(QPen(colour, 0.7 + (2 if is_roomy else 3) * abs(share), c=Qt.PenCapStyle.FlatCap))
            painter.drawLine(line)

    def _paint_frame(self, painter: QPainter, part: Part, is_saturated: bool) -> None:
        is_lit = self.pointed == part or (self.emphasis and self.emphasis.layer == part.layer)
        pen = QPen(QColor(self.inks.accent if is_lit else self.inks.negative if is_saturated else theme.DISABLED), 1.2)
        pen.setStyle(Qt.PenStyle.DashLine if is_saturated else Qt.PenStyle.SolidLine)
        painter.setPen(pen)
        painter.setBrush(QColor(self.inks.neuron))
        painter.drawRoundedRect(self.layout.boxes[part.layer][part.neuron], 4, 4)

    def _paint_responses(self, painter: QPainter, index: int) -> None:
        layer, hidden = self.responses[index], 0 < index < len(self.responses) - 1
        outputs = np.clip(np.nan_to_num(layer.outputs), -1e100, 1e100)
        heights = (outputs - outputs.min()) / (np.ptp(outputs) or 1)
        dead, saturated = layer.dead & hidden, layer.saturated & hidden
        for neuron, box in self.layout.boxes[index].items():
            self._paint_frame(painter, Part(index, neuron), saturated[neuron])
            inner = box.adjusted(3, 3, -3, -3)
            painter.setPen(QPen(QColor(theme.ERROR if dead[neuron] else self.inks.text), 1))
            if dead[neuron]:
                painter.drawLine(inner.topLeft(), inner.bottomRight())
                painter.drawLine(inner.bottomLeft(), inner.topRight())
            elif is_mapped(self.fit.data):  # in the colours of the large map
                palette = colours.CLASSES if all(self.fit.used.yes_or_no) else colours.ORDERED
                shares = heights[:, neuron].reshape(math.isqrt(len(heights)), -1)
                painter.drawImage(box.adjusted(2, 2, -2, -2), palette.image(shares[::-1]))
            else:
                curve = inner.bottom() - inner.height() * heights[::2, neuron]
                columns = np.linspace(inner.left(), inner.right(), len(curve))
                painter.drawPolyline(QPolygonF(list(map(QPointF, columns.tolist(), curve.tolist()))))

    def _paint_caption(self, painter: QPainter, index: int) -> None:
        widths, boxes = self.fit.network.widths, self.layout.boxes[index]
        if len(boxes) < widths[index]:
            caption = f"{len(boxes)}/{widths[index]}"
        elif 0 < index < len(widths) - 1:
            caption = _("Layer {number}").format(number=index) if self.layout.is_roomy else str(widths[index])
        else:
            caption = "ŷ" if index else "x"
        painter.setPen(QColor(self.inks.dim))
        above = QRectF(boxes[0].center().x() - 40, 0, 80, boxes[0].top() - 5)
        painter.drawText(above, _Align.AlignHCenter | _Align.AlignBottom, caption)

    def _paint_labels(self, painter: QPainter, matrices: dict[int, Floats]) -> None:
        metrics = painter.fontMetrics()
        for part, box in self.layout.labels.items():
            if part.layer not in matrices:
                continue
            value = matrices[part.layer][-1 if part.source is None else part.source, part.neuron]
            text = _within(
                value, box.width() - (metrics.horizontalAdvance("θ ") if part.source is None else 0), painter
            )
            if part.source is None:
                text = f"{self.emphasis.threshold if self.emphasis else 'θ'} {text}"
            else:  # it breaks its edge
                spare = (box.width() - metrics.horizontalAdvance(text)) / 2 - 2
                painter.fillRect(box.adjusted(spare, 2, -spare, -2), QColor(self.inks.background))
            is_lit = self.pointed in (part, None) or (part.source is not None and self._stands_out(part))
            is_lit = is_lit and (not self.emphasis or part.layer in self.emphasis.lit)
            painter.setPen(QColor(self.inks.text if is_lit else self.inks.dim))
            painter.drawText(box, _CENTRED, text)

    def _paint_values(self, painter: QPainter, emphasis: Emphasis) -> None:
        layout = self.layout
        places = {layer: layout.boxes[layer] for layer in emphasis.values} if layout.is_roomy else {}
        painter.setPen(QColor(theme.DISABLED))
        for layer, boxes in enumerate(layout.boxes if layout.is_roomy else []):
            for neuron, box in boxes.items() if layer not in places else []:
                painter.drawText(box, _CENTRED, output_name(layer, neuron, len(layout.boxes) - 1))
        for layer, boxes in (places | {emphasis.layer: layout.value_boxes}).items():
            painter.setPen(QColor(self.inks.accent if layer == emphasis.layer else self.inks.text))
            for neuron, box in boxes.items():
                painter.drawText(box, _CENTRED, _within(emphasis.values[layer][neuron], box.width() - 6, painter))


def _within(value: float, width: float, painter: QPainter) -> str:
    """With as many of four digits as fit."""
    texts = [number(value, digits) for digits in (4, 3, 2, 1)]
    texts.append(f"{value:.0e}".replace("e-0", "e-").replace("-", "−"))
    return next((text for text in texts if painter.fontMetrics().horizontalAdvance(text) <= width), texts[-1])


def _arrowhead(painter: QPainter, line: QLineF, colour: QColor) -> QLineF:
    """Paint one at the line's end, and return what is left of the line."""
    along = (line.p2() - line.p1()) / (line.length() or 1)
    base, across = line.p2() - along * 8, QPointF(-along.y(), along.x()) * 3.5
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(colour)
    painter.drawPolygon(QPolygonF([line.p2(), base + across, base - across]))
    return QLineF(line.p1(), base)
