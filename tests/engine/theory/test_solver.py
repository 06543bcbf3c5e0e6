"""The general solver against worked values, the papers' closed forms and a dense computation."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import brentq

from engine.base.strategies import Strategy
from engine.theory import ensemble_ratio, interpolator
from engine.theory.cases import Cases
from engine.theory.parameters import Parameter
from engine.theory.risks import expected_risks
from engine.theory.scenario import Scenario, Source, Tuning
from engine.theory.solver import solve

A, B = (4, 0.25), (0.5, 1.5)
BANDS = {"band_shares": (1, 1), "target_variances": B}
PAIR = Strategy.ENSEMBLE, Strategy.POOLED


def solved(scenario):
    cases = Cases.of(scenario)
    weights = np.array([[1.0] + [scenario.source_weight] * len(scenario.sources)])
    fit = solve(cases, cases.sizes, cases.penalty, weights)
    return fit.bias[0], fit.variance[0]


def totals(scenario, *strategies):
    return [risk.total[0] for risk in expected_risks(Cases.of(scenario), strategies).values()]


def clusters(features, sizes, snr, **options):
    return Scenario(features, sizes[0], snr, tuple(Source(size, 0) for size in sizes[1:]), **options)


@pytest.mark.parametrize(
    ("scenario", "risk"),
    [
        (Scenario(200, 40, 5, (Source(60, 0.2),), 20), 3.4247),
        (Scenario(200, 40, 5, (Source(60, 0.25),), 20, shift_signal_angle=180), 3.6628),
        (Scenario(200, 40, 5, (Source(60, 0, variances=A),), **BANDS), 3.5061),
        (Scenario(200, 100, 5, (Source(300, 0.2, variances=A),), **BANDS), 2.2410),
        (Scenario(200, 50, 5, (Source(150, 0.2, variances=A),), 30, source_weight=0.3, **BANDS), 2.4953),
        (Scenario(200, 40, 5, (Source(60, 0, mean=3),), 20, mean_angle=0, signal_mean_angle=0), 1.2755),
    ],
)
def test_worked_values(scenario, risk):
    assert sum(solved(scenario)) == pytest.approx(risk, abs=5e-5)


def test_low_rank_algebra_matches_dense_matrices():
    sources = Source(9, 0.4, 2, 3, (4, 0.25)), Source(14, 1.1, 0.5, 1.5)
    scenario = Scenario(
        24, 7, 5, sources, 2.5, 0.4, shift_angle=50, shift_signal_angle=120, band_shares=(1, 2), target_variances=B,
        test_variances=(2, 1), target_mean=2, mean_angle=70, signal_mean_angle=30,
    )  # fmt: skip
    cases = Cases.of(scenario)
    geometry, n, w = cases.geometry, cases.sizes[0], np.array([1, 0.4, 0.4])
    axes = len(geometry.signal_direction)
    frame = np.vstack([np.sqrt(1 / 3) * np.eye(8, axes), np.sqrt(2 / 3) * np.eye(16, axes)])
    beta, means = cases.coefficients[0] @ frame.T, geometry.means @ frame[:, : geometry.mean_axes].T
    s = np.array([np.diag(np.repeat(v, (8, 16))) + np.outer(m, m) for v, m in zip((B, A, B), means, strict=True)])
    test, e = np.diag(np.repeat((2, 1), (8, 16))), w
    for _ in range(500):
        q = np.linalg.inv(np.tensordot(n * e, s, 1) + 2.5 * np.eye(24))
        e = 1 / (1 / w + np.trace(s @ q, axis1=1, axis2=2))
    b = q @ np.einsum("k,kij,kj->i", n * e, s, beta)
    c = (n * e**2)[:, None, None] * (q @ s @ q)
    causes = np.array([1, 2, 0.5]) + np.einsum("ki,kij,kj->k", b - beta, s, b - beta)
    r = np.linalg.solve(np.eye(3) - np.einsum("jab,kba->jk", s, c), causes)
    assert beta[0] @ test @ beta[0] == pytest.approx(5)
    assert sum(solved(scenario)) == pytest.approx(
        (b - beta[0]) @ test @ (b - beta[0]) + r @ np.einsum("ab,kba->k", test, c)
    )


@given(
    st.floats(0.01, 1.5),
    st.lists(st.tuples(st.floats(0, 1), st.floats(0, 2), st.floats(0.1, 5)), min_size=1, max_size=4),
    st.floats(0, 100),
    st.floats(0, 100),
)
def test_solver_is_the_limit_of_the_exact_forms(target, sources, snr, angle):
    p = 4 * 10**6
    studies = tuple(Source(int(p * size), ssr, noise) for size, ssr, noise in sources)
    if abs(target + sum(size for size, _, _ in sources) - 1) < 0.01:
        target += 0.02
    scenario = Scenario(p, int(p * target), snr, studies, shift_angle=angle)
    exact = expected_risks(Cases.of(scenario), [Strategy.POOLED])[Strategy.POOLED]
    assert solved(scenario) == pytest.approx((exact.bias[0], exact.variance[0]), rel=1e-4, abs=1e-9)


@pytest.mark.parametrize("snr", [3, 20, 500])
def test_pooling_breaks_even_at_the_threshold(snr):
    alone = sum(solved(Scenario(600, 100, snr, (Source(0, 0),))))
    ssr = brentq(lambda ssr: sum(solved(Scenario(600, 100, snr, (Source(200, ssr),)))) - alone, 0, 2)
    assert ssr == pytest.approx(interpolator.pooling_threshold(600, 100, 200, snr))


@pytest.mark.parametrize(("source_size", "trend"), [(60, -1), (100, 0), (140, 1)])
def test_a_spread_source_spectrum_helps_only_below_half_the_features(source_size, trend):
    sources = [Source(source_size, 0, variances=(kappa, 1 / kappa)) for kappa in (1, 2, 8)]
    risks = [sum(solved(Scenario(200, 30, 5, (s,), band_shares=(1, 1), target_variances=(1, 1)))) for s in sources]
    assert list(np.sign(np.round(np.diff(risks), 7))) == [trend, trend]


@given(st.floats(1e-3, 1e3))
def test_the_interpolator_ignores_weights(weight):
    scenario = Scenario(200, 40, 5, (Source(60, 0.5, 2, variances=A),), **BANDS)
    assert solved(replace(scenario, source_weight=weight)) == pytest.approx(solved(scenario))


def test_directions_with_no_variance_do_not_count_as_features():
    padded = Scenario(300, 50, 5, (Source(90, 0.3),), band_shares=(1, 2), target_variances=(3, 0))
    assert solved(padded) == pytest.approx(solved(Scenario(100, 50, 5, (Source(90, 0.3),))))
    assert solved(replace(padded, target_size=10)) == (np.inf, np.inf)


@given(st.integers(50, 20_000), st.lists(st.integers(20, 3000), min_size=2, max_size=5), st.floats(0.05, 500))
def test_corollary_for_tuned_ridge(features, sizes, snr):
    scenario = clusters(features, sizes, snr, penalty=Tuning.BEST)
    ensemble, pooled = totals(scenario, *PAIR)
    assert pooled == pytest.approx(snr * ensemble_ratio.tuned_risk(np.array(features / sum(sizes)), snr))
    assert ensemble / pooled == pytest.approx(ensemble_ratio.limiting_ratio(Cases.of(scenario))[0])
    assert ensemble > pooled


def test_corollary_for_two_clusters_as_printed():
    k0, k1, k2 = ensemble_ratio.tuned_risk(900 / np.array([1000, 300, 700]), 5)
    printed = k1 * k2 * (1 - k1 * k2) / (k0 * (k1 + k2 - 2 * k1 * k2))
    assert ensemble_ratio.tuned_ratio(np.array([[3, 9 / 7]]), np.array([5])) == pytest.approx(printed)
    cases = Cases.of(clusters(2, [1000, 1000], 5, penalty=Tuning.BEST), {Parameter.FEATURES: [250, 1050, 6000]})
    assert ensemble_ratio.limiting_ratio(cases) == pytest.approx([1.18, 1.64, 1.09], abs=0.005)


@pytest.mark.parametrize("gamma", [0.05, 0.25, 0.45])
def test_corollary_for_least_squares(gamma):
    scenario = clusters(int(2e6 * gamma), [10**6] * 2, 5, target_mean=1)
    assert np.divide(*totals(scenario, *PAIR)) == pytest.approx(
        ensemble_ratio.limiting_ratio(Cases.of(scenario))[0], rel=1e-4
    )


@pytest.mark.parametrize("gamma", [1.2, 2, 4])
def test_corollary_for_interpolators(gamma):
    # Corollary 2.6, part 3(b): the SNR above which pooling beats the ensemble.
    snr = 4 * gamma**2 * (3 * gamma - 1) / ((2 * gamma + 1) * (2 * gamma - 1) * (gamma - 1))
    ratios = [np.divide(*totals(clusters(int(2e6 * gamma), [10**6] * 2, snr * f), *PAIR)) for f in (0.99, 1.01)]
    assert ratios[0] < 1 < ratios[1]


def test_the_corollary_is_silent_outside_its_assumptions():
    covered = clusters(100, [300, 300], 5)
    for change in ({"sources": (Source(300, 0.1),)}, {"target_size": 200}, {"features": 400}, {"penalty": 1}, BANDS):
        assert np.isnan(ensemble_ratio.limiting_ratio(Cases.of(replace(covered, **change)))).all()
