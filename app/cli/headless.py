"""Starts Qt for a command that draws but opens no window."""

import sys

from app.launch.system_libraries import require_qt_libraries
from engine.base.errors import InputError


def start_qt() -> None:
    require_qt_libraries(on_screen=False)

    from PySide6.QtGui import QFontDatabase

    from app.window.startup import create_application

    # On Windows the offscreen platform has no fonts, and the native one needs no display.
    create_application("-platform", "windows" if sys.platform == "win32" else "offscreen")
    if not QFontDatabase.families():
        raise InputError("No font is installed, so figures would have no text. Install one, such as fonts-liberation.")
