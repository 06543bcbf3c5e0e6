"""What stands in the answer's place: the progress and a first look, a question, or why there is no answer."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QComboBox, QHBoxLayout, QPushButton, QVBoxLayout, QWidget

from engine.advice.results.analysis import FirstLook
from engine.presentation.answer.sections import first_look
from engine.presentation.text.advice.choices import ASSUMED_SHIFTS
from widgets import theme
from widgets.advice.section_view import SectionView
from widgets.job_bar import JobBar
from widgets.text import plain_label

_USUAL_SHIFT = 0.25


class ShiftForm(QWidget):
    chosen = Signal(float)

    def __init__(self) -> None:
        super().__init__()
        self.box, self.button = QComboBox(), theme.primary_button("Plan the study")
        for ssr, words in ASSUMED_SHIFTS.items():
            self.box.addItem(words, ssr)
        self.box.setCurrentIndex(self.box.findData(_USUAL_SHIFT))
        self.box.setAccessibleName("How like the source your study will be")
        row = QHBoxLayout(self)
        row.addStretch()
        row.addWidget(self.box)
        row.addWidget(self.button)
        row.addStretch()
        self.button.clicked.connect(lambda: self.chosen.emit(self.box.currentData()))


class Waiting(theme.Card):
    def __init__(self) -> None:
        super().__init__()
        self._look: FirstLook | None = None
        self.job_bar, self.message, self.shift_form, self.first_look = (
            JobBar(),
            plain_label(),
            ShiftForm(),
            SectionView(),
        )
        self.retry_button, self.undo_button = QPushButton("Analyse"), QPushButton("Undo my last change")
        self.defaults_button = QPushButton("Use the default options")
        self.message.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.message.setContentsMargins(80, 0, 80, 0)
        self.job_bar.setContentsMargins(14, 10, 14, 0)
        self.first_look.hide()
        column = QVBoxLayout(self)
        column.addStretch(1)
        for widget in (self.job_bar, self.message, self.shift_form):
            column.addWidget(widget)
        for button in (self.retry_button, self.undo_button, self.defaults_button):
            column.addWidget(button, alignment=Qt.AlignmentFlag.AlignCenter)
        column.addWidget(self.first_look, 1000)
        column.addStretch(2)

    def show_look(self, look: FirstLook | None) -> None:
        if look and look is not self._look:
            self.first_look.show_section(first_look(look))
        self._look = look
        self.first_look.setVisible(look is not None)
