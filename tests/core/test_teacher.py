import numpy as np
import pytest

from bpfit.core.data import Data
from bpfit.core.settings import Settings
from bpfit.core.teachers.teacher import Teacher
from bpfit.core.training.means import Means
from bpfit.core.training.problem import Part, Problem


def curve_through(y):
    """At 20 places in each gap, as a share of y's range."""
    problem = Problem.of(Data.of(np.arange(len(y)), y), Settings.of(optimizer="lm"))
    x = np.linspace(problem.x.min(), problem.x.max(), 20 * (len(y) - 1) + 1)
    return (Teacher(problem).predict(x[:, None])[:, 0] - problem.y.min()) / np.ptp(problem.y)


def test_a_teacher_does_not_turn_where_the_rows_only_rise():
    x = np.arange(16.0)
    assert np.diff(curve_through(0.01 * x + np.tanh((x - 4.5) / 0.8) + np.tanh((x - 11.5) / 0.8))).min() > -1e-9


def test_a_teacher_does_not_ring_beside_a_step():
    assert curve_through(np.arange(16) // 4 % 2).min() > -0.03


def test_the_means_of_bins_lie_on_a_curve_that_bends():
    x = np.linspace(-1, 1, 2000)[:, None]
    bins = Means.of(Part(x, x**2), np.arange(2000)).binned(10)
    assert bins.y == pytest.approx(bins.x**2, abs=5e-4)
