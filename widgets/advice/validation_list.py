"""Validations in a table, with the findings of the selected one."""

from engine.advice.several.record import ValidationRecord, Validations
from engine.presentation.text.model import validation_words
from widgets.advice.row_chooser import RowChooser


class ValidationList(RowChooser):
    def __init__(self, records: Validations, most_rows: int) -> None:
        super().__init__("The findings of the selected row follow.", most_rows)
        self._records, self._rows = records, validation_words.history(records)
        self.selected.connect(self._show)
        if records:
            # One that contradicts its model's claim is the first that the user should see.
            alarms = [place for place, record in enumerate(records) if record.contradicts]
            self._show(alarms[-1] if alarms else len(records) - 1)

    @property
    def record(self) -> ValidationRecord:
        return self._records[self.table.currentIndex().row()]

    def _show(self, selected: int) -> None:
        record = self._records[selected]
        findings = validation_words.findings_of(record.validation, record.claim)
        self.show_rows(self._rows, " ".join(findings), selected)
