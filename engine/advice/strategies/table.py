"""The table of strategies, and how each is fitted once the features and the outcome have been prepared one way."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace

import numpy as np

from engine.advice import priors
from engine.advice.bayes.eigenbasis import Eigenbasis, merge
from engine.advice.bayes.problem import Problem
from engine.advice.bayes.ridge import fit_interpolator, fit_ridge, fit_ridge_by_errors
from engine.advice.strategies.ensemble import fit_ensemble, source_fit
from engine.advice.strategies.shift_corrected import Borrowing
from engine.advice.strategies.sparse import fit_sparse
from engine.base.arrays import Floats
from engine.base.parallel import cached_property
from engine.base.progress import Progress
from engine.base.strategies import Strategy


@dataclass(frozen=True, eq=False)
class LinearFit:
    coefficients: Floats
    """On the standardised features."""
    residuals: Floats
    """Held out, by [sample, slot]."""
    sources: tuple[int, ...] = ()
    on_models: Floats = field(default_factory=lambda: np.zeros(0))
    unpooled: "LinearFit | None" = None
    """The same method without its sources, where that is not plain ridge."""


class Fits:
    def __init__(self, problem: Problem, spread: float, progress: Progress, lead: "Fits | None") -> None:
        """`spread` is the unit of the problem's outcome, and `lead` has the weightiest way's fits."""
        self.problem, self._spread, self._progress = problem, spread, progress
        self._ridge = fit_ridge_by_errors if problem.grouped else fit_ridge
        self._alone = self._ridge(problem.target, problem.target_slots)
        self._all = tuple(range(len(problem.sources)))
        self.borrowing: Borrowing = Borrowing(problem, self._alone, progress, lead.borrowing if lead else None)

    def mean_only(self) -> LinearFit:
        return self._from_axes(0 * self._alone.coefficients, self.problem.held_out(self.problem.design.outcomes[0]))

    def target_only(self) -> LinearFit:
        return self._from_axes(self._alone.coefficients, self._alone.residuals)

    def pooled(self) -> LinearFit:
        fit = self._ridge(self._stacked, self.problem.target_slots)
        return self._from_axes(fit.coefficients, fit.residuals, *self._all)

    def pooled_with_shift(self) -> LinearFit:
        fit = self.borrowing.fit
        on_axes, on_models = np.split(fit.coefficients, [len(self._alone.coefficients)])
        return replace(self._from_axes(on_axes, fit.residuals, *self.borrowing.kept), on_models=on_models)

    def ensemble(self) -> LinearFit:
        coefficients, residuals, weights = fit_ensemble(self.problem, self._alone)
        return self._from_axes(coefficients, residuals, *np.flatnonzero(weights[1:]).tolist())

    def sparse(self) -> LinearFit:
        own = LinearFit(*fit_sparse(self.problem, {}, self._progress))
        if not (signs := {k: sign for k, sign in self.borrowing.kept.items() if k in self._all}):
            return own
        return LinearFit(*fit_sparse(self.problem, signs, self._progress), tuple(signs), unpooled=own)

    def source_model(self) -> LinearFit:
        """One ridge regression on the sources' rows or, if none has rows, the mean of their models as they stand."""
        problem, models = self.problem, self.problem.models.predictions
        if problem.sources:
            first, *others = (source.study for source in problem.sources)
            return self._from_axes(*source_fit(problem, merge([first, *others]) if others else first), *self._all)
        on_models = np.full(models.shape[1], 1 / models.shape[1] / self._spread)
        residuals = problem.design.outcomes[0] - problem.design.baselines[0].removed_from(models @ on_models)
        return LinearFit(
            self.mean_only().coefficients, problem.held_out(residuals), tuple(range(len(on_models))), on_models
        )

    def target_interpolator(self) -> LinearFit:
        return self._from_axes(*fit_interpolator(self.problem.target, self.problem.target_slots))

    def pooled_interpolator(self) -> LinearFit:
        return self._from_axes(*fit_interpolator(self._stacked, self.problem.target_slots), *self._all)

    @cached_property
    def _stacked(self) -> Eigenbasis:
        problem = self.problem
        return merge([problem.target, *(source.study for source in problem.sources)], problem.design.eigenvalues)

    def _from_axes(self, on_axes: Floats, residuals: Floats, *sources: int) -> LinearFit:
        return LinearFit(self.problem.design.feature_coefficients(on_axes), residuals, sources)


def _always(problem: Problem) -> bool:
    return True


def _with_rows(problem: Problem) -> bool:
    return bool(problem.sources)


def _with_sources(problem: Problem) -> bool:
    return bool(problem.sources or len(problem.models.learnt))


@dataclass(frozen=True)
class Entry:
    fit: Callable[[Fits], LinearFit]
    applies: Callable[[Problem], bool] = _always
    clear_win: float | None = None
    """How sure its win must be to replace the default. With None it is no challenger."""
    averaged: bool = True
    """Whether it is averaged over the ways to prepare the data, or fitted in the weightiest way alone."""


STRATEGIES = {
    Strategy.MEAN_ONLY: Entry(Fits.mean_only, averaged=False),
    Strategy.TARGET_ONLY: Entry(Fits.target_only, clear_win=priors.CLEAR_WIN),
    Strategy.POOLED: Entry(Fits.pooled, _with_rows, priors.CLEARER_WIN),
    Strategy.POOLED_WITH_SHIFT: Entry(Fits.pooled_with_shift, _with_sources),
    Strategy.ENSEMBLE: Entry(Fits.ensemble, _with_rows, priors.CLEARER_WIN),
    Strategy.SPARSE: Entry(Fits.sparse, clear_win=priors.CLEAR_WIN, averaged=False),
    Strategy.SOURCE_MODEL: Entry(Fits.source_model, _with_sources),
    Strategy.TARGET_INTERPOLATOR: Entry(Fits.target_interpolator, averaged=False),
    Strategy.POOLED_INTERPOLATOR: Entry(Fits.pooled_interpolator, _with_rows, averaged=False),
}
CLEAR_WINS = {strategy: entry.clear_win for strategy, entry in STRATEGIES.items() if entry.clear_win}
