"""The data as an optimiser needs it: split, scaled and checked against the settings."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from bpfit.core.arrays import Floats, Indices
from bpfit.core.caching import cached_while_alive
from bpfit.core.data import Data
from bpfit.core.network import Network
from bpfit.core.options import OptionError
from bpfit.core.scaling import Scale
from bpfit.core.settings import Settings
from bpfit.i18n import _


def remarks(data: Data, settings: Settings) -> list[str]:
    """What the user should know about this data under these settings."""
    off = settings.holdout and not len(data.rows(settings.holdout).held_out)
    return [*data.notes, *([_("Validation is off: there are too few rows to hold some out.")] if off else [])]


def suited(settings: Settings, data: Data) -> Settings:
    """The settings, without log axes that this data cannot have."""
    if not len(data) or not (settings.log_x or settings.log_y):
        return settings
    positive_x, positive_y = (bool(values.min() > 0) for values in (data.x_range, data.y_range))
    return settings.changed(log_x=settings.log_x and positive_x, log_y=settings.log_y and positive_y)


def check(data: Data, settings: Settings) -> Network:
    """Raise InputError unless these settings can train on this data."""
    data.check_trainable()
    for name, axis, lowest in (("log_x", "x", data.x_range[0].min()), ("log_y", "y", data.y_range[0].min())):
        if getattr(settings, name) and lowest <= 0:
            problem = _("A log axis needs values above 0, but {axis} goes down to {lowest:g}")
            raise OptionError(name, problem.format(axis=axis, lowest=lowest))
    return settings.network(len(data.x_names), len(data.y_names))


class Part(NamedTuple):
    """Some rows, scaled."""

    x: Floats
    y: Floats
    weights: Floats | None = None

    def take(self, rows: slice | Indices) -> "Part":
        return Part(self.x[rows], self.y[rows], None if self.weights is None else self.weights[rows])


@dataclass(frozen=True, eq=False)
class Problem:
    x: Floats
    y: Floats
    training_rows: int
    """The rows after these are held out."""
    x_scale: Scale
    y_scale: Scale
    row_weights: Floats | None = None
    """With a mean of 1 over the training rows; None if all rows count alike."""

    @property
    def training(self) -> Part:
        return Part(self.x, self.y, self.row_weights).take(slice(self.training_rows))

    @property
    def held_out(self) -> Part:
        return Part(self.x, self.y, self.row_weights).take(slice(self.training_rows, None))

    @staticmethod
    def of(data: Data, settings: Settings) -> "Problem":
        return _prepare(data, settings.holdout, settings.scaling, settings.log_x, settings.log_y)


@cached_while_alive(most=4)
def _prepare(data: Data, holdout: float, scaling: str, log_x: bool, log_y: bool) -> Problem:
    rows = data.rows(holdout)
    training, held = rows.training, rows.held_out

    def scaled(values: Floats, log: bool) -> tuple[Floats, Scale]:
        values = values[np.concatenate([training, held])] if len(training) < len(data) else values
        standard = scaling == "standard"
        scale = Scale.standard(values[: len(training)], log) if standard else Scale.none(values.shape[1], log)
        return scale.apply(values), scale

    (x, x_scale), (y, y_scale) = scaled(data.inputs, log_x), scaled(data.outputs, log_y)
    weights = None
    if rows.weights is not None:
        weights = rows.weights[np.concatenate([training, held])] / rows.weights[training].mean()
    return Problem(x, y, len(training), x_scale, y_scale, weights)
