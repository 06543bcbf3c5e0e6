"""Takes dropped sources out of the fit altogether, and joins the answer without them to the verdicts on them.

Studies that are examined together share their scales, their axes and the weights of the preparations, so even a source
that lends no coefficient has had a say in the fit.
"""

from dataclasses import replace

from engine.advice.conclude import Examination, data_notes, interpolator_for
from engine.advice.results.analysis import Analysis, Pool
from engine.advice.strategies.verdict import evidence
from engine.data.studies import Studies

_MOST_CELLS = 3_000_000
"""Larger data would take twice the time and memory, and leave little for a dropped source to tip."""


def without_dropped(studies: Studies, joint: Analysis, found: Examination) -> Studies | None:
    """None where those sources have had little say: beside a kept study, if they have all the features."""
    kept = {each.study.name for each in joint.sources if each.keep}
    fitted = [each.study for each in found.cleaned.selections[1:]]
    dropped = [each for each in fitted if each.name not in kept]
    if not dropped or (len(dropped) < len(fitted) and all(each.lacks is None for each in dropped)):
        return None
    fewer = replace(studies, sources=tuple(each for each in studies.sources if each.name in kept))
    return fewer if sum(each.features.size for each in fewer.with_rows) <= _MOST_CELLS else None


def joined(studies: Studies, joint: Analysis, together: Examination, rest: Analysis, apart: Examination) -> Analysis:
    """`joint` is the conclusion from `together`, and `rest` that from `apart`, which lacks the dropped sources."""
    assert joint.pooling
    # A strategy that the user asks for may need the dropped sources.
    used = rest if rest.shaping.options == joint.shaping.options else joint
    probability, pooling = rest.recommendation.probability, rest.pooling or joint.pooling
    if not rest.pooling and rest.no_signal == joint.no_signal:
        probability = min(probability, joint.recommendation.probability)  # That includes its case against pooling.
    again = {each.study.name: each for each in rest.sources}
    sources, replaced = tuple(again.get(each.study.name, each) for each in joint.sources), data_notes(studies, apart)
    advice = replace(used.recommendation, probability=probability, evidence=evidence(probability))
    return replace(
        used,
        snr=rest.snr,
        sources=sources,
        strategies=joint.strategies | rest.strategies,
        recommendation=replace(advice, advised=rest.recommendation.advised),
        pooling=replace(pooling, verdict=Pool.TOO_EARLY) if rest.no_signal else pooling,
        notes=tuple(dict.fromkeys([*data_notes(studies, together), *(n for n in used.notes if n not in replaced)])),
        pictures=joint.pictures,
        gain_map=(rest if rest.sources else joint).gain_map,
        debiased_lasso=joint.debiased_lasso,
        interpolator=interpolator_for(together, rest.snr, sources),
    )
