"""Draws docs/my-data.png from a bundled example. Run `python -m tests.make_picture`."""

from pathlib import Path
from tempfile import TemporaryDirectory

from PySide6.QtCore import QSettings

from app.window.startup import create_application
from app.window.window import MainWindow
from engine.presentation.importing.examples import EXAMPLES
from tests.benchmarks.window_speed import timed
from widgets import theme

if __name__ == "__main__":
    application = create_application()
    theme.apply(application, dark=False)
    with TemporaryDirectory() as folder:
        QSettings.setPath(QSettings.IniFormat, QSettings.UserScope, folder)
        window = MainWindow()
        window.resize(1366, 720)
        window.show()
        timed(window, lambda: window.project.open_example(EXAMPLES[2]))
        timed(window, application.processEvents)
        window.grab().save(str(Path(__file__).parents[1] / "docs" / "my-data.png"))
        window.close_without_saving()
