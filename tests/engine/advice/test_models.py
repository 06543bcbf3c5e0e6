"""Each shortcut against the slow way: dense matrices, refits, lstsq and scikit-learn."""

import numpy as np
import pytest
from scipy.linalg import block_diag, helmert
from scipy.optimize import minimize
from sklearn.linear_model import Lasso, LassoLars, Ridge

from engine.advice.bayes.eigenbasis import merge
from engine.advice.bayes.leave_out import leave_out
from engine.advice.bayes.penalty_posterior import LOG_GRID, log_sum, penalty_posterior, reference_prior
from engine.advice.bayes.posterior_draws import draw_shift_model
from engine.advice.bayes.ridge import fit_interpolator
from engine.advice.bayes.shift_model import ShiftModel
from engine.advice.priors import SCALE_DENSITY
from engine.advice.strategies import sparse
from engine.advice.strategies.ensemble import source_fit
from engine.advice.strategies.lasso import lasso_path
from engine.base.progress import SILENT
from engine.data.studies import Study
from engine.theory.search import best_convex_weights
from tests.engine.advice.problems import problem_from
from tests.known_truth import Setting, World


def problem_of(features, shared=0):
    """A target in which two samples have two rows, and a source that measured `shared` of its samples again."""
    world = World(Setting(features=features, snr=6), features)
    target, source = world.study("t", 16, world.coefficients), world.study("s", 24, world.shifted())
    target = Study("t", target.features, target.outcome, (*target.ids[:14], "t0", "t9"))
    source = Study("s", source.features, source.outcome, target.ids[1 : 1 + shared] + source.ids[shared:])
    return problem_from(target, source)


@pytest.fixture(params=[(5, 0), (5, 3), (28, 8), (90, 0), (90, 8)], ids=str)
def problem(request):
    return problem_of(*request.param)


def refit_residuals(problem, fit, studies=(0, 1)):
    """Drop each sample from every study, centre again, call fit(rows, outcome), and predict the sample."""
    design, residuals = problem.design, np.zeros(problem.present.shape)
    for i, slots in enumerate(problem.slots[0]):
        own = slots[slots >= 0]
        kept = [labels != problem.labels[0][own[0]] for labels in problem.labels]
        rows = np.vstack([helmert(kept[k].sum()) @ design.coordinates[k][kept[k]] for k in studies])
        outcome = np.concatenate([helmert(kept[k].sum()) @ design.outcomes[k][kept[k]] for k in studies])
        left = design.outcomes[0] - design.coordinates[0] @ fit(rows, outcome)
        residuals[i, : len(own)] = left[own] - left[kept[0]].mean()
    return residuals


def ridge(penalty):
    return lambda rows, outcome: Ridge(penalty, fit_intercept=False).fit(rows, outcome).coef_


@pytest.mark.parametrize("axes_known", [False, True])
def test_pooled_ridge_holds_out_whole_samples_exactly(problem, axes_known):
    stacked = merge([problem.target, problem.sources[0].study], problem.design.eigenvalues if axes_known else None)
    residuals = leave_out(stacked.precisions(np.array([0.3])), stacked.present, problem.target_slots)[0][0]
    assert residuals == pytest.approx(refit_residuals(problem, ridge(0.3)), abs=1e-8)


def test_the_interpolator_is_lstsq(problem):
    stacked = merge([problem.target, problem.sources[0].study], problem.design.eigenvalues)
    expected = refit_residuals(problem, lambda rows, outcome: np.linalg.lstsq(rows, outcome)[0])
    assert fit_interpolator(stacked, problem.target_slots)[1] == pytest.approx(expected, abs=1e-3)


def test_an_ensemble_member_never_sees_the_sample_that_it_predicts(problem):
    source = problem.sources[0].study
    penalty = penalty_posterior(source).at(np.array([0.5]))[0][0]
    assert source_fit(problem, source)[1] == pytest.approx(refit_residuals(problem, ridge(penalty), [1]), abs=1e-8)


def test_convex_weights_match_a_constrained_optimiser():
    residuals = np.random.default_rng(0).normal(size=(30, 4)) @ (np.eye(4) + 0.8) * [1, 1.1, 1.2, 3]
    best = minimize(
        lambda w: np.mean((residuals @ w) ** 2),
        np.full(4, 0.25),
        bounds=[(0, 1)] * 4,
        constraints={"type": "eq", "fun": lambda w: w.sum() - 1},
        tol=1e-12,
    )
    assert best_convex_weights((residuals.T @ residuals)[None], np.ones((1, 4), bool))[0] == pytest.approx(
        best.x, abs=1e-4
    )


def test_the_evidence_is_the_integral_of_the_restricted_likelihood(problem):
    contrasts = helmert(16)
    rows, outcome = contrasts @ problem.design.coordinates[0], contrasts @ problem.design.outcomes[0]
    log_scales, logs = np.linspace(-9, 6, 1501), []
    for log_penalty, prior in zip(LOG_GRID, reference_prior(problem.target), strict=True):
        covariance = rows @ rows.T + np.exp(log_penalty) * np.eye(15)
        squares = outcome @ np.linalg.solve(covariance, outcome) / np.exp(2 * log_scales)
        logs.append(prior - (np.linalg.slogdet(covariance)[1] + squares) / 2 - 15 * log_scales)
    expected = log_sum(np.array(logs)) + np.log(SCALE_DENSITY * 0.01 * (LOG_GRID[1] - LOG_GRID[0]))
    assert penalty_posterior(problem.target).log_evidence == pytest.approx(expected, abs=0.02)


def joint_model(problem, each, penalty, scale):
    """Loadings of all rows, and of the target's coefficients, on independent normals (g, d, source noise, noise)."""
    own, other = problem.design.coordinates
    remeasured = (problem.labels[0][:, None] == problem.labels[1]) * 1.0
    rho, apart, identity = each.correlation, np.sqrt(1 - each.correlation**2), np.eye(own.shape[1])
    repeated_noise = each.noise_slope * np.sqrt(each.penalty) * remeasured
    noise = np.diag(np.sqrt(penalty + each.noise_slope**2 * each.penalty * (1 - remeasured.sum(axis=1))))
    target = scale * np.hstack([rho * own, apart * own, repeated_noise, noise])
    source = each.scale * np.hstack([other, 0 * other, np.sqrt(each.penalty) * np.eye(24), np.zeros((24, 16))])
    return np.vstack([target, source]), scale * np.hstack(
        [rho * identity, apart * identity, np.zeros((len(identity), 40))]
    )


def test_transfer_is_the_joint_gaussian_model(problem):
    model = ShiftModel(problem.target, problem.sources[0], SILENT)
    contrasts, outcome = block_diag(helmert(16), helmert(24)), np.concatenate(problem.design.outcomes)
    labels, present = np.concatenate(problem.labels), np.hstack([problem.present, problem.sources[0].study.present])
    assert any(each.noise_slope for each in model.slices) == (problem.sources[0].study.present.sum() >= 5)
    for index in (0, len(model.slices) // 2, len(model.slices) - 1):
        each, node = model.slices[index], (index, 12, 1)
        penalty, scale = model.nodes.penalties[node], model.nodes.scales[node]
        loadings, on_coefficients = joint_model(problem, each, penalty, scale)
        precision = contrasts.T @ np.linalg.solve(contrasts @ loadings @ loadings.T @ contrasts.T, contrasts)
        model.weights = np.zeros_like(model.weights)
        model.weights[node] = 1
        assert model._coefficients() == pytest.approx(on_coefficients @ loadings.T @ precision @ outcome, abs=1e-6)
        products = model._precisions(each, np.array([penalty]), np.array([scale]))
        for residuals, slots in zip(leave_out(products, present, 2)[0][0], problem.slots[0], strict=True):
            block = np.flatnonzero(labels == labels[slots[0]])
            expected = np.linalg.solve(precision[np.ix_(block, block)], (precision @ outcome)[block])[block < 16]
            assert residuals[slots >= 0] == pytest.approx(expected, abs=1e-6)

        # The draws' mean SNR against the exact second moment of the signal on the target's rows.
        signal = problem.design.coordinates[0] @ on_coefficients
        gain = signal @ loadings.T @ precision
        second_moment = ((gain @ outcome) ** 2).sum() + np.trace(signal @ signal.T - gain @ loadings @ signal.T)
        draws = draw_shift_model(model)
        assert np.mean(draws.snr * draws.noise) == pytest.approx(second_moment / (15 - 2), rel=0.1)


@pytest.mark.parametrize("features", [12, 500])
def test_a_lasso_fold_is_scikit_learns_fit_to_the_remaining_rows(features):
    problem = problem_of(features, shared=8)
    design, fold = problem.design, np.array([0, 5, 9])
    studies = [
        sparse._Rows(*each)
        for each in zip(design.features, design.outcomes, design.baselines, problem.slots, strict=True)
    ]
    gone = problem.labels[0][problem.slots[0][fold, 0]]
    kept = [~np.isin(labels, gone) for labels in problem.labels]
    rows = np.vstack([x[k] - x[k].mean(axis=0) for x, k in zip(design.features, kept, strict=True)])
    outcome = np.concatenate([y[k] - y[k].mean() for y, k in zip(design.outcomes, kept, strict=True)])
    _, path = sparse._paths(studies, [np.array([1, 2]), fold], [None, None], SILENT)
    fitted = path.averaged(np.eye(sparse._STEPS)[2], features)
    penalty = np.abs((outcome - rows @ fitted) @ rows).max() / len(outcome)
    assert 0 < np.count_nonzero(fitted) < 20
    assert fitted == pytest.approx(Lasso(penalty, fit_intercept=False, tol=1e-10).fit(rows, outcome).coef_, abs=1e-2)


@pytest.mark.parametrize(("features", "likeness"), [(30, 0.0), (200, 0.5), (60, 0.99)])
def test_the_exact_lasso_is_scikit_learns(features, likeness):
    study = World(Setting(features, neighbour_correlation=likeness), 0).studies().target
    rows, outcome = study.features, study.outcome
    found = lasso_path(rows.T @ rows / 60, outcome @ rows / 60, np.array([0.1]), 1e-6, SILENT)[:, 0]
    expected = Lasso(0.1, fit_intercept=False, tol=1e-12, max_iter=100_000).fit(rows, outcome).coef_
    assert found == pytest.approx(expected, abs=1e-6)


def test_a_lasso_with_as_many_features_as_rows_is_right_and_needs_few_solves(monkeypatch):
    study = World(Setting(300, 300, snr=1), 0).studies().target
    rows, outcome = study.features, study.outcome
    penalties, solves, solve = np.abs(outcome @ rows).max() * np.geomspace(1, 0.003, 12), [], np.linalg.solve
    monkeypatch.setattr(np.linalg, "solve", lambda *system: solves.append(system) or solve(*system))
    found = lasso_path(rows.T @ rows, outcome @ rows, penalties, sparse._TOLERANCE, SILENT)
    assert len(solves) < 30
    for coefficients, penalty in zip(found.T, penalties, strict=True):
        expected = LassoLars(penalty / 300, fit_intercept=False).fit(rows, outcome).coef_
        assert np.mean((rows @ (coefficients - expected)) ** 2) < 0.005 * np.mean((outcome - rows @ expected) ** 2)


@pytest.mark.parametrize(("features", "likeness"), [(40, 0.8), (40, 0.99), (300, 0.9), (300, 0.999)])
def test_the_whole_path_predicts_as_scikit_learns_does_on_correlated_features(features, likeness):
    study = World(Setting(features, 120, snr=50, active=5, neighbour_correlation=likeness), 0).studies().target
    rows, outcome = study.features, study.outcome
    penalties = np.abs(outcome @ rows).max() * np.geomspace(1, 0.003, 12)
    found = lasso_path(rows.T @ rows, outcome @ rows, penalties, sparse._TOLERANCE, SILENT)
    for coefficients, penalty in zip(found.T, penalties, strict=True):
        expected = LassoLars(penalty / 120, fit_intercept=False).fit(rows, outcome).coef_
        assert np.mean((rows @ (coefficients - expected)) ** 2) < 0.005 * np.mean((outcome - rows @ expected) ** 2)
