"""Shows the predictions for new samples."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, QSize, Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QTableView, QVBoxLayout, QWidget

from engine.base.phrases import counted
from engine.data.names import natural_order
from engine.presentation.prediction_table import PredictionTable
from engine.presentation.text.terms import meanings
from widgets import theme
from widgets.advice.validation_list import ValidationList
from widgets.advice.words import Notice
from widgets.text import plain_label, plain_tip

_Index = QModelIndex | QPersistentModelIndex
_Role = Qt.ItemDataRole
_ROOT = QModelIndex()
_ROWS_MEASURED, _MOST_VALIDATIONS = 30, 3
_UNUSUAL = "This sample is unlike those that the model has seen, so its prediction cannot be trusted."


class _PredictionModel(QAbstractTableModel):
    def __init__(self, predictions: PredictionTable, parent: QWidget) -> None:
        super().__init__(parent)
        self._predictions, self._order = predictions, list(range(len(predictions.samples)))

    def sort(self, column: int, order: Qt.SortOrder = Qt.SortOrder.AscendingOrder) -> None:
        if column < 0:
            return

        def key(place: int) -> Any:
            cell = self._predictions.row(place)[column]
            return natural_order(cell) if isinstance(cell, str) else cell

        self.beginResetModel()
        empty = [place for place in self._order if self._predictions.row(place)[column] == ""]
        filled = sorted(set(self._order).difference(empty))
        self._order = sorted(filled, key=key, reverse=order == Qt.SortOrder.DescendingOrder) + empty
        self.endResetModel()

    def rowCount(self, parent: _Index = _ROOT) -> int:
        return 0 if parent.isValid() else len(self._predictions.samples)

    def columnCount(self, parent: _Index = _ROOT) -> int:
        return 0 if parent.isValid() else len(self._predictions.header)

    def data(self, index: _Index, role: int = _Role.DisplayRole) -> object:
        if role == _Role.DisplayRole:
            return self._predictions.shown_row(self._order[index.row()])[index.column()]
        if self._predictions.unusual[self._order[index.row()]] and role in (_Role.ForegroundRole, _Role.ToolTipRole):
            return QColor(theme.colours().error) if role == _Role.ForegroundRole else plain_tip(_UNUSUAL)
        return _alignment(index.column()) if role == _Role.TextAlignmentRole else None

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _Role.DisplayRole) -> object:
        if role == _Role.DisplayRole and orientation == Qt.Orientation.Horizontal:
            return self._predictions.header[section]
        if role == _Role.ToolTipRole and orientation == Qt.Orientation.Horizontal:
            return plain_tip(meanings(self._predictions.header[section]) or "Click to sort by this column.")
        return _alignment(section) if role == _Role.TextAlignmentRole else None


def _alignment(column: int) -> Qt.AlignmentFlag:
    return Qt.AlignmentFlag.AlignVCenter | (Qt.AlignmentFlag.AlignRight if column else Qt.AlignmentFlag.AlignLeft)


class PredictionsDialog(QDialog):
    def __init__(self, predictions: PredictionTable, file: str, parent: QWidget, warnings: Sequence[str] = ()) -> None:
        super().__init__(parent)
        self.setWindowTitle("Predictions")
        self.table = QTableView()
        self.table.setAlternatingRowColors(True)
        self.table.setTabKeyNavigation(False)
        self.table.setAccessibleName("Predictions")
        self.table.setModel(_PredictionModel(predictions, self))
        self.table.horizontalHeader().setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
        self.table.setSortingEnabled(True)
        self.table.verticalHeader().hide()
        self.table.horizontalHeader().setResizeContentsPrecision(_ROWS_MEASURED)
        self.table.horizontalHeader().setStretchLastSection(True)
        self.table.resizeColumnsToContents()
        self.table.horizontalHeader().setTextElideMode(Qt.TextElideMode.ElideMiddle)
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Close)
        buttons.rejected.connect(self.reject)
        self.export_button = buttons.addButton("&Export as CSV…", QDialogButtonBox.ButtonRole.ActionRole)
        self.export_button.setToolTip(plain_tip("Save these predictions, unrounded, for a spreadsheet."))
        self.export_button.setDefault(True)
        self.report_button = buttons.addButton("Save the validation's &report…", QDialogButtonBox.ButtonRole.ActionRole)
        self.report_button.setToolTip(
            plain_tip("A short report with the tests and their limits, for an auditor to file.")
        )
        self.report_button.setVisible(bool(predictions.validations))
        layout = QVBoxLayout(self)
        layout.addWidget(plain_label(f"{counted(len(predictions.samples), 'sample')} from {file}", "heading"))
        layout.addWidget(notice := Notice())
        notice.show_text(" ".join(warnings))
        if predictions.validations:
            layout.addWidget(ValidationList(predictions.validations, _MOST_VALIDATIONS))
        for text in (predictions.meaning, *_remarks(predictions)):
            layout.addWidget(plain_label(text))
        layout.addWidget(self.table, 1)
        layout.addWidget(buttons)
        wanted = QSize(max(self.table.horizontalHeader().length() + 50, 760), 640 if predictions.validations else 520)
        self.resize(wanted.boundedTo(self.screen().availableSize() * 0.95))


def _remarks(predictions: PredictionTable) -> tuple[str, ...]:
    """Returns the notes without the validations' findings, which have their own place."""
    return replace(predictions, parts=tuple(replace(part, validation=None) for part in predictions.parts)).notes
