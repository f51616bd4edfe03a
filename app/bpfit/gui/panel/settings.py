"""The controls of the settings, built from their declarations."""

from collections.abc import Iterator
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from bpfit.core.options import AUTO
from bpfit.core.settings import Settings
from bpfit.core.training.starts import USUAL_RATE, momentum_share
from bpfit.gui.panel.fields import ChoiceField, Field, SliderField, TextField, WeightsField, plain_field
from bpfit.gui.panel.function_field import FunctionField
from bpfit.gui.panel.layers import Layers
from bpfit.gui.panel.sections import Fold, section
from bpfit.gui.toolkit.widgets import after_click, boxed, button, column, label, row, rule
from bpfit.i18n import N_, _
from bpfit.state.experiment import Experiment

_GROUPS = {
    N_("Output and error"): ("output_activation", "loss", "goal"),
    N_("Updates"): ("batch_size", "momentum", "schedule", "weight_decay"),
    N_("Start"): ("init", "start", "seed"),
    N_("The data"): ("holdout", "scaling", "log_x", "log_y", "outliers", "noise_ratio", "noise_follows"),
}
"""Of the settings under More. The rest come last."""


def _grouped(fields: dict[str, Field]) -> Iterator[QWidget]:
    placed = {name for names in _GROUPS.values() for name in names}
    for title, names in {**_GROUPS, N_("Smoothness"): [name for name in fields if name not in placed]}.items():
        line = rule()
        yield boxed(row(label(_(title)), line, margins=(0, 3), grow=line))
        yield from (fields[name] for name in names)


class SettingsEditor(QWidget):
    finished = Signal()
    weights_wanted = Signal()
    """The user wants to type the starting weights."""

    def __init__(self, experiment: Experiment) -> None:
        super().__init__()
        self._experiment = experiment
        self.layers = Layers(experiment)
        self.layers.finished.connect(self.finished)
        self.fields = {name: self._field(name) for name in Settings.options() if name != "hidden"}
        rest = dict(self.fields)
        self.auto = button(_("Auto rate"), self._toggle_auto, _("Suit the learning rate to the network and the data"))
        self.auto.setCheckable(True)
        self.seed = button(_("New seed"), experiment.new_seed, _("Train again from other starting weights"))
        self.defaults = button(_("Defaults"), experiment.reset, _("Return to the original's settings"), "link")
        for each in (self.auto, self.seed, self.defaults):
            after_click(each, self.finished)
        network = section(_("Network"), self.layers, rest.pop("activation"), beside=self.layers.add_button)
        training = [rest.pop(name) for name in ("optimizer", "learning_rate", "epochs")]
        self._changed = label(role="dim")
        self._rare = list(rest)
        self.more = Fold(_("More"), _("Show or hide the rarer settings"), *_grouped(rest), beside=self._changed)
        self._buttons = boxed(row(self.auto, self.seed))
        training_section = section(_("Training"), *training, self._buttons, beside=self.defaults)
        self.setLayout(column(network, training_section, self.more, None, spacing=14))
        experiment.changed.connect(self._refresh)
        experiment.playback.shown.connect(self._refresh_rate)
        self._refresh()

    def fold(self, folded: bool) -> None:
        for widget in (self.fields["optimizer"], self._buttons, self.defaults, self.more):
            widget.setVisible(not folded)

    def _field(self, name: str) -> Field:
        def commit(value: Any, gesture: object) -> None:
            self._experiment.change(gesture, **{name: value})

        option = Settings.options()[name]
        field: Field
        if name == "learning_rate":
            field = SliderField(option, commit, 1e-4, 10, whole=False)
        elif name == "epochs":
            field = SliderField(option, commit, 1, 1e5)
        elif name in ("activation", "output_activation", "loss"):
            field = FunctionField(option, commit, is_loss=name == "loss")
        elif name == "goal":
            field = TextField(option, commit)
            field.entry.setPlaceholderText(option.shown(None))
        elif name == "init":
            field = ChoiceField(option, commit, typed=True)
        elif name == "start":
            field = WeightsField(option, commit, self.weights_wanted.emit)
        else:
            field = plain_field(option, commit)
        field.finished.connect(self.finished)
        return field

    def _rate(self) -> float | str:
        """The rate in force: the one that auto chose, once a run has reported it."""
        rate, fit = self._experiment.settings.learning_rate, self._experiment.fit
        if rate == AUTO and fit and fit.learning_rate:
            return fit.learning_rate
        return rate

    def _toggle_auto(self) -> None:
        automatic = self._experiment.settings.learning_rate == AUTO
        self._experiment.change(learning_rate=self._rate() if automatic else AUTO)
        self._refresh_rate()

    def _refresh_rate(self) -> None:
        settings = self._experiment.settings
        why_unused = settings.why_unused("learning_rate")
        self.fields["learning_rate"].show_value("–" if why_unused else self._rate(), why_unused)
        self.auto.setChecked(settings.learning_rate == AUTO)
        self.auto.setEnabled(not why_unused)
        self._explain_rate()

    def _explain_rate(self) -> None:
        """Runs at the automatic rate may differ in more than the user changed, so the panel says when it has moved."""
        fit, moved, for_momentum = self._experiment.fit, "", False
        if fit and self.auto.isChecked() and fit.settings.learning_rate == AUTO and fit.learning_rate:
            for_momentum = momentum_share(fit.settings, len(fit.rows.training)) < 1
            if for_momentum:
                moved = _("Auto has lowered the rate to {rate:g}, as momentum overshoots on small batches.")
            elif fit.learning_rate != USUAL_RATE:
                moved = _("Auto has moved the rate to {rate:g}.")
            moved = moved.format(rate=fit.learning_rate)
        self.fields["learning_rate"].say(moved)
        self.fields["momentum"].say(moved if for_momentum else "")

    def _refresh(self) -> None:
        settings = self._experiment.settings
        for name, field in self.fields.items():
            if name != "learning_rate":
                field.show_value(getattr(settings, name), settings.why_unused(name))
        self._refresh_rate()
        self.seed.setEnabled(not settings.why_unused("seed"))
        count = len(settings.unusual().keys() & self._rare)
        self._changed.setText(_("{count} changed").format(count=count) if count else "")
