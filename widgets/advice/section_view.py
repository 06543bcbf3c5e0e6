"""One section of the answer: its lead above its columns."""

from itertools import chain

from PySide6.QtCore import QPoint, Qt, Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QHBoxLayout, QLayout, QVBoxLayout, QWidget

from engine.presentation.answer.sections import Part, Section
from engine.presentation.figures.figure import Figure
from engine.presentation.text.blocks import Paragraph, TextTable
from widgets.advice.table_view import TableView
from widgets.advice.words import paragraph_widget
from widgets.plots.view import FigureView
from widgets.scrolling import scrolling

_TALL_LINES, _LONGEST_LINE = 42, 68
_NARROWEST_COLUMN, _LEAST_LINES, _LINES_WHEN_STACKED = 25, 9, 16
"""In the height of a line. A stacked column scrolls in any case, so its plots need not be small."""
_WIDEST_TABLE = 720
"""A column with a wider one scrolls sideways."""
_UNLIMITED = 2**24 - 1
"""Qt's largest width."""


class SectionView(QWidget):
    """A column scrolls by itself if it must. A figure keeps its view from one answer to the next."""

    view_made = Signal(FigureView)
    sample_clicked = Signal(str, str, QPoint)
    """A sample's id, its study's name, and the place on the screen."""
    row_clicked = Signal(str, int)

    def __init__(
        self, header: QWidget | None = None, footer: QWidget | None = None, closing: QWidget | None = None
    ) -> None:
        """A `header` stands above all else, a `footer` below the first words, and a `closing` below the last column."""
        super().__init__()
        self._header, self._footer, self._closing = header, footer, closing
        self.section: Section | None = None
        self.views: dict[str, FigureView] = {}
        self._laid_out_for = self._room
        self._words: list[QWidget] = []
        self._columns: list[_Column] = []
        self._lead, self._row = QVBoxLayout(), QHBoxLayout()
        self._row.setSpacing(24)
        self.setMinimumWidth(_NARROWEST_COLUMN * self.fontMetrics().height())  # It can do with one column.
        layout = QVBoxLayout(self)
        layout.setContentsMargins(16, 10, 12, 8)
        layout.setSpacing(8)
        if header:
            layout.addWidget(header)
        layout.addLayout(self._lead)
        self._row.addStretch(0)
        layout.addLayout(self._row, 1)

    def show_section(self, section: Section) -> None:
        self.section = section
        for widget in self._words:
            widget.hide()
            widget.deleteLater()
        self._words.clear()
        tall, most = self._laid_out_for = self._room
        left_out = () if tall else section.extras
        # The columns that have no room go under the last one that has.
        columns = [*section.columns[: most - 1], tuple(chain(*section.columns[most - 1 :]))]
        stacked = len(section.columns) > most
        for key in self.views.keys() - {figure.key for figure in section.figures if figure not in left_out}:
            self.views[key].hide()
        _empty(self._lead)
        for paragraph in section.lead:
            self._lead.addWidget(widget := self._widget(paragraph))
            widget.show()
        while len(self._columns) < len(columns):
            self._columns.append(_Column())
            self._row.insertWidget(self._row.count() - 1, self._columns[-1].area)
        footer = self._footer
        for place, column in enumerate(self._columns):
            parts = columns[place] if place < len(columns) else ()
            widgets = [self._widget(part, roomy=stacked) for part in parts if part not in left_out]
            words = [row for row, widget in enumerate(widgets) if not isinstance(widget, FigureView)]
            if footer and words:
                widgets.insert(words[-1] + 1, footer)
                footer = None
            if self._closing and place == min(len(section.columns), most) - 1:
                widgets.append(self._closing)
            column.fill(widgets)
            self._row.setStretch(place, 2 if words else 3)

    def tab_stops(self) -> list[QWidget]:
        """Returns the controls in reading order. Tables and figures come and go, so Qt's own order is not that."""
        parts = (self._header, *(widget for column in self._columns for widget in column.widgets))
        return [control for part in parts if part for control in _controls(part)]

    def resizeEvent(self, event: QResizeEvent) -> None:
        if self.section and self._room != self._laid_out_for:
            self.show_section(self.section)

    @property
    def _room(self) -> tuple[bool, int]:
        """Says whether it is tall enough for the extras, and how many columns fit."""
        line = self.fontMetrics().height()
        return self.height() >= _TALL_LINES * line, min(max(self.width() // (_NARROWEST_COLUMN * line), 1), 3)

    def _widget(self, part: Part, *, roomy: bool = False) -> QWidget:
        if not isinstance(part, Figure):
            self._words.append(TableView(part) if isinstance(part, TextTable) else paragraph_widget(part))
            if isinstance(part, Paragraph) and part.role == "subheading":
                self._words[-1].setContentsMargins(0, 5, 0, 0)  # In line with a figure's title.
            return self._words[-1]
        if part.key not in self.views:
            self.views[part.key] = view = FigureView(parent=self, compact=True)
            view.setProperty("role", "bare")
            if layout := view.layout():
                layout.setContentsMargins(0, 0, 0, 0)
            view.point_clicked.connect(self.sample_clicked)
            view.row_clicked.connect(self.row_clicked)
            self.view_made.emit(view)
        self.views[part.key].least_lines = _LINES_WHEN_STACKED if roomy else _LEAST_LINES
        self.views[part.key].show_figure(part, titled=not (self.section and part in self.section.untitled))
        return self.views[part.key]


class _Column:
    def __init__(self) -> None:
        self.widgets: list[QWidget] = []
        self._content = QWidget()
        self._layout = QVBoxLayout(self._content)
        self._layout.setContentsMargins(0, 0, 2, 0)
        self._layout.setSpacing(8)
        self.area = scrolling(self._content)
        self.area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAsNeeded)
        self.area.viewport().setAutoFillBackground(False)
        self._content.setAutoFillBackground(False)

    def fill(self, widgets: list[QWidget]) -> None:
        _empty(self._layout)
        self.widgets = widgets
        for widget in widgets:
            self._layout.addWidget(widget, 100 if isinstance(widget, FigureView) else 0)
            widget.show()
        self._layout.addStretch(1)
        only_words = not any(isinstance(widget, FigureView) for widget in widgets)
        self.area.setMinimumWidth(least := min(self._layout.minimumSize().width() + 16, _WIDEST_TABLE))
        readable = max(_LONGEST_LINE * self.area.fontMetrics().averageCharWidth(), least)
        self.area.setMaximumWidth(readable if only_words else _UNLIMITED)
        self.area.setVisible(bool(widgets))


def _controls(widget: QWidget) -> list[QWidget]:
    """Returns what the keyboard can reach in a widget, in the order of its layouts."""
    if widget.focusPolicy() & Qt.FocusPolicy.TabFocus:
        return [widget]
    return _controls_in(layout) if (layout := widget.layout()) else []


def _controls_in(layout: QLayout) -> list[QWidget]:
    found = []
    for item in filter(None, map(layout.itemAt, range(layout.count()))):
        if child := item.widget():
            found += _controls(child)
        elif inner := item.layout():
            found += _controls_in(inner)
    return found


def _empty(layout: QLayout) -> None:
    while layout.takeAt(0):
        pass
