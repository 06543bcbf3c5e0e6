import re
import subprocess
import sys

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QAccessible
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QAbstractSpinBox,
    QComboBox,
    QLineEdit,
    QMessageBox,
    QRadioButton,
    QSlider,
    QWidget,
)

from app.launch import system_libraries
from app.main import main
from app.window.window import MainWindow
from engine.presentation.importing.examples import EXAMPLES

CONTROLS = (QAbstractButton, QAbstractItemView, QAbstractSpinBox, QComboBox, QLineEdit, QSlider)


@pytest.fixture
def window(qtbot):
    window = MainWindow()
    qtbot.addWidget(window, before_close_func=MainWindow.close_without_saving)
    with qtbot.waitActive(window):
        window.show()
        window.activateWindow()
    return window


def controls(window):
    return [
        widget
        for widget in window.findChildren(QWidget)
        if isinstance(widget, CONTROLS)
        and widget.isVisible()
        and widget.isEnabled()
        and not isinstance(widget.parent(), CONTROLS)
        and not widget.objectName().startswith("qt_")
    ]


def test_the_window_opens_before_the_heavy_libraries_load():
    program = (
        "import sys; from app.window.startup import create_application; create_application();"
        "from app.window.window import MainWindow; window = MainWindow(); window.show();"
        "print([name for name in ('scipy', 'sklearn', 'pyqtgraph') if name in sys.modules])"
    )
    assert subprocess.run([sys.executable, "-c", program], capture_output=True, text=True).stdout.strip() == "[]"


def test_f1_opens_the_tutorial_glossary_and_limits(qtbot, window):
    qtbot.keyClick(window, Qt.Key_F1)
    pages = window.help.pages
    assert pages.isVisible()
    for index, phrase in enumerate(["Five-minute tutorial", "Signal-to-noise ratio", "When not to trust this"]):
        assert phrase in pages.widget(index).toPlainText()


def test_about_gives_the_version_and_both_papers(window):
    window.menus.about.trigger()
    box = window.findChild(QMessageBox)
    assert all(words in box.text() for words in ("Poolwise 0.", "Song, Bhattacharya and Sur", "Ramchandran"))
    box.close()


def test_the_windows_size_is_remembered(qtbot, window):
    window.resize(window.width(), 555)
    window.close()
    qtbot.addWidget(again := MainWindow())
    assert again.height() == 555


@pytest.mark.parametrize("page", ["welcome", "answer", "data", "explore"])
def test_every_control_has_a_name_and_is_reached_by_tab(qtbot, window, page):
    if page in ("answer", "data"):
        with qtbot.waitSignal(window.answer_page.answered, timeout=60_000):
            window.project.open_example(EXAMPLES[5])
    if page in ("data", "explore"):
        getattr(window.menus, f"{page}_page").trigger()
    reached = set()
    for _ in range(150):
        qtbot.keyClick(window.focusWidget() or window, Qt.Key_Tab)
        reached.add(window.focusWidget())
    assert len(controls(window)) >= 2
    for control in controls(window):
        name = control.accessibleName() or (isinstance(control, QAbstractButton) and control.text())
        assert name, control
        # The arrow keys lead on from the radio button that is checked.
        assert control in reached or (isinstance(control, QRadioButton) and not control.isChecked()), name


def test_a_screen_reader_is_given_no_markup(qtbot, window):
    with qtbot.waitSignal(window.answer_page.answered, timeout=60_000):
        window.project.open_example(EXAMPLES[5])
    for action in (window.menus.data_page, window.menus.explore_page):
        action.trigger()
    faces = map(QAccessible.queryAccessibleInterface, window.findChildren(QWidget))
    descriptions = [face.text(QAccessible.Description) for face in faces if face]
    assert len(set(descriptions)) > 50
    assert not [text for text in descriptions if re.search(r"</\w+>", text)]


def test_explore_fits_a_small_scaled_screen_while_it_simulates(qtbot, window):
    window.menus.explore_page.trigger()
    idle = window.minimumSizeHint().width()
    qtbot.waitUntil(window.explore_page.job_bar.isVisible, timeout=20_000)
    qtbot.wait(20)
    assert window.minimumSizeHint().width() <= idle


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux needs system libraries")
def test_a_missing_system_library_is_named(monkeypatch, capsys):
    monkeypatch.setitem(system_libraries.DEBIAN_PACKAGES, "libabsent.so.9", "libabsent9")
    assert main([]) == 2
    assert "apt-get install libabsent9" in capsys.readouterr().err
