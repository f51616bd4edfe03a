"""The canvas: it shows the experiment, and turns mouse and keys into zoom, pan, play and export."""

from collections.abc import Callable
from typing import Protocol

import numpy as np
from PySide6.QtCore import QEvent, QPointF, QSize, Qt, QTimer, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QPixmap, QWheelEvent
from PySide6.QtWidgets import QFrame, QWidget

from bpfit.gui.canvas.plot import SCREEN, Plot
from bpfit.gui.canvas.scene import Scene, curve
from bpfit.gui.canvas.view import ACTUAL_SIZE, CLASSIC, Projection, View
from bpfit.gui.toolkit import theme
from bpfit.i18n import _
from bpfit.state.experiment import END, Experiment

_Align, _Key = Qt.AlignmentFlag, Qt.Key


class Tool(Protocol):
    def hint(self) -> str: ...

    def press(self, event: QMouseEvent, projection: Projection) -> None: ...

    def drag(self, event: QMouseEvent, projection: Projection) -> None: ...


class Canvas(QWidget):
    export_asked = Signal()
    picked = Signal(int)
    """A click, rather than a drag, near this row's point."""
    viewed = Signal()
    """The view or the size is new."""

    def __init__(self, experiment: Experiment) -> None:
        super().__init__()
        self._experiment = experiment
        self.view, self.magnify = CLASSIC, 1.0
        self.export_shortcut = ""
        self.overlay: Callable[[Plot], None] | None = None
        """Paints what the inspector adds."""
        self.tool: Tool | None = None
        """What the left and right buttons do, if not pan."""
        self._homed_for: object = None
        self._backdrop: tuple[object, QPixmap] = None, QPixmap()
        self._pointer: QPointF | None = None
        self._grabbed: QPointF | None = None
        self._pressed = QPointF()
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setMouseTracking(True)
        self.setMinimumSize(200, 160)
        self.setAccessibleName(_("Canvas"))
        # Painting holds the GIL that a refit needs, so after a change it waits a moment for the new curve.
        self._overdue = QTimer(self, singleShot=True, interval=25)
        self._overdue.timeout.connect(self.update)
        experiment.changed.connect(self._follow)
        experiment.playback.shown.connect(self.update)
        experiment.pins.changed.connect(self.update)
        self._follow()

    def sizeHint(self) -> QSize:
        return ACTUAL_SIZE

    @property
    def projection(self) -> Projection:
        return Projection(self.view, self.width(), self.height(), self.magnify)

    @property
    def scene(self) -> Scene:
        return Scene(
            self._experiment.data,
            self._experiment.settings.holdout,
            self._experiment.pins.beside(self._experiment.setup),
        )

    def use(self, tool: Tool | None) -> None:
        self.tool = tool
        self.setCursor(Qt.CursorShape.CrossCursor if tool else Qt.CursorShape.ArrowCursor)
        self.update()

    def look_at(self, view: View) -> None:
        self.view = view
        self.update()
        self.viewed.emit()

    def go_home(self) -> None:
        settings = self._experiment.settings
        self.look_at(View.home(self._experiment.data, settings.log_x, settings.log_y))

    def _follow(self) -> None:
        setup = self._experiment.setup
        if (subject := (setup.origin, setup.settings.log_x, setup.settings.log_y)) != self._homed_for:
            self._homed_for = subject
            self.go_home()
        if not self._overdue.isActive():
            self._overdue.start()

    def paintEvent(self, event: QPaintEvent) -> None:
        self._overdue.stop()
        scene, projection, ratio = self.scene, self.projection, self.devicePixelRatioF()
        if self._backdrop[0] != (key := (scene, projection, ratio)):
            pixmap = QPixmap(self.size() * ratio)
            pixmap.setDevicePixelRatio(ratio)
            with QPainter(pixmap) as painter:
                scene.paint_data(Plot(painter, projection, SCREEN, self.font()))
            self._backdrop = key, pixmap
        # Far from the data a network may overflow. Such values are simply not drawn.
        with QPainter(self) as painter, np.errstate(all="ignore"):
            painter.drawPixmap(0, 0, self._backdrop[1])
            plot = Plot(painter, projection, SCREEN, self.font())
            if scene.data.is_curve:
                if fit := self._experiment.fit:
                    scene.paint_fit(plot, fit)
                if self.overlay:
                    self.overlay(plot)
                if len(legend := scene.legend(plot)) > 2:
                    covered = any(note.isVisible() for note in self.findChildren(QFrame))
                    left, low = scene.emptiest_corner(plot)
                    plot.legend(legend, left and not covered, low or covered)
            self._paint_words(plot)

    def _paint_words(self, plot: Plot) -> None:
        experiment, middle = self._experiment, self.width() / 2
        if not experiment.data.is_curve:
            counts = {"inputs": len(experiment.data.x_names), "outputs": len(experiment.data.y_names)}
            text = _("This fit has {inputs} input(s) and {outputs} output(s); the canvas shows one of each.")
            plot.text(middle, self.height() / 2, text.format(**counts), _Align.AlignHCenter, theme.TEXT)
        elif self._pointer is not None and plot.projection.area.contains(self._pointer):
            plot.text(
                self.width() - 12, 8, self._readout(self._pointer), _Align.AlignRight | _Align.AlignTop, theme.TEXT
            )
        hints = [self.hint()] * bool(experiment.fit) + ([self.tool.hint()] if self.tool else [])
        for line, hint in enumerate(hints):
            left, bottom = (
                (plot.projection.area.left() + 12, 66) if line and not self.view.classic else (14, 14 + 20 * line)
            )
            plot.text(left, self.height() - bottom * self.magnify, hint, _Align.AlignLeft, theme.DIM)

    def hint(self) -> str:
        if self.hasFocus():
            return _("Press any letter to export weights")
        return _("Press {shortcut} to export weights").format(shortcut=self.export_shortcut)

    def _readout(self, pointer: QPointF) -> str:
        (x, y), (x_beside, y_beside) = (
            self.projection.values(pointer),
            self.projection.values(pointer + QPointF(1, 1)),
        )
        text = f"x {_to_a_pixel(x, x_beside - x)}     y {_to_a_pixel(y, y_beside - y)}"
        if fit := self._experiment.fit:
            text += f"     ŷ {_to_a_pixel(float(curve(fit, np.array([x]))[0]), y_beside - y)}"
        return text

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key, modifier, experiment = event.key(), Qt.KeyboardModifier, self._experiment
        if event.modifiers() & (modifier.ControlModifier | modifier.AltModifier | modifier.MetaModifier):
            super().keyPressEvent(event)
        elif key in (_Key.Key_Left, _Key.Key_Down, _Key.Key_Right, _Key.Key_Up):
            experiment.playback.step(1 if key in (_Key.Key_Right, _Key.Key_Up) else -1)
        elif event.isAutoRepeat():
            event.accept()
        elif key in (_Key.Key_Home, _Key.Key_End):
            experiment.seek(0 if key == _Key.Key_Home else END)
        elif key == _Key.Key_Space:
            experiment.playback.toggle()
        elif key in (_Key.Key_Return, _Key.Key_Enter) or event.text().isalnum():
            self.export_asked.emit()
        else:
            super().keyPressEvent(event)

    def wheelEvent(self, event: QWheelEvent) -> None:
        self.look_at(self.projection.zoomed(1.2 ** (event.angleDelta().y() / 120), event.position()))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self.tool and event.button() != Qt.MouseButton.MiddleButton and self._experiment.data.is_curve:
            self.tool.press(event, self.projection)
        else:
            self._grabbed = self._pressed = event.position()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._pointer = event.position()
        if self._grabbed is not None and event.buttons():
            self.look_at(self.projection.panned(self._pointer - self._grabbed))
            self._grabbed = self._pointer
        elif self.tool and event.buttons() and self._experiment.data.is_curve:
            self.tool.drag(event, self.projection)
        else:
            self.update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        data, clicked = self._experiment.data, (event.position() - self._pressed).manhattanLength() < 4
        if self._grabbed is not None and clicked and len(data) and data.is_curve:
            self.picked.emit(int(self.projection.distances(data, event.position()).argmin()))
        self._grabbed = None

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.mousePressEvent(event) if self.tool else self.go_home()

    def leaveEvent(self, event: QEvent) -> None:
        self._pointer = None
        self.update()


def _to_a_pixel(value: float, pixel: float) -> str:
    """With the digits that a step of one pixel changes."""
    digits = 2 + np.log10(abs(value / pixel)) if value and pixel and np.isfinite(value / pixel) else 4
    return f"{value:.{int(np.clip(digits, 3, 15))}g}"
