import numpy as np
import pytest

import bpfit
from bpfit.core.branches import differing_branches
from bpfit.core.data import Data

UP = np.linspace(0, 1, 30)
LOOP = np.append(UP, UP[::-1])
IS_DOWN = np.arange(60) >= 30


def differ(x, y):
    return differing_branches(Data.of(x, y)) is not None


def test_differing_branches_are_named_and_each_can_be_fitted():
    y = np.sin(3 * LOOP) + 0.4 * IS_DOWN + np.random.default_rng(0).normal(0, 0.01, 60)
    with pytest.warns(UserWarning, match='x turns back.*branch="rising"'):
        assert not len(bpfit.fit(LOOP, y).outliers)
    for name, offset in (("rising", 0), ("falling", 0.4)):
        model = bpfit.fit(LOOP, y, branch=name)
        assert model.predict(UP) == pytest.approx(np.sin(3 * UP) + offset, abs=0.03)
        assert not model.choice.branches_differ and "leaves out 30 of the 60" in model.choice.claim()


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_the_gap_between_branches_is_not_called_noise():
    choice = bpfit.fit(LOOP, np.sin(3 * LOOP) + 5 * IS_DOWN).choice
    assert choice.branches_differ and not choice.explains_nothing


def test_a_short_way_back_over_other_set_points_differs():
    x = np.append(np.linspace(30, 600, 400), np.linspace(590, 200, 40))
    assert differ(x, np.append(5 / (1 + np.exp((x[:400] - 450) / 12)), np.zeros(40)))


def test_noise_on_x_does_not_end_a_sweep():
    x = np.repeat(LOOP, 5) + np.random.default_rng(0).normal(0, 0.01, 300)
    assert differ(x, x + np.repeat(IS_DOWN, 5))


@pytest.mark.parametrize("seed", range(10))
def test_branches_that_agree_within_their_noise_are_one_curve(seed):
    assert not differ(LOOP, np.sin(3 * LOOP) + np.random.default_rng(seed).normal(0, 0.1, 60))


def test_a_slight_hysteresis_is_one_curve():
    assert not differ(LOOP, LOOP + 0.002 * IS_DOWN)


def test_rows_in_no_order_and_runs_that_start_again_have_no_branches():
    x = np.random.default_rng(0).permutation(LOOP)
    assert not differ(x, x + (np.diff(x, prepend=0) > 0))
    assert not differ(np.tile(UP, 6), np.tile(UP, 6) + np.repeat(np.arange(6), 30))


@pytest.mark.parametrize(
    ("x", "name", "cause"), [(UP, "rising", "sweeps up and down"), (LOOP, "up", "rising / falling")]
)
def test_a_branch_that_there_is_not_is_refused(x, name, cause):
    with pytest.raises(ValueError, match=cause):
        bpfit.train(x, x, branch=name)
