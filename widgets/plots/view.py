"""A figure on a page: its title, its canvas and its caption, in the colours of the system."""

from PySide6.QtCore import QEvent, Qt, Signal
from PySide6.QtGui import QContextMenuEvent
from PySide6.QtWidgets import QFrame, QHBoxLayout, QMenu, QPushButton, QVBoxLayout, QWidget

from widgets import theme
from widgets.plots.canvas import Canvas
from widgets.plots.figure import Figure
from widgets.plots.look import Look
from widgets.text import plain_label, plain_tip


class FigureView(theme.Card):
    """Each of its signals carries the `Figure`."""

    copy_requested = Signal(object)
    export_requested = Signal(object)
    numbers_requested = Signal(object)

    def __init__(self, least_height: int = 250, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self._title = plain_label(role="heading")
        self._caption = plain_label(role="muted")
        self.canvas = Canvas(self._system_look())
        self.canvas.setMinimumSize(280, least_height)
        self.canvas.setFrameShape(QFrame.Shape.NoFrame)
        self.canvas.setFocusPolicy(Qt.FocusPolicy.NoFocus)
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
        layout = QVBoxLayout(self)
        layout.setContentsMargins(12, 10, 12, 10)
        layout.addLayout(header)
        layout.addWidget(self.canvas, 1)
        layout.addWidget(self._caption)

    @property
    def figure(self) -> Figure | None:
        return self.canvas.figure

    def show_figure(self, figure: Figure) -> None:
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
        if event.type() == QEvent.Type.PaletteChange and hasattr(self, "canvas"):
            self.canvas.set_look(self._system_look())
        super().changeEvent(event)

    def _system_look(self) -> Look:
        return Look(theme.is_dark(), theme.colours().card)
