import gc
import tracemalloc
from dataclasses import replace

import numpy as np
import pytest

import bpfit
from bpfit.core.data import Data
from bpfit.core.outliers.screening import find
from bpfit.core.rows import Role, Rows
from bpfit.core.scores import scores
from bpfit.core.settings import Settings
from bpfit.core.training.run import Run

X = np.linspace(0, 3, 40)
Y = X + np.random.default_rng(0).normal(0, 0.3, 40)


@pytest.mark.parametrize("optimizer", ["sgd", "adam", "lm"])
@pytest.mark.parametrize("role", [Role.TEST, Role.LEFT_OUT])
def test_rows_that_do_not_train_might_as_well_be_absent(optimizer, role):
    apart, settings = np.array([0, 7, 20]), Settings.of(optimizer=optimizer, holdout=0.2, epochs=5)
    marked = replace(Data.of(X, Y), given_rows=Rows.all_training(40).marked(apart, role))
    fits = [Run(data, settings).finish() for data in (marked, Data.of(np.delete(X, apart), np.delete(Y, apart)))]
    assert np.array_equal(fits[0].weights, fits[1].weights)
    assert scores(fits[0])[:2] == scores(fits[1])


@pytest.mark.parametrize("values", [{"optimizer": "lm"}, {"batch_size": 40, "learning_rate": 0.5}], ids=str)
def test_weighted_rows_give_the_weighted_straight_line(values):
    weights = np.random.default_rng(1).uniform(0.1, 9, 40)
    data = replace(Data.of(X, Y), given_rows=replace(Rows.all_training(40), weights=weights))
    fit = Run(data, Settings.of(hidden=(), weight_decay=0, **values)).finish()
    assert fit.predict(X) == pytest.approx(np.polyval(np.polyfit(X, Y, 1, w=np.sqrt(weights)), X), abs=1e-7)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("inputs", [1, 2])
@pytest.mark.parametrize("how", ["sgd", "adam", "lm", "best fit", "tolerance"])
def test_the_test_rows_y_changes_no_weight(how, inputs):
    x = np.column_stack([X + 0.1, np.cos(7 * X)])[:, :inputs]
    y = np.exp(2 * X) * np.random.default_rng(0).lognormal(0, 0.01, 40)

    def model(y, test):
        if how in ("best fit", "tolerance"):
            return bpfit.fit(x, y, "60%" if how == "tolerance" and inputs == 1 else None, test=test, holdout=0.1)
        return bpfit.train(x, y, optimizer=how, test=test, holdout=0.1, outliers="drop", log_y=True, epochs=9)

    shared, spoilt = model(y, 0.2), y.copy()
    spoilt[shared.rows.test] = -1e9
    assert len(shared.rows.test) == 8 and len(shared.rows.held_out) == 4
    assert np.array_equal(model(spoilt, 0.2).weights, shared.weights)
    assert np.array_equal(model(y, (9 * x, -y)).weights, model(y, None).weights)


def test_the_test_loss_is_that_of_the_test_rows():
    model = bpfit.train(X, Y, test=(X[:9] + 0.01, Y[:9]), epochs=20)
    assert model.losses[-1, 2] == pytest.approx(model.scores()[1].mse / 2 / Y.var())
    assert model.scores(X[:9] + 0.01, Y[:9]) == model.scores()[1:]


def test_a_test_row_that_a_log_axis_cannot_take_is_named_and_spoils_no_score():
    with pytest.warns(UserWarning, match="1 test row"):
        model = bpfit.train(X + 1, Y, log_x=True, test=([0, 2, 3], [0, 1, 2]), epochs=2)
    assert model.scores()[1] == model.scores([2, 3], [1, 2])[0]


def test_crossing_a_row_out_moves_no_other_row():
    data = Data.of(X, Y).with_test_share("15%")
    before, after = data.rows(0.15).roles, data.leaving_out([7]).rows(0.15).roles
    assert np.flatnonzero(before != after).tolist() == [7] and np.bincount(before).tolist() == [28, 6, 6]


def test_marks_follow_their_points_through_edits():
    data = Data.of(X[:5], Y[:5], source="a.csv").with_sigma([1, 2, 3, 4, 5]).leaving_out([3])
    data = data.with_test_set(X[5:7], Y[5:7], "b.csv")
    sources = np.array([0, 2, 3, 4, 5, 6, -1])
    edited = data.edited(X[sources], Y[sources], sources)
    assert edited.x.tolist() == X[[0, 2, 3, 4, -1, 5, 6]].tolist() and edited.sigma[:5].tolist() == [1, 3, 4, 5, 3]
    assert (edited.left_out.tolist(), edited.test_rows, edited.source, edited.test_source) == ([2], 2, "", "b.csv")


@pytest.mark.filterwarnings("ignore")
def test_a_row_within_its_own_uncertainty_is_no_outlier_and_hardly_pulls():
    x, sigma = np.linspace(0, 3, 80), np.full(80, 0.01)
    y = np.sin(x) + np.random.default_rng(0).normal(0, 0.01, 80)
    y[[20, 50]] += 1
    sigma[20] = 1
    model = bpfit.fit(x, y, sigma=sigma)
    assert model.outliers.tolist() == [50] and np.abs(model.predict(x) - np.sin(x)).max() < 0.02


@pytest.mark.parametrize("seed", range(10))
def test_repeated_readings_are_screened_like_any_others(seed):
    random = np.random.default_rng(seed)
    x = np.repeat(np.linspace(0, 3, 10), 15)
    y = np.exp(-x) * (1 + 0.1 * random.normal(size=150)) + 0.01 * random.normal(size=150)
    y[row := random.integers(150)] += 1.5
    assert np.flatnonzero(find(x[:, None], y[:, None])[0]).tolist() == [row]


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"sigma": [1, 2]}, "one for each of the 40 rows"),
        ({"sigma": X}, "row 1 has 0"),
        ({"leave_out": [40]}, "no row 40"),
        ({"leave_out": range(39)}, "at least 2"),
        ({"test": 0.01}, "too few rows"),
        ({"test": "lots"}, "test: Expected"),
        ({"test": (np.ones((3, 2)), np.ones(3))}, "has 2 column"),
        ({"test": ([1, 2], [1])}, "lengths must match"),
    ],
)
def test_wrong_marks_are_explained(keywords, message):
    with pytest.raises(ValueError, match=message):
        bpfit.train(X, Y, **keywords)


def test_nothing_of_a_deleted_model_stays_in_memory():
    x = np.random.default_rng(0).random(200_000)
    bpfit.train(x[:50], x[:50], epochs=1, holdout=0.2).scores()
    tracemalloc.start()
    try:
        for _ in range(3):
            bpfit.train(x, x, epochs=1, holdout=0.2).scores()
        gc.collect()
        assert tracemalloc.get_traced_memory()[0] < x.nbytes / 4
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("optimizer", ["sgd", "lm"])
@pytest.mark.parametrize("from_a_file", [False, True])
def test_with_uncertainties_the_test_loss_compares_with_the_training_loss(optimizer, from_a_file):
    random = np.random.default_rng(0)
    x, other = random.random((2, 4000))
    y, other_y = (np.sin(3 * at) + (0.05 + 0.3 * at) * random.normal(size=4000) for at in (x, other))
    test = (other, other_y) if from_a_file else 0.5
    model = bpfit.train(x, y, sigma=0.05 + 0.3 * x, test=test, optimizer=optimizer, epochs=60)
    training, _held, tested = model.losses[-1]
    assert tested == pytest.approx(training, rel=0.2)
