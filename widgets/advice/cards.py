"""The cards of text on the results page."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QGridLayout, QHBoxLayout, QLabel, QPushButton, QVBoxLayout, QWidget

from engine.advice.results.analysis import Analysis
from engine.advice.sample_size.goal import Plan
from engine.presentation.text import wording
from widgets import theme
from widgets.text import Role, plain_label, plain_tip


class TextCard(theme.Card):
    def __init__(self) -> None:
        super().__init__()
        self.column = QVBoxLayout(self)
        self.column.setContentsMargins(14, 12, 14, 12)

    def add_text(self, text: str = "", role: Role = "body", *terms: str) -> QLabel:
        label = plain_label(text, role, tip="\n".join(wording.TERMS[term] for term in terms))
        label.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.column.addWidget(label)
        return label


class VerdictCard(TextCard):
    explore_requested = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("The answer")
        self.headline = self.add_text("", "title")
        self.explanation = self.add_text("", "body", "RMSE", "R²", "Evidence")
        self.sample_size = self.add_text("", "body", "R²")
        self._overview = plain_label(role="muted")
        self.explore_button = QPushButton("Explore this scenario")
        self.explore_button.setToolTip(plain_tip("Carry these estimates to the Explore page, and vary them there."))
        self.explore_button.clicked.connect(self.explore_requested)
        footer = QHBoxLayout()
        footer.addWidget(self._overview, 1)
        footer.addWidget(self.explore_button)
        self.column.addLayout(footer)

    def show_answer(self, analysis: Analysis, plan: Plan) -> None:
        self.headline.setText(wording.headline(analysis))
        self.headline.setToolTip(plain_tip(analysis.recommendation.strategy.meaning))
        self.explanation.setText(wording.explanation(analysis))
        self.sample_size.setText(f"{wording.sample_size(analysis, plan)} {wording.worth(analysis)}".strip())
        checks = " See the checks below." * bool(analysis.notes)
        self._overview.setText(f"{wording.overview(analysis)} {wording.RANGES}{checks}")


class SignalCard(TextCard):
    def __init__(self) -> None:
        super().__init__()
        self.add_text("Signal and shift", "heading")
        self.signal = self.add_text("", "body", "SNR")
        self._table = QWidget()
        self.column.addWidget(self._table)
        self._lasso = self.add_text("", "muted", "Debiased Lasso")

    def show_analysis(self, analysis: Analysis) -> None:
        self.signal.setText(wording.signal(analysis))
        self._lasso.setText(wording.debiased_lasso(analysis))
        table = _grid(wording.source_table(analysis))
        self.column.replaceWidget(self._table, table)
        self._table.hide()
        self._table.deleteLater()
        self._table = table
        table.setVisible(bool(analysis.sources))


def _grid(table: wording.TextTable) -> QWidget:
    widget = QWidget()
    grid = QGridLayout(widget)
    grid.setContentsMargins(0, 2, 0, 2)
    grid.setHorizontalSpacing(28)
    grid.setVerticalSpacing(3)
    for column, name in enumerate(table.header):
        tip = next((meaning for term, meaning in wording.TERMS.items() if term in name), "")
        grid.addWidget(plain_label(name, "muted", wrap=False, tip=tip), 0, column)
    for row, cells in enumerate(table.rows, 1):
        for column, cell in enumerate(cells):
            shown = widget.fontMetrics().elidedText(cell, Qt.TextElideMode.ElideMiddle, 200)
            grid.addWidget(plain_label(shown, wrap=False, tip=cell if shown != cell else ""), row, column)
    grid.setColumnStretch(len(table.header), 1)
    return widget


class ChecksCard(TextCard):
    def __init__(self) -> None:
        super().__init__()
        self.add_text("Checks on your data", "heading")
        self.notes = self.add_text()

    def show_analysis(self, analysis: Analysis) -> None:
        self.notes.setText("\n".join(f"•  {note.text}" for note in analysis.notes) or wording.NOTHING_FOUND)


class InterpolatorCard(TextCard):
    def __init__(self) -> None:
        super().__init__()
        self.add_text(wording.INTERPOLATOR_HEADING, "heading", "Interpolator")
        self.add_text(wording.INTERPOLATOR_CAVEAT, "muted")
        self.answers = self.add_text("", "body", "Interpolator")
        self.column.addStretch()

    def show_analysis(self, analysis: Analysis) -> None:
        self.answers.setText(wording.interpolator(analysis))
