"""The One step tab: a walk through one BP update, on a point of the user's choice."""

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QSlider, QTextEdit

from bpfit.core.explain import walkthrough
from bpfit.core.explain.walkthrough import DELTA, FORWARD, GRADIENT, UPDATE, Stage, number
from bpfit.core.scores import rms
from bpfit.gui.canvas.plot import Look, Plot
from bpfit.gui.canvas.scene import curve, curve_grid
from bpfit.gui.canvas.widget import Canvas
from bpfit.gui.inspector.diagram import Diagram, Emphasis
from bpfit.gui.inspector.page import Page
from bpfit.gui.toolkit import charts, theme
from bpfit.gui.toolkit.widgets import button, column, describe, label, row
from bpfit.i18n import _
from bpfit.state.experiment import Experiment

if TYPE_CHECKING:
    from bpfit.core.explain.step import Step


def _emphasis(step: "Step", stage: Stage) -> Emphasis:
    layer, network = stage.layer, step.fit.network
    edges = {FORWARD: (layer, step.fit.weights), DELTA: (layer + 1, step.fit.weights)}
    edges |= {GRADIENT: (layer, step.gradient), UPDATE: (layer, -step.gradient)}
    values = (step.deltas if stage.kind >= DELTA else step.outputs)[layer]
    at, flat = edges.get(stage.kind, (0, step.gradient))
    return Emphasis(layer, values, {at: network.matrices(flat)[at - 1]} if 0 < at < len(network.widths) else {})


class StepPage(Page):
    def __init__(self, experiment: Experiment, canvas: Canvas) -> None:
        super().__init__(experiment, canvas)
        self.step: Step | None = None
        self._stages: list[Stage] = []
        self._stage = 0
        self.point = QSlider(Qt.Orientation.Horizontal)
        describe(self.point, _("Training point"), _("The point to learn from. You can also click one on the canvas."))
        self.point.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.point.valueChanged.connect(self._repoint)
        canvas.picked.connect(self._pick)
        self._point_name, self.title, self.caveat = (
            label(role="dim"),
            label(role="heading"),
            label(role="dim", wrap=True),
        )
        self.back, self.forward = button("◀", lambda: self.walk(-1)), button("▶", lambda: self.walk(1), role="primary")
        describe(self.back, _("Previous stage"))
        describe(self.forward, _("Next stage"))
        self.diagram, self.equation, self.working = Diagram(), label(wrap=True), QTextEdit(readOnly=True)
        self.equation.setStyleSheet(f"color: {theme.ACCENT}")
        self.working.setAccessibleName(_("The working"))
        self.working.setMinimumHeight(70)
        self._chart = charts.chart(_("Gradient size by layer"), log_y=True)
        self._chart.setFixedHeight(78)
        self.bars = pg.BarGraphItem(x=[], height=[], width=0.6, brush=theme.POSITIVE, pen=None)
        self._chart.addItem(self.bars)
        copy = button(_("Copy as Markdown"), self.copy, _("Copy every stage, for a report"), "link")
        layout = column(
            row(self._point_name, self.point, grow=self.point),
            self.diagram,
            row(self.title, None, self.back, self.forward),
            self.equation,
            self.working,
            self.caveat,
            row(label(_("Gradient size by layer"), "dim"), None, copy),
            self._chart,
            margins=(12, 8),
        )
        layout.setStretchFactor(self.diagram, 5)
        layout.setStretchFactor(self.working, 3)
        self.setLayout(layout)

    def _pick(self, data_row: int) -> None:
        if self.isVisible():
            self.point.setValue(
                int(np.searchsorted(self.experiment.data.rows(self.experiment.settings.holdout).training, data_row))
            )

    def _repoint(self) -> None:
        self.refresh()
        self.canvas.update()

    def walk(self, stages: int) -> None:
        self._stage = max(self._stage + stages, 0)
        self._show_stage()

    def copy(self) -> None:
        if self.step:
            QApplication.clipboard().setText(walkthrough.markdown(self.step))

    def refresh(self) -> None:
        self.setEnabled(bool(fit := self.experiment.fit))
        if not fit:
            self.step = None
            self.diagram.show_fit(None)
            self.working.clear()
            return
        from bpfit.core.explain.step import take_step  # by now the worker has loaded numba

        rows = fit.rows.training
        if self.point.maximum() != len(rows) - 1:
            self.point.blockSignals(True)
            self.point.setMaximum(len(rows) - 1)
            self.point.setValue(self.point.value() if self.step else 5 * len(rows) // 8)
            self.point.blockSignals(False)
        self.step = step = take_step(fit, int(rows[self.point.value()]))
        self._stages = walkthrough.stages(step)
        self._point_name.setText(
            _("Point {number:,}, η = {rate}").format(number=step.row + 1, rate=number(step.rate, 3))
        )
        self.caveat.setText(" ".join(caveats := walkthrough.caveats(step)))
        self.caveat.setVisible(bool(caveats))
        sizes = np.log10(
            np.clip(np.nan_to_num([rms(matrix) for matrix in fit.network.matrices(step.gradient)]), 1e-30, 1e30)
        )
        floor = np.floor(sizes.min()) - 1
        self.bars.setOpts(x=np.arange(1, len(sizes) + 1), y0=floor, height=sizes - floor)
        self._chart.getAxis("bottom").setTicks(
            [[(at, str(at) if at < len(sizes) else "ŷ") for at in range(1, len(sizes) + 1)]]
        )
        self._chart.setRange(xRange=(0.4, len(sizes) + 0.6), yRange=(floor, np.floor(sizes.max()) + 1), padding=0)
        self._show_stage()

    def _show_stage(self) -> None:
        if not self.step:
            return
        self._stage = min(self._stage, len(self._stages) - 1)
        stage, scrolled = self._stages[self._stage], self.working.verticalScrollBar().value()
        title = f"{self._stage + 1}/{len(self._stages)}  {stage.title}"
        self.working.setPlainText("\n".join(stage.lines()))
        self.working.verticalScrollBar().setValue(scrolled if title == self.title.text() else 0)
        self.title.setText(title)
        self.equation.setText(stage.equation)
        self.diagram.show_fit(self.step.fit, _emphasis(self.step, stage))

    def overlay(self, plot: Plot) -> None:
        if not (step := self.step) or not step.fit.data.is_curve:
            return
        data, grid = step.fit.data, curve_grid(plot)[::2]
        ghost = Look("#e0ffffff", "dashes", 1.5 * plot.projection.magnify)
        plot.draw(grid, curve(replace(step.fit, weights=step.weights_after), grid), ghost)
        plot.draw(
            data.inputs[step.row], data.outputs[step.row], ring := Look("white", "ring", 9 * plot.projection.magnify)
        )
        entries = [(_("The point to learn from"), replace(ring, size=5)), (_("After this one update"), ghost)]
        plot.legend(entries, left=True, low=True)
