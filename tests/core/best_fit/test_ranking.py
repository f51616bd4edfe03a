"""How candidates with given errors rank."""

from types import SimpleNamespace

import numpy as np

from bpfit.core.best_fit.grown import Path, drift, finalists, race
from bpfit.core.best_fit.judge import winner
from bpfit.core.best_fit.plain import PolynomialCandidate
from bpfit.core.best_fit.task import Progress, Task
from bpfit.core.best_fit.unseen import Unseen
from bpfit.core.data import Data
from bpfit.core.settings import Settings
from bpfit.core.training.means import means_of
from bpfit.core.training.problem import Problem

X = np.linspace(0, 1, 200)
Y = np.exp(6 * X)
SIGNS = (-1) ** np.arange(200)
LM = Settings.of(optimizer="lm")


def candidate(predicted, **settings):
    problem = Problem.of(Data.of(X, Y), own := LM.changed(**settings))
    errors = means_of(problem).y - problem.y_scale.apply(predicted[:, None])
    return SimpleNamespace(settings=own, margin=0, unseen=Unseen(problem, errors, np.zeros_like(errors)))


def grown(y):
    task = Task(Data.of(X, y), LM, Progress(lambda share: None, 1))
    race(paths := [Path(task, LM)])
    return task, paths


def test_a_log_y_that_is_right_only_where_y_is_small_loses():
    even = candidate(Y + 12 * SIGNS)
    slightly, badly = (candidate(Y * (1 + size * SIGNS), log_y=True) for size in (0.12, 0.2))
    assert winner([even, slightly]) is slightly and winner([even, badly]) is even


def test_uneven_weights_win_by_smaller_errors_and_not_by_describing_them():
    errors = SIGNS * np.exp(2.3 * X)
    even, weighted = candidate(Y + errors), candidate(Y + 1.1 * errors, noise_ratio=10)
    assert winner([even, weighted]) is even


def test_where_noise_is_uneven_a_near_tie_goes_to_the_uneven_weights():
    errors = SIGNS * np.exp(2.3 * X)
    even, weighted = candidate(Y + errors), candidate(Y + 1.005 * errors, noise_ratio=10)
    assert winner([even, weighted]) is weighted


def test_a_candidate_that_misses_the_very_rows_by_far_is_no_finalist():
    task, paths = grown((X > 0.4) + np.random.default_rng(0).normal(0, 0.01, 200))
    assert finalists([PolynomialCandidate(task, LM, 3)], paths) == [paths[0].candidate]


def test_wiggles_that_another_candidate_predicts_are_no_drift():
    noise = np.random.default_rng(0).normal(0, 0.02, 260)
    _, paths = grown(X + np.convolve(noise, 0.7 ** np.arange(61), "valid"))
    own = paths[0].candidate.unseen
    assert drift(paths, own) > 0.5 and drift(paths, Unseen(own.problem, own.errors / 10, own.leverages)) == 0
