"""The type of exports: which font, how wide a text is, and where its lines break."""

from dataclasses import dataclass
from functools import cached_property

from PySide6.QtGui import QFont, QFontMetricsF, QTextLayout, QTextOption

# Journals ask for the first two. All four have the same widths, so an SVG keeps its layout on another computer.
FAMILIES = ("Arial", "Helvetica", "Liberation Sans", "Nimbus Sans")
FONT_PIXELS = 100
"""Text is measured and painted at this size and then scaled, since Qt rounds the metrics of small type."""


def export_font(bold: bool) -> QFont:
    font = QFont(list(FAMILIES))
    font.setStyleHint(QFont.StyleHint.SansSerif)
    font.setStyleStrategy(QFont.StyleStrategy.NoSubpixelAntialias)
    font.setHintingPreference(QFont.HintingPreference.PreferNoHinting)
    font.setFeature(QFont.Tag("liga"), 0)  # Text that is copied from a PDF would hold "ﬁ" for "fi".
    font.setPixelSize(FONT_PIXELS)
    font.setBold(bold)
    return font


@dataclass(frozen=True)
class Type:
    size: float
    bold: bool = False

    @property
    def leading(self) -> float:
        return 1.25 * self.size

    @property
    def middle(self) -> float:
        """Says how far the middle of a digit is above the baseline."""
        return 0.35 * self.size

    def width(self, text: str) -> float:
        return QFontMetricsF(self._font).horizontalAdvance(text) * self.size / FONT_PIXELS

    def wrap(self, text: str, room: float) -> list[str]:
        layout, option = QTextLayout(text := " ".join(text.split()), self._font), QTextOption()
        option.setWrapMode(QTextOption.WrapMode.WrapAtWordBoundaryOrAnywhere)
        layout.setTextOption(option)
        units, lines = text.encode("utf-16-le", errors="replace"), []  # Qt counts in these.
        layout.beginLayout()
        while text and (line := layout.createLine()).isValid():
            line.setLineWidth(room * FONT_PIXELS / self.size)
            lines.append(units[2 * line.textStart() :][: 2 * line.textLength()].decode("utf-16-le").strip())
        layout.endLayout()
        return lines

    @cached_property
    def _font(self) -> QFont:
        return export_font(self.bold)
