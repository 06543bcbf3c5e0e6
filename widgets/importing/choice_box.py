"""A drop-down list that stays quick and narrow with 20,000 long names in it."""

from collections.abc import Mapping
from typing import Any

from PySide6.QtCore import QStringListModel, Qt, Signal
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import QComboBox, QFormLayout, QLabel, QListView

from widgets.text import plain_label, plain_tip


class ChoiceBox(QComboBox):
    chosen = Signal(object)
    """The user picked another value. Not emitted by `offer`."""

    def __init__(self, title: str, tip: str, placeholder: str = "Choose…") -> None:
        super().__init__()
        self._values: list[Any] = []
        self._shown = -1
        self._names = QStringListModel(self)
        self.setModel(self._names)
        view = QListView()
        view.setUniformItemSizes(True)
        view.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.setView(view)
        # The menu-like popup measures every entry before it opens.
        self.setStyleSheet("QComboBox { combobox-popup: 0; }")
        self.setMaxVisibleItems(16)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setMinimumContentsLength(8)
        self.setPlaceholderText(placeholder)
        self.setAccessibleName(title)
        self.setToolTip(plain_tip(tip))
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.label: QLabel = plain_label(title, wrap=False, tip=tip)
        self.label.setBuddy(self)
        self.activated.connect(self._announce)

    def add_to(self, form: QFormLayout) -> None:
        form.addRow(self.label, self)

    def offer(self, choices: Mapping[Any, str], current: object) -> None:
        """`choices` maps each value to its text."""
        self._values = list(choices)
        if (texts := list(choices.values())) != self._names.stringList():
            self._names.setStringList(texts)
        self._shown = self._values.index(current) if current in choices else -1
        self.setCurrentIndex(self._shown)

    def wheelEvent(self, event: QWheelEvent) -> None:
        """Scrolling past the box must not change the analysis."""
        event.ignore()

    def _announce(self, index: int) -> None:
        if index != self._shown:
            self._shown = index
            self.chosen.emit(self._values[index])
