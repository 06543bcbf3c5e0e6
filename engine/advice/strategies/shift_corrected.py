"""Pooling with a shift correction: judge each source alone, then average over what the useful ones can lend."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cache, partial

import numpy as np

from engine.advice import priors
from engine.advice.bayes.groups import with_group_noise
from engine.advice.bayes.leave_out import Fit, average, weighed_by_errors
from engine.advice.bayes.model_source import ModelSource
from engine.advice.bayes.penalty_posterior import normalised, null_log_evidence, quantiles_of
from engine.advice.bayes.posterior_draws import Draws, draw_alone, draw_null, draw_shift_model, mix
from engine.advice.bayes.problem import Problem
from engine.advice.bayes.ridge import fit_ridge
from engine.advice.bayes.shift_model import ShiftModel
from engine.advice.bayes.source_clusters import SourceCluster, form_clusters
from engine.base.arrays import Flags, Floats
from engine.base.parallel import cached_property, in_parallel
from engine.base.progress import Progress


@dataclass(frozen=True, eq=False)
class Judgement:
    """What one source's fit with the target alone says of that source."""

    draws: Draws
    sign: float
    useful: Flags
    """Whether the source is of use, for each draw. It is kept if most draws say so."""
    distinct: Draws
    """The draws without the outcomes that it only repeats, which would make the noise look far too small."""

    @property
    def keep(self) -> bool:
        return bool(self.useful.mean() > 0.5)


@dataclass(frozen=True, eq=False)
class _Component:
    """One model of the average: the target with one source or cluster.

    Its draws are made only if they are asked for.
    """

    fit: Fit
    draws: Callable[[], Draws]
    empty: float = 0.0
    """The probability that the source has no signal at all, which no draw allows."""


class Borrowing:
    """The average over what the sources can lend.

    Its coefficients are on the problem's axes, and then on its models.
    """

    def __init__(self, problem: Problem, alone: Fit, progress: Progress, lead: "Borrowing | None" = None) -> None:
        """Takes the target's fit `alone`.

        The `lead` is that of the weightiest way, and settles which sources are kept.
        """
        self._problem, self._progress, self._models = problem, progress, len(problem.models.learnt)
        self._alone = _Component(self._widened(alone), partial(draw_alone, problem.target))
        self._size, self._lead = len(problem.target.eigenvalues), lead

    @cached_property
    def kept(self) -> Mapping[int, float]:
        """Returns the sign of each source that is kept, by its number."""
        if self._lead:
            return self._lead.kept
        return {number: judgement.sign for number, judgement in enumerate(self.judgements) if judgement.keep}

    @cached_property
    def judgements(self) -> tuple[Judgement, ...]:
        singles = self._singles  # Other preparations ask for these too, each from its own thread.
        if self._independent:
            return self._independent.judgements
        in_parallel(lambda component: component.draws(), singles.values(), self._size)
        dof = self._problem.target.dof
        return tuple(
            _judge(component, self._distinct.get(number, component).draws(), dof)
            for number, component in singles.items()
        )

    @cached_property
    def fit(self) -> Fit:
        components, masses = self._all_components
        present, grouped = self._problem.present, self._problem.grouped
        fits = [weighed_by_errors(component.fit, present) if grouped else component.fit for component in components]
        # Dropped sources still count towards the held-out errors, since dropping them looked at the target.
        dropped = [1 + place for place, number in enumerate(self._singles) if number not in self.kept]
        used = np.delete(np.arange(len(fits)), dropped)
        coefficients = average([fits[place] for place in used], masses[used])[0].coefficients
        return replace(average(fits, masses)[0], coefficients=coefficients)

    @cached_property
    def draws(self) -> Draws:
        """Returns draws from the posterior over every component, and over there being no signal at all."""
        problem = self._problem
        if independent := self._independent:
            if (within := independent._problem.within) is None:
                return independent.draws
            contrasts = independent._problem.design.outcomes[0]
            return with_group_noise(independent.draws, problem.design.outcomes[0], problem.labels[0], contrasts, within)
        if any(problem.repeats):
            components, masses = self._components(self._distinct, self._counted_once)
        else:
            components, masses = self._all_components
        # A model that has learnt its own study's signal, on this outcome's scale, speaks against there being none.
        shown = priors.ON_ITS_SCALE * (problem.models.learnt * problem.models.scaled).max(initial=0)
        none = priors.NO_SIGNAL_PRIOR * (1 - shown)
        logs = np.log(masses / masses.sum() * (1 - none)) + [component.fit.log_evidence for component in components]
        weights = normalised(np.r_[np.log(none) + null_log_evidence(problem.target), logs])
        return mix([partial(draw_null, problem.target), *(component.draws for component in components)], weights)

    @cached_property
    def _independent(self) -> "Borrowing | None":
        """Returns the same on independent rows, if they are grouped.

        The likelihood reads a group's likeness as signal.
        """
        if not self._problem.grouped or (problem := self._problem.with_independent_rows(self._progress)).grouped:
            return None
        return Borrowing(problem, fit_ridge(problem.target, problem.target_slots), self._progress.part(0.6, 0.6))

    @cached_property
    def _singles(self) -> dict[int, _Component]:
        self._progress.report(0, "Weighing each source")
        with_rows = list(range(len(self._problem.sources)))
        if lead := self._lead:
            # Beside all the kept sources together, a second preparation tries only the one that did best alone.
            ranked = sorted(
                with_rows, key=lambda number: (number not in lead.kept, -lead._singles[number].fit.log_evidence)
            )
            with_rows = sorted(ranked[: priors.SOURCES_TRIED_AGAIN])
        models = enumerate(map(self._from_models, np.eye(self._models)), len(self._problem.sources))
        components = in_parallel(self._from_rows, [self._problem.sources[number] for number in with_rows], self._size)
        return dict(zip(with_rows, components, strict=True)) | dict(models)

    @cached_property
    def _counted_once(self) -> dict[int, SourceCluster]:
        """Returns each source without the rows that only repeat the target's outcomes, if it has others."""
        rests = map(self._problem.counted_once, range(len(self._problem.sources)))
        return {number: rest for number, rest in enumerate(rests) if rest}

    @cached_property
    def _distinct(self) -> dict[int, _Component]:
        again = {number: self._counted_once.get(number) for number in np.flatnonzero(self._problem.repeats).tolist()}
        rests = {number: self._from_rows(rest) for number, rest in again.items() if rest}
        return {
            number: rests.get(number, component)
            for number, component in self._singles.items()
            if number in rests or number not in again
        }

    @cached_property
    def _all_components(self) -> tuple[list[_Component], Floats]:
        return self._components(self._singles, dict(enumerate(self._problem.sources)))

    def _components(
        self, singles: Mapping[int, _Component], sources: Mapping[int, SourceCluster]
    ) -> tuple[list[_Component], Floats]:
        """Returns the components and their priors: the target alone, with each source, and with each cluster."""
        with_rows = [source for number, source in sources.items() if number in self.kept]
        first_model = len(self._problem.sources)
        signs = np.array([self.kept.get(first_model + model, 0) for model in range(self._models)])
        merged = [self._from_models(signs)] if np.count_nonzero(signs) > 1 else []
        tells_apart = self._problem.target.dof > priors.TELLING_TARGET and len(with_rows) <= priors.FEW_SOURCES
        clusters = form_clusters(with_rows, 1 if self._lead or tells_apart else priors.MOST_CLUSTERS, self._progress)
        merged += in_parallel(self._from_rows, clusters, self._size)
        masses = np.ones(len(singles) + len(merged))
        if merged:
            masses[-1] = len(masses) - 1  # The cluster of all kept sources has as much as the rest together.
        masses = np.r_[priors.ALONE_PRIOR, (1 - priors.ALONE_PRIOR) * masses / max(masses.sum(), 1)]
        return [self._alone, *singles.values(), *merged], masses

    def _from_rows(self, cluster: SourceCluster) -> _Component:
        gives_ssr = self._lead is None and len(cluster.members) == 1
        model = ShiftModel(self._problem.target, cluster, self._progress, rough=not gives_ssr)
        fit = model.fit()
        # Without a signal it is independent of the target: p(y₀, y₁) = p(y₀)·p(y₁ | noise).
        logs = np.array([self._alone.fit.log_evidence, fit.log_evidence + model.source_signal])
        empty = float(normalised(logs + np.log([priors.EMPTY_SOURCE, 1 - priors.EMPTY_SOURCE]))[0])
        return _Component(self._widened(fit), cache(partial(draw_shift_model, model)), empty)

    def _from_models(self, signs: Floats) -> _Component:
        models = self._problem.models
        spreads = models.predictions.std(axis=0)
        mixture = signs / np.where(spreads > 0, spreads, 1)
        if models.scaled[signs != 0].all():
            mixture = signs / np.abs(signs).sum()
        model = ModelSource(self._problem, mixture, self._alone.fit)
        return _Component(model.fit, cache(model.draws))

    def _widened(self, fit: Fit) -> Fit:
        return replace(fit, coefficients=np.r_[fit.coefficients, np.zeros(self._models)])


def _judge(single: _Component, distinct: Draws, target_size: int) -> Judgement:
    draws = single.draws()
    sign = -1.0 if np.mean(draws.correlation < -priors.RELATED) >= priors.REVERSED else 1.0
    # The rows that would tell as much at the target's noise: n₁λ₀/λ₁
    worth = draws.source_size * draws.noise / draws.signal / draws.source_penalty
    informative = worth > priors.LEAST_WORTH * np.minimum(draws.source_size, target_size)
    informative &= quantiles_of(worth) > single.empty
    return Judgement(draws, sign, (sign * draws.correlation > priors.RELATED) & informative, distinct)
