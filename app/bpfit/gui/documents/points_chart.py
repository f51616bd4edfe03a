"""The preview's small plot of the points that were read."""

import numpy as np
import pyqtgraph as pg
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QWidget

from bpfit.core.arrays import Floats
from bpfit.core.data import Data
from bpfit.gui.toolkit import theme
from bpfit.gui.toolkit.charts import chart
from bpfit.gui.toolkit.widgets import column
from bpfit.i18n import _

_MOST_POINTS = 600
"""More would look no different at this size, and would hold up the window."""
_SHADES = 8
_HEIGHT, _AXIS_WIDTH = 190, 58


def _span(values: Floats) -> tuple[float, float]:
    low, high = float(values.min()), float(values.max())
    margin = 0.06 * (high - low) if high - low > 1e-12 * abs(high) else 0.5 * abs(high) or 1
    return low - margin, high + margin


class PointsChart(QWidget):
    """The first output against the first input. A second input shades the points, from blue to yellow."""

    def __init__(self) -> None:
        super().__init__()
        self._chart, self.points = chart(_("The points that were read")), pg.ScatterPlotItem(pen=None)
        self._chart.addItem(self.points)
        self._chart.getAxis("left").setWidth(_AXIS_WIDTH)
        ends = pg.ColorMap(None, [QColor(theme.POSITIVE), QColor(theme.ACCENT)])
        self._brushes = [pg.mkBrush(ends.mapToQColor(share)) for share in np.linspace(0, 1, _SHADES)]
        self.setLayout(column(self._chart))
        self.setFixedHeight(_HEIGHT)

    def show_data(self, data: Data | None) -> None:
        self.setVisible(bool(data))
        if not data:
            self.points.clear()
            return
        # At random, since an even step could fall in with a period of the data.
        rows = np.random.default_rng(0).choice(len(data), min(len(data), _MOST_POINTS), replace=False)
        x, y = data.inputs[rows], data.outputs[rows, 0]
        shades = np.full(len(rows), _SHADES - 1)
        if x.shape[1] > 1 and np.ptp(x[:, 1]):
            shades = np.round((_SHADES - 1) * (x[:, 1] - x[:, 1].min()) / np.ptp(x[:, 1])).astype(int)
        self.points.setData(x[:, 0], y, size=6 if len(rows) < 100 else 3, brush=[self._brushes[at] for at in shades])
        self._chart.setRange(xRange=_span(x[:, 0]), yRange=_span(y), padding=0)
