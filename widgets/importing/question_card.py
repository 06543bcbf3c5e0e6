"""A question about the data, with the controls that answer it."""

from itertools import pairwise

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QBoxLayout, QGridLayout, QPushButton, QVBoxLayout

from engine.presentation.importing.questions import Question
from widgets import theme
from widgets.asking.completing import complete
from widgets.buttons import button, clear
from widgets.importing.choice_box import FieldForm
from widgets.text import plain_label

_FORM_WIDTH, _BUTTONS_IN_A_ROW = 340, 3
_WIDEST_BUTTON, _WIDEST_IN_A_ROW = 420, 220


class QuestionCard(theme.Card):
    """It stands either by itself, or as a `banner` above the table."""

    picked = Signal(object)
    withdrawn = Signal()
    list_requested = Signal()
    addition_requested = Signal()

    def __init__(self, *, banner: bool) -> None:
        super().__init__()
        self.question: Question | None = None
        self.buttons: list[QPushButton] = []
        self._banner = banner
        self.title, self.detail = plain_label(role="heading" if banner else "title"), plain_label()
        self.detail.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.form = FieldForm()
        self.back_button = button("Cancel", "Leave everything as it was before this change.", "quiet")
        direction = QBoxLayout.Direction.LeftToRight if banner else QBoxLayout.Direction.TopToBottom
        self._picks, controls = QGridLayout(), QBoxLayout(direction)
        controls.addLayout(self._picks)
        controls.addWidget(self.form)
        controls.addStretch()
        controls.addWidget(self.back_button, alignment=Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignBottom)
        column = QVBoxLayout(self)
        column.addWidget(self.title)
        column.addWidget(self.detail)
        column.addSpacing(0 if banner else 8)
        column.addLayout(controls)
        if banner:
            self.form.setFixedWidth(_FORM_WIDTH)
            column.setContentsMargins(14, 10, 14, 10)
        else:
            column.setContentsMargins(28, 24, 28, 16)
        self.form.picked.connect(self.picked)
        self.back_button.clicked.connect(self.withdrawn)

    def show_question(self, question: Question) -> None:
        if question is self.question:
            return
        self.question = question
        self.setProperty("role", "problem" if question.is_problem else "question")
        self.style().polish(self)
        self.setAccessibleName(question.title)
        self.setAccessibleDescription(question.detail)
        self.title.setText(question.title)
        self.detail.setText(question.detail)
        clear(self._picks)
        columns, widest = (_BUTTONS_IN_A_ROW, _WIDEST_IN_A_ROW) if self._banner else (1, _WIDEST_BUTTON)
        self.buttons = self._list_buttons() if question.offers_list else []
        for pick in question.picks:
            text = self.fontMetrics().elidedText(pick.text, Qt.TextElideMode.ElideMiddle, widest)
            is_proposed = question.proposes and pick is question.picks[0]
            made = button(text, pick.text if text != pick.text else "", "primary" if is_proposed else "")
            made.clicked.connect(lambda _=False, change=pick.change: complete(change, self, self.picked.emit))
            self.buttons.append(made)
        for place, made in enumerate(self.buttons):
            self._picks.addWidget(made, *divmod(place, columns))
        self.form.show_fields(())
        self.form.show_fields(question.fields)
        self.form.setVisible(bool(question.fields))
        order = [self, *self.buttons, *self.form.boxes.values(), self.back_button]
        for before, after in pairwise(order):
            self.setTabOrder(before, after)
        self.setFocus()  # No answer is singled out, and Tab leads to the first.

    def _list_buttons(self) -> list[QPushButton]:
        choose, add = button("Choose samples to measure…", role="primary"), button("Add the filled list…")
        choose.clicked.connect(self.list_requested)
        add.clicked.connect(self.addition_requested)
        return [choose, add]
