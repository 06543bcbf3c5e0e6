"""Message boxes whose text stays text."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMessageBox, QWidget

Button = QMessageBox.StandardButton


def message_box(parent: QWidget, text: str, buttons: Button = Button.Ok) -> QMessageBox:
    """It is deleted once it has closed."""
    box = QMessageBox(QMessageBox.Icon.Warning, "Poolwise", "", buttons, parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setText(text)
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    return box


def confirm_replacing(parent: QWidget, question: str) -> bool:
    box = message_box(parent, question, Button.Yes | Button.Cancel)
    box.button(Button.Yes).setText("&Replace")
    box.setDefaultButton(Button.Cancel)
    return box.exec() == Button.Yes
