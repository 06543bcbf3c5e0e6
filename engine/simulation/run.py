"""Runs a scenario's replicates on several threads, and streams their running means."""

from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, ThreadPoolExecutor
from functools import partial
from itertools import islice
from time import monotonic

import numpy as np
import psutil

from engine.base.arrays import Floats
from engine.base.blas import one_blas_thread
from engine.base.errors import InputError
from engine.base.parallel import available_cores
from engine.base.progress import SILENT, Progress
from engine.base.strategies import Strategy
from engine.simulation import full_data, reduced_data, tuned_data
from engine.simulation.results import SimulatedRisks
from engine.theory.cases import Cases
from engine.theory.risks import expected_risks
from engine.theory.scenario import RULE_CHOICES, Scenario

_SECONDS_BETWEEN_UPDATES = 0.12
_USABLE_MEMORY = 0.7
_MOST_FULL_AT_ONCE = 4


def simulate(
    scenario: Scenario, progress: Progress = SILENT, threads: int | None = None, *, reduce: bool = True
) -> tuple[SimulatedRisks, ...]:
    """Returns the risks at each value of the sweep, for each of the scenario's variants.

    It publishes the same as it goes, at first for only the variants that it has reached.
    Each batch has its own random stream and is added in order, so the threads do not affect the numbers.
    `reduce=False` draws the full data even where a reduced data set has the same distribution.
    """
    if scenario.replicates < 1:
        raise InputError("A simulation needs at least one replicate.")
    experiments = [_Experiment(variant, progress, reduce) for variant in scenario.variants()]
    threads = min(
        threads or available_cores(), _threads_that_fit(max(experiment.bytes_needed for experiment in experiments))
    )
    batch = min(experiment.batch_size for experiment in experiments)
    batches = (
        partial(experiment.run, variant, first, min(batch, scenario.replicates - first))
        for first in range(0, scenario.replicates, batch)
        for variant, experiment in enumerate(experiments)
    )
    totals: list[SimulatedRisks] = []
    next_update = 0.0
    progress.report(0, "Simulating")
    # Whole replicates use the cores better than threads inside each matrix product, and the two would fight.
    with one_blas_thread(), ThreadPoolExecutor(threads, "poolwise-simulation") as pool:
        for done, result in enumerate(_in_order(pool, batches, 2 * threads)):
            if done >= len(experiments):
                totals[done % len(experiments)] += result
            else:
                totals.append(result)
            if monotonic() >= next_update:
                next_update = monotonic() + _SECONDS_BETWEEN_UPDATES
                count = sum(total.replicates for total in totals) // len(experiments)
                progress.publish(tuple(totals))
                progress.report(count / scenario.replicates, f"Simulated {count:,} of {scenario.replicates:,}")
    return tuple(totals)


class _Experiment:
    def __init__(self, scenario: Scenario, progress: Progress, reduce: bool) -> None:
        self._scenario, self._progress = scenario, progress
        self._cases = cases = Cases.swept(scenario)
        self._plans = expected_risks(cases, progress=progress)
        infinite = {strategy: np.isinf(plan.total) for strategy, plan in self._plans.items()}
        if Strategy.SONG_RULE in infinite:  # It never chooses a fit at its peak, unless both are.
            infinite[Strategy.SONG_RULE] = np.all([infinite[choice] for choice in RULE_CHOICES], axis=0)
        self._infinite = np.column_stack(list(infinite.values()))
        # Song's rule chooses between two fits to the same rows that it has seen, so then all are on full data.
        ridges = {strategy: plan for strategy, plan in self._plans.items() if plan.learners}
        reduce = reduce and bool(ridges) and Strategy.SONG_RULE not in self._plans
        self._reduced = ridges if reduce and reduced_data.applies(cases, ridges) else {}
        self._tuned = ridges if reduce and tuned_data.applies(cases, ridges) else {}
        shortcuts = self._reduced | self._tuned
        self._full = {strategy: plan for strategy, plan in self._plans.items() if strategy not in shortcuts}
        self.batch_size = reduced_data.batch_size(cases) if self._reduced else 1
        if self._full:
            self.batch_size = min(self.batch_size, _MOST_FULL_AT_ONCE)
        needs: list[float] = []
        if self._reduced:
            needs.append(100 * self.batch_size * reduced_data.numbers_per_replicate(cases))
        if self._tuned:
            needs.append(tuned_data.bytes_needed(cases))
        if self._full:
            needs.append(full_data.bytes_needed(cases))
        self.bytes_needed = max(needs)

    def run(self, variant: int, first: int, count: int) -> SimulatedRisks:
        self._progress.check()
        seed = np.random.SeedSequence(int(self._scenario.seed), spawn_key=(variant, first))
        rng = np.random.Generator(np.random.SFC64(seed))
        found: dict[Strategy, Floats] = {}
        if self._reduced:
            drawn = reduced_data.replicates(self._cases, self._reduced, count, rng, self._progress)
            found |= zip(self._reduced, np.moveaxis(drawn, -1, 0), strict=True)
        for method, plans in ((tuned_data, self._tuned), (full_data, self._full)):
            if plans:
                drawn = np.array([method.replicate(self._cases, plans, rng, self._progress) for _ in range(count)])
                found |= zip(plans, np.moveaxis(drawn, -1, 0), strict=True)
        risks = np.stack([found[strategy] for strategy in self._plans], axis=-1)
        return SimulatedRisks.of(self._scenario.strategies, np.where(self._infinite, np.nan, risks))


def _in_order(pool: Executor, batches: Iterator[Callable[[], SimulatedRisks]], ahead: int) -> Iterator[SimulatedRisks]:
    """Yields results as `Executor.map` does, but queues only a few batches, however many there are."""
    queue = deque(map(pool.submit, islice(batches, ahead)))
    try:
        while queue:
            result = queue.popleft().result()
            queue.extend(map(pool.submit, islice(batches, 1)))
            yield result
    finally:
        for future in queue:
            future.cancel()


def _threads_that_fit(needed: float) -> int:
    """Returns how many threads the free memory can hold, if each has `needed` bytes."""
    usable = _USABLE_MEMORY * psutil.virtual_memory().available
    if needed > usable:
        raise InputError(
            f"Simulating this needs about {needed / 1e9:,.1f} GB of memory, and {usable / 1e9:,.1f} GB can be "
            "spared. Use fewer samples or features, or go by the theory alone."
        )
    return int(usable // needed)
