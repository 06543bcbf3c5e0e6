"""Buttons in the theme's styles, and rows of controls."""

from typing import Literal

from PySide6.QtWidgets import QHBoxLayout, QLayout, QPushButton, QWidget

from widgets.text import literal, plain_tip


def button(text: str, tip: str = "", role: Literal["", "primary", "quiet", "link"] = "") -> QPushButton:
    made = QPushButton(literal(text))
    made.setToolTip(plain_tip(tip))
    made.setProperty("role", role)
    return made


def row(*widgets: QWidget | None) -> QHBoxLayout:
    """Returns a row of the widgets. None stands for the space that is left over."""
    layout = QHBoxLayout()
    for widget in widgets:
        if widget:
            layout.addWidget(widget)
        else:
            layout.addStretch(1)
    return layout


def clear(layout: QLayout) -> None:
    """Removes and deletes all that the layout holds."""
    while item := layout.takeAt(0):
        if widget := item.widget():
            widget.hide()
            widget.deleteLater()
        elif inner := item.layout():
            clear(inner)
