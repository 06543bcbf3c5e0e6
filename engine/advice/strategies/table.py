"""How each strategy is fitted, once the features and the outcome have been prepared one way."""

from dataclasses import dataclass, field, replace

import numpy as np

from engine.advice.bayes.eigenbasis import Eigenbasis, merge
from engine.advice.bayes.ridge import fit_interpolator, fit_ridge, fit_ridge_by_errors
from engine.advice.prepare import PreparedWay
from engine.advice.sample_size.theory import Theory, lasso_theory, ridge_theory
from engine.advice.strategies.ensemble import fit_ensemble, source_fit
from engine.advice.strategies.shift_corrected import Borrowing
from engine.advice.strategies.sparse import fit_sparse
from engine.base.arrays import Floats
from engine.base.parallel import cached_property
from engine.base.progress import Progress


@dataclass(frozen=True, eq=False)
class LinearFit:
    way: PreparedWay
    coefficients: Floats
    """On the standardised features."""
    residuals: Floats
    """Held out, by [sample, slot]."""
    sources: tuple[int, ...] = ()
    on_models: Floats = field(default_factory=lambda: np.zeros(0))
    theory: Theory | None = None
    """Where it does not learn as ridge regression does."""


class Fits:
    def __init__(self, way: PreparedWay, progress: Progress, lead: "Fits | None" = None) -> None:
        """`lead` has the weightiest way's fits."""
        self.way, self._problem, self._progress, self.leads = way, way.problem, progress, lead is None
        self._ridge = fit_ridge_by_errors if way.problem.grouped else fit_ridge
        self._alone = self._ridge(way.problem.target, way.problem.target_slots)
        self._all = tuple(range(len(way.problem.sources)))
        self.borrowing: Borrowing = Borrowing(way.problem, self._alone, progress, lead.borrowing if lead else None)

    @property
    def kept_rows(self) -> dict[int, float]:
        """The sign of each kept source that has rows."""
        return {k: self.borrowing.kept[k] for k in self._all if k in self.borrowing.kept}

    @cached_property
    def theory(self) -> Theory:
        return ridge_theory(self._problem, self.way.standardised.count, self.borrowing.draws, list(self.kept_rows))

    def mean_only(self) -> LinearFit:
        return self._from_axes(0 * self._alone.coefficients, self._problem.held_out(self._problem.design.outcomes[0]))

    def target_only(self) -> LinearFit:
        return self._from_axes(self._alone.coefficients, self._alone.residuals)

    def pooled(self) -> LinearFit:
        fit = self._ridge(self._stacked, self._problem.target_slots)
        return self._from_axes(fit.coefficients, fit.residuals, *self._all)

    def pooled_with_shift(self) -> LinearFit:
        fit = self.borrowing.fit
        on_axes, on_models = np.split(fit.coefficients, [len(self._alone.coefficients)])
        return replace(self._from_axes(on_axes, fit.residuals, *self.borrowing.kept), on_models=on_models)

    def ensemble(self) -> LinearFit:
        coefficients, residuals, weights = fit_ensemble(self._problem, self._alone)
        return self._from_axes(coefficients, residuals, *np.flatnonzero(weights[1:]).tolist())

    def sparse(self) -> LinearFit:
        problem, kept = self._problem, self.kept_rows
        coefficients, residuals = fit_sparse(problem, kept, self._progress)
        lent = sum(problem.sources[k].study.dof - problem.repeated_rows(k) for k in kept)
        error = float(np.mean(residuals[problem.present] ** 2))
        theory = lasso_theory(problem, self.way.standardised.count, coefficients, error, lent)
        return LinearFit(self.way, coefficients, residuals, tuple(kept), theory=theory)

    def source_model(self) -> LinearFit:
        """One ridge regression on the sources' rows or, if none has rows, the mean of their models as they stand."""
        problem, models = self._problem, self._problem.models.predictions
        if problem.sources:
            first, *others = (source.study for source in problem.sources)
            return self._from_axes(*source_fit(problem, merge([first, *others]) if others else first), *self._all)
        on_models = np.full(models.shape[1], 1 / models.shape[1] / self.way.spread)
        residuals = problem.design.outcomes[0] - problem.design.baselines[0].removed_from(models @ on_models)
        fit = self._from_axes(0 * self._alone.coefficients, problem.held_out(residuals), *range(len(on_models)))
        return replace(fit, on_models=on_models)

    def interpolator(self) -> LinearFit:
        return self._from_axes(*fit_interpolator(self._stacked, self._problem.target_slots), *self._all)

    @cached_property
    def _stacked(self) -> Eigenbasis:
        target, sources = self._problem.target, [source.study for source in self._problem.sources]
        return merge([target, *sources], self._problem.design.eigenvalues) if sources else target

    def _from_axes(self, on_axes: Floats, residuals: Floats, *sources: int) -> LinearFit:
        return LinearFit(self.way, self._problem.design.feature_coefficients(on_axes), residuals, sources)
