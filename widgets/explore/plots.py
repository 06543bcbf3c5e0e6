"""The page's figures in tabs, with the axis options and the pins."""

from collections.abc import Callable, Sequence
from enum import IntEnum
from functools import partial

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QCheckBox, QHBoxLayout, QPushButton, QTabBar, QVBoxLayout, QWidget

from engine.base.strategies import Strategy
from engine.explore.curves import is_logarithmic
from engine.explore.exploration import Exploration
from engine.explore.wording import has_r2
from engine.presentation.figures.explore_figures import MOST_PINS, ScenarioFigures
from engine.simulation.results import SimulatedRisks
from engine.theory.scenario import Sweep
from widgets.explore.controls import with_tip
from widgets.plots.view import FigureView
from widgets.text import plain_label, plain_tip


class Tab(IntEnum):
    RISK = 0
    PARTS = 1
    RATIO = 2
    POOLING_MAP = 3
    SIZE_MAP = 4


_TABS = (
    ("Prediction", "How well new samples are predicted. Excess error is the mean squared error less the noise."),
    ("Bias and variance", "The two parts of the error: what the fit misses, and what it picks up from noise."),
    ("Ensemble or pooled", "Compares averaging one fit per study with making one fit to all samples."),
    ("Pool or not", "Shows at which SNR and SSR pooling beats using your own samples alone."),
    ("Sample sizes", "Shows the pooled fit's error for every mix of target and source samples."),
)


class Plots(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._exploration: Exploration | None = None
        self._simulated: Sequence[SimulatedRisks] = ()
        self._pinned: Sequence[Exploration] = ()
        self._sweep: Sweep | None = None

        self.tabs = QTabBar(drawBase=False, expanding=False)
        self.tabs.setAccessibleName("Figure")
        for title, tip in _TABS:
            self.tabs.setTabToolTip(self.tabs.addTab(title), plain_tip(tip))
        self.views = FigureView(), FigureView()
        self.r2 = with_tip(QCheckBox("Show R²"), "Shows R² in place of the excess error that the papers use.")
        self.r2.setChecked(True)
        self.log_y = with_tip(QCheckBox("Log vertical"), "Shows equal ratios as equal heights.")
        self.log_x = with_tip(QCheckBox("Log horizontal"), "Spreads out the small values.")
        self.pin_button = with_tip(
            QPushButton("Pin curves"), f"Keeps these curves in view as you change things, up to {MOST_PINS} sets."
        )
        self.clear_button = with_tip(QPushButton("Clear pins"), "Removes the pinned curves.")

        self.waiting = plain_label("Working out the theory…", role="muted", wrap=False)
        self.waiting.hide()
        self._wait = QTimer(self, singleShot=True, interval=300)
        self._wait.timeout.connect(self.waiting.show)

        header, figures, footer = QHBoxLayout(), QHBoxLayout(), QHBoxLayout()
        header.addWidget(self.tabs, 1)
        header.addWidget(self.waiting)
        for view in self.views:
            figures.addWidget(view, 1)
        self.views[1].hide()
        for control in (self.pin_button, self.clear_button, self.r2, self.log_y, self.log_x):
            footer.addWidget(control)
        footer.addStretch()
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addLayout(header)
        layout.addLayout(figures, 1)
        layout.addLayout(footer)

        self.tabs.currentChanged.connect(self._show_tab)
        self.log_x.clicked.connect(self._draw)
        self.r2.toggled.connect(self._draw)
        self.log_y.toggled.connect(self._draw)

    @property
    def tab(self) -> Tab:
        return Tab(self.tabs.currentIndex())

    def show_results(
        self, exploration: Exploration, simulated: Sequence[SimulatedRisks], pinned: Sequence[Exploration]
    ) -> None:
        self._exploration, self._simulated, self._pinned = exploration, simulated, pinned
        if (sweep := exploration.curves[0].sweep) != self._sweep:
            if not self._sweep or sweep.parameter is not self._sweep.parameter:
                self.log_x.setChecked(is_logarithmic(sweep))
            self._sweep = sweep
        has_ratio = {Strategy.ENSEMBLE, Strategy.POOLED} <= set(exploration.scenario.strategies)
        if has_ratio != self.tabs.isTabEnabled(Tab.RATIO):
            if self.tab is Tab.RATIO:
                self.tabs.setCurrentIndex(Tab.RISK)
            self._enable_ratio(has_ratio)
        self._draw()

    def start_over(self) -> None:
        self.log_y.setChecked(False)
        self.tabs.setCurrentIndex(Tab.RISK)

    def show_ratio(self) -> None:
        self._enable_ratio(True)
        self.tabs.setCurrentIndex(Tab.RATIO)

    def figure_maker(self) -> Callable[[Exploration, Sequence[SimulatedRisks], Sequence[Exploration]], ScenarioFigures]:
        """Makes the figures, on any thread, with the axes as they are set now."""
        log_x = self.log_x.isChecked() if self._sweep else None
        return partial(ScenarioFigures, log_x=log_x, log_y=self.log_y.isChecked(), r2=self.r2.isChecked())

    def set_waiting(self, waiting: bool) -> None:
        """Says that the theory shown is out of date, unless the wait is too short to notice."""
        if waiting:
            self._wait.start()
        else:
            self._wait.stop()
            self.waiting.hide()

    def _enable_ratio(self, enabled: bool) -> None:
        self.tabs.setTabEnabled(Tab.RATIO, enabled)
        tip = _TABS[Tab.RATIO][1] if enabled else "Tick Pooled and Ensemble under Strategies to compare them."
        self.tabs.setTabToolTip(Tab.RATIO, plain_tip(tip))

    def _show_tab(self) -> None:
        self.views[1].setVisible(self.tab is Tab.PARTS)
        self._draw()

    def _draw(self) -> None:
        has_curves = self.tab < Tab.POOLING_MAP
        for control in (self.log_x, self.log_y, self.pin_button):
            control.setEnabled(has_curves)
        offers_r2 = not self._exploration or has_r2(self._exploration.scenario)
        self.r2.setVisible(offers_r2)
        self.r2.setEnabled(self.tab is Tab.RISK)
        if offers_r2 and self.tab is Tab.RISK and self.r2.isChecked():
            self.log_y.setEnabled(False)
        self.clear_button.setEnabled(has_curves and bool(self._pinned))
        if self._exploration:
            made = self.figure_maker()(self._exploration, self._simulated, self._pinned)
            figures = (made.risk, made.bias_and_variance, made.ratio, made.pooling_map, made.size_map)[self.tab]()
            for view, figure in zip(self.views, figures, strict=False):
                view.show_figure(figure)
