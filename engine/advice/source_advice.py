"""What each source is worth, and what all that are kept are worth together."""

from dataclasses import replace
from math import nan

import numpy as np

from engine.advice import priors
from engine.advice.bayes.penalty_posterior import even_quantiles
from engine.advice.clean import Cleaned
from engine.advice.decide import Decision, PoolingCase
from engine.advice.fit import Fitted
from engine.advice.forecast import Outlook, settling_size, worth
from engine.advice.prepare import Prepared
from engine.advice.results.analysis import Forecast, Pool, Pooling, SourceAdvice, StudySize
from engine.advice.results.estimate import Estimate
from engine.advice.sample_size.theory import Theory
from engine.advice.strategies.shift_corrected import Judgement
from engine.base.arrays import Floats
from engine.base.strategies import Strategy


def to_zero(estimate: Estimate) -> Estimate:
    """Returns an SNR or SSR with its interval extended to 0, if it comes near."""
    if estimate.low < priors.AS_GOOD_AS_ZERO:
        return replace(estimate, low=0.0)
    return estimate


def described(size: StudySize, cleaned: Cleaned) -> StudySize:
    """Returns a study's size with the figures of its outcome, if it has real rows."""
    for selection in cleaned.selections[: cleaned.observed]:
        if selection.study.name != size.name:
            continue
        values, events = selection.outcome, None
        if selection.follow_up is not None:
            values, ended = selection.follow_up.T
            events = int(ended.sum())
        elif cleaned.given.classes:
            events = int(values.sum())
        return replace(size, events=events, mean=float(values.mean()), sd=float(values.std(ddof=1)))
    return size


def advise_on_sources(
    prepared: Prepared, fitted: Fitted, decision: Decision, outlook: Outlook, level: int
) -> tuple[tuple[SourceAdvice, ...], Pooling | None]:
    """Returns the advice on each source, and the verdict on pooling if any source could be used."""
    sizes = {source.name: source.size for source in prepared.cleaned.given.sources}
    advice = {name: _unusable(name, size) for name, size in sizes.items()}
    if not fitted.judgements:
        return tuple(advice.values()), None
    curves, advised = outlook.advised, decision.candidates[decision.advised]
    lead = (prepared.joint or prepared.own)[0]
    theory = decision.candidates[Strategy.POOLED_WITH_SHIFT].model.theory
    kept, gain = advised.model.sources, decision.gains[decision.advised]
    expected = max(theory.gain().mean(), 1e-9)
    most_worth = {}
    for place, name in enumerate(lead.source_names):
        judgement, is_model = fitted.judgements[name], name in lead.models
        draws = judgement.distinct
        rows = sizes[name] if is_model else len(lead.problem.labels[place + 1])
        noise_ratio = float(np.median(draws.source_noise / draws.noise))
        # No source can tell more than as many rows of one's own, unless it is less noisy.
        most_worth[name] = (rows or curves.sizes[-1]) / np.clip(noise_ratio, 0.1, 1)
        its_gain = gain
        if kept != (name,):
            its_gain = _share_of_gain(gain, expected, theory, judgement, is_kept=name in kept)
        advice[name] = SourceAdvice(
            study=described(StudySize(name, sizes[name], rows), prepared.cleaned),
            ssr=to_zero(Estimate.of(draws.ssr, level)),
            worth=worth(curves, theory.rows, its_gain, most_worth[name], level),
            noise_ratio=noise_ratio,
            keep=name in kept,
            opposed=name in kept and judgement.sign < 0,
            is_model=is_model,
            repeated=lead.problem.repeated_rows(place),
            likeness=float(np.median(draws.correlation)),
        )
    case = decision.case(max(float(judgement.useful.mean()) for judgement in fitted.judgements.values()))
    case = replace(case, little=outlook.measure.little_gain(advised.score.rmse().value))
    most_together = sum(most_worth[name] for name in kept or most_worth)
    return tuple(advice.values()), pooling_of(case, curves, theory.rows, most_together, level)


def _unusable(name: str, size: int) -> SourceAdvice:
    return SourceAdvice(
        study=StudySize(name, size, used=0),
        ssr=Estimate(nan, nan, nan),
        worth=Estimate(0, 0, 0),
        noise_ratio=nan,
        keep=False,
        opposed=False,
    )


def _share_of_gain(gain: Floats, expected: float, theory: Theory, judgement: Judgement, *, is_kept: bool) -> Floats:
    """Returns quantiles of one source's part in the `gain` from all, of which theory has `expected` so much.

    Its share is what theory expects of it alone, and nothing in the draws where it is of no use.
    """
    shares = np.minimum((replace(theory, draws=judgement.draws).gain() + 1e-9) / expected, 1)
    # The lines may keep a source that the curve has judged to be of no use.
    if judgement.keep or not is_kept:
        shares = np.where(judgement.useful, shares, 0.0)
    part = np.quantile(shares, even_quantiles(len(gain)), method="inverted_cdf") * np.maximum(gain, 0)
    return part if is_kept else part - np.median(part)


def pooling_of(case: PoolingCase, curves: Forecast, size: int, most: float, level: int) -> Pooling:
    """Returns the answer for a target of this size, to which the sources are worth no more than `most` samples."""
    is_open = case.verdict is Pool.TOO_EARLY and case.has_signal
    return Pooling(
        verdict=case.verdict,
        probability=case.chance_of_gain,
        gain=Estimate.of(1 - np.exp(-case.gain / 2), level),
        worth=worth(curves, size, case.gain, most, level),
        settled_at=settling_size(case.gain, curves, size, case.little) if is_open else None,
    )
