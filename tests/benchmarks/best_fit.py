"""Best fit beside SciPy's smoothing spline. The argument is a folder of NIST StRD nonlinear regression files."""

import sys
from pathlib import Path

import numpy as np
from scipy.interpolate import make_smoothing_spline
from timing import row, seconds, table

import bpfit

CURVES = {
    "peaks": lambda t: 1 / (1 + (80 * (t - 0.6)) ** 2) + np.exp(-((9 * t - 2) ** 2)) / 2,
    "steps": lambda t: np.floor(3.5 * t) / 3,
    "oscillation": lambda t: np.exp(-2 * t) * np.cos(45 * t),
    "saturation": lambda t: t / (0.03 + t),
}


def spline(x, y):
    places, groups, counts = np.unique(x, return_inverse=True, return_counts=True)
    unit = np.ptp(x) / len(places)  # SciPy's search for the smoothness suits a spacing near 1
    fitted = make_smoothing_spline(places / unit, np.bincount(groups, y) / counts, w=counts)
    return lambda at: fitted(at / unit)


def held_out_rmse(fitter, x, y):
    order = np.argsort(x, kind="stable")
    x, y, errors = x[order], y[order], []
    for fold in range(5):
        held = np.arange(len(x)) % 5 == fold
        held[[0, -1]] = False
        errors += list(fitter(x[~held], y[~held])(x[held]) - y[held])
    return float(np.sqrt(np.mean(np.square(errors))))


def compare(title, sets):
    table(title, "Best fit's held-out RMSE", "Spline's", "Ratio")
    ratios = []
    for name, (x, y) in sets.items():
        ours, theirs = held_out_rmse(lambda x, y: bpfit.fit(x, y).predict, x, y), held_out_rmse(spline, x, y)
        ratios.append(ours / theirs)
        row(name, ours, theirs, f"{ratios[-1]:.3f}")
    row("Geometric mean", "", "", f"{np.exp(np.log(ratios).mean()):.3f}")


if __name__ == "__main__":
    tables = {path.stem: np.loadtxt(path, skiprows=60) for path in sorted(Path(sys.argv[1]).glob("*.dat"))}
    compare("NIST set", {name: (rows[:, 1], rows[:, 0]) for name, rows in tables.items() if len(rows) >= 30})
    random = np.random.default_rng(11)

    def points(curve, t, noise=0.03):
        return t, curve(t) + random.normal(0, noise, len(t))

    compare("250 uneven points", {name: points(curve, random.beta(1, 1.6, 250)) for name, curve in CURVES.items()})
    table("Seconds", "1,000 rows, no noise", "1,000 rows", "100,000 rows")
    for name, curve in CURVES.items():
        cases = [points(curve, random.random(rows), noise) for rows, noise in ((1000, 0), (1000, 0.03), (10**5, 0.03))]
        row(name, *(seconds(lambda case=case: bpfit.fit(*case)) for case in cases))
