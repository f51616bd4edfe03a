"""Judged between the rows, against the curve that made them."""

from itertools import product

import numpy as np
import pytest

import bpfit

pytestmark = pytest.mark.filterwarnings("ignore:The rows leave the curve in doubt")


def grid(*axes):
    return np.array(list(product(*axes)))


def celsius(reading):
    """A thermistor behind a divider and a 12-bit converter."""
    return 1 / (1 / 298.15 + np.log(reading / (4095 - reading)) / 3400) - 273.15


@pytest.mark.parametrize("rows", [7, 8, 9, 10])
def test_a_few_rows_of_a_sine_show_its_trough(rows):
    x, fine = np.linspace(0, 2 * np.pi, rows), np.linspace(0, 2 * np.pi, 300)
    assert np.std(bpfit.fit(x, np.sin(x)).predict(fine) - np.sin(fine)) < 0.016


def test_a_thermistor_table_beats_linear_interpolation_and_meets_a_tolerance():
    x, fine = np.linspace(400, 3600, 7), np.linspace(400, 3600, 300)
    by_lines = np.abs(np.interp(fine, x, celsius(x)) - celsius(fine)).max()
    assert np.abs(bpfit.fit(x, celsius(x)).predict(fine) - celsius(fine)).max() < by_lines / 2
    x = np.linspace(400, 3600, 14)
    model = bpfit.fit(x, celsius(x), 0.5)
    assert np.abs(model.predict(fine) - celsius(fine)).max() <= 0.5 and model.settings.hidden[0] <= 5


@pytest.mark.parametrize("seed", range(4))
def test_a_table_that_only_rises_gets_a_curve_that_does_not_fall(seed):
    y = np.linspace(0, 100, 11)
    x = 3.4 + 0.004 * y - 0.4 * np.exp(-y / 8) + 0.4 * (y / 100) ** 3
    x += np.random.default_rng(seed).normal(0, 0.005, 11)
    curve = bpfit.fit(x, y).predict(np.linspace(x[0], x[-1], 500))
    assert (np.maximum.accumulate(curve) - curve).max() < 0.2


@pytest.mark.parametrize(
    ("lines", "surface"),
    [
        ((5, 5), lambda a, b: np.sin(2.5 * a + 0.3) * np.exp(b)),
        ((4, 4), lambda a, b: 1 / (1 + a + b * b)),
        ((11, 3), lambda a, b: a * (1 + 0.2 * b) + 0.1 * a * a + 0.05 * b * b),
        ((5, 3, 3), lambda a, b, c: np.sqrt(1 + a) * (1 + b) + 0.3 * c),
    ],
)
def test_a_grid_is_calm_between_its_lines(lines, surface):
    x, fine = grid(*(np.linspace(0, 1, count) for count in lines)), np.random.default_rng(0).random((500, len(lines)))
    truth = surface(*fine.T)
    assert np.abs(bpfit.fit(x, surface(*x.T)).predict(fine) - truth).max() < 0.02 * np.ptp(truth)


def test_xor_is_right_on_all_four_rows():
    x = grid([0, 1], [0, 1])
    assert bpfit.fit(x, [0, 1, 1, 0]).predict(x) == pytest.approx([0, 1, 1, 0], abs=0.02)


def test_a_constant_input_is_named_and_has_no_effect():
    x = np.random.default_rng(0).random((25, 3))
    x[:, 1] = 5
    with pytest.warns(UserWarning, match="x2 is always 5"):
        model = bpfit.fit(x, np.sin(2 * x[:, 0]) + x[:, 2])
    assert model.predict([[0.5, 5, 0.5], [0.5, 70, 0.5]]) == pytest.approx([np.sin(1) + 0.5] * 2, abs=0.01)


@pytest.mark.parametrize("seed", range(10))
def test_a_slight_bow_in_six_rows_is_followed(seed):
    x, curve = np.linspace(0, 100, 6), np.polynomial.Polynomial([100, 0.39083, -5.775e-5])
    model = bpfit.fit(x, curve(x) + np.random.default_rng(seed).normal(0, 0.01, 6))
    assert np.abs(model.predict(x) - curve(x)).max() < 0.035


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("seed", range(3))
def test_a_turn_that_rests_on_one_row_is_named(seed):
    x = np.linspace(0, 1, 21)
    y = np.sqrt(x + 0.3) + np.random.default_rng(seed).normal(0, 0.002, 21)
    assert bpfit.fit(x, y).choice.doubtful_rows == ()
    assert bpfit.fit(x, y + 0.15 * (x == 1)).choice.doubtful_rows == (20,)
