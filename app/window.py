"""The main window: two pages and the menus."""

from pathlib import Path

from PySide6.QtCore import QSize
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QKeySequence
from PySide6.QtWidgets import QMainWindow, QTabWidget

from app.data_page import DataPage
from app.explore_page import ExplorePage
from engine.advice.analysis import Analysis
from engine.theory.estimates import scenario_from_estimates
from widgets.advice.welcome import ExampleMenu


class MainWindow(QMainWindow):
    def __init__(self) -> None:
        super().__init__()
        self.setWindowTitle("Poolwise")
        self.setAcceptDrops(True)
        self.data_page, self.explore_page = DataPage(), ExplorePage()
        self.pages = QTabWidget()
        self.pages.setDocumentMode(True)
        self.pages.addTab(self.data_page, "My &data")
        self.pages.addTab(self.explore_page, "E&xplore")
        self.setCentralWidget(self.pages)
        self._add_menus()
        self.data_page.explore_requested.connect(self._explore)
        self.data_page.imports.runner.busy_changed.connect(self._follow_import)
        self.resize(self.screen().availableSize().boundedTo(QSize(1360, 900)))

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if _local_files(event):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        self.data_page.open(_local_files(event))

    def closeEvent(self, event: QCloseEvent) -> None:
        self.hide()  # A step that cannot be interrupted may take a moment to end.
        self.data_page.shut_down()
        self.explore_page.shut_down()

    def _add_menus(self) -> None:
        menu = self.menuBar().addMenu("&File")
        menu.addAction("&Open…", QKeySequence.StandardKey.Open, self.data_page.choose_files)
        menu.addAction("&Paste a table", QKeySequence.StandardKey.Paste, self.data_page.imports.paste)
        examples = ExampleMenu(self)
        examples.chosen.connect(self.data_page.open_example)
        menu.addMenu(examples)
        menu.addSeparator()
        menu.addAction("&Quit", QKeySequence("Ctrl+Q"), self.close)

    def _follow_import(self, busy: bool) -> None:
        if busy:
            self.pages.setCurrentWidget(self.data_page)

    def _explore(self, analysis: Analysis) -> None:
        sources = [(s.study.used, s.ssr.value, s.noise_ratio) for s in analysis.sources if s.study.used]
        spectrum = analysis.spectrum
        self.explore_page.show_scenario(
            scenario_from_estimates(
                analysis.features_used,
                analysis.target.used,
                analysis.snr.value,
                sources,
                spectrum.values,
                spectrum.multiplicities,
            )
        )
        self.pages.setCurrentWidget(self.explore_page)


def _local_files(event: QDropEvent) -> list[Path]:
    return [Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()]
