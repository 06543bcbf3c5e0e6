"""The real window, and a user of it. Only the system's file dialogs are stood in for."""

import threading
from dataclasses import replace

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog, QMessageBox

from app.my_data import reader, session
from app.window.window import MainWindow
from engine.advice.results.measure import Goal
from engine.project.project_file import write_project
from tests.small_lab import TARGET, lab_project
from widgets.asking.names_dialog import NamesDialog

PATIENCE = 60_000


class User:
    def __init__(self, qtbot, monkeypatch, window):
        self._qtbot, self._monkeypatch, self._window = qtbot, monkeypatch, window
        self.suggested = None

    def will_choose(self, path):
        def save(parent, title, suggestion, kinds):
            self.suggested = suggestion
            return str(path), kinds.split(";;")[0]

        self._monkeypatch.setattr(QFileDialog, "getSaveFileName", save)
        self._monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_: (str(path), ""))
        self._monkeypatch.setattr(QFileDialog, "getOpenFileNames", lambda *_: ([str(path)], ""))
        self._monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: str(path))

    def does(self, action, path=None):
        if path:
            self.will_choose(path)
        action.trigger()
        self.waits()

    def types(self, box, text):
        box.selectAll()
        self._qtbot.keyClicks(box, text)

    def waits(self):
        busy = (self._window.tasks, self._window.session)
        self._qtbot.waitUntil(lambda: not any(each.busy for each in busy), timeout=PATIENCE)

    def sees(self, kind):
        self._qtbot.waitUntil(lambda: bool(self.open_dialogs(kind)), timeout=PATIENCE)
        return self.open_dialogs(kind)[0]

    def open_dialogs(self, kind):
        return [dialog for dialog in self._window.findChildren(kind) if dialog.isVisible()]

    def says(self, text):
        """Answers the question about the data that is on show."""
        card = self._window.pages.currentWidget().question
        assert card.isVisible()
        next(button for button in card.buttons if button.text().startswith(text)).click()
        self.waits()

    def opens(self, path, own=TARGET):
        """Opens a table with several studies, and says which is theirs."""
        self.does(self._window.menus.open, path)
        self.says(own)

    def picks(self, box, text):
        place = box.findText(text, Qt.MatchFlag.MatchStartsWith)
        assert place >= 0
        box.setCurrentIndex(place)
        box.activated.emit(place)
        self.waits()

    def ticks(self, box, *names):
        """Chooses several outcomes or studies, beside those that are chosen already."""
        self.picks(box, "Several")
        dialog = self.sees(NamesDialog)
        for name in names:
            dialog.items[name].setCheckState(Qt.CheckState.Checked)
        dialog.ok_button.click()
        self.waits()

    def adds(self, path, use):
        """Adds a file, and says what is in it."""
        self.does(self._window.menus.add, path)
        next(button for button in self.sees(QMessageBox).buttons() if use in button.text().replace("&", "")).click()
        self.waits()

    def answers(self, button):
        self.sees(QMessageBox).button(button).click()
        self.waits()


@pytest.fixture
def window(qtbot):
    window = MainWindow()
    qtbot.addWidget(window, before_close_func=MainWindow.close_without_saving)
    window.resize(1366, 740)
    window.show()
    return window


@pytest.fixture
def user(qtbot, monkeypatch, window):
    return User(qtbot, monkeypatch, window)


@pytest.fixture
def saved(window, user, tmp_path):
    """The path of a project that the window has opened."""
    write_project(replace(lab_project(), goal=Goal("r2", 0.7)), path := tmp_path / "lab.poolwise")
    user.does(window.menus.open, path)
    return path


def _hold(monkeypatch, name, *modules):
    release, original = threading.Event(), getattr(session, name)

    def held(*arguments, **options):
        while not release.wait(0.01):
            arguments[-1].check()
        return original(*arguments, **options)

    for module in modules:
        monkeypatch.setattr(module, name, held)
    return release


@pytest.fixture
def held_analysis(monkeypatch):
    """Keeps each analysis from starting until the event is set."""
    return _hold(monkeypatch, "_analyse", session)


@pytest.fixture
def held_reading(monkeypatch):
    """Keeps each file from being read until the event is set."""
    return _hold(monkeypatch, "look_over", session, reader)


@pytest.fixture
def page(window):
    return window.answer_page
