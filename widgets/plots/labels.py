"""The names and notes that are written on a plot."""

import pyqtgraph as pg
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QFont, QFontMetricsF, QPainter

from engine.presentation.figures.figure import Figure
from engine.presentation.figures.labels import Frame, Label, place_labels
from engine.presentation.figures.spans import Span
from widgets.plots.look import Look


class Labels(pg.GraphicsWidget):
    """It lies over a plot's box, and places its texts anew whenever that changes size."""

    def __init__(self, box: pg.ViewBox) -> None:
        super().__init__(box)
        self.placed: list[Label] = []
        self._shown: tuple[Figure, Span, Span, Look] | None = None
        self._font = QFont()
        self.setZValue(1000)
        self.setAcceptedMouseButtons(Qt.MouseButton.NoButton)
        box.sigResized.connect(self._lay_out)

    def show_figure(self, figure: Figure, x: Span, y: Span, look: Look) -> None:
        self._shown, self._font = (figure, x, y, look), look.font
        self._font.setBold(True)
        self._lay_out()

    def paint(self, painter: QPainter, *_: object) -> None:
        painter.setFont(self._font)
        for label in self.placed:
            assert self._shown
            painter.setPen(self._shown[3].colour(label.style))
            box = QRectF(label.x - label.width / 2, label.y - label.height / 2, label.width, label.height)
            painter.drawText(box, Qt.AlignmentFlag.AlignCenter, "\n".join(label.lines))

    def _lay_out(self) -> None:
        self.resize(size := self.parentItem().size())
        if self._shown and not size.isEmpty():
            (figure, x, y, _), metrics = self._shown, QFontMetricsF(self._font)
            frame = Frame(x, y, size.width(), size.height(), metrics.horizontalAdvance, metrics.height() + 1)
            self.placed = place_labels(figure, frame)
            self.update()
