"""The empty "My data" page: where files are dropped, opened, or an example is tried."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QHBoxLayout, QMenu, QPushButton, QVBoxLayout, QWidget

from engine.presentation.importing.examples import EXAMPLES
from widgets import theme
from widgets.text import Role, plain_label, plain_tip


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
        self.open_button = theme.primary_button("Open…")
        self.examples = ExampleMenu(self)
        self.example_button = QPushButton("Try an example")
        self.example_button.setMenu(self.examples)
        self.tutorial_button = QPushButton("Five-minute tutorial")
        buttons = QHBoxLayout()
        buttons.addStretch()
        for button in (self.open_button, self.example_button, self.tutorial_button):
            button.setMinimumSize(button.sizeHint().width() + 16, self.open_button.sizeHint().height())
            buttons.addWidget(button)
        buttons.addStretch()
        self._column = QVBoxLayout(self)
        self._column.setContentsMargins(40, 20, 40, 20)
        self._column.setSpacing(14)
        self._column.addStretch(3)
        self._add("Should you pool other studies with yours?\nHow many samples of your own do you need?", "title")
        self._add("Drop your data here: a CSV, text or Excel file, or a saved project.", "body")
        self._column.addLayout(buttons)
        self._add(
            "One row a sample, with the features and an outcome: a number, or one of two classes.\n"
            "Name each row's study in a column, or drop one file for each study.\n"
            "Your data never leave this computer.",
            "muted",
        )
        self._column.addStretch(4)

    def _add(self, text: str, role: Role) -> None:
        label = plain_label(text, role)
        label.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._column.addWidget(label)
