"""What stands in the answer's place: the progress and a first look, a question, or why there is no answer."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QHBoxLayout, QPushButton, QVBoxLayout, QWidget

from engine.advice.results.analysis import FirstLook
from engine.presentation.answer.sections import first_look
from engine.presentation.text.terms import TERMS
from widgets import theme
from widgets.advice.section_view import SectionView
from widgets.job_bar import JobBar
from widgets.number_box import NumberBox
from widgets.text import plain_label, plain_tip

_USUAL_SHIFT = 0.25


class ShiftForm(QWidget):
    chosen = Signal(float)

    def __init__(self) -> None:
        super().__init__()
        self.box, self.button = NumberBox(0, 2), theme.primary_button("Plan the study")
        self.box.show_value(_USUAL_SHIFT)
        self.box.setFixedWidth(self.fontMetrics().horizontalAdvance("0.000000"))
        self.box.setAccessibleName("The SSR to assume")
        self.box.setToolTip(plain_tip(TERMS["SSR"]))
        row = QHBoxLayout(self)
        row.addStretch()
        for widget in (plain_label("Assume an SSR of", wrap=False, tip=TERMS["SSR"]), self.box, self.button):
            row.addWidget(widget)
        row.addStretch()
        self.box.returnPressed.connect(self.button.click)
        self.button.clicked.connect(self._choose)

    def _choose(self) -> None:
        if self.box.confirm():
            self.chosen.emit(self.box.value)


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
        self.retry_button, self.undo_button = QPushButton("Analyse"), QPushButton("Undo my choice")
        self.message.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.message.setContentsMargins(80, 0, 80, 0)
        self.job_bar.setContentsMargins(14, 10, 14, 0)
        self.first_look.hide()
        column = QVBoxLayout(self)
        column.addStretch(1)
        for widget in (self.job_bar, self.message, self.shift_form):
            column.addWidget(widget)
        for button in (self.retry_button, self.undo_button):
            column.addWidget(button, alignment=Qt.AlignmentFlag.AlignCenter)
        column.addWidget(self.first_look, 1000)
        column.addStretch(2)

    def show_look(self, look: FirstLook | None) -> None:
        if look and look is not self._look:
            self.first_look.show_section(first_look(look))
        self._look = look
        self.first_look.setVisible(look is not None)
