"""A small table of numbers, with buttons to add and remove rows."""

from collections.abc import Sequence
from dataclasses import dataclass

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtWidgets import QGridLayout, QHeaderView, QPushButton, QTableWidget, QTableWidgetItem, QWidget

from widgets.explore.controls import with_tip
from widgets.number_box import number_text
from widgets.text import plain_tip

_MOST_ROWS_IN_VIEW = 6
_MOST_COLUMNS_IN_VIEW = 4


@dataclass(frozen=True)
class TableContent:
    columns: Sequence[tuple[str, str]]
    """Each column's title and tooltip."""
    rows: Sequence[Sequence[float]]
    row_names: Sequence[str] = ()


class NumberTable(QWidget):
    edited = Signal(object)
    """Carries all rows. A cell that the user changed is the text typed, for `typed_number`."""

    def __init__(self, noun: str) -> None:
        super().__init__()
        self._content = TableContent((), ())
        self.table = QTableWidget()
        self.table.setTabKeyNavigation(False)
        self.table.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 8)
        self.add_button = with_tip(QPushButton(f"Add {noun}"), f"Adds a copy of the last {noun}.")
        self.remove_button = with_tip(QPushButton("Remove"), f"Removes the selected {noun}, or the last.")
        self.remove_button.setAccessibleName(f"Remove {noun}")
        layout = QGridLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addWidget(self.table, 0, 0, 1, 2)
        layout.addWidget(self.add_button, 1, 0)
        layout.addWidget(self.remove_button, 1, 1)
        # Queued, so that the table is not refilled while its editor is still closing.
        self.table.cellChanged.connect(self._change_cell, Qt.ConnectionType.QueuedConnection)
        self.add_button.clicked.connect(lambda: self.edited.emit([*self._content.rows, self._content.rows[-1]]))
        self.remove_button.clicked.connect(self._remove_row)

    def setAccessibleName(self, name: str) -> None:
        self.table.setAccessibleName(name)

    def show_value(self, content: TableContent) -> None:
        if content == self._content:
            return
        table, reshaped = (
            self.table,
            (content.columns, len(content.rows)) != (self._content.columns, len(self._content.rows)),
        )
        self._content = content
        with QSignalBlocker(table):
            if reshaped:
                self._reshape()
            for row, values in enumerate(content.rows):
                name = "".join(content.row_names[row : row + 1])
                header = QTableWidgetItem(self._shortened(name, 14) or str(row + 1))
                header.setToolTip(plain_tip(name))
                table.setVerticalHeaderItem(row, header)
                for column, value in enumerate(values):
                    item = QTableWidgetItem(number_text(float(f"{value:.4g}") if value % 1 else value))
                    item.setTextAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
                    table.setItem(row, column, item)

    def _reshape(self) -> None:
        table, columns, rows = self.table, self._content.columns, len(self._content.rows)
        table.setRowCount(rows)
        table.setColumnCount(len(columns))
        for column, (title, tip) in enumerate(columns):
            header = QTableWidgetItem(self._shortened(title, 9))
            header.setToolTip(plain_tip(tip))
            table.setHorizontalHeaderItem(column, header)
        scrolls, modes = len(columns) > _MOST_COLUMNS_IN_VIEW, QHeaderView.ResizeMode
        table.horizontalHeader().setDefaultSectionSize(self.fontMetrics().horizontalAdvance("Source 00") + 12)
        table.horizontalHeader().setSectionResizeMode(modes.Fixed if scrolls else modes.Stretch)
        height = min(rows, _MOST_ROWS_IN_VIEW) * table.verticalHeader().defaultSectionSize() + 2 * table.frameWidth()
        bar = table.horizontalScrollBar().sizeHint().height() * scrolls
        table.setFixedHeight(height + bar + table.horizontalHeader().sizeHint().height())
        self.remove_button.setEnabled(rows > 1)

    def _shortened(self, name: str, digits: int) -> str:
        metrics = self.fontMetrics()
        return metrics.elidedText(name, Qt.TextElideMode.ElideMiddle, metrics.horizontalAdvance("0" * digits))

    def _change_cell(self, row: int, column: int) -> None:
        if item := self.table.item(row, column):
            rows: list[list[float | str]] = [list(values) for values in self._content.rows]
            rows[row][column] = item.text()
            # Forgetting the rows makes the next `show_value` restore the cell if the edit is refused.
            self._content = TableContent(self._content.columns, [()] * len(rows))
            self.edited.emit(rows)

    def _remove_row(self) -> None:
        rows = list(self._content.rows)
        del rows[self.table.currentRow()]
        self.edited.emit(rows)
