"""From studies to an analysis."""

from dataclasses import replace

from engine.advice.results.analysis import Analysis
from engine.advice.results.options import Options
from engine.advice.score import score
from engine.advice.steps import advise, fit_strategies, without_presentation
from engine.advice.unmeasured.choosing import to_measure
from engine.advice.unmeasured.planned_study import plan_study
from engine.advice.unmeasured.standards import Transfer, carry_across, find_standards
from engine.base.blas import threads_for
from engine.base.memo import Memo
from engine.base.progress import SILENT, Progress
from engine.data.studies import Studies


def analyse(
    studies: Studies, progress: Progress = SILENT, options: Options | None = None, memo: Memo | None = None
) -> Analysis:
    """Returns the answer for these studies. A `memo` spares the steps whose inputs have not changed."""
    options = options or Options()
    memo = memo or Memo()
    transfer = None
    if not options.no_standards and find_standards(studies):
        transfer = memo.run(carry_across, studies, without_presentation(options), progress=progress.part(0, 0.5))
        progress = progress.part(0.5, 1)
    if studies.target.size:
        analysis = _with_outcomes(studies, transfer, options, memo, progress)
    else:
        analysis = plan_study(studies, transfer, options, memo, progress)
    if not (transfer and analysis.standards):
        return analysis
    return replace(analysis, to_measure=tuple(name for name in analysis.to_measure if name not in transfer.assayed))


def _with_outcomes(
    studies: Studies, transfer: Transfer | None, options: Options, memo: Memo, progress: Progress
) -> Analysis:
    prepared, fitted = fit_strategies(studies, options, memo, progress.part(0, 0.9))
    progress.report(0.9, "Forecasting other sample sizes")
    with threads_for(0):
        scored = score(fitted)
        candidates = transfer.among(scored) if transfer else scored
        decision, analysis = advise(prepared, fitted, candidates, options)
        if not studies.unmeasured:
            return analysis
        best = decision.candidates[decision.advised]
        return replace(analysis, to_measure=to_measure(studies.unmeasured, best, progress))
