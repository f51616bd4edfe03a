"""Between values and pixels, for whole arrays at once."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from PySide6.QtCore import QPointF, QRectF

from bpfit.core.arrays import Floats
from bpfit.gui.plot.spans import View


@dataclass(frozen=True)
class Projection:
    """A plot's view box at one moment."""

    home: View
    """What the items' shares refer to."""
    shown: tuple[tuple[float, float], tuple[float, float]]
    """The shares of x and of y at the edges of the area."""
    area: QRectF

    @property
    def view(self) -> View:
        return View(self.home.x.part(*self.shown[0]), self.home.y.part(*self.shown[1]), self.home.classic)

    def shares(self, x: Any, y: Any) -> tuple[Any, Any]:
        return self.home.x.share(x), self.home.y.share(y)

    @np.errstate(over="ignore")
    def column(self, x: Any) -> Any:
        return self.area.left() + self.area.width() * self.view.x.share(x)

    @np.errstate(over="ignore")
    def row(self, y: Any) -> Any:
        return self.area.bottom() - self.area.height() * self.view.y.share(y)

    def values(self, pixel: QPointF) -> tuple[float, float]:
        across = (pixel.x() - self.area.left()) / self.area.width()
        up = (self.area.bottom() - pixel.y()) / self.area.height()
        return float(self.view.x.value(across)), float(self.view.y.value(up))

    def contains(self, x: Floats, y: Floats) -> Any:
        across, up = self.view.x.share(x), self.view.y.share(y)
        return (across >= 0) & (across <= 1) & (up >= 0) & (up <= 1)

    @np.errstate(over="ignore")
    def distances(self, x: Floats, y: Floats, pixel: QPointF) -> Floats:
        """From each point, in pixels."""
        lengths: Floats = np.hypot(self.column(x) - pixel.x(), self.row(y) - pixel.y())
        return np.nan_to_num(lengths, nan=np.inf)

    def every_column(self) -> Floats:
        """An x for each pixel column."""
        return np.asarray(self.view.x.value(np.linspace(0, 1, int(self.area.width()) + 1)))
