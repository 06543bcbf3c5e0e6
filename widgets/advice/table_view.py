"""A table of the answer, whose cells can be selected and copied."""

import re

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QAction, QGuiApplication, QKeySequence, QResizeEvent, QStandardItem, QStandardItemModel
from PySide6.QtWidgets import QFrame, QHeaderView, QSizePolicy, QTableView

from engine.base.csv_output import CsvStyle, table_text
from engine.presentation.text.blocks import TextTable
from engine.presentation.text.terms import meanings
from widgets.advice.words import DottedHeader
from widgets.regional import spreadsheet_style
from widgets.text import plain_tip

_LONGEST_NAME = 34
"""In characters of average width. The pointer shows a longer one whole."""


class TableView(QTableView):
    """It asks for exactly the room of its cells, so it has no scroll bars of its own."""

    def __init__(self, table: TextTable) -> None:
        super().__init__()
        self._cells = QStandardItemModel(self)
        self._widths: list[int] = []
        self.setHorizontalHeader(header := DottedHeader())
        self.setModel(self._cells)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setShowGrid(False)
        self.setWordWrap(False)
        self.setTabKeyNavigation(False)
        self.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.setEditTriggers(QTableView.EditTrigger.NoEditTriggers)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.verticalHeader().hide()
        self.verticalHeader().setMinimumSectionSize(0)
        self.verticalHeader().setDefaultSectionSize(round(1.6 * self.fontMetrics().height()))
        header.setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.ensurePolished()
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        self.copy_action, whole = QAction("&Copy", self), QAction("Copy the whole &table", self)
        self.copy_action.setShortcut(QKeySequence.StandardKey.Copy)
        self.copy_action.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
        self.copy_action.triggered.connect(self.copy_selection)
        whole.triggered.connect(self.copy_all)
        self.addActions([self.copy_action, whole])
        self.show_table(table)

    def show_table(self, table: TextTable) -> None:
        self.table = table
        self._fill()
        self.setAccessibleName(f"Table of {', '.join(filter(None, table.header))}")
        header, columns = self.horizontalHeader(), range(len(table.header))
        self._widths = [max(self.sizeHintForColumn(column), header.sectionSizeHint(column)) + 4 for column in columns]
        self._widths[0] = min(self._widths[0], _LONGEST_NAME * self.fontMetrics().averageCharWidth())
        self._share_width()
        self.updateGeometry()

    def sizeHint(self) -> QSize:
        height = self.horizontalHeader().sizeHint().height() + self.verticalHeader().length()
        return QSize(sum(self._widths) + 2 * self.frameWidth(), height + 2 * self.frameWidth())

    def minimumSizeHint(self) -> QSize:
        return self.sizeHint()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._share_width()
        super().resizeEvent(event)

    def _share_width(self) -> None:
        spare = max(self.viewport().width() - sum(self._widths), 0)
        for column, width in enumerate(self._widths):
            self.setColumnWidth(column, width + spare // len(self._widths))

    def _fill(self) -> None:
        model, bold = self._cells, self.font()
        model.clear()
        bold.setBold(True)
        for column, name in enumerate(self.table.header):
            model.setHorizontalHeaderItem(column, item := QStandardItem(name))
            item.setToolTip(plain_tip(meanings(name)))
        for row, cells in enumerate(self.table.rows):
            items = list(map(QStandardItem, cells))
            items[0].setToolTip(plain_tip(cells[0] if len(cells[0]) > _LONGEST_NAME / 3 else ""))
            if row == self.table.marked:
                for item in items:
                    item.setFont(bold)
            model.appendRow(items)

    def copy_selection(self) -> None:
        """Copies the selected cells. A whole table brings its header. With nothing selected, all of it is copied."""
        cells = {(index.row(), index.column()) for index in self.selectedIndexes()}
        if len(cells) in (0, len(self.table.rows) * len(self.table.header)):
            self.copy_all()
            return
        rows, columns = (sorted(set(places)) for places in zip(*cells, strict=True))
        _place([[self.table.rows[row][column] if (row, column) in cells else "" for column in columns] for row in rows])

    def copy_all(self) -> None:
        _place([list(row) for row in (self.table.header, *self.table.rows)])


def _place(rows: list[list[str]]) -> None:
    """Puts the rows on the clipboard.

    A count loses the mark between its thousands, which some spreadsheets would take for a decimal one.
    """
    plain = [[re.sub(r"(?<=\d),(?=\d{3}\b)", "", cell) for cell in row] for row in rows]
    QGuiApplication.clipboard().setText(table_text(plain, CsvStyle("\t", spreadsheet_style().decimal)))
