"""The Explore page: a scenario's controls beside its theory and its simulation."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QHBoxLayout, QPushButton, QVBoxLayout, QWidget

from app.background.jobs import JobRunner
from app.explore.session import ExploreSession
from engine.base.choices import window_wording
from engine.base.errors import InputError
from engine.base.inputs import Input
from engine.base.phrases import counted
from engine.base.progress import Progress
from engine.base.strategies import Strategy
from engine.explore.exploration import explore, explore_pins, with_sweep
from engine.explore.presets import DEFAULT, Preset, preset
from engine.explore.spectrum_file import with_spectrum_from
from engine.explore.wording import has_r2
from engine.presentation.figures.explore_figures import MOST_PINS
from engine.presentation.figures.figure import Figure
from engine.theory.scenario import Scenario
from widgets import places
from widgets.clipboard import Copied
from widgets.explore.controls import with_tip
from widgets.explore.panel import ScenarioPanel
from widgets.explore.plots import Plots, Tab
from widgets.job_bar import JobBar
from widgets.text import plain_label


class ExplorePage(QWidget):
    """It computes only while it is shown."""

    changed = Signal()
    """The scenario or the pins have changed, by the user's hand or by `show_scenario` or `show_pins`."""

    def __init__(self, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self.session = session = ExploreSession(preset(DEFAULT).scenario, self)
        self.panel = ScenarioPanel(session.scenario)
        self.plots = Plots()
        self.sentence = plain_label(role="heading", tip="What theory says about the current setting.")
        self.sentence.setAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter)
        # Room for two lines, so that the plot keeps its size as the sentence changes length.
        self.sentence.setMinimumHeight(2 * self.sentence.fontMetrics().lineSpacing() + 2)
        self.refusal = plain_label(role="error")
        self.refusal.hide()
        self.job_bar, self.loading = JobBar(), JobRunner(self)
        self.simulate_button = with_tip(QPushButton("Simulate"), "Starts the stopped simulation again.")
        self.simulate_button.hide()

        results = QVBoxLayout()
        results.addWidget(self.sentence)
        results.addWidget(self.plots, 1)
        results.addWidget(self.refusal)
        layout = QHBoxLayout(self)
        layout.setContentsMargins(14, 10, 14, 0)
        controls = QVBoxLayout()
        for widget in (self.panel, self.job_bar, self.simulate_button):
            controls.addWidget(widget)
        self.job_bar.setMaximumWidth(self.panel.maximumWidth())
        layout.addLayout(controls)
        layout.addLayout(results, 1)

        self.panel.edited.connect(self._edit)
        self.panel.opened.connect(self.show_scenario)
        self.panel.preset_chosen.connect(self._show_preset)
        self.panel.spectrum.load_requested.connect(self._choose_spectrum)
        self.panel.spectrum.paste_requested.connect(self.paste_spectrum)
        self.loading.succeeded.connect(self._show_spectrum)
        self.loading.refused.connect(lambda error: self.panel.spectrum.tell(window_wording(error), refused=True))
        self.plots.tabs.currentChanged.connect(self._choose_maps)
        self.plots.r2.toggled.connect(self._show_results)
        self.plots.pin_button.clicked.connect(self._pin)
        self.plots.clear_button.clicked.connect(lambda: self.show_pins())
        self.job_bar.cancel_requested.connect(session.simulation.cancel)
        self.simulate_button.clicked.connect(session.simulate_again)
        session.updated.connect(self._show_results)
        session.theory.busy_changed.connect(self.plots.set_waiting)
        session.simulation.busy_changed.connect(self._show_simulating)
        session.simulation.progressed.connect(self.job_bar.show_progress)
        session.simulation.refused.connect(self._show_refusal)

    @property
    def scenario(self) -> Scenario:
        return self.session.scenario

    @property
    def pins(self) -> tuple[Scenario, ...]:
        """Lists the scenarios whose curves stay in view. `scenario_file` turns them into plain data and back."""
        return self.session.pins

    def show_pins(self, pins: Sequence[Scenario] = ()) -> None:
        if (kept := tuple(pins[-MOST_PINS:])) != self.pins:
            self.session.set_pins(kept)
            self.changed.emit()

    def show_scenario(self, scenario: Scenario) -> None:
        """Shows a scenario. One with no sweep is given a default one."""
        scenario = with_sweep(scenario)
        if scenario.origin and scenario.origin != self.scenario.origin:
            self.plots.start_over()
        self.panel.show_scenario(scenario)
        self._edit(scenario, at_rest=True)

    def figure_job(self) -> Callable[[Progress], list[Figure]]:
        """Returns a job that gives every tab's figures, with the simulation so far. The maps can take a moment."""
        make, scenario, simulated, pins = self.plots.figure_maker(), self.scenario, self.session.simulated, self.pins
        return lambda progress: make(explore(scenario, progress), simulated, explore_pins(pins, progress)).every()

    def paste_spectrum(self) -> None:
        self._load_spectrum(Copied.now().table)

    def shut_down(self) -> None:
        self.loading.shut_down()
        self.session.shut_down()

    def showEvent(self, event: QShowEvent) -> None:
        if not event.spontaneous():
            self.session.resume()

    def hideEvent(self, event: QHideEvent) -> None:
        # A spontaneous event means that the window was minimised, and a long simulation should then go on.
        if not event.spontaneous():
            self.session.pause()

    def _choose_spectrum(self) -> None:
        if path := places.ask_to_open(
            self, "Load spectrum", "Tables (*.csv *.tsv *.txt *.xlsx *.xls *.ods);;All files (*)"
        ):
            self._load_spectrum(lambda: Input.from_path(path))

    def _load_spectrum(self, table: Callable[[], Input]) -> None:
        scenario = self.scenario
        self.panel.unfold_spectrum()
        self.loading.start(lambda progress: with_spectrum_from(scenario, table(), progress))

    def _show_spectrum(self, scenario: Scenario) -> None:
        self.panel.accept(scenario)
        bands = counted(len(scenario.band_shares), "band")
        self.panel.spectrum.tell(f"{scenario.features:,} features in {bands}, scaled to a mean variance of 1.")

    def _show_preset(self, chosen: Preset) -> None:
        self.plots.log_y.setChecked(chosen.log_error)
        self.plots.r2.setChecked(chosen.name == DEFAULT)  # The others redraw the papers' figures.
        # The ratio is the point of such a preset. A user who is already among them keeps the tab that they chose.
        if _only_compares(chosen.scenario) and not _only_compares(self.scenario):
            self.plots.show_ratio()
        self.show_scenario(chosen.scenario)

    def _edit(self, scenario: Scenario, at_rest: bool = False) -> None:
        if scenario != self.scenario:
            self.refusal.hide()
            budgeted = scenario.budget and scenario.budget != self.scenario.budget
            self.session.set_scenario(scenario, at_rest=at_rest)
            if budgeted:
                self.plots.tabs.setCurrentIndex(Tab.SIZE_MAP)
            self.changed.emit()

    def _pin(self) -> None:
        if (shown := self.session.exploration) and shown.scenario not in self.pins:
            self.show_pins((*self.pins, shown.scenario))

    def _choose_maps(self) -> None:
        tab = self.plots.tab
        self.session.want_maps(pooling=tab is Tab.POOLING_MAP, sizes=tab is Tab.SIZE_MAP)
        if tab >= Tab.POOLING_MAP:
            self.session.update_theory()

    def _show_results(self) -> None:
        if exploration := self.session.exploration:
            in_r2 = self.plots.r2.isChecked() and has_r2(exploration.scenario)
            self.sentence.setText(exploration.headline_in_r2 if in_r2 else exploration.headline)
            self.plots.show_results(exploration, self.session.simulated_for_exploration, self.session.pinned)
        self.simulate_button.setVisible(self.session.can_simulate_further)

    def _show_simulating(self, busy: bool) -> None:
        self.job_bar.set_busy(busy)
        self.simulate_button.setVisible(self.session.can_simulate_further)
        if busy:
            self.refusal.hide()

    def _show_refusal(self, error: InputError) -> None:
        self.refusal.setText(str(error))
        self.refusal.show()


def _only_compares(scenario: Scenario) -> bool:
    return set(scenario.strategies) == {Strategy.POOLED, Strategy.ENSEMBLE}
