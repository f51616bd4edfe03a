import numpy as np
import pytest

import bpfit
import reference
from bpfit.core.network import Network
from bpfit.core.recipe import Recipe
from bpfit.core.training.curvature import Curvature
from bpfit.core.training.equations import completed

SINE = Recipe().data()


@pytest.mark.parametrize("widths", [(1, 1), (1, 10, 1), (2, 4, 3, 2), (3, 9, 1, 8, 1), (1, 50, 1), (2, 26, 21, 2)])
def test_the_linear_algebra_agrees_with_numpy(widths):
    random = np.random.default_rng(0)
    network = Network(widths, ("tanh",) * (len(widths) - 2))
    weights, x, y = (random.normal(size=shape) for shape in (network.size, (150, widths[0]), (150, widths[-1])))
    j = reference.jacobian(network, weights, x)
    errors = (y - reference.predict(network, weights, x)).ravel()
    curvature, identity = Curvature(network), np.eye(network.size)
    completed(curvature.measure(weights, x, y))
    step, _fall = completed(curvature.solve(0.3, 2.0))
    assert step == pytest.approx(np.linalg.solve(j.T @ j + 2.3 * identity, j.T @ errors - 0.3 * weights), abs=1e-6)
    hat = np.diag(j @ np.linalg.solve(j.T @ j + 0.3 * identity, j.T))
    assert completed(curvature.determined(0.3)).sum() == pytest.approx(hat.sum(), abs=1e-6)


def test_without_a_hidden_layer_it_is_least_squares():
    x, y = np.random.default_rng(0).normal(size=(2, 50))
    model = bpfit.train(x, y, hidden=(), optimizer="lm", weight_decay=0)
    assert model.ending == "converged"
    assert model.predict(x) == pytest.approx(np.polyval(np.polyfit(x, y, 1), x), abs=1e-8)


@pytest.mark.parametrize("seed", range(4))
def test_the_sine_falls_below_1e_9(seed):
    model = bpfit.train(SINE.x, SINE.y, optimizer="lm", weight_decay=0, epochs=520, seed=seed)
    assert model.scores()[0].rmse ** 2 < 1e-9
    assert (np.diff(model.losses[:, 0]) < 0).all()


def test_bayesian_decay_keeps_a_wide_network_from_fitting_noise():
    x = np.linspace(-3, 3, 30)
    y, grid = np.sin(x) + np.random.default_rng(0).normal(0, 0.2, 30), np.linspace(-3, 3, 200)
    free, held = (bpfit.train(x, y, hidden=40, optimizer="lm", weight_decay=decay) for decay in (0, "auto"))
    assert np.std(held.predict(grid) - np.sin(grid)) < np.std(free.predict(grid) - np.sin(grid))
    assert held.scores()[0].rmse == pytest.approx(np.std(y - np.sin(x)), rel=0.25)


@pytest.mark.parametrize("loss", ["absolute", "huber", "log_cosh", "abs(y_hat - y)^1.5"])
def test_any_loss_is_brought_to_its_own_minimum(loss):
    x, y = np.random.default_rng(0).standard_t(2, size=(2, 60, 1))
    model = bpfit.train(x, y, hidden=(), optimizer="lm", loss=loss, weight_decay=0, scaling="none")
    grid = model.weights + np.random.default_rng(1).normal(0, 0.1, (500, 2))
    lowest = min(reference.mean_loss(model.network, weights, x, y, loss) for weights in grid)
    assert model.losses[-1, 0] == pytest.approx(reference.mean_loss(model.network, model.weights, x, y, loss))
    assert model.losses[-1, 0] < lowest * 1.001


def test_with_a_robust_loss_wild_points_pull_less():
    y = SINE.y + 3 * (np.arange(900) % 20 == 7)
    squared, robust = (bpfit.train(SINE.x, y, optimizer="lm", loss=loss) for loss in ("squared", "absolute"))
    assert np.abs(robust.predict(SINE.x) - SINE.y).mean() < 0.1 * np.abs(squared.predict(SINE.x) - SINE.y).mean()
