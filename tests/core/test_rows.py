import gc
import tracemalloc
from dataclasses import replace

import numpy as np
import pytest

import bpfit
from bpfit.core.data import Data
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
