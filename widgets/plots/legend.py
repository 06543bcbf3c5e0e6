"""A legend in rows above the plot, where it can never cover the data."""

import pyqtgraph as pg
from pyqtgraph.graphicsItems.ScatterPlotItem import drawSymbol
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QFontMetrics, QPainter

from engine.presentation.figures.figure import Band, HeatMap, Line, Mark, Points, Rule, Shade
from widgets.plots.drawings import BAND_OPACITY, RULE_WIDTH, SHADE_OPACITY
from widgets.plots.look import Look

_SAMPLE_WIDTH = 22
_GAP = 5
_SPACING = 14


class Legend(pg.GraphicsWidget):
    def __init__(self, look: Look) -> None:
        super().__init__()
        self._look = look
        self._entries: dict[str, list[Mark]] = {}
        self._places: list[tuple[QPointF, str]] = []

    def show_marks(self, marks: tuple[Mark, ...], look: Look) -> None:
        self._look, self._entries = look, {}
        for mark in sorted(marks, key=lambda mark: isinstance(mark, Rule)):
            if not isinstance(mark, HeatMap) and mark.listed and mark.name:
                self._entries.setdefault(mark.name, []).append(mark)
        self._lay_out()

    def resizeEvent(self, event: object) -> None:
        self._lay_out()

    def _lay_out(self) -> None:
        metrics, room = QFontMetrics(self._look.font), self.size().width()
        row_height = metrics.height() + 2
        self._places, left, row = [], 0.0, 0
        for name in self._entries:
            text = metrics.elidedText(name, Qt.TextElideMode.ElideMiddle, int(room) - _SAMPLE_WIDTH - _GAP)
            width = _SAMPLE_WIDTH + _GAP + metrics.horizontalAdvance(text)
            if left and left + width > room:
                left, row = 0.0, row + 1
            self._places.append((QPointF(left, (row + 0.5) * row_height), text))
            left += width + _SPACING
        self.setFixedHeight((row + 1) * row_height if self._entries else 0)
        self.update()

    def paint(self, painter: QPainter, *_: object) -> None:
        metrics = QFontMetrics(self._look.font)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setFont(self._look.font)
        for (place, text), marks in zip(self._places, self._entries.values(), strict=True):
            for mark in {type(mark): mark for mark in reversed(marks)}.values():
                self._paint_sample(painter, mark, place)
            painter.setPen(self._look.colour())
            painter.drawText(place + QPointF(_SAMPLE_WIDTH + _GAP, metrics.capHeight() / 2), text)

    def _paint_sample(self, painter: QPainter, mark: Mark, left: QPointF) -> None:
        look = self._look
        painter.save()
        painter.translate(left)
        if isinstance(mark, Band | Shade):
            opacity = BAND_OPACITY if isinstance(mark, Band) else 2 * SHADE_OPACITY
            painter.fillRect(QRectF(0, -5, _SAMPLE_WIDTH, 10), look.colour(mark.style, opacity))
        elif isinstance(mark, Line | Rule):
            pen = (
                look.pen(mark.style, mark.width, mark.opacity)
                if isinstance(mark, Line)
                else look.pen(mark.style, RULE_WIDTH)
            )
            pen.setCosmetic(False)
            painter.setPen(pen)
            painter.drawLine(QPointF(0, 0), QPointF(_SAMPLE_WIDTH, 0))
        elif isinstance(mark, Points):
            painter.translate(_SAMPLE_WIDTH / 2, 0)
            brush = pg.mkBrush(look.colour(mark.style, mark.opacity))
            drawSymbol(painter, mark.style.symbol, min(mark.size, 10), pg.mkPen(None), brush)
        painter.restore()
