"""Opens the window, and only then loads the libraries that an analysis needs."""

from importlib import import_module
from pathlib import Path
from threading import Thread

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication

from widgets import theme


def create_application() -> QApplication:
    application = QApplication.instance()
    if not isinstance(application, QApplication):
        application = QApplication(["poolwise"])
    application.setApplicationName("Poolwise")
    theme.follow_system(application)
    return application


def run_window(files: list[Path]) -> int:
    application = create_application()

    from app.window import MainWindow

    window = MainWindow()
    window.show()
    if files:
        window.data_page.open(files)
    QTimer.singleShot(100, Thread(target=import_module, args=["engine.advice.analyse"], name="poolwise-preload").start)
    return application.exec()
