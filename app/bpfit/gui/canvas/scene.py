"""What the picture shows: the data behind, and the fit in front."""

from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QColor

from bpfit.core.arrays import Floats
from bpfit.core.data import Data
from bpfit.core.fit import Fit
from bpfit.gui.canvas.plot import PRINT, Look, Plot
from bpfit.gui.canvas.view import CLASSIC
from bpfit.i18n import _
from bpfit.state.pins import Pin


def curve_grid(plot: Plot) -> Floats:
    """An x for each pixel column in sight."""
    return np.asarray(plot.projection.visible()[0].value(np.linspace(0, 1, int(plot.projection.area.width()) + 1)))


def curve(fit: Fit, x: Floats) -> Floats:
    return fit.respond(x[:, None])[:, 0]


@dataclass(frozen=True)
class Scene:
    data: Data
    holdout: float
    pins: tuple[Pin, ...] = ()

    def looks(self, plot: Plot) -> tuple[Look, Look, Look]:
        """Of training points, held-out points and predictions. A formula gets the original's red points."""
        projection, palette = plot.projection, plot.palette
        unit = min(max(projection.scale, 0.75), 2) * projection.magnify
        radius = 2 if len(self.data) > 200 else 3.5
        red = Look(palette.curve, "line", 2 * projection.magnify)
        if self.data.recipe and palette is not PRINT:
            red = Look(palette.prediction, "dot", 3 * unit)
        return Look(palette.training, "dot", radius * unit), Look(palette.held_out, "square", 3.5 * unit), red

    def paint_data(self, plot: Plot) -> None:
        data, area = self.data, plot.projection.area
        plot.fill()
        if not data.is_curve:
            return
        if len(data) > 1:
            left, right = np.nan_to_num(plot.projection.column(data.x_range[:, 0]), nan=-1)
            for side in (QRectF(0, 0, max(left - 3, 0), area.bottom()), QRectF(right + 3, 0, 1e6, area.bottom())):
                plot.painter.fillRect(side & area, QColor(plot.palette.beyond))
        plot.axes(data.x_names[0], data.y_names[0])
        x, y = data.inputs[:, 0], data.outputs[:, 0]
        for rows, look in zip(
            (data.rows(self.holdout).training, data.rows(self.holdout).held_out), self.looks(plot), strict=False
        ):
            plot.draw(*((x, y) if len(rows) == len(x) else (x[rows], y[rows])), look)
        for pin, look in self._pinned(plot):
            grid = np.unique(np.clip(curve_grid(plot), *pin.fit.data.x_range[:, 0]))
            plot.draw(grid, curve(pin.fit, grid), look)

    def _pinned(self, plot: Plot) -> list[tuple[Pin, Look]]:
        shown = [pin for pin in self.pins if pin.fit.data.is_curve]
        return [(pin, Look(pin.colour, "dashes", 1.6 * plot.projection.magnify)) for pin in shown]

    def paint_fit(self, plot: Plot, fit: Fit) -> None:
        look = self.looks(plot)[2]
        x = curve_grid(plot)
        y = curve(fit, x)
        low, high = fit.data.x_range[:, 0]
        faint = Look(plot.palette.prediction, "dashes", plot.projection.magnify)
        # What the network does beyond the data is a guess, and the original's picture leaves it out.
        if plot.projection.view != CLASSIC or not self.data.recipe:
            plot.draw(x, np.where((x < low) | (x > high), y, np.nan), faint)
        recipe = self.data.recipe
        x = recipe.prediction_points()[0] if recipe and look.shape == "dot" else np.unique(np.clip(x, low, high))
        plot.draw(x, curve(fit, x), look)

    def legend(self, plot: Plot) -> list[tuple[str, Look]]:
        training, held, red = self.looks(plot)
        entries = [(_("Training points"), training), (_("Held-out points"), held), (_("Prediction"), red)]
        own = entries if len(self.data.rows(self.holdout).held_out) else entries[::2]
        return own + [(pin.label, look) for pin, look in self._pinned(plot)]

    def emptiest_corner(self, plot: Plot) -> tuple[bool, bool]:
        """Whether a legend covers the fewest points on the left, and whether low down."""
        step, area = len(self.data) // 2000 + 1, plot.projection.area
        across = (plot.projection.column(self.data.inputs[::step, 0]) - area.left()) / area.width()
        down = (plot.projection.row(self.data.outputs[::step, 0]) - area.top()) / area.height()
        corners = [(left, low) for low in (False, True) for left in (False, True)]
        return min(corners, key=lambda at: np.sum((abs(across - (not at[0])) < 0.3) & (abs(down - at[1]) < 0.22)))
