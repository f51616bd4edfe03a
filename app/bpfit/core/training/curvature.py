"""The linear system behind a Levenberg–Marquardt step: (JᵀJ + ridge·I)·step = Jᵀe − decay·w.

J holds ∂ŷ/∂w for every row and output, and e the errors y − ŷ.
"""

import numpy as np

from bpfit.core.arrays import Floats, aligned_zeros
from bpfit.core.engine import levenberg_kernels as kernels
from bpfit.core.engine.workspace import Workspace
from bpfit.core.network import Network
from bpfit.core.training.equations import BLOCK, Equations, Steps, slices

Decay = float | Floats
"""For all the weights, or for each."""
_ALL_ALIKE, _NONE = np.empty((0, 1)), np.empty(0)
_ROWS_FOR_BLAS = 1024


class Curvature:
    def __init__(self, network: Network) -> None:
        self.space, self.equations = Workspace(network, BLOCK), Equations(size := network.size)
        self._jacobian = aligned_zeros((BLOCK + 1) * self.equations.stride)
        self._descent, self._diagonal, self._weights = np.zeros((3, size))
        self._row_cost = (size * size / 2 + 1000) * network.widths[-1]

    def measure(self, weights: Floats, x: Floats, y: Floats, shares: Floats | None = None) -> Steps[None]:
        """Get ready to solve at these weights. `shares`, shaped like y, multiplies each squared error."""
        yield from self.add_up(weights, x, y, shares)
        self._descent, self._diagonal = self.equations.right_side.copy(), self.equations.diagonal.copy()

    def add_up(self, weights: Floats, x: Floats, y: Floats, shares: Floats | None) -> Steps[None]:
        """Put JᵀJ and Jᵀe in the equations."""
        space, equations = self.space, self.equations
        space.weights[space.places] = self._weights = weights
        equations.padded[:] = 0
        roots = _ALL_ALIKE if shares is None else np.sqrt(shares)
        outputs, step = y.shape[1], max(_ROWS_FOR_BLAS // y.shape[1], 1)
        if equations.is_large:
            parts = [slice(start, start + step) for start in range(0, len(x), step)]
            jacobian, total = aligned_zeros((min(step, len(x)) * outputs + 1) * equations.stride), _NONE
        else:
            parts, jacobian, total = list(slices(len(x), self._row_cost)), self._jacobian, equations.padded
        for rows in parts:
            kernels.add_curvature(
                space.layers, space.weights, space.work, BLOCK, x[rows], y[rows], roots[rows],
                jacobian, equations.size, equations.stride, total,
            )  # fmt: skip
            yield
            if equations.is_large:
                yield from equations.add_products(jacobian.reshape(-1, equations.stride)[: y[rows].size])

    def predict(self, weights: Floats, x: Floats) -> Steps[Floats]:
        y = np.empty((len(x), self.space.network.widths[-1]))
        for rows in slices(len(x), 20 * len(weights)):
            y[rows] = self.space.predict(weights, x[rows])
            yield
        return y

    def _ridge(self, decay: Decay) -> float:
        """What all the weights' decays share. The rest goes on the diagonal."""
        if isinstance(decay, float):
            return decay
        self.equations.diagonal[:] = self._diagonal + (decay - decay.min())
        return float(decay.min())

    def solve(self, decay: Decay, damping: float) -> Steps[tuple[Floats, float] | None]:
        """A step and the fall that it promises in Σe² + Σ decay·w², unless the damping is too low for one."""
        self.equations.right_side[:] = descent = self._descent - decay * self._weights
        if (step := (yield from self.equations.solve(self._ridge(decay) + damping))) is None:
            return None
        return step, float(step @ (descent + damping * step))

    def determined(self, decay: Decay) -> Steps[Floats]:
        """How far the data pins each weight down against this much decay, from 0 to 1. The sum is MacKay's γ."""
        if (ridge := (yield from self.equations.invert(least := self._ridge(decay)))) is None:
            return np.ones(self.equations.size)
        factor = self.equations.inverse_factor[:, : self.equations.size]
        return np.asarray(1 - (decay + (ridge - least)) * np.einsum("ij,ij->j", factor, factor))
