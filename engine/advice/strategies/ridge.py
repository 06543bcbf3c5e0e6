"""The strategies that are one ridge regression: on the target, on all studies, and with no penalty."""

import numpy as np

from engine.advice.bayes.eigenbasis import Eigenbasis
from engine.advice.bayes.leave_out import Fit, average, leave_out, reweigh, weighed_by_errors
from engine.advice.bayes.penalty_posterior import LOG_GRID, penalty_posterior, reference_prior
from engine.base.arrays import Floats


def fit_ridge(study: Eigenbasis, target_slots: int) -> Fit:
    """Ridge regression, averaged over the penalty's posterior."""
    posterior = penalty_posterior(study)
    products = study.precisions(posterior.penalties) / posterior.scales[:, None, None, None] ** 2
    residuals, log_densities = leave_out(products, study.present, target_slots)
    log_weights = np.log(np.maximum(posterior.weights, 1e-300)) + posterior.log_evidence
    residuals, without = reweigh(log_weights[:, None] - log_densities, residuals)
    return Fit(study.coefficients(posterior.penalties, posterior.weights), residuals, posterior.log_evidence, without)


def fit_ridge_by_errors(study: Eigenbasis, target_slots: int) -> Fit:
    """Ridge regression averaged over the penalty by held-out errors, for rows that are not independent."""
    penalties, unweighted = np.exp(LOG_GRID[::4]), np.zeros(len(study.present))
    residuals = leave_out(study.precisions(penalties), study.present, target_slots)[0]
    fits = [
        weighed_by_errors(Fit(study.coefficients(penalty[None], np.ones(1)), left, 0, unweighted))
        for penalty, left in zip(penalties, residuals, strict=True)
    ]
    return average(fits, np.exp(reference_prior(study)[::4]))[0]


def fit_interpolator(study: Eigenbasis, target_slots: int) -> tuple[Floats, Floats]:
    """The minimum-norm least-squares fit and its held-out residuals, as the limit of a vanishing penalty."""
    eigenvalues = study.eigenvalues[study.eigenvalues > 0]
    penalty = max(1e-6 * eigenvalues.min(initial=1), 1e-12 * eigenvalues.max(initial=1))
    residuals = leave_out(study.precisions(np.array([penalty])), study.present, target_slots)[0][0]
    return study.coefficients(np.array([penalty]), np.ones(1)), residuals
