import threading

import numpy as np
import pytest

import bpfit
from bpfit.core.best_fit.search import best_fit
from bpfit.core.data import Data
from bpfit.core.errors import Cancelled
from bpfit.core.recipe import Recipe
from bpfit.core.training import parallel


def noisy(curve, x, noise, seed=0):
    return x, curve(x) + np.random.default_rng(seed).normal(0, noise, len(x))


@pytest.mark.parametrize(
    "curve",
    [lambda x: np.exp(-50 * (x - 3) ** 2), lambda x: np.tanh(20 * (x - 2)), lambda x: np.sin(x * x), lambda x: x / 3],
    ids=["peak", "step", "chirp", "line"],
)
@pytest.mark.parametrize("rows", [300, 5000])
def test_it_finds_the_curve_under_the_noise_and_knows_its_error(curve, rows):
    x, y = noisy(curve, np.linspace(0, 6, rows), 0.05)
    model = bpfit.fit(x, y)
    assert np.std(model.predict(x) - curve(x)) < 0.025
    assert model.choice.unseen_rmse[0] == pytest.approx(0.05, rel=0.2)
    assert np.array_equal(bpfit.train(x, y, **dict(model.settings)).weights, model.weights)


def test_the_choice_does_not_depend_on_the_number_of_cores(monkeypatch):
    points, chosen = noisy(np.sin, np.linspace(0, 9, 80), 0.1), []
    for count in (1, 5):
        monkeypatch.setattr(parallel, "cores", lambda count=count: count)
        chosen.append(bpfit.fit(*points).settings)
    assert chosen[0] == chosen[1]


def test_log_axes_are_chosen_only_where_they_help():
    x = np.geomspace(1, 1e4, 60)
    power_law = bpfit.fit(x, x**1.5 * np.random.default_rng(0).normal(1, 0.02, 60)).settings
    assert power_law.log_x and power_law.log_y
    assert not bpfit.fit(*noisy(lambda x: x + 2, np.linspace(1, 500, 60), 1)).settings.log_y


def test_a_tolerance_holds_on_the_rows_and_between_them():
    x, fine = np.linspace(0, 5, 40), np.linspace(0, 5, 999)
    loose, tight = (bpfit.fit(x, np.sin(2 * x) + x / 3, tolerance) for tolerance in (0.05, 1e-4))
    assert loose.network.size < tight.network.size
    assert np.abs(loose.predict(fine) - np.sin(2 * fine) - fine / 3).max() <= 0.05
    assert np.abs(tight.predict(fine) - np.sin(2 * fine) - fine / 3).max() <= 1e-4
    assert np.abs(bpfit.fit(x, np.exp(x) + 1, "0.5%").predict(fine) / (np.exp(fine) + 1) - 1).max() <= 0.005


@pytest.mark.parametrize(("tolerance", "cause"), [(0.01, "No network"), (-1, "above 0"), ("1%", "reaches 0")])
def test_a_tolerance_that_cannot_be_met_says_so(tolerance, cause):
    with pytest.raises(ValueError, match=cause):
        bpfit.fit(*noisy(np.sin, np.repeat(np.linspace(0, 6, 10), 2), 0.2), tolerance)


@pytest.mark.parametrize(
    ("x", "y", "fitted"),
    [([0, 1], [3, 5], [3, 5]), ([1, 1, 2, 2], [0, 0.2, 5, 5.2], [0.1, 0.1, 5.1, 5.1]), ([1, 2, 3], [7] * 3, [7] * 3)],
)
def test_tiny_data_gets_a_fit(x, y, fitted):
    assert bpfit.fit(x, y).predict(x) == pytest.approx(fitted, abs=0.02)
    assert bpfit.train(x, y).predict(x) == pytest.approx(fitted, abs=0.02)


def test_with_too_few_rows_validation_is_off():
    with pytest.warns(UserWarning, match="Validation is off"):
        model = bpfit.train(range(5), [0, 1, 4, 9, 16], holdout=0.2)
    assert [score.count for score in model.scores()] == [5]


def test_several_inputs_and_outputs():
    x = np.random.default_rng(0).uniform(-1, 1, (300, 2))
    y = np.column_stack([x.prod(axis=1), 100 * np.sin(2 * x[:, 0])])
    assert (np.abs(bpfit.fit(x[:200], y[:200]).predict(x) - y).mean(axis=0) < [0.002, 0.2]).all()


def test_cancelling_stops_every_thread():
    def cancel(_share):
        raise Cancelled

    before = threading.active_count()
    with pytest.raises(Cancelled):
        best_fit(Data.of(*noisy(np.sin, np.linspace(0, 60, 900), 0.1)), progress=cancel)
    assert threading.active_count() == before


def test_a_few_noisy_points_get_a_line_and_an_honest_estimate():
    model = bpfit.fit([1, 2, 3, 4, 5], [2.1, 3.9, 6.2, 7.8, 10.1])
    assert model.settings.hidden == () and 0.1 < model.choice.unseen_rmse[0] < 0.4


def test_big_data_loses_nothing_to_its_stand_in():
    x = np.linspace(0, 1, 6000)
    assert np.abs(bpfit.fit(x, np.sqrt(x), 0.01).predict(x) - np.sqrt(x)).max() <= 0.01
    grid = np.array([(a, b) for a in x[::3] for b in (0, 1, 2)])
    assert bpfit.fit(grid, grid[:, 0] + grid[:, 1] ** 2).scores()[0].r2 > 0.9999


def test_one_easy_output_does_not_end_the_search_for_another():
    x = np.random.default_rng(0).random((400, 3))
    model = bpfit.fit(x, np.column_stack([np.sin(3 * x[:, 0]) + x[:, 1], x[:, 0] * x[:, 2]]))
    assert min(score.r2 for score in model.scores()) > 0.999


def test_many_outputs_are_not_squeezed_through_a_narrow_layer():
    random = np.random.default_rng(0)
    x = random.random((300, 4))
    y = np.sin(x @ random.normal(size=(4, 12)))
    assert np.std(bpfit.fit(x[:250], y[:250]).predict(x[250:]) - y[250:]) < 0.04


def test_a_log_is_taken_of_the_inputs_that_gain_by_it():
    random = np.random.default_rng(0)
    x = np.column_stack([random.uniform(-1, 1, 200), 10 ** random.uniform(-2, 3, 200), random.random(200)])
    model = bpfit.fit(x, x[:, 0] + np.sin(np.log10(x[:, 1])) + random.normal(0, 0.02, 200))
    assert model.settings.log_x == ("x2",) and model.choice.unseen_rmse[0] < 0.03


@pytest.mark.parametrize(
    "curve",
    [
        lambda x: (x > 0.3) - 0.5 * (x > 0.7) + x,
        lambda x: 1 / (1 + ((x - 0.4) / 0.004) ** 2) + np.exp(-x),
        lambda x: 30 * x * x + np.sin(2 * np.pi * 68 * x),
    ],
    ids=["steps", "narrow peak", "cycles on a trend"],
)
def test_local_detail_is_followed_without_ringing(curve):
    x, y = noisy(curve, np.linspace(0, 1, 900), 0.05)
    error = bpfit.fit(x, y).predict(x) - curve(x)
    assert np.std(error) < 0.015 and np.abs(error).max() < 0.1


@pytest.mark.parametrize("seed", range(4))
def test_a_steep_stretch_of_a_few_rows_does_not_swing(seed):
    x, y = noisy(lambda x: np.minimum(500 * x, 250 + 3 * x), np.linspace(0, 12, 100), 1, seed)
    assert np.diff(bpfit.fit(x, y).predict(np.linspace(x[1], x[3], 20))).min() > 0


@pytest.mark.filterwarnings("ignore")
def test_a_narrow_peak_on_a_level_surface_is_not_taken_for_noise():
    data = Recipe.of(formula="sinc(x1)*sinc(x2)", start=-10, stop=10, include_end=True, samples=225).data()
    assert bpfit.fit(data.x, data.y).scores()[0].rmse < 0.005
