"""Asks for one number above 0."""

import math

from PySide6.QtWidgets import QDialog, QDialogButtonBox, QFormLayout, QWidget

from widgets.number_box import NumberBox
from widgets.text import plain_label

_LEAST = 1e-9


class NumberDialog(QDialog):
    def __init__(self, prompt: str, parent: QWidget, *, whole: bool = False) -> None:
        super().__init__(parent)
        self.setWindowTitle("Poolwise")
        self.box = NumberBox(1 if whole else _LEAST, math.inf, whole=whole)
        self.box.show_nothing()
        self.box.setAccessibleName(prompt)
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Ok | QDialogButtonBox.StandardButton.Cancel)
        form = QFormLayout(self)
        form.addRow(plain_label(prompt, wrap=False), self.box)
        form.addRow(buttons)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        self.finished.connect(self.deleteLater)

    def accept(self) -> None:
        if self.box.confirm() and not math.isnan(self.box.value):
            super().accept()
