"""Pooling with a shift correction: judge each source alone, then average over what the useful ones can lend."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from engine.advice.bayes.leave_out import Fit, average, weighed_by_errors
from engine.advice.bayes.posterior_draws import Draws, draw_alone, draw_transfer, mix
from engine.advice.bayes.problem import Problem
from engine.advice.bayes.shift_model import Transfer
from engine.advice.bayes.source_groups import Lender, form_groups
from engine.advice.strategies.ridge import fit_ridge
from engine.base.arrays import Flags, Floats
from engine.base.progress import Progress

_ALONE_PRIOR = 0.1
_COUNTED_ONCE_PRIOR = 0.3
_RELATED = 0.3
"""The least correlation of coefficients that is worth borrowing from."""
_LEAST_WORTH = 0.15
"""With no shift, a source must be worth this share of the target's rows, or of its own if those are fewer."""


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
    lender: Lender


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
    for k, lender in enumerate(problem.sources):
        progress.report(0.6 * k / len(problem.sources), "Weighing each source")
        single = _candidate(problem, lender, progress)
        rest = problem.counted_once(k)
        once = single if rest is lender else _candidate(problem, rest, progress) if rest else None
        singles.append(single)
        distinct.append(once)
        pair = [alone, single.fit]
        with_source = average(
            list(map(weighed_by_errors, pair)) if problem.repeats[k] or problem.grouped else pair, _priors(1, 0)
        )[0]
        sources.append(
            SourceFit(with_source.residuals, (once or single).draws, *_judge(single.draws, problem.target.freedom))
        )
    progress.report(0.6, "Combining the sources")
    keep = [source.keep for source in sources]
    lenders, used, priors = _with_groups(problem, singles, keep, progress)
    fits, distinct_lenders, distinct_priors = [alone, *(each.fit for each in lenders)], lenders, priors
    if any(problem.repeats):
        # An outcome that is counted twice makes the noise look far too small, and every goal reachable. It still
        # helps to predict when the features were measured another way, so here held-out errors weigh the fits.
        left = [(candidate, kept) for candidate, kept in zip(distinct, keep, strict=True) if candidate]
        once_keep = [kept for _, kept in left]
        distinct_lenders, once_used, distinct_priors = _with_groups(problem, [c for c, _ in left], once_keep, progress)
        fits += [alone, *(each.fit for each in distinct_lenders)]
        used, priors = np.r_[used, once_used], np.r_[priors, distinct_priors * _COUNTED_ONCE_PRIOR]
    if any(problem.repeats) or problem.grouped:
        fits = list(map(weighed_by_errors, fits))
    weights = average([alone, *(each.fit for each in distinct_lenders)], distinct_priors)[1]
    return Borrowing(
        average([fit for fit, wanted in zip(fits, used, strict=True) if wanted], priors[used])[0].coefficients,
        # Dropped sources still count towards the held-out errors, since dropping them looked at the target.
        average(fits, priors)[0].residuals,
        tuple(sources),
        mix([draw_alone(problem.target), *(each.draws for each in distinct_lenders)], weights),
    )


def _with_groups(
    problem: Problem, singles: Sequence[_Candidate], keep: Sequence[bool], progress: Progress
) -> tuple[list[_Candidate], Flags, Floats]:
    """The sources and groups of the kept ones; then, with the target alone first, which may be used, and priors."""
    kept = [single.lender for single, wanted in zip(singles, keep, strict=True) if wanted]
    groups = [_candidate(problem, group, progress) for group in form_groups(kept, progress)]
    return [*singles, *groups], np.array([True, *keep, *(True for _ in groups)]), _priors(len(singles), len(groups))


def _candidate(problem: Problem, lender: Lender, progress: Progress) -> _Candidate:
    transfer = Transfer(problem.target, lender, progress)
    return _Candidate(transfer.fit(), draw_transfer(transfer), lender)


def _priors(singles: int, groups: int) -> Floats:
    """For the target alone, each source and each group. The group of all kept sources has as much as the rest."""
    lenders = np.ones(singles + groups)
    if groups:
        lenders[-1] = len(lenders) - 1
    return np.r_[_ALONE_PRIOR, (1 - _ALONE_PRIOR) * lenders / max(lenders.sum(), 1)]


def _judge(draws: Draws, target_size: int) -> tuple[float, bool]:
    """The sign of a source's relation to the target, and whether it is more likely useful than not."""
    sign = 1.0 if np.median(draws.correlation) >= 0 else -1.0
    worth = draws.lender_size * draws.noise / draws.signal / draws.lender_penalty
    informative = worth > _LEAST_WORTH * np.minimum(draws.lender_size, target_size)
    return sign, bool(np.mean((sign * draws.correlation > _RELATED) & informative) > 0.5)
