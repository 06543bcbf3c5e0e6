"""The whole analysis again without each source in turn: what the target loses, and how that source is predicted."""

from dataclasses import dataclass, replace

import numpy as np

from engine.advice import priors
from engine.advice.analyse import analyse
from engine.advice.losses import Score, area_under_curve, concordance
from engine.advice.results.analysis import Analysis
from engine.advice.results.estimate import Estimate
from engine.advice.results.options import Options
from engine.base.errors import InputError
from engine.base.progress import Progress
from engine.data.assembly.seen_rows import as_filed, with_seen_rows
from engine.data.studies import NewSamples, Source, Studies, Study

MOST_TURNS = 10
"""Each costs an analysis."""


@dataclass(frozen=True)
class LeftOut:
    source: str
    target_error: Estimate
    """The RMSE or, for two classes or a time, the AUC or C."""
    unseen: int = 0
    """The source's samples that no other study holds."""
    own_error: Estimate | None = None
    """Likewise on those, by the model that never saw them."""
    bias: float = 0.0


def leave_sources_out(studies: Studies, analysis: Analysis, progress: Progress) -> list[LeftOut]:
    """Analyses the study without each source in turn. Those that the model uses come first, and then the largest."""
    usable = {source.study.name for source in analysis.sources if np.isfinite(source.ssr.value)}
    turns = [source for source in studies.sources if source.name in usable]
    turns.sort(key=lambda source: (source.name not in analysis.recommendation.sources, -source.size))
    turns, found = turns[:MOST_TURNS], []
    for done, source in enumerate(turns):
        rest = replace(
            studies,
            sources=tuple(other for other in studies.sources if other is not source),
            rescanned=tuple(other for other in studies.rescanned if other.name != source.name),
            unmeasured=studies.unmeasured if analysis.standards else None,
        )
        without = _analysed(rest, analysis.shaping.options, progress.part(done / len(turns), (done + 1) / len(turns)))
        advice = without.recommendation
        found.append(_predicted(LeftOut(source.name, advice.ranking or advice.rmse), source, rest, without))
    return found


def _analysed(studies: Studies, options: Options, progress: Progress) -> Analysis:
    try:
        return analyse(studies, progress, options)
    except InputError:  # The strategy that the user chose needs this source.
        return analyse(studies, progress, replace(options, strategy=None))


def _predicted(result: LeftOut, source: Source, rest: Studies, without: Analysis) -> LeftOut:
    if not (isinstance(source, Study) and without.predictor):
        return result
    rows = source.features if source.covariates is None else np.hstack([source.features, source.covariates])
    filed = as_filed(source).outcome
    unseen = ~with_seen_rows(NewSamples(rows, source.ids, outcome=filed), without.predictor.columns, rest).seen
    observed, predicted = source.outcome[unseen], without.predictor.predict(rows)[unseen]
    if len(observed) < priors.LEAST_SAMPLES or not np.ptp(observed):
        return result
    misses = predicted - observed
    if without.measure.classes:
        error = area_under_curve(observed > 0, predicted, len(observed), without.level, 1.0)
    elif source.follow_up is not None:
        times, events = source.follow_up[unseen].T
        error = concordance(times, events > 0, predicted, len(observed), without.level, 1.0)
    else:
        score = Score.of_rows(misses)
        error = replace(score.rmse(without.level), value=score.mse**0.5)
    return replace(result, unseen=len(observed), own_error=error, bias=float(misses.mean()))
