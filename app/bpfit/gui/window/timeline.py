"""Play, step and scrub through the epochs."""

import math
from collections.abc import Callable

from PySide6.QtCore import Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QPushButton, QSizePolicy, QWidget

from bpfit.core.scores import best_epoch
from bpfit.gui.toolkit import theme
from bpfit.gui.toolkit.widgets import Choice, LogSlider, after_click, button, describe, label, row
from bpfit.i18n import N_, _
from bpfit.state.experiment import END, Experiment

PACES = {N_("Slow"): 0.2, N_("Normal"): 1.0, N_("Fast"): 4.0, N_("Full speed"): math.inf}
_LEAST_SLIDER = 190
"""In pixels, with the margins."""


class Timeline(QWidget):
    finished = Signal()

    def __init__(self, experiment: Experiment) -> None:
        super().__init__()
        self._experiment = experiment
        self._icons = {name: theme.icon(name) for name in ("restart", "play", "pause", "step")}
        self.restart = self._button("restart", _("Restart from epoch 0"), experiment.playback.restart)
        self.play = self._button("play", _("Play or pause (Space)"), experiment.playback.toggle)
        self.step = self._button("step", _("One epoch on (arrow keys)"), lambda: experiment.playback.step(1))
        self.slider = LogSlider(1, 2)  # over epoch + 1, so that it starts at epoch 0
        describe(self.slider, _("Timeline"), _("Drag to see any epoch. The scale is logarithmic."))
        self.slider.moved.connect(self._scrub)
        self.slider.sliderReleased.connect(self.finished)
        self.counter = label()
        self.best = button(_("Best epoch"), self.seek_best, _("Go to the epoch with the lowest held-out loss"))
        self.best.setStyleSheet(f"color: {theme.HELD_OUT}")
        after_click(self.best, self.finished)
        self.inspector = button(
            _("Inspector"), lambda: None, _("See the neurons, walk through one update, and compare runs")
        )
        self.inspector.setCheckable(True)
        self.pace = Choice()
        self.pace.addItems([_(name) for name in PACES])
        self.pace.setMinimumContentsLength(8)
        describe(self.pace, _("Pace"), _("How fast play goes through the epochs"))
        self.pace.activated.connect(lambda index: experiment.playback.set_pace(list(PACES.values())[index]))
        self.pace.closed.connect(self.finished)
        items = self.restart, self.play, self.step, self.slider, self.counter, self.best, self.pace, self.inspector
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.setLayout(row(*items, spacing=8, margins=(12, 7), grow=self.slider))
        experiment.playback.shown.connect(self._refresh)
        experiment.playback.paced.connect(self._refresh_pace)
        self._refresh()
        self._refresh_pace()

    def _button(self, icon: str, name: str, act: Callable[[], None]) -> QPushButton:
        widget = button("", act)
        describe(widget, name)
        widget.setIcon(self._icons[icon])
        after_click(widget, self.finished)
        return widget

    def next_pace(self) -> None:
        paces = list(PACES.values())
        self._experiment.playback.set_pace(paces[(paces.index(self._experiment.playback.pace) + 1) % len(paces)])

    def seek_best(self) -> None:
        if self.slider.mark:
            self._experiment.seek(round(self.slider.mark) - 1)

    def _scrub(self, number: float) -> None:
        at_end = self.slider.sliderPosition() == self.slider.maximum()
        self._experiment.seek(END if at_end else round(number) - 1)

    def _refresh(self) -> None:
        frame = self._experiment.frame
        epoch, last = (frame.fit.epoch, frame.last) if frame else (0, self._experiment.settings.epochs)
        if not self.slider.isSliderDown():
            self.slider.high = max(last, 1) + 1
        self.slider.show_number(epoch + 1)
        best = best_epoch(frame.losses) if frame else None
        self.slider.mark = None if best is None else best + 1
        self.slider.update()
        self.best.setVisible(best is not None)
        text = _("epoch {epoch:,} / {last:,}")
        self.counter.setText(text.format(epoch=epoch, last=last))
        self.counter.setFixedWidth(self.counter.fontMetrics().horizontalAdvance(text.format(epoch=last, last=last)) + 4)
        for control in (self.restart, self.play, self.step, self.slider):
            control.setEnabled(not self._experiment.obstacle)
        # Where room is short, what the menus also offer makes way for the slider.
        room = self.width() - _LEAST_SLIDER - self.play.sizeHint().width()
        if best is not None:
            room -= self.best.sizeHint().width()
        for extra in (self.counter, self.step, self.pace, self.restart, self.inspector):
            room -= extra.sizeHint().width() + 8
            extra.setVisible(room >= 0)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._refresh()  # the text may have a new size

    def _refresh_pace(self) -> None:
        running = self._experiment.playback.running
        if self.play.property("running") != running:
            self.play.setProperty("running", running)
            self.play.setIcon(self._icons["pause" if running else "play"])
        self.pace.setCurrentIndex(list(PACES.values()).index(self._experiment.playback.pace))
