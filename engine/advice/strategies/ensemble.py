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
    """Returns the coefficients, held-out residuals and studies' weights. A sample's weights come from other folds."""
    source_fits = (source_fit(problem, source.study) for source in problem.sources)
    member_coefficients, member_residuals = zip((alone.coefficients, alone.residuals), *source_fits, strict=True)
    coefficients, residuals = np.array(member_coefficients), np.stack(member_residuals, axis=2)
    folds = np.arange(len(residuals)) % _FOLDS
    # The sum of squares is a quadratic form in the weights. The last form leaves no fold out.
    forms = np.tensordot(folds != np.arange(_FOLDS + 1)[:, None], residuals.mT @ residuals, 1)
    weights = best_convex_weights(forms, np.ones(forms.shape[:2], bool))
    return weights[-1] @ coefficients, np.matvec(residuals, weights[folds]), weights[-1]


def source_fit(problem: Problem, source: Eigenbasis) -> tuple[Floats, Floats]:
    """Returns a source's own fit, with the target's intercept, scored without the source's rows of each sample."""
    penalty = penalty_posterior(source).at(np.array([0.5]))[0]
    coefficients = source.coefficients(penalty, np.ones(1))
    rows = problem.design.coordinates[0]
    residuals = problem.held_out(problem.design.outcomes[0] - rows @ coefficients)
    if source.present.any():
        # Without the rows J, β falls by Xᵀ(XXᵀ + λI)⁻¹E_J times their block residuals.
        removed = block_residuals(source.precisions(penalty)[0], source.present)
        indicators = by_slot(source.responses, len(removed))
        changes = (np.einsum("bs,msb->bm", removed, indicators) / (source.eigenvalues + penalty)) @ source.rows
        on_target = np.where(problem.present, np.einsum("bsr,br->bs", rows[problem.slots[0]], changes), 0)
        residuals += problem.design.baselines[0].held_out(on_target, problem.slots[0])
    return coefficients, residuals
