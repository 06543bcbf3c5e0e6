"""Dims an answer that is being replaced."""

from PySide6.QtCore import QEvent, QObject, QTimer
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from widgets.theme import colours

_OPACITY = 0.6
_BRIEF_MILLISECONDS = 150
"""Work that ends this soon dims nothing, which would only flicker."""


class Veil(QWidget):
    """It covers its parent, and takes the clicks that were meant for that."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self._covered = parent
        self._delay = QTimer(self, singleShot=True, interval=_BRIEF_MILLISECONDS)
        self._delay.timeout.connect(self._cover)
        parent.installEventFilter(self)
        self.hide()

    def set_drawn(self, drawn: bool) -> None:
        if not drawn:
            self._delay.stop()
            self.hide()
        elif self.isHidden() and not self._delay.isActive():
            self._delay.start()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize and isinstance(watched, QWidget):
            self.setGeometry(watched.rect())
        return False

    def paintEvent(self, event: QPaintEvent) -> None:
        colour = QColor(colours().window)
        colour.setAlphaF(_OPACITY)
        with QPainter(self) as painter:
            painter.fillRect(event.rect(), colour)

    def _cover(self) -> None:
        self.setGeometry(self._covered.rect())
        self.raise_()
        self.show()
