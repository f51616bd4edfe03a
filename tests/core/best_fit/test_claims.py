"""What Best fit says of its result must hold for the true curve."""

import numpy as np
import pytest

import bpfit
from bpfit.core.best_fit.search import best_fit
from bpfit.core.data import Data
from bpfit.core.tolerance import Tolerance, Verdict


def estimate(x, y):
    return best_fit(Data.of(x, y)).unseen_rmse[0]


def test_rows_given_twice_say_no_more_than_once():
    x = np.linspace(0, 3, 11)
    tables = np.sin(x) + np.random.default_rng(0).normal(0, 0.04, (15, 11))
    once, twice = (np.array([estimate(np.tile(x, times), np.tile(y, times)) for y in tables]) for times in (1, 2))
    assert twice == pytest.approx(once, rel=0.3) and 0.025 < np.median(twice) < 0.07


def test_an_error_shared_by_a_set_point_counts():
    random, x = np.random.default_rng(0), np.repeat(np.linspace(0, 3, 10), 5)
    tables = np.sin(x) + np.repeat(random.normal(0, 0.07, (21, 10)), 5, axis=1) + random.normal(0, 0.005, (21, 50))
    assert 0.045 < np.median([estimate(x, y) for y in tables]) < 0.12


def test_drift_is_not_taken_for_the_curve():
    x, drift = np.linspace(0, 12, 600), np.random.default_rng(0).normal(0, 0.04, 600)
    for row in range(1, 600):
        drift[row] += 0.95 * drift[row - 1]
    with pytest.warns(UserWarning, match="Neighbouring errors are alike"):
        model = bpfit.fit(x, np.sin(x) + drift)
    assert model.settings.hidden[0] < 12 and 0.5 < model.choice.unseen_rmse[0] / drift.std() < 2


def test_noisier_rows_count_less():
    x = np.linspace(0, 6, 500)
    model = bpfit.fit(x, np.sin(x) + np.random.default_rng(0).normal(0, 0.01 * np.exp(x / 2)))
    assert 10 < model.settings.noise_ratio < 40
    assert np.abs(model.predict(x) - np.sin(x))[x < 1].max() < 0.012


def test_a_gap_is_named_rather_than_vouched_for():
    x = np.concatenate([np.linspace(0, 4, 40), np.linspace(9, 13, 40)])
    y = np.sqrt(1 + x) + 0.5 * np.sin(1.3 * x) + np.random.default_rng(0).normal(0, 0.02, 80)
    with pytest.raises(ValueError, match=r"No network.*in doubt near x = [5-7]"):
        bpfit.fit(x, y, 0.08)


@pytest.mark.parametrize(
    ("curve", "x", "tolerance"),
    [
        (lambda x: x * x + 1, np.linspace(0, 100, 21), "1%"),
        (np.sqrt, np.linspace(0, 9, 10), 0.02),
        (np.sqrt, np.linspace(0, 9, 10), 0.05),
        (lambda x: np.sqrt(1 - x * x), np.linspace(0, 1, 15), 0.005),
        (lambda x: 1 / (1 + x * x), np.linspace(-5, 5, 9), 0.01),
        (np.log, np.linspace(1, 50, 12), 0.01),
    ],
)
def test_a_tolerance_is_true_in_every_interval_or_refused(curve, x, tolerance):
    choice, fine = best_fit(Data.of(x, curve(x)), tolerance), np.linspace(x[0], x[-1], 3000)
    limit = 0.01 * curve(fine) if tolerance == "1%" else tolerance
    is_within = (np.abs(choice.fit.predict(fine) - curve(fine)) <= 1.1 * limit).all()
    assert is_within if choice.met else choice.rows_needed_near


@pytest.mark.parametrize("shape", [(300,), (300, 3), (40, 200)])
def test_a_fit_that_explains_nothing_says_so_and_offers_no_best_fit(shape):
    random = np.random.default_rng(0)
    with pytest.warns(UserWarning, match="no better than y's mean"):
        advice = bpfit.fit(random.random(shape), random.random(shape[0])).advice()
    assert (advice.kind, advice.remedy, advice.changes) == ("unexplained", "", {})


def test_held_out_rows_stay_out_of_the_whole_search():
    x = np.linspace(0, 6, 100)
    y = np.sin(x) + np.random.default_rng(0).normal(0, 0.05, 100)
    model = bpfit.fit(x, y, holdout=0.3)
    assert [score.count for score in model.scores()] == [70, 30]
    y[model.rows.held_out] += 0.05
    assert np.array_equal(bpfit.fit(x, y, holdout=0.3).weights, model.weights)


def test_an_exact_line_meets_a_percentage_however_near_0_it_comes():
    x = np.linspace(0, 1000, 50)
    choice = best_fit(Data.of(x, 2 * x + 0.001), "0.1%")
    assert choice.met and str(choice.fit.network) == "1-1"


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize(
    ("curve", "rows", "noise"), [(np.sqrt, 10, 0), (np.sin, 8, 0.01), (np.sin, 60, 0.05), (np.log1p, 300, 0.01)]
)
def test_the_bound_and_the_estimate_are_those_of_the_band(curve, rows, noise):
    x, fine = np.linspace(0, 9, rows), 9 * np.linspace(0, 1, 3000) ** 2
    model = bpfit.fit(x, curve(x) + np.random.default_rng(0).normal(0, noise, rows))
    low, high = model.interval(fine, kind="confidence")
    assert model.choice.between_rows == pytest.approx((high - low).max() / 2, rel=0.15)
    assert np.abs(model.predict(fine) - curve(fine)).max() < 1.2 * model.choice.between_rows
    low, high = model.interval(np.linspace(0, 9, 3000), level=0.6827)
    assert model.choice.unseen_rmse[0] == pytest.approx(np.sqrt(np.mean((high - low) ** 2)) / 2, rel=0.25)


@pytest.mark.parametrize("between_rows", [np.nan, np.inf])
def test_a_claim_that_is_not_finite_is_never_met(between_rows):
    assert not Verdict(Tolerance(1.0, False), 0.1, between_rows).met


def test_a_ramp_is_not_taken_for_a_constant_that_meets_its_tolerance():
    x = np.arange(20.0)
    y = 1.1 * np.minimum(x, 3) + np.random.default_rng(0).normal(0, 0.01, 20)
    choice = best_fit(Data.of(x, y), 0.05)
    assert not len(choice.fit.outliers) and choice.fit.predict(x) == pytest.approx(y, abs=0.05)


def test_with_many_inputs_the_estimate_is_no_less_than_cross_validation_measures():
    random = np.random.default_rng(0)
    x = random.random((1250, 6))
    y = np.sin(4 * x[:, 0] * x[:, 1]) + np.abs(x[:, 2] - x[:, 3]) + np.maximum(x[:, 4], x[:, 5])
    choice = best_fit(Data.of(x[:250], y[:250]))
    assert 0.7 < choice.unseen_rmse[0] / np.std(choice.fit.predict(x[250:]) - y[250:]) < 2


def test_nothing_is_claimed_where_inputs_that_move_together_part():
    t = np.linspace(0, 1, 30)
    x = np.column_stack([t, 2 * t + np.random.default_rng(0).normal(0, 1e-4, 30)])
    assert estimate(x, 3 * t + np.random.default_rng(1).normal(0, 0.05, 30)) < 0.07
