"""The files and their roles, on the "My data" page. All of its reading is done in the background."""

from collections.abc import Iterable
from functools import partial
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QAbstractItemView, QHBoxLayout, QVBoxLayout, QWidget

from app.background.jobs import JobRunner
from app.my_data.import_session import DialogSession
from engine.base.choices import NeedsChoice, Setting, window_wording
from engine.base.errors import InputError
from engine.data.columns import edits
from engine.data.columns.request import ImportRequest
from engine.data.importing.preview import Overview, look_over
from engine.data.importing.table_cache import TableCache
from widgets.importing.buttons import button
from widgets.importing.dialog import NOTHING_TO_PASTE, ImportDialog
from widgets.importing.file_list import FileList, ask_for_files
from widgets.importing.role_form import RoleForm
from widgets.text import plain_label


class ImportPanel(QWidget):
    """Shows the request behind the last `studies_ready`, and goes back to it when a change fails or is cancelled."""

    studies_ready = Signal(object)
    restored = Signal(object)
    """In place of `studies_ready`, for the studies that `restore` has read."""
    failed = Signal(str)

    def __init__(self, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self.runner = JobRunner(self)
        self._session = DialogSession(self)
        self._current: Overview | None = None
        self._refused: Overview | None = None
        self._pending: ImportRequest | None = None
        self._changed_role: str | None = None
        self.restoring = False
        """Whether the newest reading was begun by `restore`."""

        self.files = FileList()
        self.files.setSelectionMode(QAbstractItemView.SelectionMode.NoSelection)
        self.summary = plain_label(role="muted")
        self.add_button = button("Add files…", "Add another study's file or summary, or a sample sheet.")
        self.settings_button = button("Import settings…", "See how the files were read, and correct it.")
        self.error = plain_label(role="error")
        self.review_button = button("Look at that file…", "See how the file that failed was read, and correct it.")
        self.roles = RoleForm()
        self._lay_out()

        self.add_button.clicked.connect(self._add_chosen_files)
        self.settings_button.clicked.connect(lambda: self._open_dialog(self._current))
        self.review_button.clicked.connect(lambda: self._open_dialog(self._refused))
        self.roles.chosen.connect(self._change_role)
        self.runner.succeeded.connect(self._finish)
        self.runner.busy_changed.connect(self._follow_runner)
        self._session.accepted.connect(self._adopt)
        self._clear_errors()
        self._show_current()

    @property
    def request(self) -> ImportRequest | None:
        return self._current.request if self._current else None

    @property
    def dialog(self) -> ImportDialog | None:
        return self._session.dialog

    def open(self, paths: Iterable[Path | str]) -> None:
        self.open_request(ImportRequest.of(*paths))

    def open_request(self, request: ImportRequest) -> None:
        self._start(request, None)

    def restore(self, request: ImportRequest | None) -> None:
        """Forget the open files, and read those of a project, if it has any."""
        self.runner.cancel()
        self._session.close()
        self._current = None
        self._clear_errors()
        self._show_current()
        if request:
            self._start(request, None, restoring=True)

    def add(self, paths: Iterable[Path | str]) -> None:
        cache = self._current.cache if self._current else None
        request = self.request or (self.restoring and self._pending) or ImportRequest(())
        self._start(edits.with_paths(request, paths), cache)

    def paste(self) -> None:
        """Open the table on the clipboard in place of the files."""
        if (text := QGuiApplication.clipboard().text()).strip():
            self.open_request(edits.with_pasted(ImportRequest(()), text))
        else:
            self._fail(NOTHING_TO_PASTE)

    def shut_down(self) -> None:
        self._session.shut_down()
        self.runner.shut_down()

    def _lay_out(self) -> None:
        buttons = QHBoxLayout()
        buttons.addWidget(self.add_button)
        buttons.addWidget(self.settings_button)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        for widget in (plain_label("Data", "heading"), self.files, self.summary):
            layout.addWidget(widget)
        layout.addLayout(buttons)
        layout.addWidget(self.error)
        layout.addWidget(self.review_button)
        layout.addSpacing(4)
        layout.addWidget(self.roles)
        layout.addStretch()

    def _add_chosen_files(self) -> None:
        if paths := ask_for_files(self):
            self.add(paths)

    def _change_role(self, role: str, name: str) -> None:
        if self._current:
            request = edits.with_role(self._pending or self._current.request, role, name)
            self._start(request, self._current.cache, role)

    def _start(
        self, request: ImportRequest, cache: TableCache | None, role: str | None = None, *, restoring: bool = False
    ) -> None:
        """With a cache, this is a change to the open data, whose names may no longer all apply."""
        self._session.close()
        self._clear_errors()
        self._pending, self._changed_role, self.restoring = request, role, restoring
        self.roles.setEnabled(role is not None)
        self.runner.start(partial(look_over, request, cache, cache is not None))

    def _follow_runner(self, busy: bool) -> None:
        if not busy:
            self._pending = None
            self._show_current()

    def _finish(self, overview: Overview) -> None:
        problem = overview.problem
        if not problem and self.restoring:
            self._current = overview
            self._show_current()
            self.restored.emit(overview.studies)
        elif not problem and not overview.outcome_unconfirmed:
            self._adopt(overview)
        elif problem and self._changed_role and not _needs_the_preview(problem):
            self.roles.show_error(self._changed_role, window_wording(problem))
            self.failed.emit(window_wording(problem))
        elif not problem or isinstance(problem, NeedsChoice):
            self._open_dialog(overview)
        else:
            self._refused = overview if any(view.table or view.lines for view in overview.files) else None
            self.review_button.setVisible(self._refused is not None)
            self._fail(window_wording(problem))

    def _adopt(self, overview: Overview) -> None:
        self._clear_errors()
        if overview is not self._current:
            self._current = overview
            self._show_current()
            self.studies_ready.emit(overview.studies)

    def _fail(self, message: str) -> None:
        self.error.setText(message)
        self.error.show()
        self.failed.emit(message)

    def _open_dialog(self, overview: Overview | None) -> None:
        if overview:
            self.runner.cancel()
            self._session.open(overview)

    def _clear_errors(self) -> None:
        self._refused = None
        self.roles.clear_error()
        self.error.hide()
        self.review_button.hide()

    def _show_current(self) -> None:
        for control in (self.roles, self.settings_button):
            control.setEnabled(self._current is not None)
        self.roles.setVisible(self._current is not None)
        self.files.show_files(self._current.files if self._current else ())
        self.summary.setText(self._current.contents if self._current else "")
        if self._current:
            self.roles.show_overview(self._current)


def _needs_the_preview(problem: InputError) -> bool:
    return isinstance(problem, NeedsChoice) and problem.setting in (Setting.IGNORE, Setting.ROW_ORDER)
