from PySide6.QtWidgets import QPushButton

from widgets.text import plain_tip


def button(text: str, tip: str) -> QPushButton:
    """A button that leaves the Enter key to its dialog's main one."""
    made = QPushButton(text)
    made.setToolTip(plain_tip(tip))
    made.setAutoDefault(False)
    return made
