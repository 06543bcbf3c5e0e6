"""What happens on an exception that nobody expected: a log, a dialog, and the work left open."""

import platform
import sys
import threading
import traceback
from datetime import datetime
from importlib.metadata import version
from pathlib import Path
from types import TracebackType

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtWidgets import QApplication, QMessageBox, QWidget

from widgets import places
from widgets.messages import message_box

_LONGEST_LOG = 200_000


def log_path() -> Path:
    return Path(places.settings().fileName()).with_name("errors.log")


def describe(error: BaseException) -> str:
    """Kinds of exception and lines of the program. Messages and variables are left out, since they can quote data."""
    lines: list[str] = []
    seen: list[BaseException] = []
    link: BaseException | None = error
    while link is not None and link not in seen:
        lead = "Caused by " if seen else ""
        lines.append(f"{lead}{type(link).__module__}.{type(link).__qualname__}")
        for frame, line in traceback.walk_tb(link.__traceback__):
            lines.append(f"  {frame.f_globals.get('__name__')}, line {line}, in {frame.f_code.co_qualname}")
        seen.append(link)
        link = link.__cause__ or link.__context__
    return "\n".join(lines)


class CrashReporter(QObject):
    _caught = Signal(str)

    def __init__(self, window: QWidget) -> None:
        super().__init__(window)
        self._window = window
        self._box: QMessageBox | None = None
        # Queued, since an exception can come from another thread, or from the middle of painting.
        self._caught.connect(self._report, Qt.ConnectionType.QueuedConnection)

    def install(self) -> None:
        sys.excepthook = self._catch
        threading.excepthook = lambda raised: self._catch(raised.exc_type, raised.exc_value, None)

    def _catch(self, kind: type[BaseException], error: BaseException | None, _: TracebackType | None) -> None:
        if issubclass(kind, KeyboardInterrupt):
            self._window.close()
        elif error:
            self._caught.emit(describe(error))

    def _report(self, details: str) -> None:
        heading = f"{datetime.now():%Y-%m-%d %H:%M:%S}, Poolwise {version('poolwise')}, {platform.platform()}"
        entry, path = f"{heading}\n{details}\n\n", log_path()
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            if path.exists() and path.stat().st_size > _LONGEST_LOG:
                path.replace(path.with_suffix(".old.log"))
            with path.open("a", encoding="utf-8") as log:
                log.write(entry)
            where = f"A log, which holds none of your data, is in {path}"
        except OSError as error:
            where = f"The log could not be written: {error.strerror}."
        if self._box is None:  # A fault that repeats must not bury the window in dialogs.
            self._box = message_box(
                QApplication.activeModalWidget() or self._window,
                "Poolwise met an unexpected error, and could not finish that step. Your work is still open; "
                f"to be safe, save it under a new name.\n\n{where}",
            )
            self._box.setDetailedText(entry)
            self._box.destroyed.connect(self._forget_box)
            self._box.open()

    def _forget_box(self) -> None:
        self._box = None
