"""What the experiment asks of its worker, and what it gets back. Both are frozen, so threads can share them."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from bpfit.core.arrays import Floats
from bpfit.core.data import Data
from bpfit.core.explain.diagnosis import Advice
from bpfit.core.fit import Fit
from bpfit.core.scores import Measured, Score
from bpfit.core.settings import Settings

if TYPE_CHECKING:
    from bpfit.core.uncertainty.band import Band


@dataclass(frozen=True, eq=False)
class Request:
    number: int
    data: Data
    settings: Settings
    epoch: int
    """The epoch to reach at full speed, or the run's last if that comes sooner."""
    pace: float
    """How fast to play on from there; 0 to stay."""
    stored: Fit | None
    """A fit to show as it is, with no training."""
    with_band: bool = False


@dataclass(frozen=True, eq=False)
class Frame:
    request: Request
    fit: Fit
    measured: list[Measured]
    scores: list[Score]
    advice: Advice | None
    losses: Floats
    """Of every epoch trained so far, which may go past the fit's."""
    last: int
    """The epoch at which the run ends, as far as is known."""
    arrived: bool
    """False while a long retrain is still on its way to the epoch asked for."""
    seconds: float
    """The time spent training."""
    band: "Band | None" = None
    no_band: str = ""
    """Why there can be none. Both are empty if none was asked for, or it is still being worked out."""
