"""The user's table, with each column's role under its name."""

from collections.abc import Mapping

from PySide6.QtCore import QItemSelectionModel, QPoint, QRect, QSize, Qt, Signal
from PySide6.QtGui import QColor, QContextMenuEvent, QFont, QFontMetrics, QGuiApplication, QPainter
from PySide6.QtWidgets import QHeaderView, QTableView

from engine.data.columns.column import Column
from engine.presentation.importing.preview import FEATURE, LEFT_OUT, FileView
from engine.presentation.importing.table_marks import RowMark, Sample
from widgets.icons import icon
from widgets.importing.table_model import TableModel
from widgets.theme import colours

_PADDING, _ARROW = 7, 14
_MOST_FITTED, _MOST_WORDS = 200, 5
_LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter


class _RoleHeader(QHeaderView):
    def __init__(self) -> None:
        super().__init__(Qt.Orientation.Horizontal)
        self.setSectionsClickable(True)
        self._arrow = icon("chevron-down", "muted")

    def sizeHint(self) -> QSize:
        return QSize(0, 2 * self.fontMetrics().height() + 2 * _PADDING)

    def paintSection(self, painter: QPainter, rect: QRect, section: int) -> None:
        name, _, use = self.model().headerData(section, Qt.Orientation.Horizontal).rpartition("\n")
        theme, has_role = colours(), use not in (FEATURE, LEFT_OUT, "")
        painter.fillRect(rect, QColor(theme.tint if has_role else theme.card))
        painter.fillRect(rect.right(), rect.top(), 1, rect.height(), QColor(theme.border))
        painter.fillRect(rect.left(), rect.bottom(), rect.width(), 1, QColor(theme.outline))
        line = QRect(rect.left() + _PADDING, rect.top() + _PADDING, rect.width() - 2 * _PADDING, 0)
        line.setHeight(self.fontMetrics().height())
        bold = QFont(self.font())
        bold.setBold(True)
        painter.setFont(bold)
        painter.setPen(QColor(theme.faint if use == LEFT_OUT else theme.text))
        painter.drawText(line, _LEFT, QFontMetrics(bold).elidedText(name, Qt.TextElideMode.ElideMiddle, line.width()))
        if use:
            line.translate(0, line.height())
            painter.setFont(self.font())
            painter.setPen(QColor(theme.accent if has_role else theme.muted))
            painter.drawText(line, _LEFT, use.capitalize())
            self._arrow.paint(painter, QRect(line.right() - _ARROW + 3, line.top() + 1, _ARROW, _ARROW))


class DataTable(QTableView):
    menu_requested = Signal(QPoint, int)
    """Carries the place on the screen, and the row under it or -1. The menu is for the selected columns."""

    def __init__(self) -> None:
        super().__init__()
        self._model = TableModel(self)
        self.setHorizontalHeader(_RoleHeader())
        self.setModel(self._model)
        self.setAccessibleName("Your table")
        self.setAccessibleDescription("The menu key changes the role of the column that you are in.")
        self.setTabKeyNavigation(False)
        self.setWordWrap(False)
        # By whole columns, a click on the last header in view would scroll it away from under the pointer.
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.setCornerButtonEnabled(False)
        metrics = self.fontMetrics()
        width = metrics.horizontalAdvance("Study column") + 2 * _PADDING + _ARROW + 4
        for header, size in ((self.horizontalHeader(), width), (self.verticalHeader(), metrics.height() + 9)):
            header.setDefaultSectionSize(size)
            # A header that follows the selection looks at every selected cell each time it is painted.
            header.setSelectionModel(QItemSelectionModel(self._model, self))
        self.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.horizontalHeader().sectionClicked.connect(self._offer_roles)

    def show_file(self, view: FileView | None, sample_marks: Mapping[Sample, RowMark]) -> None:
        earlier, bars = self._model.view, (self.horizontalScrollBar(), self.verticalScrollBar())
        same_file = earlier and view and earlier.input.name == view.input.name
        positions = [bar.value() if same_file else 0 for bar in bars]
        self._model.show_file(view, sample_marks)
        if view:
            self.horizontalHeader().setStretchLastSection(view.table is None)
            self._fit_names(view)
        self.updateGeometries()
        for bar, position in zip(bars, positions, strict=True):
            bar.setValue(position)

    def go_to(self, name: str) -> None:
        """Selects the column of that name or, if one of its cells does not fit, that cell."""
        for place, column in enumerate(self._model.view.columns if self._model.view else ()):
            if column.name == name:
                cell = self._model.index(column.stray or 0, place)
                self.setCurrentIndex(cell)
                if column.stray is None:
                    self.selectColumn(place)
                self.scrollTo(cell)
                return

    def selected_columns(self) -> list[Column]:
        view = self._model.view
        selection = self.selectionModel().selection()
        spans = map(selection.at, range(selection.count()))
        places = {place for span in spans for place in range(span.left(), span.right() + 1)}
        return [view.columns[place] for place in sorted(places)] if view and view.table else []

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        self.menu_requested.emit(event.globalPos(), self.currentIndex().row())

    def _fit_names(self, view: FileView) -> None:
        """Widens the first columns to show their names, and the labels in their first rows."""
        header, bold = self.horizontalHeader(), QFont(self.font())
        bold.setBold(True)
        metrics, usual = QFontMetrics(bold), header.defaultSectionSize()
        for place, column in enumerate(view.columns[:_MOST_FITTED]):
            texts = (column.name, *(word.text for word in column.words[:_MOST_WORDS]))
            role_width = self.fontMetrics().horizontalAdvance(view.roles[place].capitalize()) + _ARROW
            width = max(role_width, *map(metrics.horizontalAdvance, texts)) + 2 * _PADDING + 2
            header.resizeSection(place, min(max(width, usual), 2 * usual))

    def _offer_roles(self, section: int) -> None:
        # With Shift or Ctrl the user is still selecting.
        if QGuiApplication.keyboardModifiers() == Qt.KeyboardModifier.NoModifier:
            header = self.horizontalHeader()
            corner = QPoint(header.sectionViewportPosition(section), header.height())
            self.menu_requested.emit(header.mapToGlobal(corner), -1)
