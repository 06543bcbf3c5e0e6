"""A figure on a page: its title, its canvas and its caption, in the colours of the system."""

from PySide6.QtCore import QEvent, Qt
from PySide6.QtWidgets import QFrame, QVBoxLayout, QWidget

from widgets import theme
from widgets.plots.canvas import Canvas
from widgets.plots.figure import Figure
from widgets.plots.look import Look
from widgets.text import plain_label


class FigureView(theme.Card):
    def __init__(self, least_height: int = 250, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self._title = plain_label(role="heading")
        self._caption = plain_label(role="muted")
        self.canvas = Canvas(self._system_look())
        self.canvas.setMinimumSize(280, least_height)
        self.canvas.setFrameShape(QFrame.Shape.NoFrame)
        self.canvas.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(12, 10, 12, 10)
        layout.addWidget(self._title)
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
        self.canvas.show_figure(figure)

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.PaletteChange and hasattr(self, "canvas"):
            self.canvas.set_look(self._system_look())
        super().changeEvent(event)

    def _system_look(self) -> Look:
        return Look(theme.is_dark(), theme.colours().card)
