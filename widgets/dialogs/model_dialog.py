"""Says what an exported model holds, before it is saved."""

from PySide6.QtWidgets import QDialog, QDialogButtonBox, QLayout, QVBoxLayout, QWidget

from engine.advice.several.exported import ExportedModel
from engine.presentation.text.model import export_words
from widgets.advice.blocks_view import BlocksView
from widgets.text import plain_label

_PURPOSE = "Whoever opens this file can predict new samples, but cannot change the model or see your tables."


class ModelDialog(QDialog):
    def __init__(self, exported: ExportedModel, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Export the model")
        contents = BlocksView(export_words.contents(exported))
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
        self.save_button = buttons.addButton("Save model…", QDialogButtonBox.ButtonRole.AcceptRole)
        self.save_button.setDefault(True)
        layout = QVBoxLayout(self)
        layout.setSizeConstraint(QLayout.SizeConstraint.SetFixedSize)
        layout.setSpacing(10)
        for widget in (plain_label(_PURPOSE, "muted", wrap=False), contents, buttons):
            layout.addWidget(widget)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
