"""Runs that are kept for comparison."""

from dataclasses import dataclass, replace
from itertools import count

from bpfit.core.model import Fit
from bpfit.core.scores import Score

COLOURS = ("#3d9bff", "#2fbf71", "#c678f0", "#ff9433", "#17b8b8", "#f06ba8", "#9db31c", "#9a9fb0")
"""Each shows on black and on white. The oldest pin goes when they run out."""


@dataclass(frozen=True, eq=False)
class Pin:
    fit: Fit
    name: str
    colour: str
    seconds: float
    """Spent training; NaN for weights from a file."""
    score: Score


def with_pin(pins: tuple[Pin, ...], fit: Fit, name: str, seconds: float, score: Score) -> tuple[Pin, ...]:
    kept = [pin for pin in pins if pin.name != name][1 - len(COLOURS) :]
    colour = next(colour for colour in COLOURS if colour not in {pin.colour for pin in kept})
    name = name or next(f"#{number}" for number in count(1) if f"#{number}" not in {pin.name for pin in kept})
    return (*kept, Pin(replace(fit, losses=fit.losses.copy()), name, colour, seconds, score))
