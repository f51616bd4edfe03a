"""The Compare tab: pinned runs, and sweeps over settings."""

from collections.abc import Iterator
from pathlib import Path

from PySide6.QtCore import QTimer, Signal
from PySide6.QtWidgets import QGridLayout, QWidget

from bpfit.core.errors import InputError
from bpfit.core.fit import Fit
from bpfit.core.settings import Settings
from bpfit.core.training.sweep import Cell, Sweep
from bpfit.files import export, report
from bpfit.gui.documents.exporting import Exporter
from bpfit.gui.inspector import pinned
from bpfit.gui.inspector.sweep_chart import SweepChart, SweepView
from bpfit.gui.plot.looks import PRINT
from bpfit.gui.plot.pictures import Pictures
from bpfit.gui.threads.tasks import Task, Tasks
from bpfit.gui.toolkit.rewording import reworded
from bpfit.gui.toolkit.widgets import Choice, Entry, button, column, describe, fix_width, label, row, rule
from bpfit.i18n import _
from bpfit.state.experiment import Experiment
from bpfit.state.pins import table

_SUGGESTIONS = {
    "hidden": "3 5 10 20 10,10",
    "activation": "sigmoid tanh relu sin",
    "learning_rate": "0.001 0.01 0.1 0.3 1",
    "epochs": "10 30 100 300 1000",
    "batch_size": "1 4 16 64",
    "momentum": "0 0.5 0.9 0.99",
    "weight_decay": "0 1e-6 1e-5 1e-4 1e-3",
    "output_activation": "identity sigmoid tanh",
    "goal": "0.1 0.01 0.001",
    "init": "spread 0..1 -0.1..0.1 -1..1 -5..5",
    "holdout": "0.1 0.3 0.5",
    "noise_ratio": "0.3 1 3 10",
    "teacher_degree": "0 2 3",
    "committee": "1 2 5",
}


class ComparePage(QWidget):
    finished = Signal()

    def __init__(self, experiment: Experiment, tasks: Tasks, exporter: Exporter) -> None:
        super().__init__()
        self._experiment, self._tasks, self._exporter = experiment, tasks, exporter
        self._task: Task | None = None
        self._rate_unused = False
        self.pinned, self.results, grid = pinned.PinnedRuns(experiment), SweepView(), QGridLayout()
        self.axes = [
            self._axis(grid, 0, _("First setting"), "hidden"),
            self._axis(grid, 1, _("Second setting"), "learning_rate"),
        ]
        self.seeds = Entry("4")
        fix_width(self.seeds, 48)
        describe(self.seeds, _("Seeds"), _("How many runs to make of each combination"))
        self.seeds.returnPressed.connect(self._start)
        self.start = button(_("Run sweep"), self.toggle, _("Train every combination, on all cores"), "primary")
        self.export = button(_("Export"), self._export, _("Export the tables and the chart"), "link")
        self.problem = label(role="error", wrap=True)
        self.problem.hide()
        self.notes = label(role="dim", wrap=True)
        self.notes.hide()
        controls = row(label(_("Seeds"), "dim"), self.seeds, None, self.start)
        heading = row(label(_("Sweep"), "heading"), None, self.export)
        parts = self.pinned, rule(), heading, grid, controls, self.problem, self.notes, self.results
        self.setLayout(column(*parts, spacing=8, margins=(12, 10), grow=self.results))
        self._repaint = QTimer(self, interval=80)
        self._repaint.timeout.connect(self.results.refresh)
        self.results.chosen.connect(self._load)
        tasks.changed.connect(self._refresh)
        experiment.pins.changed.connect(self._refresh)
        experiment.changed.connect(self._follow)
        self._refresh()
        self._follow()

    def continue_from(self, other: "ComparePage") -> None:
        """A sweep that was under way there begins again."""
        for (setting, values), (their_setting, their_values) in zip(self.axes, other.axes, strict=True):
            setting.setCurrentIndex(their_setting.currentIndex())
            values.setText(their_values.text())
        self.seeds.setText(other.seeds.text())
        if other.busy:
            self._start()
        elif other.results.sweep:
            self._show_sweep(other.results.sweep)
            self.results.selected = other.results.selected
            self._refresh()

    def _follow(self) -> None:
        """The learning rate is the usual thing to vary; lm has none, so it gets its weight decay."""
        self.problem.hide()
        unused = bool(self._experiment.settings.why_unused("learning_rate"))
        if unused != self._rate_unused:
            self._rate_unused = unused
            old, new = ("learning_rate", "weight_decay") if unused else ("weight_decay", "learning_rate")
            for setting, _values in self.axes:
                if setting.currentData() == old:
                    setting.setCurrentIndex(setting.findData(new))

    def _axis(self, grid: QGridLayout, place: int, title: str, first: str) -> tuple[Choice, Entry]:
        options, setting, values = Settings.options(), Choice(), Entry()
        describe(setting, title)
        describe(values, _("Values"), _("The values to try, with spaces between them"))
        fix_width(setting, 140)
        if place:
            setting.addItem(_("(nothing else)"), "")
        for name in [name for name in options if name not in ("seed", "start")]:
            setting.addItem(_(options[name].label), name)

        def suggest() -> None:
            name = setting.currentData()
            choices = () if not name else (False, True) if options[name].is_switch else options[name].choices
            suggested = _SUGGESTIONS[name].split() if name in _SUGGESTIONS else choices
            values.setText(" ".join(options[name].shown(value) for value in suggested))
            values.setEnabled(bool(name))

        setting.setCurrentIndex(setting.findData(first))
        suggest()
        setting.currentIndexChanged.connect(suggest)
        values.returnPressed.connect(self._start)
        grid.addWidget(setting, place, 0)
        grid.addWidget(values, place, 1)
        return setting, values

    @property
    def busy(self) -> bool:
        return self._task in self._tasks.active

    def toggle(self) -> None:
        if self.busy:
            self._tasks.cancel(self._task)
        else:
            self._start()

    def _start(self) -> None:
        varied = [
            (setting.currentData(), split_values(values.text()))
            for setting, values in self.axes
            if setting.currentData()
        ]
        try:
            sweep = Sweep(self._experiment.data, self._experiment.settings, varied, self.seeds.text())
        except InputError as error:
            self.problem.setText(str(error))
            self.problem.show()
            return
        self.problem.hide()
        self._tasks.cancel(self._task)
        self._show_sweep(sweep)
        self._task = self._tasks.start(_("Sweeping…"), sweep.run, lambda _nothing: None)
        self._refresh()
        self.finished.emit()

    def _show_sweep(self, sweep: Sweep) -> None:
        notes = list(dict.fromkeys(cell.note for cell in sweep.cells if cell.note))
        self.notes.setText(_("In some runs: {notes}").format(notes=" ".join(map(reworded, notes[:2]))))
        self.notes.setVisible(bool(notes))
        self.results.show_sweep(sweep)

    def _refresh(self) -> None:
        self.start.setText(_("Cancel") if self.busy else _("Run sweep"))
        self.export.setEnabled(not self.busy and bool(self.results.sweep or self._experiment.pins.all))
        if self.busy:
            self._repaint.start()
        else:
            self._repaint.stop()
        self.results.refresh()

    def _load(self, cell: Cell) -> None:
        if self.results.sweep:
            self._experiment.restore(self.results.sweep.data, (cell.typical or cell).settings)

    def _export(self) -> None:
        sweep, pins, pictures = self.results.sweep, self._experiment.pins.all, Pictures()

        def paint(_fit: Fit) -> Iterator[None]:
            if sweep:
                chart = SweepChart(PRINT, 1.8)
                chart.show_sweep(sweep)
                yield from pictures.add("sweep", chart, scale=2)

        def write(fit: Fit, parent: Path) -> tuple[Path, str]:
            files = {"pinned.csv": report.csv_file(table(pins))} if pins else {}
            if sweep:
                files |= pictures.files()
                files["sweep.csv"] = report.csv_file(sweep.table())
            return export.write_once(parent, f"{export.title(fit)}_comparison", files), ""

        self._exporter.write(write, _("Exported the comparison to {folder}"), paint)


def split_values(text: str) -> list[str]:
    """At spaces or semicolons. A comma before a space only separates, as in "5, 10, 10,10"."""
    return [value.rstrip(",，") for value in text.replace(";", " ").split() if value.strip(",，")]
