"""What the inspector's tabs share."""

from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QWidget

from bpfit.gui.canvas.plot import Plot
from bpfit.gui.canvas.widget import Canvas
from bpfit.state.experiment import Experiment


class Page(QWidget):
    """It follows the experiment, and paints over the canvas, only while it is in sight."""

    def __init__(self, experiment: Experiment, canvas: Canvas) -> None:
        super().__init__()
        self.experiment, self.canvas = experiment, canvas
        experiment.playback.shown.connect(lambda: self.refresh() if self.isVisible() else None)

    def refresh(self) -> None:
        raise NotImplementedError

    def overlay(self, plot: Plot) -> None:
        raise NotImplementedError

    def showEvent(self, event: QShowEvent) -> None:
        self.refresh()
        self.canvas.overlay = self.overlay
        self.canvas.update()

    def hideEvent(self, event: QHideEvent) -> None:
        if self.canvas.overlay == self.overlay:
            self.canvas.overlay = None
            self.canvas.update()
