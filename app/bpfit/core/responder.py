"""The short way through `predict`, for plain numbers within the data's range.

On a single row, checking, scaling and setting up take ten times as long as the network itself. Here they are done once,
or inside the kernel. Anything unusual is left to the long way, which gives the same numbers, and explains.
"""

import numpy as np

from bpfit.core.arrays import Floats
from bpfit.core.engine import kernels
from bpfit.core.engine.workspace import Workspace
from bpfit.core.fit import Fit
from bpfit.core.scaling import logged

_DOUBLE = np.dtype(float)
_SCALARS = frozenset({float, np.float64})


class Responder:
    def __init__(self, fit: Fit) -> None:
        self._network, self._weights = fit.network, fit.weights
        x, y = fit.x_scale, fit.y_scale
        self._inputs, self._outputs, self._y_shape = len(x.centre), len(y.centre), fit.data.y.shape[1:]
        self._log_x, self._log_y = x.log, y.log
        by_input = [x.centre, x.divisor, *logged(fit.x_range, x.log)]
        self._table = np.hstack([by_input, [y.centre, y.spread, y.centre, y.centre]])
        self._idle: list[Workspace] = []
        """Each call takes one for itself, so any number of threads may predict at once."""

    def _workspace(self) -> Workspace:
        space = Workspace(self._network)
        space.weights[space.places] = self._weights
        return space

    def __call__(self, x: object) -> Floats | None:
        inputs, kind = self._inputs, type(x)
        if kind in _SCALARS or (kind is list and len(x) < 50 and _SCALARS.issuperset(map(type, x))):  # type: ignore
            x = np.array(x)
        elif kind is not np.ndarray or x.dtype is not _DOUBLE:  # type: ignore[attr-defined]
            return None
        assert isinstance(x, np.ndarray)
        shape, flat = x.shape, x.ravel()
        if shape == ((inputs,) if inputs > 1 else ()):
            rows, shape = 1, self._y_shape
        elif shape and shape[1:] in (((inputs,),) if inputs > 1 else ((), (1,))):
            rows, shape = shape[0], (shape[0], *self._y_shape)
        else:
            return None
        if self._log_x:
            if not flat.min(initial=1) > 0 and not (flat.reshape(rows, inputs) > 0)[:, self._log_x].all():
                return None
            flat = logged(flat.reshape(rows, inputs), self._log_x).ravel()
        elif not flat.flags.writeable:  # which numba would compile another kernel for
            flat = flat.copy()
        try:
            space = self._idle.pop()
        except IndexError:
            space = self._workspace()
        y = np.empty(rows * self._outputs)
        is_within = kernels.respond(space.layers, space.weights, space.work, space.block, self._table, flat, y)
        self._idle.append(space)
        if not is_within:
            return None
        if self._log_y:
            y = 10.0**y
        return y[0] if not shape else y if len(shape) == 1 else y.reshape(shape)
