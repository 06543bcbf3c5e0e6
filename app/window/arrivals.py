"""Asks what a file is for, when it arrives while data are open."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QMessageBox, QWidget

from app.my_data.reader import Draft
from app.my_data.session import DataSession
from engine.advice.several.answers import Answers
from engine.base.archive import MODEL_SUFFIX, PROJECT_SUFFIX, SUMMARY_SUFFIX
from engine.base.phrases import listed
from widgets.messages import Button, message_box

_ARCHIVES = (PROJECT_SUFFIX, SUMMARY_SUFFIX, MODEL_SUFFIX)


class Arrivals(QObject):
    def __init__(
        self, window: QWidget, data: DataSession, open_: Callable[[list[Path]], None], predict: Callable[[Path], None]
    ) -> None:
        super().__init__(window)
        self._window, self._data, self._open, self._predict = window, data, open_, predict
        self._until_read: list[Callable[[], None]] = []
        self._until_answered: list[Path] = []
        data.changed.connect(self._catch_up)
        data.replaced.connect(self._until_answered.clear)

    def added(self, paths: list[Path]) -> None:
        self._ask(paths, None)

    def dropped(self, paths: list[Path]) -> None:
        self._ask(paths, partial(self._open, paths))

    def reconsider(self, paths: list[Path], draft: Draft) -> None:
        self._ask(paths, partial(self._data.reader.ask_about, draft))

    def _ask(self, paths: list[Path], open_instead: Callable[[], None] | None) -> None:
        data = self._data
        are_tables = paths and not any(path.suffix.lower() in _ARCHIVES for path in paths)
        if are_tables and data.change:
            self._until_read.append(partial(self._ask, paths, open_instead))
        elif are_tables and data.exported and not data.reader.draft:
            for path in paths:
                self._predict(path)
        elif are_tables and data.request and not data.reader.draft:
            self._offer_uses(paths, open_instead)
        else:
            (open_instead or partial(data.add, paths))()

    def _offer_uses(self, paths: list[Path], open_instead: Callable[[], None] | None) -> None:
        data = self._data
        has_target = bool(data.request and data.request.target)
        will_predict = can_predict(data.answers) if data.answers else has_target and data.busy
        question = f"What is in {listed([path.name for path in paths], 3)}?"
        box = message_box(self._window, question, Button.Cancel, asks=True)
        box.setInformativeText("Further samples, and a list that you have filled in, are more of your study.")
        for text, suits, use in (
            ("More of &my study", has_target, partial(data.add_to_target, paths)),
            ("&Another study", True, partial(data.add, paths)),
            ("Samples to &predict", will_predict and len(paths) == 1, partial(self._predict_when_answered, paths[0])),
            ("&Other data to open", True, open_instead),
        ):
            if suits and use:
                box.addButton(text, QMessageBox.ButtonRole.ActionRole).clicked.connect(lambda _=False, act=use: act())
        box.open()

    def _predict_when_answered(self, path: Path) -> None:
        self._until_answered.append(path)
        self._catch_up()

    def _catch_up(self) -> None:
        while self._until_read and not self._data.change:
            self._until_read.pop(0)()
        while self._until_answered and (self._data.answers or not self._data.busy):
            path = self._until_answered.pop(0)
            if can_predict(self._data.answers):
                self._predict(path)


def can_predict(answers: Answers) -> bool:
    return bool(answers) and all(answer.analysis.predictor for answer in answers)
