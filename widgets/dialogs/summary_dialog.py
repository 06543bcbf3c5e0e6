"""Says what a study's summary holds and what it does not hide, before it is saved."""

from collections.abc import Sequence

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QDialog,
    QDialogButtonBox,
    QFormLayout,
    QLayout,
    QLineEdit,
    QVBoxLayout,
    QWidget,
)

from widgets.text import plain_label, plain_tip

_PURPOSE = "A collaborator can pool your study with theirs through its summary, without receiving your table."


class SummaryDialog(QDialog):
    changed = Signal()
    """Another summary is wanted. Saving is barred until `show_draft` describes it."""

    def __init__(self, studies: Sequence[str], parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Export a summary")
        self.study_box, self.name_box = QComboBox(), QLineEdit(studies[0])
        self.study_box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.study_box.addItems(studies)
        self.exact_box = QCheckBox("&Keep exact cross-products, which is equal to handing over the data")
        self.exact_box.setToolTip(plain_tip("Fits on the raw features will then match those on the rows."))
        self.contents, self.cautions = plain_label(), plain_label()
        self.contents.setFixedWidth(75 * self.fontMetrics().averageCharWidth())
        self.cautions.setAlignment(Qt.AlignmentFlag.AlignTop)
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
        self.save_button = buttons.addButton("Save summary…", QDialogButtonBox.ButtonRole.AcceptRole)
        self.save_button.setDefault(True)
        form = QFormLayout()
        for label, control, tip in (
            ("&Study", self.study_box, "The study to summarise."),
            ("&Name", self.name_box, "What the recipient will see the study called."),
        ):
            control.setToolTip(plain_tip(tip))
            control.setAccessibleName(label.replace("&", ""))
            form.addRow(label, control)
        layout = QVBoxLayout(self)
        layout.setSizeConstraint(QLayout.SizeConstraint.SetFixedSize)
        layout.setSpacing(10)
        layout.addWidget(plain_label(_PURPOSE, "muted"))
        layout.addLayout(form)
        heading = plain_label("Before you share it", "heading")
        for widget in (self.contents, heading, self.cautions, self.exact_box, buttons):
            layout.addWidget(widget)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        self.study_box.currentIndexChanged.connect(self._change_study)
        self.exact_box.clicked.connect(self._wait)
        self._wait()

    def show_draft(self, contents: str, cautions: Sequence[str]) -> None:
        self.contents.setText(contents)
        self.cautions.setText("\n\n".join(cautions))
        self.save_button.setEnabled(True)

    def show_refusal(self, message: str) -> None:
        self.contents.setText(message)
        self.cautions.clear()

    def _change_study(self) -> None:
        self.name_box.setText(self.study_box.currentText())
        self.exact_box.setChecked(False)
        self._wait()

    def _wait(self) -> None:
        self.contents.setText("Fitting the model…")
        self.save_button.setEnabled(False)
        self.changed.emit()
