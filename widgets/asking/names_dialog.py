"""Asks for one or more names from a list, which may hold 20,000."""

from PySide6.QtCore import QSortFilterProxyModel, Qt
from PySide6.QtGui import QStandardItem, QStandardItemModel
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QLineEdit, QListView, QVBoxLayout, QWidget

from engine.presentation.text.picks import TickedNames
from widgets.buttons import button, row
from widgets.text import plain_label

_Button = QDialogButtonBox.StandardButton
_MOST_WITHOUT_SEARCH, _MOST_AT_ONCE = 12, 50


class NamesDialog(QDialog):
    def __init__(self, asked: TickedNames, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Poolwise")
        self.ticked = list(asked.ticked)
        """In the order in which they were ticked."""
        self.items = {name: _item(name, text, name in asked.ticked) for name, text in asked.offers.items()}
        model, self._found = QStandardItemModel(self), QSortFilterProxyModel(self)
        model.appendColumn(list(self.items.values()))
        self._found.setSourceModel(model)
        self._found.setFilterCaseSensitivity(Qt.CaseSensitivity.CaseInsensitive)
        self.search = QLineEdit(placeholderText="Search")
        self.search.setAccessibleName("Search")
        self.list = QListView(uniformItemSizes=True)
        self.list.setAccessibleName(asked.prompt)
        self.list.setModel(self._found)
        self.all_button = button("Tick all")
        self.all_button.setAutoDefault(False)
        buttons = QDialogButtonBox(_Button.Ok | _Button.Cancel)
        self.ok_button = buttons.button(_Button.Ok)
        layout = QVBoxLayout(self)
        layout.setSpacing(8)
        for widget in (plain_label(asked.prompt), self.search, self.list):
            layout.addWidget(widget)
        layout.addLayout(row(self.all_button, None, buttons))
        self.search.setHidden(len(self.items) <= _MOST_WITHOUT_SEARCH)
        self.all_button.setHidden(len(self.items) > _MOST_AT_ONCE)
        self.ok_button.setEnabled(bool(self.ticked))
        model.itemChanged.connect(self._note)
        self.search.textChanged.connect(self._found.setFilterFixedString)
        self.all_button.clicked.connect(self._tick_all)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        self.finished.connect(self.deleteLater)
        self.resize(420, 400)

    def _note(self, item: QStandardItem) -> None:
        self.ticked = [name for name in self.ticked if name != item.data()]
        if item.checkState() == Qt.CheckState.Checked:
            self.ticked.append(item.data())
        self.ok_button.setEnabled(bool(self.ticked))

    def _tick_all(self) -> None:
        for place in range(self._found.rowCount()):
            self._found.setData(self._found.index(place, 0), Qt.CheckState.Checked, Qt.ItemDataRole.CheckStateRole)


def _item(name: str, text: str, ticked: bool) -> QStandardItem:
    item = QStandardItem(text)
    item.setData(name)
    item.setEditable(False)
    item.setCheckable(True)
    item.setCheckState(Qt.CheckState.Checked if ticked else Qt.CheckState.Unchecked)
    return item
