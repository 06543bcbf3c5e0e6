"""Fits every strategy and scores each on the same held-out samples."""

from concurrent.futures import Executor
from dataclasses import dataclass

import numpy as np

from engine.advice.bayes.eigenbasis import merge
from engine.advice.bayes.problem import Problem
from engine.advice.strategies.ensemble import fit_ensemble
from engine.advice.strategies.ridge import fit_ridge, fit_ridge_by_errors, interpolator_residuals
from engine.advice.strategies.scoring import Score
from engine.advice.strategies.shift_corrected import Borrowing, borrow
from engine.advice.strategies.sparse import SparseFit, fit_sparse
from engine.advice.strategies.verdict import Candidate
from engine.base.arrays import Floats
from engine.base.progress import Progress
from engine.base.strategies import Strategy


@dataclass(frozen=True, eq=False)
class Contest:
    candidates: dict[Strategy, Candidate]
    interpolators: dict[Strategy, Score]
    """Scored for comparison, and never recommended."""
    borrowing: Borrowing


def hold_contest(problem: Problem, beside: Executor, progress: Progress) -> Contest:
    own_lasso = beside.submit(fit_sparse, problem, {}, progress)
    design, slots = problem.design, problem.target_slots

    def score(residuals: Floats) -> Score:
        return Score.of(residuals, problem.present)

    def candidate(coefficients: Floats, residuals: Floats, sources: tuple[int, ...] = ()) -> Candidate:
        return Candidate(design.feature_coefficients(coefficients), residuals, score(residuals), sources)

    progress.report(0, "Fitting your study alone")
    ridge = fit_ridge_by_errors if problem.grouped else fit_ridge
    alone = ridge(problem.target, slots)
    candidates = {
        Strategy.MEAN_ONLY: candidate(0 * alone.coefficients, problem.less_mean_of_others(design.outcomes[0])),
        Strategy.TARGET_ONLY: candidate(alone.coefficients, alone.residuals),
    }
    interpolators = {Strategy.TARGET_INTERPOLATOR: score(interpolator_residuals(problem.target, slots))}
    borrowing = borrow(problem, alone, progress.part(0, 0.65))
    kept = {k: source.sign for k, source in enumerate(borrowing.sources) if source.keep}
    pooled_lasso = beside.submit(fit_sparse, problem, kept, progress) if kept else None
    if problem.sources:
        progress.report(0.65, "Pooling all studies")
        stacked = merge([problem.target, *(source.study for source in problem.sources)], design.strengths)
        pooled = ridge(stacked, slots)
        coefficients, residuals, weights = fit_ensemble(problem, alone)
        candidates |= {
            Strategy.POOLED: candidate(pooled.coefficients, pooled.residuals, tuple(range(len(problem.sources)))),
            Strategy.POOLED_WITH_SHIFT: candidate(borrowing.coefficients, borrowing.residuals, tuple(kept)),
            Strategy.ENSEMBLE: candidate(coefficients, residuals, tuple(np.flatnonzero(weights[1:]).tolist())),
        }
        interpolators[Strategy.POOLED_INTERPOLATOR] = score(interpolator_residuals(stacked, slots))
    progress.report(0.8, "Looking for a few strong features")
    candidates[Strategy.SPARSE] = _sparse_candidate(
        problem, own_lasso.result(), pooled_lasso.result() if pooled_lasso else None, tuple(kept)
    )
    return Contest(candidates, interpolators, borrowing)


def _sparse_candidate(problem: Problem, own: SparseFit, pooled: SparseFit | None, kept: tuple[int, ...]) -> Candidate:
    own_score = Score.of(own.residuals, problem.present)
    if pooled and own_score.beats(pooled_score := Score.of(pooled.residuals, problem.present)) < 0.8:
        return Candidate(pooled.coefficients, pooled.residuals, pooled_score, kept, own_score)
    return Candidate(own.coefficients, own.residuals, own_score)
