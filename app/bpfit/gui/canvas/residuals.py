"""The strip under the canvas that shows y − ŷ for each point."""

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from bpfit.core.scores import FORMULA
from bpfit.gui.canvas.plot import SCREEN, Plot
from bpfit.gui.canvas.view import Projection, Span, View
from bpfit.gui.canvas.widget import Canvas
from bpfit.gui.toolkit import theme
from bpfit.i18n import _
from bpfit.state.experiment import Experiment

_Align = Qt.AlignmentFlag


class ResidualStrip(QWidget):
    def __init__(self, experiment: Experiment, canvas: Canvas) -> None:
        super().__init__()
        self._experiment, self._canvas = experiment, canvas
        self.setAccessibleName(_("Residuals"))
        self.setFixedHeight(120)
        self.hide()
        experiment.playback.shown.connect(self.update)
        canvas.viewed.connect(self.update)

    def paintEvent(self, event: QPaintEvent) -> None:
        frame, above = self._experiment.frame, self._canvas.projection
        parts = [part for part in frame.measured if part.rows != FORMULA] if frame and frame.fit.data.is_curve else []
        relative = bool(frame and frame.fit.settings.log_y)
        with np.errstate(all="ignore"):
            residuals = [((part.y - part.predicted) * (100 / part.y if relative else 1))[:, 0] for part in parts]
        reach = max((float(np.abs(each).max()) for each in residuals), default=0)
        reach = reach if 1e-290 < reach < 1e150 else 1
        inset = QRectF(above.area.left(), 24, above.area.width(), self.height() - 32)
        view = View(above.visible()[0], Span(-1.05 * reach, 1.05 * reach))
        with QPainter(self) as painter:
            plot = Plot(painter, Projection(view, self.width(), self.height(), inset=inset), SCREEN, self.font())
            plot.fill()
            plot.rule(0, 0, self.width(), 0, theme.LINE)
            plot.rule(inset.left(), inset.center().y(), inset.right(), inset.center().y(), SCREEN.curve)
            for part, each, look in zip(parts, residuals, self._canvas.scene.looks(plot), strict=False):
                plot.draw(part.x[:, 0], each, look)
            title = _("Residuals y − ŷ, within ±{reach}").format(reach=f"{reach:.3g}{'%' * relative}")
            plot.text(14, 5, title if parts else _("Residuals"), _Align.AlignLeft | _Align.AlignTop)
