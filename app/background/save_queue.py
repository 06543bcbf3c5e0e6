"""Saves and exports. They run in the background one after another, so that a new one never cancels an earlier."""

from collections import deque
from collections.abc import Callable
from typing import Any, TypeVar

from PySide6.QtCore import QObject, Qt
from PySide6.QtWidgets import QMainWindow

from app.background.jobs import JobRunner
from engine.base.choices import window_wording
from engine.base.errors import InputError
from engine.base.progress import Progress
from widgets.job_bar import JobBar
from widgets.messages import message_box

T = TypeVar("T")
_NOTICE_MILLISECONDS = 8000


class Tasks(QObject):
    """Progress shows in the window's status bar, and a refusal in a message box."""

    def __init__(self, window: QMainWindow) -> None:
        super().__init__(window)
        self._window, self._runner, self.bar = window, JobRunner(self), JobBar()
        self._waiting: deque[tuple[str, Callable[[Progress], Any], Callable[[Any], object]]] = deque()
        self._then: Callable[[Any], object] | None = None
        self._when_done: Callable[[], object] | None = None
        self.bar.cancel_button.setFixedHeight(window.statusBar().sizeHint().height() - 4)
        window.statusBar().addWidget(self.bar, 1)
        self.bar.hide()
        self.bar.cancel_requested.connect(self._runner.cancel)
        self.bar.cancel_requested.connect(lambda: self.announce("Stopped. No file is left half written."))
        self._runner.progressed.connect(self.bar.show_progress)
        self._runner.succeeded.connect(self._succeed)
        self._runner.refused.connect(self.refuse)
        self._runner.busy_changed.connect(self.bar.set_busy)
        # Queued, so that a task's result or refusal is dealt with before the next task starts.
        self._runner.busy_changed.connect(self._advance, Qt.ConnectionType.QueuedConnection)

    @property
    def busy(self) -> bool:
        return bool(self._then or self._waiting)

    def run(self, stage: str, job: Callable[[Progress], T], then: Callable[[T], object]) -> None:
        self._waiting.append((stage, job, then))
        if not self._then:
            self._advance()

    def after(self, action: Callable[[], object]) -> None:
        """Acts in turn: at once, or when the tasks at hand have ended in whatever way."""
        if self.busy:
            self.run("Waiting", lambda _: None, lambda _: action())
        else:
            action()

    def when_done(self, action: Callable[[], object]) -> None:
        """Acts once the tasks at hand have ended, unless one of them fails or is cancelled."""
        self._when_done = action

    def announce(self, text: str) -> None:
        self._window.statusBar().showMessage(text, _NOTICE_MILLISECONDS)

    def refuse(self, error: InputError) -> None:
        message_box(self._window, window_wording(error)).open()

    def shut_down(self) -> None:
        self._waiting.clear()
        self._runner.shut_down()

    def _succeed(self, result: object) -> None:
        then, self._then = self._then, None
        if then:
            then(result)

    def _advance(self) -> None:
        if self._runner.busy:
            return
        if self._then:  # The last task did not succeed.
            self._then = self._when_done = None
        if self._waiting:
            stage, job, self._then = self._waiting.popleft()
            self._window.statusBar().clearMessage()
            self._runner.start(job)
            self.bar.show_progress(0, stage)
        elif action := self._when_done:
            self._when_done = None
            action()
