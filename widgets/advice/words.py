"""Paragraphs, tables and tiles on the screen. Each explains its terms under the pointer."""

import re

from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QFrame, QGridLayout, QHBoxLayout, QLabel, QSizePolicy, QVBoxLayout, QWidget

from engine.presentation.text.blocks import Paragraph, TextTable, Tile
from engine.presentation.text.terms import meanings
from widgets import theme
from widgets.text import Role, plain_label, plain_tip

_LONGEST_NAME = 23
"""In characters of average width."""


def _unbroken(text: str) -> str:
    """No line ends between a quantity and its value."""
    return re.sub(r"(SNR|SSR|R²|RMSE|AUC) (?=\d)", "\\1\N{NO-BREAK SPACE}", text)


def _label(text: str = "", role: Role = "body", *, wrap: bool = True) -> QLabel:
    label = plain_label(_unbroken(text), role, wrap=wrap, tip=meanings(text))
    label.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
    label.setAlignment(Qt.AlignmentFlag.AlignTop)
    return label


def paragraph_widget(paragraph: Paragraph) -> QWidget:
    roles: dict[str, Role] = {"subheading": "heading", "muted": "muted"}
    label = _label(paragraph.text, roles.get(paragraph.role, "body"))
    if paragraph.role != "bullet":
        return label
    item = QWidget()
    row = QHBoxLayout(item)
    row.setContentsMargins(0, 0, 0, 0)
    row.addWidget(_label("•", "muted", wrap=False))
    row.addWidget(label, 1)
    return item


def table_widget(table: TextTable) -> QWidget:
    widget = QWidget()
    grid, metrics = QGridLayout(widget), widget.fontMetrics()
    grid.setContentsMargins(0, 0, 0, 0)
    grid.setHorizontalSpacing(14)
    grid.setVerticalSpacing(metrics.height() // 5)
    for column, name in enumerate(table.header):
        grid.addWidget(_label(name, "muted", wrap=False), 0, column)
        grid.setColumnStretch(column, 1)
    for row in (1, len(table.rows) + 2):
        rule = QFrame()
        rule.setProperty("role", "rule")
        rule.setFixedHeight(1)
        grid.addWidget(rule, row, 0, 1, -1)
    for row, cells in enumerate(table.rows):
        for column, cell in enumerate(cells):
            room = _LONGEST_NAME * metrics.averageCharWidth()
            shown = cell if column else metrics.elidedText(cell, Qt.TextElideMode.ElideMiddle, room)
            label = plain_label(shown, "marked" if row == table.marked else "body", wrap=False)
            label.setToolTip(plain_tip(cell if shown != cell else meanings(table.header[column]) * bool(column)))
            grid.addWidget(label, row + 2, column)
    return widget


class TileCard(theme.Card):
    def __init__(self) -> None:
        super().__init__()
        self.question, self.answer = _label(role="muted"), _label(role="title")
        self.span, self.detail = _label(role="muted", wrap=False), _label()
        self.span.setAlignment(Qt.AlignmentFlag.AlignBottom)
        self.span.setContentsMargins(0, 0, 0, 2)
        # The tiles keep their widths, whatever they say.
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self._headline = QGridLayout()
        self._headline.setHorizontalSpacing(8)
        self._headline.setVerticalSpacing(0)
        self._headline.addWidget(self.answer, 0, 0)
        column = QVBoxLayout(self)
        column.setContentsMargins(14, 9, 10, 9)
        column.setSpacing(2)
        column.addWidget(self.question)
        column.addLayout(self._headline)
        column.addWidget(self.detail, 1)

    def show_tile(self, tile: Tile) -> None:
        for label, text in ((self.question, tile.question), (self.answer, tile.answer), (self.detail, tile.detail)):
            label.setText(_unbroken(text))
            label.setToolTip(plain_tip(meanings(text)))
        self.span.setText(tile.span)
        self.setAccessibleName(tile.question)
        self.setAccessibleDescription(str(tile))
        self._place_span()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._place_span()

    def _place_span(self) -> None:
        """Beside the answer if it fits, and otherwise below."""
        width = sum(each.fontMetrics().horizontalAdvance(each.text()) for each in (self.answer, self.span))
        beside = width + 36 <= self.width()
        self.answer.setWordWrap(not beside)
        self._headline.removeWidget(self.span)
        self._headline.addWidget(self.span, *((0, 1) if beside else (1, 0)))
        self._headline.setColumnStretch(1, int(beside))
        self.span.setVisible(bool(self.span.text()))
