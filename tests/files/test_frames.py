import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import bpfit

FRAME = pd.DataFrame(np.random.default_rng(0).random((30, 2)), columns=["load", "heat"]).eval(
    "strain = load - 3 * heat"
)
INPUTS = ["load", "heat"]


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    bpfit.train(FRAME[INPUTS], FRAME["strain"], epochs=3).save(path := tmp_path_factory.mktemp("fit") / "fit.bpfit")
    return bpfit.load(path)


def test_names_become_the_fits(model):
    assert (model.data.x_names, model.data.y_names) == (("load", "heat"), ("strain",))
    assert bpfit.fit(FRAME["load"], FRAME[["strain"]]).data.x_names == ("load",)


def test_predict_matches_columns_by_name(model):
    right = model.predict(FRAME[INPUTS].to_numpy())
    for frame in (FRAME[INPUTS], FRAME[INPUTS[::-1]], FRAME.assign(note="ok"), pd.DataFrame(FRAME[INPUTS].to_numpy())):
        assert np.array_equal(model.predict(frame), right)
    assert model.predict(FRAME.iloc[4][::-1]) == pytest.approx(right[4])
    for frame in (FRAME[["load", "strain"]], FRAME[["load", "heat", "heat"]]):
        with pytest.raises(ValueError, match="inputs are load, heat"):
            model.predict(frame)


def test_a_fit_without_names_goes_by_position():
    unnamed = pd.DataFrame(FRAME[INPUTS].to_numpy())
    model = bpfit.train(unnamed, FRAME["strain"].to_numpy(), epochs=3)
    assert model.data.x_names == ("x1", "x2")
    for frame in (FRAME[INPUTS], unnamed[[1, 0]], unnamed.set_axis(["x1", "x2"], axis=1)[["x2", "x1"]]):
        assert np.array_equal(model.predict(frame), model.predict(unnamed.to_numpy()))


def test_reading_needs_neither_pandas_nor_numba_nor_qt(tmp_path):
    (path := tmp_path / "t.csv").write_text("1,2\n2,5\n")
    script = "import sys, bpfit; bpfit.read_data(sys.argv[1]); print({'pandas', 'numba', 'PySide6'} & {*sys.modules})"
    assert subprocess.check_output([sys.executable, "-c", script, path], text=True).strip() == "set()"
