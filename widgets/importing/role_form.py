"""The four choices that give a table its meaning."""

from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFormLayout, QWidget

from engine.data.columns.request import NO_COLUMN
from engine.data.importing.preview import Overview
from widgets.importing.choice_box import ChoiceBox
from widgets.text import plain_label

_ROLES = {
    "outcome": ("Outcome", "The column of numbers that you want to predict from the features."),
    "study": ("Study column", "The column that says which study, site, instrument or batch each sample comes from."),
    "target": ("Target", "Your own study: the one that predictions are for, while the others are its sources."),
    "id": ("Sample id", "The column that names each sample; rows with the same id are treated as one sample."),
}


class RoleForm(QWidget):
    chosen = Signal(str, str)
    """The request's field, and the name picked for it."""

    def __init__(self) -> None:
        super().__init__()
        self.boxes = {role: ChoiceBox(*words, placeholder=" ") for role, words in _ROLES.items()}
        self.error = plain_label(role="error")
        self.form = QFormLayout(self)
        self.form.setContentsMargins(0, 0, 0, 0)
        for role, box in self.boxes.items():
            box.add_to(self.form)
            box.chosen.connect(partial(self.chosen.emit, role))
        self.form.addRow(self.error)
        self.clear_error()

    def show_overview(self, overview: Overview) -> None:
        request = overview.request
        columns = {name: name for name in overview.column_choices}
        outcomes = {name: name for name in (*overview.outcome_choices, request.outcome) if name}
        no_column = "(each file is a study)" if len(request.files) > 1 else "(none: all one study)"
        self.boxes["outcome"].offer(outcomes, request.outcome)
        self.boxes["study"].offer({NO_COLUMN: no_column} | columns, request.study)
        self.boxes["target"].offer(
            {name: f"{name} ({size:,})" for name, size in overview.study_sizes.items()}, request.target
        )
        self.boxes["id"].offer(
            {NO_COLUMN: "(none)"} | columns | ({request.id: request.id} if request.id else {}), request.id
        )
        for role, box in self.boxes.items():
            box.setEnabled(bool(overview.study_sizes if role == "target" else columns))

    def show_error(self, role: str, text: str) -> None:
        """Show the text under that role's box."""
        self.form.takeRow(self.error)
        self.form.insertRow(list(self.boxes).index(role) + 1, self.error)
        self.error.setText(text)
        self.form.setRowVisible(self.error, True)

    def clear_error(self) -> None:
        self.error.clear()
        self.form.setRowVisible(self.error, False)
