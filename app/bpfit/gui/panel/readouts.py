"""RMSE, largest error and R², for each kind of point."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QGridLayout, QSizePolicy, QWidget

from bpfit.core.scores import FORMULA
from bpfit.gui.toolkit.widgets import label, tooltip
from bpfit.i18n import _
from bpfit.state.experiment import Experiment

_MOST_ROWS = 4


class Readouts(QWidget):
    def __init__(self, experiment: Experiment) -> None:
        super().__init__()
        self._experiment = experiment
        grid = QGridLayout(self)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setSpacing(3)
        headings = [
            (_("Points"), _("The points that the errors are measured on")),
            (_("RMSE"), _("Root mean square error: the typical miss, in the data's own units")),
            (_("Largest"), _("The largest miss, in the data's own units")),
            ("R²", _("The share of y's variation that the fit explains; 1 is perfect")),
        ]
        table = [[label(text, "dim") for text, _help in headings]]
        table += [[label(role="dim"), label(), label(), label()] for _row in range(_MOST_ROWS)]
        for place, cells in enumerate(table):
            for column, (cell, (_text, help)) in enumerate(zip(cells, headings, strict=True)):
                cell.setToolTip(tooltip(help))
                cell.setAlignment(Qt.AlignmentFlag.AlignRight if column else Qt.AlignmentFlag.AlignLeft)
                cell.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
                grid.addWidget(cell, place, column)
                grid.setColumnStretch(column, 7 if column else 11)
        self.rows = table[1:]
        experiment.playback.shown.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        frame = self._experiment.frame
        scores = frame.scores if frame else []
        for place, (name, *figures) in enumerate(self.rows):
            texts = [""] * 4
            if place < len(scores):
                score = scores[place]
                several = len(self._experiment.data.y_names) > 1
                count = score.output if several else f"{score.count:,}"
                sampled = score.count < score.out_of
                points = _("{count} sampled").format(count=count) if sampled else f"{count} {_(score.rows)}"
                texts = [points, *score.figures()]
                exact = _("Against the formula without noise, at the prediction points")
                name.setToolTip(tooltip(exact if score.rows == FORMULA else score.describe_rows()))
            for cell, text in zip((name, *figures), texts, strict=True):
                cell.setText(text)
                cell.setHidden(place >= max(len(scores), 2))
