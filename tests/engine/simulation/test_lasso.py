"""The Lasso and Song's rule, against scikit-learn."""

from dataclasses import replace

import numpy as np
import pytest
from sklearn.linear_model import Lasso, LassoCV

from engine.base.progress import SILENT
from engine.base.strategies import Strategy
from engine.explore.presets import preset
from engine.simulation import song_rule
from engine.simulation.lasso import Lassos, unit_scales
from engine.simulation.run import simulate
from engine.theory.parameters import Parameter
from engine.theory.scenario import STRATEGIES, Scenario, Source, Sweep
from tests.refitting import song_pools


def sparse_data(seed, mean=0.0, rows=150):
    rng = np.random.default_rng(seed)
    scales, beta = np.exp(rng.normal(size=120)), np.repeat([0.8, 0], [8, 112])
    x = (rng.standard_normal((rows, 120)) + mean) * scales
    return x, x @ (beta / scales) + rng.standard_normal(rows), beta, scales


def lassos(x, y, sizes):
    used = np.arange(len(y)) < np.array(sizes)[:, None]
    return Lassos(x, np.tile(y, (len(sizes), 1)), used, unit_scales(x, used), SILENT)


@pytest.mark.parametrize("mean", [0, 1])
def test_each_case_gets_the_lasso_of_its_own_rows(mean):
    (x, y, *_), sizes, penalties = sparse_data(0, mean), [40, 90, 150], np.array([0.3, 0.1, 0.02])
    fits = lassos(x, y, sizes)
    fits.fit(penalties, np.ones(3, bool))
    for size, penalty, fitted in zip(sizes, penalties, fits.coefficients, strict=True):
        z = x[:size] / np.sqrt((x[:size] ** 2).mean(0))
        exact = Lasso(penalty, fit_intercept=False, tol=1e-9, max_iter=10**5).fit(z, y[:size]).coef_
        assert np.linalg.norm(fitted - exact) < 0.04 * np.linalg.norm(exact)


@pytest.mark.parametrize("rows", [60, 150])
def test_the_tuned_lasso_predicts_nearly_as_well_as_cross_validation(rows):
    errors = []
    for seed in range(12):
        x, y, beta, scales = sparse_data(seed, rows=rows)
        folds = LassoCV(alphas=np.geomspace(1, 0.03, 12), fit_intercept=False).fit(x / scales, y).coef_
        errors.append([np.sum((fitted - beta) ** 2) for fitted in (lassos(x, y, [rows]).tuned()[0] * scales, folds)])
    assert np.divide(*np.mean(errors, axis=0)) < 1.2


def test_the_rule_decides_as_the_paper_prints_it():
    rng, study, decisions = np.random.default_rng(0), np.repeat([0, 1], [60, 60]), []
    for ssr in np.linspace(0, 1.5, 80):
        x, (beta, shift) = rng.standard_normal((120, 300)), rng.normal(0, np.sqrt(20 / 300), (2, 300))
        y = x @ beta + study * (x @ shift) * np.sqrt(ssr) + rng.standard_normal(120)
        decisions.append([*song_rule.pools(x, y[None], study[None] >= 0, study, SILENT), song_pools(x, y, study)])
    ours, printed = np.transpose(decisions)
    assert 0.15 < printed.mean() < 0.85
    assert np.mean(ours == printed) > 0.9


def test_with_enough_samples_the_rule_nears_the_oracle_and_never_runs_into_the_peak():
    scenario = replace(preset("song-rule").scenario, snr=50, target_size=200, replicates=30)
    (simulated,) = simulate(replace(scenario, sweep=Sweep(Parameter.SSR, (0, 3))))
    alone, pooled, rule = simulated.means.T
    assert rule[0] < (alone[0] + pooled[0]) / 2 < alone[0]
    assert rule[1] < alone[1] + 0.1 * (pooled[1] - alone[1]) < pooled[1]
    alone, pooled, rule = simulate(replace(scenario, sweep=Sweep(Parameter.SOURCE_SIZE, (400,)), replicates=3))[
        0
    ].means[0]
    assert (np.isnan(pooled), rule) == (True, alone)


def test_the_lasso_beats_ridge_only_where_few_features_matter():
    few = replace(preset("lasso").scenario, sweep=None, replicates=10)
    for scenario, wins in ((few, True), (replace(few, signal_shares=None, shift_shares=None), False)):
        (simulated,) = simulate(scenario)
        assert (simulated.risk(Strategy.SPARSE).mean < simulated.risk(Strategy.POOLED).mean) == wins


@pytest.mark.parametrize("target_size", [0, 1, 9])
@pytest.mark.parametrize(
    "change", [{}, {"snr": 0}, {"snr": 1e9}, {"band_shares": (1, 1), "target_variances": (1e9, 0)}]
)
def test_tiny_and_extreme_studies_are_simulated(target_size, change):
    sources, sweep = (Source(1, 0.2), Source(0, 1), Source(3, 1)), Sweep(Parameter.SOURCE_SIZE, (0, 1, 4, 90))
    scenario = Scenario(40, target_size, 5, sources, 1.0, strategies=STRATEGIES, sweep=sweep, replicates=3)
    assert np.isfinite(simulate(replace(scenario, **change))[0].means).all()
