"""The steps of polishing one hidden layer on one input. training/growth/neurons.py describes the neurons' numbers.

`prior` has three rows: each number's mean, its precision, and the pull towards that mean.
"""

import math
from typing import Any

from bpfit.core.arrays import Floats
from bpfit.core.engine.machine.jit import kernel


@kernel
def to_neurons(
    weights: Floats, numbers: Floats, are_waves: bool, prior: Floats, noise: float, stride: int, equations: Floats
) -> None:
    """Turn JᵀJ and Jᵀe, by the weights, into the whole matrix and the right side by the numbers, and add the prior."""
    size, count = len(numbers), 0 if are_waves else len(numbers) // 3
    for row in range(size):
        for column in range(row):
            equations[row * stride + column] = equations[column * stride + row]
    for down, along, length in ((stride, 1, size + 1), (1, stride, size)):  # the chain rule, on rows and then columns
        for neuron in range(count):
            weight, threshold = weights[neuron], weights[count + neuron]
            for at in range(length):
                first, second = neuron * down + at * along, (count + neuron) * down + at * along
                equations[first] = weight * equations[first] + threshold * equations[second]
                equations[second] *= weight
    for row in range(size):
        equations[row * stride + row] += noise * prior[1, row]
        equations[row * stride + size] -= noise * prior[2, row] * (numbers[row] - prior[0, row])


@kernel
def damp(numbers: Floats, are_waves: bool, prior: Floats, damping: float, ridge: Floats, diagonal: Any) -> None:
    """Replace the ridge on the diagonal. Each number is damped by one over the square of the largest change of it that
    a straight line can predict."""
    count = len(numbers) // 3
    for at in range(len(numbers)):
        unit = (
            prior[1, at] if at >= 2 * count else 1.0 if at < count or are_waves else math.exp(2 * numbers[at - count])
        )
        diagonal[at] += damping * unit - ridge[at]
        ridge[at] = damping * unit


@kernel
def limit(steepnesses: Floats, centres: Floats, are_waves: bool, places: Floats, limits: Floats) -> None:
    """Hold frequencies to the first limit, or log steepnesses to the limits interpolated between those places."""
    for neuron in range(len(centres)):
        if are_waves:
            steepnesses[neuron] = min(max(steepnesses[neuron], -limits[0]), limits[0])
            continue
        below, above = 0, len(places) - 1
        while above - below > 1:
            middle = (below + above) // 2
            below, above = (middle, above) if places[middle] < centres[neuron] else (below, middle)
        share = min(max((centres[neuron] - places[below]) / (places[above] - places[below] + 1e-300), 0.0), 1.0)
        steepnesses[neuron] = min(steepnesses[neuron], limits[below] + share * (limits[above] - limits[below]))


@kernel
def to_weights(numbers: Floats, are_waves: bool, weights: Floats) -> None:
    count = 0 if are_waves else len(numbers) // 3
    for at in range(len(numbers)):
        weights[at] = (
            math.exp(numbers[at])
            if at < count
            else numbers[at] * weights[at - count]
            if at < 2 * count
            else numbers[at]
        )


@kernel
def measure_fit(y: Floats, row_weights: Floats, numbers: Floats, prior: Floats, errors: Floats) -> tuple[float, float]:
    """Turn the predictions in `errors` into errors. Return their weighted Σe², and −2·log of the prior density."""
    squares = penalty = 0.0
    for row in range(len(y)):
        errors[row, 0] = y[row, 0] - errors[row, 0]
        squares += row_weights[row] * errors[row, 0] * errors[row, 0]
    for at in range(len(numbers)):
        penalty += prior[2, at] * (numbers[at] - prior[0, at]) ** 2
    return squares, penalty
