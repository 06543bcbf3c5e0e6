"""The Data page: the user's table with each column's role, and beside it the decisions, the roles and the files."""

from enum import IntEnum
from functools import partial

from PySide6.QtCore import QPoint, QSignalBlocker, Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QComboBox, QHBoxLayout, QTabWidget, QVBoxLayout, QWidget

from app.my_data.progress import follow_work
from app.my_data.session import DataSession
from engine.base.phrases import counted
from engine.data.choices import edits
from engine.presentation.answer.sections import data_section
from engine.presentation.importing.column_picks import column_picks
from engine.presentation.importing.decision_list import DecisionList, decision_list, sample_marks, sample_pick
from engine.presentation.importing.fields import reading_fields, role_fields
from engine.presentation.importing.preview import FileView, Overview
from engine.presentation.text.picks import RequestEdit
from widgets.advice.section_view import SectionView
from widgets.buttons import button, row
from widgets.clipboard import Copied
from widgets.importing.choice_box import FieldForm
from widgets.importing.decision_view import DecisionView
from widgets.importing.question_card import QuestionCard
from widgets.importing.table_view import DataTable
from widgets.job_bar import JobBar
from widgets.pick_menu import pop_up
from widgets.scrolling import scrolling
from widgets.text import plain_label, plain_tip

_SIDE_WIDTH = 54
"""In characters of average width."""
_TABLE, _PLOTS = range(2)
_KEY = "Amber cells were changed or filled in, and struck rows were not used. Point at one to see why."
_KEY_WITH_MERGED = (
    "Amber cells were changed, rows in italics merged, and struck rows not used. Point at one to see why."
)


class _Side(IntEnum):
    DECISIONS = 0
    ROLES = 1
    FILE = 2


class DataPage(QWidget):
    """It is brought up to date only while it is on show."""

    def __init__(self, session: DataSession) -> None:
        super().__init__()
        self._session = session
        self._overview: Overview | None = None
        self._shown: tuple[object, ...] = ()
        self._drawn: tuple[object, ...] = ()
        self.question, self.job_bar = QuestionCard(banner=True), JobBar()
        self.files, self.contents, self.key = QComboBox(), plain_label(wrap=False), plain_label(role="muted")
        self.files.setAccessibleName("File")
        self.files.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.files.setMaximumWidth(320)
        self.table, self.plots = DataTable(), SectionView()
        self.decisions, self.roles, self.reading = DecisionView(), FieldForm(), FieldForm()
        self.paste_button = button("Paste another", "Add a table that you copied from a spreadsheet.")
        self.remove_button = button("Remove this file", "Take it out of this analysis. The file is not deleted.")
        self.views, self.side = QTabWidget(), QTabWidget()
        self._lay_out()
        self._connect()

    def show_decisions(self) -> None:
        self.side.setCurrentIndex(_Side.DECISIONS)

    def show_roles(self) -> None:
        self.side.setCurrentIndex(_Side.ROLES)

    def showEvent(self, event: QShowEvent) -> None:
        self._show_session()

    def _lay_out(self) -> None:
        top = row(self.files, self.contents, None, self.job_bar)
        top.setStretchFactor(self.job_bar, 1)
        top.addStrut(self.job_bar.sizeHint().height() + 2)
        self.views.addTab(_padded(self.table, self.key), "Table")
        self.views.addTab(plots := scrolling(self.plots), "Plots")
        plots.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAsNeeded)
        self.views.tabBar().setAccessibleName("Views of the data")
        buttons = QWidget()
        buttons.setLayout(buttons_row := row(self.paste_button, self.remove_button, None))
        buttons_row.setContentsMargins(0, 8, 0, 0)
        self.side.addTab(scrolling(self.decisions), "Decisions")
        self.side.addTab(scrolling(_padded(self.roles, None)), "Roles")
        self.side.addTab(scrolling(_padded(self.reading, buttons, None)), "File")
        self.side.tabBar().setAccessibleName("About the data")
        self.side.setFixedWidth(_SIDE_WIDTH * self.fontMetrics().averageCharWidth() + 24)
        body = QHBoxLayout()
        body.setSpacing(10)
        body.addWidget(self.views, 1)
        body.addWidget(self.side)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(14, 8, 14, 0)
        layout.addWidget(self.question)
        layout.addLayout(top)
        layout.addLayout(body, 1)

    def _connect(self) -> None:
        session = self._session
        for part in (self.question, self.decisions, self.roles, self.reading):
            part.picked.connect(session.apply)
        for signal, slot in (
            (session.changed, self._show_session),
            (self.views.currentChanged, self._show_session),
            (self.question.withdrawn, session.undo),
            (self.files.currentIndexChanged, self._show_file),
            (self.table.menu_requested, self._offer_menu),
            (self.decisions.column_requested, self._go_to),
            (self.paste_button.clicked, self._paste),
            (self.remove_button.clicked, self._remove),
        ):
            signal.connect(slot)
        follow_work(self.job_bar, session)

    @property
    def _file(self) -> FileView | None:
        return self._overview.files[self.files.currentIndex()] if self._overview and self._overview.files else None

    def _show_session(self) -> None:
        session, draft = self._session, self._session.reader.draft
        overview = draft.overview if draft else session.overview
        if self._overview and self._overview is not overview and not self.isVisible():
            self._let_go()
        if not self.isVisible():
            return
        self.job_bar.setVisible(session.busy)
        self.question.setVisible(draft is not None)
        self.question.setEnabled(not session.change)
        # These act on a file as it was last read.
        current = overview is not None and not session.change
        self.remove_button.setEnabled(current and self.files.count() > 1)
        self.reading.setEnabled(current)
        if not overview or session.change:
            self._shown = ()  # The boxes hold the new choice until it has been read.
            return
        analysis = None if draft else session.analysis
        if (shown := (overview, analysis, session.choices.options)) != self._shown:
            self._shown = shown
            self._show_overview(overview)
        if draft and draft.question is not self.question.question:
            self.question.show_question(draft.question)
            self.files.setCurrentIndex(draft.question.file)
            self.views.setCurrentIndex(_TABLE)
            self.table.go_to(draft.question.column)
            if draft.question.is_problem:
                self.side.setCurrentIndex(_Side.ROLES if self._file and self._file.table else _Side.FILE)
        self._show_plots()

    def _let_go(self) -> None:
        """Empties the page, so that it neither shows nor keeps in memory a table that has been replaced."""
        self._overview, self._shown = None, ()
        self.show_decisions()
        self.table.show_file(None, {})
        self.decisions.show_decisions(DecisionList(), (), settled=False)
        self.roles.show_fields(())
        self.reading.show_fields(())

    def _show_overview(self, overview: Overview) -> None:
        session, selected = self._session, self.files.currentText()
        self._overview = overview
        with QSignalBlocker(self.files):
            self.files.clear()
            for place, view in enumerate(overview.files):
                self.files.addItem(view.name)
                self.files.setItemData(place, plain_tip(str(view.input.path or "")), Qt.ItemDataRole.ToolTipRole)
            self.files.setCurrentIndex(max(self.files.findText(selected), 0))
        self.remove_button.setEnabled(len(overview.files) > 1)
        self.contents.setText(overview.contents)
        self.roles.show_fields(role_fields(overview))
        analysis = None if session.reader.draft else session.analysis
        decisions = decision_list(analysis, overview.studies.notes if overview.studies else (), session.choices.options)
        columns = {column.name for view in overview.files for column in view.columns}
        self.decisions.show_decisions(decisions, columns, settled=analysis is not None)
        self.side.setTabText(
            _Side.DECISIONS, f"Decisions ({len(decisions.to_check)})" if decisions.to_check else "Decisions"
        )
        self._show_file()

    def _show_file(self) -> None:
        if not (view := self._file):
            return
        session = self._session
        marks = sample_marks(session.analysis, session.choices.options)
        self.table.show_file(view, marks)
        self.reading.show_fields(reading_fields(view, self.files.count() > 1))
        if view.table:
            shape = f"{counted(view.table.size, 'row')}, {counted(len(view.columns), 'column')}."
            key = _KEY_WITH_MERGED if any(mark.merged for mark in marks.values()) else _KEY
            self.key.setText(f"{shape} {key}" if view.marks else shape)
        else:
            self.key.setText("A summary has no rows to show." if view.kind == "summaries" else "")

    def _show_plots(self) -> None:
        analysis, plan = self._session.analysis, self._session.plan
        if self._session.reader.draft or not (analysis or self._session.busy):
            self.views.setTabEnabled(_PLOTS, False)
        elif analysis and plan:
            self.views.setTabEnabled(_PLOTS, True)
            if self.views.currentIndex() == _PLOTS and (analysis, plan.chosen) != self._drawn:
                self._drawn = (analysis, plan.chosen)
                self.plots.show_section(data_section(analysis, plan))
        else:
            self.views.setTabEnabled(_PLOTS, self.views.currentIndex() == _PLOTS)

    def _offer_menu(self, place: QPoint, table_row: int) -> None:
        if not (self._overview and (view := self._file)):
            return
        picks = column_picks(self._overview, view, self.table.selected_columns())
        if table_row >= 0 and view.marks and self._session.analysis and (sample := view.marks.sample(table_row)):
            picks.append(sample_pick(sample, self._session.choices.options))
        if picks:
            pop_up(self.table, place, picks, self._session.apply)

    def _go_to(self, name: str) -> None:
        views = self._overview.files if self._overview else ()
        places = [place for place, view in enumerate(views) if any(column.name == name for column in view.columns)]
        if places and self.files.currentIndex() not in places:
            self.files.setCurrentIndex(places[0])
        self.views.setCurrentIndex(_TABLE)
        self.table.go_to(name)

    def _paste(self) -> None:
        self._session.apply(RequestEdit("pasting the table", Copied.now().added_to))

    def _remove(self) -> None:
        if view := self._file:
            self._session.apply(RequestEdit("removing the file", partial(edits.replacing, old=view.input)))


def _padded(*widgets: QWidget | None) -> QWidget:
    """Returns a column of the widgets. None stands for the space that is left over."""
    holder = QWidget()
    column = QVBoxLayout(holder)
    column.setContentsMargins(12, 12, 12, 8)
    for widget in widgets:
        if widget:
            column.addWidget(widget)
        else:
            column.addStretch(1)
    return holder
