import numpy as np
import pytest

import bpfit
from bpfit.core.data import Data
from bpfit.core.outliers.screening import screened
from bpfit.core.settings import Settings

SPOILERS = {"slipped decimal": lambda y: 10 * y, "mark": lambda y: -999, "dropout": lambda y: 0}


def curve(x):
    return 20 + 5 * np.sin(6 * x)


def readings(rows, seed=0):
    x = np.linspace(0, 1, rows)
    return x, curve(x) + np.random.default_rng(seed).normal(0, 0.1, rows)


@pytest.mark.parametrize("kind", SPOILERS)
@pytest.mark.parametrize(("rows", "spoilt"), [(15, [6]), (40, [0, 11, 12, 30]), (200, [50, 120, 199])])
def test_spoilt_rows_are_named_and_do_not_move_the_curve(kind, rows, spoilt):
    x, y = readings(rows)
    y[spoilt] = SPOILERS[kind](y[spoilt])
    with pytest.warns(UserWarning, match=f'row {spoilt[0] + 1} .*outliers="keep"'):
        model = bpfit.fit(x, y)
    assert model.outliers.tolist() == spoilt
    assert np.sqrt(np.mean((model.predict(x) - curve(x)) ** 2)) < 0.12
    assert model.scores()[0].count == rows - len(spoilt)
    with pytest.warns(UserWarning, match="Left out"):
        assert np.array_equal(bpfit.train(x, y, **dict(model.settings)).weights, model.weights)


@pytest.mark.parametrize("jolt", [-4, 4])
def test_a_jolt_is_found_wherever_it_is(jolt):
    x = np.linspace(0, 1, 60)
    y = 20 + 5 * np.sin(9 * x) + np.random.default_rng(0).normal(0, 0.02, 60)
    for row in range(1, 59):  # at the very ends it may be where the curve is going
        data = Data.of(x, y + jolt * (np.arange(60) == row))
        assert screened(data, Settings.of(outliers="drop"))[1].tolist() == [row]


def test_keep_takes_them_back():
    x, y = readings(60)
    y[20] = 40
    model = bpfit.fit(x, y, outliers="keep")
    assert not len(model.outliers) and model.scores()[0].count == 60
    with pytest.raises(ValueError, match="keep / drop"):
        bpfit.fit(x, y, outliers="ignore")


def test_with_several_inputs_too():
    random = np.random.default_rng(0)
    x = random.random((300, 3))
    y = curve(x[:, 0] / 2) + 3 * x[:, 1] * x[:, 2] + random.normal(0, 0.1, 300)
    y[[7, 99, 200]] *= [10, 0, -1]
    with pytest.warns(UserWarning, match="3 outliers"):
        assert bpfit.fit(x, y).outliers.tolist() == [7, 99, 200]


def test_clean_rows_are_seldom_flagged():
    tables = [Data.of(*readings(rows, seed)) for rows in (12, 30, 100, 1000) for seed in range(5)]
    flagged = sum(len(screened(data, Settings.of(outliers="drop"))[1]) for data in tables)
    assert flagged <= sum(map(len, tables)) / 1000


def test_a_narrow_peak_that_several_rows_support_is_signal():
    x, y = readings(300)
    peak = 10 * np.exp(-(((x - 0.5) / 0.006) ** 2))
    model = bpfit.fit(x, y + peak)
    assert not len(model.outliers) and model.predict(0.5) == pytest.approx(curve(0.5) + 10, abs=0.6)


@pytest.mark.parametrize("spoilt", [[9], [9, 10], [4, 21]])
def test_values_whose_squares_would_overflow_beside_the_rest_are_outliers(spoilt):
    x = np.linspace(0, 3, 30)
    y = 1e-200 * np.sin(x)
    y[spoilt] = [1e-3, 1][: len(spoilt)]
    with pytest.warns(UserWarning, match="outlier"):
        assert bpfit.train(x, y, outliers="drop", epochs=1).outliers.tolist() == spoilt
