"""Best fit on public data. The argument is a folder that holds nist/ and uci/.

nist/ has Statistical Reference Datasets for nonlinear regression. uci/ has NAME.txt, whose last column is y, and
NAME-test-rows.txt, with a line of row numbers for each split.
"""

import sys
from pathlib import Path
from time import perf_counter

import numpy as np
from peers import catboost, spline
from timing import row, table

import bpfit


def rms(values):
    return float(np.sqrt(np.mean(np.square(values))))


def held_out_rmse(fitter, x, y):
    order = np.argsort(x, kind="stable")
    x, y, errors = x[order], y[order], []
    for fold in range(5):
        held = np.arange(len(x)) % 5 == fold
        held[[0, -1]] = False
        errors += list(fitter(x[~held], y[~held])(x[held]) - y[held])
    return rms(errors)


def nist(folder):
    table("NIST set", "Best fit's held-out RMSE", "Spline's", "Ratio")
    ratios = []
    for path in sorted(folder.glob("*.dat")):
        y, x = np.loadtxt(path, skiprows=60).T
        if len(x) >= 30:
            ours, theirs = held_out_rmse(lambda x, y: bpfit.fit(x, y).predict, x, y), held_out_rmse(spline, x, y)
            ratios.append(ours / theirs)
            row(path.stem, ours, theirs, f"{ratios[-1]:.3f}")
    row("Geometric mean", "", "", f"{np.exp(np.log(ratios).mean()):.3f}")


def one_split(rows, test, peer):
    training, tested = np.delete(rows, test, axis=0), rows[test]
    start = perf_counter()
    model = bpfit.fit(training[:, :-1], training[:, -1])
    seconds = perf_counter() - start
    theirs = rms(peer(training[:, :-1], training[:, -1])(tested[:, :-1]) - tested[:, -1])
    return rms(model.predict(tested[:, :-1]) - tested[:, -1]), model.choice.unseen_rmse[0], theirs, seconds


def uci(folder):
    table("Mean over the splits", "Test RMSE", "Best fit's estimate", "CatBoost's test RMSE", "Best fit's seconds")
    for path in sorted(folder.glob("*-test-rows.txt")):
        name = path.name.removesuffix("-test-rows.txt")
        rows = np.loadtxt(folder / f"{name}.txt")
        row(name, *np.mean([one_split(rows, test, catboost) for test in np.loadtxt(path, int)], axis=0).tolist())


if __name__ == "__main__":
    nist(Path(sys.argv[1], "nist"))
    uci(Path(sys.argv[1], "uci"))
