"""The table of strategies. Each is fitted, and scored on the same held-out samples."""

from collections.abc import Callable
from concurrent.futures import Executor
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from engine.advice import priors
from engine.advice.bayes.eigenbasis import Eigenbasis, merge
from engine.advice.bayes.problem import Problem
from engine.advice.strategies.ensemble import fit_ensemble
from engine.advice.strategies.ridge import fit_interpolator, fit_ridge, fit_ridge_by_errors
from engine.advice.strategies.scoring import Score
from engine.advice.strategies.shift_corrected import borrow
from engine.advice.strategies.sparse import fit_sparse
from engine.advice.strategies.verdict import Candidate
from engine.base.arrays import Floats
from engine.base.progress import Progress
from engine.base.strategies import Strategy


class Comparison:
    """The fits that several strategies share, and every strategy's candidate."""

    def __init__(self, problem: Problem, beside: Executor, progress: Progress) -> None:
        self.problem, self._ridge = problem, fit_ridge_by_errors if problem.grouped else fit_ridge
        self._own_lasso = beside.submit(fit_sparse, problem, {}, progress)
        progress.report(0, "Fitting your study alone")
        self._alone = self._ridge(problem.target, problem.target_slots)
        self.borrowing = borrow(problem, self._alone, progress.part(0, 0.65))
        self._kept = {k: source.sign for k, source in enumerate(self.borrowing.sources) if source.keep}
        self._pooled_lasso = beside.submit(fit_sparse, problem, self._kept, progress) if self._kept else None
        progress.report(0.65, "Comparing the strategies")
        self.candidates = {s: entry.fit(self) for s, entry in STRATEGIES.items() if problem.sources or not entry.pools}

    def mean_only(self) -> Candidate:
        residuals = self.problem.less_mean_of_others(self.problem.design.outcomes[0])
        return self._candidate(0 * self._alone.coefficients, residuals)

    def target_only(self) -> Candidate:
        return self._candidate(self._alone.coefficients, self._alone.residuals)

    def pooled(self) -> Candidate:
        fit = self._ridge(self._stacked, self.problem.target_slots)
        return self._candidate(fit.coefficients, fit.residuals, *range(len(self.problem.sources)))

    def pooled_with_shift(self) -> Candidate:
        return self._candidate(self.borrowing.coefficients, self.borrowing.residuals, *self._kept)

    def ensemble(self) -> Candidate:
        coefficients, residuals, weights = fit_ensemble(self.problem, self._alone)
        return self._candidate(coefficients, residuals, *np.flatnonzero(weights[1:]).tolist())

    def sparse(self) -> Candidate:
        own, pooled = self._own_lasso.result(), self._pooled_lasso and self._pooled_lasso.result()
        alone = Score.of(own.residuals, self.problem.present)
        if pooled and alone.beats(score := Score.of(pooled.residuals, self.problem.present)) < priors.LIKELY:
            return Candidate(pooled.coefficients, pooled.residuals, score, tuple(self._kept), alone)
        return Candidate(own.coefficients, own.residuals, alone)

    def target_interpolator(self) -> Candidate:
        return self._candidate(*fit_interpolator(self.problem.target, self.problem.target_slots))

    def pooled_interpolator(self) -> Candidate:
        fit = fit_interpolator(self._stacked, self.problem.target_slots)
        return self._candidate(*fit, *range(len(self.problem.sources)))

    @cached_property
    def _stacked(self) -> Eigenbasis:
        problem = self.problem
        return merge([problem.target, *(source.study for source in problem.sources)], problem.design.eigenvalues)

    def _candidate(self, on_axes: Floats, residuals: Floats, *sources: int) -> Candidate:
        score = Score.of(residuals, self.problem.present)
        return Candidate(self.problem.design.feature_coefficients(on_axes), residuals, score, sources)


@dataclass(frozen=True)
class Entry:
    fit: Callable[[Comparison], Candidate]
    pools: bool = False
    clear_win: float | None = None
    """How sure its win must be to replace the default. With None it is no challenger."""


STRATEGIES = {
    Strategy.MEAN_ONLY: Entry(Comparison.mean_only),
    Strategy.TARGET_ONLY: Entry(Comparison.target_only, False, priors.CLEAR_WIN),
    Strategy.POOLED: Entry(Comparison.pooled, True, priors.CLEARER_WIN),
    Strategy.POOLED_WITH_SHIFT: Entry(Comparison.pooled_with_shift, True),
    Strategy.ENSEMBLE: Entry(Comparison.ensemble, True, priors.CLEARER_WIN),
    Strategy.SPARSE: Entry(Comparison.sparse, False, priors.CLEAR_WIN),
    Strategy.TARGET_INTERPOLATOR: Entry(Comparison.target_interpolator),
    Strategy.POOLED_INTERPOLATOR: Entry(Comparison.pooled_interpolator, True),
}
CLEAR_WINS = {strategy: entry.clear_win for strategy, entry in STRATEGIES.items() if entry.clear_win}
