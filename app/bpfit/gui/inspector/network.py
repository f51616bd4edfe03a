"""The Network tab: the diagram, and the neurons' curves on the canvas."""

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox

from bpfit.core.explain.neurons import contributions
from bpfit.core.explain.walkthrough import layer_name, number, shown_neurons
from bpfit.core.fit import Fit
from bpfit.gui.canvas.plot import Look, Plot
from bpfit.gui.canvas.scene import curve_grid
from bpfit.gui.canvas.widget import Canvas
from bpfit.gui.inspector.diagram import Diagram, Part
from bpfit.gui.inspector.page import Page
from bpfit.gui.toolkit import theme
from bpfit.gui.toolkit.widgets import column, describe, label
from bpfit.i18n import _
from bpfit.state.experiment import Experiment


class NetworkPage(Page):
    def __init__(self, experiment: Experiment, canvas: Canvas) -> None:
        super().__init__(experiment, canvas)
        self.diagram, self.details = Diagram(), label(wrap=True)
        self.details.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.details.setMinimumHeight(3 * self.fontMetrics().lineSpacing())
        self.curves = QCheckBox(_("Show the neurons' curves on the canvas"))
        help = _(
            "Each last-layer neuron's output times its weight. "
            "From the mean of y, they and the threshold add up to the fit."
        )
        describe(self.curves, self.curves.text(), help)
        self.curves.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.curves.setChecked(True)
        self.curves.toggled.connect(lambda: canvas.update())
        key = label(
            _(
                "Blue weights are positive and orange ones negative. "
                "Crossed neurons are dead; dashed ones are saturated."
            ),
            "dim",
            wrap=True,
        )
        self.setLayout(
            column(self.diagram, self.details, key, self.curves, spacing=8, margins=(12, 10), grow=self.diagram)
        )
        self.diagram.pointed.connect(self._describe)
        self.diagram.pointed.connect(canvas.update)

    def refresh(self) -> None:
        self.diagram.show_fit(self.experiment.fit)
        self._describe()

    def _describe(self) -> None:
        fit, part = self.diagram.fit, self.diagram.part
        self.details.setText("" if not fit else self._about(fit, part) if part else self._summary(fit))
        self.diagram.setAccessibleDescription(self.details.text())

    def _summary(self, fit: Fit) -> str:
        hidden = self.diagram.layers[1:-1]
        dead, saturated = sum(layer.dead.sum() for layer in hidden), sum(layer.saturated.sum() for layer in hidden)
        text = _(
            "{network}: {count:,} weights, {dead} dead and {saturated} saturated neurons.\n"
            "Point at a neuron or an edge for its numbers."
        )
        return text.format(network=fit.network, count=fit.network.size, dead=dead, saturated=saturated)

    def _about(self, fit: Fit, part: Part) -> str:
        outputs = self.diagram.layers[part.layer].outputs[:, part.neuron]
        reach = _("output from {low} to {high}").format(low=number(outputs.min(), 3), high=number(outputs.max(), 3))
        if not part.layer:
            return _("Scaled input {name}: {reach}").format(name=fit.data.x_names[part.neuron], reach=reach)
        matrices = fit.network.matrices(fit.weights)
        *weights, threshold = matrices[part.layer - 1][:, part.neuron]
        name = _("Neuron {number} of {layer}").format(
            number=part.neuron + 1, layer=layer_name(part.layer, len(matrices))
        )
        if part.source is not None:
            weight = _("Weight from neuron {number} of the layer before: {weight}")
            return f"{name}\n{weight.format(number=part.source + 1, weight=number(weights[part.source]))}"
        listed = ", ".join([number(weight, 3) for weight in weights[:6]] + ["…"] * (len(weights) > 6))
        return f"{name}\nw = {listed}\nθ = {number(threshold)}; {reach}"

    def overlay(self, plot: Plot) -> None:
        fit, part = self.experiment.fit, self.diagram.part
        if not (fit and fit.data.is_curve and self.curves.isChecked()):
            return
        x = curve_grid(plot)[::5]
        shares, threshold = contributions(fit, x[:, None])
        shown, last = shown_neurons(shares.shape[1]), len(fit.network.widths) - 2
        outgoing = fit.network.matrices(fit.weights)[-1][:, 0]
        pointed = (
            None
            if not part
            else part.neuron
            if part[::2] == (last, None)
            else part.source
            if part.layer > last
            else None
        )
        for neuron in shown:
            colour = theme.POSITIVE if outgoing[neuron] >= 0 else theme.NEGATIVE
            look = (
                Look("white", "line", 2.5)
                if neuron == pointed
                else Look(f"#{'99' if pointed is None else '44'}{colour[1:]}", "line", 1)
            )
            plot.draw(x, fit.y_scale.undo(shares[:, neuron]), look)
        if len(shown) < shares.shape[1]:  # all the others as one
            plot.draw(x, fit.y_scale.undo(np.delete(shares, shown, axis=1).sum(axis=1)), Look(theme.DIM, "line", 1))
        plot.draw(x, fit.y_scale.undo(np.full(len(x), threshold)), Look(theme.DIM, "dashes", 1))
