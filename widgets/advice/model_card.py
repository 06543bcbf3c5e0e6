"""What stands in the answer's place while an exported model is open. It predicts, and nothing in it can be changed."""

from dataclasses import replace

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QVBoxLayout

from engine.advice.several.exported import ExportedModel
from engine.presentation.text.model import export_words
from widgets import theme
from widgets.advice.blocks_view import BlocksView
from widgets.advice.words import Notice
from widgets.buttons import button, row
from widgets.icons import icon_label
from widgets.text import plain_label


class ModelCard(theme.Card):
    def __init__(self) -> None:
        super().__init__()
        self._shown: ExportedModel | None = None
        self.predict_button = button("Predict new samples…", "Choose a table with a row for each sample.", "primary")
        self.warning, self.contents = Notice(), BlocksView()
        locked = plain_label("This model is for predicting alone. Nothing that you do here changes it.", "muted")
        column = QVBoxLayout(self)
        column.setContentsMargins(28, 24, 28, 18)
        column.setSpacing(12)
        column.addWidget(plain_label("Ready to predict", "title"))
        column.addWidget(plain_label("Drop a table of new samples on this window, or choose one."))
        column.addWidget(self.predict_button, alignment=Qt.AlignmentFlag.AlignLeft)
        column.addSpacing(6)
        column.addWidget(self.warning)
        column.addWidget(self.contents)
        column.addStretch(1)
        column.addLayout(row(icon_label("lock", "muted", 14), locked))

    def show_model(self, exported: ExportedModel) -> None:
        if exported is not self._shown:
            self._shown = exported
            self.warning.show_text(" ".join(exported.warnings))
            self.contents.show_blocks(export_words.contents(replace(exported, warnings=())))
