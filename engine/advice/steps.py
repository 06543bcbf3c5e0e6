"""The six steps of docs/methods.md, in their two halves: the slow one that is remembered, and the quick one."""

from collections.abc import Mapping

from engine.advice.clean import Exemptions, clean
from engine.advice.conclude import conclude
from engine.advice.decide import Decision, decide
from engine.advice.fit import Fitted, fit
from engine.advice.forecast import forecast
from engine.advice.prepare import Prepared, prepare
from engine.advice.results.analysis import Analysis
from engine.advice.results.options import Options
from engine.advice.score import Candidate
from engine.advice.source_errors import steadied
from engine.base.blas import threads_for
from engine.base.memo import Memo
from engine.base.progress import Progress
from engine.base.strategies import Strategy
from engine.data.studies import Studies


def fit_strategies(studies: Studies, options: Options, memo: Memo, progress: Progress) -> tuple[Prepared, Fitted]:
    """Cleans, prepares and fits."""
    with threads_for(min(sum(study.size for study in studies.with_rows), len(studies.features))):
        cleaned = memo.run(clean, studies, Exemptions.of(options), progress=progress.part(0, 0.2))
        prepared = memo.run(
            prepare, cleaned, options.prepare, options.outcome_scale, options.linear, progress=progress.part(0.2, 0.55)
        )
    return prepared, memo.run(fit, prepared, progress=progress.part(0.55, 1))


def advise(
    prepared: Prepared, fitted: Fitted, scored: Mapping[Strategy, Candidate], options: Options
) -> tuple[Decision, Analysis]:
    """Decides between the scored strategies, forecasts, and writes down the result."""
    decision = steadied(decide(scored, options.strategy), prepared.cleaned.given)
    outlook = forecast(decision, prepared.cleaned.measure)
    return decision, conclude(prepared, fitted, decision, outlook, options)


def without_presentation(options: Options) -> Options:
    """Returns only those options that change a fit or an interval, so that the others need no new one."""
    return Options(
        prepare=options.prepare,
        outcome_scale=options.outcome_scale,
        left_out=options.left_out,
        kept=options.kept,
        keep_units=options.keep_units,
        linear=options.linear,
        level=options.level,
        keep_repeats=options.keep_repeats,
        risk_at=options.risk_at,
    )
