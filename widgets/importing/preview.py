"""A file's table as it was understood. Cells are fetched only as they come into view, so its size does not matter."""

from collections.abc import Callable

from PySide6.QtCore import QAbstractTableModel, QItemSelectionModel, QModelIndex, QObject, QPersistentModelIndex, Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QAbstractItemView, QHeaderView, QTableView

from engine.data.columns.column import Column, Kind
from engine.presentation.importing.preview import FEATURE, LEFT_OUT, FileView
from widgets.text import plain_tip
from widgets.theme import colours

Index = QModelIndex | QPersistentModelIndex
_ROOT = QModelIndex()
_Role = Qt.ItemDataRole


class PreviewModel(QAbstractTableModel):
    def __init__(self, parent: QObject, shorten: Callable[[str], str]) -> None:
        super().__init__(parent)
        self.view: FileView | None = None
        self._shorten = shorten

    def show_file(self, view: FileView) -> None:
        self.beginResetModel()
        self.view = view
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
        row = index.row()
        if not self.view.table:
            return self.view.lines[row][1] if role == _Role.DisplayRole else None
        column, use = self.view.columns[index.column()], self.view.roles[index.column()]
        if role == _Role.DisplayRole:
            return column.shown(row)
        if role == _Role.TextAlignmentRole and column.kind is Kind.NUMBER:
            return Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
        if role == _Role.ForegroundRole and (use == LEFT_OUT or row == column.stray):
            return QColor(colours().muted if use == LEFT_OUT else colours().error)
        if role == _Role.BackgroundRole and use not in (FEATURE, LEFT_OUT):
            tint = QColor(colours().accent)
            tint.setAlphaF(0.12)
            return tint
        return None

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _Role.DisplayRole) -> object:
        if role not in (_Role.DisplayRole, _Role.ToolTipRole) or not self.view:
            return None
        if orientation == Qt.Orientation.Vertical:
            number = self.view.table.lines[section] if self.view.table else self.view.lines[section][0]
            return str(number) if role == _Role.DisplayRole else None
        if not self.view.table:
            return "The start of the file, as it is written" if role == _Role.DisplayRole else None
        column, use = self.view.columns[section], self.view.roles[section]
        if role == _Role.DisplayRole:
            kind = column.kind.value.partition(" of ")[0]
            return f"{self._shorten(column.name)}\n{use}\n{self._shorten(f'({kind})')}"
        return plain_tip(f"{column.name}: {use}; it holds {column.kind.value}.")


class Preview(QTableView):
    def __init__(self) -> None:
        super().__init__()
        metrics = self.fontMetrics()
        width = metrics.horizontalAdvance("0" * 14)
        self._model = PreviewModel(
            self, lambda name: metrics.elidedText(name, Qt.TextElideMode.ElideMiddle, width - 12)
        )
        self.setModel(self._model)
        self.setAccessibleName("Preview of the file")
        self.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectItems)
        self.setTabKeyNavigation(False)
        self.setWordWrap(False)
        self.setCornerButtonEnabled(False)
        for header, size in ((self.horizontalHeader(), width), (self.verticalHeader(), metrics.height() + 8)):
            header.setDefaultSectionSize(size)
            # A header that follows the selection looks at every selected cell each time it is painted.
            header.setSelectionModel(QItemSelectionModel(self._model, self))
        self.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)

    def show_file(self, view: FileView) -> None:
        earlier = self._model.view
        position = self.horizontalScrollBar().value() if earlier and earlier.table is view.table else 0
        self._model.show_file(view)
        self.horizontalHeader().setStretchLastSection(view.table is None)
        self.updateGeometries()
        self.horizontalScrollBar().setValue(position)
        for place, column in enumerate(view.columns):
            if column.stray is not None and view.roles[place] != LEFT_OUT:
                self.setCurrentIndex(self._model.index(column.stray, place))
                break

    def select(self, name: str) -> None:
        names = [column.name for column in self._model.view.columns] if self._model.view else []
        if name in names:
            self.selectColumn(names.index(name))

    def selected_columns(self) -> list[Column]:
        view = self._model.view
        selection = self.selectionModel().selection()
        spans = map(selection.at, range(selection.count()))
        places = {place for span in spans for place in range(span.left(), span.right() + 1)}
        return [view.columns[place] for place in sorted(places)] if view and view.table else []
