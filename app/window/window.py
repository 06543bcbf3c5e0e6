"""The main window: two pages and the menus."""

from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QSize
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QMainWindow, QTabWidget

from app.background.save_queue import Tasks
from app.explore.page import ExplorePage
from app.my_data.page import DataPage
from app.window.arrivals import Arrivals
from app.window.document import OpenProject
from app.window.menus import Menus
from engine.presentation.answer.scenario import scenario_of
from engine.presentation.answer.sections import figures
from engine.theory.scenario import Scenario
from widgets import places
from widgets.help import HelpWindow, about_box
from widgets.plots.view import FigureView

if TYPE_CHECKING:
    from app.window.exports import Exports

_FRAME = QSize(16, 48)
"""Room for the title bar and borders."""


class MainWindow(QMainWindow):
    def __init__(self) -> None:
        super().__init__()
        self.setAcceptDrops(True)
        self.data_page, self.explore_page = DataPage(), ExplorePage()
        self._data = self.data_page.session
        self.pages = QTabWidget()
        self.pages.setDocumentMode(True)
        self.pages.addTab(self.data_page, "My &data")
        self.pages.addTab(self.explore_page, "E&xplore")
        self.setCentralWidget(self.pages)
        self.menus, self.tasks = Menus(self.menuBar()), Tasks(self)
        self.project = OpenProject(self, self.data_page, self.explore_page, self.tasks)
        self._may_close = False
        menus, self.arrivals = self.menus, Arrivals(self, self._data, self.project.open, self._predict)
        self.data_page.offer([menus.chosen, menus.rank, menus.predict, menus.report, menus.figures, menus.explore])
        self._connect_opening()
        self._connect_exports()
        self._connect_help()
        self.menus.explore.triggered.connect(self._explore)
        self._data.began.connect(lambda: self.pages.setCurrentWidget(self.data_page))
        self._data.changed.connect(self._enable_actions)
        self.pages.currentChanged.connect(self._enable_actions)
        self._enable_actions()
        self.resize((self.screen().availableSize() - _FRAME).boundedTo(QSize(1360, 900)))
        places.restore_window(self)

    @cached_property
    def exports(self) -> "Exports":
        from app.window.exports import Exports

        return Exports(self, self._data, self.project, self.tasks)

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
        for part in (self.tasks, self.data_page, self.explore_page):
            part.shut_down()

    def close_without_saving(self) -> None:
        self._may_close = True
        self.close()

    def _connect_opening(self) -> None:
        menus, project, welcome = self.menus, self.project, self.data_page.welcome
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
            (menus.data_page.triggered, lambda: self.pages.setCurrentWidget(self.data_page)),
            (menus.explore_page.triggered, lambda: self.pages.setCurrentWidget(self.explore_page)),
            (self.data_page.imports.files_chosen, self.arrivals.added),
            (self._data.mistaken, self.arrivals.reconsider),
            (project.opened_scenario, menus.explore_page.trigger),
        ):
            signal.connect(slot)

    def _connect_exports(self) -> None:
        """Through lambdas, so that `exports` is not loaded until one of them is called."""
        self.menus.summary.triggered.connect(lambda: self.exports.export_summary())
        self.menus.predict.triggered.connect(lambda: self.exports.predict())
        self.menus.chosen.triggered.connect(lambda: self.exports.save_chosen())
        self.menus.rank.triggered.connect(lambda: self.exports.rank())
        self.menus.matches.triggered.connect(lambda: self.exports.save_matches())
        self.menus.coefficients.triggered.connect(lambda: self.exports.save_coefficients())
        self.menus.report.triggered.connect(lambda: self.exports.save_report())
        self.menus.figures.triggered.connect(self._export_all_figures)
        self.data_page.view_made.connect(self._connect_view)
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
        self.data_page.welcome.tutorial_button.clicked.connect(self.menus.help_pages[0].trigger)
        self.menus.about.triggered.connect(lambda: about_box(self).open())

    def _export_all_figures(self) -> None:
        if self.pages.currentWidget() is self.explore_page:
            self.tasks.run("Working out the maps", self.explore_page.figure_job(), self.exports.export_figures)
        elif (analysis := self._data.analysis) and (plan := self._data.plan):
            self.exports.export_figures(figures(analysis, plan))

    def _enable_actions(self) -> None:
        analysis = self._data.analysis
        answered, has_model = analysis is not None, bool(analysis and analysis.predictor)
        self.menus.summary.setEnabled(self._data.studies is not None)
        self.menus.predict.setEnabled(has_model)
        for action in (self.menus.chosen, self.menus.rank):
            action.setVisible(bool(analysis and analysis.to_measure))
        self.menus.chosen.setEnabled(answered)
        self.menus.rank.setEnabled(has_model and self._data.studies is not None)
        self.menus.coefficients.setEnabled(has_model)
        self.menus.matches.setEnabled(bool((studies := self.data_page.session.studies) and studies.matchings))
        exploring = self.pages.currentWidget() is self.explore_page
        self.menus.paste.setText("&Paste a spectrum" if exploring else "&Paste a table")
        self.menus.explore.setEnabled(answered)
        self.menus.report.setEnabled(answered)
        self.menus.figures.setEnabled(answered or exploring)

    def _paste(self) -> None:
        exploring = self.pages.currentWidget() is self.explore_page
        (self.explore_page.paste_spectrum if exploring else self.project.paste)()

    def _explore(self) -> None:
        assert self._data.analysis
        job = partial(scenario_of, self._data.analysis, self._data.studies)
        self.tasks.run("Setting up the scenario", job, self._show_scenario)

    def _show_scenario(self, scenario: Scenario) -> None:
        self.explore_page.show_scenario(scenario)
        self.pages.setCurrentWidget(self.explore_page)


def _local_files(event: QDropEvent) -> list[Path]:
    return [Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()]
