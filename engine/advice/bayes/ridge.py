"""One ridge regression, averaged over its penalty, with its errors on held-out samples."""

import numpy as np

from engine.advice.bayes.eigenbasis import Eigenbasis
from engine.advice.bayes.leave_out import Fit, average, leave_out, reweigh, weighed_by_errors
from engine.advice.bayes.penalty_posterior import LOG_GRID, penalty_posterior, reference_prior
from engine.base.arrays import Floats

_MOST_PRODUCTS = 2_000_000


def fit_ridge(study: Eigenbasis, target_slots: int, prior: Floats | None = None) -> Fit:
    """Averages the fits over the penalty's posterior. `prior` is as `penalty_posterior` takes it."""
    posterior = penalty_posterior(study, prior)
    residuals, log_densities = _held_out(study, posterior.penalties, posterior.scales, target_slots)
    log_weights = np.log(np.maximum(posterior.weights, 1e-300)) + posterior.log_evidence
    residuals, without = reweigh(log_weights[:, None] - log_densities, residuals)
    return Fit(study.coefficients(posterior.penalties, posterior.weights), residuals, posterior.log_evidence, without)


def fit_ridge_by_errors(study: Eigenbasis, target_slots: int, prior: Floats | None = None) -> Fit:
    """Averages the fits with weights from their held-out errors, for rows that are not independent."""
    penalties, present = np.exp(LOG_GRID[::4]), study.present[:, :target_slots]
    unweighted = np.zeros(len(present))
    residuals = _held_out(study, penalties, np.ones(len(penalties)), target_slots)[0]
    fits = [
        weighed_by_errors(Fit(study.coefficients(penalty[None], np.ones(1)), held_out, 0, unweighted), present)
        for penalty, held_out in zip(penalties, residuals, strict=True)
    ]
    density = reference_prior(study) if prior is None else prior
    return average(fits, np.exp(density[::4]))[0]


def fit_interpolator(study: Eigenbasis, target_slots: int) -> tuple[Floats, Floats]:
    """Returns the minimum-norm least-squares fit and its held-out residuals, as the limit of a vanishing penalty."""
    eigenvalues = study.eigenvalues[study.eigenvalues > 0]
    penalty = np.array([max(1e-6 * eigenvalues.min(initial=1), 1e-12 * eigenvalues.max(initial=1))])
    return study.coefficients(penalty, np.ones(1)), _held_out(study, penalty, np.ones(1), target_slots)[0][0]


def _held_out(study: Eigenbasis, penalties: Floats, scales: Floats, target_slots: int) -> tuple[Floats, Floats]:
    """Runs `leave_out` at each penalty, a few at a time, since the products of large groups would fill the memory."""
    step, parts = max(1, _MOST_PRODUCTS // study.residual_products.size), []
    for start in range(0, len(penalties), step):
        part = slice(start, start + step)
        products = study.precisions(penalties[part]) / scales[part, None, None, None] ** 2
        parts.append(leave_out(products, study.present, target_slots))
    residuals, log_densities = zip(*parts, strict=True)
    return np.concatenate(residuals), np.concatenate(log_densities)
