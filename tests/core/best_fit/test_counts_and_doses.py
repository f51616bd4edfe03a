"""Data of the laboratory: events, counts, and series over decades."""

import numpy as np
import pytest

from bpfit.core.best_fit.search import best_fit
from bpfit.core.data import Data

X = np.linspace(0, 10, 200)
SEEDS = pytest.mark.parametrize("seed", range(4))


def fitted(x, y):
    fit = best_fit(Data.of(x, y)).fit
    assert not len(fit.outliers)
    return fit


@SEEDS
@pytest.mark.parametrize("chance", [0.02 + 0.01 * X, 1 / (1 + np.exp(7.5 - 1.5 * X))], ids=["rare", "logistic"])
def test_events_give_their_chance(chance, seed):
    happened = np.random.default_rng(seed).random(200) < chance
    assert np.std(fitted(X, 1.0 * happened).predict(X) - chance) < 0.08


def test_a_square_wave_is_not_taken_for_events():
    y = np.floor(X) % 2
    assert fitted(X, y).predict(X) == pytest.approx(y, abs=0.02)


def test_low_counts_keep_their_cycles():
    x = np.linspace(0, 1, 2000)
    mean = 2 + 1.5 * np.sin(190 * x)
    assert np.std(fitted(x, np.random.default_rng(0).poisson(mean)).predict(x) - mean) < 0.2


@SEEDS
def test_peaks_of_counts_keep_their_height(seed):
    truth = 50 + 3000 * np.exp(-(((X - 2) / 0.15) ** 2)) + 1500 * np.exp(-(((X - 7) / 0.2) ** 2))
    fit = fitted(X, np.random.default_rng(seed).poisson(truth))
    assert fit.predict(2) == pytest.approx(3050, rel=0.05)


@SEEDS
def test_noise_that_is_clipped_at_zero_has_no_outliers(seed):
    peak = 100 * np.exp(-(((X - 3) / 0.15) ** 2))
    fit = fitted(X, np.maximum(peak + np.random.default_rng(seed).normal(0, 0.1, 200), 0))
    assert fit.predict(3) == pytest.approx(100, rel=0.01)


@SEEDS
def test_scatter_in_proportion_to_y_has_no_outliers(seed):
    x = np.repeat(np.arange(0, 11, 2), 3)
    fit = fitted(x, 10 ** (7 - 0.6 * x) * np.random.default_rng(seed).lognormal(0, 0.3, 18))
    assert fit.predict(5) == pytest.approx(1e4, rel=0.3)


@SEEDS
def test_a_series_of_doses_may_have_a_control(seed):
    def response(dose):
        return 100 / (1 + dose / 1e-6)

    x, fine = np.repeat([0, *np.geomspace(1e-9, 1e-3, 10)], 3), np.geomspace(1e-9, 1e-3, 200)
    fit = fitted(x, response(x) + np.random.default_rng(seed).normal(0, 2, 33))
    assert fit.predict(fine) == pytest.approx(response(fine), abs=6)


def test_one_decade_of_an_input_is_enough_for_a_log_axis():
    x = np.array([(kelvin, bar) for kelvin in np.linspace(250, 400, 6) for bar in (1, 2, 5, 10, 20)])
    fit = fitted(x, x[:, 0] / x[:, 1] * np.random.default_rng(0).normal(1, 0.005, 30))
    assert fit.predict([[325, 15]]) == pytest.approx([325 / 15], rel=0.02)


@pytest.mark.parametrize("seed", range(12))
def test_pass_or_fail_at_random_x_gets_no_steps(seed):
    x, fine = np.random.default_rng(seed + 1).uniform(0, 10, 100), np.linspace(0.5, 9.5, 500)
    passed = np.random.default_rng(seed).random(100) < 1 / (1 + np.exp(7.5 - 1.5 * x))
    assert np.abs(fitted(x, 1.0 * passed).predict(fine) - 1 / (1 + np.exp(7.5 - 1.5 * fine))).max() < 0.4


@SEEDS
def test_readings_in_whole_steps_get_no_swings_between_the_rows(seed):
    noise = np.random.default_rng(seed).normal(0, 0.05, 200)
    curve = fitted(X, np.round(20 + 1.2 * np.sin(0.6 * X) + noise)).predict(np.linspace(0, 10, 5000))
    assert curve.min() > 18.85 and curve.max() < 21.15


@pytest.mark.parametrize("seed", range(6))
def test_a_flicker_is_neither_an_outlier_nor_a_peak(seed):
    y = np.round(20.3 + np.random.default_rng(seed).normal(0, 0.12, 100))
    assert fitted(X[::2], y).predict(np.linspace(0, 9.9, 2000)).max() < 20.5


@SEEDS
def test_a_product_of_powers_is_found_on_an_even_grid(seed):
    x = np.stack(np.meshgrid(np.linspace(250, 400, 4), [1, 4, 7, 10], [1, 2, 3]), -1).reshape(-1, 3)
    fit = fitted(x, x[:, 0] * x[:, 2] / x[:, 1] * np.random.default_rng(seed).normal(1, 0.005, 48))
    assert fit.predict([400, 2, 3]) == pytest.approx(600, rel=0.02)
