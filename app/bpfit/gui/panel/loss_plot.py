"""The loss of each epoch, on log axes."""

import math
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtWidgets import QWidget

from bpfit.core.arrays import Floats
from bpfit.gui.toolkit import charts, theme
from bpfit.gui.toolkit.thinning import thinned
from bpfit.gui.toolkit.widgets import column, label, row, tooltip
from bpfit.i18n import _
from bpfit.state.experiment import Experiment
from bpfit.state.pins import Pin


def _logs(losses: Floats) -> tuple[Floats, Floats]:
    epochs, values = thinned(losses)
    return np.log10(epochs), np.log10(np.clip(values, 1e-35, 1e35))


class LossPlot(QWidget):
    def __init__(self, experiment: Experiment) -> None:
        super().__init__()
        self._experiment = experiment
        self._chart = charts.chart(_("Loss by epoch"), log_x=True, log_y=True)
        self._chart.setMinimumHeight(130)
        self.training, self.held_out = (
            charts.line(self._chart, theme.ACCENT),
            charts.line(self._chart, theme.HELD_OUT),
        )
        self._cursor = pg.InfiniteLine(pen=theme.DISABLED)
        self._chart.addItem(self._cursor)
        self._value, self._held_value = label(), label()
        self._value.setStyleSheet(f"color: {theme.ACCENT}")
        self._held_value.setStyleSheet(f"color: {theme.HELD_OUT}")
        self.setToolTip(
            tooltip(_("What the optimiser minimises, by epoch, on the scaled data. Both axes are logarithmic."))
        )
        self.setLayout(
            column(row(label(_("Loss"), "heading"), None, self._held_value, self._value), self._chart, spacing=0)
        )
        self._pins: tuple[Pin, ...] = ()
        self._pinned: list[tuple[Any, tuple[Floats, Floats]]] = []
        experiment.playback.shown.connect(self._refresh)
        experiment.pins.changed.connect(self._refresh_pins)
        experiment.changed.connect(self._refresh_pins)
        self._refresh()

    def _refresh_pins(self) -> None:
        pins = self._experiment.pins.beside(self._experiment.setup)
        if pins == self._pins:
            return
        self._pins = pins
        for item, _curve in self._pinned:
            self._chart.removeItem(item)
        self._pinned = [
            (charts.line(self._chart, pin.colour, dashed=True), _logs(pin.fit.losses[:, 0])) for pin in pins
        ]
        for item, curve in self._pinned:
            item.setData(*curve)
        self._refresh()

    def _refresh(self) -> None:
        frame = self._experiment.frame
        losses = frame.losses if frame else np.zeros((0, 2))
        held_out = losses[:, 1] if len(losses) and not np.isnan(losses[0, 1]) else np.zeros(0)
        curves = [_logs(losses[:, 0]), _logs(held_out)]
        for item, curve in zip((self.training, self.held_out), curves, strict=True):
            item.setData(*curve)
        curves += [curve for _item, curve in self._pinned]
        heights = np.concatenate([height for _epochs, height in curves])
        heights = heights[np.isfinite(heights)]
        low, high = (math.floor(heights.min()), math.floor(heights.max()) + 1) if len(heights) else (-3, 0)
        last = frame.last if frame else self._experiment.settings.epochs
        last = max(last, 10, *(pin.fit.epoch for pin in self._pins))
        self._chart.setRange(xRange=(0, math.log10(last)), yRange=(low, high), padding=0)
        self._cursor.setVisible(bool(frame and 0 < frame.fit.epoch < len(losses) - 1))
        self._cursor.setValue(math.log10(max(frame.fit.epoch, 1)) if frame else 0)
        loss, held = frame.fit.losses[-1] if frame and len(frame.fit.losses) else (math.nan, math.nan)
        self._value.setText("" if math.isnan(loss) else f"{loss:.3g}")
        self._held_value.setText("" if math.isnan(held) else _("held-out {loss:.3g}").format(loss=held))
