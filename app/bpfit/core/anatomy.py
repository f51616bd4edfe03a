"""What each neuron does across the data."""

from dataclasses import dataclass

import numpy as np

from bpfit.core.arrays import Floats
from bpfit.core.model import Fit
from bpfit.core.workspace import Workspace


@dataclass(frozen=True, eq=False)
class Layer:
    """Each array has a row per point and a column per neuron."""

    sums: Floats
    outputs: Floats
    slopes: Floats

    @property
    def dead(self) -> np.typing.NDArray[np.bool_]:
        """Neurons with no slope at any point. Leaky ReLU's 0.01 counts as a slope."""
        return np.asarray(np.abs(self.slopes).max(axis=0) < 1e-6)


def read_layers(space: Workspace) -> list[Layer]:
    return [
        Layer(*(space.values(index, name) for name in ("sums", "outputs", "slopes")))
        for index in range(len(space.network.widths))
    ]


def dissect(fit: Fit, x: Floats) -> list[Layer]:
    """Every layer's response to rows of raw x, input layer first."""
    space = Workspace(fit.network, len(x))
    space.predict(fit.weights, fit.x_scale.apply(x))
    return read_layers(space)
