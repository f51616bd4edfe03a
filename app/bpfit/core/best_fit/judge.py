"""The one judge of Best fit: how well each candidate predicts set points that it has not seen."""

from collections.abc import Sequence
from typing import Protocol, TypeVar

import numpy as np

from bpfit.core.best_fit.unseen import Unseen
from bpfit.core.fit import Fit
from bpfit.core.settings import Settings
from bpfit.core.training.means import means_of
from bpfit.core.uncertainty.claims import MOST_GRID_INPUTS

_LOG_Y, _LOG_INPUT, _CROWDED_INPUT = 3.0, 1.5, 4.0
"""The margins, in log score, that these must earn. An input that crowds one end of its axis leaves a wide gap at the
other, where no set point can show what goes wrong."""
_EVEN_NOISE = 4.0
"""The margin for counting all set points alike. Others do not compete unless the noise is clearly uneven."""
_MOST_R2_LOST = 0.02


class Candidate(Protocol):
    @property
    def settings(self) -> Settings: ...

    @property
    def unseen(self) -> Unseen: ...

    @property
    def margin(self) -> float:
        """By how much it must beat a straight line, in log score. Richer candidates have had more chances of luck."""

    def trained(self) -> Fit: ...


Entrant = TypeVar("Entrant", bound=Candidate)


def _margin(candidate: Candidate) -> float:
    settings, problem = candidate.settings, candidate.unseen.problem
    x = means_of(problem).x
    low, high = x.min(axis=0), x.max(axis=0)
    crowded = np.count_nonzero(np.abs(np.median(x, axis=0) - (low + high) / 2) > (high - low) / 4)
    crowded *= x.shape[1] <= MOST_GRID_INPUTS
    logged = np.count_nonzero(problem.x_scale.log)  # all the inputs together count as one choice
    of_y = _LOG_Y * settings.log_y + _EVEN_NOISE * (settings.noise_ratio == 1)
    return float(candidate.margin + _LOG_INPUT * logged + _CROWDED_INPUT * crowded + of_y)


def _counts_y_evenly(candidate: Candidate) -> bool:
    return not candidate.settings.log_y and candidate.settings.noise_ratio == 1


def winner(candidates: Sequence[Entrant], stretch: float = 1) -> Entrant:
    """On the set points that all have predicted, of which `stretch` neighbours say as much as one.

    A log y or uneven weights may not explain visibly less of y than the best candidate that has neither.
    """
    chosen = np.all([~np.isnan(each.unseen.errors[:, 0]) for each in candidates], axis=0)

    # Each gets the benefit of every noise model, so that none wins by describing its errors rather than lessening them.
    noise_models = [each.sizes for each in {each.unseen.problem: each.unseen for each in candidates}.values()]

    def judged(candidate: Candidate) -> Unseen:
        return candidate.unseen.with_capped_ends().in_stretches(stretch)

    def worth(candidate: Candidate) -> float:
        return judged(candidate).score(chosen, noise_models) - _margin(candidate)

    ranked = sorted(candidates, key=worth, reverse=True)
    if not (plain := next(filter(_counts_y_evenly, ranked), None)):
        return ranked[0]
    most = judged(plain).unexplained(chosen) + _MOST_R2_LOST
    return next(each for each in ranked if each is plain or (judged(each).unexplained(chosen) <= most).all())
