"""Every "best" against a brute-force search."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from scipy.optimize import minimize, nnls

from engine.base.strategies import Strategy
from engine.explore.maps import best_subsample, pooling_map, size_map
from engine.theory import closed_forms, interpolator
from engine.theory.cases import Cases
from engine.theory.learners import LEAVE_ONE_OUT_PENALTIES
from engine.theory.parameters import Parameter
from engine.theory.risks import expected_risks
from engine.theory.scenario import Scenario, Source, Tuning
from engine.theory.search import best_convex_weights
from engine.theory.solver import solve

sources = st.builds(Source, st.integers(1, 400), st.floats(0, 2), st.floats(0.2, 5))
scenarios = st.builds(
    Scenario,
    features=st.integers(20, 600),
    target_size=st.integers(5, 200),
    snr=st.floats(0.2, 200),
    sources=st.lists(sources, min_size=1, max_size=3).map(tuple),
    band_shares=st.just((1, 4)),
    target_variances=st.sampled_from([(1, 1), (20, 0.1)]),
    shift_signal_angle=st.sampled_from([90, 120]),
)
PENALTIES = np.geomspace(1e-3, 1e7, 600)


def risk(scenario, strategy=Strategy.POOLED, **varied):
    cases = Cases.of(scenario, {Parameter(name): values for name, values in varied.items()})
    return expected_risks(cases, [strategy])[strategy]


@given(scenarios, st.sampled_from([Strategy.TARGET_ONLY, Strategy.POOLED]))
@example(
    Scenario(20, 5, 5, (Source(47, 0.25),), band_shares=(1, 4), target_variances=(20, 0.1), shift_signal_angle=90),
    Strategy.POOLED,
)
def test_best_penalty(scenario, strategy):
    least = risk(scenario, strategy, penalty=PENALTIES).total.min()
    assert risk(replace(scenario, penalty=Tuning.BEST), strategy).total[0] == pytest.approx(least, rel=1e-3)


def test_best_penalty_with_fixed_effects_tunes_each_member_for_its_own_study():
    scenario = Scenario(200, 60, 5, (Source(80, 0.5, mean=4),), Tuning.BEST, mean_angle=0, signal_mean_angle=20)
    member = risk(scenario, Strategy.ENSEMBLE).learners[1]
    # The source on its own: its signal is 7.5, of which 5 cos² 20° lies along the mean.
    angle = np.degrees(np.arccos(np.sqrt(5 / 7.5) * np.cos(np.radians(20))))
    alone = Scenario(200, 80, 7.5, (Source(0, 0),), target_mean=4, signal_mean_angle=angle)
    assert member.penalty[0] == pytest.approx(PENALTIES[risk(alone, penalty=PENALTIES).total.argmin()], rel=0.03)


@settings(max_examples=12)
@given(scenarios)
def test_best_weight_and_penalty(scenario):
    def cost(logs):
        weight, penalty = np.exp(np.clip(logs, [-9, -9], [9, 20]))
        return risk(replace(scenario, source_weight=weight, penalty=penalty)).total[0]

    found = risk(replace(scenario, source_weight=None, penalty=Tuning.BEST)).total[0]
    least = minimize(cost, [-1, np.log(scenario.features / scenario.snr)], method="L-BFGS-B", options={"maxfun": 45})
    assert found <= least.fun * 1.003


@pytest.mark.parametrize("penalty", [0, 30])
def test_best_weight_at_a_fixed_penalty(penalty):
    scenario = Scenario(50, 80, 5, (Source(300, 0.2, 2),), penalty)
    least = min(risk(replace(scenario, source_weight=w)).total[0] for w in np.geomspace(0.01, 3, 120))
    assert risk(replace(scenario, source_weight=None)).total[0] == pytest.approx(least, rel=1e-3)


@given(scenarios)
def test_leave_one_out_settles_on_the_least_error_of_its_grid(scenario):
    cases = Cases.of(scenario, {Parameter.PENALTY: LEAVE_ONE_OUT_PENALTIES})
    errors = solve(cases, cases.sizes, cases.penalty, np.ones_like(cases.sizes)).held_out
    (learner,) = risk(replace(scenario, penalty=Tuning.LEAVE_ONE_OUT)).learners
    assert learner.fit.held_out[0] == pytest.approx(errors.min())


@settings(max_examples=12)
@given(scenarios)
def test_the_shift_correction_beats_every_ridge_fit(scenario):
    tuned = replace(scenario, penalty=Tuning.BEST, source_weight=None)
    corrected, *others = (risk(tuned, s).total[0] for s in (Strategy.POOLED_WITH_SHIFT, *scenario.strategies))
    assert corrected <= min(others) * (1 + 1e-6)


@pytest.mark.parametrize("variances", [None, (1, 3)])
def test_with_no_shift_the_correction_is_tuned_ridge(variances):
    source = Source(150, 0, variances=variances)
    scenario = Scenario(300, 50, 8, (source,), Tuning.BEST, band_shares=(1, 5), target_variances=(9, 0.2))
    corrected, pooled = risk(scenario, Strategy.POOLED_WITH_SHIFT), risk(scenario)
    assert (corrected.bias, corrected.variance) == (pytest.approx(pooled.bias), pytest.approx(pooled.variance))


@given(st.integers(0, 1000), st.integers(2, 21))
def test_convex_weights(seed, count):
    rng = np.random.default_rng(seed)
    root = rng.standard_normal((count + 1, count)) + 2 * rng.standard_normal((count + 1, 1)) * rng.random(count)
    usable = np.append(True, rng.random(count - 1) < 0.8)
    expected = np.zeros(count)
    expected[usable] = nnls(np.vstack([root[:, usable], np.ones(usable.sum())]), np.eye(count + 2)[-1])[0]
    assert best_convex_weights((root.T @ root)[None], usable[None])[0] == pytest.approx(
        expected / expected.sum(), abs=1e-7
    )


@given(st.lists(sources, min_size=2, max_size=3), st.floats(0.5, 500), st.floats(0, 110))
def test_best_target_size_with_several_sources(studies, snr, angle):
    scenario = Scenario(1500, 0, snr, tuple(studies), shift_angle=angle)
    below_peak = np.arange(1499 - sum(study.size for study in studies))
    best = risk(scenario, target_size=below_peak).total.argmin()
    assert closed_forms.best_target_size(Cases.of(scenario)) == [best]


def test_best_target_size_with_one_source():
    scenario = Scenario(1000, 0, 50, (Source(300, 0.5),))
    assert closed_forms.best_target_size(Cases.of(scenario)) == pytest.approx(346, abs=0.5)
    assert risk(scenario, target_size=np.arange(690)).total.argmin() == pytest.approx(346, abs=1)


@given(st.integers(50, 500), st.integers(0, 250), st.integers(0, 400), st.floats(0.5, 50), st.floats(0, 1))
def test_best_subsample(features, target, source, snr, ssr):
    scenario = Scenario(features, target, snr, (Source(source, ssr),))
    n0, n1 = np.arange(target + 1), np.arange(source + 1)[:, None]
    every = sum(interpolator.bias_and_variance(features, n0 + n1, snr, n0 + n1, n1 * snr * ssr, n1**2 * snr * ssr))
    best = best_subsample(scenario)
    assert best.risk == pytest.approx(every.min(), rel=1e-5)
    assert best.risk == pytest.approx(every[best.source_size, best.target_size])


def test_maps_are_indexed_by_their_axes():
    scenario = Scenario(600, 100, 5, (Source(200, 0.2),))
    sizes, pooling = size_map(scenario), pooling_map(scenario)
    assert (
        sizes.risk[3, 7] == risk(scenario, target_size=sizes.target_sizes[7], source_size=sizes.source_sizes[3]).total
    )
    there = {"snr": pooling.snr[30], "ssr": pooling.ssr[2]}
    assert pooling.ratio[2, 30] == risk(scenario, **there).total / risk(scenario, Strategy.TARGET_ONLY, **there).total
    shown = pooling.threshold > 0
    assert shown.any()
    assert pooling.break_even[shown] == pytest.approx(pooling.threshold[shown], abs=0.01)
    assert np.isnan(pooling_map(replace(scenario, penalty=1)).threshold).all()
