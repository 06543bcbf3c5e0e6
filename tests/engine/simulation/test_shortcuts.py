"""Each shortcut against `lstsq`, scikit-learn or full data."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from sklearn.linear_model import RidgeCV

from engine.base.cholesky import Cholesky
from engine.base.progress import SILENT
from engine.base.strategies import Strategy
from engine.simulation import banded, reduced_data, ridge, tuned_data, wishart
from engine.simulation.draws import standard_features
from engine.simulation.full_data import Fitter
from engine.simulation.sample import Sample
from engine.theory.cases import Cases
from engine.theory.learners import LEAVE_ONE_OUT_PENALTIES
from engine.theory.parameters import Parameter
from engine.theory.risks import expected_risks
from engine.theory.scenario import Distribution, Scenario, Source, Sweep, Tuning


def data(rows, features, seed=0):
    rng = np.random.default_rng(seed)
    x = rng.standard_normal((rows, features))
    return x, x @ rng.standard_normal(features) / np.sqrt(features) + 0.5 * rng.standard_normal(rows)


def gram(x):
    return x @ x.T if ridge.is_wide(x) else x.T @ x


def by_lstsq(x, y, penalty=0.0):
    if penalty:
        # Fitting only the part of y that x can reach is the same problem, and keeps lstsq accurate on repeated rows.
        y = x @ np.linalg.lstsq(x, y)[0]
        x, y = np.vstack([x, np.sqrt(penalty) * np.eye(x.shape[1])]), np.append(y, np.zeros(x.shape[1]))
    return np.linalg.lstsq(x, y)[0]


def by_ridge_cv(x, y):
    return RidgeCV(LEAVE_ONE_OUT_PENALTIES, fit_intercept=False).fit(x, y).coef_


@given(st.integers(2, 90), st.sets(st.integers(0, 300), min_size=1, max_size=8), st.sampled_from([0, 0.1, 40]))
def test_prefixes(features, sizes, penalty):
    x, y = data(300, features)
    sizes = np.array(sorted(sizes))
    expected = [by_lstsq(x[:size], y[:size], penalty) for size in sizes]
    assert np.allclose(ridge.fit_prefixes(x, y, sizes, penalty).T, expected, atol=1e-6)


@pytest.mark.parametrize("shape", [(70, 150), (150, 70), (20, 20), (1, 2)])
@pytest.mark.parametrize("penalties", [[0, 3, 3], [1e-9, 1], np.geomspace(1e-5, 1e4, 14)])
@pytest.mark.parametrize("repeated", [False, True])
def test_many_penalties(shape, penalties, repeated):
    x, y = data(*shape)
    if repeated:
        x[-1] = x[0]
        x[:, -1] = x[:, 0]
    outcomes = np.outer(y, np.arange(1, len(penalties) + 1))
    expected = [by_lstsq(x, outcome, penalty) for outcome, penalty in zip(outcomes.T, penalties, strict=True)]
    assert np.allclose(ridge.fit(x, gram(x), outcomes, np.array(penalties, float)).T, expected, rtol=1e-5, atol=1e-5)


@given(st.integers(10, 80), st.integers(2, 80), st.integers(0, 99))
def test_leave_one_out(rows, features, seed):
    x, y = data(rows, features, seed)
    fitted = ridge.fit_by_leave_one_out(x, gram(x), np.column_stack([y, y[::-1]]), LEAVE_ONE_OUT_PENALTIES, 1)
    assert np.allclose(fitted.T, [by_ridge_cv(x, y), by_ridge_cv(x, y[::-1])], atol=1e-5)


@pytest.mark.parametrize(("shape", "mean"), [((400, 420), 0), ((400, 1200), 0), ((400, 900), 0.3), ((700, 400), 0)])
@pytest.mark.parametrize("expected", [1e-6, 30, 200, 1e6])
def test_the_walk_along_the_grid_ends_where_ridge_cv_does_from_any_start(shape, mean, expected):
    x, y = data(*shape)
    x += mean
    x[-1] = x[0]
    fitted = ridge.fit_by_leave_one_out(x, gram(x), y[:, None], LEAVE_ONE_OUT_PENALTIES, expected)
    assert np.allclose(fitted[:, 0], by_ridge_cv(x, y), atol=1e-5)


@pytest.mark.parametrize("features", [40, 60, 90])
def test_single_precision_serves_only_penalties_that_keep_four_digits(features):
    cases = Cases.of(Scenario(features, 30, 5, (Source(30, 0.3, mean=30),)))
    for penalty, precision in ((1.2, np.float32), (0.8, np.float64)):
        sample = Sample(cases, np.random.default_rng(0), SILENT)
        sample.use_features(features)
        penalty *= 1e-3 * (sample.x**2).sum(1).max()
        sample = Sample(cases, np.random.default_rng(0), SILENT, penalty)
        sample.use_features(features)
        x, y, kernel = sample.x, sample.x[:, 0], sample.row_gram(np.arange(60))
        assert kernel.dtype == precision
        exact = by_lstsq(x, y, penalty)
        assert np.linalg.norm(Cholesky(kernel, penalty).solve(y) @ x - exact) < 2e-3 * np.linalg.norm(exact)


def test_the_interpolator_ignores_weights_and_gradient_descent_reaches_it():
    x, y = data(30, 80)
    fitted = ridge.fit(x, gram(x), y[:, None], np.zeros(1))[:, 0]
    roots = np.sqrt(np.repeat([0.05, 7.0], 15))[:, None]
    assert ridge.fit(x * roots, gram(x * roots), y[:, None] * roots, np.zeros(1))[:, 0] == pytest.approx(fitted)
    descended, step = np.zeros(80), 1.9 / np.linalg.norm(x, 2) ** 2
    for _ in range(600):
        descended += step * x.T @ (y - x @ descended)
    assert descended == pytest.approx(fitted)


SIZES = Sweep(Parameter.SOURCE_SIZE, (0, 9, 40, 150))
SMALL = Scenario(30, 12, 5, (Source(10, 0.3, mean=2), Source(20, 0.6, 2)), sweep=SIZES)


def fitted_and_data(scenario):
    """The simulation's own fits in each case, with the rows that they used."""
    cases, rng = Cases.swept(scenario), np.random.default_rng(0)
    plans, sample = expected_risks(cases), Sample(cases, rng, SILENT)
    for features in np.unique(cases.features):
        chosen = np.flatnonzero(cases.features == features)
        sample.use_features(int(features))
        fits = Fitter(cases, chosen, sample, SILENT).fit_all(plans, rng)
        for column, case in enumerate(chosen):
            rows = np.arange(int(cases.sizes[case].sum()))
            assert list(np.bincount(sample.study[rows], minlength=3)) == list(cases.sizes[case])
            y = sample.outcomes(rows, cases.coefficients[[case]])[:, 0]
            yield case, plans, [fit[:, column] for fit in fits], sample.x[rows], y, sample.study[rows]


@pytest.mark.parametrize(
    "change",
    [
        {},
        {"penalty": 4.0, "source_weight": 0.3},
        {"penalty": Tuning.BEST, "source_weight": None},
        {"penalty": Tuning.BEST},
        {"penalty": Tuning.LEAVE_ONE_OUT},
        {"sweep": Sweep(Parameter.TARGET_SIZE, (0, 5, 80))},
        {"sweep": Sweep(Parameter.FEATURES, (8, 16, 60, 400))},
        {"sweep": Sweep(Parameter.SNR, (0, 1, 9))},
        {"sweep": Sweep.between(Parameter.PENALTY, 0, 50, 15)},
        {"band_shares": (1, 1), "target_variances": (1, 0), "sources": (Source(10, 1), Source(20, 0))},
    ],
)
def test_shared_work_gives_the_fits_of_one_plain_solve_each(change):
    scenario = replace(SMALL, **change)

    def plain(learner, case, x, y, study, used):
        roots = np.sqrt(learner.weights[case, study[used]])
        if scenario.penalty is Tuning.LEAVE_ONE_OUT and used.any():
            return by_ridge_cv(x[used], y[used])
        return by_lstsq(x[used] * roots[:, None], y[used] * roots, learner.penalty[case])

    for case, plans, (alone, pooled, ensemble), x, y, study in fitted_and_data(scenario):
        plan = plans[Strategy.ENSEMBLE]
        members = [plain(learner, case, x, y, study, study == k) for k, learner in enumerate(plan.learners)]
        assert alone == pytest.approx(members[0], abs=1e-6)
        assert pooled == pytest.approx(
            plain(plans[Strategy.POOLED].learners[0], case, x, y, study, study >= 0), abs=1e-6
        )
        assert ensemble == pytest.approx(plan.mixture[case] @ members, abs=1e-6)


def test_the_shift_correction_is_ridge_on_stacked_coefficients():
    scenario = replace(SMALL, strategies=(Strategy.POOLED_WITH_SHIFT,))
    cases = Cases.swept(scenario)
    for case, _, (fitted,), x, y, study in fitted_and_data(scenario):
        factor, scale = cases.coefficients[case], np.sqrt(cases.geometry.noise)[study]
        stacked = (factor[study][:, :, None] * x[:, None]).reshape(len(x), -1) / scale[:, None]
        assert fitted == pytest.approx(factor[0] @ by_lstsq(stacked, y / scale, 30).reshape(-1, 30))


@pytest.mark.parametrize("rows", [12, 24, 26, 60])
def test_rotating_real_data_into_reduced_form_keeps_the_fit(rows):
    d, r, features = 2, 3, 25
    x, _ = data(rows, features)
    y = x[:, :d] @ [1, -2] + data(rows, 1, seed=1)[1]
    rotation, informative = np.linalg.qr(np.column_stack([x[:, :d], y]), mode="complete")
    top, others = np.vsplit(rotation.T @ x[:, d:], [r])
    if rows <= features:
        free = np.linalg.svd(others)[2][len(others) :].T
        basis, noise = np.linalg.qr(free @ free.T @ top.T)
        fitted = reduced_data.fit_wide(informative[None, :r], noise.T[None])[0]
        rest = basis @ fitted[d:]
    else:
        basis, noise = np.linalg.qr(top.T, mode="complete")
        seen, unseen = np.hsplit(others @ basis, [r])
        slopes = np.linalg.lstsq(unseen, seen)[0]
        fitted = reduced_data.fit_tall(informative[None, :r], noise[:r].T[None], (seen - unseen @ slopes)[None])[0]
        rest = basis @ np.append(fitted[d:], -slopes @ fitted[d:])
    assert np.append(fitted[:d], rest) == pytest.approx(by_lstsq(x, y))


@pytest.mark.parametrize(("target", "source"), [(1, 2), (4, 6), (7, 9), (9, 25)])
@pytest.mark.parametrize(("random_partition", "penalty"), [(False, 0), (True, 0), (False, 0.05), (True, 4)])
def test_reduced_data_have_the_distribution_of_full_data(target, source, random_partition, penalty):
    p, count, rng = 13, 1500, np.random.default_rng(5)
    scenario = Scenario(
        p, target, 4, (Source(source, 0.5, 2, mean=3),), equal_ensemble_weights=True, random_partition=random_partition,
        target_mean=1, penalty=penalty,
    )  # fmt: skip
    cases = Cases.of(scenario)
    plans = expected_risks(cases)
    assert reduced_data.applies(cases, plans)
    reduced = reduced_data.replicates(cases, plans, 4 * count, rng, SILENT)[:, 0]

    is_source = np.arange(target + source) >= target
    signal, shift = np.moveaxis(stats.ortho_group.rvs(p, count, rng)[..., :2] * np.sqrt([4, 2]), -1, 0)
    x = rng.standard_normal((count, target + source, p)) + np.eye(p)[1 * is_source] * (1 + 2 * is_source[:, None])
    y = np.matvec(x, signal) + is_source * np.matvec(x, shift) + rng.normal(0, np.sqrt(1 + is_source), x.shape[:2])
    order = np.argsort(rng.random(y.shape) * random_partition, axis=1, kind="stable")
    dealt_x, dealt_y = np.take_along_axis(x, order[..., None], 1), np.take_along_axis(y, order, 1)

    def fit(x, y):
        extended = np.concatenate([x, np.tile(np.sqrt(penalty) * np.eye(p), (count, 1, 1))], axis=1)
        return np.matvec(np.linalg.pinv(extended)[..., : y.shape[1]], y)

    halves = [fit(dealt_x[:, part], dealt_y[:, part]) for part in (~is_source, is_source)]
    fits = fit(x[:, :target], y[:, :target]), fit(x, y), sum(halves) / 2
    for fitted, risks in zip(fits, reduced.T, strict=True):
        assert stats.ks_2samp(((fitted - signal) ** 2).sum(1), risks).pvalue > 0.001


@pytest.mark.parametrize(("rows", "columns", "penalty"), [(300, 300, 30), (200, 400, 0.01), (17, 8, 1), (90, 90, 1e-6)])
def test_the_band_gives_the_ridge_fit_and_what_it_leaves_out_is_negligible(rows, columns, penalty, monkeypatch):
    rng, r, sizes = np.random.default_rng(0), 3, np.array([[rows], [columns], [penalty]], float)
    informative, first = rng.normal(0, 9, (1, r, r)), banded.block(rng, sizes[1], sizes[0], r).mT
    depth = len(list(banded.blocks(rng, *sizes, r, SILENT)))
    monkeypatch.setattr(banded, "_NEGLIGIBLE", 1e-300)
    rest = list(banded.blocks(rng, *sizes, r, SILENT))
    x = np.zeros((r * len(rest) + r, r * len(rest) + 2 * r - 1))
    x[:r, : 2 * r - 1] = np.hstack([informative[0, :, :-1], first[0]])
    for i, pair in enumerate(reversed(rest), 1):
        x[i * r :][:r, i * r - 1 :][:, : 2 * r] = np.hstack([pair[0][0], pair[1][0]])
    expected = by_lstsq(x, np.pad(informative[0, :, -1], (0, len(x) - r)), penalty)
    along, across = banded.fit(informative, first, rest[-depth:], sizes[2])
    assert [*along[0], *across] == pytest.approx([*expected[:2], np.linalg.norm(expected[2:])], rel=1e-5)


@given(st.integers(3, 60), st.integers(7, 60), st.sampled_from([0, 10]), st.integers(0, 99))
def test_leave_one_out_from_the_noise_spectrum_is_ridge_cv(rows, features, mean, seed):
    x, y = data(rows, features, seed)
    x[: rows // 2, 0] += mean
    vectors, roots, _ = np.linalg.svd(x[:, 3:], full_matrices=False)
    noise = tuned_data.NoiseSpectrum(roots**2, vectors, vectors**2)
    along, across = tuned_data.fit(x[:, :3], y, noise, LEAVE_ONE_OUT_PENALTIES)
    expected = by_ridge_cv(x, y)
    assert [*along, across] == pytest.approx([*expected[:3], np.linalg.norm(expected[3:])], abs=1e-5)


def test_drawn_eigenvectors_stay_orthonormal_and_evenly_spread_over_many_rows():
    vectors = wishart.eigenvectors(np.random.default_rng(0), 300, 250, SILENT)
    assert vectors.T @ vectors == pytest.approx(np.eye(250), abs=1e-10)
    # An entry of a random unit vector is nearly normal, with a variance of 1 over its length.
    assert stats.kstest(vectors[:, -5:].ravel() * np.sqrt(300), "norm").pvalue > 0.001


@pytest.mark.parametrize(("rows", "columns"), [(1, 4), (5, 9), (9, 5)])
def test_drawn_eigenvalues_and_eigenvectors_make_a_wishart_matrix(rows, columns):
    rng, made = np.random.default_rng(0), []
    for _ in range(1000):
        vectors = wishart.eigenvectors(rng, rows, min(rows, columns), SILENT)
        made.append(vectors * wishart.eigenvalues(rng, rows, columns) @ vectors.T)
    assert vectors.T @ vectors == pytest.approx(np.eye(min(rows, columns)))
    noise = rng.standard_normal((5000, rows, columns))
    for entry in ((0, 0), (0, -1), (-1, -1)):
        assert stats.ks_2samp(np.array(made)[:, *entry], (noise @ noise.mT)[:, *entry]).pvalue > 0.001


@pytest.mark.parametrize(("target", "source", "random_partition"), [(4, 6, False), (9, 25, False), (8, 12, True)])
def test_tuned_data_have_the_distribution_of_ridge_cv_on_full_data(target, source, random_partition):
    p, count, rng = 13, 200, np.random.default_rng(5)
    scenario = Scenario(
        p, target, 4, (Source(source, 0.5, 2, mean=3),), Tuning.LEAVE_ONE_OUT, equal_ensemble_weights=True,
        random_partition=random_partition, target_mean=1, target_variances=(4,),
    )  # fmt: skip
    cases = Cases.of(scenario)
    plans = expected_risks(cases)
    drawn = np.vstack([tuned_data.replicate(cases, plans, rng, SILENT) for _ in range(count)])

    is_source, full = np.arange(target + source) >= target, []
    for signal, shift in (stats.ortho_group.rvs(p, count, rng)[..., :2] * np.sqrt([1, 0.5])).mT:
        x = rng.normal(0, 2, (target + source, p)) + np.eye(p)[1 * is_source] * (1 + 2 * is_source[:, None])
        y = x @ signal + is_source * (x @ shift) + rng.normal(0, np.sqrt(1 + is_source))
        part = rng.permutation(is_source) if random_partition else is_source
        ensemble = (by_ridge_cv(x[part], y[part]) + by_ridge_cv(x[~part], y[~part])) / 2
        fits = np.array([by_ridge_cv(x[:target], y[:target]), by_ridge_cv(x, y), ensemble])
        full.append(4 * ((fits - signal) ** 2).sum(1))
    assert min(stats.ks_2samp(full, drawn).pvalue) > 0.001


def test_features_are_standard_and_of_their_kind():
    frequencies, rng = np.array([0.1, 0.5]), np.random.default_rng(0)
    drawn = {kind: standard_features(rng, kind, 100_000, frequencies) for kind in Distribution}
    for x in drawn.values():
        assert (x.mean(0), x.var(0)) == (pytest.approx([0, 0], abs=0.015), pytest.approx([1, 1], abs=0.035))
    assert (stats.kurtosis(drawn[Distribution.HEAVY_TAILED]) > 2).all()
    counts = np.unique(drawn[Distribution.GENOTYPE][:, 0], return_counts=True)[1]
    assert counts / 100_000 == pytest.approx([0.81, 0.18, 0.01], abs=0.005)
