"""The program's colours, light or dark as the system is."""

from dataclasses import dataclass
from importlib.resources import files

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QIcon, QPalette
from PySide6.QtWidgets import QApplication, QFrame, QPushButton


@dataclass(frozen=True)
class Colours:
    window: str
    card: str
    field: str
    button: str
    border: str
    text: str
    muted: str
    accent: str
    on_accent: str
    error: str


LIGHT = Colours(
    "#f2f4f7", "#ffffff", "#ffffff", "#fafbfc", "#d5dae1", "#1f2933", "#59636f", "#0068a8", "#ffffff", "#b3261e"
)
DARK = Colours(
    "#1b1e23", "#25292f", "#323841", "#363c45", "#414852", "#e8ecf1", "#a9b2bd", "#56b4e9", "#10151b", "#ff8a80"
)


class Card(QFrame):
    """A bordered panel on the page's background."""


def primary_button(text: str) -> QPushButton:
    button = QPushButton(text)
    button.setProperty("role", "primary")
    return button


def icon() -> QIcon:
    return QIcon(str(files("resources") / "icon.svg"))


def is_dark() -> bool:
    return QApplication.palette().color(QPalette.ColorRole.Window).lightness() < 128


def colours() -> Colours:
    return DARK if is_dark() else LIGHT


def follow_system(application: QApplication) -> None:
    application.setStyle("Fusion")
    hints = application.styleHints()
    hints.colorSchemeChanged.connect(lambda scheme: apply(application, scheme == Qt.ColorScheme.Dark))
    apply(application, hints.colorScheme() == Qt.ColorScheme.Dark)


def apply(application: QApplication, dark: bool) -> None:
    chosen = DARK if dark else LIGHT
    application.setPalette(_palette(chosen))
    application.setStyleSheet(f"""
        Card {{ background: {chosen.card}; border: 1px solid {chosen.border}; border-radius: 8px; }}
        Card[role="bare"] {{ background: transparent; border: none; }}
        QFrame[role="rule"] {{ background: {chosen.border}; }}
        QPushButton[role="choice"] {{
            background: {chosen.card}; border: 1px solid {chosen.border}; border-radius: 11px;
            padding: 4px 22px 4px 11px;
        }}
        QPushButton[role="choice"]:hover, QPushButton[role="choice"]:focus {{ border-color: {chosen.accent}; }}
        QPushButton[role="choice"]::menu-indicator {{ subcontrol-position: right center; right: 6px; }}
        QTabWidget[role="answer"]::pane {{
            background: {chosen.card}; border: 1px solid {chosen.border}; border-radius: 8px;
        }}
        QTabWidget[role="answer"]::tab-bar {{ left: 8px; }}
        QTabWidget[role="answer"] > QTabBar::tab {{
            color: {chosen.muted}; border-bottom: 3px solid transparent; padding: 3px 14px 4px 14px;
        }}
        QTabWidget[role="answer"] > QTabBar::tab:hover {{ color: {chosen.text}; }}
        QTabWidget[role="answer"] > QTabBar::tab:selected {{ color: {chosen.text}; border-color: {chosen.accent}; }}
        QTabWidget[role="answer"] > QTabBar::tab:selected:focus {{ color: {chosen.accent}; }}
        QLabel[role="marked"] {{ color: {chosen.accent}; }}
        QCheckBox::indicator:unchecked {{ background: {chosen.field}; border: 1px solid {chosen.muted}; }}
        QLabel[role="muted"] {{ color: {chosen.muted}; }}
        QLabel[role="error"] {{ color: {chosen.error}; }}
        QLineEdit[role="error"] {{ color: {chosen.error}; border: 2px solid {chosen.error}; border-radius: 3px; }}
        QPushButton[role="primary"] {{
            background: {chosen.accent}; color: {chosen.on_accent}; font-weight: bold;
            border: 2px solid {chosen.accent}; border-radius: 5px; padding: 5px 16px;
        }}
        QPushButton[role="primary"]:focus {{ border-color: {chosen.text}; }}
        QPushButton[role="primary"]:disabled {{
            background: {chosen.border}; border-color: {chosen.border}; color: {chosen.muted};
        }}
        QToolTip {{ background: {chosen.card}; color: {chosen.text}; border: 1px solid {chosen.border}; padding: 4px; }}
    """)


def _palette(chosen: Colours) -> QPalette:
    palette = QPalette(QColor(chosen.button), QColor(chosen.window))
    role = QPalette.ColorRole
    inks = (role.WindowText, role.Text, role.ButtonText, role.ToolTipText)
    for colour, roles in (
        (chosen.field, (role.Base,)),
        (chosen.card, (role.ToolTipBase,)),
        (chosen.window, (role.AlternateBase,)),
        (chosen.text, inks),
        (chosen.muted, (role.PlaceholderText,)),
        (chosen.accent, (role.Highlight, role.Link, role.Accent)),
        (chosen.on_accent, (role.HighlightedText,)),
    ):
        for each in roles:
            palette.setColor(each, QColor(colour))
    faded = QColor(chosen.muted)
    faded.setAlphaF(0.6)
    for each in inks:
        palette.setColor(QPalette.ColorGroup.Disabled, each, faded)
    return palette
