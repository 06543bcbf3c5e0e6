"""Message boxes whose text stays text."""

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QMessageBox, QWidget

from widgets.icons import icon

_ICON_SIZE = QSize(32, 32)
Button = QMessageBox.StandardButton


def message_box(parent: QWidget, text: str, buttons: Button = Button.Ok, *, asks: bool = False) -> QMessageBox:
    """Returns a warning, or a box that only `asks`. It is deleted once it has closed."""
    box = QMessageBox(QMessageBox.Icon.NoIcon, "Poolwise", "", buttons, parent)
    sign = icon("circle-help", "accent") if asks else icon("triangle-alert", "warning")
    box.setIconPixmap(sign.pixmap(_ICON_SIZE, parent.devicePixelRatioF()))
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setText(text)
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    return box


def confirm_replacing(parent: QWidget, question: str) -> bool:
    box = message_box(parent, question, Button.Yes | Button.Cancel)
    box.button(Button.Yes).setText("&Replace")
    box.setDefaultButton(Button.Cancel)
    return box.exec() == Button.Yes
