"""However the rows are spaced, and however many there are, the fit is about as good."""

import numpy as np
import pytest

import bpfit
from bpfit.core.best_fit.search import best_fit
from bpfit.core.data import Data
from bpfit.core.training.growth.neurons import SteepnessLimit

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
SEEDS = pytest.mark.parametrize("seed", range(3))
FINE = np.linspace(0, 1, 801)


def resonance(t):
    return 1 / np.hypot(1 - 4 * t * t, 0.5 * t)


def error(model, curve, x=FINE):
    return np.sqrt(np.mean((model.predict(x) - curve(x)) ** 2))


@SEEDS
def test_a_load_cell_whose_reading_is_x_gives_a_line(seed):
    load = np.tile(np.arange(0, 101, 20.0), 10)
    model = bpfit.fit(load / 5 + np.random.default_rng(seed).normal(0, 0.002, 60), load)
    assert model.predict([2, 10, 18]) == pytest.approx([10, 50, 90], abs=0.02)
    assert model.settings.output_activation == "identity" and not model.settings.log_x
    assert "not needed" in model.baselines().conclusion()


@SEEDS
def test_a_cycle_that_is_read_in_bursts_is_not_aliased(seed):
    x = (2 * np.arange(24)[:, None] + np.arange(5) / 3600).ravel()
    model = bpfit.fit(x, 5 * np.sin(x * np.pi / 12) + np.random.default_rng(seed).normal(0, 0.2, 120), 1)
    assert error(model, lambda at: 5 * np.sin(at * np.pi / 12), 46 * FINE) < 0.3


@SEEDS
def test_set_points_that_differ_in_the_last_bit_fit_as_if_rounded(seed):
    x = np.append(np.linspace(0, 1, 6), 1 - np.linspace(0, 1, 6))
    y = np.sin(3 * x) + np.random.default_rng(seed).normal(0, 0.005, 12)
    choice, rounded = (best_fit(Data.of(each, y), 0.06) for each in (x, x.round(9)))
    assert choice.met and choice.between_rows == pytest.approx(rounded.between_rows, rel=0.05)
    assert np.abs(choice.fit.predict(FINE) - np.sin(3 * FINE)).max() < 0.06


@SEEDS
def test_exact_readings_within_set_points_show_the_slope(seed):
    x = np.tile(np.linspace(0, 1, 7), 4) + np.random.default_rng(seed).normal(0, 0.004, 28)
    assert error(bpfit.fit(x, np.sin(13 * x)), lambda at: np.sin(13 * at)) < 0.01
    assert error(bpfit.train(x, np.sin(13 * x), optimizer="lm", teacher=True), lambda at: np.sin(13 * at)) < 0.02


def test_a_knee_has_no_shelf():
    x = np.linspace(0, 1, 14)
    assert np.abs(bpfit.fit(x, np.arctan(5 * x - 1)).predict(FINE) - np.arctan(5 * FINE - 1)).max() < 0.002


@pytest.mark.parametrize("activation", ["sigmoid", "gaussian", "sin"])
def test_no_grown_neuron_turns_faster_than_the_gaps_can_show(activation):
    x = np.arange(30.0)
    y = (-1.0) ** x * (activation == "sin") + (x == 12) + (x > 20)
    model = bpfit.train(x, y, hidden=4, init="grow", optimizer="lm", activation=activation)
    steepest = SteepnessLimit(x, activation).hold(np.array([[99.0], [15]]))[0, 0]
    most = steepest if activation == "sin" else np.exp(steepest)
    assert np.abs(model.unscaled_matrices()[0][0]).max() <= 1.000001 * most <= 10.001


def test_a_teacher_does_not_swing_between_erratic_rows():
    x = np.arange(32.0)
    y = np.append(0.3 * np.exp(x[:24] / 18), [1.03, 1.1, 1.21, 1.27, 1.4, 1.53, 1.5, 1.5])
    curve = bpfit.train(x, y, optimizer="lm", teacher=True, init="grow", hidden=16).predict(np.linspace(23, 31, 400))
    assert curve.min() > 0.98 and curve.max() < 1.58


@pytest.mark.parametrize("rows", [39, 40, 41, 42])
def test_a_resonance_keeps_its_peak(rows):
    x = np.linspace(0, 1, rows)
    model = bpfit.fit(x, 1 / np.hypot(1 - 4 * x * x, 0.1 * x) + np.random.default_rng(0).normal(0, 0.01, rows))
    assert not len(model.outliers) and model.predict(0.5) == pytest.approx(20, rel=0.2)


@pytest.mark.parametrize(
    ("curve", "noise", "sizes"),
    [(lambda t: np.sin(5 * t), 0.02, range(6, 201)), (lambda t: np.minimum(t, 0.4), 0.002, range(6, 61))],
    ids=["sine", "corner"],
)
def test_one_more_row_is_no_cliff(curve, noise, sizes):
    x = np.append([0, 1], np.arange(1, 199) * 0.6180339887 % 1)  # each row falls into one of the widest gaps
    y = curve(x) + np.random.default_rng(1).normal(0, noise, 200)
    models = [bpfit.fit(x[:rows], y[:rows]) for rows in sizes]
    errors = np.array([error(model, curve) for model in models])
    assert not any(len(model.outliers) for model in models)
    assert (errors[1:] < 2 * np.maximum(errors[:-1], noise / 3)).all()


@pytest.mark.parametrize("seed", range(24))
def test_jittering_x_is_no_cliff(seed):
    random = np.random.default_rng(seed)
    curve, places, repeats = (
        [resonance, np.exp, lambda t: np.sin(7 * t)][seed % 3],
        random.integers(10, 80),
        1 + seed % 4,
    )
    x = np.tile(np.linspace(0, 1, places), repeats)
    y = curve(x) + random.normal(0, 0.02, len(x))
    y[places // 3] *= 10 if seed % 2 else 1
    exact, jittered = (bpfit.fit(x + share * random.uniform(0.1, 1, len(x)) / places, y) for share in (0, 1e-3))
    assert jittered.outliers.tolist() == exact.outliers.tolist()
    assert error(jittered, curve, FINE[1:]) == pytest.approx(error(exact, curve, FINE[1:]), rel=0.5)


def test_a_grown_network_does_not_swing_within_a_gap():
    random = np.random.default_rng(4)
    x = np.sort(random.random(60))
    curve = bpfit.fit(x, 3 * x % 1 + random.normal(0, 0.01, 60)).predict(np.linspace(x[0], x[-1], 2000))
    assert curve.min() > -0.3 and curve.max() < 1.3


@pytest.mark.parametrize(
    ("curve", "rows", "noise", "seed"),
    [(lambda t: np.clip(2 * t - 0.4, 0, 1), 20, 0, 0), (lambda t: t**4 / (0.3**4 + t**4), 300, 0.003, 109)],
)
def test_a_rising_curve_loses_little_by_being_held_to_rising(curve, rows, noise, seed):
    random = np.random.default_rng(seed)
    x = np.append(random.random(rows - 2), [0, 1])
    y = curve(x) + noise * random.normal(size=rows)
    assert error(bpfit.fit(x, y, monotonic="increasing"), curve) < 2 * error(bpfit.fit(x, y), curve)
