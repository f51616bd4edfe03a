import errno
import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import bpfit
from bpfit.core.errors import InputError
from bpfit.core.training.run import Run
from bpfit.files import export, saved
from fits import fits

FIXTURES = Path(__file__).parent / "fixtures"
VERSION_1 = (FIXTURES / "version-1.bpfit").read_bytes()


@given(fits())
def test_save_and_load_is_exact(fit):
    loaded = saved.decode(saved.encode(fit), "fit")
    assert (loaded.settings, loaded.epoch, loaded.ending) == (fit.settings, fit.epoch, fit.ending)
    assert loaded.outliers.tolist() == fit.outliers.tolist()
    assert (loaded.data.x_names, loaded.data.y_names) == (fit.data.x_names, fit.data.y_names)
    for part in (lambda f: f.weights, lambda f: f.losses, lambda f: f.data.x, lambda f: f.predict(f.data.x)):
        np.testing.assert_array_equal(part(loaded), part(fit), strict=True)
    assert saved.encode(loaded) == saved.encode(fit)


def test_long_arrays_are_packed_exactly(tmp_path):
    x = np.random.default_rng(0).random(60_000)
    bpfit.train(x, x, epochs=1).save(path := tmp_path / "big.bpfit")
    assert path.stat().st_size < 12 * 2 * len(x)
    assert np.array_equal(bpfit.load(path).data.y, x)


def test_a_version_1_file_opens_whole():
    model = bpfit.load(FIXTURES / "version-1.bpfit")
    assert model.predict([1.5, 2.5]) == pytest.approx([4.407372683065735, 13.219407699276399], rel=1e-12)
    assert (model.data.recipe.formula, len(model.data), model.losses.shape) == ("e^x", 12, (9, 2))
    assert [score.count for score in model.scores()] == [9, 3, 300]


def test_a_version_2_file_opens_whole():
    model = bpfit.load(FIXTURES / "version-2.bpfit")
    assert model.predict([[0.5, 30]]) == pytest.approx([1.766116603573935], rel=1e-12)
    assert (model.settings.log_x, model.settings.committee, model.outliers.tolist()) == (("x2",), 2, [4])
    assert [score.count for score in model.scores()] == [19, 5]


def test_a_version_3_file_opens_whole():
    model = bpfit.load(FIXTURES / "version-3.bpfit")
    data = model.data
    assert model.predict(2.5) == pytest.approx(0.915841725662734, rel=1e-12)
    assert (data.source, data.test_source, data.test_rows, data.left_out.tolist()) == ("cell.csv", "check.csv", 3, [4])
    assert data.sigma[:2].tolist() == [0.01, 0.012] and np.isnan(data.sigma[-1])
    assert (model.settings.monotonic, model.losses.shape[1], model.verdict.met) == ("increasing", 3, True)
    assert [score.count for score in model.scores()] == [11, 3]


def test_a_version_3_file_keeps_its_split_by_single_rows(tmp_path):
    model = bpfit.load(FIXTURES / "version-3-repeats.bpfit")
    model.save(tmp_path / "again.bpfit")
    for each in (model, bpfit.load(tmp_path / "again.bpfit")):
        assert each.rows.held_out.tolist() == [4, 7, 14, 17, 22, 30, 31]
        assert each.rows.test.tolist() == [3, 12, 18, 21, 26, 27, 32]
        assert each.predict(2.5) == pytest.approx(1.8770131635016354, rel=1e-12)
    assert Run(model.data, model.settings).finish().weights == pytest.approx(model.weights, rel=1e-9)


def test_a_version_4_file_opens_whole():
    model = bpfit.load(FIXTURES / "version-4.bpfit")
    assert model.predict(2.5) == pytest.approx(1.8580822609020677, rel=1e-12)
    assert (model.rows.held_out.tolist(), model.rows.test.tolist()) == (
        [12, 13, 14, 24, 25, 26],
        [9, 10, 11, 27, 28, 29],
    )
    assert (model.outliers.tolist(), model.unseen_rmse) == ([16], (0.03136029256516139,))


def test_the_c_header_gives_the_rows_left_out_and_the_error_on_unseen_ones(tmp_path):
    bpfit.load(FIXTURES / "version-4.bpfit").export(tmp_path, "c")
    header = (tmp_path / "model.h").read_text(encoding="utf-8")
    assert "Points left out: 1 of 36 (1 as outliers)." in header and "estimated RMSE 0.0314 on unseen points" in header


def test_a_test_share_is_saved(tmp_path):
    model = bpfit.train(np.arange(30), np.arange(30) % 7, test="20%", holdout=0.2, epochs=2)
    model.save(tmp_path / "fit.bpfit")
    assert np.array_equal(bpfit.load(tmp_path / "fit.bpfit").rows.roles, model.rows.roles)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (VERSION_1[:500], "damaged"),
        (b"", "damaged"),
        (b"[" * 100_000, "damaged"),
        (VERSION_1.replace(b'"version": 1', b'"version": 99, "novelty": 1'), "newer BPFit"),
        (VERSION_1.replace(b'"tanh"', b'"exec(z)"'), "Unknown name"),
        (VERSION_1.replace(b'"thresholds": [', b'"thresholds": [NaN,'), "finite"),
        (VERSION_1.replace(b'"hidden": [\n   3', b'"hidden": [4'), "do not suit a 1-4-2-1"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_gets_a_clear_message(content, cause):
    with pytest.raises(InputError, match=cause):
        saved.decode(content, "fit")


@given(st.randoms(use_true_random=False), st.sampled_from([None, [], {}, -1, 1e308, "x", [[]], True, [1, 2]]))
def test_any_change_to_a_file_gives_a_fit_or_a_message(random, value):
    parent = document = json.loads(
        random.choice([VERSION_1, *((FIXTURES / f"version-{n}.bpfit").read_bytes() for n in (3, 4))])
    )
    while True:
        key = random.choice(list(parent) if isinstance(parent, dict) else range(len(parent)))
        if not (parent[key] and isinstance(parent[key], dict | list)) or random.random() < 0.3:
            break
        parent = parent[key]
    parent[key] = value
    try:
        fit = saved.decode(json.dumps(document).encode(), "fit")
    except InputError as error:
        assert "fit" in str(error)
    else:
        assert fit.predict(fit.data.x).shape == fit.data.y.shape


def test_a_full_disk_leaves_the_previous_file(tmp_path, monkeypatch):
    def full(_descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    (path := tmp_path / "fit.bpfit").write_text("previous")
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(InputError, match="No space left"):
        saved.save(saved.decode(VERSION_1, "fit"), path)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["previous"]


def test_a_process_killed_mid_write_leaves_the_previous_file(tmp_path):
    (path := tmp_path / "fit.bpfit").write_text("previous")
    script = (
        "import os, sys, pathlib; from bpfit.files.disk import write_file;"
        "write_file(pathlib.Path(sys.argv[1]), lambda: (bytes(99999) if n else os._exit(9) for n in (1, 0)))"
    )
    assert subprocess.call([sys.executable, "-c", script, path]) == 9
    assert path.read_text() == "previous"


@pytest.mark.parametrize("run", ["run-1-10-1", "run-1-6-4-1"])
def test_the_originals_weights_give_its_predictions(run, tmp_path):
    x, expected = np.loadtxt(FIXTURES / run / "predictions.txt").T
    model = bpfit.load(FIXTURES / run / "weights.txt")
    assert model.predict(x) == pytest.approx(expected, abs=1e-4)
    assert bpfit.load(FIXTURES / run / "bias.txt", "tanh").predict(x) != pytest.approx(expected, abs=0.1)
    model.save(tmp_path / "again.bpfit")
    assert np.array_equal(bpfit.load(tmp_path / "again.bpfit").predict(x), model.predict(x))


def test_our_own_weights_txt_keeps_its_activation_and_log_axes(tmp_path):
    model = saved.decode(VERSION_1, "fit")
    reopened = bpfit.load(export.to_new_folder(model, tmp_path) / "weights.txt")
    assert reopened.predict([1.5, 2.5]) == pytest.approx(model.predict([1.5, 2.5]), rel=1e-12)


@pytest.mark.parametrize(("weights", "cause"), [("1\t2\t\n\n3\t\n", "does not match"), ("1\t-nan(ind)\t\n", "line 1")])
def test_bad_original_files_name_their_cause(tmp_path, weights, cause):
    (tmp_path / "weights.txt").write_text(weights)
    (tmp_path / "bias.txt").write_text("0\t\n1\t2\t\n3\t\n")
    with pytest.raises(InputError, match=cause):
        bpfit.load(tmp_path / "weights.txt")


def test_powers_that_version_1_took_without_brackets_keep_their_meaning():
    model = bpfit.load(FIXTURES / "version-1-loose-powers.bpfit")
    assert (model.data.recipe.formula, model.data.recipe.start) == ("e^-2*x + 2^3*(x-1)", "-2^1*pi")
    assert model.data.recipe.data().y == pytest.approx(model.data.y, rel=1e-14)
    assert model.predict(0.5) == pytest.approx(-23.442312093527086, rel=1e-12)
    assert Run(model.data, model.settings).finish().weights == pytest.approx(model.weights, rel=1e-9)
    assert saved.decode(saved.encode(model), "again").settings == model.settings
