"""Functions written apart from the formula language, and the optimisers in plain numpy on top of backprop.py."""

import numpy as np

from bpfit.core import backprop
from bpfit.core.network import flattened


def sigmoid(z):
    return 1 / (1 + np.exp(-z))


ACTIVATIONS = {
    "sigmoid": (sigmoid, lambda z: np.exp(-z) / (1 + np.exp(-z)) ** 2),
    "tanh": (np.tanh, lambda z: 1 / np.cosh(z) ** 2),
    "relu": (lambda z: np.where(z > 0, z, 0), lambda z: np.where(z > 0, 1.0, 0)),
    "leaky_relu": (lambda z: np.where(z > 0, z, 0.01 * z), lambda z: np.where(z > 0, 1, 0.01)),
    "softplus": (lambda z: np.logaddexp(0, z), sigmoid),
    "silu": (lambda z: z * sigmoid(z), lambda z: sigmoid(z) * (1 + z * sigmoid(-z))),
    "sin": (np.sin, np.cos),
    "gaussian": (lambda z: np.exp(-z * z), lambda z: -2 * z * np.exp(-z * z)),
    "identity": (lambda z: z, np.ones_like),
    "z*sigmoid(2z)": (lambda z: z * sigmoid(2 * z), lambda z: sigmoid(2 * z) * (1 + 2 * z * sigmoid(-2 * z))),
}

LOSSES = {
    "squared": (lambda e: e * e / 2, lambda e: e),
    "absolute": (np.abs, np.sign),
    "huber": (lambda e: np.where(abs(e) < 1, e * e / 2, abs(e) - 0.5), lambda e: np.clip(e, -1, 1)),
    "log_cosh": (lambda e: np.log(np.cosh(e)), np.tanh),
    "abs(y_hat - y)^1.5": (lambda e: abs(e) ** 1.5, lambda e: 1.5 * np.sign(e) * abs(e) ** 0.5),
}


def predict(network, weights, x):
    for layer in network.layers(weights):
        x = ACTIVATIONS[layer.activation][0](x @ layer.weights - layer.thresholds)
    return x


def mean_loss(network, weights, x, y, loss="squared"):
    return LOSSES[loss][0](predict(network, weights, x) - y).sum() / len(x)


def gradient(network, weights, x, y, loss="squared"):
    return flattened(backprop.update(network.layers(weights), x, y, 0, loss).gradients)


def order(count, seed, epoch):
    """The documented shuffle, in Python's own integers."""
    mask, gamma = 2**64 - 1, 0x9E3779B97F4A7C15
    state, rows = seed + (epoch << 32) * gamma, []
    for row in range(count):
        state += gamma
        z = state & mask
        z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9 & mask
        z = (z ^ z >> 27) * 0x94D049BB133111EB & mask
        other = (z >> 32) * (row + 1) >> 32
        rows.append(row)
        rows[row], rows[other] = rows[other], row
    return rows


def train(network, weights, x, y, settings):
    mean, square, step = 0, 0, 0
    for epoch in range(1, settings.epochs + 1):
        remaining = (settings.epochs - epoch + 1) / settings.epochs
        rate = settings.learning_rate * (min(1, 2 * remaining) if settings.schedule == "decay" else 1)
        rows = order(len(x), settings.seed, epoch)
        for start in range(0, len(x), settings.batch_size):
            batch, step = rows[start : start + settings.batch_size], step + 1
            g = gradient(network, weights, x[batch], y[batch], settings.loss) + settings.weight_decay * weights
            if settings.optimizer == "adam":
                mean, square = 0.9 * mean + 0.1 * g, 0.999 * square + 0.001 * g * g
                weights = weights - rate * mean / (1 - 0.9**step) / (np.sqrt(square / (1 - 0.999**step)) + 1e-8)
            else:
                mean = settings.momentum * mean + g
                weights = weights - rate * mean
    return weights


def jacobian(network, weights, x, h=1e-6):
    def outputs(nudge):
        return predict(network, weights + nudge, x).ravel()

    return np.column_stack([(outputs(nudge) - outputs(-nudge)) / (2 * h) for nudge in h * np.eye(len(weights))])
