import multiprocessing
import pickle
import subprocess
import sys

import numpy as np
import pytest

import bpfit
from bpfit.cli import main
from bpfit.core.errors import AmbiguityError
from bpfit.core.formula.parser import FormulaError

X = np.linspace(0, 3, 40)


@pytest.mark.parametrize(
    ("x", "y", "settings", "cause"),
    [
        (X, X, {"hidden": (0,)}, "hidden.*1 to 1,024"),
        (X, X, {"hidden": (2.5,)}, "hidden.*whole"),
        (X, X, {"hidden": (4,) * 9}, "8 hidden layers"),
        (X, X, {"hidden": (400, 400)}, "161,601 weights"),
        (X, X, {"hidden": (50, 50), "optimizer": "lm"}, "2,000"),
        (X, X, {"learning_rate": -1}, "learning_rate.*above 0"),
        (X, X, {"learning_rate": float("nan")}, "learning_rate.*nan"),
        (X, X, {"activation": "sigmod"}, "sigmod.*unknown.*sigmoid"),
        (X, X, {"activation": "tanh,relu"}, "2 activations for 1"),
        (X, X, {"weight_decay": "auto"}, "lm only"),
        (X, X, {"epoch": 5}, "no such setting; try epochs"),
        (X, X, {"log_x": True}, "log_x.*above 0"),
        (X, X, {"learning_rate": 50}, "Diverged"),
        (X, X[1:], {}, "40 rows but y has 39"),
        (X, np.where(X > 1, np.nan, X), {}, r"y\[14\] is NaN"),
        (np.ones(40), X, {}, "x is constant"),
        (["a", "b"], [1, 2], {}, "x must be an array of numbers"),
        (X * 1j, X, {}, "complex"),
        ([], [], {}, "at least 2 points"),
    ],
)
def test_bad_input_names_its_cause(x, y, settings, cause):
    with pytest.raises(ValueError, match=cause):
        bpfit.train(x, y, **settings)


@pytest.mark.parametrize("optimizer", ["sgd", "adam", "lm"])
def test_constant_y_fits_as_that_constant(optimizer):
    assert bpfit.train(X, np.full(40, 0.1), optimizer=optimizer).predict([-5, 1, 9]).tolist() == [0.1] * 3


def test_predictions_have_the_shape_of_y():
    both = np.column_stack([X, X**2])
    assert bpfit.train(X, X).predict(X).shape == (40,)
    assert bpfit.train(X, X).predict(1.0).shape == ()
    assert bpfit.train(X, X[:, None]).predict(X).shape == (40, 1)
    model = bpfit.train(both, both[:, ::-1], optimizer="lm")
    assert model.predict(both) == pytest.approx(both[:, ::-1], abs=0.01)
    assert model.predict([1, 1]).shape == (2,)
    with pytest.raises(ValueError, match="takes 2 input"):
        model.predict(X)


def test_a_model_keeps_its_own_copy_of_the_data():
    x = X.copy()
    model = bpfit.train(x, X, epochs=1)
    x[:] = 0
    assert np.array_equal(model.data.x, X)


def test_nothing_but_the_window_imports_qt():
    script = "import sys, bpfit.cli; bpfit.cli.main(['train', '--epochs', '1']); sys.exit('PySide6' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, check=False).returncode == 0


@pytest.mark.parametrize("settings", [{"hidden": 0}, {"activation": "sin(z"}, {"learning_rate": 50}], ids=str)
def test_a_mistake_in_another_process_comes_back_as_it_was(settings):
    with pytest.raises(ValueError) as here:
        bpfit.train(X, X, **settings)
    with multiprocessing.get_context("spawn").Pool(1) as pool, pytest.raises(ValueError) as there:
        pool.apply_async(bpfit.train, (X, X), settings).get(timeout=120)
    assert (type(there.value), str(there.value), vars(there.value)) == (
        type(here.value),
        str(here.value),
        vars(here.value),
    )


def test_every_kind_of_error_and_a_model_survive_pickling():
    for error in (AmbiguityError("Which?", "decimal", {"point": "1.5"}), FormulaError("No", "sin(", 4)):
        copy = pickle.loads(pickle.dumps(error))
        assert (type(copy), str(copy), vars(copy)) == (type(error), str(error), vars(error))
    model = bpfit.fit(X, np.sin(X))
    assert np.array_equal(pickle.loads(pickle.dumps(model)).predict(X), model.predict(X))


def test_a_tilde_is_the_home_folder(tmp_path, monkeypatch):
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path / "home"))
    monkeypatch.chdir(tmp_path)
    bpfit.train(X, X, epochs=1).save("~/a.bpfit")
    bpfit.load("~/a.bpfit").export("~/out")
    assert len(bpfit.read_data("~/out/dataset.txt")) == 40
    assert main(["export", "~/a.bpfit", "--format", "python", "--out=~/code"]) == 0
    assert [path.name for path in tmp_path.iterdir()] == ["home"] and (tmp_path / "home/code/model.py").exists()
