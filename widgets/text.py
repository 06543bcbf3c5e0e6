"""Labels and tooltips that show text as it is. Qt would otherwise read a column named <b>x</b> as markup."""

import html
from typing import Literal

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel

Role = Literal["body", "title", "heading", "muted", "error"]


def plain_label(text: str = "", role: Role = "body", *, wrap: bool = True, tip: str = "") -> QLabel:
    label = QLabel()
    label.setTextFormat(Qt.TextFormat.PlainText)
    label.setText(text)
    label.setWordWrap(wrap)
    label.setProperty("role", role)
    label.setToolTip(plain_tip(tip))
    if role in ("title", "heading"):
        font = label.font()
        font.setBold(True)
        font.setPointSizeF(font.pointSizeF() * (1.45 if role == "title" else 1.05))
        label.setFont(font)
    return label


def plain_tip(text: str, *, wrap: bool = True) -> str:
    spacing = "pre-wrap" if wrap else "pre"
    return f'<p style="white-space: {spacing}">{html.escape(text)}</p>' if text else ""
