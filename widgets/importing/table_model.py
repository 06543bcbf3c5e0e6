"""A file's table as it was understood. Cells are fetched only as they come into view, so its size does not matter."""

from collections.abc import Mapping
from functools import lru_cache

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QObject, QPersistentModelIndex, Qt
from PySide6.QtGui import QColor, QFont

from engine.data.columns.column import Kind
from engine.presentation.importing.preview import COVARIATE, FEATURE, LEFT_OUT, FileView
from engine.presentation.importing.table_marks import RowMark, Sample
from widgets.text import plain_tip
from widgets.theme import colours

Index = QModelIndex | QPersistentModelIndex
_ROOT = QModelIndex()
_Role = Qt.ItemDataRole
_REMEMBERED_CELLS = 4096


class TableModel(QAbstractTableModel):
    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.view: FileView | None = None
        self._sample_marks: Mapping[Sample, RowMark] = {}
        # Qt asks for each cell's colours, font and tooltip one by one.
        self._row_mark = lru_cache(_REMEMBERED_CELLS)(self._mark)
        self._cell_mark = lru_cache(_REMEMBERED_CELLS)(self._change)

    def show_file(self, view: FileView | None, sample_marks: Mapping[Sample, RowMark]) -> None:
        """Shows a file. `sample_marks` say which samples the analysis merged or did without."""
        self.beginResetModel()
        self.view, self._sample_marks = view, sample_marks
        self._row_mark.cache_clear()
        self._cell_mark.cache_clear()
        self.endResetModel()

    def rowCount(self, parent: Index = _ROOT) -> int:
        if not self.view or parent.isValid():
            return 0
        return self.view.table.size if self.view.table else len(self.view.lines)

    def columnCount(self, parent: Index = _ROOT) -> int:
        if not self.view or parent.isValid():
            return 0
        return len(self.view.columns) or int(bool(self.view.lines))

    def data(self, index: Index, role: int = _Role.DisplayRole) -> object:
        if not self.view:
            return None
        row, place = index.row(), index.column()
        if not self.view.table:
            return self.view.lines[row][1] if role == _Role.DisplayRole else None
        column, use = self.view.columns[place], self.view.roles[place]
        mark = self._row_mark(row)
        match role:
            case _Role.DisplayRole:
                return column.shown(row)
            case _Role.TextAlignmentRole if column.kind is Kind.NUMBER:
                return Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
            case _Role.ForegroundRole if use == LEFT_OUT or self._is_unused(row):
                return QColor(colours().faint)
            case _Role.ForegroundRole if mark:
                return QColor(colours().warning)
            case _Role.ForegroundRole if row == column.stray and not self.view.marks:
                return QColor(colours().error)
            case _Role.FontRole if mark:
                font = QFont()
                font.setItalic(mark.merged)
                font.setStrikeOut(not mark.merged)
                return font
            case _Role.BackgroundRole if self._cell_mark(row, place):
                return QColor(colours().warning_tint)
            case _Role.BackgroundRole if use not in (FEATURE, LEFT_OUT):
                return QColor(colours().tint)
            case _Role.ToolTipRole:
                return plain_tip(self._cell_mark(row, place) or self._reason(row))
            case _Role.AccessibleDescriptionRole:
                return self._cell_mark(row, place) or self._reason(row)
        return None

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _Role.DisplayRole) -> object:
        if role not in (_Role.DisplayRole, _Role.ToolTipRole) or not self.view:
            return None
        if orientation == Qt.Orientation.Vertical:
            number = self.view.table.lines[section] if self.view.table else self.view.lines[section][0]
            return str(number) if role == _Role.DisplayRole else plain_tip(self._reason(section))
        if not self.view.table:
            return "The start of the file, as it is written\n" if role == _Role.DisplayRole else None
        column, use = self.view.columns[section], self.view.roles[section]
        if role == _Role.DisplayRole:
            return f"{column.name}\n{use}"
        return plain_tip(f"{column.name}: {use}; it holds {column.kind.value}. Click to change that.")

    def _mark(self, row: int) -> RowMark | None:
        if not (self.view and self.view.marks):
            return None
        if sample := self.view.marks.sample(row):
            return self._sample_marks.get(sample)
        reason = self.view.marks.why_unused(row)
        return RowMark(reason) if reason else None

    def _reason(self, row: int) -> str:
        mark = self._row_mark(row)
        return mark.reason if mark else ""

    def _is_unused(self, row: int) -> bool:
        mark = self._row_mark(row)
        return mark is not None and not mark.merged

    def _change(self, row: int, place: int) -> str:
        if not (self.view and self.view.marks) or self.view.roles[place] == LEFT_OUT:
            return ""
        column, predicts = self.view.columns[place], self.view.roles[place] in (FEATURE, COVARIATE)
        return self.view.marks.change(row, column, filled=predicts and not self._is_unused(row))
