"""The controls for the features' spectra, and for where the signal and the shift lie in them."""

from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QGridLayout, QPushButton, QWidget

from engine.explore import spectra
from engine.theory.scenario import Scenario
from widgets.explore.controls import Choice, typed_rows, with_tip
from widgets.explore.section import Section
from widgets.explore.table import NumberTable, TableContent
from widgets.text import plain_label

_FORM = "a column of eigenvalues of any length, or one for each study with your own first."


class SpectrumSection(Section):
    load_requested = Signal()
    paste_requested = Signal()

    def __init__(self) -> None:
        super().__init__("Feature correlation", "The spectrum of the features' covariance in each study.")
        self.add(
            "Pattern",
            "Correlated features vary much in a few directions and little in the rest; the sources can differ in that.",
            Choice([(name, name) for name in spectra.PATTERNS], placeholder="As in the table"),
            spectra.pattern_name,
            spectra.with_pattern,
        )
        self.load_button = with_tip(QPushButton("Load spectrum…"), f"Reads a file with {_FORM}")
        self.paste_button = with_tip(QPushButton("Paste spectrum"), f"Takes from the clipboard {_FORM}")
        self.load_button.clicked.connect(self.load_requested)
        self.paste_button.clicked.connect(self.paste_requested)
        self.note, self.refusal, loading = plain_label(role="muted"), plain_label(role="error"), QWidget()
        layout = QGridLayout(loading)
        layout.setContentsMargins(0, 0, 0, 0)
        for column, (button, label) in enumerate(((self.load_button, self.note), (self.paste_button, self.refusal))):
            layout.addWidget(button, 0, column)
            layout.addWidget(label, 1 + column, 0, 1, 2)
            label.hide()
        self.add_widget(loading)
        for noun in ("signal", "shift"):
            self.add(
                f"{noun.capitalize()} along",
                f"The directions (eigenvectors) in which the {noun} lies; the table's last columns can set any others.",
                Choice([(end.value, end) for end in spectra.Along], placeholder="As in the table"),
                partial(spectra.along, f"{noun}_shares"),
                partial(spectra.with_along, f"{noun}_shares"),
            )
        self.add(
            "Spectrum",
            "Each row is a band of directions with equal variance (an eigenvalue of the features' covariance).",
            NumberTable("band"),
            _table,
            lambda scenario, rows: spectra.with_band_rows(scenario, typed_rows(rows)),
        )

    def show_scenario(self, scenario: Scenario) -> None:
        self.note.hide()
        self.refusal.hide()
        super().show_scenario(scenario)

    def tell(self, text: str, *, refused: bool = False) -> None:
        """Says what came of loading a spectrum."""
        self.header.setChecked(True)
        for label in (self.note, self.refusal):
            label.setText(text)
            label.setVisible((label is self.refusal) == refused)


def _table(scenario: Scenario) -> TableContent:
    several = len(scenario.sources) > 1
    names = []
    for number, source in enumerate(scenario.sources, 1):
        names.append(source.name or (f"Source {number}" if several else "Source"))
    columns = [
        ("Share", "How many of the features' directions are in this band, relative to the other bands."),
        ("Target", "The band's variance in the target study."),
        *((name, f"The band's variance in {name}.") for name in names),
        ("Test", "The band's variance in the new samples on which the error is measured."),
        ("Signal", "How much of the target's squared coefficients lies in this band, relative to the other bands."),
        ("Shift", "How much of each source's squared shift lies in this band, relative to the other bands."),
    ]
    return TableContent(columns, spectra.band_rows(scenario))
