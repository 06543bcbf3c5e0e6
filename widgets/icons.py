"""Icons from Lucide (https://lucide.dev), which are kept in resources/icons and drawn in the theme's colours."""

from functools import cache

from PySide6.QtCore import QPoint, QRect, QSize, Qt
from PySide6.QtGui import QColor, QIcon, QIconEngine, QPainter, QPaintEvent, QPixmap
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtWidgets import QWidget

from widgets import theme


def icon(name: str, colour: str = "text") -> QIcon:
    """Returns Lucide's icon of that name. `colour` names one of `theme.Colours`, so that it follows the theme."""
    return QIcon(_TintedIcon(name, colour))


def icon_label(name: str, colour: str = "text", size: int = 16) -> QWidget:
    """Returns a widget that only shows the icon."""
    return _IconLabel(icon(name, colour), size)


class _IconLabel(QWidget):
    def __init__(self, shown: QIcon, size: int) -> None:
        super().__init__()
        self._icon = shown
        self.setFixedSize(size, size)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            self._icon.paint(painter, self.rect())


@cache
def _drawing(name: str) -> QSvgRenderer:
    return QSvgRenderer(theme.icon_path(name))


class _TintedIcon(QIconEngine):
    def __init__(self, name: str, colour: str) -> None:
        super().__init__()
        self._name, self._colour = name, colour

    def clone(self) -> QIconEngine:
        return _TintedIcon(self._name, self._colour)

    def paint(self, painter: QPainter, rect: QRect, mode: QIcon.Mode, state: QIcon.State) -> None:
        size = rect.size() * painter.device().devicePixelRatioF()
        painter.drawPixmap(rect, self.pixmap(size, mode, state))

    def pixmap(self, size: QSize, mode: QIcon.Mode, state: QIcon.State) -> QPixmap:
        colour = "faint" if mode == QIcon.Mode.Disabled else self._colour
        picture = QPixmap(size)
        picture.fill(Qt.GlobalColor.transparent)
        with QPainter(picture) as painter:
            # A button's icon is wider than it is tall, which leaves a gap before the text.
            _drawing(self._name).render(painter, QRect(0, 0, size.height(), size.height()))
            painter.setCompositionMode(QPainter.CompositionMode.CompositionMode_SourceIn)
            painter.fillRect(QRect(QPoint(), size), QColor(getattr(theme.colours(), colour)))
        return picture
