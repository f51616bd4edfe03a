"""Array types and layouts that the core shares."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Indices = NDArray[np.intp]
Mask = NDArray[np.bool_]

LANES = 8
"""Numbers per vector. The kernels read and write whole vectors, so rows are padded to a multiple."""


def padded(count: int) -> int:
    return -(-count // LANES) * LANES


def aligned_zeros(count: int) -> Floats:
    """Zeros that start on a cache line, so that no vector straddles two."""
    block = np.zeros(count + LANES)
    skip = -(block.ctypes.data // block.itemsize) % LANES
    return block[skip : skip + count]
