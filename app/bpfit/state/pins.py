"""Runs that are kept for comparison."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from bpfit.core.fit import Fit
from bpfit.core.options import as_text
from bpfit.core.scores import Score
from bpfit.core.settings import Settings
from bpfit.i18n import _
from bpfit.state.history import Origin, Setup

COLOURS = ("#3d9bff", "#2fbf71", "#c678f0", "#ff9433", "#17b8b8", "#f06ba8", "#9db31c", "#9a9fb0")
"""Each shows on black and on white."""


@dataclass(frozen=True, eq=False)
class Pin:
    fit: Fit
    name: str
    colour: str
    seconds: float
    """Spent training; NaN for weights from a file."""
    score: Score
    origin: Origin

    @property
    def label(self) -> str:
        """A numbered run also says what it is."""
        settings, rate = self.fit.settings, as_text(self.fit.learning_rate or "")
        details = f"{self.fit.network} {as_text(settings.activation)}, {settings.optimizer} {rate}"
        return f"{self.name} {details}".strip() if self.name.startswith("#") else self.name

    def suits(self, setup: Setup) -> bool:
        """Whether it is a fit to this data, give or take edits, noise and range."""
        own, data = self.fit.data, setup.data
        named = bool(data.recipe or data.source) and (own.title, own.x_names, own.y_names) == (
            data.title,
            data.x_names,
            data.y_names,
        )
        return named or self.origin is setup.origin


def next_name(pins: Sequence[Pin]) -> str:
    return f"#{1 + max((int(pin.name[1:]) for pin in pins if pin.name.startswith('#')), default=0)}"


def next_colour(pins: Sequence[Pin]) -> str:
    return min(COLOURS, key=[pin.colour for pin in pins].count)


def table(pins: Sequence[Pin]) -> list[list[object]]:
    """A heading and a row for each run, with the settings in which the runs differ."""
    labels = {"data": _("Data")} | {name: _(option.label) for name, option in Settings.options().items()}
    values = [
        dict(pin.fit.settings) | {"data": pin.fit.data.title, "learning_rate": pin.fit.learning_rate or ""}
        for pin in pins
    ]
    names = [name for name in labels if len({each[name] for each in values}) > 1] or ["hidden"]
    figures = [_("RMSE"), _("Largest"), "R²", _("epoch"), "ms", _("Points")]
    rows: list[list[object]] = [[_("Run"), *(labels[name] for name in names), *figures]]
    for pin, each in zip(pins, values, strict=True):
        score, time = pin.score, None if math.isnan(pin.seconds) else round(1000 * pin.seconds)
        results = [score.rmse, score.largest, score.r2, pin.fit.epoch, time, score.describe_rows()]
        rows.append([pin.name, *(as_text(each[name]) for name in names), *results])
    return rows
