"""Training over a grid of settings, with several seeds for each."""

import math
import statistics
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import product
from time import perf_counter
from typing import Any

from bpfit.core.data import Data
from bpfit.core.errors import InputError
from bpfit.core.fit import Ending
from bpfit.core.options import OptionError, as_text, whole
from bpfit.core.scores import Score, headline, measure, scores
from bpfit.core.settings import Settings
from bpfit.core.training.parallel import Pulse, as_finished
from bpfit.core.training.problem import check
from bpfit.i18n import _

MAX_RUNS = 10_000


@dataclass(frozen=True)
class Outcome:
    settings: Settings
    score: Score | None
    """None if the run diverged."""
    seconds: float


@dataclass
class Cell:
    place: tuple[int, ...]
    """The index of each varied setting's value."""
    settings: Settings
    outcomes: tuple[Outcome, ...] = ()
    """Those finished so far, the best first."""

    @property
    def scores(self) -> list[Score]:
        return [outcome.score for outcome in self.outcomes if outcome.score]

    @property
    def diverged(self) -> int:
        return sum(outcome.score is None for outcome in self.outcomes)

    @property
    def typical(self) -> Outcome | None:
        """The middle one of the runs that did not diverge (the better of two), or one that did if all did."""
        return self.outcomes[max(len(self.scores) - 1, 0) // 2] if self.outcomes else None

    @property
    def median(self) -> float:
        return statistics.median([score.rmse for score in self.scores] or [math.nan])

    def add(self, outcome: Outcome) -> None:
        def order(each: Outcome) -> tuple[float, int]:
            return each.score.rmse if each.score else math.inf, each.settings.seed

        self.outcomes = tuple(sorted((*self.outcomes, outcome), key=order))


class Sweep:
    """One thread runs it, and others may read `cells` meanwhile."""

    def __init__(self, data: Data, settings: Settings, varied: Sequence[tuple[str, Sequence[Any]]], seeds: Any) -> None:
        self.data, self.settings, self.names = data, settings, [name for name, _values in varied]
        if not 0 < len(set(self.names)) == len(varied) <= 2 or not all(values for _name, values in varied):
            raise InputError(_("A sweep varies one setting or two different ones, each over one value or more"))
        try:
            self.seeds = whole(1, 1000)(seeds)
        except InputError as error:
            raise OptionError("seeds", str(error)) from None
        if self.seeds * math.prod(len(values) for _name, values in varied) > MAX_RUNS:
            raise InputError(_("A sweep has up to {limit:,} runs").format(limit=MAX_RUNS))
        self.cells = []
        self.labels = [[""] * len(values) for _name, values in varied]
        for place in product(*(range(len(values)) for _name, values in varied)):
            chosen = settings.changed(**{name: values[at] for (name, values), at in zip(varied, place, strict=True)})
            check(data, chosen)
            self.cells.append(Cell(place, chosen))
            for labels, name, at in zip(self.labels, self.names, place, strict=True):
                labels[at] = as_text(getattr(chosen, name)) or "none"
        for name in self.names:
            if all(cell.settings.why_unused(name) for cell in self.cells):
                raise OptionError(name, self.cells[0].settings.why_unused(name))

    def _train(self, settings: Settings, pulse: Pulse) -> Outcome:
        from bpfit.core.training.run import Run  # loading numba takes longer than opening the window

        pulse()
        start = perf_counter()
        fit = Run(self.data, settings).finish(lambda _epoch: pulse())
        seconds = perf_counter() - start
        score = None if fit.ending is Ending.DIVERGED else headline(scores(fit, measure(fit, pulse=pulse)))
        return Outcome(settings, score if score and math.isfinite(score.rmse) else None, seconds)

    def run(self, progress: Callable[[float], None]) -> None:
        """Seed by seed, so that the whole grid shows early. `progress` may raise Cancelled."""
        jobs = [
            cell.settings.changed(seed=(cell.settings.seed + more) % 2**32)
            for more in range(self.seeds)
            for cell in self.cells
        ]

        def pulse() -> None:
            progress(sum(len(cell.outcomes) for cell in self.cells) / len(jobs))

        for index, outcome in as_finished(self._train, jobs, pulse):
            self.cells[index % len(self.cells)].add(outcome)

    def table(self) -> list[list[object]]:
        figures = ["points", "rmse_median", "rmse_best", "rmse_worst", "largest_error", "r2"]
        rows: list[list[object]] = [[*self.names, "runs", "diverged", *figures, "seconds"]]
        for cell in self.cells:
            values: list[object] = [None] * len(figures)
            if (typical := cell.typical) and (score := typical.score):
                values = [score.rows, cell.median, cell.scores[0].rmse, cell.scores[-1].rmse, score.largest, score.r2]
            labels = [labels[at] for labels, at in zip(self.labels, cell.place, strict=True)]
            rows.append([*labels, len(cell.outcomes), cell.diverged, *values, typical and round(typical.seconds, 4)])
        return rows
