import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import bpfit
from bpfit.core.fit import Fit

X = np.linspace(1, 9, 40)


@pytest.mark.parametrize("settings", [{}, {"log_x": True, "log_y": True}, {"output_activation": "sigmoid"}], ids=str)
def test_slopes_agree_with_differences(settings):
    model, x = bpfit.train(X, 2 + np.sin(X), hidden=(5, 4), epochs=30, **settings), X[1:-1]
    assert model.slope(x) == pytest.approx((model.predict(x + 1e-6) - model.predict(x - 1e-6)) / 2e-6, abs=1e-7)
    assert np.shape(model.slope(3)) == ()


def test_slopes_of_several_inputs_and_outputs():
    x = np.random.default_rng(0).uniform(1, 2, (50, 3))
    model, at = bpfit.train(x, x[:, :2] * x[:, 1:], log_x=[1], epochs=20), np.full(3, 1.5)
    differences = [(model.predict(at + step) - model.predict(at - step)) / 2e-6 for step in 1e-6 * np.eye(3)]
    assert model.slope(at) == pytest.approx(np.transpose(differences), abs=1e-7)
    assert model.slope(x).shape == (50, 2, 3)
    with pytest.raises(ValueError, match="one input and one output"):
        model.solve(1)


@pytest.mark.parametrize("optimizer", ["sgd", "adam", "lm"])
@pytest.mark.parametrize("sign", [1, -1])
def test_solve_undoes_predict(optimizer, sign):
    for seed in range(4):
        y = sign * (X + np.sin(X)) + np.random.default_rng(seed).normal(0, 0.3, 40)
        direction = "increasing" if sign > 0 else "decreasing"
        model = bpfit.train(X, y, optimizer=optimizer, monotonic=direction, log_x=seed % 2, seed=seed)
        x = np.linspace(1, 9, 501)
        assert model.solve(model.predict(x)) == pytest.approx(x, abs=1e-5)  # where it is all but level


def test_solve_refuses_where_no_x_or_several_give_y():
    model = bpfit.train(X, (X - 3) ** 2, optimizer="lm")
    assert model.solve(25) == pytest.approx(8, abs=0.01)
    with pytest.raises(ValueError, match=r"Several x give y = 1: (1\.99|2).*, (3\.99|4)"):
        model.solve([25, 1])
    with pytest.raises(ValueError, match="No x in the data's range gives y = 40"):
        model.solve(40)
    lowest = model.predict(np.linspace(2.9, 3.1, 20_001)).min()
    with pytest.raises(ValueError, match="Several"):
        model.solve(lowest + 1e-9)
    with pytest.raises(ValueError, match="level"):
        bpfit.train(X, np.full(40, 2.5)).solve(2.5)


def test_solved_limits_are_where_the_band_crosses_y():
    x = np.linspace(0, 1, 80)
    model = bpfit.fit(x, -(x**8) - x / 9 + np.random.default_rng(0).normal(0, 0.01, 80), monotonic="decreasing")
    low, high = model.solve_interval(y := model.predict([0.5, 0.6, 0.9]))
    assert model.interval(low)[0] == pytest.approx(y, abs=1e-5) and model.interval(high)[1] == pytest.approx(
        y, abs=1e-5
    )


@pytest.mark.filterwarnings("ignore::bpfit.ExtrapolationWarning")
@pytest.mark.parametrize("settings", [{}, {"log_x": [0], "log_y": True}, {"output_activation": "tanh"}], ids=str)
@pytest.mark.parametrize(("inputs", "y_shape"), [(1, (70,)), (1, (70, 1)), (3, (70,)), (3, (70, 2))])
def test_the_short_way_predicts_exactly_as_the_long_one(inputs, y_shape, settings):
    random = np.random.default_rng(0)
    x = random.uniform(1, 9, (70, inputs))
    model = bpfit.train(x, random.uniform(2, 5, y_shape), epochs=2, **settings)
    one = x[0] if inputs > 1 else x[0, 0]
    for given in (x, x[::-2], x[:1], x[:0], one, one.tolist(), 2 * x, model.data.x, *[x[:, 0]] * (inputs == 1)):
        np.testing.assert_array_equal(model.predict(given), Fit.predict(model, given), strict=True)
    with pytest.raises(ValueError, match="NaN"):
        model.predict(one * np.nan)
    assert np.array_equal(pickle.loads(pickle.dumps(model)).predict(x), model.predict(x))


def test_threads_may_predict_at_once():
    model, x = bpfit.train(X, np.sin(X), hidden=60, epochs=1), np.linspace(1, 9, 50_000)
    with ThreadPoolExecutor(4) as pool:
        assert all(np.array_equal(each, Fit.predict(model, x)) for each in pool.map(model.predict, [x] * 12))


def test_inputs_outside_the_range_are_noted():
    model = bpfit.train(X, X, epochs=1, leave_out=[39], test=([20], [20]))
    with pytest.warns(bpfit.ExtrapolationWarning, match=r"x = 9 is outside the data's range, 1 to 8\.79.* 1 more"):
        model.predict([1, 9, 0.5])


@pytest.mark.parametrize("sign", [1, -1])
def test_on_a_line_the_solved_limits_are_fiellers_far_beyond_the_data_too(sign):
    x = np.arange(1.0, 7)
    y = sign * np.array([1.0, 3.2, 2.1, 4.9, 3.8, 6.0])
    model = bpfit.train(x, y, hidden=(), optimizer="lm", weight_decay=0)
    (slope, level), sxx, reading = np.polyfit(x, y, 1), 17.5, sign * 4.5
    ts2 = 2.7764451052**2 * np.sum((y - slope * x - level) ** 2) / 4  # Student's t for 4 degrees of freedom
    off = reading - y.mean()
    fieller = 3.5 + np.sort(np.roots([slope**2 - ts2 / sxx, -2 * slope * off, off**2 - ts2 * (1 + 1 / 6)]))
    assert model.solve_interval(reading) == pytest.approx(fieller, rel=1e-3) and fieller[1] > 12


def test_where_the_slope_is_in_doubt_the_solved_limits_are_infinite():
    model = bpfit.train(np.arange(6), [1, 3, 0, 4, 1, 3], hidden=(), optimizer="lm", weight_decay=0)
    assert model.solve_interval(2) == (-np.inf, np.inf)
