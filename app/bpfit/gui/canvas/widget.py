"""The canvas: it shows the experiment, and turns mouse and keys into zoom, pan, play and export."""

from typing import Protocol

import numpy as np
import pyqtgraph as pg
from pyqtgraph.GraphicsScene.mouseEvents import MouseClickEvent
from PySide6.QtCore import QEvent, QObject, QPointF, QRectF, QSize, Qt, QTimer, Signal
from PySide6.QtGui import QFontMetrics, QKeyEvent, QMouseEvent, QPaintEvent
from PySide6.QtWidgets import QWidget

from bpfit.core.rows import Role
from bpfit.gui.canvas.fit_plot import FitPlot
from bpfit.gui.canvas.points import Points, curve
from bpfit.gui.plot.looks import Look, Series
from bpfit.gui.plot.plot import ACTUAL_SIZE, Layer
from bpfit.gui.plot.projection import Projection
from bpfit.gui.toolkit.widgets import column
from bpfit.i18n import _
from bpfit.state.experiment import END, Experiment

_Align, _Key, _Modifier = Qt.AlignmentFlag, Qt.Key, Qt.KeyboardModifier


class Tool(Protocol):
    """What the left and right buttons do, if not pan."""

    def hint(self) -> str: ...

    def press(self, event: QMouseEvent, projection: Projection) -> None: ...

    def drag(self, event: QMouseEvent, projection: Projection) -> None: ...


class Overlay(Protocol):
    """What the inspector adds to the picture."""

    def legend_entries(self) -> list[tuple[str, Look]]: ...

    def series(self, projection: Projection) -> list[Series]: ...


class Canvas(FitPlot):
    export_asked = Signal()
    picked = Signal(int)
    """A click, rather than a drag, near this row's point."""

    def __init__(self, experiment: Experiment) -> None:
        super().__init__(Points.of(experiment.data, experiment.settings.holdout, None))
        self._experiment = experiment
        self.export_shortcut = ""
        self.overlay: Overlay | None = None
        self.tool: Tool | None = None
        self.overlay_layer = Layer(self, 1.5)
        self._hint, self._readout, self._notice = self.new_caption(), self.new_caption(), self.new_caption()
        self._homed_for: object = None
        self._pointer: QPointF | None = None
        self._tool_is_down = False
        self._banner: QWidget | None = None
        self._headroom = 0
        pg.setConfigOption("mouseRateLimit", 0)  # it drops moves, where we would rather merge them into one frame
        self.box.setMouseEnabled(True, True)
        self.box.state["wheelScaleFactor"] = -1 / 13  # a fifth for each notch
        self.scene().sigMouseClicked.connect(self._pick)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setMinimumSize(200, 160)
        self.setAccessibleName(_("Canvas"))
        # Painting holds the GIL that a refit needs, so after a change it waits a moment for the new curve.
        self._overdue = QTimer(self, singleShot=True, interval=25)
        self._overdue.timeout.connect(self.refresh)
        experiment.changed.connect(self._follow_change)
        experiment.playback.shown.connect(self._follow)
        experiment.pins.changed.connect(self._follow)
        self._follow()

    def sizeHint(self) -> QSize:
        return ACTUAL_SIZE

    def use(self, tool: Tool | None) -> None:
        self.tool = tool
        self.viewport().setCursor(Qt.CursorShape.CrossCursor if tool else Qt.CursorShape.ArrowCursor)
        self.refresh()

    def go_home(self) -> None:
        settings = self._experiment.settings
        self.frame(self.points.home(bool(settings.log_x), settings.log_y))
        self.viewed.emit()

    # Following the experiment

    def _follow(self) -> None:
        self._take_state()
        self.refresh()

    def _follow_change(self) -> None:
        self._take_state()
        if not self._overdue.isActive():
            self._overdue.start()

    def _take_state(self) -> None:
        experiment, before = self._experiment, self.points
        setup = experiment.setup
        self.fit = experiment.fit
        self.pins = tuple(pin for pin in experiment.pins.beside(setup) if pin.fit.data.is_curve)
        points = Points.of(setup.data, setup.settings.holdout, self.fit)
        other_outliers = False
        if not points.same_as(before):
            self.points = points
            other_outliers = not np.array_equal(points.rows.having(Role.LEFT_OUT), before.rows.having(Role.LEFT_OUT))
        subject = setup.origin, setup.settings.log_x, setup.settings.log_y
        if subject != self._homed_for or (other_outliers and not self.moved and not self.tool):
            self._homed_for = subject
            self.go_home()

    # The banner lies on the top margin, which grows to hold it. The classic view then stays where it is.

    def carry(self, banner: QWidget) -> None:
        self._banner = banner
        self.setLayout(column(banner, None))
        banner.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if watched is self._banner and event.type() in (QEvent.Type.Show, QEvent.Type.Hide, QEvent.Type.Resize):
            self.refresh()
        return bool(super().eventFilter(watched, event))

    def headroom(self) -> int:
        if self._banner and not self._tool_is_down:  # the picture must not shift under a point that is being dragged
            self._headroom = 0 if self._banner.isHidden() else self._banner.height()
        return self._headroom

    # Painting

    def legend_entries(self) -> list[tuple[str, Look]]:
        added = self.overlay.legend_entries() if self.overlay and self.points.data.is_curve else []
        return super().legend_entries() + added

    def draw(self) -> None:
        super().draw()
        with np.errstate(all="ignore"):
            shown = self.overlay and self.points.data.is_curve
            self.overlay_layer.show(self.overlay.series(self.projection) if self.overlay and shown else [])

    def paintEvent(self, event: QPaintEvent) -> None:
        if self._overdue.isActive():
            self._overdue.stop()
            self.invalidate()
        super().paintEvent(event)

    def write(self, header: QRectF, footer: QRectF) -> None:
        data, font, notice = self.points.data, self.text_font, ""
        if not data.is_curve:
            notice = _("This fit has {inputs} input(s) and {outputs} output(s); the canvas shows one of each.")
            notice = notice.format(inputs=len(data.x_names), outputs=len(data.y_names))
        self._notice.write(notice, self.projection.area, _Align.AlignHCenter, font, self.colours.ink)
        if self.home.classic:  # right of the line through the origin
            header.setLeft(max(header.left(), header.center().x() - 4 * font.pixelSize()))
        self._readout.write(self.readout(), header, _Align.AlignRight, font, self.colours.ink)
        hints = [self.tool.hint()] if self.tool else []
        if self.fit:
            hints.append(self.hint())
        text = "   ·   ".join(hints)
        if QFontMetrics(font).horizontalAdvance(text) > footer.width():
            text = hints[0] if hints else ""
        self._hint.write(text, footer, _Align.AlignLeft, font, self.colours.labels)

    def hint(self) -> str:
        if self.hasFocus():
            return _("Press any letter to export weights")
        return _("Press {shortcut} to export weights").format(shortcut=self.export_shortcut)

    def readout(self) -> str:
        """The values under the pointer."""
        pointer, projection = self._pointer, self.projection
        if pointer is None or not projection.area.contains(pointer) or not self.points.data.is_curve:
            return ""
        x, y = projection.values(pointer)
        x_beside, y_beside = projection.values(pointer + QPointF(1, 1))
        text = f"x {_to_a_pixel(x, x_beside - x)}     y {_to_a_pixel(y, y_beside - y)}"
        if self.fit:
            with np.errstate(all="ignore"):
                text += f"     ŷ {_to_a_pixel(float(curve(self.fit, np.array([x]))[0]), y_beside - y)}"
        return text

    # Keys and mouse. What no tool takes goes on to pyqtgraph, which zooms and pans.

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key, playback = event.key(), self._experiment.playback
        if event.modifiers() & (_Modifier.ControlModifier | _Modifier.AltModifier | _Modifier.MetaModifier):
            event.ignore()
        elif key in (_Key.Key_Left, _Key.Key_Down, _Key.Key_Right, _Key.Key_Up):
            playback.step(1 if key in (_Key.Key_Right, _Key.Key_Up) else -1)
        elif event.isAutoRepeat():
            event.accept()
        elif key in (_Key.Key_Home, _Key.Key_End):
            playback.seek(0 if key == _Key.Key_Home else END)
        elif key == _Key.Key_Space:
            playback.toggle()
        elif key in (_Key.Key_Return, _Key.Key_Enter) or event.text().isalnum():
            self.export_asked.emit()
        else:
            event.ignore()

    def event(self, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.FocusIn, QEvent.Type.FocusOut):
            self.viewport().update()  # for the hint
        return bool(super().event(event))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if not self.tool or event.button() == Qt.MouseButton.MiddleButton:
            super().mousePressEvent(event)
        elif self.points.data.is_curve and self.projection.area.contains(event.position()):
            self._tool_is_down = True
            self.tool.press(event, self.projection)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._pointer = event.position()
        if not event.buttons():
            self.viewport().update()
        elif not self._tool_is_down:
            super().mouseMoveEvent(event)
        elif self.tool:
            self.tool.drag(event, self.projection)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self._tool_is_down:
            self._tool_is_down = False
            self.refresh()
        super().mouseReleaseEvent(event)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if self.tool:
            self.mousePressEvent(event)
        else:
            self.go_home()

    def leaveEvent(self, event: QEvent) -> None:
        self._pointer = None
        self.viewport().update()

    def _pick(self, click: MouseClickEvent) -> None:
        data = self.points.data
        if len(data) and data.is_curve:
            middle_of_pixel = click.scenePos() + QPointF(0.5, 0.5)
            distances = self.projection.distances(data.inputs[:, 0], data.outputs[:, 0], middle_of_pixel)
            self.picked.emit(int(distances.argmin()))


def _to_a_pixel(value: float, pixel: float) -> str:
    """With the digits that a step of one pixel changes."""
    digits = 2 + np.log10(abs(value / pixel)) if value and pixel and np.isfinite(value / pixel) else 4
    return f"{value:.{int(np.clip(digits, 3, 15))}g}"
