"""The data as an optimiser needs it: split, scaled and checked against the settings."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from bpfit.core.arrays import Floats, Indices
from bpfit.core.data import Data
from bpfit.core.network import Network
from bpfit.core.options import OptionError
from bpfit.core.scaling import Scale
from bpfit.core.settings import Settings
from bpfit.i18n import _

_FEWEST_ROWS = 3
"""On each side of a split. With fewer, validation is off."""


@lru_cache(maxsize=2)
def split(data: Data, holdout: float) -> tuple[Indices, Indices]:
    """The training rows and the held-out rows.

    The seed plays no part, so that runs are compared on the same rows. The rows at the ends of the range
    always train: validation is about filling gaps, not about extrapolating.
    """
    held = np.zeros(len(data), bool)
    count = round(holdout * len(data))
    if min(count, len(data) - count) >= _FEWEST_ROWS:
        inner = np.delete(np.arange(len(data)), [data.inputs[:, 0].argmin(), data.inputs[:, 0].argmax()])
        # RandomState's stream is frozen, so a saved fit keeps its split under any later numpy.
        held[np.random.RandomState(0).permutation(inner)[:count]] = True
    return np.flatnonzero(~held), np.flatnonzero(held)


def remarks(data: Data, settings: Settings) -> list[str]:
    """What the user should know about this data under these settings."""
    off = settings.holdout and not len(split(data, settings.holdout)[1])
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


@dataclass(frozen=True, eq=False)
class Problem:
    x: Floats
    y: Floats
    training_rows: int
    """The rows after these are held out."""
    x_scale: Scale
    y_scale: Scale

    @staticmethod
    def of(data: Data, settings: Settings) -> "Problem":
        return _prepare(data, settings.holdout, settings.scaling, settings.log_x, settings.log_y)


@lru_cache(maxsize=4)
def _prepare(data: Data, holdout: float, scaling: str, log_x: bool, log_y: bool) -> Problem:
    training, held = split(data, holdout)

    def scaled(values: Floats, log: bool) -> tuple[Floats, Scale]:
        values = values[np.concatenate([training, held])] if len(held) else values
        standard = scaling == "standard"
        scale = Scale.standard(values[: len(training)], log) if standard else Scale.none(values.shape[1], log)
        return scale.apply(values), scale

    (x, x_scale), (y, y_scale) = scaled(data.inputs, log_x), scaled(data.outputs, log_y)
    return Problem(x, y, len(training), x_scale, y_scale)
