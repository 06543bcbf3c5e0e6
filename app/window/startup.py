"""Opens the window, and only then loads the libraries that plots and analyses need."""

from importlib import import_module
from pathlib import Path
from threading import Thread

from PySide6.QtCore import QEvent, QTimer, Signal
from PySide6.QtGui import QFileOpenEvent
from PySide6.QtWidgets import QApplication

from widgets import theme


class Application(QApplication):
    file_requested = Signal(Path)
    """macOS hands over a double-clicked file as an event, not as an argument."""

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QFileOpenEvent):
            self.file_requested.emit(Path(event.file()))
            return True
        return super().event(event)


def create_application(*options: str) -> QApplication:
    application = QApplication.instance()
    if not isinstance(application, QApplication):
        application = Application(["poolwise", *options])
    application.setApplicationName("Poolwise")
    theme.follow_system(application)
    return application


def run_window(files: list[Path]) -> int:
    application = create_application()

    from app.launch.crash import CrashReporter
    from app.window.window import MainWindow

    application.setWindowIcon(theme.icon())
    application.setDesktopFileName("poolwise")
    window = MainWindow()
    CrashReporter(window).install()
    window.show()
    window.project.open(files)
    if isinstance(application, Application):
        application.file_requested.connect(lambda path: window.project.open([path]))
    QTimer.singleShot(100, _preload)
    return application.exec()


def _preload() -> None:
    import_module("widgets.plots.canvas")  # pyqtgraph belongs on the main thread.
    Thread(target=import_module, args=["engine.advice.analyse"], name="poolwise-preload").start()
