"""Paragraphs and tiles on the screen. A term has a dotted line under it, and its meaning under the pointer."""

import re

from PySide6.QtCore import QLineF, QPointF, QRect, QSize, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPen, QResizeEvent, QTextLayout, QTextOption
from PySide6.QtWidgets import QGridLayout, QHBoxLayout, QHeaderView, QLabel, QSizePolicy, QVBoxLayout, QWidget

from engine.presentation.text.blocks import Paragraph, Tile, Verdict
from engine.presentation.text.terms import meanings, places_of_terms
from widgets import theme
from widgets.icons import icon, icon_label
from widgets.text import Role, plain_label, plain_tip, style_label

_VERDICTS: dict[Verdict, tuple[str, str]] = {
    "yes": ("circle-check", "good"),
    "no": ("circle-x", "error"),
    "unsure": ("circle-help", "warning"),
    "neither": ("circle-minus", "muted"),
}
"""The icon and the colour of each."""
_HEADER_PADDING = 8
"""Where a header's text starts, with the padding that the theme gives it."""


def _dotted() -> QPen:
    return QPen(QColor(theme.colours().muted), 1, Qt.PenStyle.DotLine)


class TermLabel(QLabel):
    """It stays plain text, which a user's name cannot turn into markup, and so draws its own dotted lines."""

    def __init__(self, text: str = "", role: Role = "body", *, wrap: bool = True) -> None:
        super().__init__()
        style_label(self, role, wrap=wrap)
        self.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setAlignment(Qt.AlignmentFlag.AlignTop)
        self._terms: list[tuple[int, int]] = []
        self.show_text(text)

    def show_text(self, text: str) -> None:
        # Qt counts in units of UTF-16.
        places = places_of_terms(text).values()
        self._terms = [(_length(text[:start]), _length(text[:stop])) for start, stop in places]
        # No line ends between a quantity and its value.
        self.setText(re.sub(r"\b(SNR|SSR|R²|RMSE|AUC|C) (?=\d)", "\\1\N{NO-BREAK SPACE}", text))
        self.setToolTip(plain_tip(meanings(text)))

    def underlines(self) -> list[QLineF]:
        layout, option, box = QTextLayout(self.text(), self.font()), QTextOption(), self.contentsRect()
        option.setWrapMode(QTextOption.WrapMode.WordWrap if self.wordWrap() else QTextOption.WrapMode.NoWrap)
        layout.setTextOption(option)
        found, top = [], float(box.top())
        layout.beginLayout()
        while (line := layout.createLine()).isValid():
            line.setLeadingIncluded(True)
            line.setLineWidth(box.width())
            y = round(top + line.ascent()) + 2.5
            for start, stop in self._terms:
                start, stop = max(start, line.textStart()), min(stop, line.textStart() + line.textLength())
                if start < stop:
                    left, right = (box.left() + line.cursorToX(place)[0] for place in (start, stop))  # type: ignore[index]
                    found.append(QLineF(left, y, right, y))
            top += line.height()
        layout.endLayout()
        return found

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if self._terms:
            with QPainter(self) as painter:
                painter.setPen(_dotted())
                painter.drawLines(self.underlines())


def _length(text: str) -> int:
    return len(text.encode("utf-16-le", errors="replace")) // 2


class DottedHeader(QHeaderView):
    """A heading that has a tooltip has a dotted line under it."""

    def __init__(self) -> None:
        super().__init__(Qt.Orientation.Horizontal)
        self.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter)
        self.setSectionsClickable(True)

    def paintSection(self, painter: QPainter, rect: QRect, column: int) -> None:
        painter.save()
        super().paintSection(painter, rect, column)
        painter.restore()
        if self.model().headerData(column, self.orientation(), Qt.ItemDataRole.ToolTipRole):
            metrics, text = self.fontMetrics(), self.model().headerData(column, self.orientation())
            start = QPointF(rect.left() + _HEADER_PADDING, rect.center().y() + metrics.height() / 2)
            painter.setPen(_dotted())
            painter.drawLine(start, start + QPointF(metrics.horizontalAdvance(text), 0))


def paragraph_widget(paragraph: Paragraph) -> QWidget:
    roles: dict[str, Role] = {"subheading": "heading", "muted": "muted"}
    label = TermLabel(paragraph.text, roles.get(paragraph.role, "body"))
    if paragraph.role != "bullet":
        return label
    item = QWidget()
    row = QHBoxLayout(item)
    row.setContentsMargins(0, 0, 0, 0)
    row.addWidget(TermLabel("•", "muted", wrap=False))
    row.addWidget(label, 1)
    return item


class Notice(theme.Card):
    """A warning that stands beside the answer. It is hidden while it has no text."""

    def __init__(self) -> None:
        super().__init__()
        self.setProperty("role", "problem")
        self.label = TermLabel()
        row = QHBoxLayout(self)
        row.setContentsMargins(14, 7, 12, 7)
        row.addWidget(icon_label("triangle-alert", "warning"))
        row.addWidget(self.label, 1)

    def show_text(self, text: str) -> None:
        self.label.show_text(text)
        self.setVisible(bool(text))


class _VerdictIcon(QWidget):
    def __init__(self, size: int) -> None:
        super().__init__()
        self.verdict: Verdict | None = None
        self.setFixedSize(QSize(size, size))

    def show_verdict(self, verdict: Verdict | None) -> None:
        self.verdict = verdict
        self.setVisible(verdict is not None)
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.verdict:
            with QPainter(self) as painter:
                icon(*_VERDICTS[self.verdict]).paint(painter, self.rect())


class TileCard(theme.Card):
    """It takes the keyboard's focus, so that a screen reader speaks it."""

    def __init__(self) -> None:
        super().__init__()
        self.question, self.answer = plain_label(role="muted"), TermLabel(role="title")
        self.span, self.detail = plain_label(role="muted", wrap=False), TermLabel()
        self.icon = _VerdictIcon(self.answer.fontMetrics().height())
        self.span.setAlignment(Qt.AlignmentFlag.AlignBottom)
        self.span.setContentsMargins(0, 0, 0, 2)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        # The tiles keep their widths, whatever they say.
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self._headline = QGridLayout()
        self._headline.setHorizontalSpacing(8)
        self._headline.setVerticalSpacing(0)
        self._headline.addWidget(self.icon, 0, 0, Qt.AlignmentFlag.AlignTop)
        self._headline.addWidget(self.answer, 0, 1)
        column = QVBoxLayout(self)
        column.setContentsMargins(16, 11, 12, 12)
        column.setSpacing(5)
        column.addWidget(self.question)
        column.addLayout(self._headline)
        column.addWidget(self.detail, 1)

    def show_tile(self, tile: Tile) -> None:
        self.question.setText(tile.question)
        self.answer.show_text(tile.answer)
        self.span.setText(tile.span)
        self.detail.show_text(tile.detail)
        self.icon.show_verdict(tile.verdict)
        self.setAccessibleName(tile.question)
        self.setAccessibleDescription(str(tile))
        self._place_span()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._place_span()

    def _place_span(self) -> None:
        """Puts the range beside the answer if it fits, and otherwise below."""
        width = sum(label.fontMetrics().horizontalAdvance(label.text()) for label in (self.answer, self.span))
        beside = bool(self.span.text()) and width + 40 <= self.width()
        self.answer.setWordWrap(not beside)
        self._headline.removeWidget(self.span)
        self._headline.addWidget(self.span, *((0, 2) if beside else (1, 1)))
        self._headline.setColumnStretch(1, int(not beside))
        self._headline.setColumnStretch(2, int(beside))
        self.span.setVisible(bool(self.span.text()))
