"""Draws the pictures in docs from the bundled examples. Run `python -m tests.make_picture`."""

from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd
from PySide6.QtCore import QRect, QSettings
from PySide6.QtGui import QImage
from PySide6.QtTest import QTest

from app.window.startup import create_application
from app.window.window import MainWindow
from engine.presentation.importing.examples import EXAMPLES
from tests.benchmarks.window_speed import timed
from widgets import theme

DOCS = Path(__file__).parents[1] / "docs"
MIXED, SPECTRA, CLINICAL, GRAIN = (EXAMPLES[place] for place in (2, 3, 5, 7))


def save(window, name, down_to=None):
    """Saves the window or, to keep a picture small, its page down to the foot of one widget."""
    QTest.qWait(300)
    area = window.rect()
    if down_to:
        top = window.pages.mapTo(window, window.pages.rect().topLeft()).y()
        area = QRect(0, top, window.width(), down_to.mapTo(window, down_to.rect().bottomLeft()).y() + 7 - top)
    window.grab(area).toImage().convertToFormat(QImage.Format.Format_RGB888).save(str(DOCS / name))


def show_example(window, example, width, height):
    window.resize(width, height)
    timed(window, lambda: window.project.open_example(example))


def validate_after_a_drift(window, folder):
    """The older instrument's samples stand in for new ones, with a reference method that reads high."""
    table = pd.read_csv(SPECTRA.request.files[0].origin)
    table[:110].to_csv(folder / "wheat.csv", index=False)
    table[110:].assign(protein=table.protein + 1.5).to_csv(folder / "March.csv", index=False)
    timed(window, lambda: window.project.open([folder / "wheat.csv"]))
    timed(window, lambda: window.exports.predict(folder / "March.csv"))


if __name__ == "__main__":
    application = create_application()
    theme.apply(application, dark=False)
    with TemporaryDirectory() as folder:
        QSettings.setPath(QSettings.IniFormat, QSettings.UserScope, folder)
        window = MainWindow()
        window.show()
        tile = window.answer_page.results.tiles[0]
        show_example(window, MIXED, 1366, 700)
        save(window, "my-data.png")
        show_example(window, CLINICAL, 1100, 480)
        window.menus.data_page.trigger()
        save(window, "data-page.png", window.data_page)
        show_example(window, GRAIN, 1100, 800)
        save(window, "several-outcomes.png", tile)
        validate_after_a_drift(window, Path(folder))
        save(window, "validation.png", tile)
        window.close_without_saving()
