"""What the small pyqtgraph charts share."""

from typing import Any

import pyqtgraph as pg
from PySide6.QtCore import Qt
from PySide6.QtGui import QFont

from bpfit.gui.canvas.view import Span
from bpfit.gui.toolkit import theme


class _Axis(pg.AxisItem):  # type: ignore[misc]
    """An axis with the canvas's ticks. On a log axis, positions are log10 of the values."""

    log = False

    def _ticks(self, low: float, high: float, pixels: float) -> list[tuple[float, str]]:
        span = Span(low, high, self.log)
        ticks = span.ticks(pixels / (26 if self.orientation == "left" else 52))
        return [(low + span.share(value) * (high - low), text) for value, text in ticks]

    def tickValues(self, low: float, high: float, pixels: float) -> list[tuple[float, list[float]]]:
        self._labels = dict(self._ticks(min(low, high), max(low, high), pixels)) if low != high else {}
        return [(1, list(self._labels))]

    def tickStrings(self, values: list[float], scale: float, spacing: float) -> list[str]:
        return [self._labels.get(value, "") for value in values]


def chart(name: str, log_x: bool = False, log_y: bool = False) -> Any:
    """A chart that only shows: it has no menu, and takes neither mouse nor focus."""
    axes = {"left": _Axis("left"), "bottom": _Axis("bottom")}
    widget = pg.PlotWidget(background=theme.PANEL, axisItems=axes, enableMenu=False)
    widget.setAccessibleName(name)
    widget.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    widget.setMouseEnabled(False, False)
    widget.hideButtons()
    widget.disableAutoRange()
    font = QFont(widget.font())
    font.setPixelSize(10)
    for axis, log in zip(axes.values(), (log_y, log_x), strict=True):
        axis.log = log
        axis.setPen(theme.LINE)
        axis.setTextPen(theme.DIM)
        axis.setStyle(tickFont=font, tickLength=3, tickTextOffset=3, hideOverlappingLabels=False)
    axes["left"].setWidth(42)
    widget.getPlotItem().setContentsMargins(0, 6, 12, 0)
    return widget


def line(widget: Any, colour: str, dashed: bool = False) -> Any:
    pen = pg.mkPen(colour, style=Qt.PenStyle.DashLine if dashed else Qt.PenStyle.SolidLine)
    item = pg.PlotCurveItem(pen=pen, antialias=True, connect="finite")
    widget.addItem(item)
    return item
