"""The forecast for a study that has no outcome yet. Each source in turn stands in for it."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from math import nan

import numpy as np
from scipy.special import ndtri

from engine.advice import priors
from engine.advice.conclude import Examination, conclude, measure_of
from engine.advice.outlook import Outlook
from engine.advice.pictures import pictures
from engine.advice.results.analysis import (
    PLANNED_SIZE,
    Analysis,
    Estimate,
    Evidence,
    Forecast,
    Pool,
    Pooling,
    Recommendation,
    SourceAdvice,
    StudySize,
)
from engine.advice.results.options import NeedsShift, Options
from engine.advice.sample_size import forecast
from engine.advice.sample_size.goal import errors_at
from engine.base.arrays import Floats
from engine.base.errors import InputError
from engine.base.notes import check_note
from engine.base.phrases import listed, number, quoted
from engine.base.progress import Progress
from engine.base.strategies import Strategy
from engine.data.studies import Studies, Study

_MOST_TURNS = 5


def plan_study(
    studies: Studies, options: Options, examine: Callable[[Studies, Options, Progress], Examination], progress: Progress
) -> Analysis:
    whole = [
        each
        for each in studies.with_rows[1:]
        if each.size >= priors.LEAST_TO_JUDGE and (each.lacks is None or each.lacks.mean() < 0.5)
    ]
    if not (turns := sorted(whole, key=lambda each: -each.size)[:_MOST_TURNS]):
        raise InputError(
            f"To plan a new study, add a source with its features and at least {priors.LEAST_TO_JUDGE} rows."
        )
    lone = len(studies.sources) == 1
    if lone and options.assumed_ssr is None:
        raise NeedsShift(
            f"One source cannot show how far a new study will differ from it. Say how large a shift from "
            f"{quoted(turns[0].name)} to assume, as an SSR: 0.1 is small, 0.5 is large, and 2 is unrelated."
        )
    analyses, forecasts, sizes = [], [], forecast.forecast_sizes(PLANNED_SIZE)
    for done, study in enumerate(turns):
        others = tuple(each for each in studies.sources if each is not study)
        turn = replace(studies, target=replace(study, lacks=None), sources=others, unmeasured=None)
        found = examine(turn, options, progress.part(done / len(turns), (done + 1) / len(turns)))
        outlook = Outlook(found.comparison, measure_of(turn, found.cleaned).variance, None)
        analyses.append(conclude(turn, found, options, outlook))
        own = analyses[-1].forecast
        own = _with_assumed_shift(outlook, own, options.assumed_ssr or 0) if lone else own
        forecasts.append(_for_another_study(own, sizes, priors.STUDY_DOUBT / np.sqrt(len(turns))))
        if not done and studies.unmeasured is not None and len(rows := studies.unmeasured) >= priors.LEAST_SAMPLES:
            shown = Study(studies.target.name, rows, np.zeros(len(rows)))
            drawn = pictures(found.cleaned, found.comparison.lead.way.preparation, progress, shown)
            analyses[0] = replace(analyses[0], pictures=drawn)
    names = ("recommended", "alone", "floor", "variance")
    together = Forecast(sizes, *(np.concatenate([getattr(each, name) for each in forecasts]) for name in names))
    return _together(studies, analyses, together, options.assumed_ssr if lone else None)


def _doubted(count: int, stream: int, doubt: float) -> Floats:
    return np.exp(doubt * ndtri(forecast.shuffled_quantiles(count, stream)))


def _for_another_study(own: Forecast, sizes: Floats, doubt: float) -> Forecast:
    """A few sources show only part of how studies differ: in the outcome's variance, and in what a sample teaches."""
    levels, paces = (_doubted(len(own.floor), stream, doubt) for stream in (3, 4))

    def moved(curves: Floats) -> Floats:
        rows = [errors_at(own.sizes, curve[None], sizes * pace)[0] for curve, pace in zip(curves, paces, strict=True)]
        return levels[:, None] * rows

    return Forecast(sizes, moved(own.recommended), moved(own.alone), levels * own.floor, levels * own.variance)


def _with_assumed_shift(outlook: Outlook, own: Forecast, ssr: float) -> Forecast:
    """A new study like the source, which lends its rows with ρ = 1 − SSR/2."""
    draws = outlook.draws
    lent = replace(
        draws,
        correlation=np.maximum(1 - ssr / 2 * _doubted(len(draws.snr), 5, priors.STUDY_DOUBT), 0),
        source_penalty=draws.noise / draws.signal,
        source_size=np.full(len(draws.snr), outlook.samples[outlook.now] - 1),
    )
    curves = outlook.ridge_curves(lent)
    left = (curves.pooled - curves.noise[:, None]) / (curves.alone - curves.noise[:, None])
    return replace(
        own, recommended=np.minimum.accumulate(own.floor[:, None] + (own.alone - own.floor[:, None]) * left, axis=1)
    )


def _together(studies: Studies, analyses: Sequence[Analysis], curves: Forecast, assumed: float | None) -> Analysis:
    first, now = analyses[0], int(np.searchsorted(curves.sizes, PLANNED_SIZE))
    gain: Floats = np.sort(np.log(curves.alone[:, now] / curves.recommended[:, now]))
    pools, chance = bool(np.median(gain) > 0), min(float(np.mean(gain > 0)), priors.PLANNED_CERTAINTY)
    gains = Estimate.of(1 - np.exp(-gain / 2))
    verdict = (
        Pool.LITTLE_DIFFERENCE
        if gains.high <= priors.LITTLE_GAIN
        else Pool.YES
        if chance >= priors.LIKELY
        else Pool.TOO_EARLY
    )
    worth = forecast.worth(curves, now, gain, sum(each.size for each in studies.sources))
    sources = tuple(_source(each.name, each.size, analyses, assumed, worth, pools) for each in studies.sources)
    strategy = Strategy.POOLED_WITH_SHIFT if pools else Strategy.TARGET_ONLY
    advised = Strategy.MEAN_ONLY if all(each.no_signal for each in analyses) else strategy
    stood_in = listed([each.target.name for each in analyses])
    how = (
        f"it is taken to be like {stood_in}, with an SSR of {number(assumed)}"
        if assumed is not None
        else f"each of {stood_in} stood in for it in turn"
    )
    note = f"{quoted(studies.target.name)} has no outcome yet, so {how}."
    rows = 0 if studies.unmeasured is None else len(studies.unmeasured)
    return Analysis(
        outcome_name=first.outcome_name,
        features=first.features,
        features_used=first.features_used,
        target=StudySize(studies.target.name, rows, 0),
        measure=replace(first.measure, variance=float(np.median(curves.variance))),
        shaping=first.shaping,
        snr=_spanning([each.snr for each in analyses]),
        sources=sources,
        strategies={},
        recommendation=Recommendation(
            strategy,
            advised,
            tuple(each.study.name for each in sources if each.keep),
            Estimate.of(np.sqrt(curves.recommended[:, 0])),
            min(chance if pools else 1 - chance, priors.LIKELY - 0.01),
            Evidence.WEAK,
        ),
        pooling=Pooling(verdict, chance, gains, worth),
        forecast=curves,
        spectrum=first.spectrum,
        notes=(*studies.notes, check_note(note), *(each for each in first.notes if each not in studies.notes)),
        seed=first.seed,
        computed_by=first.computed_by,
        pictures=first.pictures,
    )


def _source(
    name: str, rows: int, analyses: Sequence[Analysis], assumed: float | None, worth: Estimate, pools: bool
) -> SourceAdvice:
    """As the other studies found it. It is kept if any of them kept it, since the new one may be like that one."""
    size, found = StudySize(name, rows, rows), [s for each in analyses for s in each.sources if s.study.name == name]
    if not found:
        ssr = nan if assumed is None else assumed
        return SourceAdvice(size, Estimate(ssr, ssr, ssr), worth, 1.0, pools, False)
    kept = [each.worth for each in found if each.keep and pools]
    own = _spanning(kept) if kept else Estimate(0, 0, max(each.worth.high for each in found))
    return SourceAdvice(size, _spanning([each.ssr for each in found]), own, 1.0, bool(kept), False, found[0].is_model)


def _spanning(estimates: Sequence[Estimate]) -> Estimate:
    return Estimate(
        float(np.median([e.value for e in estimates])), min(e.low for e in estimates), max(e.high for e in estimates)
    )
