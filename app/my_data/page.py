"""The "My data" page, which shows its session."""

from collections.abc import Iterable

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QHBoxLayout, QPushButton, QStackedWidget, QVBoxLayout, QWidget

from app.my_data.import_panel import ImportPanel
from app.my_data.session import DataSession
from engine.advice.results.analysis import Analysis
from engine.base.errors import InputError
from widgets import theme
from widgets.advice.goal_form import GoalForm
from widgets.advice.next_steps import NextSteps
from widgets.advice.results import Results
from widgets.advice.welcome import Welcome
from widgets.job_bar import JobBar
from widgets.scrolling import scrolling
from widgets.text import plain_label

_STOPPED = "The analysis was stopped."


class DataPage(QWidget):
    answered = Signal()
    """Another analysis has come on show."""

    def __init__(self, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self.session = session = DataSession(self)
        self._shown: Analysis | None = None
        self.imports = ImportPanel(session)
        self.goal_form, self.welcome, self.results = GoalForm(), Welcome(), Results()
        self.job_bar, self.message = JobBar(), plain_label()
        self.retry_button = QPushButton("Analyse")
        self._side, self._waiting, self._main = self._side_column(), self._waiting_card(), QStackedWidget()
        for widget in (self.welcome, self._waiting, self.results):
            self._main.addWidget(widget)
        layout = QHBoxLayout(self)
        layout.addWidget(self._side)
        layout.addWidget(self._main, 1)

        session.changed.connect(self._show_session)
        self.imports.failed.connect(self._show_session)
        self.goal_form.changed.connect(session.set_goal)
        self.retry_button.clicked.connect(session.resume)
        self.job_bar.cancel_requested.connect(session.cancel)
        for runner in (session.reading, session.analysing):
            runner.busy_changed.connect(lambda: self.job_bar.set_busy(session.busy))
            runner.progressed.connect(self.job_bar.show_progress)
        self._side.hide()

    def offer(self, actions: Iterable[QAction]) -> None:
        """Show these as buttons below the goal."""
        self._column.insertWidget(self._column.count() - 1, NextSteps(actions))

    def shut_down(self) -> None:
        self.imports.settings.shut_down()
        self.session.shut_down()

    def _show_session(self) -> None:
        session = self.session
        analysis, plan = session.analysis, session.plan
        self._side.setVisible(bool(session.request) or not self.imports.error.isHidden())
        self.goal_form.show_plan(plan)
        self.message.setText(str(session.result) if isinstance(session.result, InputError) else _STOPPED)
        self.message.setVisible(not session.busy)
        self.retry_button.setVisible(not (session.busy or session.result))
        idle = self._waiting if session.request or session.busy else self.welcome
        self._main.setCurrentWidget(self.results if analysis else idle)
        if analysis and plan and analysis is self._shown:
            self.results.show_plan(analysis, plan)
        elif analysis and plan:
            self._shown = analysis
            self.results.show_analysis(analysis, plan)
            self.answered.emit()

    def _side_column(self) -> QWidget:
        content = QWidget()
        self._column = column = QVBoxLayout(content)
        column.setContentsMargins(4, 4, 8, 4)
        column.addWidget(self.imports)
        column.addSpacing(14)
        column.addWidget(self.goal_form)
        column.addStretch(1)
        side = scrolling(content)
        side.setFixedWidth(max(300, 42 * self.fontMetrics().averageCharWidth()))
        return side

    def _waiting_card(self) -> QWidget:
        card = theme.Card()
        self.message.setAlignment(Qt.AlignmentFlag.AlignCenter)
        column = QVBoxLayout(card)
        column.setContentsMargins(80, 20, 80, 20)
        column.addStretch(2)
        column.addWidget(self.job_bar)
        column.addWidget(self.message)
        column.addWidget(self.retry_button, alignment=Qt.AlignmentFlag.AlignCenter)
        column.addStretch(3)
        return card
