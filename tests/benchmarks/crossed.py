"""Curves whose spacing, shape, size and noise are crossed at random. As in problems.py, there are two parts."""

import numpy as np
from numpy import exp, log1p, sqrt
from problems import SMOOTH, Problem

# Shapes that are plainer or sharper than the smooth ones. Each takes t from 0 to 1, and a from 0 to 1.
OTHER_SHAPES = {
    "practice": {
        "line": lambda t, a: t,
        "bow": lambda t, a: t - (0.002 + 0.1 * a) * t * t,
        "knee": lambda t, a: np.arctan(5 * t - 1 - a),
        "corner": lambda t, a: np.minimum(t, 0.15 + 0.5 * a),
        "resonance": lambda t, a: 1 / np.hypot(1 - (2 * t) ** 2, (0.1 + 0.3 * a) * 2 * t),
        "cycles": lambda t, a: np.sin((8 + 6 * a) * t),
    },
    "unseen": {
        "line": lambda t, a: 1 - t,
        "bow": lambda t, a: t + (0.002 + 0.1 * a) * t**3,
        "diode": lambda t, a: log1p(exp((15 + 25 * a) * (t - 0.6))),
        "dead band": lambda t, a: np.maximum(t - 0.2 - 0.5 * a, 0) + 0.05 * t,
        "spectral line": lambda t, a: 0.2 * t + exp(-(((t - 0.3 - 0.3 * a) / 0.07) ** 2)),
        "orifice": lambda t, a: sqrt(t + 0.002 + 0.02 * a),
    },
}
SPACINGS = "even", "random", "repeats", "jittered repeats", "there and back", "reading as x", "bursts", "geometric"
NOISES = 0, 0.0003, 0.001, 0.003, 0.01, 0.03


def set_points(spacing, count, random):
    """From 0 to 1."""
    if spacing == "random":
        return np.sort(np.append(random.random(count - 2), [0, 1]))
    if spacing == "geometric":
        ratio = random.uniform(4, 30)
        return (np.geomspace(1, ratio, count) - 1) / (ratio - 1)
    return np.linspace(0, 1, count)


def readings(spacing, places, noise, random):
    """Where each reading was taken, and the x that was written down for it."""
    gap, repeats = 1 / (len(places) - 1), random.integers(2, 3 + 120 // len(places))
    if spacing == "there and back":  # the two ways differ in the last bit, or by a little backlash
        t = np.append(places, 1 - places + random.choice([0, 0.003]) * gap * random.normal(size=len(places)))
    elif spacing == "repeats":
        t = places.repeat(repeats)
    elif spacing == "jittered repeats":
        t = np.tile(places, repeats) + 10 ** random.uniform(-4, -1.5) * gap * random.normal(size=repeats * len(places))
    elif spacing == "bursts":
        t = (places[:, None] + 10 ** random.uniform(-4, -1) * gap * np.linspace(0, 1, repeats)).ravel()
    elif spacing == "reading as x":
        t = np.tile(places, repeats)
        return t, t + min(noise + 1e-5, 0.05 * gap) * random.normal(size=len(t))
    else:
        t = places
    return t.clip(0), t.clip(0)


def crossed_problem(name, shape, spacing, count, noise, random):
    a, (start, span) = random.random(), random.choice([(0, 1), (-5, 10), (0, 250), (300, 900)])
    t, x = readings(spacing, set_points(spacing, count, random), noise, random)
    fine = np.linspace(0, 1, 2001)
    truth, on_rows = 37 * shape(fine, a), 37 * shape(t, a)
    if spacing == "reading as x":
        y, deviation = on_rows, np.std(x - t) * sqrt(np.mean(np.gradient(truth, fine) ** 2))
    else:
        y = on_rows + random.normal(0, deviation := noise * np.ptp(truth), len(t))
    name = f"{name}, {spacing}, {count} set points, noise {noise:g}"
    return Problem(spacing, name, start + span * x, y, start + span * fine, truth, on_rows, deviation)


def crossed(part, count=1000):
    shapes = list((SMOOTH[part] | OTHER_SHAPES[part]).items())
    for number in range(count):
        random = np.random.default_rng([100, part == "unseen", number])
        name, shape = shapes[random.integers(len(shapes))]
        size = round(exp(random.uniform(np.log(7), np.log(60 if random.random() < 0.75 else 200))))
        yield crossed_problem(name, shape, str(random.choice(SPACINGS)), size, random.choice(NOISES), random)
