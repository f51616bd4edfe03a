"""The fit at one point, in words."""

import math
from typing import TYPE_CHECKING

from bpfit.core import lookup
from bpfit.core.arrays import Floats
from bpfit.core.fit import Fit
from bpfit.core.uncertainty.kinds import CONFIDENCE, LEVEL, PREDICTION
from bpfit.i18n import _

if TYPE_CHECKING:
    from bpfit.core.uncertainty.band import Band

_MOST_SLOPES = 12
_MOST_DIGITS, _MOST_DECIMALS = 15, 9
_MOST_EXTRA_PLACES = 3
"""That both limits get, so that the one nearer to 0 keeps a digit."""


def _place(value: float) -> int:
    """The power of ten of its first digit."""
    return math.floor(math.log10(abs(value)))


def _down_to(value: float, last: int) -> str:
    """With its last digit at that power of ten, even if that is a 0."""
    value = round(float(value), -last) or 0.0  # never −0
    if value and (last < -_MOST_DECIMALS or _place(value) >= _MOST_DIGITS):
        return f"{value:.{max(_place(value) - last, 0)}e}"
    return f"{value:.{max(-last, 0)}f}" if last >= -_MOST_DECIMALS else "0"


def _alike(first: float, second: float, width: float) -> tuple[str, str]:
    """Both with the decimals that two digits of the width call for."""
    if not (0 < width < math.inf and math.isfinite(first) and math.isfinite(second)):
        return f"{first:.7g}", f"{second:.7g}"
    places = [_place(value) for value in (first, second) if value]
    last = max(_place(width) - 1, max(places) + 1 - _MOST_DIGITS)
    if min(places) < last - _MOST_EXTRA_PLACES:  # they are decades apart, as on a log axis
        first_last, second_last = (min(last, _place(value)) if value else last for value in (first, second))
        return _down_to(first, first_last), _down_to(second, second_last)
    last = min(last, *places)
    return _down_to(first, last), _down_to(second, last)


def with_half_width(value: float, low: float, high: float) -> str:
    half = (high - low) / 2
    return f"{_alike(value, half, half)[0]} ± {_alike(half, half, half)[0]}"


def _from_to(text: str, low: float, high: float) -> str:
    first, last = _alike(low, high, (high - low) / 2)
    return "    " + text.format(level=LEVEL, low=first, high=last)


def read_forwards(fit: Fit, band: "Band | None", x: Floats) -> list[str]:
    rows, lines = fit.rows_of(x[None])[0], []
    predicted, slopes, limits = fit.respond(rows)[0], lookup.slopes(fit, rows)[0], band.both(rows) if band else {}
    texts = {
        PREDICTION: _("A new reading: {low} to {high} ({level:.0%})"),
        CONFIDENCE: _("The true curve: {low} to {high} ({level:.0%})"),
    }
    for at, name in enumerate(fit.data.y_names):
        lines.append(f"{name} = {predicted[at]:.7g}")
        lines += [_from_to(texts[kind], low[0, at], high[0, at]) for kind, (low, high) in limits.items()]
        for along, slope in zip(fit.data.x_names[:_MOST_SLOPES], slopes[at], strict=False):
            lines.append("    " + _("Slope along {name}: {slope:.4g}").format(name=along, slope=slope))
    return lines + list(filter(None, [lookup.about_outside(fit, rows)]))


def read_backwards(fit: Fit, band: "Band | None", y: Floats) -> tuple[Floats, list[str]]:
    """The x that gives y, too."""
    x = lookup.solved(fit, y)
    lines = [f"{fit.data.x_names[0]} = {x[0]:.7g}"]
    if band:
        low, high = lookup.limits_of_x(fit, x, band.limits)
        lines.append(_from_to(_("From one reading: {low} to {high} ({level:.0%})"), low[0], high[0]))
        if lookup.outside(fit, low[:, None]).any() or lookup.outside(fit, high[:, None]).any():
            text = _("A limit outside the data's range, {low:.9g} to {high:.9g}, is a guess.")
            lines.append(text.format(low=fit.x_range[0, 0], high=fit.x_range[1, 0]))
    return x, lines
