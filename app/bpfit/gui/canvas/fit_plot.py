"""The picture of a fit: its data, the pinned runs and its prediction. The canvas and the report both show it."""

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import QMarginsF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetrics
from PySide6.QtWidgets import QGraphicsLineItem, QGraphicsRectItem

from bpfit.core.arrays import Floats
from bpfit.core.fit import Fit
from bpfit.core.rows import Role
from bpfit.gui.canvas import bands
from bpfit.gui.canvas.points import Points, curve, with_steps
from bpfit.gui.plot.items import MOST_DOTS, pen
from bpfit.gui.plot.looks import DARK, PRINT, Look, Palette, Series, Shape, look_of
from bpfit.gui.plot.parity import ROLE_NAMES
from bpfit.gui.plot.plot import ACTUAL_SIZE, Layer, Plot, Range
from bpfit.gui.plot.spans import CLASSIC
from bpfit.i18n import _
from bpfit.state.pins import Pin

if TYPE_CHECKING:
    from bpfit.core.uncertainty.band import Band

_SPARSE = 100
"""Points of a formula."""
_BAND_STEP = 4
"""Pixels between the places at which the band is worked out."""
_RED_POINT = 5
_CLASSIC_MARGIN = 24
"""The original's first point is at column 29, and the y labels must end before it."""
_CLASSIC_LABEL = "−0.5"
"""The longest that fits there."""


class FitPlot(Plot):
    def __init__(self, points: Points, palette: Palette = DARK, magnify: float = 1) -> None:
        super().__init__(palette, magnify)
        self.points = points
        self.fit: Fit | None = None
        self.pins: tuple[Pin, ...] = ()
        self.band: Band | None = None
        self.expects_band = False
        """Then the legend stays while there is none, or the picture would jump."""
        self.band_layer = Layer(self, -1)
        self.data_layer, self.pin_layer, self.fit_layer = Layer(self, 0), Layer(self, 1), Layer(self, 2)
        self._drawn: dict[Layer, object] = {}
        self._shades = QGraphicsRectItem(), QGraphicsRectItem()
        self._origin_lines = QGraphicsLineItem(), QGraphicsLineItem()
        for item in (*self._shades, *self._origin_lines):
            item.setZValue(self.x_axis.zValue() - 1)
            self.addItem(item)

    # Looks. Points are wider than the prediction that is drawn over them, so they show on both sides of it.

    @property
    def _is_dotted(self) -> bool:
        """A formula's prediction gets the original's red points."""
        return bool(self.points.data.recipe) and self.colours is not PRINT

    def _size(self, pixels: float) -> float:
        return pixels * self.magnify * min(max(self._share_of_actual_size(), 1), 2)

    def _share_of_actual_size(self) -> float:
        return float(min(self.width() / ACTUAL_SIZE.width(), self.height() / ACTUAL_SIZE.height()))

    def look_of(self, role: Role) -> Look:
        count = self.points.data.own_rows
        if self._is_dotted:
            diameter = _RED_POINT + 4
        elif count <= 200:
            diameter = 8
        else:
            diameter = 6 if count <= MOST_DOTS else 5
        if role is Role.TEST and len(self.points.rows.test) > max(_SPARSE, len(self.points.rows.training)):
            diameter = 2  # or they would bury the training points
        look = look_of(role, self.colours, diameter, self._size(1))
        return look if count <= MOST_DOTS or role is Role.LEFT_OUT else replace(look, size=self._size(diameter))

    def _truth_look(self) -> Look | None:
        """The formula is drawn where its points do not trace it."""
        recipe = self.points.data.recipe
        if recipe and (recipe.noise or recipe.samples <= _SPARSE):
            return Look(self.colours.truth, "line", 1.4 * self.magnify)
        return None

    def _prediction_look(self) -> Look:
        if self._is_dotted:
            return Look(self.colours.prediction, "dot", self._size(_RED_POINT))
        return Look(self.colours.curve, "line", 2 * self.magnify)

    def _pin_look(self, pin: Pin) -> Look:
        return Look(pin.colour, "dashes", 1.6 * self.magnify)

    def legend_entries(self) -> list[tuple[str, Look]]:
        """On screen, yellow and red alone need none."""
        if not self.points.data.is_curve:
            return []
        entries = [(_(name), self.look_of(role)) for role, name in ROLE_NAMES.items() if role in self.points.by_role]
        entries += [(_("True function"), look)] if (look := self._truth_look()) else []
        entries += [(_("Prediction"), self._prediction_look())]
        entries += bands.legend_entries(self.colours) if self.band else []
        entries += [(pin.label, self._pin_look(pin)) for pin in self.pins]
        return entries if len(entries) > 2 or self.colours is PRINT or self.expects_band else []

    # The classic view

    def _style_axes(self) -> None:
        super()._style_axes()
        self.y_axis.setStyle(tickLength=3, tickTextOffset=3)
        self.y_axis.room = 4 if self.home.classic else 3
        if not self.home.classic:
            return
        font = QFont(self.text_font)
        font.setPixelSize(round(11 * self.magnify))
        narrow, widest = QFont(font), QFontMetrics(font).horizontalAdvance(_CLASSIC_LABEL)
        narrow.setStretch(min(int(100 * (_CLASSIC_MARGIN - 3) * self.magnify / widest), 100))
        for axis in (self.x_axis, self.y_axis):
            axis.setStyle(tickFont=font)
            axis.setPen(None)
            axis.setTickPen(pen(self.colours.labels))
            axis.setGrid(False)
        self.y_axis.setStyle(tickFont=narrow, tickLength=-2, tickTextOffset=2)

    def margins(self) -> QMarginsF:
        margins = super().margins()
        if self.home.classic:
            margins.setRight(0)
            low, high = self.box.viewRange()[1]
            ticks = self.y_axis.ticks(low, high, self.box.height()) if self.moved else []
            if all(len(text) <= len(_CLASSIC_LABEL) for _value, text in ticks):
                margins.setLeft(_CLASSIC_MARGIN * self.magnify)
        return margins

    def home_range(self, area: QRectF) -> tuple[Range, Range]:
        if self.home != CLASSIC:
            return super().home_range(area)
        # Half a pixel on, so that the origin is in the middle of pixel (500, 400).
        column, row = self.width() // 2 + 0.5, self.height() // 2 + 0.5
        scale = self._share_of_actual_size()
        if len(self.points.data) and self.points.data.is_curve:
            # Where the margins would hide data, as under a long legend, the picture shifts and if need be shrinks.
            x_bounds, y_bounds = self.points.bounds
            if recipe := self.points.data.recipe:  # its red points may go further than its yellow ones
                x_bounds = np.array([x_bounds[0], max(x_bounds[1], recipe.grid(recipe.predictions)[-1])])
            left, right = np.clip(75 * x_bounds, -500, 500).tolist()
            bottom, top = np.clip(200 * y_bounds, -400, 400).tolist()
            edge = self.look_of(Role.TRAINING).size / 2
            room = area.adjusted(edge, edge, -edge, -edge)
            fitting = min(room.width() / max(right - left, 1), room.height() / max(top - bottom, 1))
            scale = min(scale, max(fitting, 0.01))
            column = min(max(column, room.left() - scale * left), room.right() - scale * right)
            row = min(max(row, room.top() + scale * top), room.bottom() + scale * bottom)
        width, height = scale * ACTUAL_SIZE.width(), scale * ACTUAL_SIZE.height()
        x_range = 0.5 + (area.left() - column) / width, 0.5 + (area.right() - column) / width
        return x_range, (0.5 + (row - area.bottom()) / height, 0.5 + (row - area.top()) / height)

    def _draw_origin_lines(self) -> None:
        projection, area = self.projection, self.projection.area
        across, upright = self._origin_lines
        shown = self.home.classic and self.points.data.is_curve
        self.x_axis.unlabelled = self.y_axis.unlabelled = 0 if shown else None
        column, row = (np.floor(projection.column(0)), np.floor(projection.row(0))) if shown else (-1, -1)
        is_crowded = self.legend or self.headroom() or self.width() < ACTUAL_SIZE.width() * self.magnify
        top = area.top() if is_crowded else 0
        across.setVisible(bool(area.top() <= row <= area.bottom()))
        across.setLine(0, row + 0.5, self.width(), row + 0.5)
        upright.setVisible(bool(area.left() <= column <= area.right()))
        upright.setLine(column + 0.5, top, column + 0.5, area.bottom() + self.line_height)
        for line in self._origin_lines:
            line.setPen(pen(self.colours.ink))

    # Drawing

    def draw(self) -> None:
        data, projection = self.points.data, self.projection
        self.x_name, self.y_name = (data.x_names[0], data.y_names[0]) if data.is_curve else ("", "")
        for item in (self.box, self.x_axis, self.y_axis):
            item.setVisible(data.is_curve)
        self._draw_origin_lines()
        self._shade_beyond_the_data()
        if not data.is_curve:
            for layer in (self.band_layer, self.data_layer, self.pin_layer, self.fit_layer):
                layer.show([])
            self._drawn.clear()
            return
        # Far from the data a network may overflow. Such values are simply not drawn.
        with np.errstate(all="ignore"):
            if self._is_outdated(self.band_layer, self.band):
                self.band_layer.show(self._band_series(self.band) if self.band else [])
            if self._is_outdated(self.data_layer, self.points):
                self.data_layer.show(self._data_series())
            if self._is_outdated(self.pin_layer, self.pins):
                self.pin_layer.show([self._curve(pin.fit, self._pin_look(pin)) for pin in self.pins])
            self.fit_layer.show(self._prediction(self.fit, projection.every_column()) if self.fit else [])

    def _is_outdated(self, layer: Layer, content: object) -> bool:
        key = content, self.projection, self.colours, self.magnify
        outdated = self._drawn.get(layer) != key
        self._drawn[layer] = key
        return outdated

    @property
    def _goes_beyond_the_data(self) -> bool:
        """What the network does there is a guess, and the original's picture leaves it out."""
        return self.view != CLASSIC or not self.points.data.recipe

    def _shade_beyond_the_data(self) -> None:
        area = self.projection.area
        left, right = area.left(), area.right()
        if len(self.points.data) > 1 and self.points.data.is_curve and self._goes_beyond_the_data:
            left, right = np.clip(np.nan_to_num(self.projection.column(self.points.x_range)), left, right)
        sides = area.adjusted(0, 0, left - area.right(), 0), area.adjusted(right - area.left(), 0, 0, 0)
        for shade, side in zip(self._shades, sides, strict=True):
            shade.setRect(side)
            shade.setPen(Qt.PenStyle.NoPen)
            shade.setBrush(QColor(self.colours.beyond))

    def _band_series(self, band: "Band") -> list[Series]:
        columns = self.projection.every_column()
        x = with_steps(band.fit, np.append(columns[:-1:_BAND_STEP], columns[-1]))
        if len(rows := band.fit.data.inputs[:, 0]) <= _SPARSE:  # where exact rows pinch it
            x = np.union1d(x, rows[(rows > x[0]) & (rows < x[-1])])
        return bands.series(band, x[:, None], x, self.colours)

    def _behind_the_points(self) -> list[Series]:
        """The true function, and error bars."""
        data, series = self.points.data, []
        if data.recipe and (look := self._truth_look()):
            x = self.projection.every_column()
            series.append(Series(x, data.recipe.truth(x), look))
        x, y = data.inputs[:, 0], data.outputs[:, 0]
        if data.sigma is not None and np.count_nonzero(shown := self.projection.contains(x, y)) <= MOST_DOTS:
            x, y, sigma = x[shown], y[shown], data.sigma[shown]
            series.append(Series(x, y + sigma, Look(self.colours.truth, "bars", self.magnify), low=y - sigma))
        return series

    def _data_series(self) -> list[Series]:
        """Where points are dense, the training ones must stay on top of the others."""
        by_role = self.points.by_role
        roles = [role for role in (Role.TEST, Role.HELD_OUT, Role.TRAINING) if role in by_role]
        series = self._behind_the_points() + [Series(*by_role[role], self.look_of(role)) for role in roles]
        if Role.LEFT_OUT in by_role:
            x, y = by_role[Role.LEFT_OUT]
            cross = self.look_of(Role.LEFT_OUT)
            if len(x) > MOST_DOTS:  # too many for crosses, so only their colour tells them apart
                series.append(Series(x, y, replace(cross, size=self._size(5))))
            else:
                series += [Series(x, y, self.look_of(Role.TRAINING)), Series(x, y, cross)]
            series += self._arrows_towards(x, y, cross.colour)
        return series

    def _arrows_towards(self, x: Floats, y: Floats, colour: str) -> list[Series]:
        """At the edge of the view, for the points that lie beyond it."""
        projection, size = self.projection, self._size(10)
        view, area = projection.view, projection.area
        # A log axis has no place for 0 or less, which lies below all that it shows.
        across, up = np.nan_to_num(view.x.share(x), nan=-1), np.nan_to_num(view.y.share(y), nan=-1)
        level = (up >= 0) & (up <= 1)
        sides: dict[Shape, Floats] = {"up": up > 1, "down": up < 0}
        sides |= {"left": level & (across < 0), "right": level & (across > 1)}
        series = []
        for shape, beyond in sides.items():
            if beyond.any():
                columns = np.clip(across[beyond] * area.width(), 0.7 * size, area.width() - 0.7 * size)
                rows = np.clip(up[beyond] * area.height(), 0.7 * size, area.height() - 0.7 * size)
                pixels = np.unique(np.round(columns + 1j * rows))
                places = view.x.value(pixels.real / area.width()), view.y.value(pixels.imag / area.height())
                series.append(Series(*places, Look(colour, shape, size)))
        return series

    def _curve(self, fit: Fit, look: Look, x_range: Floats | None = None) -> Series:
        """Across the fit's own data, or that range."""
        columns = self.projection.every_column()
        low, high = fit.x_range[:, 0] if x_range is None else x_range
        if high < columns[0] or low > columns[-1]:
            return Series(columns[:0], columns[:0], look)
        x = with_steps(fit, np.unique(np.clip(columns, low, high)))
        return Series(x, curve(fit, x), look)

    def _prediction(self, fit: Fit, columns: Floats) -> list[Series]:
        series, recipe = [], self.points.data.recipe
        low, high = x_range = self.points.x_range
        if self._goes_beyond_the_data:
            guess = np.where((columns < low) | (columns > high), curve(fit, columns), np.nan)
            series.append(
                Series(
                    columns,
                    guess,
                    Look(self.colours.curve if self.band else self.colours.prediction, "dashes", self.magnify),
                )
            )
        if recipe and self._is_dotted:
            x = recipe.prediction_points()[0]
            return [*series, Series(x, curve(fit, x), self._prediction_look())]
        return [*series, self._curve(fit, self._prediction_look(), x_range)]
