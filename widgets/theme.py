"""The program's colours, light or dark as the system is."""

from dataclasses import asdict, dataclass
from importlib.resources import files
from pathlib import Path
from string import Template

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QIcon, QPalette
from PySide6.QtWidgets import QApplication, QFrame, QPushButton


@dataclass(frozen=True)
class Colours:
    window: str
    card: str
    field: str
    button: str
    hover: str
    border: str
    """Of cards and rules."""
    outline: str
    """Of controls."""
    text: str
    muted: str
    faint: str
    """For what is disabled."""
    accent: str
    accent_hover: str
    on_accent: str
    tint: str
    """A wash of the accent, for a background."""
    selection: str
    good: str
    warning: str
    warning_tint: str
    error: str


LIGHT = Colours(
    window="#f4f6f8",
    card="#ffffff",
    field="#ffffff",
    button="#ffffff",
    hover="#e9edf2",
    border="#dde2e8",
    outline="#c3cad3",
    text="#1f2933",
    muted="#59636f",
    faint="#9aa3ae",
    accent="#0068a8",
    accent_hover="#00568c",
    on_accent="#ffffff",
    tint="#e8f2f9",
    selection="#c9e1f2",
    good="#177a4c",
    warning="#9a5b00",
    warning_tint="#fdf0d5",
    error="#b3261e",
)
DARK = Colours(
    window="#1b1e23",
    card="#25292f",
    field="#2d323a",
    button="#30353d",
    hover="#373d46",
    border="#383e47",
    outline="#4d5561",
    text="#e8ecf1",
    muted="#a9b2bd",
    faint="#6d7682",
    accent="#56b4e9",
    accent_hover="#7cc6f0",
    on_accent="#10151b",
    tint="#263745",
    selection="#2c4f68",
    good="#5fd19b",
    warning="#f0b95a",
    warning_tint="#4a3c1e",
    error="#ff8a80",
)


class Card(QFrame):
    """A bordered panel on the page's background."""


def primary_button(text: str) -> QPushButton:
    button = QPushButton(text)
    button.setProperty("role", "primary")
    return button


def icon() -> QIcon:
    return QIcon(str(files("resources") / "icon.svg"))


def icon_path(name: str) -> str:
    """Returns the file of one of the small icons, with the forward slashes that a style sheet needs."""
    return Path(str(files("resources") / "icons" / f"{name}.svg")).as_posix()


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
    sheet = Template((files("resources") / "theme.qss").read_text(encoding="utf-8"))
    # The tick is white, so its box has the darker blue in either theme.
    extras = {"chevron": icon_path("chevron-down"), "check": icon_path("check"), "ticked": LIGHT.accent}
    application.setStyleSheet(sheet.substitute(asdict(chosen) | extras))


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
        for use in roles:
            palette.setColor(use, QColor(colour))
    for ink in inks:
        palette.setColor(QPalette.ColorGroup.Disabled, ink, QColor(chosen.faint))
    return palette
