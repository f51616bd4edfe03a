"""pyqtgraph's axis, labelled in the values that a span's shares stand for."""

import math
import re

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QRectF
from PySide6.QtGui import QFont, QFontMetrics, QPainterPath

from bpfit.gui.plot.spans import Span

Tick = tuple[float, str]
"""A value and its label."""


def _label(value: float, digits: int = 6) -> str:
    text = f"{value + 0.0:.{min(max(digits, 6), 15)}g}"  # adding 0 turns −0 into 0
    return re.sub(r"e\+?(-?)0*", r"e\1", text).replace("-", "−")


def _decade_ticks(shown: Span, most: float) -> list[Tick]:
    decades = shown.high - shown.low
    powers = np.arange(max(math.floor(shown.low), -300), min(math.ceil(shown.high), 300) + 1.0)
    powers = powers[powers % math.ceil(decades / max(most, 1)) == 0]
    values = np.outer(10**powers, (1, 2, 5) if 3 * decades <= most or decades < 2 else (1,)).ravel()
    return [(value, _label(value)) for value in values if 0 <= shown.share(value) <= 1]


class Axis(pg.AxisItem):  # type: ignore[misc]
    def __init__(self, orientation: str, log: bool = False) -> None:
        super().__init__(orientation)
        self.span = Span(0, 1, log)
        """By default positions are the values themselves, or their log10."""
        self.room = 3.0
        """The least distance between ticks, in lines of text."""
        self.unlabelled: float | None = None
        """A value that is marked in some other way."""
        self._labels: dict[float, str] = {}
        self.enableAutoSIPrefix(False)
        self.setStyle(maxTickLevel=0, tickAlpha=255, tickLength=3, tickTextOffset=3, tickFont=QFont())
        self.setStyle(autoExpandTextSpace=False)

    def boundingRect(self) -> QRectF:
        """Labels outside this are dropped. The first and the last may reach past the axis, but not past the widget."""
        widget = self.getViewWidget()
        return QRectF(self.mapRectFromScene(QRectF(widget.rect())) if widget else super().boundingRect())

    def shape(self) -> QPainterPath:
        """Where the wheel zooms this axis alone."""
        path = QPainterPath()
        path.addRect(self.rect())
        return path

    def ticks(self, low: float, high: float, pixels: float) -> list[Tick]:
        """Round values between two positions, with labels of just enough digits to tell them apart."""
        metrics, shown = QFontMetrics(self.style["tickFont"]), self.span.part(low, high)
        distance = self.room * metrics.height()
        ticks = self._round_ticks(shown, pixels / distance)
        if self.orientation == "bottom" and ticks:
            widest = max(metrics.horizontalAdvance(text) for _value, text in ticks) + metrics.height()
            if widest > distance:
                ticks = self._round_ticks(shown, pixels / widest)
        return ticks

    def _round_ticks(self, shown: Span, most: float) -> list[Tick]:
        if shown.log and shown.high - shown.low >= 1:
            return _decade_ticks(shown, most)
        low, high = float(shown.value(0)), float(shown.value(1))
        if not low < high:
            return []
        # pyqtgraph makes up to 2.5 times the 2.25·√(size / 300) intervals that it aims at.
        size = 300 * (most / 2.5 / 2.25) ** 2
        spacing, values = super().tickValues(low, high, size)[0]
        reach = max(abs(low), abs(high))
        digits = 2 + math.ceil(math.log10(reach / spacing))
        if digits > 6 and reach < 1e12:  # 1700000200 reads better than 1.7000002e9
            digits = max(digits, math.ceil(math.log10(reach)) + 1)
        exact = np.round(np.array(values) / spacing) * spacing
        return [(value, _label(value, digits)) for value in exact.tolist()]

    def tickValues(self, low: float, high: float, pixels: float) -> list[tuple[float, list[float]]]:
        ticks = self.ticks(low, high, pixels)
        self._labels = {float(self.span.share(value)): text for value, text in ticks if value != self.unlabelled}
        return [(1, list(self._labels))]

    def tickStrings(self, values: list[float], scale: float, spacing: float) -> list[str]:
        return [self._labels[value] for value in values]
