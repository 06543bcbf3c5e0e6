"""A legend in rows above the plot, where it can never cover the data."""

import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QFontMetrics, QPainter

from engine.presentation.figures.figure import Mark
from engine.presentation.figures.layers import Layer, legend_entries
from widgets.plots.look import Look
from widgets.printing.marks import PlotArea, layer_shapes
from widgets.printing.painting import paint_shapes

_SAMPLE_WIDTH = 22
_GAP = 5
_SPACING = 14


class Legend(pg.GraphicsWidget):
    def __init__(self, look: Look, most_rows: int) -> None:
        super().__init__()
        self._look, self._most_rows = look, most_rows
        self._entries: dict[str, list[Layer]] = {}
        self._places: list[tuple[QPointF, str, list[Layer]]] = []

    def show_marks(self, marks: tuple[Mark, ...], look: Look) -> None:
        self._look, self._entries = look, legend_entries(marks)
        self._lay_out()

    def resizeEvent(self, event: object) -> None:
        self._lay_out()

    def _lay_out(self) -> None:
        metrics, room = QFontMetrics(self._look.font), self.size().width()
        row_height = metrics.height() + 2
        self._places, left, row = [], 0.0, 0
        for done, (name, sample) in enumerate(self._entries.items()):
            text = metrics.elidedText(name, Qt.TextElideMode.ElideMiddle, int(room) - _SAMPLE_WIDTH - _GAP)
            width = _SAMPLE_WIDTH + _GAP + metrics.horizontalAdvance(text)
            if left and left + width > room:
                if row + 1 == self._most_rows:
                    # The pointer still names them, and exports list them all.
                    self._places[-1] = self._places[-1][0], f"and {len(self._entries) - done + 1} more", []
                    break
                left, row = 0.0, row + 1
            self._places.append((QPointF(left, (row + 0.5) * row_height), text, sample))
            left += width + _SPACING
        self.setFixedHeight((row + 1) * row_height if self._entries else 0)
        self.update()

    def paint(self, painter: QPainter, *_: object) -> None:
        metrics = QFontMetrics(self._look.font)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setFont(self._look.font)
        for place, text, sample in self._places:
            area = PlotArea(QRectF(place.x(), place.y() - 5, _SAMPLE_WIDTH, 10))
            paint_shapes(painter, layer_shapes(sample, area, dark=self._look.dark, paper=False))
            painter.setPen(self._look.colour())
            indent = _SAMPLE_WIDTH + _GAP if sample else 0
            painter.drawText(place + QPointF(indent, metrics.capHeight() / 2), text)
