"""Pooling with a shift correction: judge each source alone, then average over what the useful ones can lend."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property, partial

import numpy as np

from engine.advice import priors
from engine.advice.bayes.leave_out import Fit, average, weighed_by_errors
from engine.advice.bayes.model_source import ModelSource
from engine.advice.bayes.penalty_posterior import normalised, null_log_evidence
from engine.advice.bayes.posterior_draws import Draws, draw_alone, draw_null, draw_shift_model, mix
from engine.advice.bayes.problem import Problem
from engine.advice.bayes.ridge import fit_ridge
from engine.advice.bayes.shift_model import ShiftModel
from engine.advice.bayes.source_clusters import SourceCluster, form_clusters
from engine.base.arrays import Flags, Floats
from engine.base.parallel import in_parallel
from engine.base.progress import Progress


@dataclass(frozen=True, eq=False)
class Judgement:
    """Of one source, fitted with the target alone."""

    draws: Draws
    sign: float
    useful: Flags
    """For each draw. The source is kept if most are."""
    distinct: Draws
    """Without the outcomes that it only repeats, which would make the noise look far too small."""

    @property
    def keep(self) -> bool:
        return bool(self.useful.mean() > 0.5)


@dataclass(frozen=True, eq=False)
class _Lent:
    """One way to borrow. The draws are made only if they are asked for."""

    fit: Fit
    draws: Callable[[], Draws]
    cluster: SourceCluster | None = None
    opposed: bool = False
    """Whether it leans towards reversed effects."""


class Borrowing:
    """Its coefficients are on the problem's axes, and then on its models."""

    def __init__(
        self, problem: Problem, alone: Fit, progress: Progress, kept: Mapping[int, float] | None = None
    ) -> None:
        """`kept` has the sign of each source to use, if that has been settled already."""
        self._problem, self._progress, self._models = problem, progress, len(problem.models.learnt)
        self._alone = _Lent(self._widened(alone), partial(draw_alone, problem.target))
        self._size = len(problem.target.eigenvalues)
        progress.report(0, "Weighing each source")
        self._singles = in_parallel(self._from_rows, problem.sources, self._size)
        self._singles += map(self._from_models, np.eye(self._models))
        self._given = kept

    @cached_property
    def kept(self) -> Mapping[int, float]:
        if self._given is not None:
            return self._given
        return {k: each.sign for k, each in enumerate(self.judgements) if each.keep}

    @cached_property
    def judgements(self) -> tuple[Judgement, ...]:
        if self._independent:
            return self._independent.judgements
        in_parallel(lambda each: each.draws(), self._singles, self._size)
        pairs = zip(self._singles, self._distinct, strict=True)
        return tuple(
            _judge(single.draws(), (once or single).draws(), self._problem.target.dof) for single, once in pairs
        )

    @cached_property
    def fit(self) -> Fit:
        ways, used, masses = self._every_way
        if any(self._problem.repeats):
            # A repeated outcome still helps to predict when the features were measured another way.
            once = self._distinct_ways
            ways, used, masses = (
                ways + once[0],
                np.r_[used, once[1]],
                np.r_[masses, once[2] * priors.COUNTED_ONCE_PRIOR],
            )
        fits = [way.fit for way in ways]
        if any(self._problem.repeats) or self._problem.grouped:
            fits = [weighed_by_errors(fit, self._problem.present) for fit in fits]
        wanted = average([fit for fit, own in zip(fits, used, strict=True) if own], masses[used])[0]
        # Dropped sources still count towards the held-out errors, since dropping them looked at the target.
        return replace(average(fits, masses)[0], coefficients=wanted.coefficients)

    @cached_property
    def draws(self) -> Draws:
        """From the posterior over every way to borrow, and over there being no signal at all."""
        if self._independent:
            return self._independent.draws
        ways, _, masses = self._distinct_ways
        logs = np.log(masses / masses.sum() * (1 - priors.NO_SIGNAL_PRIOR)) + [way.fit.log_evidence for way in ways]
        null = np.log(priors.NO_SIGNAL_PRIOR) + null_log_evidence(self._problem.target)
        return mix(
            [partial(draw_null, self._problem.target), *(way.draws for way in ways)], normalised(np.r_[null, logs])
        )

    @property
    def dof(self) -> int:
        """Of the target, in the rows from which the draws come."""
        return (self._independent or self)._problem.target.dof

    @cached_property
    def _independent(self) -> "Borrowing | None":
        """Rows of one group are alike in features and in noise, which the likelihood reads as a strong signal."""
        if not self._problem.grouped or (problem := self._problem.with_independent_rows(self._progress)).grouped:
            return None
        return Borrowing(problem, fit_ridge(problem.target, problem.target_slots), self._progress.part(0.6, 0.6))

    @cached_property
    def _distinct(self) -> list[_Lent | None]:
        found: list[_Lent | None] = list(self._singles)
        for k in np.flatnonzero(self._problem.repeats).tolist():
            found[k] = self._from_rows(rest) if (rest := self._problem.counted_once(k)) else None
        return found

    @cached_property
    def _every_way(self) -> tuple[list[_Lent], Flags, Floats]:
        return self._ways(self._singles)

    @cached_property
    def _distinct_ways(self) -> tuple[list[_Lent], Flags, Floats]:
        return self._ways(self._distinct) if any(self._problem.repeats) else self._every_way

    def _ways(self, singles: Sequence[_Lent | None]) -> tuple[list[_Lent], Flags, Floats]:
        """The target alone, each source, and clusters of those kept; which of them may be used; and their priors."""
        # Reversed effects that are too unsure to be used must not flatter the held-out errors either.
        present = {k: each for k, each in enumerate(singles) if each and (k in self.kept or not each.opposed)}
        with_rows = [each.cluster for k, each in present.items() if k in self.kept and each.cluster]
        signs = np.array([self.kept.get(len(self._problem.sources) + m, 0) for m in range(self._models)])
        merged = [self._from_models(signs)] if np.count_nonzero(signs) > 1 else []
        merged += in_parallel(self._from_rows, form_clusters(with_rows, self._progress), self._size)
        masses = np.ones(len(present) + len(merged))
        if merged:
            masses[-1] = len(masses) - 1  # The cluster of all kept sources has as much as the rest together.
        masses = np.r_[priors.ALONE_PRIOR, (1 - priors.ALONE_PRIOR) * masses / max(masses.sum(), 1)]
        used = np.array([True, *(k in self.kept for k in present), *(True for _ in merged)])
        return [self._alone, *present.values(), *merged], used, masses

    def _from_rows(self, cluster: SourceCluster) -> _Lent:
        model = ShiftModel(self._problem.target, cluster, self._progress)
        opposed = model.weights[[each.correlation < -priors.RELATED for each in model.slices]].sum() > 0.5
        return _Lent(self._widened(model.fit()), cache(partial(draw_shift_model, model)), cluster, opposed)

    def _from_models(self, signs: Floats) -> _Lent:
        spreads = self._problem.models.predictions.std(axis=0)
        model = ModelSource(self._problem, signs / np.where(spreads > 0, spreads, 1))
        return _Lent(model.fit, cache(model.draws), opposed=model.fit.coefficients[-self._models :].sum() < 0)

    def _widened(self, fit: Fit) -> Fit:
        return replace(fit, coefficients=np.r_[fit.coefficients, np.zeros(self._models)])


def _judge(draws: Draws, distinct: Draws, target_size: int) -> Judgement:
    sign = -1.0 if np.mean(draws.correlation < -priors.RELATED) >= priors.REVERSED else 1.0
    # The rows that would tell as much at the target's noise: n₁λ₀/λ₁
    worth = draws.source_size * draws.noise / draws.signal / draws.source_penalty
    informative = worth > priors.LEAST_WORTH * np.minimum(draws.source_size, target_size)
    return Judgement(draws, sign, (sign * draws.correlation > priors.RELATED) & informative, distinct)
