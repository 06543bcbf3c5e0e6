"""A figure on a page: its title, its canvas and its caption, in the colours of the system."""

from functools import cached_property
from typing import TYPE_CHECKING

from PySide6.QtCore import QEvent, Qt, Signal
from PySide6.QtGui import QContextMenuEvent
from PySide6.QtWidgets import QFrame, QHBoxLayout, QMenu, QPushButton, QVBoxLayout, QWidget

from engine.presentation.figures.figure import Figure
from widgets import theme
from widgets.plots.look import Look
from widgets.text import plain_label, plain_tip

if TYPE_CHECKING:
    from widgets.plots.canvas import Canvas


class FigureView(theme.Card):
    """Each of its signals carries the `Figure`."""

    copy_requested = Signal(object)
    export_requested = Signal(object)
    numbers_requested = Signal(object)

    def __init__(self, lines: int | None = None, parent: QWidget | None = None) -> None:
        """`lines` fixes the plot's height, in lines of text. Without it the plot fills its place."""
        super().__init__(parent)
        self.figure: Figure | None = None
        self._lines = lines
        self._title = plain_label(role="heading")
        self._caption = plain_label(role="muted")
        self.menu = QMenu(self)
        self.menu.addAction("&Copy figure", lambda: self.copy_requested.emit(self.figure))
        self.menu.addAction("&Export figure…", lambda: self.export_requested.emit(self.figure))
        self.menu.addAction("Export its &numbers…", lambda: self.numbers_requested.emit(self.figure))
        self.menu_button = QPushButton("Export", flat=True)
        self.menu_button.setMenu(self.menu)
        self.menu_button.setToolTip(plain_tip("Copy this figure, or save it as PNG, SVG, PDF or a table of numbers."))
        self.menu_button.setEnabled(False)
        header = QHBoxLayout()
        header.addWidget(self._title, 1)
        header.addWidget(self.menu_button, alignment=Qt.AlignmentFlag.AlignTop)
        self._column = QVBoxLayout(self)
        self._column.setContentsMargins(12, 10, 12, 10)
        self._column.addLayout(header)
        self._column.addWidget(self._caption)

    @cached_property
    def canvas(self) -> "Canvas":
        """Made on first use, so that the window appears without waiting for pyqtgraph."""
        from widgets.plots.canvas import Canvas

        canvas = Canvas(self._system_look())
        canvas.setMinimumSize(280, 150)
        if self._lines:
            canvas.setFixedHeight(self._lines * self.fontMetrics().height())
        canvas.setFrameShape(QFrame.Shape.NoFrame)
        canvas.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._column.insertWidget(1, canvas, 1)
        canvas.show()  # Left to Qt, that happens only after the page has been painted once without it.
        return canvas

    def show_figure(self, figure: Figure) -> None:
        self.figure = figure
        self._title.setText(figure.title)
        self._caption.setText(figure.caption)
        self._caption.setVisible(bool(figure.caption))
        self.setAccessibleName(figure.title)
        self.setAccessibleDescription(figure.caption)
        self.menu_button.setAccessibleName(f"Export the figure: {figure.title}")
        self.menu_button.setEnabled(True)
        self.canvas.show_figure(figure)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        if self.figure:
            self.menu.popup(event.globalPos())

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.PaletteChange and "canvas" in vars(self):
            self.canvas.set_look(self._system_look())
        super().changeEvent(event)

    def _system_look(self) -> Look:
        return Look(theme.is_dark(), theme.colours().card)
