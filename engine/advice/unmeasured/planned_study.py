"""The forecast for a study that has no outcome yet. Each source in turn takes its place, as a proxy."""

from collections.abc import Sequence
from dataclasses import astuple, dataclass, replace
from typing import Any

import numpy as np

from engine.advice import priors
from engine.advice.conclude import predictor_of
from engine.advice.decide import PoolingCase, evidence
from engine.advice.pictures import pictures
from engine.advice.results.analysis import (
    PLANNED_SIZE,
    Analysis,
    Forecast,
    Pool,
    Pooling,
    Recommendation,
    SourceAdvice,
    Standards,
    StudySize,
)
from engine.advice.results.estimate import Estimate
from engine.advice.results.options import NeedsShift, Options
from engine.advice.results.predictor import Predictor
from engine.advice.sample_size.goal import errors_with
from engine.advice.sample_size.theory import Theory
from engine.advice.score import score
from engine.advice.source_advice import pooling_of
from engine.advice.steps import advise, fit_strategies, without_presentation
from engine.advice.unmeasured.choosing import to_measure
from engine.advice.unmeasured.planned_forecast import from_standards, mixed_forecast, with_assumed_shift
from engine.advice.unmeasured.standards import Transfer
from engine.base.blas import threads_for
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
    """The theory of that source alone."""

    def forecast(self, assumed: float | None) -> Forecast:
        """Returns its curves. With an `assumed` SSR, they are for a study that borrows from this source."""
        if assumed is None:
            return self.analysis.forecast
        return with_assumed_shift(self.theory, self.analysis.forecast, assumed)


def plan_study(
    studies: Studies, transfer: Transfer | None, options: Options, memo: Memo, progress: Progress
) -> Analysis:
    """Returns the analysis of a target that has no outcomes, from those of the sources in its place."""
    proxies = _proxies(studies)
    assumed = None
    if len(studies.sources) == 1:
        assumed = _assumed_ssr(proxies[0], transfer, options)
        options = replace(options, assumed_ssr=assumed)
    turns = memo.run(_take_turns, studies, without_presentation(options), progress=progress)
    analyses = [turn.analysis for turn in turns]
    curves = mixed_forecast([turn.forecast(assumed) for turn in turns])
    predictor, standards = _sources_model(analyses), None
    if transfer:
        standards = transfer.standards(transfer.inferred_rmse(options.level))
        curves = from_standards(curves, standards, options.level)
        predictor = _carried_model(transfer, standards, options.level)
    case = _case(curves, analyses, is_useless=not transfer and _is_useless(analyses, assumed))
    if not case.borrows:
        curves = replace(curves, recommended=curves.alone)
    pooling = _pooling(studies, case, curves, options.level)
    sources = tuple(
        _source(source.name, source.size, analyses, assumed, pooling.worth, case.borrows, transfer)
        for source in studies.sources
    )
    rmse = standards.rmse if standards else Estimate.of(np.sqrt(curves.recommended[:, 0]), options.level)
    first = analyses[0]
    return replace(
        first,
        target=StudySize(studies.target.name, studies.unmeasured.size if studies.unmeasured else 0, used=0),
        measure=replace(first.measure, variance=float(np.median(curves.variance))),
        shaping=replace(first.shaping, options=options),
        snr=_spanning([analysis.snr for analysis in analyses]),
        sources=sources,
        strategies={},
        rankings={},
        recommendation=_recommendation(case, sources, rmse),
        pooling=pooling,
        forecast=curves,
        notes=tuple(dict.fromkeys([*studies.notes, _note(studies, proxies, assumed), *first.notes])),
        predictor=predictor,
        standards=standards,
        **_ONLY_WITH_OUTCOMES,
    )


def _proxies(studies: Studies) -> list[Study]:
    """Returns the largest few of the sources that can take the target's place."""
    whole = [study for study in studies.with_rows[1:] if study.size >= priors.LEAST_TO_JUDGE and study.mostly_whole]
    if not whole:
        raise InputError(
            f"To plan a new study, add a source with its features and at least {priors.LEAST_TO_JUDGE} rows."
        )
    return sorted(whole, key=lambda study: -study.size)[:_MOST_TURNS]


def _assumed_ssr(source: Study, transfer: Transfer | None, options: Options) -> float:
    """Returns how far the new study is taken to lie from its only source."""
    if options.assumed_ssr is not None:
        return options.assumed_ssr
    if transfer:
        return priors.OTHER_INSTRUMENT
    raise NeedsShift(
        "One source cannot show how far a new study will differ from it. Say how like "
        f"{quoted(source.name)} your study will be."
    )


def _take_turns(studies: Studies, options: Options, progress: Progress) -> list[_Turn]:
    """Returns the analysis of each proxy in turn, with the other studies as its sources.

    The first also says which of the new study's samples to measure, and draws them among the sources'.
    """
    turns, proxies = list[_Turn](), _proxies(studies)
    for done, study in enumerate(proxies):
        others = tuple(source for source in studies.sources if source is not study)
        turn = replace(studies, target=replace(study, lacks=None), sources=others, unmeasured=None)
        part = progress.part(done / len(proxies), (done + 1) / len(proxies))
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


def _carried_model(transfer: Transfer, standards: Standards, level: int) -> Predictor:
    """Returns the model that was fitted to the standards, with its intervals widened to the inferred error."""
    predictor = predictor_of(transfer.cleaned, transfer.fitted, level)
    return replace(predictor, margin=predictor.margin * standards.rmse.value / transfer.fitted.score.rmse().value)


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


def _pooling(studies: Studies, case: PoolingCase, curves: Forecast, level: int) -> Pooling:
    source_rows = sum(source.size for source in studies.sources)
    pooling = pooling_of(case, curves, PLANNED_SIZE, source_rows, level)
    return replace(pooling, probability=min(pooling.probability, priors.PLANNED_CERTAINTY), settled_at=None)


def _recommendation(case: PoolingCase, sources: Sequence[SourceAdvice], rmse: Estimate) -> Recommendation:
    strategy = Strategy.POOLED_WITH_SHIFT if case.borrows else Strategy.TARGET_ONLY
    # No advice is more than weak before any outcome has been measured.
    probability = min(case.probability, priors.LIKELY - 0.01)
    return Recommendation(
        strategy=strategy,
        advised=strategy if case.has_signal else Strategy.MEAN_ONLY,
        sources=tuple(source.study.name for source in sources if source.keep),
        rmse=rmse,
        probability=probability,
        evidence=evidence(probability),
    )


def _note(studies: Studies, proxies: Sequence[Study], assumed: float | None) -> Note:
    names = listed([study.name for study in proxies])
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
    """Returns the advice on a source as the proxies found it. If any kept it, the new study may be like that one."""
    found = [source for turn in turns for source in turn.sources if source.study.name == name]
    seen = [turn.target for turn in turns if turn.target.name == name]
    seen += [source.study for source in found if source.study.used]
    size = replace(seen[0], groups=0) if seen else StudySize(name, rows, rows)
    if not found:
        shift = np.nan if assumed is None else assumed
        return SourceAdvice(size, Estimate(shift, shift, shift), lent, noise_ratio=1.0, keep=pools, opposed=False)
    kept = [source.worth for source in found if source.keep and pools]
    if transfer and name in transfer.sources:
        kept = kept or [lent]
    worth = _spanning(kept) if kept else Estimate(0, 0, max(source.worth.high for source in found))
    ssr = _spanning([source.ssr for source in found])
    return SourceAdvice(size, ssr, worth, noise_ratio=1.0, keep=bool(kept), opposed=False, is_model=found[0].is_model)


def _spanning(estimates: Sequence[Estimate]) -> Estimate:
    values, lows, highs = zip(*map(astuple, estimates), strict=True)
    return Estimate(float(np.median(values)), min(lows), max(highs))
