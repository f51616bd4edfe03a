"""The editor of the hidden layers: a row for each, to resize or remove it."""

from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import QEvent, QObject, QTimer, Signal
from PySide6.QtWidgets import QWidget

from bpfit.core.errors import InputError
from bpfit.core.options import whole
from bpfit.core.settings import MAX_LAYERS, MAX_WIDTH, Settings
from bpfit.gui.panel.fields import SliderField
from bpfit.gui.toolkit.widgets import button, column, fix_width, label, scrolling
from bpfit.i18n import _
from bpfit.state.experiment import Experiment


class Layers(QWidget):
    finished = Signal()

    def __init__(self, experiment: Experiment) -> None:
        super().__init__()
        self._experiment = experiment
        self.add_button = button(_("+ Add layer"), self.add, _("Add a hidden layer"), "link")
        self.rows = [self._row(index) for index in range(MAX_LAYERS)]
        self._none = label(_("No hidden layer: the fit is a straight line."), "dim", wrap=True)
        self._problem = label(role="error", wrap=True)
        self._list = scrolling(column(*self.rows))
        self.setLayout(column(self._list, self._none, self._problem))
        self._list.widget().installEventFilter(self)  # type: ignore[union-attr]
        experiment.changed.connect(self._refresh)
        self._refresh()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """Many layers scroll in a list of their own, so that the training controls stay in sight."""
        if event.type() == QEvent.Type.LayoutRequest and isinstance(watched, QWidget):
            rows = 3 if self.screen().size().height() < 900 else 6
            most = rows * (self.rows[0].entry.sizeHint().height() + 6) - 6
            most += sum(field.problem.heightForWidth(self.width()) + 3 for field in self.rows if field.problem.text())
            self._list.setFixedHeight(max(min(watched.heightForWidth(self.width()), most), 0))
        return False

    def _row(self, index: int) -> SliderField:
        name = _("Layer {number}").format(number=index + 1)
        option = replace(Settings.options()["hidden"], label=name)
        remove = button("×", partial(self.remove, index), role="link")
        remove.setAccessibleName(_("Remove layer {number}").format(number=index + 1))
        fix_width(remove, 14)
        field = SliderField(option, partial(self._resize, index), 1, 256, remove)
        fix_width(field.entry, 44)
        field.finished.connect(self.finished)
        remove.setToolTip(remove.accessibleName())
        return field

    def _resize(self, index: int, width: Any, gesture: object) -> None:
        widths = list(self._experiment.settings.hidden)
        # Typing 10,10 here makes two layers.
        typed = Settings.options()["hidden"].read(width) or (whole(1, MAX_WIDTH)(width),)
        widths[index : index + 1] = typed
        self._experiment.change(gesture, hidden=widths)

    def add(self) -> None:
        hidden = self._experiment.settings.hidden
        self._change(hidden=(*hidden, min(hidden[-1], 32) if hidden else 10))
        bar = self._list.verticalScrollBar()
        QTimer.singleShot(30, self, lambda: bar.setValue(bar.maximum()))

    def remove(self, index: int = -1) -> None:
        settings = self._experiment.settings
        if settings.hidden:
            hidden, activations = list(settings.hidden), list(settings.network(1, 1).activations)
            del hidden[index], activations[index]
            self._change(hidden=hidden, activation=activations or settings.activation)

    def _change(self, **values: Any) -> None:
        try:
            self._experiment.change(**values)
        except InputError as error:
            self._problem.setText(error.problem)
            self._problem.show()
        self.finished.emit()

    def _refresh(self) -> None:
        hidden = self._experiment.settings.hidden
        for index, field in enumerate(self.rows):
            field.setVisible(index < len(hidden))
            if index < len(hidden):
                field.show_value(hidden[index])
        self._none.setVisible(not hidden)
        self._problem.hide()
        self.add_button.setEnabled(len(hidden) < MAX_LAYERS)
