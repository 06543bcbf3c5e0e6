"""Paragraphs and tables, one below another."""

from collections.abc import Iterable

from PySide6.QtWidgets import QVBoxLayout, QWidget

from engine.presentation.text.blocks import Paragraph, TextTable
from widgets.advice.table_view import TableView
from widgets.advice.words import paragraph_widget
from widgets.buttons import clear


class BlocksView(QWidget):
    def __init__(self, blocks: Iterable[Paragraph | TextTable] = ()) -> None:
        super().__init__()
        self._column = QVBoxLayout(self)
        self._column.setContentsMargins(0, 0, 0, 0)
        self._column.setSpacing(8)
        self.show_blocks(blocks)

    def show_blocks(self, blocks: Iterable[Paragraph | TextTable]) -> None:
        clear(self._column)
        for block in blocks:
            self._column.addWidget(TableView(block) if isinstance(block, TextTable) else paragraph_widget(block))
