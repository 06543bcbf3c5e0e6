"""One section of the answer: its lead above its columns."""

from PySide6.QtCore import QPoint, Qt, Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QHBoxLayout, QLayout, QVBoxLayout, QWidget

from engine.presentation.answer.sections import Part, Section
from engine.presentation.figures.figure import Figure
from engine.presentation.text.blocks import Paragraph
from widgets.advice.words import paragraph_widget, table_widget
from widgets.plots.view import FigureView
from widgets.scrolling import scrolling

_TALL_LINES, _LONGEST_LINE = 42, 68
_UNLIMITED = 2**24 - 1
"""Qt's largest width."""


class SectionView(QWidget):
    """A column scrolls by itself if it must. A figure keeps its view from one answer to the next."""

    view_made = Signal(FigureView)
    sample_clicked = Signal(str, str, QPoint)
    """A sample's id, its study's name, and the place on the screen."""

    def __init__(self, form: QWidget | None = None) -> None:
        """A `form` stands above all else."""
        super().__init__()
        self.section: Section | None = None
        self.views: dict[str, FigureView] = {}
        self._was_tall = False
        self._words: list[QWidget] = []
        self._columns: list[_Column] = []
        self._lead, self._row = QVBoxLayout(), QHBoxLayout()
        self._row.setSpacing(16)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(14, 10, 10, 6)
        layout.setSpacing(8)
        if form:
            layout.addWidget(form)
        layout.addLayout(self._lead)
        self._row.addStretch(0)
        layout.addLayout(self._row, 1)

    def show_section(self, section: Section) -> None:
        self.section = section
        for widget in self._words:
            widget.hide()
            widget.deleteLater()
        self._words.clear()
        self._was_tall = self._tall
        left_out = () if self._tall else section.extras
        for key in self.views.keys() - {figure.key for figure in section.figures if figure not in left_out}:
            self.views[key].hide()
        _empty(self._lead)
        for paragraph in section.lead:
            self._lead.addWidget(widget := self._widget(paragraph))
            widget.show()
        while len(self._columns) < len(section.columns):
            self._columns.append(_Column())
            self._row.insertWidget(self._row.count() - 1, self._columns[-1].area)
        for place, column in enumerate(self._columns):
            parts = section.columns[place] if place < len(section.columns) else ()
            column.fill([self._widget(part) for part in parts if part not in left_out])
            self._row.setStretch(place, 5 if any(isinstance(part, Figure) for part in parts) else 4)

    def resizeEvent(self, event: QResizeEvent) -> None:
        if self.section and self.section.extras and self._tall != self._was_tall:
            self.show_section(self.section)

    @property
    def _tall(self) -> bool:
        return self.height() >= _TALL_LINES * self.fontMetrics().height()

    def _widget(self, part: Part) -> QWidget:
        if not isinstance(part, Figure):
            self._words.append(paragraph_widget(part) if isinstance(part, Paragraph) else table_widget(part))
            if isinstance(part, Paragraph) and part.role == "subheading":
                self._words[-1].setContentsMargins(0, 5, 0, 0)  # In line with a figure's title.
            return self._words[-1]
        if part.key not in self.views:
            self.views[part.key] = view = FigureView(parent=self, compact=True)
            view.setProperty("role", "bare")
            if layout := view.layout():
                layout.setContentsMargins(0, 0, 0, 0)
            view.point_clicked.connect(self.sample_clicked)
            self.view_made.emit(view)
        self.views[part.key].show_figure(part)
        return self.views[part.key]


class _Column:
    def __init__(self) -> None:
        self._content = QWidget()
        self._layout = QVBoxLayout(self._content)
        self._layout.setContentsMargins(0, 0, 2, 0)
        self.area = scrolling(self._content)
        self.area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAsNeeded)
        self.area.viewport().setAutoFillBackground(False)
        self._content.setAutoFillBackground(False)

    def fill(self, widgets: list[QWidget]) -> None:
        _empty(self._layout)
        for widget in widgets:
            self._layout.addWidget(widget, int(isinstance(widget, FigureView)))
            widget.show()
        if only_words := not any(isinstance(widget, FigureView) for widget in widgets):
            self._layout.addStretch(1)
        self.area.setFocusPolicy(Qt.FocusPolicy.TabFocus if only_words else Qt.FocusPolicy.NoFocus)
        self.area.setMinimumWidth(least := min(self._layout.minimumSize().width() + 16, 520))
        readable = max(_LONGEST_LINE * self.area.fontMetrics().averageCharWidth(), least)
        self.area.setMaximumWidth(readable if only_words else _UNLIMITED)
        self.area.setVisible(bool(widgets))


def _empty(layout: QLayout) -> None:
    while layout.takeAt(0):
        pass
