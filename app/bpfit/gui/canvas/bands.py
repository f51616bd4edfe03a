"""How the intervals look, in whichever plot they lie."""

from typing import TYPE_CHECKING

from PySide6.QtGui import QColor

from bpfit.core.arrays import Floats
from bpfit.core.uncertainty.kinds import CONFIDENCE, LEVEL, PREDICTION
from bpfit.gui.plot.looks import Look, Palette, Series
from bpfit.i18n import N_, _

if TYPE_CHECKING:
    from bpfit.core.uncertainty.band import Band

_KINDS = {PREDICTION: (N_("New reading, {level:.0%}"), 0.24), CONFIDENCE: (N_("True curve, {level:.0%}"), 0.22)}
"""Each with its name and its opacity. The second lies on the first."""


def _look(palette: Palette, opacity: float) -> Look:
    colour = QColor(palette.band)
    colour.setAlphaF(opacity)
    return Look(colour.name(QColor.NameFormat.HexArgb), "band", 14)


def legend_entries(palette: Palette) -> list[tuple[str, Look]]:
    entries, clear = [], 1.0
    for name, opacity in _KINDS.values():
        clear *= 1 - opacity
        entries.append((_(name).format(level=LEVEL), _look(palette, 1 - clear)))
    return entries


def series(band: "Band", rows: Floats, x: Floats, palette: Palette, output: int = 0) -> list[Series]:
    """`rows` has all the inputs for each x of the plot."""
    limits = band.both(rows)
    return [
        Series(x, limits[kind][1][:, output], _look(palette, opacity), low=limits[kind][0][:, output])
        for kind, (_name, opacity) in _KINDS.items()
    ]
