"""Buttons for what can be done with an answer."""

from collections.abc import Iterable

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QPushButton, QVBoxLayout, QWidget

from widgets.text import plain_label


class NextSteps(QWidget):
    """Each button stands for an action of the menus."""

    def __init__(self, actions: Iterable[QAction]) -> None:
        super().__init__()
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 14, 0, 0)
        column.addWidget(plain_label("Use the answer", "heading"))
        for action in actions:
            button = QPushButton(action.text().replace("&", ""), self)
            button.setToolTip(action.toolTip())
            button.setEnabled(action.isEnabled())
            action.enabledChanged.connect(button.setEnabled)
            button.setVisible(action.isVisible())
            action.visibleChanged.connect(lambda a=action, b=button: b.setVisible(a.isVisible()))
            button.clicked.connect(action.trigger)
            column.addWidget(button)
