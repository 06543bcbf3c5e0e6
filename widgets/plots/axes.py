"""Axes with few, round, plainly written ticks."""

import html
import math

import pyqtgraph as pg
from PySide6.QtCore import Qt
from PySide6.QtGui import QFontMetrics

from engine.presentation.figures.frame import Span
from widgets.plots.look import Look

MOST_TICKS = 7
_WIDEST_CATEGORY = 14
"""In multiples of the type size; longer names are shortened."""


def tick_text(value: float) -> str:
    return f"{value + 0.0:,.10g}".replace("-", "−")


def ticks(span: Span, most: int) -> list[tuple[float, str]]:
    """Positions and labels, at most about `most` of them."""
    if span.axis.categories:
        return list(enumerate(span.axis.categories))
    if not span.axis.log:
        return _with_equal_decimals(_round_steps(span.low, span.high, most))
    low, high = span.value(span.low), span.value(span.high)
    decades = range(math.floor(span.low), math.ceil(span.high) + 1)
    for digits in ((1, 2, 5), (1, 3), (1,)):
        values = [d * 10.0**e for e in decades for d in digits if low * 0.999 <= d * 10.0**e <= high * 1.001]
        if len(values) <= most:
            break
    if len(values) < 3 and high < 10 * low:
        values = [value for value in _round_steps(low, high, most) if value > 0]
    values = values[:: math.ceil(len(values) / most) or 1]
    return [(math.log10(value), tick_text(value)) for value in values]


def _with_equal_decimals(values: list[float]) -> list[tuple[float, str]]:
    texts = list(map(tick_text, values))
    decimals = max((len(text.partition(".")[2]) for text in texts), default=0)
    if not any("e" in text for text in texts):
        texts = [f"{value + 0.0:,.{decimals}f}".replace("-", "−") for value in values]
    return list(zip(values, texts, strict=True))


def _round_steps(low: float, high: float, most: int) -> list[float]:
    least = (high - low) / most
    unit = 10.0 ** math.floor(math.log10(least))
    step = next(unit * digit for digit in (1, 2, 5, 10) if unit * digit >= least)
    return [i * step for i in range(math.ceil(low / step - 1e-9), math.floor(high / step + 1e-9) + 1)]


class PlainAxis(pg.AxisItem):
    def __init__(self, orientation: str) -> None:
        super().__init__(orientation)
        self.enableAutoSIPrefix(False)
        self._shown: tuple[Span, Look] | None = None
        self._label: tuple[str, Look] | None = None

    def show_span(self, span: Span, look: Look) -> None:
        if self._shown == (span, look):
            return
        if not self._shown or self._shown[1] != look:
            self.setPen(look.pen(opacity=0.45))
            self.setTickPen(look.pen(opacity=0.45))
            self.setTextPen(look.colour())
            self.setStyle(tickFont=look.font, tickLength=-4, hideOverlappingLabels=False, tickTextOffset=4)
            self.setStyle(textFillLimits=[(0, 2.0)])
            self.label.setFont(look.font)
        self._shown = span, look
        self._lay_out()

    def resizeEvent(self, event: object = None) -> None:
        if getattr(self, "_shown", None):
            self._lay_out()
        super().resizeEvent(event)

    def _lay_out(self) -> None:
        assert self._shown
        span, look = self._shown
        metrics = QFontMetrics(look.font)
        upright = self.orientation in ("left", "right")
        length = self.size().height() if upright else self.size().width()
        marks = ticks(span, min(MOST_TICKS, max(3, int(length / (look.text_pixels * (2.1 if upright else 4.2))))))
        widest = _WIDEST_CATEGORY * look.text_pixels
        marks = [(at, metrics.elidedText(text, Qt.TextElideMode.ElideMiddle, widest)) for at, text in marks]
        self.setTicks([marks])
        label, room = span.axis.label, int(length + 1.5 * look.text_pixels)
        if metrics.horizontalAdvance(label) > room:
            label = metrics.elidedText(label.rsplit(" (", 1)[0], Qt.TextElideMode.ElideMiddle, room)
        if self._label != (label, look):
            self._label = label, look
            self.setLabel(html.escape(label), color=look.colour().name())
        label_room = metrics.height() + 4 if span.axis.label else 0
        if upright:
            # With room for four digits, the plot rarely shifts, and is painted twice, as its ticks change.
            texts = ["0.00", *(text for _, text in marks)]
            self.setWidth(max(map(metrics.horizontalAdvance, texts)) + label_room + 10)
        else:
            self.setHeight(metrics.height() + label_room + 6)
