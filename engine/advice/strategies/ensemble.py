"""The ensemble of Ramchandran and Mukherjee: a ridge fit for each study, averaged with convex weights."""

import numpy as np
from scipy.optimize import nnls

from engine.advice.bayes.eigenbasis import Eigenbasis, by_slot
from engine.advice.bayes.leave_out import Fit, block_residuals
from engine.advice.bayes.penalty_posterior import penalty_posterior
from engine.advice.bayes.problem import Problem
from engine.base.arrays import Floats

_FOLDS = 20


def convex_weights(residuals: Floats) -> Floats:
    """The weights on the simplex that minimise the sum of squares of `residuals` @ weights."""
    # The optimum under a soft constraint on the sum is a multiple of the one under the exact constraint.
    scaled = residuals / (np.linalg.norm(residuals, axis=0).min() or 1)
    weights, _ = nnls(np.vstack([scaled, np.ones(scaled.shape[1])]), np.r_[np.zeros(len(scaled)), 1])
    return weights / weights.sum()


def fit_ensemble(problem: Problem, alone: Fit) -> tuple[Floats, Floats, Floats]:
    """Coefficients, held-out residuals and each study's weight. A sample is scored with weights from other folds."""
    members = [(alone.coefficients, alone.residuals), *(source_fit(problem, each.study) for each in problem.sources)]
    coefficients, residuals = np.array([c for c, _ in members]), np.stack([r for _, r in members], axis=2)
    folds = np.arange(len(residuals)) % _FOLDS
    nested = np.empty(residuals.shape[:2])
    for fold in np.unique(folds):
        nested[folds == fold] = residuals[folds == fold] @ convex_weights(np.concatenate(residuals[folds != fold]))
    weights = convex_weights(np.concatenate(residuals))
    return weights @ coefficients, nested, weights


def source_fit(problem: Problem, source: Eigenbasis) -> tuple[Floats, Floats]:
    """A source's own fit, with the target's intercept, scored without the source's rows of each sample."""
    penalty = penalty_posterior(source).at(np.array([0.5]))[0]
    coefficients = source.coefficients(penalty, np.ones(1))
    rows = problem.design.coordinates[0]
    residuals = problem.held_out(problem.design.outcomes[0] - rows @ coefficients)
    if source.present.any():
        # Without the rows J, β falls by Xᵀ(XXᵀ + λI)⁻¹E_J times their block residuals.
        removed = block_residuals(source.precisions(penalty)[0], source.present)
        indicators = by_slot(source.responses, len(removed))
        changes = (np.einsum("bs,msb->bm", removed, indicators) / (source.eigenvalues + penalty)) @ source.rows
        own = np.einsum("bsr,br->bs", rows[problem.slots[0]], changes) * problem.present
        residuals += problem.design.baselines[0].held_out(own, problem.slots[0])
    return coefficients, residuals
