"""Pooling with a shift correction: judge each source alone, then average over what the useful ones can lend."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from engine.advice import priors
from engine.advice.bayes.leave_out import Fit, average, weighed_by_errors
from engine.advice.bayes.posterior_draws import Draws, draw_alone, draw_shift_model, mix
from engine.advice.bayes.problem import Problem
from engine.advice.bayes.shift_model import ShiftModel
from engine.advice.bayes.source_clusters import SourceCluster, form_clusters
from engine.advice.strategies.ridge import fit_ridge
from engine.base.arrays import Flags, Floats
from engine.base.progress import Progress


@dataclass(frozen=True, eq=False)
class SourceFit:
    residuals: Floats
    """Of the target with this source alone."""
    draws: Draws
    sign: float
    keep: bool


@dataclass(frozen=True, eq=False)
class Borrowing:
    coefficients: Floats
    """From the kept sources alone."""
    residuals: Floats
    sources: tuple[SourceFit, ...]
    draws: Draws


@dataclass(frozen=True, eq=False)
class _Candidate:
    fit: Fit
    draws: Draws
    source: SourceCluster


def borrow(problem: Problem, alone: Fit, progress: Progress) -> Borrowing:
    if not problem.grouped:
        return _borrow(problem, alone, progress)
    # Rows of one sample are alike in features and in noise, which the likelihood reads as a strong signal.
    whole, thinned = _borrow(problem, alone, progress.part(0, 0.6)), problem.one_row_a_sample(progress)
    fair = _borrow(thinned, fit_ridge(thinned.target, thinned.target_slots), progress.part(0.6, 1))
    sources = tuple(
        replace(source, draws=other.draws) for source, other in zip(whole.sources, fair.sources, strict=True)
    )
    return replace(whole, sources=sources, draws=fair.draws)


def _borrow(problem: Problem, alone: Fit, progress: Progress) -> Borrowing:
    singles, sources = [], []
    distinct: list[_Candidate | None] = []
    for k, source in enumerate(problem.sources):
        progress.report(0.6 * k / len(problem.sources), "Weighing each source")
        single = _candidate(problem, source, progress)
        rest = problem.counted_once(k)
        once = single if rest is source else _candidate(problem, rest, progress) if rest else None
        singles.append(single)
        distinct.append(once)
        pair = [alone, single.fit]
        with_source = average(
            list(map(weighed_by_errors, pair)) if problem.repeats[k] or problem.grouped else pair, _priors(1, 0)
        )[0]
        sources.append(
            SourceFit(with_source.residuals, (once or single).draws, *_judge(single.draws, problem.target.dof))
        )
    progress.report(0.6, "Combining the sources")
    keep = [source.keep for source in sources]
    clusters, used, masses = _with_clusters(problem, singles, keep, progress)
    fits, distinct_clusters, distinct_priors = [alone, *(each.fit for each in clusters)], clusters, masses
    if any(problem.repeats):
        # An outcome that is counted twice makes the noise look far too small, and every goal reachable. It still
        # helps to predict when the features were measured another way, so here held-out errors weigh the fits.
        left = [(candidate, kept) for candidate, kept in zip(distinct, keep, strict=True) if candidate]
        once_keep = [kept for _, kept in left]
        distinct_clusters, once_used, distinct_priors = _with_clusters(
            problem, [c for c, _ in left], once_keep, progress
        )
        fits += [alone, *(each.fit for each in distinct_clusters)]
        used, masses = np.r_[used, once_used], np.r_[masses, distinct_priors * priors.COUNTED_ONCE_PRIOR]
    if any(problem.repeats) or problem.grouped:
        fits = list(map(weighed_by_errors, fits))
    weights = average([alone, *(each.fit for each in distinct_clusters)], distinct_priors)[1]
    return Borrowing(
        average([fit for fit, wanted in zip(fits, used, strict=True) if wanted], masses[used])[0].coefficients,
        # Dropped sources still count towards the held-out errors, since dropping them looked at the target.
        average(fits, masses)[0].residuals,
        tuple(sources),
        mix([draw_alone(problem.target), *(each.draws for each in distinct_clusters)], weights),
    )


def _with_clusters(
    problem: Problem, singles: Sequence[_Candidate], keep: Sequence[bool], progress: Progress
) -> tuple[list[_Candidate], Flags, Floats]:
    """The sources, and clusters of those kept. Then, with the target alone first: which may be used, and priors."""
    kept = [single.source for single, wanted in zip(singles, keep, strict=True) if wanted]
    merged = [_candidate(problem, cluster, progress) for cluster in form_clusters(kept, progress)]
    return [*singles, *merged], np.array([True, *keep, *(True for _ in merged)]), _priors(len(singles), len(merged))


def _candidate(problem: Problem, source: SourceCluster, progress: Progress) -> _Candidate:
    model = ShiftModel(problem.target, source, progress)
    return _Candidate(model.fit(), draw_shift_model(model), source)


def _priors(singles: int, merged: int) -> Floats:
    """For the target alone, each source and each cluster. The cluster of all kept sources has as much as the rest."""
    clusters = np.ones(singles + merged)
    if merged:
        clusters[-1] = len(clusters) - 1
    return np.r_[priors.ALONE_PRIOR, (1 - priors.ALONE_PRIOR) * clusters / max(clusters.sum(), 1)]


def _judge(draws: Draws, target_size: int) -> tuple[float, bool]:
    """The sign of a source's relation to the target, and whether it is more likely useful than not."""
    sign = 1.0 if np.median(draws.correlation) >= 0 else -1.0
    # The rows that would tell as much at the target's noise: n₁λ₀/λ₁
    worth = draws.source_size * draws.noise / draws.signal / draws.source_penalty
    informative = worth > priors.LEAST_WORTH * np.minimum(draws.source_size, target_size)
    return sign, bool(np.mean((sign * draws.correlation > priors.RELATED) & informative) > 0.5)
