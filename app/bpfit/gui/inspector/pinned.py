"""The table of pinned runs."""

import math

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QHeaderView, QTableWidget, QTableWidgetItem, QWidget

from bpfit.core.fit import Ending
from bpfit.gui.toolkit.widgets import button, column, label, row, tooltip
from bpfit.i18n import _
from bpfit.state.experiment import END, Experiment
from bpfit.state.pins import table


class PinnedRuns(QWidget):
    def __init__(self, experiment: Experiment) -> None:
        super().__init__()
        self._experiment = experiment
        self.pin = button(
            _("Pin this run"), lambda: experiment.with_fit(experiment.pin), _("Keep this curve and its loss in sight")
        )
        self.remove = button(_("Remove"), self._remove, _("Remove the selected run, or else the last"), "link")
        self.empty = label(
            _("Pin a run, then change something: its curve and its loss stay for comparison."), "dim", wrap=True
        )
        self.grid = grid = QTableWidget()
        grid.setAccessibleName(_("Pinned runs"))
        grid.setToolTip(tooltip(_("Click a run to restore it")))
        grid.setEditTriggers(QTableWidget.EditTrigger.NoEditTriggers)
        grid.setSelectionBehavior(QTableWidget.SelectionBehavior.SelectRows)
        grid.setSelectionMode(QTableWidget.SelectionMode.SingleSelection)
        grid.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        grid.setTabKeyNavigation(False)
        grid.setWordWrap(False)
        grid.verticalHeader().hide()
        grid.horizontalHeader().setHighlightSections(False)
        grid.horizontalHeader().setStretchLastSection(True)
        for header in (grid.horizontalHeader(), grid.verticalHeader()):
            header.setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        grid.cellClicked.connect(self._restore)
        grid.cellActivated.connect(self._restore)
        self.setLayout(
            column(row(label(_("Pinned runs"), "heading"), None, self.remove, self.pin, spacing=12), self.empty, grid)
        )
        experiment.pins.changed.connect(self._refresh)
        self._refresh()

    def _restore(self, place: int) -> None:
        pin = self._experiment.pins.all[place]
        if math.isnan(pin.seconds):
            self._experiment.open(pin.fit)
        else:
            fit = pin.fit
            self._experiment.restore(fit.data, fit.settings, fit.epoch if fit.ending is Ending.STOPPED else END)

    def _remove(self) -> None:
        self._experiment.pins.remove(self._experiment.pins.all[self.grid.currentRow()])

    def _refresh(self) -> None:
        pins, grid = self._experiment.pins.all, self.grid
        heading, *rows = table(pins)
        grid.clear()
        grid.setColumnCount(len(heading))
        grid.setRowCount(len(rows))
        grid.setHorizontalHeaderLabels(list(map(str, heading)))
        for place, (pin, cells) in enumerate(zip(pins, rows, strict=True)):
            cells[-6:-3] = pin.score.figures()
            for at, cell in enumerate(cells):
                grid.setItem(place, at, item := QTableWidgetItem("–" if cell in (None, "") else str(cell)))
                if not at:
                    item.setForeground(QColor(pin.colour))
        grid.resizeRowsToContents()
        grid.setFixedHeight(grid.horizontalHeader().sizeHint().height() + grid.rowHeight(0) * min(len(rows), 4) + 12)
        for widget in (grid, self.remove):
            widget.setVisible(bool(pins))
        self.empty.setVisible(not pins)
        grid.scrollToBottom()
