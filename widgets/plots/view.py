"""A figure on a page: its title, its canvas and its caption, in the colours of the system."""

from functools import cached_property
from typing import TYPE_CHECKING

from PySide6.QtCore import QEvent, QMetaMethod, QPoint, Qt, Signal
from PySide6.QtGui import QContextMenuEvent, QFontMetrics
from PySide6.QtWidgets import QFrame, QHBoxLayout, QMenu, QSizePolicy, QToolButton, QToolTip, QVBoxLayout, QWidget

from engine.presentation.figures.figure import Figure
from widgets import theme
from widgets.icons import icon
from widgets.plots.look import Look
from widgets.text import plain_label, plain_tip

if TYPE_CHECKING:
    from widgets.plots.canvas import Canvas

_TALLEST = 2**24 - 1
"""Qt's largest height."""


class FigureView(theme.Card):
    """The three requests carry the `Figure`."""

    copy_requested = Signal(object)
    export_requested = Signal(object)
    numbers_requested = Signal(object)
    point_clicked = Signal(str, str, QPoint)
    """A click of either button on something with a label: the label, its mark's name, and the place on the screen."""
    row_clicked = Signal(str, int)
    """A click on one of a figure's rows of names. It carries the figure's key, and the row."""

    def __init__(self, lines: int | None = None, parent: QWidget | None = None, *, compact: bool = False) -> None:
        """`lines` fixes the plot's height, in lines of text. Without it the plot fills its place.

        A `compact` view gives its room to the plot: the caption waits behind a button, and the legend is cut short.
        """
        super().__init__(parent)
        self.figure: Figure | None = None
        self.least_lines = 9
        self._lines, self._compact = lines, compact
        self._title = plain_label(role="heading")
        self._caption = plain_label(role="muted")
        self.menu = QMenu(self)
        self.menu.addAction("&Copy figure", lambda: self.copy_requested.emit(self.figure))
        self.menu.addAction("&Export figure…", lambda: self.export_requested.emit(self.figure))
        self.menu.addAction("Export its &numbers…", lambda: self.numbers_requested.emit(self.figure))
        self.menu_button = _quiet_button("download")
        self.menu_button.clicked.connect(lambda: self.menu.popup(_below(self.menu_button)))
        self.menu_button.setToolTip(plain_tip("Copy this figure, or save it as PNG, SVG, PDF or a table of numbers."))
        self.menu_button.setEnabled(False)
        self.caption_button = _quiet_button("info")
        self.caption_button.setToolTip("How to read this figure")
        self.caption_button.setAccessibleName(self.caption_button.toolTip())
        self.caption_button.clicked.connect(self._show_caption)
        self.caption_button.hide()
        header = QHBoxLayout()
        header.setSpacing(0)
        header.addWidget(self._title, 1)
        header.addWidget(self.caption_button, alignment=Qt.AlignmentFlag.AlignTop)
        header.addWidget(self.menu_button, alignment=Qt.AlignmentFlag.AlignTop)
        self._column = QVBoxLayout(self)
        self._column.setContentsMargins(*((10, 4, 6, 4) if compact else (12, 10, 12, 10)))
        if compact:
            self._column.setSpacing(0)
        self._column.addLayout(header)
        self._column.addWidget(self._caption)

    @cached_property
    def canvas(self) -> "Canvas":
        """Makes the canvas on first use, so that the window appears without waiting for pyqtgraph."""
        from widgets.plots.canvas import Canvas

        canvas = Canvas(self._system_look(), legend_rows=2 if self._compact else 8)
        canvas.setMinimumWidth(220 if self._compact else 280)
        canvas.clicked.connect(self._click)
        canvas.clicked.connect(self._click_row)
        if self._compact:
            canvas.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        canvas.setFrameShape(QFrame.Shape.NoFrame)
        canvas.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._column.insertWidget(1, canvas, 1)
        canvas.show()  # Left to Qt, that happens only after the page has been painted once without it.
        return canvas

    def show_figure(self, figure: Figure, *, titled: bool = True) -> None:
        self.figure = figure
        self._title.setText(figure.title if titled else "")
        self._caption.setText(figure.caption)
        self._caption.setVisible(bool(figure.caption) and not self._compact)
        self.caption_button.setVisible(bool(figure.caption) and self._compact)
        self.caption_button.setToolTip(plain_tip(figure.caption))
        self.setAccessibleName(figure.title)
        self.setAccessibleDescription(figure.caption)
        self.menu_button.setAccessibleName(f"Export the figure: {figure.title}")
        self.menu_button.setEnabled(True)
        # Each category needs a line, and the legend and the lower axis about four.
        least = (len(figure.y.categories) + 4) * QFontMetrics(self.canvas.look.font).height()
        if self._lines:
            self.canvas.setFixedHeight(max(self._lines * self.fontMetrics().height(), least))
        else:
            self.canvas.setMinimumHeight(
                least if figure.y.categories else self.least_lines * self.fontMetrics().height()
            )
            # A few rows of names are not spread over half a page.
            self.setMaximumHeight(2 * least + self.menu_button.sizeHint().height() if figure.y.categories else _TALLEST)
        self.canvas.show_figure(figure)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        if self.figure and not self._click(event.globalPos()):
            self.menu.popup(event.globalPos())

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.PaletteChange and "canvas" in vars(self):
            self.canvas.set_look(self._system_look())
        super().changeEvent(event)

    def _click(self, place: QPoint) -> bool:
        """Returns whether there was a label there, and somebody to tell."""
        found = self.isSignalConnected(QMetaMethod.fromSignal(self.point_clicked)) and self.canvas.label_at(place)
        if found:
            self.point_clicked.emit(*found, place)
        return bool(found)

    def _click_row(self, place: QPoint) -> None:
        if self.figure and (row := self.canvas.row_at(place)) is not None:
            self.row_clicked.emit(self.figure.key, row)

    def _show_caption(self) -> None:
        button = self.caption_button
        QToolTip.showText(_below(button), button.toolTip(), button)

    def _system_look(self) -> Look:
        return Look(theme.is_dark(), theme.colours().card, 12)


def _quiet_button(icon_name: str) -> QToolButton:
    button = QToolButton()
    button.setIcon(icon(icon_name, "muted"))
    return button


def _below(button: QWidget) -> QPoint:
    return button.mapToGlobal(button.rect().bottomLeft())
