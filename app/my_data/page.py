"""The "My data" page, which shows its session."""

from collections.abc import Iterable
from dataclasses import replace

from PySide6.QtCore import QTimer, Signal
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QHBoxLayout, QStackedWidget, QVBoxLayout, QWidget

from app.my_data.import_panel import ImportPanel
from app.my_data.session import DataSession
from engine.advice.results.analysis import Analysis
from engine.advice.results.options import NeedsShift, Options
from engine.base.choices import window_wording
from engine.base.errors import InputError
from engine.presentation.answer.sections import PLAN
from engine.presentation.text.picks import RoleChange
from widgets.advice.next_steps import NextSteps
from widgets.advice.results import Results
from widgets.advice.waiting import Waiting
from widgets.advice.welcome import Welcome
from widgets.plots.view import FigureView
from widgets.scrolling import scrolling

_STOPPED = "The analysis was stopped."
_NARROWEST = 660
_BRIEF_MILLISECONDS = 700
"""Work that ends this soon shows nothing in between, which would only flicker."""


class DataPage(QWidget):
    answered = Signal()
    """Another analysis has come on show."""
    view_made = Signal(FigureView)

    def __init__(self, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self.session = session = DataSession(self)
        self._shown: Analysis | None = None
        self._same_data = False
        """Whether the answer that was last shown is for the files that are open."""
        self._brief = QTimer(self, singleShot=True, interval=_BRIEF_MILLISECONDS)
        self._was_busy = False
        self.imports = ImportPanel(session)
        self.welcome, self.waiting, self.results = Welcome(), Waiting(), Results()
        self._side, self._main = self._side_column(), QStackedWidget()
        for widget in (self.welcome, self.waiting, self.results):
            self._main.addWidget(widget)
        self._main.setMinimumWidth(_NARROWEST)  # Or an answer with wide tables could push the window off the screen.
        layout = QHBoxLayout(self)
        layout.setContentsMargins(9, 9, 9, 0)
        layout.addWidget(self._side)
        layout.addWidget(self._main, 1)
        self._side.hide()

        for signal, slot in (
            (session.changed, self._show_session),
            (session.replaced, self._start_afresh),
            (self.imports.failed, self._show_session),
            (self._brief.timeout, self._show_session),
            (self.results.picked, self._change),
            (self.results.plan_form.goal_changed, session.set_goal),
            (self.results.plan_form.budget_changed, session.set_budget),
            (self.waiting.retry_button.clicked, session.resume),
            (self.waiting.undo_button.clicked, session.undo_options),
            (self.waiting.job_bar.cancel_requested, session.cancel),
            (self.waiting.shift_form.chosen, lambda ssr: self._change(replace(session.options, assumed_ssr=ssr))),
        ):
            signal.connect(slot)
        for runner in (session.reading, session.analysing):
            runner.busy_changed.connect(lambda: self.waiting.job_bar.set_busy(session.busy))
            runner.progressed.connect(self.waiting.job_bar.show_progress)
        for section in (*self.results.sections.values(), self.waiting.first_look):
            section.view_made.connect(self.view_made)

    def offer(self, actions: Iterable[QAction]) -> None:
        """Show these as buttons below the roles."""
        self._column.insertWidget(self._column.count() - 1, NextSteps(actions))

    def shut_down(self) -> None:
        self.imports.settings.shut_down()
        self.session.shut_down()

    def _change(self, change: Options | RoleChange) -> None:
        if isinstance(change, RoleChange):
            self.session.set_role(change.role, change.name)
        else:
            self.session.set_options(change)

    def _start_afresh(self) -> None:
        self._same_data = False
        self.results.show_tab(PLAN)

    def _show_session(self) -> None:
        session = self.session
        analysis, plan = session.analysis, session.plan
        self._side.setVisible(bool(session.request) or not self.imports.error.isHidden())
        if (working := session.busy and not analysis) and not self._was_busy:
            self._brief.start()
        self._was_busy = working
        self.results.set_current(analysis is not None)
        if analysis and plan:
            self._main.setCurrentWidget(self.results)
            self.results.show_answer(analysis, plan)
            self.waiting.show_look(None)
            earlier, self._shown, self._same_data = self._shown, analysis, True
            if earlier is not analysis:
                self.answered.emit()
        elif not (working and self._same_data and self._brief.isActive() and self.results.isVisible()):
            self._show_waiting()
            self._main.setCurrentWidget(self.waiting if session.request or session.busy else self.welcome)

    def _show_waiting(self) -> None:
        session, waiting = self.session, self.waiting
        refusal = session.result if isinstance(session.result, InputError) and not session.busy else None
        waiting.message.setText(window_wording(refusal) if refusal else _STOPPED)
        waiting.message.setVisible(not session.busy)
        waiting.retry_button.setVisible(not (session.busy or refusal))
        waiting.shift_form.setVisible(asks := isinstance(refusal, NeedsShift))
        waiting.undo_button.setVisible(bool(refusal) and not asks and session.options != Options())
        waiting.show_look(None if self._brief.isActive() else session.first_look)

    def _side_column(self) -> QWidget:
        content = QWidget()
        self._column = column = QVBoxLayout(content)
        column.setContentsMargins(4, 4, 8, 4)
        column.addWidget(self.imports)
        column.addStretch(1)
        side = scrolling(content)
        side.setFixedWidth(max(280, 39 * self.fontMetrics().averageCharWidth()))
        return side
