"""Gradient descent: sgd, with or without momentum, and adam."""

import numpy as np

from bpfit.core.arrays import Floats, aligned_zeros
from bpfit.core.engine.descent_kernels import RUN, descend
from bpfit.core.engine.machine import unrolled
from bpfit.core.engine.machine.compiler import compile_loss
from bpfit.core.engine.workspace import Workspace
from bpfit.core.fit import Ending
from bpfit.core.network import Network
from bpfit.core.settings import Settings
from bpfit.core.training.problem import Problem


class Descent:
    def __init__(
        self, network: Network, problem: Problem, settings: Settings, start: Floats, rate: float, losses: Floats
    ) -> None:
        self._problem, self._losses = problem, losses
        self.space = space = Workspace(network)
        self._loss = compile_loss(settings.loss)
        adam = settings.optimizer == "adam"
        plain = settings.batch_size == 1 and not settings.momentum and not settings.weight_decay
        unroll = plain and not adam and unrolled.pays(network, settings.epochs * problem.training_rows)
        self._unrolled = unrolled.compile_unrolled(network, settings.loss) if unroll else None
        self._state = aligned_zeros(space.room * (3 if adam else 1 if plain else 2))
        self._state[space.places] = start
        self._kept = self._state.copy()
        self._gradient = aligned_zeros(space.room)
        self._order = np.arange(len(problem.x), dtype=np.uint32)
        self._runs = np.zeros(1, RUN)
        for name, value in {
            "loss": self._loss.address,
            "unrolled": self._unrolled.address if self._unrolled else 0,
            "rate": rate,
            "decay_epochs": settings.epochs if settings.schedule == "decay" else 0,
            "batch": settings.batch_size,
            "momentum": settings.momentum,
            "weight_decay": settings.weight_decay,
            "adam": adam,
            "seed": settings.seed,
            "block": space.block,
            "training_rows": problem.training_rows,
        }.items():
            self._runs[name] = value
        # Rows per call: a few milliseconds' worth, by a rough count of nanoseconds.
        per_row = 50 * len(network.widths) + space.room * (0.2 + (not plain) / settings.batch_size)
        self._budget = int(1e7 / per_row) + 1

    @property
    def epoch(self) -> int:
        return int(self._runs["epoch"][0]) - 1

    def work(self, until: int) -> Ending | None:
        space, problem = self.space, self._problem
        arrays = self._state, self._kept, self._gradient, space.work, problem.x, problem.y, self._order
        sound = descend(self._runs, space.layers, *arrays, self._losses, until, self._budget)
        return None if sound else Ending.DIVERGED

    def state(self) -> Floats:
        return self._kept.reshape(-1, self.space.room)[:, self.space.places].ravel()

    def restore(self, epoch: int, state: Floats) -> None:
        self._kept.reshape(-1, self.space.room)[:, self.space.places] = state.reshape(-1, len(self.space.places))
        self._state[:], self._gradient[:] = self._kept, 0
        self._runs[["epoch", "position", "training_loss", "held_loss"]] = epoch + 1, 0, 0, 0
