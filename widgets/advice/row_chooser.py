"""A table in which the user selects one row, with a remark below it."""

from PySide6.QtCore import QItemSelectionModel, QModelIndex, QSignalBlocker, QSize, Qt, Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QSizePolicy, QTableView, QVBoxLayout

from engine.presentation.text.blocks import TextTable
from widgets import theme
from widgets.advice.table_view import TableView
from widgets.advice.words import TermLabel


class _RowTable(TableView):
    """One whole row is always selected. It scrolls where it has too little room."""

    def __init__(self, most_rows: int) -> None:
        self._most_rows = most_rows
        super().__init__(TextTable(("",), ()))
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAsNeeded)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAsNeeded)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.horizontalScrollBar().rangeChanged.connect(self.updateGeometry)
        self.setVerticalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.horizontalHeader().setSectionsClickable(False)
        self.viewport().setCursor(Qt.CursorShape.PointingHandCursor)

    def copy_selection(self) -> None:
        """Copies the whole table, since the selection only says which row is on show."""
        self.copy_all()

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self.scrollTo(self.currentIndex())

    def sizeHint(self) -> QSize:
        # Half a row shows that there are more.
        hidden_rows = max(len(self.table.rows) - self._most_rows - 0.5, 0)
        if hidden_rows < 1:
            hidden_rows = 0
        size = super().sizeHint() - QSize(0, round(hidden_rows * self.verticalHeader().defaultSectionSize()))
        bar = self.horizontalScrollBar()
        return size + QSize(0, bar.sizeHint().height()) if bar.maximum() else size


class RowChooser(theme.Card):
    selected = Signal(int)

    def __init__(self, description: str, most_rows: int) -> None:
        super().__init__()
        self.table, self.remark = _RowTable(most_rows), TermLabel()
        self.table.setAccessibleDescription(description)
        self.remark.setContentsMargins(9, 0, 0, 0)
        column = QVBoxLayout(self)
        column.setContentsMargins(8, 4, 8, 8)
        column.setSpacing(4)
        column.addWidget(self.table)
        column.addWidget(self.remark)
        self.table.selectionModel().currentRowChanged.connect(self._select)

    def show_rows(self, table: TextTable, remark: str, selected: int) -> None:
        self.remark.show_text(remark)
        self.remark.setHidden(not remark)
        with QSignalBlocker(self):
            if table != self.table.table:
                self.table.show_table(table)
            flags = QItemSelectionModel.SelectionFlag
            cell = self.table.model().index(selected, 0)
            self.table.selectionModel().setCurrentIndex(cell, flags.ClearAndSelect | flags.Rows)

    def _select(self, cell: QModelIndex) -> None:
        if cell.isValid():
            self.selected.emit(cell.row())
