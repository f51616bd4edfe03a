"""Generated fitting problems with known truth.

There are two parts, with different curves and seeds. Work on Best fit with "practice" alone, and keep "unseen" to
judge the result.
"""

from dataclasses import dataclass, replace
from itertools import product

import numpy as np
from numpy import cos, exp, log, pi, sin, sqrt, tanh

# Each takes t from 0 to 1, and a from 0 to 1 to vary its shape.
SMOOTH = {
    "practice": {
        "sine": lambda t, a: sin((3 + 4 * a) * t + a),
        "decay": lambda t, a: exp(-(2 + 4 * a) * t),
        "saturation": lambda t, a: t / (0.1 + 0.4 * a + t),
        "logistic": lambda t, a: tanh((3 + 5 * a) * (t - 0.4)),
        "bell": lambda t, a: exp(-(((t - 0.45) / (0.2 + 0.15 * a)) ** 2)),
        "root": lambda t, a: sqrt(t + 0.01 + 0.1 * a),
        "cubic": lambda t, a: (t - 0.2) * (t - 0.5 - 0.2 * a) * (t - 1),
        "thermistor": lambda t, a: 1 / (3.35 + 0.29 * log((0.05 + 0.9 * t) / (0.95 + 0.05 * a - 0.9 * t))),
        "runge": lambda t, a: 1 / (1 + (10 + 30 * a) * (t - 0.5) ** 2),
        "cell": lambda t, a: 0.3 * t - exp(-(10 + 10 * a) * t) + 0.3 * exp(12 * (t - 1)),
    },
    "unseen": {
        "damped": lambda t, a: exp(-2 * t) * cos((4 + 4 * a) * t),
        "logarithm": lambda t, a: log(t + 0.03 + 0.2 * a),
        "gompertz": lambda t, a: exp(-(4 + 4 * a) * exp(-6 * t)),
        "planck": lambda t, a: (t + 0.05) ** 3 / (exp((7 + 4 * a) * (t + 0.05)) - 1),
        "gamma": lambda t, a: t ** (1.6 + a),
        "arctan": lambda t, a: np.arctan((4 + 8 * a) * (t - 0.6)),
        "arrhenius": lambda t, a: exp(-(3 + 3 * a) / (0.6 + t)),
        "dose": lambda t, a: exp(-2 * t) - exp(-(6 + 8 * a) * t),
        "hyperbola": lambda t, a: 1 / (t + 0.15 + 0.3 * a),
        "ripple": lambda t, a: t + 0.1 * sin((5 + 4 * a) * t),
    },
}
# The first two or three columns of u run from 0 to 1; u[-1] is the last of them.
SURFACES = {
    "practice": {
        "wave": lambda u, a: sin((2 + 1.5 * a) * u[0]) * exp(u[1] - 0.3 * u[-1] ** 2),
        "sensor": lambda u, a: u[0] * (1 + 0.2 * u[1] + 0.05 * u[-1] ** 2) - (0.02 + 0.1 * a) * u[0] ** 2,
        "gas": lambda u, a: (1 + u[1]) * (1 + 0.3 * u[-1]) / (0.4 + a + u[0]),
        "hill": lambda u, a: exp(-(1 + 2 * a) * ((u[0] - 0.4) ** 2 + (u[1] - 0.6) ** 2 + 0.3 * u[-1] ** 2)),
        "ridge": lambda u, a: tanh((1 + a) * (2 * u[0] - u[1] - 0.5 * u[-1])),
    },
    "unseen": {
        "saddle": lambda u, a: (u[0] - 0.4) ** 2 - (0.5 + a) * (u[1] - 0.5) ** 2 + 0.4 * u[0] * u[-1],
        "rate": lambda u, a: u[0] / (0.3 + a + u[0]) * exp(0.8 * u[1]) * (1 - 0.2 * u[-1]),
        "norm": lambda u, a: sqrt(0.2 + a + u[0] ** 2 + 2 * u[1] ** 2 + u[-1]),
        "swell": lambda u, a: cos((2 + a) * u[0] + u[1]) + 0.5 * u[-1] ** 2,
        "power": lambda u, a: (0.3 + u[0]) ** (1.5 + a) * (1 + u[1]) ** -0.7 * (1 + u[-1]) ** 0.5,
    },
}
# Donoho and Johnstone's four curves (1994) share these places.
_PLACES = np.array([0.1, 0.13, 0.15, 0.23, 0.25, 0.4, 0.44, 0.65, 0.76, 0.78, 0.81])
_JUMPS = np.array([4, -5, 3, -4, 5, -4.2, 2.1, 4.3, -3.1, 2.1, -4.2])
_WIDTHS = np.array([0.005, 0.005, 0.006, 0.01, 0.01, 0.03, 0.01, 0.01, 0.005, 0.008, 0.005])
DONOHO_JOHNSTONE = {
    "blocks": lambda t, a: (t[:, None] > _PLACES) @ _JUMPS,
    "bumps": lambda t, a: (1 + np.abs(t[:, None] - _PLACES) / _WIDTHS) ** -4 @ np.abs(_JUMPS),
    "heavisine": lambda t, a: 4 * sin(4 * pi * t) - np.sign(t - 0.3) - np.sign(0.72 - t),
    "doppler": lambda t, a: sqrt(t * (1 - t)) * sin(2.1 * pi / (t + 0.05)),
}
DETAILED = {
    "practice": {
        "line on a slope": lambda t, a: t + 1 / (1 + ((t - 0.6) / (0.004 + 0.004 * a)) ** 2),
        "edge": lambda t, a: tanh((t - 0.3) / 0.004) * (1 - 0.3 * t) + 0.3 * exp(-(((t - 0.33) / 0.015) ** 2)),
        "chirp": lambda t, a: sin((40 + 30 * a) * t**3),
    },
    "unseen": {
        "spectrum": lambda t, a: exp(-(((t[:, None] - [0.2, 0.24, 0.7]) / [0.005, 0.01, 0.04]) ** 2)) @ [1, 0.6, 0.5],
        "switch-on": lambda t, a: (t > 0.35) * (1 - exp(-25 * abs(t - 0.35)) * cos((90 + 40 * a) * (t - 0.35))),
        "sawtooth": lambda t, a: (t * (3.2 + a)) % 1,
    },
}
PERIODIC = {
    "practice": {"40 periods": lambda t, a: sin(80 * pi * t), "seasons": lambda t, a: 9 * t**2 + sin(50 * pi * t)},
    "unseen": {"beats": lambda t, a: sin(150 * t) + sin(170 * t), "rounded": lambda t, a: tanh(2 * sin(90 * t))},
}
SEVERAL = {
    "practice": {
        "friedman": (8, lambda u: 10 * sin(pi * u[0] * u[1]) + 20 * (u[2] - 0.5) ** 2 + 10 * u[3] + 5 * u[4]),
        "decades": (3, lambda u: sin(3 * u[0]) + u[1] * u[2]),
        "corner": (2, lambda u: np.maximum(u[0], u[1] ** 2) + tanh(12 * (u[0] - 0.6))),
    },
    "unseen": {
        "arm": (6, lambda u: np.hypot(u[0] + u[1] * cos(3 * u[2]), u[1] * sin(3 * u[2]) + 0.5 * u[3])),
        "decades": (4, lambda u: u[0] ** 2 * (1 + u[1]) - cos(2 * u[2])),
        "ripples": (2, lambda u: np.sinc(4 * np.hypot(u[0] - 0.5, u[1] - 0.5))),
    },
}


@dataclass(frozen=True)
class Problem:
    kind: str
    name: str
    x: np.ndarray
    y: np.ndarray
    probes: np.ndarray
    """Points between the rows."""
    truth: np.ndarray
    """At the probes."""
    truth_on_rows: np.ndarray
    noise: float = 0.0
    """The RMS by which a new reading would miss the truth."""
    tolerance: float | None = None
    unspoilt: "Problem | None" = None


def curve(kind, name, function, t, random, noise=0.0):
    """`noise` is a share of the curve's range. The curve gets units of its own."""
    shape, (start, span), gain = random.random(), random.choice([(0, 1), (-5, 10), (0, 250), (300, 900)]), 37.0
    fine = np.linspace(t.min(), t.max(), 4001)
    truth, on_rows = gain * function(fine, shape), gain * function(t, shape)
    deviation = noise * np.ptp(truth)
    y = on_rows + random.normal(0, 1, len(t)) * deviation
    name = f"{name}, {len(t)} rows, noise {noise:g}"
    return Problem(kind, name, start + span * t, y, start + span * fine, truth, on_rows, deviation)


def spaced(rows, random):
    """Evenly, or nearly so."""
    t = np.linspace(0, 1, rows)
    t[1:-1] += random.choice([0, 0.35]) * random.uniform(-1, 1, rows - 2) / rows
    return t


def small_tables(part, random):
    for (name, function), rows, noise in product(SMOOTH[part].items(), (5, 8, 12, 20), (0, 0.003)):
        yield curve("small table", name, function, spaced(rows, random), random, noise)


def grids(part, random):
    for (name, function), lines, noise in product(SURFACES[part].items(), ((4, 4), (11, 3), (5, 3, 3)), (0, 0.003)):
        u = np.array(list(product(*(np.linspace(0, 1, count) for count in lines))))
        probes, shape, units = random.random((3000, len(lines))), random.random(), [50, 2, 700][: len(lines)]
        truth, on_rows = function(probes.T, shape), function(u.T, shape)
        deviation = noise * np.ptp(truth)
        y, name = on_rows + random.normal(0, 1, len(u)) * deviation, f"{name}, {lines}, noise {noise:g}"
        yield Problem("grid", name, u * units, y, probes * units, truth, on_rows, deviation)


def noisy_curves(part, random):
    for (name, function), rows in product(SMOOTH[part].items(), (30, 100, 1000)):
        t = np.sort(random.random(rows)) if random.random() < 0.5 else spaced(rows, random)
        yield curve("noisy curve", name, function, t, random, random.choice([0.01, 0.03, 0.08]))


def local_detail(part, random):
    for (name, function), (rows, noise) in product(DONOHO_JOHNSTONE.items(), ((1024, 0.02), (2048, 0.01))):
        yield curve("Donoho–Johnstone", name, function, np.linspace(0, 1, rows), random, noise)
    for (name, function), (rows, noise) in product(DETAILED[part].items(), ((400, 0.02), (1000, 0.01), (600, 0.002))):
        yield curve("local detail", name, function, spaced(rows, random), random, noise)
    for (name, function), noise in product(PERIODIC[part].items(), (0.002, 0.03)):
        yield curve("many periods", name, function, spaced(800, random), random, noise)


def several_inputs(part, random):
    for (name, (inputs, function)), rows, noise in product(SEVERAL[part].items(), (60, 300, 1000), (0.001, 0.02)):
        u, probes = random.random((rows, inputs)), random.uniform(0.02, 0.98, (3000, inputs))
        truth, on_rows = function(probes.T), function(u.T)
        if name == "decades":
            u[:, 0], probes[:, 0] = 1e4 ** u[:, 0], 1e4 ** probes[:, 0]
        y = on_rows + random.normal(0, deviation := noise * np.ptp(truth), rows)
        yield Problem(
            "several inputs", f"{name}, {rows} rows, noise {noise:g}", u, y, probes, truth, on_rows, deviation
        )


def spoilt(problem, fault, share, random):
    """The first and last rows stay sound, or the range of x itself would be in doubt."""
    offset = 0.4 * np.ptp(problem.truth) - problem.truth.min()  # above 0, so that every fault shows
    sound = replace(
        problem, y=problem.y + offset, truth=problem.truth + offset, truth_on_rows=problem.truth_on_rows + offset
    )
    y = sound.y.copy()
    rows = 1 + random.choice(len(y) - 2, max(1, round(share * len(y))), replace=False)
    jolts = random.choice([-1, 1], len(rows)) * random.uniform(0.3, 1, len(rows)) * np.ptp(sound.truth)
    y[rows] = {"decimal": 10 * y[rows], "mark": -999, "dropout": 0, "jolt": y[rows] + jolts}[fault]
    return replace(sound, kind="outliers", name=f"{problem.name}, {len(rows)} × {fault}", y=y, unspoilt=sound)


def outliers(part, random):
    faults = ["decimal", "mark", "dropout", "jolt"]
    for (name, function), rows in product(SMOOTH[part].items(), (15, 60, 400)):
        problem = curve("", name, function, spaced(rows, random), random, random.choice([0.003, 0.02]))
        yield spoilt(problem, random.choice(faults), random.choice([0.02, 0.1]), random)
    for (name, function), fault in zip(DETAILED[part].items(), faults, strict=False):
        yield spoilt(curve("", name, function, spaced(800, random), random, 0.01), fault, 0.05, random)
    for problem in [*grids(part, random)][1::6] + [*several_inputs(part, random)][3::6]:
        yield spoilt(problem, random.choice(faults), 0.05, random)


def odd_noise(part, random):
    for name, function in list(SMOOTH[part].items())[::2]:
        once = curve("repeated x", f"twice: {name}", function, spaced(11, random), random, 0.03)
        yield replace(once, x=once.x.repeat(2), y=once.y.repeat(2), truth_on_rows=once.truth_on_rows.repeat(2))
        for label, shared in (("replicates", 0), ("set points", 0.03)):
            exact = curve("repeated x", f"{label}: {name}", function, spaced(10, random).repeat(5), random)
            own, shared = np.ptp(exact.truth) * np.array([0.002 if shared else 0.03, shared])
            errors = random.normal(0, own, 50) + random.normal(0, shared, 10).repeat(5)
            yield replace(exact, y=exact.y + errors, noise=np.hypot(own, shared))
        for rows, likeness in ((500, 0.95), (200, 0.7)):
            exact = curve("alike errors", f"AR({likeness}): {name}", function, np.linspace(0, 1, rows), random)
            errors = random.normal(0, deviation := 0.05 * np.ptp(exact.truth), rows)
            for row in range(1, rows):
                errors[row] = likeness * errors[row - 1] + sqrt(1 - likeness**2) * errors[row]
            yield replace(exact, y=exact.y + errors, noise=deviation)
        for rows in (100, 600):
            exact = curve("growing noise", name, function, t := spaced(rows, random), random)
            deviations = 0.01 * np.ptp(exact.truth) * (1 + 9 * t)
            yield replace(exact, y=exact.y + random.normal(0, deviations), noise=sqrt(np.mean(deviations**2)))


def tolerances(part, random):
    def asking(problem, kind, share):
        name = f"{problem.name}, within {share:g}"
        return replace(problem, kind=kind, name=name, tolerance=share * np.ptp(problem.truth))

    for name, function in SMOOTH[part].items():
        for rows in (6, 10, 20):
            table = curve("", name, function, spaced(rows, random), random)
            yield asking(table, "tolerance, sparse", random.choice([0.002, 0.01, 0.03]))
        dense = curve("", name, function, spaced(random.choice([60, 300]), random), random)
        yield asking(dense, "tolerance, dense", random.choice([0.0005, 0.005]))
        t = np.sort(random.random(90))
        t = t[np.abs(t - random.uniform(0.3, 0.7)) > random.uniform(0.08, 0.2)]
        noise = random.choice([0, 0.005])
        yield asking(curve("", name, function, t, random, noise), "tolerance, gap", 0.025 if noise else 0.003)
    for problem in list(grids(part, random))[::2]:
        yield asking(problem, "tolerance, grid", random.choice([0.005, 0.02, 0.05]))
    for name, function in DETAILED[part].items():
        yield asking(curve("", name, function, spaced(150, random), random), "tolerance, detail", 0.02)
    for problem in list(several_inputs(part, random))[2::6]:
        yield asking(problem, "tolerance, several", 0.05)


def problems(part):
    makers = small_tables, grids, noisy_curves, local_detail, several_inputs, outliers, odd_noise, tolerances
    for number, make in enumerate(makers):
        yield from make(part, np.random.default_rng([number, part == "unseen"]))
