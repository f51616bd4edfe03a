"""The fit, its errors and the loss curve as pictures for a report."""

from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from bpfit.core.arrays import Floats
from bpfit.core.fit import Fit
from bpfit.core.scores import measure, row_cost
from bpfit.gui.canvas.fit_plot import FitPlot
from bpfit.gui.canvas.points import Points
from bpfit.gui.plot.histogram import Histogram
from bpfit.gui.plot.looks import PRINT, Look, Palette, Series, Shape
from bpfit.gui.plot.parity import ParityPlot
from bpfit.gui.plot.pictures import Pictures
from bpfit.gui.plot.plot import Layer, Plot
from bpfit.gui.plot.spans import Span, View
from bpfit.gui.toolkit.thinning import thinned
from bpfit.i18n import _
from bpfit.state.pins import Pin

if TYPE_CHECKING:
    from bpfit.core.uncertainty.band import Band

_MOST_OUTPUTS = 8


def _magnify(palette: Palette) -> float:
    """In print a figure is shrunk to a page's width, so its text starts larger."""
    return 1.5 if palette is PRINT else 1


def fit_figure(
    points: Points, fit: Fit | None, pins: tuple[Pin, ...], view: View, palette: Palette, band: "Band | None" = None
) -> FitPlot:
    figure = FitPlot(points, palette, _magnify(palette))
    figure.fit, figure.pins = fit, pins
    figure.band = band if band and fit and band.fit.weights is fit.weights else None
    figure.frame(replace(view, classic=False) if palette is PRINT else view)
    return figure


class LossFigure(Plot):
    def __init__(self, fit: Fit, pins: tuple[Pin, ...], palette: Palette) -> None:
        super().__init__(palette, _magnify(palette))
        self.x_name, self.y_name = _("epoch"), _("Loss")
        self._layer = Layer(self, 0)
        self._series: list[Series] = []
        # Beside pins, as in the fit's figure, this run has the curve's colour and the dashes are theirs.
        colour = palette.curve if pins else palette.training
        shape: Shape = "line" if pins else "dashes"
        name = _("loss on the teacher's points") if fit.settings.uses("teacher") else _("training loss")
        self._add(name, fit.losses[:, 0], Look(colour, "line", 3 if pins else 2))
        self._add(_("held-out loss"), fit.losses[:, 1], Look(palette.held_out, shape, 2))
        for losses in fit.losses.T[2:]:
            self._add(_("test loss"), losses, Look(palette.test, shape, 2))
        for pin in pins:
            self._add(pin.label, pin.fit.losses[:, 0], Look(pin.colour, "dashes", 1.6))
        losses = np.concatenate([series.y for series in self._series] or [np.ones(1)])
        last = max([10, *(series.x[-1] for series in self._series)])
        self.frame(
            View(Span.around(1, last, True, 0.01), Span.around(np.nanmin(losses), np.nanmax(losses), True, 0.05))
        )

    def _add(self, name: str, losses: Floats, look: Look) -> None:
        epochs, values = thinned(losses)
        if np.isfinite(values).any():
            self._series.append(Series(epochs, np.clip(values, 1e-35, 1e35), look, name))

    def legend_entries(self) -> list[tuple[str, Look]]:
        return [(series.name, series.look) for series in self._series]

    def draw(self) -> None:
        self._layer.show(self._series)


def _error_figures(fit: Fit) -> Iterator[tuple[str, type[ParityPlot | Histogram], int]]:
    outputs = len(fit.data.y_names)
    for output in range(min(outputs, _MOST_OUTPUTS)):
        number = f"-{output + 1}" if outputs > 1 else ""
        yield f"predicted{number}", ParityPlot, output
        yield f"histogram{number}", Histogram, output


def paint_report(
    pictures: Pictures, fit: Fit, pins: tuple[Pin, ...], view: View, screen: Palette, band: "Band | None" = None
) -> Iterator[None]:
    """The steps that add each figure as on screen, and for print at twice the resolution."""
    points = Points(fit.data, fit.rows)
    _bounds = points.bounds  # with a million rows, a step of its own
    yield
    measured = measure(fit, most=min(20_000, int(0.01 / row_cost(fit)) + 1000))
    for suffix, palette, scale in (("", screen, 1), ("-print", PRINT, 2)):
        if fit.data.is_curve:
            yield from pictures.add(f"fit{suffix}", fit_figure(points, fit, pins, view, palette, band), scale)
        yield from pictures.add(f"loss{suffix}", LossFigure(fit, pins, palette), scale)
        for name, kind, output in _error_figures(fit):
            yield
            figure = kind(palette, _magnify(palette))
            figure.show_fit(fit, measured, output)
            yield from pictures.add(f"{name}{suffix}", figure, scale)
