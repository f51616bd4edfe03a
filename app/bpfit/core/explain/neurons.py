"""What each neuron does across the data."""

from dataclasses import dataclass

import numpy as np

from bpfit.core.arrays import Floats
from bpfit.core.fit import Fit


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

    @property
    def saturated(self) -> np.typing.NDArray[np.bool_]:
        """Neurons with so little slope at every point that they hardly learn."""
        return np.asarray((np.abs(self.slopes).max(axis=0) < 0.02) & ~self.dead)


def dissect(fit: Fit, x: Floats) -> list[Layer]:
    """Every layer's response to rows of raw x, input layer first."""
    from bpfit.core.engine.workspace import Workspace  # loading numba takes longer than opening the window

    space = Workspace(fit.network, len(x))
    space.predict(fit.weights, fit.x_scale.apply(x))
    return [
        Layer(*(space.values(index, name) for name in ("sums", "outputs", "slopes")))
        for index in range(len(fit.network.widths))
    ]


@np.errstate(all="ignore")
def contributions(fit: Fit, x: Floats) -> tuple[Floats, float]:
    """What each last-layer neuron adds to the first scaled output, a column each, and what the threshold adds."""
    last = fit.network.matrices(fit.weights)[-1][:, 0]
    return dissect(fit, x)[-2].outputs * last[:-1], -float(last[-1])
