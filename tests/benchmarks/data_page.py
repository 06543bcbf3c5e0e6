"""How long the Data page holds the window up, for a small table and for one of 2,000 rows and 20,000 columns.

Run `python -m tests.benchmarks.data_page` on a display, or with QT_QPA_PLATFORM=offscreen. No analysis is run.
"""

from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter

import numpy as np
from PySide6.QtCore import QPoint, QSettings, Qt, QTimer
from PySide6.QtWidgets import QApplication, QScrollBar

from app.window.startup import create_application
from app.window.window import MainWindow
from engine.presentation.text.picks import RoleChange
from tests.benchmarks.window_speed import timed


def write_table(path, rows, columns):
    """A few cells hold a code for a gap, so that there are marks to look up."""
    rng = np.random.default_rng(0)
    with path.open("w") as file:
        print("sample", "study", "outcome", *(f"gene{place}" for place in range(columns)), sep=",", file=file)
        for row in range(rows):
            cells = rng.normal(5, 1, columns).round(2).astype(str)
            cells[rng.integers(columns, size=3)] = "-999"
            study = "Our lab" if row < rows // 5 else "Partner"
            print(f"s{row}", study, round(rng.normal(), 3), ",".join(cells), sep=",", file=file)


def longest_pause(window, act):
    """Returns the longest time for which the window could not respond, until the work was done and painted."""
    ticks = [perf_counter()]
    timer = QTimer(interval=1, timerType=Qt.TimerType.PreciseTimer)
    timer.timeout.connect(lambda: ticks.append(perf_counter()))
    timer.start()
    timed(window, act)
    return np.diff([*ticks, perf_counter()]).max()


def steps(window):
    page, table = window.data_page, window.data_page.table

    def open_menu():
        table.selectAll()
        table.menu_requested.emit(QPoint(400, 300), 0)
        QApplication.activePopupWidget().close()

    def open_list():
        page.show_roles()
        page.roles.boxes["outcome"].showPopup()
        page.roles.boxes["outcome"].hidePopup()

    yield "Show the page", window.menus.data_page.trigger
    yield "Scroll to the last row", table.scrollToBottom
    yield "Scroll to the last column", lambda: table.horizontalScrollBar().triggerAction(QScrollBar.SliderToMaximum)
    yield "Select a column", lambda: table.selectColumn(table.model().columnCount() - 1)
    yield "Select all, and open the menu", open_menu
    yield "Open the list of outcomes", open_list
    yield "Leave a column out", lambda: window.session.apply(RoleChange("ignore", "gene7"))
    yield "Undo", window.menus.undo.trigger


def measure(rows, columns):
    with TemporaryDirectory() as folder:
        QSettings.setPath(QSettings.IniFormat, QSettings.UserScope, folder)
        write_table(path := Path(folder, "table.csv"), rows, columns)
        window = MainWindow()
        window.resize(1366, 700)
        window.show()
        window.session.analysing.start = lambda job: None
        timed(window, lambda: window.project.open([path]))
        pauses = {step: longest_pause(window, act) for step, act in steps(window)}
        window.close_without_saving()
    return pauses


if __name__ == "__main__":
    application = create_application()
    small, large = measure(100, 50), measure(2000, 20_000)
    print("| Step | 100 × 50 (ms) | 2,000 × 20,000 (ms) | Ratio |\n|---|---|---|---|")
    for step, pause in large.items():
        print(f"| {step} | {1000 * small[step]:.0f} | {1000 * pause:.0f} | {pause / small[step]:.1f} |")
