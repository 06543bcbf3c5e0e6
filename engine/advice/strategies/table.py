"""How each strategy is fitted, once the features and the outcome have been prepared one way."""

from dataclasses import dataclass, field, replace

import numpy as np

from engine.advice.bayes.eigenbasis import Eigenbasis, merge
from engine.advice.bayes.leave_out import Fit
from engine.advice.bayes.ridge import fit_interpolator, fit_ridge, fit_ridge_by_errors
from engine.advice.losses import Score
from engine.advice.prepare import PreparedWay
from engine.advice.preparing.weights import totals_without_each
from engine.advice.sample_size.theory import Theory, lasso_theory, ridge_theory
from engine.advice.strategies.ensemble import fit_ensemble, source_fit
from engine.advice.strategies.shift_corrected import Borrowing
from engine.advice.strategies.sparse import fit_sparse
from engine.base.arrays import Flags, Floats
from engine.base.distributions import student_below
from engine.base.parallel import cached_property
from engine.base.progress import Progress


@dataclass(frozen=True, eq=False)
class LinearFit:
    way: PreparedWay
    coefficients: Floats
    """The coefficients of the standardised features."""
    residuals: Floats
    """The held-out residuals, by [sample, slot]."""
    sources: tuple[int, ...] = ()
    on_models: Floats = field(default_factory=lambda: np.zeros(0))
    theory: Theory | None = None
    """Its learning curves, where it does not learn as ridge regression does."""
    gain: float = 0.0
    """What it expects of its sources, as in `Fit`."""


class Fits:
    def __init__(self, way: PreparedWay, progress: Progress, lead: "Fits | None" = None) -> None:
        """Prepares to fit one way. `lead` has the fits of the weightiest way, unless this is that one."""
        self.way, self._problem, self._progress, self.leads = way, way.problem, progress, lead is None
        self._ridge = fit_ridge_by_errors if way.problem.grouped else fit_ridge
        self._alone = self._ridge(way.problem.target, way.problem.target_slots)
        self._all = tuple(range(len(way.problem.sources)))
        self.borrowing: Borrowing = Borrowing(way.problem, self._alone, progress, lead.borrowing if lead else None)

    @property
    def kept_rows(self) -> dict[int, float]:
        """Returns the sign of each kept source that has rows."""
        return {source: self.borrowing.kept[source] for source in self._all if source in self.borrowing.kept}

    @cached_property
    def theory(self) -> Theory:
        return ridge_theory(self._problem, self.way.standardised.count, self.borrowing.draws, list(self.kept_rows))

    def mean_only(self) -> LinearFit:
        residuals = self._problem.held_out(self._problem.design.outcomes[0])
        return self._from_axes(np.zeros_like(self._alone.coefficients), residuals)

    def target_only(self) -> LinearFit:
        return self._from_axes(self._alone.coefficients, self._alone.residuals)

    def pooled(self) -> LinearFit:
        return self._from_axes(self._stacked_fit.coefficients, self._stacked_fit.residuals, *self._all)

    def pooled_with_shift(self) -> LinearFit:
        fit = self.borrowing.fit
        on_axes, on_models = np.split(fit.coefficients, [len(self._alone.coefficients)])
        residuals = fit.residuals
        # Plain stacking would count a repeated outcome twice, and so take too small a penalty.
        if self._all and self.kept_rows == dict.fromkeys(self._all, 1.0) and not any(self._problem.repeats):
            stacked = self._stacked_fit
            *held_out, share = self.way.one_population * _chances_to_win(
                stacked.residuals, residuals, self._problem.present
            )
            residuals = residuals + np.array(held_out)[:, None] * (stacked.residuals - residuals)
            on_axes, on_models = on_axes + share * (stacked.coefficients - on_axes), (1 - share) * on_models
        return replace(self._from_axes(on_axes, residuals, *self.borrowing.kept), on_models=on_models, gain=fit.gain)

    def ensemble(self) -> LinearFit:
        coefficients, residuals, weights = fit_ensemble(self._problem, self._alone)
        return self._from_axes(coefficients, residuals, *np.flatnonzero(weights[1:]).tolist())

    def sparse(self) -> LinearFit:
        problem, kept = self._problem, self.kept_rows
        coefficients, residuals = fit_sparse(problem, kept, self._progress)
        source_rows = sum(problem.sources[source].study.dof - problem.repeated_rows(source) for source in kept)
        error = float(np.mean(residuals[problem.present] ** 2))
        theory = lasso_theory(problem, self.way.standardised.count, coefficients, error, source_rows)
        return LinearFit(self.way, coefficients, residuals, tuple(kept), theory=theory)

    def source_model(self) -> LinearFit:
        """Fits one ridge regression to the sources' rows or, if none has rows, averages their models as they stand."""
        problem, models = self._problem, self._problem.models.predictions
        if problem.sources:
            first, *others = (source.study for source in problem.sources)
            return self._from_axes(*source_fit(problem, merge([first, *others]) if others else first), *self._all)
        on_models = np.full(models.shape[1], 1 / models.shape[1])
        residuals = problem.design.outcomes[0] - problem.design.baselines[0].removed_from(models @ on_models)
        on_axes = np.zeros_like(self._alone.coefficients)
        fit = self._from_axes(on_axes, problem.held_out(residuals), *range(len(on_models)))
        return replace(fit, on_models=on_models)

    def interpolator(self) -> LinearFit:
        return self._from_axes(*fit_interpolator(self._stacked, self._problem.target_slots), *self._all)

    @cached_property
    def _stacked(self) -> Eigenbasis:
        target, sources = self._problem.target, [source.study for source in self._problem.sources]
        return merge([target, *sources], self._problem.design.eigenvalues) if sources else target

    @cached_property
    def _stacked_fit(self) -> Fit:
        return self._ridge(self._stacked, self._problem.target_slots)

    def _from_axes(self, on_axes: Floats, residuals: Floats, *sources: int) -> LinearFit:
        if curve := self.way.curve:
            residuals = residuals + np.where(self._problem.present, curve.optimism[0][self._problem.slots[0]], 0)
        return LinearFit(self.way, self._problem.design.feature_coefficients(on_axes), residuals, sources)


def _chances_to_win(stacked: Floats, corrected: Floats, present: Flags) -> Floats:
    """Returns the chance that plain stacking has the lower error, judged without each sample and last with all.

    The likelihood takes a few wild outcomes for a difference between studies. Paired losses allow for such tails.
    """
    first, second = Score.of(stacked, present), Score.of(corrected, present)
    gains = np.log(totals_without_each(second.losses) / totals_without_each(first.losses))
    return student_below(len(present) - 1, gains / first.paired_error(second))
