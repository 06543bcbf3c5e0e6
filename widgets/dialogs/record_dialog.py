"""Lists the project's forecasts beside their results, and its validations, each of which has a report."""

from PySide6.QtWidgets import QDialog, QDialogButtonBox, QVBoxLayout, QWidget

from engine.advice.several.record import Validations
from engine.presentation.text.blocks import TextTable
from widgets.advice.row_chooser import RowChooser
from widgets.advice.validation_list import ValidationList
from widgets.text import plain_label, plain_tip

_PURPOSE = "The project keeps each of these with its date, its files' checksums and the model that it was for."
_MOST_ROWS, _LEAST_WIDTH = 7, 760


class RecordDialog(QDialog):
    def __init__(self, forecasts: TextTable | None, validations: Validations, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Forecasts and validations")
        self.forecasts = RowChooser("", _MOST_ROWS)
        self.validations = ValidationList(validations, _MOST_ROWS)
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Close)
        self.report_button = buttons.addButton("Save the validation's &report…", QDialogButtonBox.ButtonRole.ActionRole)
        self.report_button.setToolTip(plain_tip("A short report on the selected validation, for an auditor to file."))
        self.report_button.setEnabled(bool(validations))
        self.report_button.setDefault(bool(validations))
        layout = QVBoxLayout(self)
        layout.setSpacing(8)
        layout.addWidget(plain_label(_PURPOSE, "muted"))
        layout.addWidget(plain_label("Forecasts", "heading"))
        if forecasts:
            self.forecasts.show_rows(forecasts, "", len(forecasts.rows) - 1)
            layout.addWidget(self.forecasts)
        else:
            layout.addWidget(plain_label("Once you add samples, the earlier forecast stands here beside the result."))
        layout.addWidget(plain_label("Validations", "heading"))
        if validations:
            layout.addWidget(self.validations)
        else:
            layout.addWidget(
                plain_label("To validate the model, predict new samples whose outcomes are in their file.")
            )
        layout.addStretch(1)
        layout.addWidget(buttons)
        buttons.rejected.connect(self.reject)
        width = max(_LEAST_WIDTH, *(part.table.sizeHint().width() + 60 for part in (self.forecasts, self.validations)))
        self.resize(width, layout.totalHeightForWidth(width) + 2 * self.fontMetrics().height())
