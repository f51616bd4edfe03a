"""exp, log, sin and their kin on whole vectors, to a few units in the last place.

The C library's versions take one number at a time, which would cost more than the rest of training.
Each of these reduces its argument to a small range and sums a Taylor series there.
"""

import math
from collections.abc import Callable, Sequence

from bpfit.core.engine.machine.lanes import Lanes

_ROUNDER = 1.5 * 2.0**52
"""Adding this rounds to a whole number, and leaves that number in the lowest bits."""

# Constants in parts, so that subtracting a multiple of them loses nothing.
_LN2 = (0.6931471803691238, 1.9082149292705877e-10)
_PI = (math.pi, 1.2246467991473532e-16, -2.9947698097183397e-33)


def _polynomial(x: Lanes, coefficients: Sequence[float]) -> Lanes:
    """Estrin's scheme: pairs of terms are independent, so the processor works on them together."""
    terms = [x.like(coefficient) for coefficient in coefficients]
    while len(terms) > 1:
        pairs = [terms[i : i + 2] for i in range(0, len(terms), 2)]
        terms = [x.times_plus(pair[1], pair[0]) if len(pair) == 2 else pair[0] for pair in pairs]
        x = x * x
    return terms[0]


def _split(x: Lanes) -> tuple[Lanes, Lanes, Lanes]:
    """2ⁿ⁻¹, r and a tiny c, where x = n·ln 2 + r + c. Halving the power keeps it finite up to overflow."""
    rounded = x.times_plus(1 / math.log(2), _ROUNDER + 1022)
    n = rounded - (_ROUNDER + 1022)
    return rounded.bits(("shl", 52)), n.times_plus(-_LN2[0], x), n * -_LN2[1]


_TWICE_EXP = [2 / math.factorial(k) for k in range(14)]


def exp(x: Lanes) -> Lanes:
    # Training waits for this result, so the tiny part and the range checks run beside the series, not before it.
    power, r, c = _split(x)
    beyond = x.choose(">", 0, math.inf, x.choose("<", 0, 0, x))
    value = power.times_plus(c.times_plus(c * 0.5, c), power) * _polynomial(r, _TWICE_EXP)
    return (x - 0.8).instruction("fabs").choose("<", 709.1, value, beyond)


def tanh(x: Lanes) -> Lanes:
    power, r, c = _split(x.instruction("fabs").at_most(20) * -2)
    # e⁻²ˣ − 1, with no cancellation near 0
    below_one = power.times_plus(_polynomial(r + c, [0, *_TWICE_EXP[1:]]), power.times_plus(2, -1))
    return (below_one / (below_one + 2)).instruction("copysign", x)


def _log_ratio(s: Lanes) -> Lanes:
    """ln((1 + s)/(1 − s)), for |s| up to 0.172."""
    return s * _polynomial(s * s, [2 / (2 * k + 1) for k in range(10)])


def log1p(x: Lanes) -> Lanes:
    return _log(x + 1, x)


def log(x: Lanes) -> Lanes:
    return _log(x, x - 1)


def _log(x: Lanes, x_minus_one: Lanes) -> Lanes:
    # x = 2ⁿ·m with m between √½ and √2. Multiplying by √2 makes the exponent bits round to nearest.
    normal = x.at_least(2.0**-1022).at_most(2.0**1022)
    exponent = (normal * math.sqrt(2)).bits(("lshr", 52))
    n = exponent.bits(("or_", x.like(2.0**52))) - (2.0**52 + 1023)
    m = normal.bits(("sub", exponent.bits(("sub", 1023), ("shl", 52))))
    above_one = n.choose("==", 0, x_minus_one, m - 1)
    result = n.times_plus(math.log(2), _log_ratio(above_one / (above_one + 2)))
    result = x.choose("==", math.inf, x, result)
    return x.choose(">", 0, result, x.choose("==", 0, -math.inf, math.nan))


def _sine(x: Lanes, shift: float) -> Lanes:
    """sin(x + shift·π), from the nearest multiple of π."""
    rounded = x.times_plus(1 / math.pi, shift) + _ROUNDER
    turns = rounded - _ROUNDER - shift
    for part in _PI:
        x = turns.instruction("fma", -part, x)
    x = x.at_least(-2).at_most(2)  # keeps the result bounded even where x is too large to have a phase
    series = x * _polynomial(x * x, [(-1) ** k / math.factorial(2 * k + 1) for k in range(11)])
    return series.bits(("xor", rounded.bits(("shl", 63))))


def power(base: Lanes, exponent: Lanes | float) -> Lanes:
    """Whole and half powers are multiplications; the rest are the C library's."""
    if isinstance(exponent, Lanes) or abs(exponent) > 16 or (2 * exponent) % 1:
        return base.library("pow", exponent)
    result = base.instruction("sqrt") if exponent % 1 else base.like(1)
    for _ in range(int(abs(exponent))):
        result = result * base
    return result if exponent >= 0 else base.like(1) / result


VECTORISED: dict[str, Callable[..., Lanes]] = {
    "+": Lanes.__add__,
    "-": Lanes.__sub__,
    "*": Lanes.__mul__,
    "/": Lanes.__truediv__,
    "negate": Lanes.__neg__,
    "min": Lanes.at_most,
    "max": Lanes.at_least,
    "step": lambda x: x.choose(">", 0, 1, 0),
    "abs": lambda x: x.instruction("fabs"),
    "sqrt": lambda x: x.instruction("sqrt"),
    "pow": power,
    "exp": exp,
    "tanh": tanh,
    "log": log,
    "log1p": log1p,
    "sin": lambda x: _sine(x, 0),
    "cos": lambda x: _sine(x, 0.5),
}
