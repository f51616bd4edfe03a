import csv
import io
import json
import sys

import numpy as np
import pytest

import bpfit
from bpfit.cli import main


@pytest.fixture
def run(capsys, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)

    def run(*arguments, stdin="", status=0):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin.encode())))
        assert main([str(argument) for argument in arguments]) == status
        output = capsys.readouterr()
        return output.err if status == 2 else output.out

    return run


def close_to(values):
    """A few predictions come from numpy there, and from the kernels here."""
    return pytest.approx(values, rel=1e-12)


def test_train_then_predict(run):
    result = json.loads(run("train", "--formula", "-x^2", "--range", "-pi", "-1e-3", "--out", "out", "--json"))
    assert (result["ending"], result["scores"][0]["count"]) == ("epochs done", 900)
    expected = bpfit.load("out/fit.bpfit").predict([-2, -0.001, -np.pi / 2]).tolist()
    assert expected[0] == pytest.approx(-4, abs=0.05)
    assert list(map(float, run("predict", "out/fit.bpfit", "-2", "-1e-3", "-pi/2").split())) == close_to(expected)
    assert list(map(float, run("predict", "out/fit.bpfit", stdin="\ufeff-2\r\n\n-1e-3").split())) == close_to(
        expected[:2]
    )


def test_predict_takes_rows_of_several_inputs(run):
    x = np.random.default_rng(0).random((20, 2))
    (model := bpfit.train(x, x, epochs=3)).save("two.bpfit")
    for text in (run("predict", "two.bpfit", "1,2", "3,4"), run("predict", "two.bpfit", 1, 2, 3, 4)):
        assert np.loadtxt(io.StringIO(text)) == close_to(model.predict([[1, 2], [3, 4]]))
    assert "line 2 has 1 value" in run("predict", "two.bpfit", stdin="1 2\n3\n", status=2)
    assert "line 1: “nan” is not a number" in run("predict", "two.bpfit", stdin="1 nan\n", status=2)


def test_out_replaces_files_only_when_forced(run):
    run("train", "--out", "out", "--epochs", 1)
    assert "--force" in run("train", "--out", "out", "--epochs", 2, status=2)
    assert bpfit.load("out/fit.bpfit").epoch == 1
    run("train", "--out", "out", "--epochs", 2, "--force")
    assert bpfit.load("out/fit.bpfit").epoch == 2


def test_failures_have_their_own_exit_status(run, tmp_path):
    assert "Diverged" in run("train", "--learning-rate", 10, "--out", "out", status=1)
    assert not (tmp_path / "out").exists()
    assert "hidden" in run("train", "--hidden", 0, status=2)
    assert "Cannot read" in run("predict", "absent.bpfit", 1, status=2)
    (tmp_path / "file").touch()
    assert "Cannot write to" in run("train", "--epochs", 1, "--out", "file/out", status=2)


@pytest.mark.skipif(sys.platform != "linux", reason="other systems' menus cannot be redirected")
def test_the_launcher_comes_and_goes(run, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))
    monkeypatch.setattr(sys, "executable", "/my $apps/100%/python")
    run("install-launcher")
    entry = tmp_path / "applications/bpfit.desktop"
    assert r'Exec="/my \\$apps/100%%/python" "-m" "bpfit" %f' in entry.read_text(encoding="utf-8")
    run("install-launcher", "--remove")
    assert not entry.exists()


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux lacks libraries")
def test_missing_system_libraries_are_named(run, monkeypatch):
    from bpfit.gui.startup import system

    monkeypatch.setenv("QT_QPA_PLATFORM", "xcb")
    monkeypatch.setattr(system, "_load_error", lambda name: "absent" * ("cursor" in str(name) or "qxcb" in str(name)))
    assert "apt install libxcb-cursor0 fonts" in run(status=2)


def test_columns_by_name_or_by_position_from_one(run, tmp_path):
    (tmp_path / "t.csv").write_text("a,1,c\n" + "".join(f"{n * n},{n % 3},{-n}\n" for n in range(9)))
    run("train", "t.csv", "--x", "a", "2", "--y", "3", "--epochs", 1, "--out", "out")
    data = bpfit.load("out/fit.bpfit").data
    assert (data.x_names, data.y_names) == (("a", "1"), ("c",))
    assert "both column 2's name" in run("train", "t.csv", "--y", "1", status=2)
    assert "not both" in run("train", "t.csv", "--noise", "1", status=2)


def test_fit_prints_settings_that_repeat_it(run):
    data = "--formula", "ln(x)", "--range", "-1", "9", "--samples", "100"
    repeat = run("fit", *data, "--out", "fit").splitlines()[1].partition(": ")[2]
    assert json.loads(run("train", *data, *repeat.split(), "--out", "train", "--json"))["notes"][0].startswith(
        "11 points"
    )
    assert np.array_equal(bpfit.load("fit/fit.bpfit").weights, bpfit.load("train/fit.bpfit").weights)


def test_sweep_prints_what_single_runs_give(run):
    vary = "--vary", "hidden", "5", "4,4", "--vary", "learning-rate", "0.05", "30"
    rows = list(csv.DictReader(io.StringIO(run("sweep", "--epochs", 9, *vary, "--seeds", 3))))
    assert [(row["hidden"], row["diverged"]) for row in rows] == [("5", "0"), ("5", "3"), ("4,4", "0"), ("4,4", "3")]
    single = "train", "--epochs", 9, "--hidden", "4,4", "--learning-rate", 0.05, "--json", "--seed"
    errors = sorted(json.loads(run(*single, seed))["scores"][0]["rmse"] for seed in range(3))
    assert [float(rows[2][f"rmse_{which}"]) for which in ("best", "median", "worst")] == errors
    assert "Not used by lm" in run("sweep", "--optimizer", "lm", *vary, status=2)


def test_a_sweep_obeys_the_settings_given_or_says_why_not(run):
    def sweep(*given):
        return list(
            csv.DictReader(io.StringIO(run("sweep", "--samples", 40, *given, "--vary", "optimizer", "sgd", "lm")))
        )

    given = "--epochs", 520, "--loss", "huber", "--weight-decay", 0
    alone = json.loads(run("train", "--samples", 40, *given, "--optimizer", "lm", "--json"))
    _sgd, lm = sweep(*given)
    assert (float(lm["rmse_median"]), lm["note"]) == (alone["scores"][0]["rmse"], "")
    sgd, lm = sweep("--momentum", 0.5)
    assert not sgd["note"] and "epochs is 60" in lm["note"] and "momentum: Not used by lm" in lm["note"]
    sgd, lm = sweep("--optimizer", "lm", "--weight-decay", "auto")
    assert "weight_decay is 0" in sgd["note"] and not lm["note"]


def test_a_sweep_compares_all_its_runs_by_one_named_output(run, tmp_path):
    x = np.linspace(0, 6, 60)
    np.savetxt(tmp_path / "two.csv", np.c_[x, 1e6 * x**2, np.sin(2 * x)], delimiter=",", header="t,big,small")
    options = "two.csv", "--x", "t", "--y", "big", "small", "--optimizer", "lm"
    rows = list(csv.DictReader(io.StringIO(run("sweep", *options, "--vary", "hidden", 1, 2, 3, 8, 20))))
    for row in rows:
        alone = json.loads(run("train", *options, "--hidden", row["hidden"], "--json"))["scores"]
        assert (row["output"], float(row["rmse_median"])) == ("small", alone[1]["rmse"])


def test_fit_names_outliers_and_repeats_a_log_of_some_inputs(run):
    random = np.random.default_rng(1)
    a, b = random.uniform(-1, 1, 150), 10 ** random.uniform(-2, 3, 150)
    y = a + np.sin(np.log10(b)) + random.normal(0, 0.02, 150)
    y[9] = -999
    np.savetxt("table.csv", np.column_stack([a, b, y]), delimiter=",", header="x1,x2,y", comments="")
    result = json.loads(run("fit", "table.csv", "--holdout", "10%", "--json"))
    assert result["outliers"] == [9] and "row 10" in result["notes"][-1] and result["settings"]["holdout"] == 0.1
    assert json.loads(run("fit", "table.csv", "--outliers", "keep", "--json"))["outliers"] == []
    repeat = run("fit", "table.csv", "--out", "fit").splitlines()[1].partition(": ")[2]
    assert "--log-inputs x2" in repeat
    run("train", "table.csv", *repeat.split(), "--out", "train")
    assert np.array_equal(bpfit.load("fit/fit.bpfit").weights, bpfit.load("train/fit.bpfit").weights)


def test_branches_are_named_and_can_be_fitted(run, tmp_path):
    x = np.append(np.linspace(0, 1, 15), np.linspace(1, 0, 15))
    np.savetxt(tmp_path / "loop.csv", np.column_stack([x, x + (np.arange(30) >= 15)]), delimiter=",")
    assert "--branch rising or --branch falling" in run("fit", "loop.csv")
    assert json.loads(run("fit", "loop.csv", "--branch", "falling", "--json"))["left_out"] == list(range(15))
