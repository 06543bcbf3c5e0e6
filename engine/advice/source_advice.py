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
from engine.base.strategies import Strategy


def to_zero(estimate: Estimate) -> Estimate:
    """An SNR or SSR, whose interval is extended to 0 where it comes near."""
    return replace(estimate, low=estimate.low * (estimate.low >= priors.AS_GOOD_AS_ZERO))


def described(size: StudySize, cleaned: Cleaned) -> StudySize:
    """With its outcome's figures, if it has rows of its own."""
    for each in cleaned.selections[: cleaned.observed]:
        if each.study.name == size.name:
            timed = each.study.follow_up
            values, events = (each.outcome, each.outcome) if timed is None else timed[each.rows].T
            count = int(events.sum()) if cleaned.given.classes or timed is not None else None
            return replace(size, events=count, mean=float(values.mean()), sd=float(values.std(ddof=1)))
    return size


def advise_on_sources(
    prepared: Prepared, fitted: Fitted, decision: Decision, outlook: Outlook, level: int
) -> tuple[tuple[SourceAdvice, ...], Pooling | None]:
    sizes = {source.name: source.size for source in prepared.cleaned.given.sources}
    curves, advised = outlook.advised, decision.candidates[decision.advised]
    unknown, nothing = Estimate(nan, nan, nan), Estimate(0, 0, 0)
    advice = {
        name: SourceAdvice(StudySize(name, sizes[name], 0), unknown, nothing, nan, False, False) for name in sizes
    }
    if not fitted.judgements:
        return tuple(advice.values()), None
    lead, theory = (prepared.joint or prepared.own)[0], decision.candidates[Strategy.POOLED_WITH_SHIFT].model.theory
    kept, gain = advised.model.sources, decision.gains[decision.advised]
    expected, most = max(theory.gain().mean(), 1e-9), {}
    for k, name in enumerate(lead.source_names):
        judgement, is_model = fitted.judgements[name], name in lead.models
        draws, rows = judgement.distinct, sizes[name] if is_model else len(lead.problem.labels[k + 1])
        noise_ratio = float(np.median(draws.source_noise / draws.noise))
        # No source can tell more than as many rows of one's own, unless it is less noisy.
        most[name], own = (rows or curves.sizes[-1]) / np.clip(noise_ratio, 0.1, 1), gain
        if kept != (name,):
            # Its share of the gain is what theory expects of it alone, and nothing in the draws where it is of no use.
            # The lines may keep a source that the curve has judged to be of none.
            useful = judgement.useful | (name in kept and not judgement.keep)
            shares = np.minimum((replace(theory, draws=judgement.draws).gain() + 1e-9) / expected, 1) * useful
            own = np.quantile(shares, even_quantiles(len(gain)), method="inverted_cdf") * np.maximum(gain, 0)
            own -= np.median(own) * (name not in kept)
        advice[name] = SourceAdvice(
            described(StudySize(name, sizes[name], rows), prepared.cleaned),
            to_zero(Estimate.of(draws.ssr, level)),
            worth(curves, theory.rows, own, most[name], level),
            noise_ratio,
            name in kept,
            name in kept and judgement.sign < 0,
            is_model,
            lead.problem.repeated_rows(k),
            float(np.median(draws.correlation)),
        )
    case = decision.case(max(float(judgement.useful.mean()) for judgement in fitted.judgements.values()))
    case = replace(case, little=outlook.measure.little_gain(advised.score.rmse().value))
    return tuple(advice.values()), pooling_of(
        case, curves, theory.rows, sum(most[name] for name in kept or most), level
    )


def pooling_of(case: PoolingCase, curves: Forecast, size: int, most: float, level: int) -> Pooling:
    """Returns the answer for a target of this size, to which the sources are worth no more than `most` samples."""
    is_open = case.verdict is Pool.TOO_EARLY and case.has_signal
    return Pooling(
        case.verdict,
        case.chance_of_gain,
        Estimate.of(1 - np.exp(-case.gain / 2), level),
        worth(curves, size, case.gain, most, level),
        settling_size(case.gain, curves, size, case.little) if is_open else None,
    )
