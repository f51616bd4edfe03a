"""The network as a diagram: neurons with their responses inside, and weights as edges."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QEvent, QLineF, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QPen, QPolygonF
from PySide6.QtWidgets import QWidget

from bpfit.core.arrays import Floats
from bpfit.core.explain.neurons import Response, dissect
from bpfit.core.explain.walkthrough import number, shown_neurons
from bpfit.core.fit import Fit
from bpfit.gui.toolkit import theme
from bpfit.gui.toolkit.widgets import describe
from bpfit.i18n import _

_Align, _Key = Qt.AlignmentFlag, Qt.Key
_LEAST_HEIGHT = 150
_LARGEST_BOX = 72
_CAPTION_LINES = 1.5
_SHORTEST_EDGE = 12


class Part(NamedTuple):
    """A neuron or, with a `source` in the layer before, one of its weights."""

    layer: int
    neuron: int
    source: int | None = None


@dataclass(frozen=True)
class Emphasis:
    """What to bring forward, while the rest is dimmed."""

    layer: int
    values: Floats
    """Written beside that layer's neurons."""
    edges: dict[int, Floats] = field(default_factory=dict)
    """By layer, numbers to draw in place of its weights."""


def responses(fit: Fit) -> list[Response]:
    """Across the range of x; with several inputs, on rows in order of the first."""
    data = fit.data
    if len(data.x_names) == 1:
        return dissect(fit, data.across(65, fit.x_scale.log))
    rows = data.inputs[:: len(data) // 65 + 1]
    return dissect(fit, rows[np.argsort(rows[:, 0])])


class Diagram(QWidget):
    pointed = Signal()
    """`part` is new."""

    def __init__(self) -> None:
        super().__init__()
        self.fit: Fit | None = None
        self.layers: list[Response] = []
        self.part: Part | None = None
        self._emphasis: Emphasis | None = None
        self.setMouseTracking(True)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setMinimumHeight(_LEAST_HEIGHT)
        describe(self, _("Network diagram"))
        self.setToolTip("")

    def show_fit(self, fit: Fit | None, emphasis: Emphasis | None = None) -> None:
        if not (fit and self.fit and fit.network.widths == self.fit.network.widths):
            self.part = None
        if fit is not self.fit:
            self.fit, self.layers = fit, responses(fit) if fit else []
        self._emphasis = emphasis
        if fit and emphasis:  # a line of text for each neuron's number
            rows = max(len(shown_neurons(width)) for width in fit.network.widths)
            self.setMinimumHeight(max(_LEAST_HEIGHT, round((rows + _CAPTION_LINES) * self.fontMetrics().height())))
        self.update()

    def _lane(self) -> tuple[int, float]:
        """The layer after which the emphasised numbers stand, clear of neurons and edges, and the width they take."""
        if not self._emphasis:
            return 0, 0
        gap = min(self._emphasis.layer, len(self.layers) - 2)  # the output's are on its left
        return gap, self.fontMetrics().horizontalAdvance("−0.000888") + 8

    def boxes(self) -> list[dict[int, QRectF]]:
        """For each layer, where its shown neurons are."""
        if not self.fit:
            return []
        shown = [shown_neurons(width).tolist() for width in self.fit.network.widths]
        gaps, (lane_after, lane) = len(shown) - 1, self._lane()
        top = _CAPTION_LINES * self.fontMetrics().height()
        width, height = self.width() - 8, self.height() - top - 2
        pitch = min(height / max(map(len, shown)), _LARGEST_BOX)
        wide = min(max(1.25 * pitch, 40), 0.6 * (width - lane) / len(shown), _LARGEST_BOX)
        tall = min(max(pitch - max(3, 0.14 * pitch), 4), wide)
        # The layers are evenly spaced, unless the numbers need more than the gap that they stand in.
        free = width - len(shown) * wide
        gap = free / gaps
        widened = gap
        if lane and gaps > 1 and gap < lane + _SHORTEST_EDGE:
            gap = (free - lane) / gaps
            widened = gap + lane
        boxes, left = [], 4.0
        for layer, neurons in enumerate(shown):
            first = top + (height - pitch * (len(neurons) - 1) - tall) / 2
            boxes.append({neuron: QRectF(left, first + pitch * at, wide, tall) for at, neuron in enumerate(neurons)})
            left += wide + (widened if layer == lane_after else gap)
        return boxes

    def value_boxes(self) -> dict[int, QRectF]:
        """Where the emphasised layer's numbers are written."""
        if not self._emphasis or not self.fit:
            return {}
        (lane_after, lane), layer = self._lane(), self._emphasis.layer
        return {
            neuron: QRectF(box.right() if layer == lane_after else box.left() - lane, box.top(), lane, box.height())
            for neuron, box in self.boxes()[layer].items()
        }

    def _edges(self, boxes: list[dict[int, QRectF]]) -> dict[Part, QLineF]:
        if self._emphasis:  # they end at the numbers
            layer, values = self._emphasis.layer, self.value_boxes()
            boxes = [*boxes]
            boxes[layer] = {neuron: box.united(values[neuron]) for neuron, box in boxes[layer].items()}
        return {
            Part(layer, neuron, source): QLineF(start.right(), start.center().y(), end.left(), end.center().y())
            for layer in range(1, len(boxes))
            for neuron, end in boxes[layer].items()
            for source, start in boxes[layer - 1].items()
        }

    def paintEvent(self, event: QPaintEvent) -> None:
        if not self.fit:
            return
        boxes = self.boxes()
        with QPainter(self) as painter, np.errstate(all="ignore"):
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            self._paint_edges(painter, self.fit, boxes)
            for layer, neurons in enumerate(boxes):
                self._paint_layer(painter, layer, neurons)
            if self._emphasis:
                self._paint_values(painter, self._emphasis)

    def _paint_edges(self, painter: QPainter, fit: Fit, boxes: list[dict[int, QRectF]]) -> None:
        matrices = dict(enumerate(fit.network.matrices(fit.weights), 1))
        if self._emphasis:
            matrices |= self._emphasis.edges
        shares = {layer: np.nan_to_num(matrix / (np.abs(matrix[:-1]).max() or 1)) for layer, matrix in matrices.items()}
        for edge, line in self._edges(boxes).items():
            share = float(shares[edge.layer][edge.source, edge.neuron])
            colour = QColor(theme.POSITIVE if share >= 0 else theme.NEGATIVE)
            colour.setAlphaF(self._opacity(edge, abs(share)))
            painter.setPen(QPen(colour, 0.7 + 3 * abs(share)))
            painter.drawLine(line)

    def _opacity(self, edge: Part, strength: float) -> float:
        ends = Part(edge.layer, edge.neuron), Part(edge.layer - 1, edge.source or 0)
        if self.part == edge or self.part in ends:
            return 1
        opacity = 0.25 + 0.7 * strength
        another_stands_out = self.part or (self._emphasis and edge.layer not in self._emphasis.edges)
        return 0.2 * opacity if another_stands_out else opacity

    def _paint_layer(self, painter: QPainter, index: int, boxes: dict[int, QRectF]) -> None:
        layer, hidden = self.layers[index], 0 < index < len(self.layers) - 1
        outputs = np.clip(np.nan_to_num(layer.outputs), -1e100, 1e100)
        heights = (outputs - outputs.min()) / (np.ptp(outputs) or 1)
        dead, saturated = layer.dead & hidden, layer.saturated & hidden
        for neuron, box in boxes.items():
            lit = self.part == Part(index, neuron) or (self._emphasis and self._emphasis.layer == index)
            outline = theme.NEGATIVE if saturated[neuron] else theme.DISABLED
            pen = QPen(QColor(theme.ACCENT if lit else outline), 1.2)
            pen.setStyle(Qt.PenStyle.DashLine if saturated[neuron] else Qt.PenStyle.SolidLine)
            painter.setPen(pen)
            painter.setBrush(QColor("black"))
            painter.drawRoundedRect(box, 4, 4)
            inner = box.adjusted(3, 3, -3, -3)
            painter.setPen(QPen(QColor(theme.ERROR if dead[neuron] else theme.TEXT), 1))
            if dead[neuron]:
                painter.drawLine(inner.topLeft(), inner.bottomRight())
                painter.drawLine(inner.bottomLeft(), inner.topRight())
                continue
            curve = inner.bottom() - inner.height() * heights[::2, neuron]
            columns = np.linspace(inner.left(), inner.right(), len(curve))
            painter.drawPolyline(QPolygonF(list(map(QPointF, columns.tolist(), curve.tolist()))))
        width, first = outputs.shape[1], boxes[0]
        if len(boxes) < width:
            caption = f"{len(boxes)}/{width}"
        elif hidden:
            caption = str(width)
        else:
            caption = "ŷ" if index else "x"
        painter.setPen(QColor(theme.DIM))
        painter.drawText(
            QRectF(first.center().x() - 40, 0, 80, first.top() - 5), _Align.AlignHCenter | _Align.AlignBottom, caption
        )

    def _paint_values(self, painter: QPainter, emphasis: Emphasis) -> None:
        painter.setPen(QColor(theme.ACCENT))
        for neuron, box in self.value_boxes().items():
            painter.drawText(box, _Align.AlignCenter | Qt.TextFlag.TextDontClip, number(emphasis.values[neuron], 3))

    def point_at(self, part: Part | None) -> None:
        if part != self.part:
            self.part = part
            self.update()
            self.pointed.emit()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if not self.fit:
            return
        place, boxes = event.position(), self.boxes()
        near = {
            Part(at, neuron): 0.0
            for at, layer in enumerate(boxes)
            for neuron, box in layer.items()
            if box.contains(place)
        }
        for edge, line in self._edges(boxes).items():
            if line.x1() < place.x() < line.x2():
                gap = abs(line.pointAt((place.x() - line.x1()) / line.dx()).y() - place.y()) * line.dx() / line.length()
                if gap < 4:
                    near[edge] = gap
        self.point_at(min(near, key=near.__getitem__, default=None))

    def leaveEvent(self, event: QEvent) -> None:
        self.point_at(None)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        moves = {_Key.Key_Left: (-1, 0), _Key.Key_Right: (1, 0), _Key.Key_Up: (0, -1), _Key.Key_Down: (0, 1)}
        move = moves.get(_Key(event.key()))
        if not move or not self.fit:
            super().keyPressEvent(event)
            return
        boxes, part = self.boxes(), self.part or Part(0, 0)
        layer = (part.layer + move[0]) % len(boxes)
        neurons = list(boxes[layer])
        place = list(boxes[part.layer]).index(part.neuron) + move[1]
        self.point_at(Part(layer, neurons[place % len(neurons)]))
