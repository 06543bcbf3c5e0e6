"""Labels and tooltips that show text as it is. Qt would otherwise read a column named <b>x</b> as markup."""

import html
from typing import Literal

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel

Role = Literal["body", "title", "heading", "muted", "marked", "error"]
_BOLD = {"title": 1.45, "heading": 1.05, "marked": 1.0}
"""With the size of their type, against the usual."""


def plain_label(text: str = "", role: Role = "body", *, wrap: bool = True, tip: str = "") -> QLabel:
    label = QLabel()
    label.setTextFormat(Qt.TextFormat.PlainText)
    label.setText(text)
    label.setWordWrap(wrap)
    label.setProperty("role", role)
    label.setToolTip(plain_tip(tip))
    if role in _BOLD:
        font = label.font()
        font.setBold(True)
        font.setPointSizeF(font.pointSizeF() * _BOLD[role])
        label.setFont(font)
    return label


def literal(text: str) -> str:
    """For a button or a menu, where & would mark a shortcut and a tab would begin one."""
    return text.replace("&", "&&").replace("\t", " ")


def plain_tip(text: str, *, wrap: bool = True) -> str:
    spacing = "pre-wrap" if wrap else "pre"
    return f'<p style="white-space: {spacing}">{html.escape(text)}</p>' if text else ""
