"""A scenario by brute force: fresh Gaussian data at each point, fitted with numpy and scikit-learn."""

from functools import cache

import numpy as np
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import Lasso, Ridge, RidgeCV

from engine.base.strategies import Strategy
from engine.theory.cases import Cases
from engine.theory.learners import LEAVE_ONE_OUT_PENALTIES
from engine.theory.risks import expected_risks


def ridge(x, y, learner, case):
    if not len(y):
        return np.zeros(x.shape[1])
    if learner.leave_one_out:
        return RidgeCV(LEAVE_ONE_OUT_PENALTIES, fit_intercept=False).fit(x, y).coef_
    penalty = learner.penalty[case]
    return Ridge(penalty, fit_intercept=False).fit(x, y).coef_ if penalty else np.linalg.lstsq(x, y)[0]


def tuned_lasso(x, y):
    """By generalised cross-validation down a short path, which is ten times quicker than LassoCV."""
    scales, n = np.sqrt((x**2).mean(0)), len(y)
    z, best, least, failures = np.asfortranarray(x / scales), np.zeros(x.shape[1]), y @ y / n**2, 0
    model = Lasso(fit_intercept=False, warm_start=True, max_iter=10_000)
    for penalty in np.abs(y @ z).max() / n * 0.7 ** np.arange(1, 21):
        fitted = model.set_params(alpha=penalty).fit(z, y).coef_.copy()
        error = np.sum((y - z @ fitted) ** 2) / max(n - np.count_nonzero(fitted), 1) ** 2
        better = error < least and np.count_nonzero(fitted) <= 0.8 * n
        best, least, failures = (fitted, error, 0) if better else (best, least, failures + 1)
        if failures == 2:
            break
    return best / scales


def debiased(x, y):
    n, penalty = len(y), np.sqrt(np.mean(y**2) / len(y))
    while np.count_nonzero(b := Lasso(penalty, fit_intercept=False, max_iter=10_000).fit(x, y).coef_) > 0.9 * n:
        penalty *= 1.25
    free, residuals = n - np.count_nonzero(b), y - x @ b
    return b + residuals @ x / free, residuals @ residuals / free**2


def song_pools(x, y, study):
    """Equation (3.9) and Proposition 3.3 as printed, for one source and more features than rows."""
    if not study.any():
        return False
    p, (n0, n1), z = x.shape[1], np.bincount(study), x / np.sqrt((x**2).mean(0))
    (own, own_error), (other, error) = (debiased(z[study == k], y[study == k]) for k in (0, 1))
    variance = np.mean(y[study == 0] ** 2)
    signal = np.clip(own @ own - p * own_error, 1e-9, variance - 1e-9)
    snr, ssr = signal / (variance - signal), max(np.sum((own - other) ** 2) - p * (own_error + error), 0) / signal
    return ssr < (p - n0 - n1) / (p - n1) - p**2 / (snr * (p - n1) * (p - n0))


@cache
def planned(scenario):
    return (cases := Cases.swept(scenario)), expected_risks(cases)


def refit(scenario, rng):
    """[point, strategy] the risks on one data set each. Theory gives only the best penalties and weights."""
    cases, plans = planned(scenario)
    geometry, risks = cases.geometry, []
    for case, sizes in enumerate(cases.sizes.astype(int)):
        p, study = int(cases.features[case]), np.repeat(np.arange(len(sizes)), sizes)
        band = np.searchsorted(np.cumsum(geometry.shares) * p, np.arange(p) + 0.5)
        frame = (
            rng.choice([-1, 1], (p, geometry.spread.shape[1]))
            * np.sqrt(geometry.spread / geometry.shares[:, None] / p)[band]
        )
        betas, means = cases.coefficients[case] @ frame.T, geometry.means @ frame[:, : geometry.mean_axes].T
        x = np.vstack([rng.standard_normal((n, p)) for n in sizes])
        for k, group in enumerate(geometry.group):
            rows = x[sizes[:k].sum() :][: sizes[k]]
            rows *= np.sqrt(geometry.variances[group, band])
            rows += means[group]
        y = (x @ betas.T)[np.arange(len(x)), study] + rng.normal(0, np.sqrt(geometry.noise[study]))
        fits = {}
        for strategy, plan in plans.items():
            if strategy is Strategy.TARGET_ONLY:
                fits[strategy] = ridge(x[: sizes[0]], y[: sizes[0]], plan.learners[0], case)
            elif strategy is Strategy.POOLED:
                fits[strategy] = ridge(x, y, plan.learners[0], case)
            elif strategy is Strategy.ENSEMBLE:
                members = [ridge(x[study == k], y[study == k], each, case) for k, each in enumerate(plan.learners)]
                fits[strategy] = plan.mixture[case] @ members
            elif strategy is Strategy.SPARSE:
                fits[strategy] = tuned_lasso(x, y)
            elif strategy is Strategy.SONG_RULE:
                fits[strategy] = fits[Strategy.POOLED if song_pools(x, y, study) else Strategy.TARGET_ONLY]
            else:
                prior = cases.coefficients[case] @ cases.coefficients[case].T / p
                model = KernelRidge(1, kernel="precomputed")
                dual = model.fit(x @ x.T * prior[study][:, study], y, 1 / geometry.noise[study]).dual_coef_
                fits[strategy] = (prior[0, study] * dual) @ x
        risks.append([geometry.test_variances[band] @ (fitted - betas[0]) ** 2 for fitted in fits.values()])
    return np.array(risks)
