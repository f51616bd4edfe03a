"""The training loop of gradient descent: shuffle, then forward, backward and update for each batch."""

import math
from typing import Any

import numpy as np

from bpfit.core.arrays import Floats
from bpfit.core.engine.kernels import add_gradient, backward, forward, set_inputs
from bpfit.core.engine.machine.jit import inlined, kernel
from bpfit.core.engine.machine.operations import compare, learn_unrolled, matrix, prefetch

RUN = np.dtype(
    [
        # The recipe
        ("loss", np.int64),  # the compiled function's address
        ("unrolled", np.int64),  # likewise, or 0
        ("rate", np.float64),
        ("decay_epochs", np.int64),  # 0 for a constant rate
        ("batch", np.int64),
        ("momentum", np.float64),
        ("weight_decay", np.float64),
        ("adam", np.int64),
        ("seed", np.uint64),
        ("block", np.int64),
        ("training_rows", np.int64),  # the rest are held out
        # How far it has come. Epoch 0 only measures the starting weights.
        ("epoch", np.int64),
        ("position", np.int64),
        ("training_loss", np.float64),
        ("held_loss", np.float64),
    ],
    align=True,
)

ADAM_DECAYS, ADAM_EPSILON = (0.9, 0.999), 1e-8
BLOWN_UP = 1e9
"""A loss this many times the starting one is not coming back."""
_WILD = 1e100
_TINY = 1e-150
"""Smaller running means count as 0: left to decay into subnormal numbers, they slow processors down."""


@inlined
def shuffle(order: Any, count: int, seed: Any, epoch: int) -> None:
    """Fisher–Yates, with SplitMix64 (Steele, Lea and Flood, 2014). It depends on seed and epoch alone."""
    state = seed + (np.uint64(epoch) << np.uint64(32)) * np.uint64(0x9E3779B97F4A7C15)
    for row in range(count):
        state += np.uint64(0x9E3779B97F4A7C15)
        mixed = (state ^ (state >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
        mixed = (mixed ^ (mixed >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
        other = ((mixed >> np.uint64(32)) * np.uint64(row + 1)) >> np.uint64(32)
        order[row] = order[other]
        order[other] = row


@inlined
def scheduled(epoch: int, decay_epochs: int) -> float:
    """The share of the learning rate in force: all of it for half the epochs, then linearly less."""
    return min(1.0, 2 * (decay_epochs - epoch + 1) / decay_epochs) if decay_epochs else 1.0


@inlined
def measure(layers: Any, work: Floats, row: int, loss: int, y: Floats, sample: int) -> float:
    """Return one row's loss, and set the output layer's δ = ∂loss/∂ŷ."""
    top = layers[len(layers) - 1]
    outputs, deltas = matrix(work, top.outputs, top.stride), matrix(work, top.deltas, top.stride)
    total = 0.0
    for column in range(top.width):
        total += compare(loss, y[sample, column], outputs, deltas, row, column)
    return total


@inlined
def learn_sample(
    layers: Any, weights: Floats, work: Floats, x: Floats, y: Floats, sample: int, loss: int, rate: float
) -> float:
    """One update of plain BP. Return the sample's loss before it."""
    set_inputs(layers, work, 0, x, sample)
    forward(layers, weights, work, 1)
    before = measure(layers, work, 0, loss, y, sample)
    backward(layers, weights, work, 1)
    add_gradient(layers, weights, -rate, work, 1)
    return before


@inlined
def learn_samples(
    run: Any, layers: Any, weights: Floats, work: Floats, x: Floats, y: Floats, order: Any, stop: int, rate: float
) -> None:
    total = run.training_loss
    if run.unrolled:
        total = learn_unrolled(run.unrolled, weights, x, y, order, run.position, stop, rate, total)
    else:
        for position in range(run.position, stop):
            later = order[min(position + 4, stop - 1)]  # a big table's rows come from far-off memory
            prefetch(x, later)
            prefetch(y, later)
            total += learn_sample(layers, weights, work, x, y, order[position], run.loss, rate)
    run.position, run.training_loss = stop, total


@inlined
def update(run: Any, weights: Floats, memory: Floats, gradient: Floats, rate: float, step: int) -> None:
    """Apply one batch's mean gradient, and clear it. `memory` holds the optimiser's running means."""
    size, decay, momentum = len(weights), run.weight_decay, run.momentum
    means, squares = memory[:size], memory[size:]
    if run.adam:  # Kingma and Ba, 2015
        first, second = ADAM_DECAYS
        stride, unbias = rate / (1 - first**step), 1 / math.sqrt(1 - second**step)
        for i in range(size):
            g = gradient[i] + decay * weights[i]
            mean = first * means[i] + (1 - first) * g
            square = second * squares[i] + (1 - second) * g * g
            weights[i] -= stride * mean / (math.sqrt(square) * unbias + ADAM_EPSILON)
            means[i], squares[i], gradient[i] = flushed(mean), flushed(square), 0.0
    else:  # Polyak, 1964
        for i in range(size):
            velocity = momentum * means[i] + gradient[i] + decay * weights[i]
            weights[i] = flushed(weights[i] - rate * velocity)
            means[i], gradient[i] = flushed(velocity), 0.0


@inlined
def flushed(value: float) -> float:
    return 0.0 if abs(value) < _TINY else value


@inlined
def end_epoch(run: Any, weights: Floats, losses: Floats, held_rows: int) -> bool:
    """Record the epoch's mean losses, unless training has blown up."""
    squares = 0.0
    for i in range(len(weights) if run.weight_decay else 0):
        squares += weights[i] * weights[i]
    loss = run.training_loss / run.training_rows + run.weight_decay * squares / 2
    wild = 0
    for i in range(len(weights)):
        wild += not abs(weights[i]) < _WILD
    if run.epoch > 0 and (wild > 0 or not abs(loss) < BLOWN_UP * (1 + abs(losses[0, 0]))):
        return False
    losses[run.epoch, 0], losses[run.epoch, 1] = loss, run.held_loss / held_rows
    run.epoch, run.position, run.training_loss, run.held_loss = run.epoch + 1, 0, 0.0, 0.0
    return True


@kernel
def descend(
    runs: Any,
    layers: Any,
    state: Floats,
    kept: Floats,
    gradient: Floats,
    work: Floats,
    x: Floats,
    y: Floats,
    order: Any,
    losses: Floats,
    until: int,
    budget: int,
) -> bool:
    """Train to the end of epoch `until`, or for about `budget` rows. Return False on divergence.

    `state` is the weights and then the optimiser's memory. `kept` gets a copy after each sound epoch.
    """
    run = runs[0]
    weights, memory = state[: len(gradient)], state[len(gradient) :]
    count, batch = run.training_rows, run.batch
    while run.epoch <= until and budget > 0:
        start = run.position
        if start == 0:
            shuffle(order, count, run.seed, run.epoch)
        rate = run.rate * scheduled(run.epoch, run.decay_epochs)
        learning = run.epoch > 0 and start < count
        if learning and len(memory) == 0:
            learn_samples(run, layers, weights, work, x, y, order, min(count, start + budget), rate)
        else:
            batch_start = start - start % batch
            end = min(batch_start + batch, count) if learning else count if start < count else len(x)
            rows, total = min(run.block, end - start), 0.0
            for row in range(rows):
                set_inputs(layers, work, row, x, order[start + row])
            forward(layers, weights, work, rows)
            for row in range(rows):
                total += measure(layers, work, row, run.loss, y, order[start + row])
            run.position += rows
            if start < count:
                run.training_loss += total
            else:
                run.held_loss += total
            if learning:
                backward(layers, weights, work, rows)
                add_gradient(layers, gradient, 1 / (end - batch_start), work, rows)
                if run.position == end:
                    step = (run.epoch - 1) * ((count - 1) // batch + 1) + start // batch + 1
                    update(run, weights, memory, gradient, rate, step)
        budget -= run.position - start
        if run.position == len(x):
            if not end_epoch(run, weights, losses, len(x) - count):
                return False
            for i in range(len(state)):
                kept[i] = state[i]
    return True
