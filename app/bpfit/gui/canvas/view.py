"""Which part of the plane is shown, and at which pixels."""

import math
import re
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from PySide6.QtCore import QPointF, QRectF, QSize

from bpfit.core.arrays import Floats
from bpfit.core.data import Data

ACTUAL_SIZE = QSize(1000, 800)
_FAR = 1e5
"""Pixel coordinates are cut off here: Qt's rasteriser slows down or fails on huge ones."""


def _round_ticks(low: float, high: float, most: float) -> Floats:
    rough = (high - low) / max(most, 2)
    power = 10.0 ** math.floor(math.log10(rough))
    step = power * min(factor for factor in (1, 2, 5, 10) if factor * power >= rough * 0.999)
    return np.arange(math.ceil(low / step), math.floor(high / step) + 1, dtype=float) * step


@dataclass(frozen=True)
class Span:
    """One axis. `low` and `high` are positions along it, which are log10 of the values if `log` is set."""

    low: float
    high: float
    log: bool = False

    @classmethod
    def around(cls, lowest: float, highest: float, log: bool, margin: float) -> "Span":
        low, high = (math.log10(lowest), math.log10(highest)) if log else (float(lowest), float(highest))
        room = max(margin * (high - low), 1e-12 * abs(high), 1e-290) if high > low else 0.1 * abs(high) or 1
        return cls(low - room, high + room, log)

    def share(self, values: Any) -> Any:
        with np.errstate(all="ignore"):
            return ((np.log10(values) if self.log else values) - self.low) / (self.high - self.low)

    def value(self, shares: Any) -> Any:
        positions = self.low + shares * (self.high - self.low)
        return 10.0 ** np.clip(positions, -300, 300) if self.log else positions

    def part(self, start: float, stop: float) -> "Span":
        """Between two shares of this span, unless that is beyond what doubles can show."""
        low, high = (self.low + share * (self.high - self.low) for share in (start, stop))
        reach = max(abs(low), abs(high))
        possible = high - low > max(1e-12 * reach, 1e-11 if self.log else 1e-290) and reach < (
            250 if self.log else 1e150
        )
        return Span(low, high, self.log) if possible else self

    def ticks(self, most: float) -> list[tuple[float, str]]:
        """Round values, with labels of just enough digits to tell them apart."""
        decades = self.high - self.low
        if self.log and decades > 1:
            powers = np.arange(math.floor(self.low), math.ceil(self.high) + 1.0)
            powers = powers[powers % math.ceil(decades / max(most, 1)) == 0]
            values = np.outer(10**powers, (1, 2, 5) if 3 * decades <= most else (1,)).ravel()
            return [(value, _label(value, 1)) for value in values if 0 <= self.share(value) <= 1]
        low, high = float(self.value(0)), float(self.value(1))
        digits = 2 + math.ceil(math.log10(max(abs(low), abs(high)) / (high - low) * max(most, 2)))
        return [(value, _label(value, digits)) for value in _round_ticks(low, high, most)]


def _label(value: float, digits: int) -> str:
    return re.sub(r"e\+?(-?)0*", r"e\1", f"{value + 0.0:.{min(max(digits, 6), 15)}g}").replace("-", "−")


@dataclass(frozen=True)
class View:
    x: Span
    y: Span
    classic: bool = False
    """The original's look: axes through the origin, and a picture that scales uniformly."""

    @staticmethod
    def home(data: Data, log_x: bool, log_y: bool) -> "View":
        if not len(data) or not data.is_curve:
            return CLASSIC
        (left, right), (bottom, top) = data.x_range[:, 0], data.y_range[:, 0]
        inside = max(-left, right) < CLASSIC.x.high and max(-bottom, top) < CLASSIC.y.high
        if inside and right - left > 8 and top - bottom > 1 and not log_x and not log_y:
            return CLASSIC
        return View(
            Span.around(left, right, log_x and left > 0, 0.04), Span.around(bottom, top, log_y and bottom > 0, 0.07)
        )


CLASSIC = View(Span(-500 / 75, 500 / 75), Span(-400 / 200, 400 / 200), classic=True)


@dataclass(frozen=True)
class Projection:
    """A view on a surface of some size."""

    view: View
    width: int
    height: int
    magnify: float = 1.0
    """For text and points."""
    inset: QRectF | None = None
    """The area to fill, if not the usual one."""

    @property
    def scale(self) -> float:
        return min(self.width / ACTUAL_SIZE.width(), self.height / ACTUAL_SIZE.height())

    @cached_property
    def _frame(self) -> QRectF:
        """Where the view's spans lie."""
        if self.inset:
            return self.inset
        if self.view.classic:
            width, height = ACTUAL_SIZE.width() * self.scale, ACTUAL_SIZE.height() * self.scale
            # Half a pixel on, so that coordinate (500, 400) is the middle of pixel (500, 400).
            return QRectF((self.width - width) / 2 + 0.5, (self.height - height) / 2 + 0.5, width, height)
        letters = max([4, *(len(text) for _value, text in self.view.y.ticks(10))])
        left, right, top, bottom = (round(self.magnify * size) for size in (18 + 8 * letters, 24, 36, 58))
        return QRectF(left + 0.5, top + 0.5, max(self.width - left - right, 10), max(self.height - top - bottom, 10))

    @property
    def area(self) -> QRectF:
        """Where points and curves are drawn."""
        return QRectF(0, 0, self.width, self.height) if self.view.classic else self._frame

    @np.errstate(over="ignore")
    def column(self, x: Any) -> Any:
        return np.clip(self._frame.left() + self._frame.width() * self.view.x.share(x), -_FAR, _FAR)

    @np.errstate(over="ignore")
    def row(self, y: Any) -> Any:
        return np.clip(self._frame.bottom() - self._frame.height() * self.view.y.share(y), -_FAR, _FAR)

    def _shares(self, point: QPointF) -> tuple[float, float]:
        frame = self._frame
        return (point.x() - frame.left()) / frame.width(), (frame.bottom() - point.y()) / frame.height()

    def values(self, point: QPointF) -> tuple[float, float]:
        across, up = self._shares(point)
        return float(self.view.x.value(across)), float(self.view.y.value(up))

    def distances(self, data: Data, place: QPointF) -> Floats:
        """From each point, in pixels."""
        lengths: Floats = np.hypot(self.column(data.inputs[:, 0]) - place.x(), self.row(data.outputs[:, 0]) - place.y())
        return np.nan_to_num(lengths, nan=np.inf)

    def visible(self) -> tuple[Span, Span]:
        (left, bottom), (right, top) = (self._shares(self.area.bottomLeft()), self._shares(self.area.topRight()))
        return self.view.x.part(left, right), self.view.y.part(bottom, top)

    def zoomed(self, factor: float, about: QPointF) -> View:
        spans = zip((self.view.x, self.view.y), self._shares(about), strict=True)
        x, y = (span.part(share - share / factor, share + (1 - share) / factor) for span, share in spans)
        return replace(self.view, x=x, y=y)

    def panned(self, by: QPointF) -> View:
        across, up = -by.x() / self._frame.width(), by.y() / self._frame.height()
        return replace(self.view, x=self.view.x.part(across, 1 + across), y=self.view.y.part(up, 1 + up))
