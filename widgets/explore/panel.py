"""The parameter panel: presets, scenario files, and the sections of controls."""

from dataclasses import replace

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QFrame, QHBoxLayout, QPushButton, QScrollArea, QVBoxLayout, QWidget

from engine.base.errors import InputError
from engine.explore import edits
from engine.explore.curves import default_sweep
from engine.explore.presets import presets
from engine.explore.scenario_file import read_scenario, write_scenario
from engine.theory.parameters import Parameter
from engine.theory.scenario import Scenario, Tuning
from widgets import places
from widgets.explore import sections
from widgets.explore.controls import Choice, with_tip
from widgets.explore.section import Section
from widgets.explore.spectrum_section import SpectrumSection
from widgets.text import plain_label, plain_tip

_WIDTH_IN_DIGITS = 46
_SIZES = (Parameter.FEATURES, Parameter.TARGET_SIZE, Parameter.SOURCE_SIZE)
_ESTIMATED = "These settings began as estimates from your data. Change any of them to ask what would happen."


class ScenarioPanel(QScrollArea):
    edited = Signal(object)
    """The user changed one control; carries the new scenario."""
    preset_chosen = Signal(object)
    opened = Signal(object)
    """Carries the scenario of the file that the user opened."""

    def __init__(self, scenario: Scenario) -> None:
        super().__init__(widgetResizable=True)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setFixedWidth(_WIDTH_IN_DIGITS * self.fontMetrics().horizontalAdvance("0"))

        self.presets = Choice([(preset.title, preset.scenario) for preset in presets()], placeholder="Choose a preset…")
        self.presets.setAccessibleName("Preset")
        self.presets.setToolTip(plain_tip("Ready-made scenarios, among them the figures of the two papers."))
        for index, preset in enumerate(presets()):
            self.presets.setItemData(index, plain_tip(preset.description), Qt.ItemDataRole.ToolTipRole)
        self.open_button = with_tip(QPushButton("Open scenario…"), "Opens settings that you saved earlier.")
        self.save_button = with_tip(QPushButton("Save scenario…"), "Saves these settings as a small file.")
        self.description = plain_label(role="muted")
        self.file_error = plain_label(role="error")
        self.sources, self.spectrum, self.penalty = sections.sources(), SpectrumSection(), sections.penalty()
        everyday = [sections.basics(), sections.axis(), self.penalty, self.sources, sections.budget()]
        of_papers = [
            sections.strategies(),
            sections.ensemble(),
            self.spectrum,
            sections.means(),
            sections.comparison(),
            sections.simulation(),
        ]
        self.sections = [*everyday, *of_papers]
        self.papers = Section("Settings from the papers", "Other strategies, kinds of features, and the simulation.")
        for section in of_papers:
            self.papers.add_widget(section)
        for section in self.sections:
            section.edited.connect(self.accept)

        content, files = QWidget(), QHBoxLayout()
        layout = QVBoxLayout(content)
        layout.setContentsMargins(0, 0, 8, 0)
        layout.setSpacing(4)
        for widget in (self.presets, self.description, *everyday, self.papers):
            layout.addWidget(widget)
        layout.addStretch()
        layout.addWidget(self.file_error)
        layout.addLayout(files)
        files.addWidget(self.open_button)
        files.addWidget(self.save_button)
        self.setWidget(content)

        self.presets.activated.connect(lambda index: self.preset_chosen.emit(presets()[index]))
        self.open_button.clicked.connect(self._open)
        self.save_button.clicked.connect(self._save)
        self.show_scenario(scenario)

    def show_scenario(self, scenario: Scenario) -> None:
        """Starts afresh from a scenario that has a sweep."""
        self._range_follows = _has_default_range(scenario)
        self._proportions = scenario
        self.description.setText(_ESTIMATED if scenario.origin else "")
        if scenario.origin and scenario.sources[0].name:
            self.sources.header.setChecked(True)
        if not isinstance(scenario.penalty, Tuning):
            self.penalty.header.setChecked(True)
        self._show(scenario)

    def unfold_spectrum(self) -> None:
        for section in (self.papers, self.spectrum):
            section.header.setChecked(True)

    def _show(self, scenario: Scenario) -> None:
        self._scenario = scenario
        self.presets.show_value(scenario)
        index = self.presets.currentIndex()
        # The text stays while a control is moved, or the controls would jump from under the pointer.
        if index >= 0:
            self.description.setText(presets()[index].description)
        self.file_error.hide()
        for section in self.sections:
            section.show_scenario(scenario)

    def accept(self, scenario: Scenario) -> None:
        before, swept = self._scenario, edits.sweep_of(scenario).parameter
        scenario = self._keep_proportions(scenario)
        if scenario.sweep != before.sweep:
            self._range_follows = _has_default_range(scenario)
        elif self._range_follows and any(
            scenario.value(size) != before.value(size) for size in _SIZES if size is not swept.sets
        ):
            scenario = edits.with_swept(scenario, swept)
        self._show(scenario)
        self.edited.emit(scenario)

    def _keep_proportions(self, scenario: Scenario) -> Scenario:
        """Scales the sources as they were last set one by one: a slider at 0, or near it, loses their proportions."""
        if len(scenario.sources) == 1 or self.sender() is not self.sections[0]:
            if scenario.sources != self._scenario.sources:
                self._proportions = scenario
            return scenario
        scaled = self._proportions
        for parameter in (Parameter.SOURCE_SIZE, Parameter.SSR):
            if scaled.value(parameter) != scenario.value(parameter):
                scaled = scaled.with_value(parameter, scenario.value(parameter))
        return replace(scenario, sources=scaled.sources)

    def _open(self) -> None:
        if path := places.ask_to_open(self, "Open scenario", "Poolwise scenario (*.json)"):
            try:
                self.opened.emit(read_scenario(path))
            except InputError as error:
                self._show_file_error(error)

    def _save(self) -> None:
        if path := places.ask_to_save(self, "Save scenario", "scenario", {".json": "Poolwise scenario"}):
            try:
                write_scenario(self._scenario, path)
                self.file_error.hide()
            except InputError as error:
                self._show_file_error(error)

    def _show_file_error(self, error: InputError) -> None:
        self.file_error.setText(str(error))
        self.file_error.show()


def _has_default_range(scenario: Scenario) -> bool:
    """Says whether the range is the default, which follows the sizes and the features until the user sets it."""
    return scenario.sweep == default_sweep(scenario, edits.sweep_of(scenario).parameter)
