"""The side panel: controls above, which scroll if they must, and results below."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QScrollArea, QWidget

from bpfit.gui.experiment import Experiment
from bpfit.gui.panel.loss_plot import LossPlot
from bpfit.gui.panel.readouts import Readouts
from bpfit.gui.panel.settings import SettingsEditor
from bpfit.gui.widgets import boxed, column, rule

WIDTH = 330


class SidePanel(QWidget):
    finished = Signal()
    """An edit is complete, so the focus can go back to the canvas."""

    def __init__(self, experiment: Experiment) -> None:
        super().__init__()
        self.settings = SettingsEditor(experiment)
        self.settings.finished.connect(self.finished)
        self.loss_plot, self.readouts = LossPlot(experiment), Readouts(experiment)
        self.controls = QScrollArea()
        self.controls.setWidget(boxed(column(self.settings, None, spacing=14, margins=(12, 10))))
        self.controls.setWidgetResizable(True)
        self.controls.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.controls.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        results = column(self.loss_plot, self.readouts, margins=(12, 8), grow=self.loss_plot)
        layout = column(self.controls, rule(), results, spacing=0)
        layout.setStretch(0, 5)
        layout.setStretch(2, 2)
        self.setLayout(layout)
        self.setFixedWidth(WIDTH)
