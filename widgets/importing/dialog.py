"""The import settings. The dialog only shows an `Overview` and asks for changes; its owner does the reading."""

from PySide6.QtCore import QSignalBlocker, QSize, Qt, Signal
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QDialog, QHBoxLayout, QLabel, QVBoxLayout, QWidget

from engine.base.choices import NeedsChoice, Setting, window_wording
from engine.base.errors import InputError
from engine.base.phrases import counted, quoted
from engine.data.choices import edits
from engine.data.choices.request import ImportRequest
from engine.data.choices.roles import KINDS, ROLES
from engine.presentation.importing.preview import FileView, Overview
from widgets.importing.buttons import button
from widgets.importing.choice_box import ChoiceBox
from widgets.importing.file_list import FileList, ask_for_files
from widgets.importing.preview import Preview
from widgets.importing.reading_form import EVERY_WORKSHEET, ReadingForm
from widgets.importing.role_form import RoleForm
from widgets.job_bar import JobBar
from widgets.scrolling import scrolling
from widgets.text import plain_label
from widgets.theme import primary_button


class ImportDialog(QDialog):
    paste_requested = Signal(object)
    """Carries the request that the clipboard's table is to join."""
    change_requested = Signal(object)
    """Carries the `ImportRequest` to read next."""

    def __init__(self, overview: Overview, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self.setWindowTitle("Import settings")
        self.overview = overview
        self._pending: ImportRequest | None = None
        self._focused: QWidget | None = None
        self.files = FileList()
        self.add_button = button("Add…", "Add another study's file, or a sample sheet.")
        self.paste_button = button("Paste", "Add a table that you copied from a spreadsheet.")
        self.remove_button = button("Remove", "Take the selected file out of this analysis; the file is not deleted.")
        self.reading = ReadingForm()
        self.roles = RoleForm()
        self.match_by = ChoiceBox("Match by", "How each row of a sample sheet finds its sample in the data.")
        self.preview = Preview()
        self.kind = ChoiceBox(
            "Holds", "The kind of value in the selected columns, which decides how they are used.", " "
        )
        self.kind.setMinimumContentsLength(13)
        self.use_button = button("Use as features", "Predict from the selected columns that have no other role.")
        self.leave_out_button = button("Leave out", "Do not predict from the selected columns.")
        self.problem = plain_label(role="error")
        self.headline = plain_label(role="heading")
        self.details = plain_label(role="muted")
        self.job_bar = JobBar()
        self.cancel_button = button("Cancel", "Close this window and keep everything as it was.")
        self.go_on_button = button("Go on all the same", "Analyse the data, with this caution beside the answer.")
        self.mark_buttons = {
            "gaps": button("It is a gap", "Take every such cell as missing."),
            "lows": button("It is a low value", "Take every such cell as too low to measure."),
            "reals": button("It is real", "Keep the number as it stands."),
        }
        self.import_button = primary_button("Import")
        self.import_button.setDefault(True)
        self._shape = plain_label(role="muted", wrap=False)
        self._lay_out()
        self._connect()
        self.show_overview(overview)

    def _lay_out(self) -> None:
        self._settings = QWidget()
        left = QVBoxLayout(self._settings)
        left.setContentsMargins(0, 0, 8, 0)
        left.addWidget(plain_label("Files", "heading"))
        left.addWidget(self.files)
        left.addLayout(_row(self.add_button, self.paste_button, self.remove_button))
        for title, form in (("What the columns mean", self.roles), ("How the selected file is read", self.reading)):
            left.addSpacing(8)
            left.addWidget(plain_label(title, "heading"))
            left.addWidget(form)
        self.match_by.add_to(self.roles.form)
        left.addStretch()
        boxes = self._settings.findChildren(ChoiceBox)
        label_width = max(box.label.sizeHint().width() for box in boxes)
        for box in boxes:
            box.label.setMinimumWidth(label_width)
        settings = scrolling(self._settings)
        settings.setFixedWidth(max(320, self._settings.minimumSizeHint().width() + 24))

        self._notes = scrolling(self.details)
        self._notes.setFixedHeight(5 * self.fontMetrics().lineSpacing())
        self.details.setAlignment(Qt.AlignmentFlag.AlignTop)
        right = QVBoxLayout()
        right.addWidget(self.problem)
        right.addLayout(_row(*self.mark_buttons.values(), None))
        right.addWidget(self.headline)
        right.addWidget(self.preview, 1)
        right.addLayout(_row(self._shape, None, self.kind.label, self.kind, self.use_button, self.leave_out_button))
        right.addWidget(self._notes)

        body = QHBoxLayout()
        body.addWidget(settings)
        body.addLayout(right, 1)
        layout = QVBoxLayout(self)
        layout.addLayout(body, 1)
        footer = _row(self.job_bar, None, self.go_on_button, self.cancel_button, self.import_button)
        footer.setStretch(0, 4)
        layout.addLayout(footer)
        self.resize(self.screen().availableSize().boundedTo(QSize(1100, 680)) - QSize(20, 40))

    def _connect(self) -> None:
        self.files.currentRowChanged.connect(self._show_file)
        self.add_button.clicked.connect(self._add_files)
        self.paste_button.clicked.connect(lambda: self.paste_requested.emit(self._request))
        QShortcut(QKeySequence.StandardKey.Paste, self, self.paste_button.click)
        self.remove_button.clicked.connect(lambda: self._ask(edits.replacing(self._request, self._file.input)))
        self.roles.chosen.connect(lambda role, name: self._ask(edits.with_role(self._request, role, name)))
        self.match_by.chosen.connect(lambda by_order: self._ask(edits.with_matching(self._request, by_order)))
        self.reading.chosen.connect(self._choose_option)
        self.reading.kind_chosen.connect(lambda kind: self._ask(edits.as_kind(self._request, self._file.input, kind)))
        self.preview.selectionModel().selectionChanged.connect(self._enable_column_buttons)
        self.kind.chosen.connect(self._choose_kind)
        self.use_button.clicked.connect(lambda: self._choose_features(True))
        self.go_on_button.clicked.connect(self._go_on)
        self.leave_out_button.clicked.connect(lambda: self._choose_features(False))
        for role, each in self.mark_buttons.items():
            each.clicked.connect(lambda _=False, role=role: self._mark(role))
        self.cancel_button.clicked.connect(self.reject)
        self.import_button.clicked.connect(self.accept)

    def show_overview(self, overview: Overview) -> None:
        selected = self._file.input.name if self.files.count() else ""
        same_files = len(overview.files) == self.files.count()
        row = self.files.currentRow()
        self.overview, self._pending = overview, None
        names = [view.input.name for view in overview.files]
        unread = [
            place for place, view in enumerate(overview.files) if view.lines or (view.worksheets and not view.table)
        ]
        if unread:
            row = unread[0]
        elif not (same_files and names[row] == selected):
            row = names.index(selected) if selected in names else 0
        with QSignalBlocker(self.files):
            self.files.show_files(overview.files)
        self.files.setCurrentRow(row)
        self.roles.show_overview(overview)
        self.match_by.offer({False: "Sample id", True: "Row order"}, overview.request.by_row_order)
        self.roles.form.setRowVisible(self.match_by, bool(overview.request.samples))
        self.set_busy(False)
        self._show_messages()

    def show_refusal(self, error: InputError) -> None:
        _show_text(self.problem, window_wording(error))

    def set_busy(self, busy: bool) -> None:
        self.job_bar.set_busy(busy)
        # These act on the selected file as it was last read.
        if busy:
            self._focused = self.focusWidget()
        self.reading.setEnabled(not busy)
        if not busy and self._focused:
            self._focused.setFocus()
        self.remove_button.setEnabled(not busy and len(self.overview.files) > 1)
        self.import_button.setEnabled(not busy and self.overview.studies is not None)

    def _show_messages(self) -> None:
        overview, problem = self.overview, self.overview.problem
        headline, details = overview.contents, []
        if overview.outcome_unconfirmed and overview.studies:
            headline = (
                f"Is {quoted(overview.studies.outcome_name)} what you want to predict? If not, choose another outcome."
            )
            details.append(f"{overview.contents}.")
        if overview.studies:
            target, sources = overview.studies.target, overview.studies.sources
            sizes = (
                ", ".join(f"{source.name} ({source.size:,})" if source.size else source.name for source in sources)
                or "none"
            )
            details += [
                f"Target: {target.name} ({counted(target.size, 'sample')}). Sources: {sizes}.",
                *(note.text for note in overview.studies.notes),
            ]
        _show_text(self.problem, window_wording(problem) if problem else "")
        _show_text(self.headline, headline)
        self.details.setText("\n".join(details))
        self._notes.setVisible(bool(details))
        setting = problem.setting if isinstance(problem, NeedsChoice) else None
        self.go_on_button.setVisible(setting is Setting.BATCH)
        offered = {Setting.WORD: ("gaps", "lows"), Setting.CODE: ("gaps", "reals"), None: ()}.get(setting, ())
        for role, each in self.mark_buttons.items():
            each.setVisible(role in offered)
        if isinstance(problem, NeedsChoice) and setting is Setting.BATCH:
            self.files.setCurrentRow([view.input.name for view in overview.files].index(problem.file))
            self.preview.select(problem.suggestion)
        if control := self._control_for(Setting.OUTCOME if overview.outcome_unconfirmed and not problem else setting):
            control.setFocus()

    def _control_for(self, setting: Setting | None) -> QWidget | None:
        controls: dict[Setting | None, QWidget] = {
            Setting.ENCODING: self.reading.boxes["encoding"],
            Setting.SEPARATOR: self.reading.boxes["separator"],
            Setting.DECIMAL: self.reading.boxes["decimal"],
            Setting.HEADER: self.reading.boxes["header_row"],
            Setting.HIDDEN: self.reading.boxes["use_hidden"],
            Setting.SHEET: self.reading.boxes["sheet"],
            **{ROLES[key].setting: box for key, box in self.roles.boxes.items()},
            Setting.CLASSES: self.roles.boxes["positive"],
            Setting.TIMED: self.roles.boxes["status"],
            Setting.VALUES: self.reading.boxes["values"],
            Setting.ROW_ORDER: self.match_by,
            Setting.IGNORE: self.leave_out_button,
            Setting.WORD: self.mark_buttons["gaps"],
            Setting.CODE: self.mark_buttons["gaps"],
            Setting.BATCH: self.go_on_button,
        }
        return controls.get(setting)

    @property
    def _request(self) -> ImportRequest:
        """Includes the changes that are still being read."""
        return self._pending or self.overview.asked

    @property
    def _file(self) -> FileView:
        return self.overview.files[self.files.currentRow()]

    def _show_file(self, row: int) -> None:
        if row < 0:
            return
        view = self.overview.files[row]
        self.reading.show_file(view, len(self.overview.files) > 1)
        self.preview.show_file(view)
        shape = f"{counted(view.table.size, 'row')}, {counted(len(view.columns), 'column')}" if view.table else ""
        self._shape.setText("A summary has no rows to show." if view.kind == "summaries" else shape)
        self._enable_column_buttons()

    def _enable_column_buttons(self) -> None:
        kinds = {column.kind for column in self.preview.selected_columns()}
        for each in (self.kind.label, self.kind, self.use_button, self.leave_out_button):
            each.setEnabled(bool(kinds))
        current = next((name for name, kind in KINDS.items() if kinds == {kind}), None)
        self.kind.offer({name: kind.value for name, kind in KINDS.items()}, current)

    def _ask(self, request: ImportRequest) -> None:
        self._pending = request
        self.change_requested.emit(request)

    def _add_files(self) -> None:
        if paths := ask_for_files(self):
            self._ask(edits.with_paths(self._request, paths))

    def _choose_option(self, option: str, value: object) -> None:
        if option == "sheet" and value == EVERY_WORKSHEET:
            self._ask(edits.with_every_worksheet(self._request, self._file.input, self._file.worksheets))
        else:
            self._ask(edits.with_option(self._request, self._file.input, option, value))

    def _mark(self, role: str) -> None:
        if isinstance(problem := self.overview.problem, NeedsChoice):
            self._ask(edits.with_role(self._request, role, problem.suggestion))

    def _go_on(self) -> None:
        if isinstance(problem := self.overview.problem, NeedsChoice):
            self._ask(edits.with_features(self._request, [problem.suggestion], False))

    def _choose_features(self, used: bool) -> None:
        names = self._file.changeable(self.preview.selected_columns(), to_features=used)
        self._ask(edits.with_features(self._request, names, used))

    def _choose_kind(self, kind: str) -> None:
        names = self._file.changeable(self.preview.selected_columns(), to_features=False)
        self._ask(edits.with_kind(self._request, names, kind))


def _show_text(label: QLabel, text: str) -> None:
    label.setText(text)
    label.setVisible(bool(text))


def _row(*widgets: QWidget | None) -> QHBoxLayout:
    """None stands for stretch."""
    row = QHBoxLayout()
    for widget in widgets:
        if widget:
            row.addWidget(widget)
        else:
            row.addStretch(1)
    return row
