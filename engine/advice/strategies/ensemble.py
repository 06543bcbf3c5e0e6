"""The ensemble of Ramchandran and Mukherjee: a ridge fit for each study, averaged with convex weights."""

import numpy as np

from engine.advice.bayes.eigenbasis import Eigenbasis, by_slot
from engine.advice.bayes.leave_out import Fit, block_residuals
from engine.advice.bayes.penalty_posterior import penalty_posterior
from engine.advice.bayes.problem import Problem
from engine.base.arrays import Floats
from engine.theory.search import best_convex_weights

_FOLDS = 20


def fit_ensemble(problem: Problem, alone: Fit) -> tuple[Floats, Floats, Floats]:
    """Coefficients, held-out residuals and each study's weight. A sample is scored with weights from other folds."""
    members = [(alone.coefficients, alone.residuals), *(source_fit(problem, each.study) for each in problem.sources)]
    coefficients, residuals = np.array([c for c, _ in members]), np.stack([r for _, r in members], axis=2)
    folds = np.arange(len(residuals)) % _FOLDS
    # The sum of squares is a quadratic form in the weights. The last form leaves no fold out.
    forms = np.tensordot(folds != np.arange(_FOLDS + 1)[:, None], residuals.mT @ residuals, 1)
    weights = best_convex_weights(forms, np.ones(forms.shape[:2], bool))
    return weights[-1] @ coefficients, np.matvec(residuals, weights[folds]), weights[-1]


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
