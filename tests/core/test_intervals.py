import warnings
from contextlib import suppress

import mpmath
import numpy as np
import pytest

import bpfit
from bpfit.core.uncertainty.band import NoBandError
from bpfit.core.uncertainty.variances import t_quantile

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
GRID = np.linspace(0, 1, 300)


def students_share(t, freedom):
    return 1 - float(mpmath.betainc(freedom / 2, 0.5, 0, freedom / (freedom + t * t), regularized=True))


def students_t(level, freedom):
    return float(mpmath.findroot(lambda t: students_share(t, freedom) - level, (0.1, 20), "bisect", verify=False))


def inside(limits, y):
    return (limits[0] <= y) & (y <= limits[1])


def width(model, x, **options):
    low, high = model.interval(x, **options)
    return high - low


@pytest.mark.parametrize("freedom", [1, 1.5, 2, 7.3, 40, 5000])
@pytest.mark.parametrize("level", [0.01, 0.5, 0.95, 0.9999])
def test_students_t(level, freedom):
    assert students_share(t_quantile(level, freedom), freedom) == pytest.approx(level, abs=1e-9)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("rows", [3, 12, 45])
def test_a_line_has_the_textbooks_intervals(rows, weighted, seed):
    random = np.random.default_rng(seed)
    x = np.sort(random.uniform(100, 140, rows))
    sigma = random.uniform(0.5, 3, rows) if weighted else np.ones(rows)
    y = 3 * x - 7 + sigma * random.normal(size=rows)
    model = bpfit.train(x, y, sigma=sigma if weighted else None, hidden=(), optimizer="lm", weight_decay=0)
    w = 1 / sigma**2
    mean_x, mean_y = np.average(x, weights=w), np.average(y, weights=w)
    sxx = w @ (x - mean_x) ** 2
    line = mean_y + (w * (x - mean_x)) @ (y - mean_y) / sxx * (x - mean_x)
    s, leverage = np.sqrt(w @ (y - line) ** 2 / (rows - 2)), 1 / w.sum() + (x - mean_x) ** 2 / sxx
    t = students_t(0.9, rows - 2)
    assert model.predict(x) == pytest.approx(line, abs=1e-6)
    assert width(model, x, level=0.9, kind="confidence") == pytest.approx(2 * t * s * np.sqrt(leverage), rel=1e-6)
    assert width(model, x, level=0.9) == pytest.approx(2 * t * s * np.sqrt(leverage + sigma**2), rel=1e-6)


@pytest.mark.parametrize("make", [bpfit.fit, bpfit.train], ids=["best fit", "plain BP"])
def test_bands_follow_noise_that_grows_tenfold(make):
    readings, curves = [], []
    for seed in range(8):
        random = np.random.default_rng(seed)
        x = random.random(300)
        y, new = (np.sin(5 * at) + (0.01 + 0.09 * at) * random.normal(size=300) for at in (x, GRID))
        model = make(x, y)
        readings.append(inside(model.interval(GRID), new))
        curves.append(inside(model.interval(GRID, kind="confidence"), np.sin(5 * GRID)))
    thirds = np.reshape(readings, (8, 3, 100)).mean(axis=(0, 2))
    assert ((thirds > 0.92) & (thirds < 0.98)).all()
    assert np.mean(curves) > 0.9


@pytest.mark.parametrize("rows", [24, 200])
@pytest.mark.parametrize("seed", range(3))
def test_the_band_widens_in_a_gap_and_beyond_the_data(rows, seed):
    x = np.concatenate([np.linspace(0, 0.35, rows // 2), np.linspace(0.65, 1, rows // 2)])
    model = bpfit.fit(x, np.sin(7 * x) + np.random.default_rng(seed).normal(0, 0.03, rows))
    usual = np.median(width(model, x, kind="confidence"))
    assert (width(model, [-0.15, 0.5, 1.15], kind="confidence") > 2 * usual).all()


def test_a_committee_on_several_inputs_and_outputs():
    random = np.random.default_rng(0)
    x = random.random((1300, 3))
    y = np.column_stack([np.sin(4 * x[:, 0]) * x[:, 1], 100 * x[:, 2] ** 2]) + [0.02, 5] * random.normal(size=(1300, 2))
    model = bpfit.train(x[:300], y[:300], optimizer="lm", hidden=(24, 12), committee=4, activation="tanh")
    assert inside(model.interval(x[300:]), y[300:]).mean(axis=0) == pytest.approx([0.95, 0.95], abs=0.035)
    assert model.interval(x[0])[0].shape == (2,)


def test_on_a_log_axis_noise_is_a_share_of_y_and_so_is_sigma():
    random = np.random.default_rng(0)
    y = 10 ** (4 * GRID) * (1 + 0.05 * random.normal(size=300))
    plain, stated = (
        bpfit.train(GRID, y, sigma=each, optimizer="lm", log_y=True, hidden=2) for each in (None, 0.05 * y)
    )
    assert width(plain, GRID) / plain.predict(GRID) == pytest.approx(3.92 * 0.05, rel=0.2)
    assert stated.predict(GRID) == pytest.approx(plain.predict(GRID), rel=1e-6)


def test_held_out_rows_widen_a_band_that_they_contradict():
    random = np.random.default_rng(0)
    y = np.sin(5 * GRID) + 0.02 * random.normal(size=300)
    held = bpfit.train(GRID, y, holdout=0.3, epochs=1).rows.held_out
    y[held] += 0.1 * random.normal(size=len(held))
    model = bpfit.train(GRID, y, holdout=0.3, optimizer="lm")
    assert inside(model.interval(GRID[held]), y[held]).mean() > 0.9


@pytest.mark.parametrize(
    ("y", "settings", "reason"),
    [
        (np.sin(20 * GRID), {"hidden": 1}, "misses part of the pattern"),
        (GRID, {"loss": "huber"}, "squared loss"),
        (GRID > 0.5, {}, "0 or 1"),
        (np.array([0, 3, 1, 4]), {"optimizer": "lm", "weight_decay": 0}, "too many weights"),
        (GRID, {"hidden": (64, 64), "epochs": 1}, "2,000 weights"),
        (np.array([1, 3]), {}, "3 points"),
    ],
)
def test_where_there_is_no_band_it_says_why(y, settings, reason):
    with pytest.raises(ValueError, match=reason):
        bpfit.train(np.linspace(0, 1, len(y)), y, **settings).interval(0.5)


def test_a_saved_fit_has_the_same_band(tmp_path):
    x = np.linspace(1, 9, 15)
    model = bpfit.fit(x, np.sqrt(x) + 0.01 * np.cos(40 * x), sigma=0.01 * x, leave_out=[4], test=(x + 0.1, x))
    model.save(tmp_path / "fit.bpfit")
    assert np.array_equal(bpfit.load(tmp_path / "fit.bpfit").interval(x), model.interval(x))


@pytest.mark.parametrize("seed", range(60))
def test_any_fit_has_a_band_around_its_prediction_or_a_reason(seed):
    random = np.random.default_rng(seed)

    def pick(*options):
        return options[random.integers(len(options))]

    rows, inputs = pick(3, 4, 9, 40, 300), pick(1, 1, 1, 3)
    x = pick(random.random((rows, inputs)), np.arange(rows * inputs).reshape(rows, inputs) % 2 + 0.0 * inputs)
    x[0], x[-1] = 0, 1
    y = pick(0, 1, 1) * np.sin(3 * x[:, 0]) + pick(0, 1e-9, 0.1) * random.normal(size=rows) + 2
    x, y = x * pick(1, 1e-30, 1e40) + pick(0, 0, 1e-28), y * pick(1, 1e-80, 1e80)
    settings = {"hidden": pick((), 1, 8, (4, 4)), "activation": pick("sigmoid", "relu", "sin"), "log_y": pick(0, 1)}
    settings |= pick({"epochs": 1}, {"optimizer": "adam"}, {"optimizer": "lm"}, {"optimizer": "lm", "teacher": True})
    model = bpfit.train(x, y, sigma=pick(None, y * random.uniform(0.01, 1, rows)), **settings)
    try:
        with warnings.catch_warnings(action="error"):
            low, high = model.interval(x)
    except ValueError as error:
        assert "There is no band" in str(error)
    else:
        assert (low <= model.predict(x)).all() and (model.predict(x) <= high).all()


def plateau(x):
    return 0.1 * x - np.exp(-45 * x) + 0.4 * np.exp(60 * (x - 1)) + 0.03 * np.tanh(40 * (x - 0.67))


@pytest.mark.parametrize("seed", range(4))
def test_a_bend_between_two_rows_neither_balloons_the_band_nor_spoils_solving(seed):
    x = np.linspace(0, 1, 21)
    y = plateau(x) + 0.001 * np.random.default_rng(seed).normal(size=21)
    free, held = (
        bpfit.train(x, y, hidden=5, init="grow", optimizer="lm", monotonic=way) for way in ("none", "increasing")
    )
    assert width(free, GRID).max() < 3 * np.ptp(y)
    low, high = held.interval(GRID)
    assert low.min() > y[0] - 0.05 and high.max() < y[-1] + 0.05
    assert inside((low, high), plateau(GRID)).mean() > 0.9
    for model in (free, held):
        first, last = model.solve_interval(plateau(0.4))
        assert 0.25 < first < 0.4 < last < 0.55


def test_readings_that_share_their_error_count_as_one():
    x, widths = np.repeat(np.linspace(0, 3, 14), 8), []
    for seed in range(20):
        random = np.random.default_rng(seed)
        y = np.sin(x) + np.repeat(random.normal(0, 0.05, 14), 8) + random.normal(0, 0.005, 112)
        with suppress(NoBandError):
            widths.append(np.median(width(bpfit.train(x, y, optimizer="lm", hidden=2), x)))
    assert np.median(widths) == pytest.approx(3.92 * 0.05, rel=0.25)
