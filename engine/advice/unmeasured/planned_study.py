"""The forecast for a study that has no outcome yet. Each source in turn stands in for it."""

from collections.abc import Sequence
from dataclasses import astuple, dataclass, replace
from typing import Any

import numpy as np

from engine.advice import priors
from engine.advice.bayes.penalty_posterior import quantiles_of
from engine.advice.conclude import predictor_of
from engine.advice.decide import PoolingCase, evidence
from engine.advice.forecast import forecast_sizes
from engine.advice.pictures import pictures
from engine.advice.results.analysis import (
    PLANNED_SIZE,
    Analysis,
    Forecast,
    Pool,
    Recommendation,
    SourceAdvice,
    Standards,
    StudySize,
)
from engine.advice.results.estimate import Estimate, normal_reach
from engine.advice.results.options import NeedsShift, Options
from engine.advice.results.predictor import Predictor
from engine.advice.sample_size.goal import errors_at, errors_with
from engine.advice.sample_size.theory import Theory, shuffled_quantiles
from engine.advice.score import score
from engine.advice.source_advice import pooling_of
from engine.advice.steps import advise, fit_strategies, without_presentation
from engine.advice.unmeasured.choosing import to_measure
from engine.advice.unmeasured.standards import Transfer
from engine.base.arrays import Floats
from engine.base.blas import threads_for
from engine.base.distributions import normal_quantile
from engine.base.errors import InputError
from engine.base.memo import Memo
from engine.base.notes import Note, check_note
from engine.base.phrases import listed, number, quoted
from engine.base.progress import Progress
from engine.base.strategies import Strategy
from engine.data.studies import Studies, Study

_MOST_TURNS = 5
_ONLY_WITH_OUTCOMES: dict[str, Any] = dict.fromkeys(
    ["held_out", "effects", "gain_map", "debiased_lasso", "interpolator", "curvature", "equation"]
)


@dataclass(frozen=True, eq=False)
class _Turn:
    """The analysis of one source as if it were the target."""

    analysis: Analysis
    theory: Theory
    """Of that source alone."""


def plan_study(
    studies: Studies, transfer: Transfer | None, options: Options, memo: Memo, progress: Progress
) -> Analysis:
    stand_ins, is_lone = _stand_ins(studies), len(studies.sources) == 1
    if is_lone and options.assumed_ssr is None:
        if not transfer:
            raise NeedsShift(
                "One source cannot show how far a new study will differ from it. Say how like "
                f"{quoted(stand_ins[0].name)} your study will be."
            )
        options = replace(options, assumed_ssr=priors.OTHER_INSTRUMENT)
    assumed = options.assumed_ssr if is_lone else None
    turns = memo.run(_take_turns, studies, without_presentation(options), progress=progress)
    analyses, curves = [turn.analysis for turn in turns], _mixed_forecast(turns, assumed)
    predictor, standards = _sources_model(analyses), None
    if transfer:
        standards = transfer.standards(transfer.inferred_rmse(options.level))
        curves = _from_standards(curves, standards, options.level)
        predictor = predictor_of(transfer.cleaned, transfer.fitted, options.level)
        margin = predictor.margin * standards.rmse.value / transfer.fitted.score.rmse().value
        predictor = replace(predictor, margin=margin)
    case = _case(curves, analyses, is_useless=not transfer and _is_useless(analyses, assumed))
    if not case.borrows:
        curves = replace(curves, recommended=curves.alone)
    first, most = analyses[0], sum(source.size for source in studies.sources)
    pooling = replace(pooling_of(case, curves, PLANNED_SIZE, most, options.level), settled_at=None)
    sources = tuple(
        _source(source.name, source.size, analyses, assumed, pooling.worth, case.borrows, transfer)
        for source in studies.sources
    )
    strategy = Strategy.POOLED_WITH_SHIFT if case.borrows else Strategy.TARGET_ONLY
    # No advice is more than weak before any outcome has been measured.
    probability = min(case.probability, priors.LIKELY - 0.01)
    return replace(
        first,
        target=StudySize(studies.target.name, studies.unmeasured.size if studies.unmeasured else 0, 0),
        measure=replace(first.measure, variance=float(np.median(curves.variance))),
        shaping=replace(first.shaping, options=options),
        snr=_spanning([analysis.snr for analysis in analyses]),
        sources=sources,
        strategies={},
        rankings={},
        recommendation=Recommendation(
            strategy,
            strategy if case.has_signal else Strategy.MEAN_ONLY,
            tuple(source.study.name for source in sources if source.keep),
            standards.rmse if standards else Estimate.of(np.sqrt(curves.recommended[:, 0]), options.level),
            probability,
            evidence(probability),
        ),
        pooling=replace(pooling, probability=min(pooling.probability, priors.PLANNED_CERTAINTY)),
        forecast=curves,
        notes=tuple(dict.fromkeys([*studies.notes, _note(studies, stand_ins, assumed), *first.notes])),
        predictor=predictor,
        standards=standards,
        **_ONLY_WITH_OUTCOMES,
    )


def _stand_ins(studies: Studies) -> list[Study]:
    whole = [study for study in studies.with_rows[1:] if study.size >= priors.LEAST_TO_JUDGE and study.mostly_whole]
    if not whole:
        raise InputError(
            f"To plan a new study, add a source with its features and at least {priors.LEAST_TO_JUDGE} rows."
        )
    return sorted(whole, key=lambda study: -study.size)[:_MOST_TURNS]


def _take_turns(studies: Studies, options: Options, progress: Progress) -> list[_Turn]:
    """The first turn also says which of the new study's samples to measure, and draws them among the sources'."""
    turns, stand_ins = list[_Turn](), _stand_ins(studies)
    for done, study in enumerate(stand_ins):
        others = tuple(source for source in studies.sources if source is not study)
        turn = replace(studies, target=replace(study, lacks=None), sources=others, unmeasured=None)
        part = progress.part(done / len(stand_ins), (done + 1) / len(stand_ins))
        prepared, fitted = fit_strategies(turn, options, Memo(), part)
        with threads_for(0):
            scored = score(fitted)
            _, analysis = advise(prepared, fitted, scored, options)
        if not done and (waiting := studies.unmeasured):
            best = scored.get(Strategy.POOLED_WITH_SHIFT, scored[Strategy.TARGET_ONLY])
            analysis = replace(analysis, to_measure=to_measure(waiting, best, part, planned=True))
            if waiting.size >= priors.LEAST_SAMPLES:
                drawn = pictures(prepared.cleaned, (prepared.joint or prepared.own)[0].preparation, part, waiting)
                analysis = replace(analysis, pictures=drawn)
        turns.append(_Turn(analysis, fitted.models[Strategy.TARGET_ONLY].theory))
    return turns


def _sources_model(analyses: Sequence[Analysis]) -> Predictor:
    """Returns the average of the sources' models, since the new study may be like any of them."""
    predictors = [analysis.predictor for analysis in analyses if analysis.predictor]
    members = [member for predictor in predictors for member in predictor.members]
    shared = tuple(replace(member, weight=member.weight / len(predictors)) for member in members)
    return replace(predictors[0], members=shared, measured=None, level_unknown=True)


def _mixed_forecast(turns: Sequence[_Turn], assumed: float | None) -> Forecast:
    parts = []
    for turn in turns:
        curves = turn.analysis.forecast
        if assumed is not None:
            curves = _with_assumed_shift(turn.theory, curves, assumed)
        parts.append(_for_another_study(curves, len(turns)))
    recommended, alone, floor, variance = map(np.concatenate, zip(*parts, strict=True))
    return Forecast(forecast_sizes(PLANNED_SIZE), recommended, alone, floor, variance, fixed_luck=False, prices_r=True)


def _doubted(stream: int, doubt: float) -> Floats:
    return np.exp(doubt * normal_quantile(shuffled_quantiles(stream)))


def _for_another_study(own: Forecast, turns: int) -> list[Floats]:
    """Returns the curves, the floor and the variance with the doubt that a few sources leave about another study.

    It may differ in its outcome's variance, in its signal, and in what a sample teaches.
    """
    doubt, signal_doubt = np.array([priors.STUDY_DOUBT, priors.SIGNAL_DOUBT]) / np.sqrt(turns)
    variances, signals = own.variance * _doubted(3, doubt), _doubted(8, signal_doubt)[:, None]
    sizes = forecast_sizes(PLANNED_SIZE) * _doubted(4, doubt)[:, None]

    def at_other_sizes(curves: Floats) -> Floats:
        pairs = zip(curves, sizes, strict=True)
        return np.array([errors_at(own.sizes, curve[None], wanted)[0] for curve, wanted in pairs])

    def in_another_study(errors: Floats) -> Floats:
        # With f times the odds of signal to error, a share u that is unexplained becomes u/(u + f·(1 − u)).
        shares = errors / own.variance[:, None]
        explained = np.maximum(1 - shares, 0)
        return variances[:, None] * shares / (1 - explained + signals * explained)

    recommended, alone = (in_another_study(at_other_sizes(curves)) for curves in (own.recommended, own.alone))
    return [recommended, alone, in_another_study(own.floor[:, None])[:, 0], variances]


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


def _from_standards(curves: Forecast, standards: Standards, level: int) -> Forecast:
    """Returns the curves from where as many rows as there are standards would take them, at the inferred error."""
    value, low, high = astuple(standards.rmse)
    places = normal_quantile(quantiles_of(curves.recommended[:, 0])) / normal_reach(level)
    levels = value**2 * (high / low) ** places / errors_with(curves, curves.sizes[0] + standards.count)
    carried = errors_at(curves.sizes, curves.recommended, curves.sizes + standards.count) * levels[:, None]
    # Wherever the standards show a larger error than the source's, a study alone would have that too.
    worse = np.maximum(levels, 1)
    alone = np.maximum(curves.alone * worse[:, None], carried)
    return replace(curves, recommended=carried, alone=alone, floor=np.minimum(curves.floor * worse, carried[:, -1]))


def _is_useless(turns: Sequence[Analysis], assumed: float | None) -> bool:
    """Returns whether the sources have nothing to lend to each other or, by the user's word, to the new study."""
    if assumed is not None:
        return 1 - assumed / 2 <= priors.RELATED
    refusals = [turn.pooling is not None and turn.pooling.verdict is Pool.NO for turn in turns]
    return bool(np.mean(refusals) >= priors.LIKELY)


def _case(curves: Forecast, turns: Sequence[Analysis], *, is_useless: bool) -> PoolingCase:
    gain = np.sort(np.log(errors_with(curves, PLANNED_SIZE, alone=True) / errors_with(curves, PLANNED_SIZE)))
    chance, borrows = float(np.mean(gain > 0)), bool(np.median(gain) > 0 and not is_useless)
    return PoolingCase(
        gain if borrows else gain - np.median(gain),
        has_signal=not all(turn.no_signal for turn in turns),
        borrows=borrows,
        probability=chance if borrows else 1 - chance,
        is_useless=is_useless,
    )


def _note(studies: Studies, stand_ins: Sequence[Study], assumed: float | None) -> Note:
    names = listed([study.name for study in stand_ins])
    how = f"each of {names} stood in for it in turn"
    if assumed is not None:
        how = f"it is taken to be like {names}, with an SSR of {number(assumed)}"
    return check_note(f"{quoted(studies.target.name)} has too few outcomes yet, so {how}.")


def _source(
    name: str,
    rows: int,
    turns: Sequence[Analysis],
    assumed: float | None,
    lent: Estimate,
    pools: bool,
    transfer: Transfer | None,
) -> SourceAdvice:
    """Returns it as the other studies found it. If any of them kept it, the new one may be like that one."""
    found = [source for turn in turns for source in turn.sources if source.study.name == name]
    seen = [turn.target for turn in turns if turn.target.name == name]
    seen += [source.study for source in found if source.study.used]
    size = replace(seen[0], groups=0) if seen else StudySize(name, rows, rows)
    if not found:
        return SourceAdvice(size, Estimate(*[np.nan if assumed is None else assumed] * 3), lent, 1.0, pools, False)
    kept = [source.worth for source in found if source.keep and pools]
    if transfer and name in transfer.sources:
        kept = kept or [lent]
    worth = _spanning(kept) if kept else Estimate(0, 0, max(source.worth.high for source in found))
    ssr = _spanning([source.ssr for source in found])
    return SourceAdvice(size, ssr, worth, 1.0, bool(kept), False, found[0].is_model)


def _spanning(estimates: Sequence[Estimate]) -> Estimate:
    values, lows, highs = zip(*map(astuple, estimates), strict=True)
    return Estimate(float(np.median(values)), min(lows), max(highs))
