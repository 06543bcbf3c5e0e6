"""The choices that give a table its meaning."""

from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFormLayout, QWidget

from engine.data.choices.roles import COLUMN, COVARIATE, ONLY, ROLES, Role
from engine.presentation.importing.preview import Overview
from widgets.importing.choice_box import ChoiceBox
from widgets.text import plain_label


class RoleForm(QWidget):
    chosen = Signal(str, str)
    """The request's field, and the name picked for it."""

    def __init__(self) -> None:
        super().__init__()
        # Columns are used or left out in the preview.
        shown = (role for role in ROLES.values() if role.setting)
        self.boxes = {role.key: _box(role) for role in shown}
        self.error = plain_label(role="error")
        self.form = QFormLayout(self)
        self.form.setContentsMargins(0, 0, 0, 0)
        for role, box in self.boxes.items():
            box.add_to(self.form)
            box.chosen.connect(partial(self.chosen.emit, role))
        self.form.addRow(self.error)
        self.clear_error()

    def show_overview(self, overview: Overview) -> None:
        for key, box in self.boxes.items():
            role, choices = ROLES[key], overview.choices.get(key, {})
            if role.many:
                # The box shows all that are chosen, and picking a name adds it or takes it away.
                names = role.names(overview.request)
                rest = {name: text for name, text in choices.items() if name not in names}
                adjusted = overview.studies.covariates if overview.studies and role is COVARIATE else ()
                in_force = dict.fromkeys([*names, *(covariate.column_name for covariate in adjusted)])
                shown = ", ".join(in_force) or ("(all rows)" if role is ONLY else "(none)")
                box.offer({"": shown} | {name: f"Remove {name}" for name in names} | rest, "")
            else:
                box.offer(choices, getattr(overview.request, key))
            box.setEnabled(any(choices))
            self.form.setRowVisible(box, key in overview.choices)

    def show_error(self, role: str, text: str) -> None:
        """Show the text under that role's box."""
        self.form.takeRow(self.error)
        self.form.insertRow(list(self.boxes).index(role) + 1, self.error)
        self.error.setText(text)
        self.form.setRowVisible(self.error, True)

    def clear_error(self) -> None:
        self.error.clear()
        self.form.setRowVisible(self.error, False)


def _box(role: Role) -> ChoiceBox:
    # A column or a study is worked out unless it is chosen. The other choices are never guessed.
    guessed = role.takes == COLUMN or role.of
    return ChoiceBox(
        role.label + "s" * (role.many and role.takes == COLUMN),
        f"{role.help[0].upper()}{role.help[1:]}.",
        " " if guessed else "Choose…",
    )
