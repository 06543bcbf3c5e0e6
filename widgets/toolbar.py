"""The bar above the pages: what brings data in, Undo and Redo, the pages' tabs, and Export."""

from collections.abc import Iterable

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QFrame, QGridLayout, QMenu, QTabBar, QToolButton

from widgets.buttons import button, row
from widgets.icons import icon


class Toolbar(QFrame):
    def __init__(self, actions: Iterable[QAction], pages: Iterable[QAction], exports: QMenu) -> None:
        super().__init__()
        self.setProperty("role", "toolbar")
        tools = [_tool(action) for action in actions]
        self.tabs = QTabBar(expanding=False, usesScrollButtons=False)
        self.tabs.setProperty("role", "pages")
        self.tabs.setAccessibleName("Pages")
        for page in pages:
            self.tabs.setTabToolTip(self.tabs.addTab(page.iconText()), page.toolTip())
        self.export_button = button("Export", "Save a report, figures, tables or predictions.", "primary")
        self.export_button.setIcon(icon("download", "on_accent"))
        self.export_button.setMenu(exports)
        left = row(*tools, None)
        left.setSpacing(2)
        grid = QGridLayout(self)
        grid.setContentsMargins(8, 0, 14, 1)
        grid.addLayout(left, 0, 0)
        grid.addWidget(self.tabs, 0, 1, Qt.AlignmentFlag.AlignBottom)
        grid.addWidget(self.export_button, 0, 2, Qt.AlignmentFlag.AlignRight)
        grid.setColumnStretch(0, 1)
        grid.setColumnStretch(2, 1)


def _tool(action: QAction) -> QToolButton:
    tool = QToolButton()
    tool.setDefaultAction(action)
    # Qt leaves out the words of an action of low priority, such as Undo, whose icon everyone knows.
    tool.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
    return tool
