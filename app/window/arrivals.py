"""Asks what a file is for, when it arrives while an answer is open."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QMessageBox, QWidget

from app.my_data.session import DataSession
from engine.base.archive import PROJECT_SUFFIX, SUMMARY_SUFFIX
from engine.base.phrases import listed
from engine.presentation.importing.preview import Overview
from widgets.messages import Button, message_box


class Arrivals(QObject):
    def __init__(
        self, window: QWidget, data: DataSession, open_: Callable[[list[Path]], None], predict: Callable[[Path], None]
    ) -> None:
        super().__init__(window)
        self._window, self._data, self._open, self._predict = window, data, open_, predict

    def added(self, paths: list[Path]) -> None:
        self._ask(paths, None)

    def dropped(self, paths: list[Path]) -> None:
        self._ask(paths, partial(self._open, paths))

    def reconsider(self, paths: list[Path], overview: Overview) -> None:
        self._ask(paths, partial(self._data.unsettled.emit, overview, ""))

    def _ask(self, paths: list[Path], open_instead: Callable[[], None] | None) -> None:
        data, analysis = self._data, self._data.analysis
        tables = paths and not any(path.suffix.lower() in (PROJECT_SUFFIX, SUMMARY_SUFFIX) for path in paths)
        if not (tables and analysis and data.request):
            (open_instead or partial(data.add, paths))()
            return
        box = message_box(self._window, f"What is in {listed([path.name for path in paths], 3)}?", Button.Cancel)
        box.setIcon(QMessageBox.Icon.Question)
        box.setInformativeText("Further samples, and a list that you have filled in, are more of your study.")
        for text, suits, use in (
            ("More of &my study", data.request.target, partial(data.add_to_target, paths)),
            ("&Another study", True, partial(data.add, paths)),
            ("Samples to &predict", analysis.predictor and len(paths) == 1, partial(self._predict, paths[0])),
            ("&Other data to open", True, open_instead),
        ):
            if suits and use:
                box.addButton(text, QMessageBox.ButtonRole.ActionRole).clicked.connect(lambda _=False, f=use: f())
        box.open()
