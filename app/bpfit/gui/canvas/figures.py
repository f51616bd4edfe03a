"""The fit and the loss curve as pictures for a report. Any thread may draw them."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from PySide6.QtCore import QBuffer, QPoint, QRect
from PySide6.QtGui import QFont, QImage, QPainter
from PySide6.QtSvg import QSvgGenerator

from bpfit.core.fit import Fit
from bpfit.gui.canvas.plot import PRINT, SCREEN, Look, Palette, Plot
from bpfit.gui.canvas.scene import Scene
from bpfit.gui.canvas.view import ACTUAL_SIZE, Projection, Span, View
from bpfit.gui.toolkit.thinning import thinned
from bpfit.i18n import _
from bpfit.state.pins import Pin

Figure = Callable[[QPainter], None]


def new_plot(painter: QPainter, view: View, palette: Palette, font: QFont) -> Plot:
    # In print the figure is shrunk to a page's width, so its text starts larger.
    projection = Projection(view, ACTUAL_SIZE.width(), ACTUAL_SIZE.height(), 1.5 if palette is PRINT else 1)
    return Plot(painter, projection, palette, font)


def fit_figure(scene: Scene, fit: Fit | None, font: QFont, palette: Palette, view: View) -> Figure:
    def draw(painter: QPainter) -> None:
        plot = new_plot(painter, replace(view, classic=False) if palette is PRINT else view, palette, font)
        scene.paint_data(plot)
        if fit and fit.data.is_curve:
            scene.paint_fit(plot, fit)
            if len(legend := scene.legend(plot)) > 2 or palette is PRINT:
                plot.legend(legend, *scene.emptiest_corner(plot))

    return draw


def loss_figure(fit: Fit, pins: tuple[Pin, ...], font: QFont, palette: Palette) -> Figure:
    series = [
        (_("training loss"), fit.losses[:, 0], Look(palette.training, "line", 2)),
        (_("held-out loss"), fit.losses[:, 1], Look(palette.held_out, "dashes", 2)),
        *((pin.label, pin.fit.losses[:, 0], Look(pin.colour, "dashes", 1.6)) for pin in pins),
    ]
    series = [
        (name, np.clip(losses, 1e-35, 1e35), look) for name, losses, look in series if np.isfinite(losses[1:]).any()
    ]
    values = np.concatenate([losses[1:] for _name, losses, _look in series] or [np.ones(1)])
    epochs = max([10, *(len(losses) - 1 for _name, losses, _look in series)])
    view = View(Span.around(1, epochs, True, 0.01), Span.around(np.nanmin(values), np.nanmax(values), True, 0.05))

    def draw(painter: QPainter) -> None:
        plot = new_plot(painter, view, palette, font)
        plot.fill()
        plot.axes(_("epoch"), _("Loss"))
        for _name, losses, look in series:
            plot.draw(*thinned(losses), look)
        if series:
            plot.legend([(name, look) for name, _losses, look in series])

    return draw


def image(figure: Figure, scale: int = 1) -> QImage:
    picture = QImage(ACTUAL_SIZE * scale, QImage.Format.Format_RGB32)
    with QPainter(picture) as painter:
        painter.scale(scale, scale)
        figure(painter)
    return picture


def png_and_svg(name: str, figure: Figure, scale: int = 1) -> dict[str, bytes]:
    png, svg, generator = QBuffer(), QBuffer(), QSvgGenerator()
    image(figure, scale).save(png, "PNG")  # type: ignore[call-overload]
    generator.setOutputDevice(svg)
    generator.setResolution(96)
    generator.setSize(ACTUAL_SIZE)
    generator.setViewBox(QRect(QPoint(), ACTUAL_SIZE))
    generator.setTitle(name)
    generator.setDescription("BPFit")
    with QPainter(generator) as painter:
        figure(painter)
    return {f"{name}.png": bytes(png.data().data()), f"{name}.svg": bytes(svg.data().data())}


def of_fit(fit: Fit, pins: tuple[Pin, ...], view: View, font: QFont) -> dict[str, bytes]:
    """Each figure as on screen, and on white at twice the resolution."""
    files: dict[str, bytes] = {}
    scene = Scene(fit.data, fit.settings.holdout, pins)
    for suffix, palette, scale in (("", SCREEN, 1), ("-print", PRINT, 2)):
        if fit.data.is_curve:
            files |= png_and_svg(f"fit{suffix}", fit_figure(scene, fit, font, palette, view), scale)
        files |= png_and_svg(f"loss{suffix}", loss_figure(fit, pins, font, palette), scale)
    return files
