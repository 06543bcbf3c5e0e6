"""What a figure takes from its surroundings: background, ink, type and the weight of its lines."""

from dataclasses import dataclass

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QFont, QPen

from engine.presentation.figures.style import INK, Style


@dataclass(frozen=True)
class Look:
    dark: bool
    background: str
    text_pixels: int = 12

    @property
    def font(self) -> QFont:
        font = QFont()
        font.setPixelSize(self.text_pixels)
        return font

    def colour(self, style: Style = INK, opacity: float = 1.0) -> QColor:
        colour = QColor(style.colour(self.dark))
        colour.setAlphaF(opacity)
        return colour

    def pen(self, style: Style = INK, width: float = 1.0, opacity: float = 1.0) -> QPen:
        pen = QPen(self.colour(style, opacity), width)
        pen.setCosmetic(True)
        pen.setCapStyle(Qt.PenCapStyle.FlatCap)
        pen.setJoinStyle(Qt.PenJoinStyle.RoundJoin)
        if style.dashes:
            pen.setDashPattern(list(style.dashes))
        return pen
