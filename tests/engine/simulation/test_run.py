import tracemalloc
from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

from engine.base.errors import InputError
from engine.base.progress import Cancelled, Progress
from engine.base.strategies import Strategy
from engine.explore.from_estimates import EstimatedSource, scenario_from_estimates
from engine.simulation import full_data
from engine.simulation.results import SimulatedRisks
from engine.simulation.run import simulate
from engine.theory.cases import Cases
from engine.theory.parameters import Parameter
from engine.theory.risks import expected_risks
from engine.theory.scenario import WITH_THEORY, Distribution, Scenario, Source, Sweep, Tuning

BASE = Scenario(40, 10, 5, (Source(20, 0.2),), sweep=Sweep(Parameter.SOURCE_SIZE, (0, 10, 30, 90)), replicates=12)
PAIR = Strategy.ENSEMBLE, Strategy.POOLED


@pytest.mark.parametrize("change", [{"replicates": 3000}, {"penalty": Tuning.BEST, "random_partition": True}])
def test_the_seed_decides_the_numbers_and_the_threads_do_not(change):
    scenario = replace(BASE, **change)
    (one,), (many,) = simulate(scenario, threads=1), simulate(scenario, threads=5)
    assert one.replicates == many.replicates == scenario.replicates
    np.testing.assert_allclose([one.means, one.products[..., 0]], [many.means, many.products[..., 0]], rtol=1e-12)
    assert not np.isclose(simulate(replace(scenario, seed=1))[0].means, one.means, rtol=1e-9).any()


def test_the_peak_has_no_simulated_mean():
    assert list(np.isnan(simulate(BASE)[0].risk(Strategy.POOLED).mean)) == [False, False, True, False]


def test_it_streams_and_stops_when_cancelled():
    partials = []
    progress = Progress(on_partial=lambda partial: (partials.append(partial), progress.cancelled.set()))
    with pytest.raises(Cancelled):
        simulate(replace(BASE, penalty=Tuning.LEAVE_ONE_OUT, replicates=10**6), progress)
    assert [partial[0].replicates for partial in partials] == [1]


def test_compared_values_each_get_a_simulation():
    weak, strong = simulate(replace(BASE, compare=Sweep(Parameter.SNR, (1, 100))))
    assert (strong.risk(Strategy.TARGET_ONLY).mean > 10 * weak.risk(Strategy.TARGET_ONLY).mean).all()


def test_too_large_for_memory_is_refused_before_it_starts():
    with pytest.raises(InputError, match="GB of memory"):
        simulate(Scenario(10**7, 10**6, 5, (Source(10**6, 0),), penalty=1e-9, replicates=1))


@pytest.mark.parametrize(("features", "size"), [(3000, 150), (300, 300), (40, 5000)])
@pytest.mark.parametrize("penalty", [3, Tuning.LEAVE_ONE_OUT])
def test_the_memory_estimate_covers_what_is_used(features, size, penalty):
    sweep = Sweep(Parameter.SOURCE_SIZE, (size // 2, size))
    cases = Cases.swept(
        replace(
            BASE,
            features=features,
            target_size=size,
            penalty=penalty,
            source_weight=0.5,
            strategies=WITH_THEORY,
            sweep=sweep,
        )
    )
    plans = expected_risks(cases)
    tracemalloc.start()
    full_data.replicate(cases, plans, np.random.default_rng(0), Progress())
    used = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert used < full_data.bytes_needed(cases) < 5 * used


@pytest.mark.parametrize("penalty", [0, *Tuning])
@pytest.mark.parametrize(("features", "sources"), [(2, 20), (3, 0), (60, 3)])
def test_awkward_scenarios_simulate(features, sources, penalty):
    spectrum = [1, 1e-4, 1e-9, 0], np.array([0.02, 0.3, 0.5, 0.18]) * features
    scenario = scenario_from_estimates(
        features, 6, 3000, [EstimatedSource(1 + k, 0.1 * k, 1) for k in range(sources)], *spectrum
    )
    scenario = replace(
        scenario, penalty=penalty, distribution=Distribution.GENOTYPE, strategies=WITH_THEORY, replicates=2
    )
    finite = np.column_stack([np.isfinite(risk.total) for risk in expected_risks(Cases.swept(scenario)).values()])
    assert np.array_equal(np.isfinite(simulate(scenario)[0].means), finite)


def test_merged_batches_give_students_interval():
    risks = 1e6 + np.random.default_rng(0).standard_normal((9, 4, 2))
    merged = (
        SimulatedRisks.of(PAIR, risks[:1]) + SimulatedRisks.of(PAIR, risks[1:6]) + SimulatedRisks.of(PAIR, risks[6:])
    )
    expected = stats.ttest_1samp(risks[..., 1], 0).confidence_interval()
    assert np.allclose(merged.risk(Strategy.POOLED).interval, expected, rtol=0, atol=1e-3)


def test_the_interval_of_a_ratio_covers_it_95_times_in_100():
    rng = np.random.default_rng(0)
    risks = rng.gamma(20, size=(60, 4000, 1)) * [3, 2] + rng.standard_normal((60, 4000, 2))
    low, high = SimulatedRisks.of(PAIR, risks).ratio(*PAIR).interval
    assert np.mean((low < 1.5) & (high > 1.5)) == pytest.approx(0.95, abs=0.012)
