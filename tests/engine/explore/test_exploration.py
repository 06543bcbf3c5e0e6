from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engine.base.errors import InputError
from engine.base.strategies import Strategy
from engine.explore.curves import default_sweep, is_logarithmic
from engine.explore.exploration import explore
from engine.explore.from_estimates import EstimatedSource, scenario_from_estimates
from engine.explore.scenario_file import from_dict, to_dict
from engine.explore.wording import headline
from engine.theory.parameters import SWEEPABLE, Parameter
from engine.theory.scenario import WITH_THEORY, Scenario, Source, Tuning

BASE = Scenario(600, 100, 5, (Source(200, 0.2),), strategies=(Strategy.POOLED,))


def curves_only(scenario):
    return explore(scenario, with_pooling_map=False, with_size_map=False)


def test_curves_pass_through_the_peak_wherever_it_falls():
    (curves,) = curves_only(replace(BASE, features=603)).curves
    risk = curves.risks[Strategy.POOLED].total
    assert curves.peak == 503
    assert np.array_equal(np.isinf(risk), np.abs(curves.values - 503) <= 1)
    assert np.isinf(risk).any()
    assert curves_only(replace(BASE, penalty=1)).curves[0].peak is None


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({}, "With no penalty, pooling helps: adding 200 source samples to your 100 lowers the excess error from 4.37"),
        ({"snr": 1}, "pooling hurts"),
        ({"features": 300}, "pooling fails"),
        ({"features": 100}, "avoids the peak"),
        (
            {"sources": (Source(1, 0.5),), "penalty": 3},
            "penalty of 3, pooling makes little difference: adding 1 source sample ",
        ),
        ({"sources": (Source(0, 0),)}, "nothing to pool"),
        ({"strategies": WITH_THEORY}, "correcting for the shift does best"),
    ],
)
def test_the_sentence(change, words):
    scenario = replace(BASE, **change)
    assert words in headline(scenario)
    assert curves_only(scenario).headline == headline(scenario)


@settings(max_examples=60)
@given(
    st.builds(
        Scenario,
        features=st.sampled_from([2, 3, 40, 10**7]),
        target_size=st.sampled_from([0, 1, 40, 10**7]),
        snr=st.sampled_from([0, 1e-9, 5, 10**9]),
        sources=st.lists(
            st.builds(
                Source, st.sampled_from([0, 2, 10**6]), st.sampled_from([0, 1, 10**4]), st.sampled_from([1e-6, 1, 1e6])
            ),
            min_size=1,
            max_size=3,
        ).map(tuple),
        penalty=st.sampled_from([0, 1e-12, 1e12, *Tuning]),
        source_weight=st.sampled_from([1, 1, 1e-4, None]),
        random_partition=st.booleans(),
        band_shares=st.just((1, 9)),
        target_variances=st.sampled_from([(1, 1), (1e3, 1e-9)]),
        target_mean=st.sampled_from([0, 0, 1000]),
        strategies=st.just(WITH_THEORY),
    ),
    st.sampled_from(SWEEPABLE),
)
def test_extreme_scenarios_have_risks(scenario, parameter):
    sweep = default_sweep(scenario, parameter)
    (curves,) = curves_only(replace(scenario, sweep=sweep)).curves
    assert all((curves.risks[s].bias >= 0).all() and (curves.risks[s].variance >= 0).all() for s in WITH_THEORY)
    assert is_logarithmic(sweep) == (parameter in (Parameter.SNR, Parameter.PENALTY))


@pytest.mark.parametrize("features", [2, 700, 50_000])
@pytest.mark.parametrize(("snr", "sources"), [(1e-7, 2), (0, 0), (5000, 20)])
def test_estimates_make_a_scenario(features, snr, sources):
    rng = np.random.default_rng(features)
    eigenvalues, shares = np.append(np.geomspace(1e-9, 1, 69), 0), rng.dirichlet(np.full(70, 0.1))
    studies = [EstimatedSource(np.int64(10 + k), np.float64(k / 5), 0.5 + k) for k in range(sources)]
    scenario = scenario_from_estimates(features, np.int64(25), np.float64(snr), studies, eigenvalues, features * shares)
    assert from_dict(to_dict(scenario)) == scenario
    assert sum(scenario.band_shares) == features
    assert np.average(scenario.target_variances, weights=scenario.band_shares) == pytest.approx(1, rel=0.005)

    (curves,) = curves_only(scenario).curves
    alone = curves.risks[Strategy.TARGET_ONLY].total
    assert curves.values[0] < 25 < curves.values[-1]
    assert 0 <= alone[0] <= scenario.snr * (1 + 1e-6) + 1e-12
    assert (np.diff(alone) <= 1e-12).all()
    assert not sources or (curves.risks[Strategy.POOLED_WITH_SHIFT].total <= alone * (1 + 1e-6)).all()


def test_an_estimated_spectrum_becomes_whole_features_with_the_same_total():
    scenario = scenario_from_estimates(10, 5, 1, [], [1, 0, 100], [4.5, 4, 1.5])
    assert scenario.band_shares == (1, 1, 4, 4)
    assert scenario.target_variances == pytest.approx(np.array([100, 50.5, 1, 0]) / 15.45, rel=0.005)
    with pytest.raises(InputError, match="do not vary"):
        scenario_from_estimates(10, 5, 1, [], [0], [10])
