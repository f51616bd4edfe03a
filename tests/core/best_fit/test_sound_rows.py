"""Rows that stand out, and are data all the same; and blunders that are easy to overlook."""

import numpy as np
import pytest

import bpfit
from bpfit.core.outliers.screening import doubtful_rows, find
from bpfit.core.outliers.tail import end_of_the_tail

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
SEEDS = pytest.mark.parametrize("seed", range(4))
X = np.linspace(0, 1, 120)
ROW = np.arange(120)


def dropped(x, y):
    return np.flatnonzero(find(x.reshape(len(x), -1), y[:, None])[0]).tolist()


def noise(seed, size=120):
    return np.random.default_rng(seed).normal(0, 0.01, size)


SOUND = {
    "two neighbours that agree": 1 + np.isin(ROW, [50, 51]) * (2 + ROW % 2),
    "a ramp at the start": np.minimum(ROW, 3.0),
    "a steep end": X + 0.8 * (ROW == 119),
    "a row on a step": 1 + np.clip(ROW - 60, 0, 2) * 2.0,
    "a row just beyond a step": 1 + 3.0 * (ROW > 60) - 0.1 * (ROW == 60),
    "pulses at even intervals": 1 + (ROW % 17 == 5) * (2 + np.sin(ROW)),
    "pulses of one height": 1 + 3.0 * np.isin(ROW, [9, 22, 70, 101]),
    "a blip of under 2%": 1000 * X + 12.0 * (ROW == 40),
    "a fifth of the rows": 1 + (np.random.default_rng(9).random(120) < 0.22) * (3 + 2 * np.sin(ROW * ROW)),
}


@SEEDS
@pytest.mark.parametrize("kind", SOUND)
def test_these_are_data(kind, seed):
    assert dropped(X, SOUND[kind] + noise(seed)) == []


def test_a_pause_at_zero_is_no_dropout():
    assert dropped(X, (2 + noise(0)) * ((ROW < 50) | (ROW > 55))) == []


def test_readings_in_whole_steps_may_flicker():
    assert dropped(X, 5.0 + (ROW > 60) + (ROW == 20)) == []


def test_a_sparse_way_back_is_no_run_of_outliers():
    x = np.append(X, [0.9, 0.83, 0.6, 0.52, 0.45, 0.21])
    assert dropped(x, np.append(5 - 4 * X**4, np.ones(6)) + noise(0, 126)) == []


@SEEDS
@pytest.mark.parametrize("rows", [60, 400])
@pytest.mark.parametrize("inputs", [1, 3])
def test_the_tail_of_a_skewed_or_mostly_zero_y_is_data(inputs, rows, seed):
    random = np.random.default_rng(seed)
    x = random.random((rows, inputs))
    assert len(dropped(x, random.lognormal(0, 1, rows))) <= 1
    for share in (0.06, 0.3):
        assert len(dropped(x, ((random.random(rows) < share) * random.gamma(0.7, 9, rows)).round(1))) <= 1


def test_a_mostly_zero_y_gets_an_honest_estimate():
    random = np.random.default_rng(0)
    x = random.random((300, 3))
    y = (random.random(300) < 0.4 * x[:, 0]) * random.gamma(2, 15, 300)
    model = bpfit.fit(x, y)
    assert not len(model.outliers) and model.choice.unseen_rmse[0] == pytest.approx(y.std(), rel=0.15)


@pytest.mark.parametrize("width", [0.8, 1.2, 2])
def test_a_bump_on_a_grid_is_data(width):
    x = np.array([(a, b) for a in range(-5, 6) for b in range(-5, 6)], float)
    assert dropped(x, np.exp(-np.square(x).sum(axis=1) / width**2) + noise(0, 121) / 3) == []


@SEEDS
@pytest.mark.parametrize("rows", [20, 150])
def test_a_hinge_in_three_inputs_is_data(rows, seed):
    x = np.random.default_rng(seed).random((rows, 3))
    assert len(dropped(x, 10 * np.maximum(x.sum(axis=1) - 2, 0) + noise(seed, rows))) <= (rows == 20)


def test_a_region_of_zeros_is_no_dropout():
    x = np.random.default_rng(0).random((600, 4))
    assert len(dropped(x, (90 - 20 * x[:, 0] + noise(0, 600)) * (x[:, 1:3].sum(axis=1) < 1.55))) <= 1


def test_blunders_side_by_side_count_where_lone_ones_are_common():
    y, rows = np.sin(4 * X) + noise(0), [7, 19, 33, 60, 61, 80, 98, 110]
    y[rows] += [1, -2, 1.5, 2, 1.2, -1, 3, -1.4]
    assert dropped(X, y) == rows


def test_a_small_blunder_among_repeated_readings_is_found():
    x = np.repeat(np.linspace(0, 1, 5), 8)
    assert dropped(x, np.sin(5 * x) + noise(0, 40) + 0.4 * (np.arange(40) == 19)) == [19]


def test_a_slipped_decimal_in_the_tail_of_a_decay_is_found():
    y = np.exp(-9 * X) * (1 + noise(0))
    y[100] *= 10
    assert dropped(X, y) == [100]


def test_a_mark_has_no_say_in_the_axes():
    x = np.linspace(0, 5, 40)
    y = 100 * np.exp(-1.5 * x) * (1 + noise(0, 40))
    y[13] = -999
    model = bpfit.fit(x, y)
    assert model.settings.log_y and model.predict(x) == pytest.approx(100 * np.exp(-1.5 * x), rel=0.015)
    assert "leaves out 1 of the 40 points" in model.choice.claim()
    assert np.array_equal(bpfit.train(x, y, **dict(model.settings)).weights, model.weights)


def test_a_mark_in_an_input_is_named_and_has_no_effect():
    x = np.random.default_rng(0).random((40, 3))
    y = np.sin(3 * x[:, 0]) + x[:, 1] * x[:, 2] + noise(0, 40)
    without = bpfit.fit(np.delete(x, 5, axis=0), np.delete(y, 5))
    x[5, 1] = -999
    with pytest.warns(UserWarning, match="row 6 "):
        model = bpfit.fit(x, y)
    assert model.predict(x[6:]) == pytest.approx(without.predict(x[6:]), abs=1e-6)
    assert np.array_equal(model.x_range, without.x_range)


def test_a_series_may_end_on_a_number_like_a_mark():
    x = np.array([1, 2, 3, 5, 10, 20, 99.0])
    assert dropped(x, np.log(x)) == []


def test_a_mark_has_no_say_in_the_kind_of_data():
    y = 1.0 * (X > 0.5)
    y[30] = -999
    model = bpfit.fit(X, y)
    assert model.outliers.tolist() == [30] and model.scores()[0].accuracy == 1


def test_an_outlier_at_zero_still_gets_a_prediction():
    x = np.append(0, np.geomspace(1, 1000, 30))
    y = np.append(-999, np.log(x[1:]) + noise(0, 30))
    assert np.isfinite(bpfit.fit(x, y).predict(x)).all()


def test_a_run_of_zeros_is_a_dropout_where_zeros_come_alone_too():
    rows = [30, 31, 32, 33, 34, 70, 106]
    assert dropped(X, (12 - 2 * X + noise(0)) * ~np.isin(ROW, rows)) == rows


def test_an_end_that_leaps_far_beyond_its_trend_is_a_blunder():
    assert dropped(X, np.append(850, 20 + 60 * np.exp(-3 * X[1:])) + noise(0)) == [0]


def test_the_fewer_the_rows_the_further_off_a_blunder_must_be():
    even = np.ones(10)
    assert end_of_the_tail(even, 10) == pytest.approx(2 * end_of_the_tail(even, 10**6), rel=1e-3)


@SEEDS
def test_the_steep_corner_of_a_table_is_data(seed):
    x = np.vstack([np.random.default_rng(seed).random((119, 3)), [1.1, 1.1, 1.1]])
    assert not dropped(x, x.sum(axis=1) + 3.0 * (ROW == 119) + noise(seed))


@SEEDS
def test_a_blunder_on_a_narrow_peak_is_not_cleared_with_its_flanks(seed):
    x = np.linspace(0, 1, 80)
    assert dropped(x, 1 / (1 + ((x - 0.5) / 0.03) ** 2) + noise(seed, 80) + 3 * (ROW[:80] == 42)) == [42]


def test_suspects_that_the_chosen_fit_explains_are_kept():
    x = np.sort(np.random.default_rng(0).random(20))
    assert dropped(x, np.sin(25 * x)) and not len(bpfit.fit(x, np.sin(25 * x)).outliers)


def test_a_row_that_the_chosen_fit_predicts_is_not_named():
    x = np.sort(np.random.default_rng(2).random(25))
    model = bpfit.fit(x, np.sin(40 * x))
    assert len(doubtful_rows(model.data, model.settings.changed(outliers="drop"))) and not model.choice.doubtful_rows
