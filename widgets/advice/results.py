"""The answer first, then what supports it."""

from PySide6.QtCore import QCoreApplication, QEvent
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QBoxLayout, QFrame, QHBoxLayout, QScrollArea, QVBoxLayout, QWidget

from engine.advice.results.analysis import Analysis
from engine.advice.sample_size.goal import Plan
from engine.presentation.figures import advice_figures
from widgets.advice.cards import ChecksCard, InterpolatorCard, SignalCard, VerdictCard
from widgets.plots.view import FigureView

_TWO_COLUMNS_FROM = 800


class Results(QScrollArea):
    def __init__(self, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self.setAccessibleName("Results")
        self.verdict, self.signal, self.checks = VerdictCard(), SignalCard(), ChecksCard()
        self.interpolator = InterpolatorCard()
        self.size_view, self._strategies, self._gain, self._fit, self._map = (FigureView(lines=20) for _ in range(5))
        self._pairs: list[QHBoxLayout] = []
        page = QWidget()
        self._column = column = QVBoxLayout(page)
        column.setContentsMargins(0, 0, 4, 0)
        column.setSpacing(10)
        column.addWidget(self.verdict)
        column.addLayout(self._pair(self.size_view, self._strategies))
        column.addWidget(self.signal)
        column.addWidget(self.checks)
        column.addLayout(self._pair(self._gain, self._fit))
        column.addLayout(self._pair(self.interpolator, self._map))
        column.addStretch()
        self.setWidget(page)
        self.setWidgetResizable(True)
        self.setFrameShape(QFrame.Shape.NoFrame)

    def show_analysis(self, analysis: Analysis, plan: Plan) -> None:
        for card in (self.signal, self.checks, self.interpolator):
            card.show_analysis(analysis)
        for view, figure in (
            (self._strategies, advice_figures.strategy_figure(analysis)),
            (self._gain, advice_figures.gain_figure(analysis)),
            (self._fit, advice_figures.fit_figure(analysis)),
            (self._map, advice_figures.interpolator_figure(analysis)),
        ):
            view.setVisible(figure is not None)
            if figure:
                view.show_figure(figure)
        self.show_plan(analysis, plan)
        self._column.activate()
        # Otherwise the scroll area learns the page's height only after painting it squeezed.
        QCoreApplication.sendEvent(self, QEvent(QEvent.Type.LayoutRequest))
        self.verticalScrollBar().setValue(0)

    def show_plan(self, analysis: Analysis, plan: Plan) -> None:
        self.verdict.show_answer(analysis, plan)
        self.size_view.show_figure(advice_figures.size_figure(analysis, plan))

    def resizeEvent(self, event: QResizeEvent) -> None:
        wide = self.width() >= _TWO_COLUMNS_FROM
        for pair in self._pairs:
            pair.setDirection(QBoxLayout.Direction.LeftToRight if wide else QBoxLayout.Direction.TopToBottom)
        super().resizeEvent(event)

    def _pair(self, first: QWidget, second: QWidget) -> QHBoxLayout:
        pair = QHBoxLayout()
        pair.addWidget(first, 1)
        pair.addWidget(second, 1)
        self._pairs.append(pair)
        return pair
