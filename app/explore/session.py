"""Keeps the theory and the simulation of the Explore page up to date with its scenario."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from time import monotonic

from PySide6.QtCore import QObject, QTimer, Signal

from app.background.jobs import JobRunner
from engine.base.blas import one_blas_thread
from engine.base.progress import Progress
from engine.explore.exploration import Exploration, explore, explore_pins, is_instant
from engine.simulation.results import SimulatedRisks
from engine.theory.parameters import Parameter
from engine.theory.scenario import Scenario

# The simulation waits for a slider to rest, so that the theory has the cores while it moves.
_REST_MILLISECONDS = 200
# Theory that began more recently than this may finish although the slider has moved on; if every move
# cancelled it, the curves would stand still until the slider did.
_PATIENCE_SECONDS = 0.15


class ExploreSession(QObject):
    """Does nothing while paused, which is how it begins."""

    updated = Signal()

    def __init__(self, scenario: Scenario, parent: QObject) -> None:
        super().__init__(parent)
        self.scenario = scenario
        self.exploration: Exploration | None = None
        """The newest theory, which can be a step behind `scenario`."""
        self.pins: tuple[Scenario, ...] = ()
        self.pinned: list[Exploration] = []
        """The theory of the pins. After a project is opened it takes a moment to follow them."""
        self.theory, self.simulation, self.pinning = JobRunner(self), JobRunner(self), JobRunner(self)
        self.simulated: tuple[SimulatedRisks, ...] = ()
        """The simulation of `scenario` so far."""
        self._simulation_due = self._paused = True
        self._explore = partial(explore, with_pooling_map=False, with_size_map=False)
        self._theory_began, self._theory_due = 0.0, False
        self._rest = QTimer(self, singleShot=True)
        self._rest.timeout.connect(self._simulate_if_due)
        self.theory.succeeded.connect(self._receive_theory)
        self.pinning.succeeded.connect(self._receive_pinned)
        self.simulation.published.connect(self._receive_simulated)
        self.simulation.succeeded.connect(self._receive_simulated)

    @property
    def simulated_for_exploration(self) -> tuple[SimulatedRisks, ...]:
        matches = self.simulated and self.exploration and _same_simulation(self.exploration.scenario, self.scenario)
        return self.simulated if matches else ()

    @property
    def can_simulate_further(self) -> bool:
        """Says whether a simulation was stopped before its end."""
        done = min((risks.replicates for risks in self.simulated), default=0)
        return not (self._simulation_due or self.simulation.busy) and done < self.scenario.replicates

    def set_scenario(self, scenario: Scenario, *, at_rest: bool) -> None:
        if not self._simulation_due and not _same_simulation(scenario, self.scenario):
            self.simulated, self._simulation_due = (), True
            self.simulation.cancel()
        self.scenario = scenario
        if not self._paused:
            self._rest.start(0 if at_rest else _REST_MILLISECONDS)
            self.update_theory()

    def set_pins(self, pins: Sequence[Scenario]) -> None:
        self.pins = tuple(pins)
        self.pinning.cancel()
        known = {exploration.scenario: exploration for exploration in (*self.pinned, self.exploration) if exploration}
        complete = known.keys() >= set(pins)
        self._receive_pinned([known[pin] for pin in pins] if complete else [])
        if not complete and not self._paused:
            self.pinning.start(partial(explore_pins, self.pins))

    def want_maps(self, *, pooling: bool, sizes: bool) -> None:
        self._explore = partial(explore, with_pooling_map=pooling, with_size_map=sizes)

    def update_theory(self) -> None:
        if self._paused:
            return
        if is_instant(self.scenario):
            self._theory_due = False
            self.theory.cancel()
            self._receive_theory(self._explore(self.scenario))
        elif self.theory.busy and monotonic() - self._theory_began < _PATIENCE_SECONDS:
            self._theory_due = True
        else:
            self._theory_began, self._theory_due = monotonic(), False
            self.theory.start(one_blas_thread()(partial(self._explore, self.scenario)))

    def simulate_again(self) -> None:
        self._simulation_due = True
        self._simulate_if_due()

    def resume(self) -> None:
        self._paused = False
        self._rest.start(0)
        self.set_pins(self.pins)
        self.update_theory()

    def pause(self) -> None:
        """Leaves the cores to others. A simulation that is cut short starts again on `resume`."""
        self._paused = True
        self._rest.stop()
        if self.simulation.busy:
            self.simulated, self._simulation_due = (), True
        for runner in (self.theory, self.simulation, self.pinning):
            runner.cancel()

    def shut_down(self) -> None:
        self.pause()
        for runner in (self.theory, self.simulation, self.pinning):
            runner.shut_down()

    def _receive_theory(self, exploration: Exploration) -> None:
        self.exploration = exploration
        if self._theory_due:
            self.update_theory()
        self.updated.emit()
        if not self._rest.isActive():
            self._simulate_if_due()

    def _receive_pinned(self, pinned: list[Exploration]) -> None:
        self.pinned = pinned
        self.updated.emit()

    def _simulate_if_due(self) -> None:
        if self._simulation_due and not self.theory.busy and not self._paused:
            self._simulation_due = False
            if self.scenario.replicates:
                self.simulation.start(partial(_simulate, self.scenario))

    def _receive_simulated(self, simulated: tuple[SimulatedRisks, ...]) -> None:
        self.simulated = simulated
        self.updated.emit()


def _simulate(scenario: Scenario, progress: Progress) -> tuple[SimulatedRisks, ...]:
    # Imported here, off the main thread and after the window has appeared.
    from engine.base.parallel import available_cores
    from engine.simulation.run import simulate

    # One core stays free for the window.
    return simulate(scenario, progress, threads=max(available_cores() - 1, 1))


def _same_simulation(one: Scenario, other: Scenario) -> bool:
    """Says whether two scenarios simulate the same.

    The swept number's own setting plays no part, unless it also fixes the proportions of several sources.
    """
    one = replace(one, budget=other.budget)
    if one.sweep is None or one.sweep != other.sweep:
        return one == other
    parameter, value = one.sweep.parameter, one.sweep.values[-1]
    if len(one.sources) > 1 and parameter in (Parameter.SOURCE_SIZE, Parameter.SSR):
        return one == other
    return one.with_value(parameter, value) == other.with_value(parameter, value)
