"""The main window: the menus, the toolbar and three pages."""

from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QSize
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QMainWindow, QStackedWidget, QVBoxLayout, QWidget

from app.background.save_queue import Tasks
from app.explore.page import ExplorePage
from app.my_data.answer_page import AnswerPage
from app.my_data.data_page import DataPage
from app.my_data.session import DataSession
from app.window.arrivals import Arrivals, can_predict
from app.window.document import OpenProject
from app.window.menus import Menus
from engine.advice.results.analysis import Analysis
from engine.advice.several.record import outgrown
from engine.presentation.answer.scenario import scenario_of
from engine.presentation.answer.sections import figures
from engine.theory.scenario import Scenario
from widgets import places
from widgets.help import HelpWindow, about_box
from widgets.importing.file_kinds import ask_for_files
from widgets.plots.view import FigureView
from widgets.toolbar import Toolbar

if TYPE_CHECKING:
    from app.window.exports import Exports

_FRAME = QSize(16, 48)
"""Room for the title bar and borders."""


class MainWindow(QMainWindow):
    def __init__(self) -> None:
        super().__init__()
        self.setAcceptDrops(True)
        self.session = session = DataSession(self)
        self.menus, self.tasks = Menus(self.menuBar()), Tasks(self)
        self._page_actions = (self.menus.answer_page, self.menus.data_page, self.menus.explore_page)
        self.toolbar = Toolbar(self.menus.tools, self._page_actions, self.menus.exports)
        self.answer_page, self.data_page, self.explore_page = AnswerPage(session), DataPage(session), ExplorePage()
        self.pages = QStackedWidget()
        self._lay_out()
        self.project = OpenProject(self, session, self.explore_page, self.tasks)
        self.arrivals = Arrivals(self, session, self.project.open, self._predict)
        self._may_close = self._sent_to_data = False
        self._connect_pages()
        self._connect_opening()
        self._connect_exports()
        self._connect_help()
        self._enable_actions()
        self.answer_page.welcome.open_button.setFocus()
        self.resize((self.screen().availableSize() - _FRAME).boundedTo(QSize(1360, 900)))
        places.restore_window(self)

    @cached_property
    def exports(self) -> "Exports":
        from app.window.exports import Exports

        return Exports(self, self.session, self.project, self.tasks)

    @cached_property
    def help(self) -> HelpWindow:
        return HelpWindow(self)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if _local_files(event):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        self.arrivals.dropped(_local_files(event))

    def closeEvent(self, event: QCloseEvent) -> None:
        if not self._may_close and (self.tasks.busy or self.project.modified):
            event.ignore()
            self.project.unless_unsaved(self.close_without_saving)
            return
        places.remember_window(self)
        self.hide()  # A step that cannot be interrupted may take a moment to end.
        for part in (self.tasks, self.session, self.explore_page):
            part.shut_down()

    def close_without_saving(self) -> None:
        self._may_close = True
        self.close()

    def _lay_out(self) -> None:
        for page in (self.answer_page, self.data_page, self.explore_page):
            self.pages.addWidget(page)
        column = QVBoxLayout(central := QWidget())
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(0)
        column.addWidget(self.toolbar)
        column.addWidget(self.pages, 1)
        self.setCentralWidget(central)
        self.statusBar().setSizeGripEnabled(False)

    def _connect_pages(self) -> None:
        session, tabs, answer = self.session, self.toolbar.tabs, self.answer_page
        for page, action in enumerate(self._page_actions):
            action.triggered.connect(partial(tabs.setCurrentIndex, page))
        for signal, slot in (
            (tabs.currentChanged, self.pages.setCurrentIndex),
            (self.pages.currentChanged, tabs.setCurrentIndex),
            (self.pages.currentChanged, self._enable_actions),
            (session.changed, self._enable_actions),
            (session.began, self._show_answer_page),
            (session.reader.asked, self._show_question),
            (self.menus.undo.triggered, session.undo),
            (self.menus.redo.triggered, session.redo),
            (self.menus.explore.triggered, self._explore),
            (answer.asked.check_button.clicked, self.data_page.show_decisions),
            (answer.asked.check_button.clicked, self.menus.data_page.trigger),
            (answer.asked.roles_requested, self.data_page.show_roles),
            (answer.asked.roles_requested, self.menus.data_page.trigger),
            (answer.results.announced, self.tasks.announce),
            (self.data_page.plots.sample_clicked, answer.results.offer_to_leave_out),
        ):
            signal.connect(slot)

    def _show_answer_page(self) -> None:
        self._sent_to_data = False
        self.pages.setCurrentWidget(self.answer_page)

    def _show_question(self) -> None:
        """Shows any open question.

        A problem is shown beside the table. Once it is settled, the user is taken back to the answer.
        """
        draft = self.session.reader.draft
        if draft and draft.question.is_problem and self.pages.currentWidget() is not self.data_page:
            self._sent_to_data = True
            self.pages.setCurrentWidget(self.data_page)

    def _connect_opening(self) -> None:
        menus, project, welcome = self.menus, self.project, self.answer_page.welcome
        for signal, slot in (
            (menus.new.triggered, project.start_anew),
            (menus.open.triggered, project.choose_files),
            (welcome.open_button.clicked, project.choose_files),
            (menus.recent_chosen, project.open),
            (menus.examples.chosen, project.open_example),
            (welcome.examples.chosen, project.open_example),
            (menus.paste.triggered, self._paste),
            (menus.save.triggered, project.save),
            (menus.save_as.triggered, project.save_as),
            (menus.quit.triggered, self.close),
            (menus.add.triggered, lambda: self.arrivals.added(ask_for_files(self))),
            (self.session.reader.mistaken, self.arrivals.reconsider),
            (self.session.failed, self.tasks.refuse),
            (project.opened_scenario, menus.explore_page.trigger),
        ):
            signal.connect(slot)

    def _connect_exports(self) -> None:
        """Connects through lambdas, so that `exports` is not loaded until one of them is called."""
        self.menus.summary.triggered.connect(lambda: self.exports.export_summary())
        self.menus.predict.triggered.connect(lambda: self.exports.predict())
        self.menus.chosen.triggered.connect(lambda: self.exports.save_chosen())
        self.menus.rank.triggered.connect(lambda: self.exports.rank())
        self.menus.matches.triggered.connect(lambda: self.exports.save_matches())
        self.menus.coefficients.triggered.connect(lambda: self.exports.save_coefficients())
        self.menus.report.triggered.connect(lambda: self.exports.save_report())
        self.menus.full_report.triggered.connect(lambda: self.exports.save_report(leave_out_sources=True))
        self.menus.record.triggered.connect(lambda: self.exports.show_record())
        self.menus.model.triggered.connect(lambda: self.exports.export_model())
        self.answer_page.model_card.predict_button.clicked.connect(self.menus.predict.trigger)
        self.answer_page.results.list_button.clicked.connect(self.menus.chosen.trigger)
        self.answer_page.results.validations_button.clicked.connect(self.menus.record.trigger)
        for card in (self.answer_page.question, self.data_page.question):
            card.list_requested.connect(lambda: self.exports.save_first_samples())
            card.addition_requested.connect(self.menus.add.trigger)
        self.menus.figures.triggered.connect(self._export_all_figures)
        self.answer_page.view_made.connect(self._connect_view)
        self.data_page.plots.view_made.connect(self._connect_view)
        for view in self.findChildren(FigureView):
            self._connect_view(view)

    def _predict(self, path: Path) -> None:
        self.exports.predict(path)

    def _connect_view(self, view: FigureView) -> None:
        view.copy_requested.connect(lambda figure: self.exports.copy_figure(figure))
        view.export_requested.connect(lambda figure: self.exports.export_figures([figure]))
        view.numbers_requested.connect(lambda figure: self.exports.save_figure(figure, "csv"))

    def _connect_help(self) -> None:
        for index, action in enumerate(self.menus.help_pages):
            action.triggered.connect(lambda _=False, page=index: self.help.show_page(page))
        self.answer_page.welcome.tutorial_button.clicked.connect(self.menus.help_pages[0].trigger)
        self.menus.about.triggered.connect(lambda: about_box(self).open())

    def _export_all_figures(self) -> None:
        if self.pages.currentWidget() is self.explore_page:
            self.tasks.run("Working out the maps", self.explore_page.figure_job(), self.exports.export_figures)
        elif (analysis := self.session.analysis) and (plan := self.session.plan):
            self.exports.export_figures(figures(analysis, plan))

    def _enable_actions(self) -> None:
        session, menus, draft = self.session, self.menus, self.session.reader.draft
        if self._sent_to_data and not (session.change or (draft and draft.question.is_problem)):
            self._show_answer_page()
        exploring, has_data = self.pages.currentWidget() is self.explore_page, bool(session.request or draft)
        if not has_data and self.pages.currentWidget() is self.data_page:
            self._show_answer_page()
        self.toolbar.tabs.setTabEnabled(self.pages.indexOf(self.data_page), has_data)
        menus.data_page.setEnabled(has_data)
        menus.add.setEnabled(has_data or bool(session.change))
        menus.show_history(*(("", "") if exploring else (session.to_undo, session.to_redo)))
        menus.paste.setText("&Paste a spectrum" if exploring else "&Paste a table")
        for action in (menus.save, menus.save_as):
            action.setEnabled(not session.exported)
        self._enable_exports(exploring)

    def _enable_exports(self, exploring: bool) -> None:
        session, menus = self.session, self.menus
        answers, studies = ((), None) if session.reader.draft else (session.answers, session.studies)
        analyses = [answer.analysis for answer in answers]
        for action in (menus.chosen, menus.rank):
            action.setVisible(any(analysis.to_measure for analysis in analyses))
        for action in (menus.chosen, menus.explore, menus.report):
            action.setEnabled(bool(answers))
        menus.full_report.setVisible(any(analysis.sources and not analysis.planned for analysis in analyses))
        menus.record.setVisible(bool(session.choices.validations) or any(map(outgrown, analyses)))
        for action in (menus.model, menus.coefficients):
            action.setEnabled(can_predict(answers) and not any(map(_ranks_only, analyses)))
        menus.predict.setEnabled(can_predict(answers) or bool(session.exported))
        menus.rank.setEnabled(can_predict(answers) and studies is not None)
        menus.summary.setEnabled(studies is not None)
        menus.matches.setEnabled(bool(studies and studies.matchings))
        menus.figures.setEnabled(bool(answers) or exploring)
        self.toolbar.export_button.setEnabled(bool(session.request) or exploring)

    def _paste(self) -> None:
        exploring = self.pages.currentWidget() is self.explore_page
        (self.explore_page.paste_spectrum if exploring else self.project.paste)()

    def _explore(self) -> None:
        assert self.session.analysis
        job = partial(scenario_of, self.session.analysis, self.session.studies)
        self.tasks.run("Setting up the scenario", job, self._show_scenario)

    def _show_scenario(self, scenario: Scenario) -> None:
        self.explore_page.show_scenario(scenario)
        self.pages.setCurrentWidget(self.explore_page)


def _ranks_only(analysis: Analysis) -> bool:
    """Says whether the model can order samples but not tell their level, as that of a planned study can."""
    return bool(analysis.predictor and analysis.predictor.level_unknown)


def _local_files(event: QDropEvent) -> list[Path]:
    return [Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()]
