"""One hidden layer on one input, described by where each neuron bends, how steeply, and how high.

In weights and thresholds, moving a steep neuron means changing two large numbers in step, and weight decay forbids it
to be steep at all. In these terms Levenberg–Marquardt converges quickly, and a sharp edge costs little.
"""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from bpfit.core.arrays import Floats, Indices, Mask
from bpfit.core.engine import growth_kernels as kernels
from bpfit.core.network import Network

HEIGHT = 2.5
"""How high a neuron is expected to be, in y's standard deviations."""
_STEEPNESS = 2.0
"""The standard deviation of the log steepness. Bends a hundred times sharper than usual are no rarity."""
_CHANGE_PER_GAP = {"sigmoid": 10.0, "gaussian": 2.0, "sin": 2 * math.pi / 2.5}
"""The most by which a neuron's sum may change across a gap. A sigmoid can just step between two set points, a Gaussian
still reaches the neighbours of one, and a sine has two and a half of them in a period."""


@dataclass(frozen=True, eq=False)
class Neurons:
    activation: str
    numbers: Floats
    """Laid out as the network's weights: log steepnesses, centres, heights, and the output's threshold.

    A sine has no centre, so it keeps its weight and threshold: its frequency and phase.
    """

    @property
    def count(self) -> int:
        return len(self.numbers) // 3

    @property
    def are_waves(self) -> bool:
        return self.activation == "sin"

    @property
    def network(self) -> Network:
        return Network((1, self.count, 1), (self.activation,))

    @property
    def table(self) -> Floats:
        """A column per neuron."""
        return self.numbers[:-1].reshape(3, -1)

    @property
    def heights(self) -> slice:
        """Where they are among the numbers."""
        return slice(2 * self.count, 3 * self.count)

    @cached_property
    def weights(self) -> Floats:
        kernels.to_weights(self.numbers, self.are_waves, weights := np.empty_like(self.numbers))
        return weights

    def with_table(self, table: Floats) -> "Neurons":
        return Neurons(self.activation, np.append(table, self.numbers[-1]))

    def joined_by(self, shapes: Floats) -> "Neurons":
        """`shapes` has the first two rows of a table. The new neurons have no height yet."""
        return self.with_table(np.hstack([self.table, np.vstack([shapes, np.zeros(shapes.shape[1])])]))

    def only(self, kept: Indices | Mask) -> "Neurons":
        return self.with_table(self.table[:, kept])


class SteepnessLimit:
    """No neuron may turn faster than the gaps around it can show."""

    def __init__(self, x: Floats, activation: str) -> None:
        gaps, change = np.diff(x), _CHANGE_PER_GAP[activation]
        self._are_waves, self._middles = activation == "sin", x[:-1] + gaps / 2
        self._limits = change / gaps.mean(keepdims=True) if self._are_waves else np.log(change / gaps)

    def hold(self, table: Floats) -> Floats:
        """The first two rows of a `Neurons.table`, in place."""
        kernels.limit(table[0], table[1], self._are_waves, self._middles, self._limits)
        return table


def prior_of(neurons: Neurons, x: Floats, y_spread: float) -> Floats:
    """What neurons are expected to be like before any y is seen: a normal distribution for each number.

    The rows have the means, the precisions, and the pull towards the means.
    """
    span, height = float(x[-1] - x[0]), HEIGHT * y_spread
    if neurons.are_waves:
        usual, deviations = 0.0, [len(x) / span, math.sqrt(2 * math.pi)]
    else:
        usual, deviations = math.log(12 / span), [_STEEPNESS, span / 2]
    first, second, third = (each**-2.0 for each in (*deviations, height))
    # Every centre or phase is as likely as any other, so those are not pulled anywhere.
    table = np.array([[usual, 0, 0, 0], [first, second, third, third], [first, 0, third, third]])
    return np.repeat(table, [neurons.count] * 3 + [1], axis=1)
