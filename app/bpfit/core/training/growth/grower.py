"""Each round adds the neurons that best explain what is left (orthogonal matching pursuit), and polishes them all."""

import math

import numpy as np

from bpfit.core import prediction
from bpfit.core.arrays import Floats
from bpfit.core.fit import Ending
from bpfit.core.network import Network
from bpfit.core.training.equations import Equations, Steps
from bpfit.core.training.growth.neurons import Neurons, SteepnessLimit
from bpfit.core.training.growth.polish import Polisher, Stage
from bpfit.core.training.growth.proposals import Proposer
from bpfit.core.training.levenberg import mean_loss
from bpfit.core.training.means import Means, means_of
from bpfit.core.training.optimizer import Stepped
from bpfit.core.training.problem import Problem

_STEPS_PER_ROUND, _LAST_STEPS = 30, 12
_GROWTH = 0.25
"""A round adds no more than this share of the neurons, unless that is less than one proposal."""
_WORTHY = 0.15
"""A further proposal joins a round if it gains this share of what the best one did."""


class Grower:
    def __init__(self, rows: Means, activation: str) -> None:
        self.rows, self.activation = rows, activation
        self._proposer, self._limit = Proposer(rows), SteepnessLimit(rows.x[:, 0], activation)
        self._price = 2 * math.log(len(rows))
        """About the χ² that a neuron must gain to raise the evidence."""
        self.spent = 0.0
        """Seconds, by a count of arithmetic."""

    def _polished(self, neurons: Neurons) -> Steps[Stage]:
        polisher = Polisher(neurons, self.rows, self._limit)
        stage = yield from polisher.polish(neurons, _STEPS_PER_ROUND)
        self.spent += polisher.spent
        return stage

    def _unexplained(self, neurons: Neurons, proposals: list[Floats], noise: float) -> Steps[tuple[Floats, Floats]]:
        """The proposals' products with each other and with the errors, without what present neurons could do."""
        joined = neurons.joined_by(np.hstack(proposals))
        polisher = Polisher(joined, self.rows, self._limit)
        whole = yield from polisher.measure(joined, noise)
        matrix, descent = whole.matrix, whole.right_side
        self.spent += 2 * polisher.spent
        places = np.arange(len(joined.numbers) - 1).reshape(3, -1)
        old, new = np.append(places[:, : neurons.count], -1), places[2, neurons.count :]
        balance = 1 / np.sqrt(np.abs(matrix[old, old]))
        equations = Equations(len(old))
        equations.matrix[:] = matrix[np.ix_(old, old)] * balance * balance[:, None]
        yield from equations.invert(1e-12)
        factor = equations.inverse_factor[: len(old), : len(old)] * balance
        shared = np.einsum("ij,kj", factor, matrix[np.ix_(new, old)])
        pull = np.einsum("ij,j", factor, descent[old])
        return matrix[np.ix_(new, new)] - np.einsum("ij,ik", shared, shared), descent[new] - pull @ shared

    def _choose(self, neurons: Neurons, errors: Floats, noise: float, room: int) -> Steps[Floats | None]:
        most = min(room, max(1, int(_GROWTH * neurons.count)))
        proposals = [self._limit.hold(each) for each in self._proposer.propose(self.activation, errors, 4 + most)]
        if not (proposals := [each for each in proposals if each.shape[1] <= room]):
            return None
        products, pulls = yield from self._unexplained(neurons, proposals, noise)
        sizes = np.array([each.shape[1] for each in proposals])
        first, last = np.cumsum(sizes) - sizes, np.cumsum(sizes) - 1
        chosen: list[int] = []
        best_gain = 0.0
        while (added := sizes[chosen].sum()) < most:
            own, shared = products[first, first], products[first, last]
            gains = pulls[first] ** 2 / own
            left = np.where(sizes > 1, products[last, last] - shared**2 / own, 1)
            rest = (pulls[last] - pulls[first] * shared / own) ** 2 / left
            gains = np.where(sizes > 1, (gains + rest) / 2, gains) / noise  # χ² for each neuron
            gains[chosen] = 0
            gains[~(np.isfinite(gains) & (own > 0)) | (sizes > room - added)] = 0
            best = int(gains.argmax())
            if chosen and gains[best] < max(self._price, _WORTHY * best_gain):
                break
            chosen.append(best)
            best_gain = max(best_gain, gains[best])
            for column in range(first[best], last[best] + 1):
                along = products[column] / products[column, column]
                products, pulls = products - np.outer(along, products[column]), pulls - along * pulls[column]
        return np.hstack([proposals[at] for at in chosen])

    def _pruned(self, stage: Stage, fewest: int) -> Steps[Stage]:
        """Without neurons that later ones have made needless."""
        while (neurons := stage.neurons).count > fewest:
            worth = neurons.numbers[neurons.heights] ** 2 / stage.variances[neurons.heights]
            fewer = neurons.only(np.arange(neurons.count) != worth.argmin())
            if not worth.min() < self._price:
                break
            pruned = yield from self._polished(fewer)
            if pruned.log_evidence < stage.log_evidence:
                break
            stage = pruned
        return stage

    def grown(self, stage: Stage | None, room: int) -> Steps[Stage | None]:
        """The next stage: a wider network, or a clearly better one as wide. None if no neuron can be added."""
        if stage:
            neurons, errors, noise = stage.neurons, stage.errors, stage.noise
        else:
            level = float(np.average(self.rows.y[:, 0], weights=self.rows.weights))
            neurons, errors = Neurons(self.activation, np.array([-level])), self.rows.y[:, 0] - level
            noise = float(errors.var()) or 1.0
        if (shapes := (yield from self._choose(neurons, errors, noise, room))) is None:
            return None
        joined = neurons.joined_by(shapes)
        wider = yield from self._polished(joined)
        if not stage:
            return wider
        pruned = yield from self._pruned(wider, neurons.count)
        return pruned if pruned.neurons.count > neurons.count or pruned.log_evidence > stage.log_evidence + 1 else wider


UNLIMITED = 10**6


class Growth(Stepped):
    """The optimiser behind init=grow. One round is one epoch, and neurons that are not yet placed have no weights.

    A relu output takes no part in growing: it only cuts the curve off at 0.
    """

    def __init__(self, network: Network, problem: Problem, losses: Floats) -> None:
        self._network, self._problem, self._losses = network, problem, losses
        self._width = network.widths[1]
        self._grower = Grower(means_of(problem), network.activations[0])
        self._stages: list[Stage | None] = [None]
        """One for each epoch so far, the first without neurons. They are small, so all are kept."""
        self._last: int | None = None
        self.epoch = -1

    @property
    def stage(self) -> Stage | None:
        return self._stages[max(self.epoch, 0)]

    def state(self) -> Floats:
        weights = np.zeros(self._network.size)
        if stage := self.stage:
            own = stage.neurons.weights
            weights[:-1].reshape(3, -1)[:, : stage.neurons.count], weights[-1] = own[:-1].reshape(3, -1), own[-1]
        return weights

    def restore(self, epoch: int, state: Floats) -> None:
        self.epoch, self._steps = epoch, None

    def _next_stage(self) -> Steps[tuple[Stage | None, bool]]:
        """And whether it is the last. As far as they fit, the stages are those of a network of any width."""
        stage, grower = self.stage, self._grower
        room = self._width - (stage.neurons.count if stage else 0)
        following = yield from grower.grown(stage, UNLIMITED)
        if following and following.neurons.count > self._width:
            following = (yield from grower.grown(stage, room)) if room else None
        if following or not stage:
            return following, False
        rows = Means.of(self._problem.training, self._problem.set_points.numbers)  # without the bins of a long curve
        limit = SteepnessLimit(rows.x[:, 0], grower.activation)
        return (yield from Polisher(stage.neurons, rows, limit).polish(stage.neurons, _LAST_STEPS)), True

    def iterate(self) -> Steps[Ending | None]:
        if self.epoch == self._last:
            return Ending.CONVERGED
        if self.epoch + 1 == len(self._stages):
            stage, is_last = yield from self._next_stage()
            if not stage:
                return Ending.CONVERGED
            self._stages.append(stage)
            self._last = self.epoch + 1 if is_last else None
        self.epoch += 1
        for column, part in enumerate([self._problem.training, *self._problem.watched]):
            predicted = prediction.outputs(self._network, self.state(), part.x)
            self._losses[self.epoch, column] = mean_loss("squared", part, predicted)
        return None
