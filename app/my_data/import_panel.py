"""The session's files and their roles, and what is asked or said when they cannot be read."""

from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QAbstractItemView, QHBoxLayout, QVBoxLayout, QWidget

from app.my_data.import_settings import ImportSettings
from app.my_data.session import DataSession
from engine.base.choices import NeedsChoice, Setting, window_wording
from engine.data.choices.request import ImportRequest
from engine.presentation.importing.preview import Overview
from widgets.clipboard import Copied
from widgets.importing.buttons import button
from widgets.importing.file_list import FileList, ask_for_files
from widgets.importing.role_form import RoleForm
from widgets.text import plain_label


class ImportPanel(QWidget):
    failed = Signal(str)
    files_chosen = Signal(object)

    def __init__(self, session: DataSession) -> None:
        super().__init__()
        self.session, self.settings = session, ImportSettings(self)
        self._refused: Overview | None = None
        self._shown: Overview | None = None
        self.files = FileList()
        self.files.setSelectionMode(QAbstractItemView.SelectionMode.NoSelection)
        self.contents = plain_label(role="muted")
        self.add_button = button(
            "Add files…", "Add more of your study, another study's file or summary, or a sample sheet."
        )
        self.settings_button = button("Import settings…", "See how the files were read, and correct it.")
        self.error = plain_label(role="error")
        self.review_button = button("Look at that file…", "See how the file that failed was read, and correct it.")
        self.roles = RoleForm()
        self._lay_out()

        self.add_button.clicked.connect(lambda: self.files_chosen.emit(ask_for_files(self)))
        self.settings_button.clicked.connect(lambda: self.settings.open(session.overview))
        self.review_button.clicked.connect(lambda: self.settings.open(self._refused))
        self.roles.chosen.connect(session.set_role)
        self.settings.accepted.connect(self._clear_messages)
        self.settings.accepted.connect(session.adopt)
        session.began.connect(self._clear_messages)
        session.unsettled.connect(self._ask_for_help)
        session.reading.refused.connect(lambda error: self._fail(window_wording(error)))
        session.changed.connect(self._show_session)
        self._clear_messages()
        self._show_session()

    def paste(self) -> None:
        """Open the table on the clipboard in place of the files."""
        self.session.open(partial(Copied.now().added_to, ImportRequest(())))

    def _lay_out(self) -> None:
        buttons = QHBoxLayout()
        buttons.addWidget(self.add_button)
        buttons.addWidget(self.settings_button)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        for widget in (plain_label("Data", "heading"), self.files, self.contents):
            layout.addWidget(widget)
        layout.addLayout(buttons)
        layout.addWidget(self.error)
        layout.addWidget(self.review_button)
        layout.addSpacing(4)
        layout.addWidget(self.roles)
        layout.addStretch()

    def _ask_for_help(self, overview: Overview, role: str) -> None:
        problem = overview.problem
        needs_preview = isinstance(problem, NeedsChoice) and problem.setting in (
            Setting.IGNORE,
            Setting.BATCH,
            Setting.ROW_ORDER,
            Setting.BELOW_LIMIT,
            Setting.WORD,
            Setting.CODE,
            Setting.CLASSES,
            Setting.TIMED,
            Setting.POSITIVE,
        )
        if problem and role and not needs_preview:
            self.roles.show_error(role, window_wording(problem))
        elif not problem or isinstance(problem, NeedsChoice):
            self.settings.open(overview)
        else:
            self._refused = overview if any(view.table or view.lines for view in overview.files) else None
            self.review_button.setVisible(self._refused is not None)
            self._fail(window_wording(problem))

    def _fail(self, message: str) -> None:
        self.error.setText(message)
        self.error.show()
        self.failed.emit(message)

    def _clear_messages(self) -> None:
        self._refused = None
        self.settings.close()
        self.roles.clear_error()
        self.error.hide()
        self.review_button.hide()

    def _show_session(self) -> None:
        overview, change = self.session.overview, self.session.change
        self.roles.setVisible(overview is not None)
        self.roles.setEnabled(not change or bool(change.role))
        self.settings_button.setEnabled(overview is not None and not change)
        if change:
            self._shown = None  # The boxes hold the new choice until it has been read.
        elif not overview or overview is not self._shown:
            self._shown = overview
            self.files.show_files(overview.files if overview else ())
            self.contents.setText(overview.contents if overview else "")
            if overview:
                self.roles.show_overview(overview)
