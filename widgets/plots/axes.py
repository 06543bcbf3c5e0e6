"""An axis on screen."""

import html

import pyqtgraph as pg
from PySide6.QtCore import Qt
from PySide6.QtGui import QFontMetrics

from engine.presentation.figures.spans import Span
from engine.presentation.figures.ticks import MOST_TICKS, ticks
from widgets.plots.look import Look

_WIDEST_CATEGORY = 0.42
"""As a share of the canvas; longer names are shortened."""


class PlainAxis(pg.AxisItem):
    def __init__(self, orientation: str) -> None:
        super().__init__(orientation)
        self.enableAutoSIPrefix(False)
        self._shown: tuple[Span, Look] | None = None
        self._canvas_width = 0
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

    def fit_canvas(self, width: int) -> None:
        self._canvas_width = width
        if self._shown and self._shown[0].axis.categories:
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
        widest = max(int(_WIDEST_CATEGORY * self._canvas_width), 8 * look.text_pixels)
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
