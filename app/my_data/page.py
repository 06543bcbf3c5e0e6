"""The "My data" page: files in, an analysis in the background, and the answer."""

from collections.abc import Iterable
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QHBoxLayout, QPushButton, QStackedWidget, QVBoxLayout, QWidget

from app.background.jobs import JobRunner
from app.my_data.import_panel import ImportPanel
from engine.advice.results.analysis import Analysis
from engine.advice.sample_size.goal import Goal, Plan, plan
from engine.base.errors import InputError
from engine.base.progress import Progress
from engine.data.columns.request import ImportRequest
from engine.data.importing.examples import Example
from engine.data.studies import Studies
from engine.project.project import Project
from widgets import theme
from widgets.advice.goal_form import GoalForm
from widgets.advice.next_steps import NextSteps
from widgets.advice.results import Results
from widgets.advice.welcome import Welcome
from widgets.job_bar import JobBar
from widgets.scrolling import scrolling
from widgets.text import plain_label


def _analyse(studies: Studies, progress: Progress) -> Analysis:
    progress.report(0, "Getting ready")
    from engine.advice.analyse import analyse  # It brings scipy and scikit-learn, which the window does not wait for.

    return analyse(studies, progress)


class DataPage(QWidget):
    """An answer is on show only while it belongs to the files and roles that the left side shows."""

    answered = Signal()
    changed = Signal()
    """The request, the studies, the analysis or the goal."""
    explore_requested = Signal(object)
    """Carries the `Analysis`."""

    def __init__(self, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self.request: ImportRequest | None = None
        self.studies: Studies | None = None
        self.analysis: Analysis | None = None
        self.goal: Goal | None = None
        self.runner = JobRunner(self)
        self.imports, self.goal_form, self.welcome, self.results = ImportPanel(), GoalForm(), Welcome(), Results()
        self.job_bar, self.message = JobBar(), plain_label()
        self.retry_button = QPushButton("Analyse")
        self._side, self._waiting, self._main = self._side_column(), self._waiting_card(), QStackedWidget()
        for widget in (self.welcome, self._waiting, self.results):
            self._main.addWidget(widget)
        layout = QHBoxLayout(self)
        layout.addWidget(self._side)
        layout.addWidget(self._main, 1)

        self.imports.studies_ready.connect(self._adopt_studies)
        self.imports.restored.connect(self._adopt_restored)
        self.imports.failed.connect(self._side.show)
        self.goal_form.changed.connect(self.set_goal)
        self.results.verdict.explore_requested.connect(lambda: self.explore_requested.emit(self.analysis))
        self.retry_button.clicked.connect(self._start_analysis)
        self.job_bar.cancel_requested.connect(self.cancel)
        self.runner.succeeded.connect(self._show_analysis)
        self.runner.refused.connect(self._show_refusal)
        for runner in (self.imports.runner, self.runner):
            runner.busy_changed.connect(self._show_state)
            runner.progressed.connect(self.job_bar.show_progress)
        self._side.hide()

    @property
    def plan(self) -> Plan | None:
        return plan(self.analysis, self.goal) if self.analysis else None

    def offer(self, actions: Iterable[QAction]) -> None:
        """Show these as buttons below the goal."""
        self._column.insertWidget(self._column.count() - 1, NextSteps(actions))

    def restore(self, project: Project) -> None:
        """The saved answer shows at once, while the tables are read again behind it."""
        self.runner.cancel()
        self.request, self.goal, self.studies, self.analysis = project.request, project.goal, None, project.analysis
        self.imports.restore(project.request)
        self.goal_form.show_plan(None)
        self._side.setVisible(project.request is not None)
        if project.analysis:
            self._show_analysis(project.analysis)
        else:
            self._show_state()
            self.changed.emit()

    def open(self, paths: list[Path]) -> None:
        self.imports.open(paths)

    def open_example(self, example: Example) -> None:
        self.imports.open_request(example.request)

    def set_goal(self, goal: Goal | None) -> None:
        self.goal = goal
        if self.analysis and (sizes := self.plan):
            self.goal_form.show_plan(sizes)
            self.results.show_plan(self.analysis, sizes)
        self.changed.emit()

    def cancel(self) -> None:
        (self.imports.runner if self.imports.runner.busy else self.runner).cancel()

    def shut_down(self) -> None:
        self.imports.shut_down()
        self.runner.shut_down()

    def _adopt_studies(self, studies: Studies) -> None:
        if not self.request or self.request.outcome != studies.outcome_name:
            self.goal = None  # It was for another quantity.
        self.request, self.studies, self.analysis = self.imports.request, studies, None
        self.goal_form.show_plan(None)
        self._side.show()
        self._start_analysis()
        self.changed.emit()

    def _adopt_restored(self, studies: Studies) -> None:
        self.studies = studies
        if not self.analysis:
            self._start_analysis()
        self.changed.emit()

    def _start_analysis(self) -> None:
        if self.studies:
            self.message.setText("The analysis was stopped.")
            self.runner.start(partial(_analyse, self.studies))

    def _show_analysis(self, analysis: Analysis) -> None:
        self.analysis = analysis
        sizes = plan(analysis, self.goal)
        self.goal_form.show_plan(sizes)
        self.results.show_analysis(analysis, sizes)
        self._show_state()
        self.changed.emit()
        self.answered.emit()

    def _show_refusal(self, error: InputError) -> None:
        self.message.setText(str(error))
        self.retry_button.hide()

    def _show_state(self) -> None:
        reading = self.imports.runner.busy and not (self.imports.restoring and self.analysis)
        busy = reading or self.runner.busy
        self.job_bar.set_busy(busy)
        self.message.setVisible(not busy)
        self.retry_button.setVisible(not busy)
        idle = self.results if self.analysis else self._waiting if self.studies else self.welcome
        self._main.setCurrentWidget(self._waiting if busy else idle)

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
