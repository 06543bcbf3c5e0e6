"""The forecast for a study that has no outcome yet. Each source in turn stands in for it."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from engine.advice import priors
from engine.advice.choosing import to_measure
from engine.advice.fit import fit
from engine.advice.forecast import forecast_sizes, worth
from engine.advice.pictures import pictures
from engine.advice.prepare import prepare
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
from engine.advice.sample_size.goal import errors_at
from engine.advice.sample_size.theory import Theory, shuffled_quantiles
from engine.advice.score import score
from engine.base.arrays import Floats
from engine.base.distributions import normal_quantile
from engine.base.errors import InputError
from engine.base.memo import Memo
from engine.base.notes import check_note
from engine.base.phrases import listed, number, quoted
from engine.base.progress import Progress
from engine.base.strategies import Strategy
from engine.data.studies import Studies

_MOST_TURNS = 5
_ONLY_WITH_OUTCOMES: dict[str, Any] = dict.fromkeys(
    ["predictor", "held_out", "effects", "gain_map", "debiased_lasso", "interpolator", "curvature"]
)


def plan_study(studies: Studies, options: Options, analyse: Callable[..., Analysis], progress: Progress) -> Analysis:
    whole = [each for each in studies.with_rows[1:] if each.size >= priors.LEAST_TO_JUDGE and each.mostly_whole]
    if not (turns := sorted(whole, key=lambda each: -each.size)[:_MOST_TURNS]):
        raise InputError(
            f"To plan a new study, add a source with its features and at least {priors.LEAST_TO_JUDGE} rows."
        )
    assumed = options.assumed_ssr if len(studies.sources) == 1 else None
    if len(studies.sources) == 1 and assumed is None:
        raise NeedsShift(
            f"One source cannot show how far a new study will differ from it. Say how like {quoted(turns[0].name)} "
            "your study will be."
        )
    analyses, forecasts, memo = [], [], Memo()
    for done, study in enumerate(turns):
        others = tuple(each for each in studies.sources if each is not study)
        turn = replace(studies, target=replace(study, lacks=None), sources=others, unmeasured=None)
        part = progress.part(done / len(turns), (done + 1) / len(turns))
        analysis = analyse(turn, part, replace(options, strategy=None), memo)
        if not done and (waiting := studies.unmeasured):
            prepared, fits = memo.result(prepare), score(memo.result(fit))
            best = fits.get(Strategy.POOLED_WITH_SHIFT, fits[Strategy.TARGET_ONLY])
            analysis = replace(analysis, to_measure=to_measure(waiting, best, part, planned=True))
            if waiting.size >= priors.LEAST_SAMPLES:
                drawn = pictures(prepared.cleaned, (prepared.joint or prepared.own)[0].preparation, part, waiting)
                analysis = replace(analysis, pictures=drawn)
        curves, theory = analysis.forecast, memo.result(fit).models[Strategy.TARGET_ONLY].theory
        curves = curves if assumed is None else _with_assumed_shift(theory, curves, assumed)
        analyses.append(analysis)
        forecasts.append(_for_another_study(curves, priors.STUDY_DOUBT / np.sqrt(len(turns))))
    recommended, alone, floor, variance = map(np.concatenate, zip(*forecasts, strict=True))
    mixed = Forecast(forecast_sizes(PLANNED_SIZE), recommended, alone, floor, variance, fixed_luck=False, prices_r=True)
    return _for_the_new_study(studies, analyses, mixed, assumed, options.level)


def _doubted(stream: int, doubt: float) -> Floats:
    return np.exp(doubt * normal_quantile(shuffled_quantiles(stream)))


def _for_another_study(own: Forecast, doubt: float) -> list[Floats]:
    """A few sources show only part of how studies differ: in the outcome's variance, and in what a sample teaches."""
    levels, sizes = _doubted(3, doubt), forecast_sizes(PLANNED_SIZE) * _doubted(4, doubt)[:, None]
    moved = (
        [errors_at(own.sizes, curve[None], wanted)[0] for curve, wanted in zip(curves, sizes, strict=True)]
        for curves in (own.recommended, own.alone)
    )
    return [*(levels[:, None] * curves for curves in moved), levels * own.floor, levels * own.variance]


def _with_assumed_shift(theory: Theory, own: Forecast, ssr: float) -> Forecast:
    """A new study like the source, which lends its rows with ρ = 1 − SSR/2."""
    draws, noise = theory.draws, theory.draws.noise[:, None]
    lent = replace(
        draws,
        correlation=np.maximum(1 - ssr / 2 * _doubted(5, priors.STUDY_DOUBT), 0),
        source_penalty=draws.noise / draws.signal,
        source_size=np.full(len(noise), theory.rows * theory.pace - 1),
    )
    pooled, alone = replace(theory, draws=lent).errors(own.sizes)
    curves = own.floor[:, None] + (own.alone - own.floor[:, None]) * (pooled - noise) / (alone - noise)
    return replace(own, recommended=np.minimum.accumulate(curves, axis=1))


def _for_the_new_study(
    studies: Studies, turns: Sequence[Analysis], curves: Forecast, assumed: float | None, level: int
) -> Analysis:
    first, now = turns[0], int(np.searchsorted(curves.sizes, PLANNED_SIZE))
    gain: Floats = np.sort(np.log(curves.alone[:, now] / curves.recommended[:, now]))
    pools, chance = bool(np.median(gain) > 0), min(float(np.mean(gain > 0)), priors.PLANNED_CERTAINTY)
    gains = 1 - np.exp(-gain / 2)
    lent = worth(curves, PLANNED_SIZE, gain, sum(s.size for s in studies.sources), level)
    verdict = Pool.YES if chance >= priors.LIKELY else Pool.TOO_EARLY
    verdict = verdict if Estimate.of(gains).high > priors.LITTLE_GAIN else Pool.LITTLE_DIFFERENCE
    sources = tuple(_source(each.name, each.size, turns, assumed, lent, pools) for each in studies.sources)
    strategy, stood_in = (
        Strategy.POOLED_WITH_SHIFT if pools else Strategy.TARGET_ONLY,
        listed([t.target.name for t in turns]),
    )
    how = f"each of {stood_in} stood in for it in turn"
    how = how if assumed is None else f"it is taken to be like {stood_in}, with an SSR of {number(assumed)}"
    note = check_note(f"{quoted(studies.target.name)} has too few outcomes yet, so {how}.")
    return replace(
        first,
        target=StudySize(studies.target.name, studies.unmeasured.size if studies.unmeasured else 0, 0),
        measure=replace(first.measure, variance=float(np.median(curves.variance))),
        snr=_spanning([turn.snr for turn in turns]),
        sources=sources,
        strategies={},
        recommendation=Recommendation(
            strategy,
            Strategy.MEAN_ONLY if all(turn.no_signal for turn in turns) else strategy,
            tuple(source.study.name for source in sources if source.keep),
            Estimate.of(np.sqrt(curves.recommended[:, 0]), level),
            min(chance if pools else 1 - chance, priors.LIKELY - 0.01),
            Evidence.WEAK,
        ),
        pooling=Pooling(verdict, chance, Estimate.of(gains, level), lent),
        forecast=curves,
        notes=tuple(dict.fromkeys([*studies.notes, note, *first.notes])),
        **_ONLY_WITH_OUTCOMES,
    )


def _source(
    name: str, rows: int, turns: Sequence[Analysis], assumed: float | None, lent: Estimate, pools: bool
) -> SourceAdvice:
    """As the other studies found it. It is kept if any of them kept it, since the new one may be like that one."""
    found = [s for turn in turns for s in turn.sources if s.study.name == name]
    seen = [*(turn.target for turn in turns if turn.target.name == name), *(s.study for s in found if s.study.used)]
    size = replace(seen[0], groups=0) if seen else StudySize(name, rows, rows)
    if not found:
        return SourceAdvice(size, Estimate(*[np.nan if assumed is None else assumed] * 3), lent, 1.0, pools, False)
    kept = [each.worth for each in found if each.keep and pools]
    own = _spanning(kept) if kept else Estimate(0, 0, max(each.worth.high for each in found))
    return SourceAdvice(size, _spanning([each.ssr for each in found]), own, 1.0, bool(kept), False, found[0].is_model)


def _spanning(estimates: Sequence[Estimate]) -> Estimate:
    values, lows, highs = zip(*(vars(each).values() for each in estimates), strict=True)
    return Estimate(float(np.median(values)), min(lows), max(highs))
