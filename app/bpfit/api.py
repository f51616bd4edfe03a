"""BPFit from Python. Bad input raises a ValueError that names the cause."""

from os import PathLike
from pathlib import Path
from typing import Any, Self

from numpy.typing import ArrayLike

from bpfit.core.data import Data
from bpfit.core.errors import DivergedError
from bpfit.core.model import Ending, Fit
from bpfit.core.scores import Score, scores
from bpfit.core.settings import Settings
from bpfit.core.training import Run
from bpfit.files import saved


class Model(Fit):
    """A trained network, with its `settings`, `data`, `epoch`, `ending` and `losses`."""

    @classmethod
    def _of(cls, fit: Fit) -> Self:
        return cls(**{name: getattr(fit, name) for name in fit.__dataclass_fields__})

    def scores(self) -> list[Score]:
        """RMSE, largest error and R², for the training rows and then for any held-out ones."""
        return scores(self)

    def save(self, path: str | PathLike[str]) -> None:
        """Write a .bpfit file, which `load` and the window open."""
        saved.save(self, Path(path))


def train(x: ArrayLike, y: ArrayLike, **settings: Any) -> Model:
    """Train a network with the settings given, by keyword. x and y have shape (n,) or (n, columns)."""
    fit = Run(Data.of(x, y), Settings.of(**settings)).finish()
    if fit.ending is Ending.DIVERGED:
        raise DivergedError(fit.ending.describe(fit.epoch))
    return Model._of(fit)


def load(path: str | PathLike[str]) -> Model:
    """Open a .bpfit file."""
    return Model._of(saved.load(Path(path)))
