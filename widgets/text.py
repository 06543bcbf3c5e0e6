"""Labels and tooltips that show text as it is. Qt would otherwise read a column named <b>x</b> as markup."""

import html
import textwrap
from typing import Literal

from PySide6 import QtGui
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel, QSizePolicy

Role = Literal["body", "title", "heading", "strong", "muted", "marked", "error"]
_BOLD = {"title": 1.45, "heading": 1.05, "strong": 1.0, "marked": 1.0}
"""With the size of their type, against the usual."""
_TIP_WIDTH = 70
"""In characters."""


def plain_label(text: str = "", role: Role = "body", *, wrap: bool = True, tip: str = "") -> QLabel:
    label = QLabel()
    style_label(label, role, wrap=wrap)
    label.setText(text)
    label.setToolTip(plain_tip(tip))
    return label


def style_label(label: QLabel, role: Role, *, wrap: bool) -> None:
    label.setTextFormat(Qt.TextFormat.PlainText)
    label.setWordWrap(wrap)
    label.setProperty("role", role)
    if role in _BOLD:
        font = label.font()
        font.setBold(True)
        font.setPointSizeF(font.pointSizeF() * _BOLD[role])
        label.setFont(font)


def explained_label(text: str, tip: str) -> QLabel:
    """Returns the name of a control, with a dotted line under it to show that it has a tooltip."""
    label = plain_label(text, wrap=False, tip=tip)
    label.setProperty("explained", True)
    label.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
    return label


def literal(text: str) -> str:
    """Escapes text for a button or a menu, where & would mark a shortcut and a tab would begin one."""
    return text.replace("&", "&&").replace("\t", " ")


def plain_tip(text: str, *, wrap: bool = True) -> str:
    """Returns a tooltip that shows this text.

    Screen readers speak a tooltip as it stands, so only text that Qt would take for markup is made into markup.
    """
    if wrap:
        text = "\n".join(textwrap.fill(line, _TIP_WIDTH, break_on_hyphens=False) for line in text.splitlines())
    if QtGui.Qt.mightBeRichText(text):
        return f'<p style="white-space: pre">{html.escape(text)}</p>'
    return text
