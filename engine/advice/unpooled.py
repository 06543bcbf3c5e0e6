"""The answer when every source is dropped: the model is then exactly the one that the target gives alone.

Studies that are examined together share their scales, their axes and the weights of the preparations, so even a source
that lends no coefficient has had a say in the fit.
"""

from dataclasses import replace

from engine.advice.conclude import Examination, conclude, data_notes, interpolator_for
from engine.advice.results.analysis import Analysis, Pool
from engine.advice.strategies.verdict import evidence
from engine.data.studies import Studies


def without_sources(studies: Studies, joint: Analysis, together: Examination, alone: Examination) -> Analysis:
    """`joint` is the conclusion from `together`, and keeps its say on the sources and on the strategies that pool."""
    options = joint.shaping.options
    pools = bool(options.strategy) and options.strategy not in alone.comparison.candidates
    own = conclude(replace(studies, sources=()), alone, replace(options, strategy=None) if pools else options)
    used, probability = joint if pools else own, own.recommendation.probability
    if own.no_signal == joint.no_signal:  # The advice is then also only as sure as its case against pooling.
        probability = min(probability, joint.recommendation.probability)
    on_data = data_notes(studies, together), data_notes(studies, alone)
    assert joint.pooling
    return replace(
        used,
        snr=own.snr,
        sources=joint.sources,
        strategies=joint.strategies | own.strategies,
        recommendation=replace(
            used.recommendation,
            advised=own.recommendation.advised,
            probability=probability,
            evidence=evidence(probability),
        ),
        pooling=replace(joint.pooling, verdict=Pool.TOO_EARLY) if own.no_signal else joint.pooling,
        notes=tuple(dict.fromkeys([*on_data[0], *(note for note in used.notes if note not in on_data[1])])),
        pictures=joint.pictures,
        gain_map=joint.gain_map,
        debiased_lasso=joint.debiased_lasso,
        interpolator=interpolator_for(together, own.snr, joint.sources),
    )
