import numpy as np
import pytest

import bpfit
from bpfit.core.best_fit.plain import PolynomialCandidate, ProcessCandidate, plain_candidates
from bpfit.core.best_fit.pool import best_candidate, loggable
from bpfit.core.best_fit.task import Progress, Task
from bpfit.core.data import Data
from bpfit.core.settings import Settings
from bpfit.core.training.problem import Problem
from bpfit.core.uncertainty.band import Band
from bpfit.core.uncertainty.claims import Claims

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
SEEDS = pytest.mark.parametrize("seed", range(4))
LM = Settings.of(optimizer="lm")


def task_of(x, y):
    return Task(Data.of(x, y), LM, Progress(lambda share: None, 1))


@pytest.mark.parametrize("degree", [1, 2, 3])
def test_a_polynomials_errors_are_those_of_fitting_again_without_each_set_point(degree):
    places, x = np.arange(9.0), np.tile(np.arange(9.0), 3)
    y = np.random.default_rng(0).normal(size=27)
    wanted = [y[x == at].mean() - np.polyval(np.polyfit(x[x != at], y[x != at], degree), at) for at in places]
    assert PolynomialCandidate(task_of(x, y), LM, degree).unseen.in_own_units()[:, 0] == pytest.approx(wanted, rel=1e-3)


@pytest.mark.parametrize("rows", [7, 40, 41, 5000])
def test_the_plain_candidates_compete_at_every_size(rows):
    x = np.linspace(0, 1, rows)
    kinds = [type(each) for each in plain_candidates(task_of(x, np.sin(3 * x)), LM)]
    assert kinds == 3 * [PolynomialCandidate] + [ProcessCandidate]


def test_a_teacher_may_be_a_polynomial():
    x = np.linspace(0, 1, 12)
    y = np.sin(5 * x)
    model = bpfit.train(x, y, optimizer="lm", teacher=True, teacher_degree=2, init="grow", hidden=3)
    assert model.predict(x) == pytest.approx(np.polyval(np.polyfit(x, y, 2), x), abs=1e-3)


def test_a_line_usually_wins_on_a_line():
    x = np.linspace(0, 1, 25)
    tables = 2 * x + np.random.default_rng(0).normal(0, 0.05, (20, 25))
    assert sum(not bpfit.fit(x, y).settings.hidden for y in tables) >= 17


def test_a_polynomial_has_no_term_that_the_levels_of_a_grid_cannot_show():
    x = np.array([(a, b) for a in np.linspace(0, 1, 11) for b in (0, 0.5, 1)])
    between = np.random.default_rng(0).random((200, 2))

    def surface(u):
        return 1 + u[:, 0] * (1 + 0.2 * u[:, 1] + 0.05 * u[:, 1] ** 2)

    model = bpfit.train(x, surface(x), optimizer="lm", teacher=True, teacher_degree=3, init="gentle")
    assert model.predict(between) == pytest.approx(surface(between), abs=0.003)


@SEEDS
def test_a_line_does_not_win_because_nothing_can_extrapolate_to_an_end(seed):
    x = np.append(np.linspace(9, 16, 18), 17.6)
    y = np.append(100 / (1 + np.exp(13 - x[:-1])), 1000) + np.random.default_rng(seed).normal(0, 4, 19)
    assert bpfit.fit(x, y, outliers="keep").scores()[0].rmse < 15


@pytest.mark.parametrize("seed", range(8))
def test_a_log_y_may_not_explain_less_on_the_users_own_scale(seed):
    random = np.random.default_rng(seed)
    x = random.random(60)
    model = bpfit.fit(x, 1300 * np.exp(-random.exponential(2.5 - 1.5 * x)))
    assert model.scores()[0].r2 > -0.01


def test_with_noise_that_follows_y_the_variance_is_linear_in_y():
    x = np.linspace(0, 1, 101)
    y = 1 - np.abs(2 * x - 1)
    weights = Problem.of(Data.of(x, y), Settings.of(noise_ratio=5, noise_follows="y")).row_weights
    assert np.corrcoef(1 / weights, y)[0, 1] > 0.999 and weights.max() / weights.min() == pytest.approx(25)


def test_noise_that_follows_y_is_found_and_widens_the_band_there():
    x, found = np.linspace(0, 10, 400), []
    for seed in range(6):
        model = bpfit.fit(x, np.random.default_rng(seed).poisson(2 + 400 * np.sin(x / 2) ** 2) - 10)
        low, high = model.interval([2 * np.pi, np.pi])
        assert (high - low)[1] > 4 * (high - low)[0]
        found.append(model.settings.noise_follows)
    assert found.count("y") >= 3


def test_noise_follows_y_only_for_a_curve():
    with pytest.raises(ValueError, match="one input and one output"):
        bpfit.train(np.eye(3), [1, 2, 3], noise_ratio=2, noise_follows="y")


def test_exact_detail_is_not_taken_for_uneven_noise():
    x, fine = np.linspace(0, 1, 150), np.linspace(0, 1, 3000)

    def edge(t):
        return np.tanh((t - 0.3) / 0.006) * (1 - 0.3 * t) + 0.3 * np.exp(-(((t - 0.34) / 0.015) ** 2))

    model = bpfit.fit(x, edge(x))
    assert model.settings.noise_ratio == 1 and np.abs(model.predict(fine) - edge(fine)).max() < 0.02


@SEEDS
def test_y_that_rests_at_zero_is_never_predicted_below_it(seed):
    random = np.random.default_rng(seed)
    hours, day = random.uniform(0, 24, 200), np.linspace(0.5, 23.5, 500)
    model = bpfit.fit(hours, (8 * np.sin((hours - 6) * np.pi / 12)).clip(0) * random.uniform(0.7, 1.1, 200))
    low, high = model.interval(day)
    assert model.predict(day).min() >= 0 and low.min() >= 0 and (low <= high).all()
    assert model.predict([3, 12]) == pytest.approx([0, 7.2], abs=0.4)


def test_one_y_that_is_all_but_zero_does_not_call_for_a_log_axis():
    x, fine = np.linspace(0, 1, 27), np.linspace(0, 1, 500)

    def line(t):
        return 0.2 * t + np.exp(-(((t - 0.55) / 0.07) ** 2))

    assert np.abs(bpfit.fit(x, line(x)).predict(fine) - line(fine)).max() < 0.003


def test_an_end_that_does_not_steepen_gets_no_pole():
    x, fine = np.geomspace(1, 12, 24), np.linspace(10.8, 12, 50)
    model = bpfit.train(x, np.logaddexp(0, 3 * (x - 7)), optimizer="lm", teacher=True, init="grow", hidden=6)
    low, high = model.interval(fine, kind="confidence")
    assert model.predict(fine) == pytest.approx(3 * (fine - 7), abs=0.03) and (high - low).max() < 0.3


@SEEDS
def test_a_teacher_that_is_kept_from_turning_does_not_take_on_the_noise(seed):
    x = np.linspace(0, 1, 30)
    y = x**2.5 + 0.003 * np.random.default_rng(seed).normal(size=30) * (x > 0.3)
    model = bpfit.train(x, y, optimizer="lm", teacher=True, init="grow", hidden=12)
    assert np.std(model.predict(x) - x**2.5) < 0.0017


@pytest.mark.parametrize(("least", "is_tried"), [(1e-9, False), (0.2, True)])
def test_a_log_y_is_tried_only_where_the_decades_are_filled(least, is_tried):
    assert loggable(task_of(np.arange(20.0), np.append(least, np.linspace(1, 9, 19))))[1] == is_tried


@SEEDS
def test_no_bound_is_narrower_than_the_band_of_the_chosen_fit(seed):
    x = np.linspace(0, 1, 25)
    model = bpfit.fit(x, np.exp(2 * x) + np.random.default_rng(seed).normal(0, 0.05, 25), tolerance=0.4)
    claims = Claims.of(Band(model.choice.fit))
    assert model.choice.fit.unseen_rmse == pytest.approx(claims.unseen_rmse)
    assert model.choice.between_rows >= claims.margin.max()


@SEEDS
def test_a_tables_estimate_is_no_better_than_its_errors_on_unseen_rows(seed):
    random = np.random.default_rng(seed)
    x = random.random((60, 5))
    y = np.abs(x - 0.5).max(axis=1) + (x[:, 0] > x[:, 1])
    model = bpfit.fit(x, y, outliers="keep")
    errors = best_candidate(task_of(x, y)).candidate.unseen.in_own_units()
    assert model.choice.unseen_rmse[0] >= 0.999 * np.sqrt(np.nanmean(errors**2))
