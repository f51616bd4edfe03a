"""The heavy arithmetic of Levenberg–Marquardt, on square matrices whose rows are padded to whole vectors."""

import math
from typing import Any

from bpfit.core.arrays import LANES, Floats
from bpfit.core.engine.kernels import backward, forward_from
from bpfit.core.engine.machine.jit import inlined, kernel
from bpfit.core.engine.machine.operations import add_product, dots, matrix, outer_rows, transposed

# On a slice, a loop from 0 needs no check for negative indices, and so runs on whole vectors.


@inlined
def copy(target: Floats, source: Floats) -> None:
    for at in range(len(target)):
        target[at] = source[at]


@inlined
def stretch(numbers: Floats, factor: float) -> None:
    for at in range(len(numbers)):
        numbers[at] *= factor


@inlined
def differentiate(
    layers: Any, weights: Floats, work: Floats, rows: int, output: int, jacobian: Floats, stride: int
) -> None:
    """Fill rows of the Jacobian J = ∂ŷ/∂w for one output, by BP from δ = 1 at that output."""
    top = layers[len(layers) - 1]
    for row in range(rows):
        for column in range(top.width):
            work[top.deltas + row * top.stride + column] = column == output
    backward(layers, weights, work, rows)
    first = 0
    for index in range(1, len(layers)):
        below, layer = layers[index - 1], layers[index]
        x = matrix(work, below.outputs, below.stride)
        delta = matrix(work, layer.deltas, layer.stride)
        outer_rows(matrix(jacobian, first, stride), x, delta, (rows, below.width + 1, layer.width))
        first += (below.width + 1) * layer.width


@inlined
def add_errors(
    top: Any, work: Floats, y: Floats, scales: Floats, output: int, jacobian: Floats, size: int, stride: int
) -> None:
    """Put e = y − ŷ beside each row of J. Unless it is empty, `scales` is shaped like y, and multiplies both."""
    for row in range(len(y)):
        jacobian[row * stride + size] = y[row, output] - work[top.outputs + row * top.stride + output]
        if len(scales):
            stretch(jacobian[row * stride : row * stride + size + 1], scales[row, output])


@kernel
def add_curvature(
    layers: Any,
    weights: Floats,
    work: Floats,
    block: int,
    x: Floats,
    y: Floats,
    scales: Floats,
    jacobian: Floats,
    size: int,
    stride: int,
    curvature: Floats,
) -> None:
    """Add these rows' share of [J e]ᵀ[J e] to the upper triangle of `curvature`: JᵀJ, with Jᵀe as column `size`.

    J is made a block at a time, and never held whole. If `curvature` is empty, `jacobian` gets all its rows instead.
    """
    top, done = layers[len(layers) - 1], 0
    for start in range(0, len(x), block):
        rows = forward_from(layers, weights, work, x, start, block)
        for output in range(top.width):
            part, stop = jacobian[done * stride :], start + rows
            differentiate(layers, weights, work, rows, output, part, stride)
            add_errors(top, work, y[start:stop], scales[start:stop], output, part, size, stride)
            if not len(curvature):
                done += rows
                continue
            for first in range(0, size, LANES):
                j = matrix(jacobian, first, stride)
                band = matrix(curvature, first * stride + first, stride)
                add_product(band, 1.0, transposed(j), j, (LANES, rows, size + 1 - first))


@kernel
def factorise(
    curvature: Floats, ridge: float, size: int, stride: int, u: Floats, first: int, last: int, since: int
) -> bool:
    """Rows first..last of the Cholesky factor U, where UᵀU = JᵀJ + ridge·I. False if there is none.

    Column `size` comes along, which solves Uᵀv = Jᵀe on the way. `first` is a multiple of LANES. The share of
    U's rows before `since` has been taken off `curvature` already.
    """
    for row in range(first, last):
        left, at = row - row % LANES, row * stride
        width = size + 1 - left
        if row == left:  # a band of rows takes its share of all earlier bands at once, which reads those only once
            band = min(LANES, size - row)
            for line in range(at, at + band * stride, stride):
                copy(u[line + left : line + stride], curvature[line + left : line + stride])
            if row > since:
                earlier, shape = matrix(u, since * stride + left, stride), (band, row - since, width)
                add_product(matrix(u, at + left, stride), -1.0, transposed(earlier), earlier, shape)
        else:
            above, within = transposed(matrix(u, left * stride + row, stride)), matrix(u, left * stride + left, stride)
            add_product(matrix(u, at + left, stride), -1.0, above, within, (1, row - left, width))
        pivot = u[at + row] + ridge
        if not 0 < pivot < math.inf:
            return False
        u[at + row] = pivot
        u[at + left : at + row] = u[at + size + 1 : at + stride] = 0.0
        stretch(u[at + row : at + size + 1], 1 / math.sqrt(pivot))
    return True


@kernel
def substitute(u: Floats, size: int, stride: int, step: Floats) -> None:
    """Solve U·step = v, from the last row up."""
    step[:] = 0.0
    for row in range(size - 1, -1, -1):
        at, left = row * stride, row - row % LANES
        dots(matrix(step, row, 0), matrix(u, at + left, 0), matrix(step, left, 0), (1, size - left, 1))
        step[row] = (u[at + size] - step[row]) / u[at + row]


@kernel
def invert(u: Floats, size: int, stride: int, inverse: Floats, first: int, last: int, since: int) -> None:
    """Rows first..last of the lower triangle V = U⁻ᵀ, so that VᵀV = (JᵀJ + ridge·I)⁻¹.

    Their columns before `since` already hold the share of the rows before it.
    """
    for row in range(first, last):
        top, at = row - row % LANES, row * stride
        if row == top:  # in bands, as in `factorise`
            band = min(LANES, size - row)
            for line in range(band):
                inverse[at + line * stride + since : at + line * stride + top + LANES] = 0.0
                inverse[at + line * stride + row + line] = 1.0
            for left in range(0, row, 2 * LANES):  # V is zero above each stripe of columns
                start = left if left > since else since
                if start < row:
                    above = transposed(matrix(u, start * stride + row, stride))
                    stripe = matrix(inverse, start * stride + left, stride)
                    shape = band, row - start, min(2 * LANES, row - left)
                    add_product(matrix(inverse, at + left, stride), -1.0, above, stripe, shape)
        else:
            above, within = transposed(matrix(u, top * stride + row, stride)), matrix(inverse, top * stride, stride)
            add_product(matrix(inverse, at, stride), -1.0, above, within, (1, row - top, row))
        stretch(inverse[at : at + row + 1], 1 / u[at + row])
