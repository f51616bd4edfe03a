"""A sweep's results: a heat map for two settings, or a line for one."""

from dataclasses import replace

import numpy as np
from PySide6.QtCore import QRectF, Qt, Signal
from PySide6.QtGui import QColor, QFont, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from bpfit.core.settings import Settings
from bpfit.core.training.sweep import Cell, Sweep
from bpfit.gui.canvas.plot import SCREEN, Look, Palette, Plot
from bpfit.gui.canvas.view import Projection, Span, View
from bpfit.gui.toolkit import theme
from bpfit.gui.toolkit.widgets import describe
from bpfit.i18n import _

_Align, _Key = Qt.AlignmentFlag, Qt.Key
_CENTRED = _Align.AlignHCenter | _Align.AlignVCenter
_IN_PANEL = replace(SCREEN, background=theme.PANEL, grid=theme.FIELD, axes=theme.TEXT, curve=theme.ERROR)
_HEAT = np.array([(250, 232, 110), (96, 196, 130), (42, 130, 150), (52, 58, 112)])
"""From the lowest error to the highest, ever darker, so that it also reads in grey."""


class SweepChart:
    def __init__(self, sweep: Sweep, width: int, height: int, magnify: float) -> None:
        self.sweep = sweep
        errors = np.clip([score.rmse for cell in sweep.cells for score in cell.scores] or [1], 1e-100, 1e100)
        self._errors = Span.around(errors.min(), errors.max(), True, 0.08)
        left, top, bottom = 66 * magnify, 44 * magnify, 42 * magnify
        area = QRectF(left, top, max(width - left - 6 * magnify, 10), max(height - top - bottom, 10))
        view = View(Span(-0.5, len(sweep.labels[0]) - 0.5), self._errors)
        self.projection = Projection(view, width, height, magnify, area)

    def box(self, cell: Cell) -> QRectF:
        area, counts = self.projection.area, [*map(len, self.sweep.labels), 1]
        width, height, (across, up, *_rest) = area.width() / counts[0], area.height() / counts[1], (*cell.place, 0)
        return QRectF(area.left() + across * width, area.bottom() - (up + 1) * height, width, height)

    def paint(self, painter: QPainter, palette: Palette, font: QFont) -> None:
        plot, sweep, area = Plot(painter, self.projection, palette, font), self.sweep, self.projection.area
        magnify, names = self.projection.magnify, [_(Settings.options()[name].label) for name in sweep.names]
        plot.fill()
        rows = next((_(score.rows) for cell in sweep.cells for score in cell.scores), "")
        title = _("Median {rows} RMSE of {count} seed(s)").format(rows=rows, count=sweep.seeds)
        title = f"{sweep.data.title[:24]}: {title}"
        plot.text(area.right(), 4 * magnify, title, _Align.AlignRight | _Align.AlignTop, palette.axes)
        plot.text(area.center().x(), area.bottom() + 30 * magnify, names[0], _CENTRED, palette.axes)
        plot.text(4, area.top() - 8 * magnify, [*names, _("RMSE")][1], _Align.AlignLeft, palette.axes)
        for cell in sweep.cells:
            box, (across, *up) = self.box(cell), cell.place
            if not any(up):
                plot.text(
                    box.center().x(), area.bottom() + 11 * magnify, sweep.labels[0][across], _CENTRED, room=box.width()
                )
            if up and not across:
                place = area.left() - 6, box.center().y(), sweep.labels[1][up[0]]
                plot.text(*place, _Align.AlignRight | _Align.AlignVCenter, room=area.left() - 8)
        self._paint_heat(plot) if len(names) == 2 else self._paint_line(plot)

    def _paint_heat(self, plot: Plot) -> None:
        for cell in self.sweep.cells:
            box, score = self.box(cell).adjusted(1, 1, -1, -1), cell.typical and cell.typical.score
            fill, ink, text = QColor(plot.palette.grid), plot.palette.curve, "×" * bool(cell.diverged)
            if score:
                share = float(self._errors.share(max(cell.median, 1e-100)))
                fill = QColor(*(round(np.interp(share, np.linspace(0, 1, len(_HEAT)), channel)) for channel in _HEAT.T))
                ink, text = "black" if share < 0.55 else "white", f"{cell.median:.2g} {text}"
            elif text and box.width() > plot.painter.fontMetrics().horizontalAdvance(_("diverged")) + 2:
                text = _("diverged")
            plot.painter.fillRect(box, fill)
            if box.height() > 10:
                plot.text(box.center().x(), box.center().y(), text, _CENTRED, ink, room=box.width())

    def _paint_line(self, plot: Plot) -> None:
        area, cells, palette = self.projection.area, self.sweep.cells, plot.palette
        for value, text in self._errors.ticks(area.height() / (30 * self.projection.magnify)):
            plot.rule(area.left(), (at := float(self.projection.row(value))), area.right(), at, palette.grid)
            plot.text(area.left() - 6, at, text, _Align.AlignRight | _Align.AlignVCenter)
        medians = np.array([cell.median for cell in cells])
        runs = np.array([(cell.place[0], score.rmse) for cell in cells for score in cell.scores]).reshape(-1, 2)
        plot.draw(runs[:, 0], runs[:, 1], Look(palette.labels, "ring", 3 * self.projection.magnify))
        for look in (Look(palette.training, "line", 1.5), Look(palette.training, "dot", 4 * self.projection.magnify)):
            plot.draw(np.arange(len(cells), dtype=float), medians, look)
        for cell in cells:
            if cell.diverged:
                plot.text(self.box(cell).center().x(), area.top(), f"× {cell.diverged}", _CENTRED, palette.curve)


class SweepView(QWidget):
    chosen = Signal(Cell)

    def __init__(self) -> None:
        super().__init__()
        self.sweep: Sweep | None = None
        self._selected: int | None = None
        describe(self, _("Sweep results"), _("Click a result to load its run. × marks runs that diverged."))
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setMinimumHeight(150)

    def show_sweep(self, sweep: Sweep) -> None:
        self.sweep, self._selected = sweep, None
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.update()

    def chart(self, sweep: Sweep) -> SweepChart:
        return SweepChart(
            sweep, self.width(), min(self.height(), self.width()), max(self.fontInfo().pixelSize() / 13, 0.9)
        )

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.sweep:
            with QPainter(self) as painter:
                (chart := self.chart(self.sweep)).paint(painter, _IN_PANEL, self.font())
                if self._selected is not None:
                    painter.setPen(QPen(QColor("white"), 2))
                    painter.drawRect(chart.box(self.sweep.cells[self._selected]))

    def _choose(self, sweep: Sweep, index: int) -> None:
        self._selected = index % len(sweep.cells)
        self.update()
        self.chosen.emit(sweep.cells[self._selected])

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if sweep := self.sweep:
            chart = self.chart(sweep)
            for index, cell in enumerate(sweep.cells):
                if chart.box(cell).contains(event.position()):
                    self._choose(sweep, index)
                    return

    def keyPressEvent(self, event: QKeyEvent) -> None:
        sweep = self.sweep
        column = len(sweep.cells) // len(sweep.labels[0]) if sweep else 0
        moves = {_Key.Key_Left: -column, _Key.Key_Right: column, _Key.Key_Up: 1, _Key.Key_Down: -1}
        if sweep and (move := moves.get(_Key(event.key()))):
            self._choose(sweep, 0 if self._selected is None else self._selected + move)
        else:
            super().keyPressEvent(event)
