import numpy as np
import pytest

import bpfit
from bpfit.core.set_points import bins, levels, numbered

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
SEEDS = pytest.mark.parametrize("seed", range(5))


def count(x, y):
    return levels(np.asarray(x, float), np.asarray(y, float)).max() + 1


@SEEDS
@pytest.mark.parametrize("jitter", [0, 1e-16, 1e-6, 0.02])
def test_readings_that_are_close_in_x_are_one_set_point(jitter, seed):
    random, wanted = np.random.default_rng(seed), np.tile(np.arange(8), 4)
    x = wanted + random.normal(0, jitter, 32)
    assert levels(x, np.sin(wanted) + random.normal(0, 0.2, 32)).tolist() == wanted.tolist()


@SEEDS
def test_equal_y_names_set_points_whose_x_scatters_widely(seed):
    y = np.repeat(np.arange(5.0), 6)
    assert count(y + np.random.default_rng(seed).uniform(-0.22, 0.22, 30), y) == 5


def test_one_pair_that_differs_in_the_last_bit_is_one_set_point():
    assert count([0, 0.1 + 0.2, 0.3, 0.6, 0.9], range(5)) == 4


def test_times_that_differ_in_their_last_bits_only_are_still_apart():
    assert count(1.7e9 + 1e-6 * np.arange(50), range(50)) == 50


@SEEDS
def test_rows_that_are_close_by_chance_stay_apart(seed):
    x = np.random.default_rng(seed).random(60)
    assert count(x, x) == 60


def test_the_low_end_of_a_geometric_series_stays_apart():
    x = np.repeat(100.0 ** np.arange(6), 3)
    assert count(x, np.log(x)) == 6


def test_windows_in_which_y_follows_x_stay_apart():
    x = (10 * np.arange(4)[:, None] + np.linspace(0, 1, 20)).ravel()
    assert count(x, np.sin(6 * x)) == 80


def test_the_steps_of_a_staircase_are_no_set_points():
    assert count(np.arange(40), np.arange(40) // 4) == 40


def test_with_several_inputs_every_input_must_agree():
    grid = np.tile([(a, b) for a in range(3) for b in range(4)], (2, 1))
    x = grid + np.random.default_rng(0).normal(0, 1e-3, grid.shape)
    assert numbered(x, np.zeros((24, 1))).tolist() == 2 * list(range(12))


def test_bins_are_as_many_as_allowed_and_span_no_jump():
    x = np.linspace(0, 1, 500)
    found = bins(x, 1.0 * (x > 0.4)[:, None], 40)
    assert found.max() == 39 and found[x <= 0.4].max() < found[x > 0.4].min()


@pytest.mark.parametrize("keywords", [{"holdout": 0.3}, {"test": 0.3}])
def test_rows_are_set_aside_by_whole_set_points(keywords):
    places = np.tile(np.arange(10), 4)
    model = bpfit.train(places + np.random.default_rng(0).normal(0, 1e-4, 40), places**2, epochs=1, **keywords)
    trained = set(places[model.rows.training])
    assert len(trained) == 7 and len(model.rows.training) == 28 and {0, 9} <= trained


def test_baselines_hold_out_whole_set_points():
    places = np.tile(np.arange(12), 5)
    x = places + np.random.default_rng(0).normal(0, 1e-4, 60)
    results = bpfit.train(x, (-1.0) ** places, epochs=1).baselines().results
    assert results[-1].method == "interpolation" and results[-1].rmse[0] == pytest.approx(2, abs=0.01)
