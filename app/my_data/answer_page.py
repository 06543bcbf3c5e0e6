"""The Answer page: what was asked, and under it the answer or whatever stands in its place."""

from dataclasses import replace

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtWidgets import QStackedWidget, QVBoxLayout, QWidget

from app.my_data.history import are_other_data
from app.my_data.progress import follow_work
from app.my_data.session import DataSession
from engine.advice.results.analysis import Analysis
from engine.advice.results.options import NeedsShift, Options
from engine.base.choices import window_wording
from engine.base.errors import InputError
from engine.data.choices.request import ImportRequest
from engine.presentation.answer.sections import PLAN
from engine.presentation.importing.preview import Overview
from widgets.advice.asked_bar import AskedBar
from widgets.advice.model_card import ModelCard
from widgets.advice.results import Results
from widgets.advice.veil import Veil
from widgets.advice.waiting import Waiting
from widgets.advice.welcome import Welcome
from widgets.buttons import row
from widgets.importing.question_card import QuestionCard
from widgets.plots.view import FigureView
from widgets.scrolling import scrolling

_STOPPED = "The analysis was stopped."
_NARROWEST, _QUESTION_WIDTH = 660, 520
_BRIEF_MILLISECONDS = 700
"""Work that ends this soon shows no first look, which would only flicker."""


class AnswerPage(QWidget):
    answered = Signal()
    """Another analysis has come on show."""
    view_made = Signal(FigureView)

    def __init__(self, session: DataSession) -> None:
        super().__init__()
        self._session = session
        self._shown: Analysis | None = None
        """The last answer for the files that are open."""
        self._request: ImportRequest | None = None
        self._overview: Overview | None = None
        self._brief = QTimer(self, singleShot=True, interval=_BRIEF_MILLISECONDS)
        self._was_working = False
        self.asked, self.question = AskedBar(), QuestionCard(banner=False)
        self.welcome, self.waiting, self.results = Welcome(), Waiting(), Results()
        self.veil, self._asking, self._main = Veil(self.results), _centred(self.question), QStackedWidget()
        self.model_card = ModelCard()
        self._answer, self._model = scrolling(self.results), scrolling(self.model_card)
        for widget in (self.welcome, self._asking, self.waiting, self._answer, self._model):
            self._main.addWidget(widget)
        self._main.setMinimumWidth(_NARROWEST)  # Or an answer with wide tables could push the window off the screen.
        # The keyboard starts from the page, and Tab leads into it.
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(14, 8, 14, 0)
        layout.setSpacing(8)
        layout.addWidget(self.asked)
        layout.addWidget(self._main, 1)
        self._connect()
        self._show_session()

    def _connect(self) -> None:
        session, waiting = self._session, self.waiting
        for signal, slot in (
            (session.changed, self._show_session),
            (self._brief.timeout, self._show_session),
            (self.asked.picked, session.apply),
            (self.question.picked, session.apply),
            (self.question.withdrawn, session.undo),
            (self.results.picked, session.apply),
            (self.results.answers.selected, session.select),
            (self.results.aim_changed, session.set_aim),
            (waiting.retry_button.clicked, session.resume),
            (waiting.undo_button.clicked, session.undo),
            (waiting.defaults_button.clicked, lambda: session.apply(self._defaults)),
            (waiting.shift_form.chosen, lambda ssr: session.apply(replace(session.choices.options, assumed_ssr=ssr))),
        ):
            signal.connect(slot)
        for bar in (waiting.job_bar, self.asked.job_bar):
            follow_work(bar, session)
        for section in (*self.results.sections.values(), waiting.first_look):
            section.view_made.connect(self.view_made)

    @property
    def _defaults(self) -> Options:
        """Gives the default options, with the earlier forecasts, which are a record and no choice."""
        return Options(earlier=self._session.choices.options.earlier)

    def _show_session(self) -> None:
        session = self._session
        shown, analysis, draft, change = session.shown, session.analysis, session.reader.draft, session.change
        if are_other_data(self._request, session.request):
            self._shown = None
            self.results.show_tab(PLAN)
        self._request = session.request
        working = session.busy and not analysis
        if working and not self._was_working:
            self._brief.start()
        self._was_working = working
        opening = bool(change and change.opens)
        dimmed = working and self._shown is not None and not opening
        if draft and not change:
            self._show(self._asking)
            self.question.show_question(draft.question)
        elif shown:
            self._show(self._answer)
            self.results.show_answer(shown)
        elif session.exported and not change:
            self.model_card.show_model(session.exported)
            self._show(self._model)
        elif dimmed:
            self._show(self._answer)
        else:
            self._show(self.waiting if session.request or session.busy else self.welcome)
        self.veil.set_drawn(dimmed)
        self._show_waiting()
        self._show_asked(bool(session.request) and not (draft or opening), dimmed)
        if analysis and analysis is not self._shown and not draft:
            self._shown = analysis
            self.answered.emit()

    def _show(self, part: QWidget) -> None:
        if part is not self._main.currentWidget() and self.isVisible():
            self.setFocus()
        self._main.setCurrentWidget(part)

    def _show_asked(self, visible: bool, dimmed: bool) -> None:
        session, asked = self._session, self.asked
        asked.setVisible(visible)
        asked.job_bar.setVisible(dimmed)
        if session.change:
            self._overview = None  # The boxes hold the new choice until it has been read.
        elif session.overview and session.overview is not self._overview:
            self._overview = session.overview
            asked.show_overview(session.overview)
        elif session.request and not session.overview:
            self._overview = None
            asked.show_names(session.request.outcome or "", session.request.target or "")
        asked.show_analysis(session.analysis)

    def _show_waiting(self) -> None:
        session, waiting = self._session, self.waiting
        refusal = session.result if isinstance(session.result, InputError) and not session.busy else None
        asks = isinstance(refusal, NeedsShift)
        waiting.job_bar.setVisible(session.busy)
        waiting.message.setText(window_wording(refusal) if refusal else _STOPPED)
        waiting.message.setVisible(not session.busy)
        waiting.retry_button.setVisible(not (session.busy or refusal))
        waiting.shift_form.setVisible(asks)
        waiting.undo_button.setVisible(not (session.busy or asks) and bool(session.to_undo))
        waiting.defaults_button.setVisible(bool(refusal) and not asks and session.choices.options != self._defaults)
        on_show = self._main.currentWidget() is waiting and not self._brief.isActive()
        waiting.show_look(session.first_look if on_show else None)


def _centred(card: QWidget) -> QWidget:
    card.setFixedWidth(_QUESTION_WIDTH)
    holder = QWidget()
    column = QVBoxLayout(holder)
    column.addStretch(2)
    column.addLayout(row(None, card, None))
    column.addStretch(3)
    return scrolling(holder)
