"""The scores, the verdict, the clusters, the damping and the average over slices, each against an independent way."""

from types import SimpleNamespace

import numpy as np
import pytest
from scipy.cluster.hierarchy import linkage, to_tree
from scipy.linalg import helmert
from scipy.spatial.distance import squareform
from scipy.special import logsumexp
from scipy.stats import multivariate_normal, t

from engine.advice import priors
from engine.advice.bayes import source_clusters
from engine.advice.bayes.baseline import Baseline
from engine.advice.bayes.penalty_posterior import LOG_GRID, even_quantiles, penalty_posterior, reference_prior
from engine.advice.bayes.principal_axes import compress, damp_dominant_axes
from engine.advice.bayes.shift_model import ShiftModel
from engine.advice.decide import decide
from engine.advice.losses import Score
from engine.advice.score import Candidate
from engine.base.progress import SILENT
from engine.base.strategies import Strategy
from tests.engine.advice.problems import problem_from
from tests.known_truth import Setting, World


def score(residuals):
    return Score.of(residuals[:, None], np.ones((len(residuals), 1), bool))


def test_a_scores_interval_and_comparison_are_the_bootstraps_with_twice_its_variance():
    rng = np.random.default_rng(0)
    first = rng.normal(size=600)
    second = 0.9 * first + 0.5 * rng.normal(size=600)
    rows = rng.integers(600, size=(4000, 600))
    logs = [np.log((each[rows] ** 2).mean(axis=1)) for each in (first, second)]
    low, high = score(first).mse_at(np.array([0.05, 0.95]))
    assert np.log(high / low) == pytest.approx(2 * 1.645 * np.sqrt(2 * logs[0].var()), rel=0.05)
    gap = logs[1] - logs[0]
    assert score(first).beats(score(second)) == pytest.approx(t.cdf(gap.mean() / np.sqrt(2 * gap.var()), 599), abs=0.02)


@pytest.mark.parametrize(
    ("alone", "shifted", "lasso", "expected"),
    [
        (0.5, 0.8, 0.5, Strategy.POOLED_WITH_SHIFT),
        (0.5, 0.8, 0.81, Strategy.POOLED_WITH_SHIFT),
        (0.5, 0.6, 1.0, Strategy.SPARSE),
        (0.9, 0.3, 0.3, Strategy.TARGET_ONLY),
        (0.0, 0.0, 0.0, Strategy.MEAN_ONLY),
    ],
)
def test_the_verdict_keeps_the_default_unless_another_truly_wins(alone, shifted, lasso, expected):
    assert advised_among(alone, shifted, lasso) is expected


def test_no_win_is_clear_on_a_handful_of_samples():
    assert advised_among(0.1, 0.2, 1.0, size=11, strength=20) is Strategy.POOLED_WITH_SHIFT
    assert advised_among(0.1, 0.2, 1.0, size=12, strength=20) is Strategy.SPARSE


def advised_among(alone, shifted, lasso, size=150, strength=2):
    """Each model finds this share of the signal, so its true error is known."""
    signal, noise = np.random.default_rng(0).normal(size=(2, size)) * [[strength], [1]]

    theory = SimpleNamespace(snr=np.ones(10))
    lead = SimpleNamespace(outcome=SimpleNamespace(present=np.ones((size, 1), bool), usable_spread=0.025))

    def candidate(share, unpooled=None):
        residuals = (1 - share) * signal + noise
        model = SimpleNamespace(sources=("source",) * bool(unpooled), ridge_theory=theory, lead=lead, expected_gain=0.1)
        return Candidate(model, (signal + noise - residuals)[:, None], score(residuals), unpooled)

    candidates = {Strategy.MEAN_ONLY: candidate(0), Strategy.TARGET_ONLY: (own := candidate(alone))}
    candidates |= {Strategy.POOLED_WITH_SHIFT: candidate(shifted, own), Strategy.SPARSE: candidate(lasso)}
    return decide(candidates).advised


def test_clusters_are_those_of_scipys_average_linkage():
    likeness = np.corrcoef(np.random.default_rng(0).normal(size=(7, 9))) ** 2
    nodes = to_tree(linkage(squareform(1 - likeness, checks=False), "average"), rd=True)[1]
    assert set(source_clusters._linkage(likeness, 6)) == {tuple(sorted(n.pre_order())) for n in nodes if n.count > 1}


def test_the_correlation_of_two_sources_is_the_median_of_the_dense_posterior():
    world = World(Setting(features=30, snr=5, ssr=0.8), 0)
    problem = problem_from(*(world.study(name, 25, world.shifted()) for name in "tab"))
    rows, outcomes = (
        [helmert(25) @ each for each in part[1:]] for part in (problem.design.coordinates, problem.design.outcomes)
    )
    gram, values = np.vstack(rows) @ np.vstack(rows).T, source_clusters.prior_correlation(even_quantiles(200))
    covariances = (gram * np.kron([[1, rho], [rho, 1]], np.ones((24, 24))) + 0.16 * np.eye(48) for rho in values)
    weights = np.array([multivariate_normal(cov=each).pdf(np.concatenate(outcomes)) for each in covariances])
    scales, (first, second) = source_clusters._Scales(1, 0.4), (source.study for source in problem.sources)
    expected = values[np.searchsorted(np.cumsum(weights), weights.sum() / 2)]
    assert source_clusters._correlation(first, scales, second, scales) == expected


def test_a_cluster_of_like_sources_fits_as_their_stacked_rows_do():
    world = World(Setting(features=20, snr=9), 0)
    problem = problem_from(*(world.study(name, 80, world.coefficients) for name in "tab"))
    (cluster,) = source_clusters.form_clusters(problem.sources, 1, SILENT)
    expected = np.linalg.lstsq(np.vstack(problem.design.coordinates[1:]), np.concatenate(problem.design.outcomes[1:]))[
        0
    ]
    assert np.corrcoef(cluster.study.coefficients(np.array([1e-9]), np.ones(1)), expected)[0, 1] > 0.999


@pytest.mark.parametrize("baseline_matters", [False, True])
def test_axes_are_damped_only_where_they_hold_no_signal(baseline_matters):
    rng = np.random.default_rng(0)
    baseline, rest = 30 * rng.normal(size=(80, 2)) @ rng.normal(size=(2, 40)), rng.normal(size=(80, 40))
    rows = baseline + rest - (baseline + rest).mean(axis=0)
    outcome = (rows if baseline_matters else rest) @ rng.normal(size=40) + rng.normal(size=80)
    design = compress(
        [rows / 42], [(outcome - outcome.mean()) / outcome.std()], [Baseline.of(np.arange(80))], 40, SILENT
    )
    damped = damp_dominant_axes(design)
    assert (damped.eigenvalues[-1] < 0.5 * design.eigenvalues[-1]) != baseline_matters
    on_axes = rng.normal(size=40)
    assert rows / 42 @ damped.feature_coefficients(on_axes) == pytest.approx(damped.coordinates[0] @ on_axes)
    assert np.linalg.svd(damped.coordinates[0], compute_uv=False) ** 2 == pytest.approx(damped.eigenvalues[::-1])


def test_the_average_over_slices_is_the_posterior_mean_by_plain_monte_carlo():
    world = World(Setting(features=8, target_size=10, source_size=30, ssr=0.4), 1)
    problem, rng, count = problem_from(*world.studies().all), np.random.default_rng(0), 60_000
    (x0, x1), (y0, y1) = (
        [helmert(len(a)) @ a for a in part] for part in (problem.design.coordinates, problem.design.outcomes)
    )
    rho = source_clusters.prior_correlation(rng.random(count))[:, None, None]
    penalty1, scale1 = penalty_posterior(problem.sources[0].study).at(rng.random(count))
    log_penalty, log_scale = rng.uniform(-7, 4, count), rng.uniform(-3, 2, count)
    free = priors.SCALE_DENSITY * np.exp(np.interp(log_penalty, LOG_GRID, reference_prior(problem.target)))
    tied = t.pdf(log_scale, 3, np.log(scale1), priors.SIGNAL_TIE) / 2
    tied *= t.pdf(log_scale + log_penalty / 2, 3, np.log(scale1 * np.sqrt(penalty1)), priors.NOISE_TIE)
    # The target's coefficients given the source, then its outcome, with dense matrices.
    left = np.linalg.inv(np.eye(8) + x1.T @ x1 / penalty1[:, None, None])
    scale = np.exp(log_scale)[:, None, None]
    mean = scale * rho * (left @ (x1.T @ y1)[:, None]) / (penalty1 * scale1)[:, None, None]
    spread = scale**2 * (rho**2 * left + (1 - rho**2) * np.eye(8))
    covariance = x0 @ spread @ x0.T + scale**2 * np.exp(log_penalty)[:, None, None] * np.eye(9)
    dual = np.linalg.solve(covariance, miss := y0[:, None] - x0 @ mean)
    logs = np.log(priors.TIED * tied + (1 - priors.TIED) * free)
    logs -= (np.linalg.slogdet(covariance)[1] + (miss * dual).sum(axis=(1, 2))) / 2
    fit = ShiftModel(problem.target, problem.sources[0], SILENT).fit()
    assert fit.log_evidence == pytest.approx(logsumexp(logs) + np.log(55 / count), abs=0.1)
    expected = np.exp(logs - logsumexp(logs)) @ (mean + spread @ x0.T @ dual)[..., 0]
    assert fit.coefficients == pytest.approx(expected, abs=0.03 * np.abs(expected).max())


def test_axes_are_left_nearly_undamped_where_the_outcome_says_nothing_of_them():
    rng, kept = np.random.default_rng(0), []
    for _ in range(10):
        rows = 3 * rng.normal(size=(12, 2)) @ rng.normal(size=(2, 40)) + rng.normal(size=(12, 40))
        rows, outcome = rows - rows.mean(axis=0), rng.normal(size=12)
        design = compress([rows / 4], [outcome - outcome.mean()], [Baseline.of(np.arange(12))], 40, SILENT)
        kept.append(damp_dominant_axes(design).eigenvalues[-1] / design.eigenvalues[-1])
    assert np.median(kept) > 0.7
