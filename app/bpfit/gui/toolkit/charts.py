"""What the small pyqtgraph charts share."""

from typing import Any

import pyqtgraph as pg
from PySide6.QtCore import Qt
from PySide6.QtGui import QFont

from bpfit.gui.plot.axis import Axis
from bpfit.gui.toolkit import theme


def chart(name: str, log_x: bool = False, log_y: bool = False) -> Any:
    """A chart that only shows: it has no menu, and takes neither mouse nor focus.

    On a log axis, positions are log10 of the values.
    """
    axes = {"left": Axis("left", log_y), "bottom": Axis("bottom", log_x)}
    widget = pg.PlotWidget(background=theme.PANEL, axisItems=axes, enableMenu=False)
    widget.setAccessibleName(name)
    widget.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    widget.setMouseEnabled(False, False)
    widget.hideButtons()
    widget.disableAutoRange()
    font = QFont(widget.font())
    font.setPixelSize(10)
    for axis in axes.values():
        axis.setPen(theme.LINE)
        axis.setTextPen(theme.DIM)
        axis.setStyle(tickFont=font, tickTextHeight=12)
    axes["left"].room = 1.6
    axes["left"].setWidth(42)
    widget.getPlotItem().setContentsMargins(0, 6, 12, 0)
    return widget


def line(widget: Any, colour: str, dashed: bool = False) -> Any:
    pen = pg.mkPen(colour, style=Qt.PenStyle.DashLine if dashed else Qt.PenStyle.SolidLine)
    item = pg.PlotCurveItem(pen=pen, antialias=True, connect="finite")
    widget.addItem(item)
    return item
