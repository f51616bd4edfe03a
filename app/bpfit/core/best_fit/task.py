"""What every part of one search shares: the data, what the user fixed, and the effort spent."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from bpfit.core.data import Data
from bpfit.core.fit import Fit
from bpfit.core.outliers.screening import screened
from bpfit.core.rows import Role
from bpfit.core.settings import Settings
from bpfit.core.training.parallel import as_finished
from bpfit.core.training.problem import Problem
from bpfit.core.training.run import Run


@dataclass
class Progress:
    report: Callable[[float], None]
    """It may raise Cancelled."""
    expected: float
    spent: float = 0.0

    def __call__(self, more: float = 0.001) -> None:
        """The end is not known in advance, so the share slows down as it nears 1."""
        self.spent += more
        self.report(self.spent / (self.spent + self.expected))


@dataclass(frozen=True)
class Task:
    data: Data
    base: Settings
    """What every candidate has."""
    progress: Progress
    sampled_from: "Task | None" = None

    @property
    def whole(self) -> "Task":
        """With all the rows."""
        return self.sampled_from or self

    def for_the_whole(self, settings: Settings) -> Settings:
        return settings.changed(outliers=self.whole.base.outliers, holdout=self.whole.base.holdout)

    def settings(self, **values: Any) -> Settings:
        return self.base.changed(**values)

    def problem(self, settings: Settings) -> Problem:
        return Problem.of(self.data, settings, screened(self.data, settings)[0])

    def finish(self, run: Run) -> Fit:
        return run.finish(lambda _epoch: self.progress(0.005))

    def train(self, settings: Settings) -> Fit:
        return self.finish(Run(self.data, settings))

    def train_each(self, jobs: list[Settings]) -> list[Fit]:
        """Side by side, on all cores. The fits come in the jobs' order."""
        trained = as_finished(lambda job, check: Run(self.data, job).finish(lambda _: check()), jobs, self.progress)
        return [fit for _index, fit in sorted(trained, key=lambda each: each[0])]

    def used_data(self) -> Data:
        """Without the outliers."""
        return self.data.also_leaving_out(screened(self.data, self.base)[1])

    def training_data(self, most: int | None = None) -> Data:
        """The rows that train, or `most` of them that reach as far."""
        rows = screened(self.data, self.base)[0].training
        if most and len(rows) > most:
            x = self.data.inputs[rows]
            ends = np.concatenate([x.argmin(axis=0), x.argmax(axis=0)])
            rows = rows[
                np.union1d(np.random.default_rng(0).choice(len(rows), most - len(ends[: most // 2]), False), ends)
            ]
        return self.data.taken(rows)

    def sample(self, most: int) -> "Task":
        """On a few of the training rows, for trials."""
        return replace(
            self, data=self.training_data(most), base=self.settings(holdout=0, outliers="keep"), sampled_from=self
        )

    def holding_out(self, rows: Any) -> "Task":
        data = replace(self.data, given_rows=self.data.rows(0).marked(rows, Role.HELD_OUT))
        return replace(self, data=data)
