"""From studies to an analysis, in the six steps of docs/methods.md."""

from dataclasses import replace

from engine.advice.choosing import to_measure
from engine.advice.clean import Exemptions, clean
from engine.advice.conclude import conclude
from engine.advice.decide import decide
from engine.advice.fit import fit
from engine.advice.forecast import forecast
from engine.advice.planned_study import plan_study
from engine.advice.prepare import prepare
from engine.advice.results.analysis import Analysis
from engine.advice.results.options import Options
from engine.advice.score import score
from engine.advice.standards import carry_across, find_standards
from engine.base.blas import threads_for
from engine.base.memo import Memo
from engine.base.progress import SILENT, Progress
from engine.data.studies import Studies


def analyse(
    studies: Studies, progress: Progress = SILENT, options: Options | None = None, memo: Memo | None = None
) -> Analysis:
    options, memo = options or Options(), memo or Memo()
    if not options.no_standards and (found := find_standards(studies)):
        return carry_across(studies, found, options, _analyse, progress)
    return _analyse(studies, progress, options, memo)


def _analyse(studies: Studies, progress: Progress, options: Options, memo: Memo) -> Analysis:
    if not studies.target.size:
        return plan_study(studies, options, _analyse, progress)
    with threads_for(min(sum(study.size for study in studies.with_rows), len(studies.features))):
        cleaned = memo.run(clean, studies, Exemptions.of(options), progress=progress.part(0, 0.2))
        prepared = memo.run(
            prepare, cleaned, options.prepare, options.outcome_scale, options.linear, progress=progress.part(0.2, 0.5)
        )
    fitted = memo.run(fit, prepared, progress=progress.part(0.5, 0.9))
    progress.report(0.9, "Forecasting other sample sizes")
    with threads_for(0):
        decision = decide(score(fitted), options.strategy)
        outlook = forecast(decision, cleaned.measure)
        analysis = conclude(prepared, fitted, decision, outlook, options)
        if not studies.unmeasured:
            return analysis
        best = decision.candidates[decision.advised]
        return replace(analysis, to_measure=to_measure(studies.unmeasured, best, progress))
