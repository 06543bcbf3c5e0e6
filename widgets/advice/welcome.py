"""The page before there are data: what Poolwise answers, what a table should look like, and how to open one."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QGridLayout, QLabel, QMenu, QVBoxLayout, QWidget

from engine.presentation.importing.examples import EXAMPLES
from widgets import theme
from widgets.buttons import button, row
from widgets.icons import icon_label
from widgets.text import Role, plain_label, plain_tip

_PICTURE = (
    ("sample", "study", "protein", "gene 1", "gene 2", "…"),
    ("A1", "Our lab", "12.4", "0.81", "3.2", "…"),
    ("A2", "Our lab", "11.9", "0.64", "2.7", "…"),
    ("B1", "Partner", "13.1", "0.95", "3.6", "…"),
    ("B2", "Partner", "10.8", "0.42", "2.9", "…"),
)
_NOTES = (("One row\nfor each sample", 0, 1), ("Whose study\nit is from", 1, 1), ("What you want\nto predict", 2, 1))
_FEATURES = ("What you predict it from:\nany number of columns", 3, 3)
"""Each has its text, its first column and the number of columns that it spans."""
_CELL_WIDTH = 15
"""In digits."""


class ExampleMenu(QMenu):
    chosen = Signal(object)

    def __init__(self, parent: QWidget) -> None:
        super().__init__("Open an &example", parent)
        self.setToolTipsVisible(True)
        for example in EXAMPLES:
            action = self.addAction(f"{example.title} (simulated)")
            action.setToolTip(plain_tip(example.story))
            action.setData(example)
        self.triggered.connect(lambda action: self.chosen.emit(action.data()))


class Welcome(theme.Card):
    def __init__(self, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self.open_button = button("Open your table…", "A CSV, text or Excel file, or a saved project.", "primary")
        self.examples = ExampleMenu(self)
        self.example_button, self.tutorial_button = button("Try an example"), button("Five-minute tutorial")
        self.example_button.setMenu(self.examples)
        privacy = plain_label("Your data never leave this computer.", "muted", wrap=False)
        column = QVBoxLayout(self)
        column.setContentsMargins(24, 12, 24, 12)
        column.setSpacing(12)
        column.addStretch(4)
        column.addWidget(
            _centred("Should you pool other studies with yours?\nHow many samples of your own do you need?", "title")
        )
        column.addWidget(_centred("Drop a table like this one here, or one file for each study.", "body"))
        column.addStretch(1)
        column.addWidget(_table_picture(), alignment=Qt.AlignmentFlag.AlignCenter)
        column.addStretch(1)
        column.addLayout(row(None, self.open_button, self.example_button, self.tutorial_button, None))
        column.addStretch(4)
        column.addLayout(row(None, icon_label("lock", "muted", 14), privacy, None))


def _centred(text: str, role: Role) -> QLabel:
    label = plain_label(text, role, wrap=False)
    label.setAlignment(Qt.AlignmentFlag.AlignCenter)
    return label


def _table_picture() -> QWidget:
    picture = QWidget()
    picture.setAccessibleName("An example of a table")
    grid = QGridLayout(picture)
    grid.setSpacing(0)
    for line, cells in enumerate(_PICTURE):
        for place, text in enumerate(cells):
            cell = _centred(text, "body" if line else "strong")
            cell.setProperty("cell", "role" if place in (1, 2) else "plain")
            grid.addWidget(cell, line, place)
    for text, place, span in (*_NOTES, _FEATURES):
        note = _centred(text, "muted")
        note.setContentsMargins(0, 8, 0, 0)
        grid.addWidget(note, len(_PICTURE), place, 1, span)
    for place in range(len(_PICTURE[0]) - 1):
        grid.setColumnMinimumWidth(place, _CELL_WIDTH * picture.fontMetrics().horizontalAdvance("0"))
    return picture
