"""The linear system behind a Levenberg–Marquardt step: (JᵀJ + ridge·I)·step = Jᵀe − decay·w.

J holds ∂ŷ/∂w for every row and output, and e the errors y − ŷ.
"""

import numpy as np

from bpfit.core.arrays import Floats, aligned_zeros
from bpfit.core.engine import levenberg_kernels as kernels
from bpfit.core.engine.workspace import Workspace
from bpfit.core.network import Network
from bpfit.core.training.equations import BLOCK, Equations, Steps, slices

_ALL_ALIKE = np.empty((0, 1))


class Curvature:
    def __init__(self, network: Network) -> None:
        self.space, self.equations = Workspace(network, BLOCK), Equations(size := network.size)
        self._jacobian = aligned_zeros((BLOCK + 1) * self.equations.stride)
        self._descent, self._weights = np.zeros(size), np.zeros(size)
        self._row_cost = (size * size / 2 + 1000) * network.widths[-1]

    def measure(self, weights: Floats, x: Floats, y: Floats, shares: Floats | None = None) -> Steps[None]:
        """Work out JᵀJ and Jᵀe at these weights. `shares`, shaped like y, multiplies each squared error."""
        space, equations = self.space, self.equations
        space.weights[space.places] = self._weights = weights
        equations.padded[:] = 0
        roots = _ALL_ALIKE if shares is None else np.sqrt(shares)
        for rows in slices(len(x), self._row_cost):
            kernels.add_curvature(
                space.layers, space.weights, space.work, x[rows], y[rows], roots[rows],
                self._jacobian, equations.size, equations.stride, equations.padded,
            )  # fmt: skip
            yield
        self._descent = equations.right_side.copy()

    def predict(self, weights: Floats, x: Floats) -> Steps[Floats]:
        y = np.empty((len(x), self.space.network.widths[-1]))
        for rows in slices(len(x), 20 * len(weights)):
            y[rows] = self.space.predict(weights, x[rows])
            yield
        return y

    def solve(self, decay: float, damping: float) -> Steps[tuple[Floats, float] | None]:
        """A step and the fall that it promises in Σe² + decay·Σw², unless the damping is too low for one."""
        self.equations.right_side[:] = descent = self._descent - decay * self._weights
        if (step := (yield from self.equations.solve(decay + damping))) is None:
            return None
        return step, float(step @ (descent + damping * step))

    def determined(self, decay: float) -> Steps[float]:
        """How many of the weights the data pins down, against this much decay (MacKay's γ)."""
        if (ridge := (yield from self.equations.invert(decay))) is None:
            return float(self.equations.size)
        inverse = self.equations.inverse_factor.ravel()
        return self.equations.size - ridge * float(np.einsum("i,i", inverse, inverse))

    def leverages(self, x: Floats, decay: float) -> Steps[Floats]:
        """For each row and output, how far the prediction moves when its own y moves by 1."""
        yield from self.equations.invert(decay)
        return (yield from self.variances(x, self.equations.inverse_factor))

    def variances(self, x: Floats, factor: Floats) -> Steps[Floats]:
        """Of the predictions at x, if the weights' covariance is VᵀV for this padded lower triangle V."""
        space, equations = self.space, self.equations
        space.weights[space.places] = self._weights
        transposed = factor.T.ravel()
        scratch, out = np.zeros_like(self._jacobian), np.empty((len(x), space.network.widths[-1]))
        for rows in slices(len(x), self._row_cost):
            kernels.leverages(
                space.layers, space.weights, space.work, x[rows],
                self._jacobian, equations.size, equations.stride, transposed, scratch, out[rows],
            )  # fmt: skip
            yield
        return out
