"""The heavy arithmetic of a Gaussian process. Points come warped, so that a distance of 1 is one length scale.

`levels` says how many different values each input has.
"""

import math
from typing import Any

from bpfit.core.arrays import Floats
from bpfit.core.engine.levenberg_kernels import factorise
from bpfit.core.engine.machine.jit import inlined, kernel
from bpfit.core.engine.prior_kernels import MATERN_5, QUADRATIC, SQUARED_EXPONENTIAL, kind_of, noise_of, warp

LEVEL = 1.0
"""The variance of the curve's unknown level, beside its own variance of 1."""
_EXACT = 1e-5
"""Of y's spread. No evidence is gained by predicting the rows more closely than this."""
_IMPOSSIBLE = -1e100


@inlined
def covariance(a: Floats, row: int, b: Floats, other: int, kind: int, levels: Any) -> float:
    if kind >= QUADRATIC:
        product = 1.0
        for column in range(a.shape[1]):
            term = 1 + a[row, column] * b[other, column]
            degree = 2 + kind - QUADRATIC
            if levels[column] <= degree + 1:  # any curve gives such rows, so they cannot vouch for the degree
                degree = max(degree, levels[column])
            for _ in range(degree):
                product *= term
        return product
    squared = 0.0
    for column in range(a.shape[1]):
        difference = a[row, column] - b[other, column]
        squared += difference * difference
    if kind == SQUARED_EXPONENTIAL:
        return LEVEL + math.exp(-squared / 2)
    if kind == MATERN_5:
        distance = math.sqrt(5 * squared)
        return LEVEL + (1 + distance + 5 * squared / 3) * math.exp(-distance)
    distance = math.sqrt(3 * squared)
    return LEVEL + (1 + distance) * math.exp(-distance)


@kernel
def fill(
    points: Floats, kind: int, levels: Any, noise: float, weights: Floats, y: Floats, stride: int, out: Floats
) -> None:
    """The upper triangle of the rows' covariance K, with y beside it, as `factorise` takes them."""
    count = len(points)
    for row in range(count):
        for other in range(row, count):
            out[row * stride + other] = covariance(points, row, points, other, kind, levels)
        out[row * stride + row] += noise / weights[row]
        out[row * stride + count] = y[row]


@kernel
def weigh(
    numbers: Floats,
    layout: Any,
    levels: Any,
    rows: Any,
    points: Floats,
    stride: int,
    matrix: Floats,
    factor: Floats,
    out: Floats,
) -> None:
    """For each sample of the hyperparameters: its log evidence, apart from a constant. The amplitude is integrated out.

    `rows` has x, y and the weights; and the least noise that repeated readings allow, with their number.
    """
    x, y, weights, scatter, repeats = rows
    count = len(y)
    for sample in range(len(numbers)):
        noise, out[sample] = noise_of(numbers[sample]), _IMPOSSIBLE
        warp(numbers[sample], layout, x, points)
        fill(points, kind_of(numbers[sample]), levels, noise, weights, y, stride, matrix)
        if not factorise(matrix, 0.0, count, stride, factor, 0, count, 0):
            continue
        misfit, log_determinant = _EXACT**2, 0.0
        for row in range(count):
            misfit += factor[row * stride + count] * factor[row * stride + count]
            log_determinant += 2 * math.log(factor[row * stride + row])
        excess = max(scatter / (noise * misfit / count), 1.0)
        evidence = -(count * math.log(misfit) + log_determinant + repeats * (excess - 1 - math.log(excess))) / 2
        if evidence > _IMPOSSIBLE:
            out[sample] = evidence


@kernel
def accept(numbers: Floats, evidence: Floats, moved: Floats, new_evidence: Floats, power: float, luck: Floats) -> float:
    """Metropolis's rule, where `luck` is exponentially distributed. Return the share of the moves that were taken."""
    taken = 0
    for sample in range(len(numbers)):
        gain = power * (new_evidence[sample] - evidence[sample])
        for at in range(numbers.shape[1]):
            gain += (numbers[sample, at] ** 2 - moved[sample, at] ** 2) / 2
        if luck[sample] > -gain:
            taken, evidence[sample] = taken + 1, new_evidence[sample]
            for at in range(numbers.shape[1]):
                numbers[sample, at] = moved[sample, at]
    return taken / len(numbers)


@kernel
def cross(points: Floats, probes: Floats, kinds: Any, levels: Any, out: Floats) -> None:
    """For each sample and each probe: its covariance with every row and, last, its own variance."""
    count = points.shape[1]
    for sample in range(len(points)):
        rows, others, kind = points[sample], probes[sample], kinds[sample]
        for probe in range(len(others)):
            for row in range(count):
                out[sample, probe, row] = covariance(rows, row, others, probe, kind, levels)
            out[sample, probe, count] = covariance(others, probe, others, probe, kind, levels)
