"""Standards: samples that were scanned on two instruments carry a calibration from one to the other.

Each takes what the source's model makes of its scan there as its outcome in the target. Those outcomes are no
measurements, so they serve the model alone. The error, the SNR and the size come from real assays.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from engine.advice import priors
from engine.advice.bayes.penalty_posterior import quantiles_of
from engine.advice.cleaning.copies import select
from engine.advice.forecast import worth
from engine.advice.losses import Score
from engine.advice.pictures import as_selection
from engine.advice.preparing.recognise import recognise, typical_rows
from engine.advice.results.analysis import (
    Analysis,
    Estimate,
    Forecast,
    HeldOut,
    Pool,
    Pooling,
    Standards,
    normal_reach,
)
from engine.advice.results.options import Options
from engine.advice.results.preparation import FeatureKind
from engine.advice.sample_size.goal import errors_at, errors_with
from engine.advice.sample_size.theory import shuffled_quantiles
from engine.base.arrays import Floats
from engine.base.distributions import normal_quantile
from engine.base.memo import Memo
from engine.base.progress import Progress
from engine.data.names import numbered_order
from engine.data.studies import Studies, Study

Analyse = Callable[[Studies, Progress, Options, Memo], Analysis]


@dataclass(frozen=True, eq=False)
class Pairs:
    source: Study
    own: Study
    """The target's scans."""
    theirs: Floats
    """The source's, row for row."""
    assays: Floats
    """The source's outcomes for them, and NaN where it has none."""


def find_standards(studies: Studies) -> list[Pairs]:
    """A sample that several sources have scanned goes with the largest."""
    waiting, found = studies.unmeasured, []
    if not (waiting and waiting.ids) or studies.classes or studies.survival or studies.covariates:
        return []
    left = {name: row for row, name in enumerate(waiting.ids) if name and np.isnan(waiting.outcome[row])}
    for source in sorted(studies.with_rows[1:], key=lambda each: -each.size):
        scans = [*(each for each in studies.rescanned if each.name == source.name), source]
        places = {name: (each, row) for each in scans for row, name in enumerate(each.ids or ()) if name in left}
        if len(places) < priors.LEAST_PAIRS or source.size < priors.LEAST_TO_JUDGE:
            continue
        if (
            recognise(typical_rows([source]), studies.feature_names, mixed=studies.mixed).kind
            is not FeatureKind.SPECTRA
        ):
            return []
        own = as_selection(select(waiting, np.isin(np.arange(waiting.size), [left[n] for n in places])), source).study
        rows = [places[name] for name in own.names]
        theirs = np.array([each.features[row] for each, row in rows])
        theirs = np.where(np.isnan(theirs), source.features.mean(axis=0), theirs)
        order = np.argsort(list(map(numbered_order, own.names)))
        if _same_samples(own.features[order], theirs[order]):
            found.append(Pairs(source, own, theirs, np.array([each.outcome[row] for each, row in rows])))
            left = {name: row for name, row in left.items() if name not in places}
    return found


def _same_samples(own: Floats, theirs: Floats) -> bool:
    """Every lab has an S001, and two may both number their samples in order of variety or of harvest.

    From one id to the next, scans of the same samples change alike on both instruments. They are no copies, though.
    """
    steps = (np.diff(scans, axis=0) for scans in (own, theirs))
    shapes = (step - step.mean(axis=1, keepdims=True) for step in steps)
    first, second = (each / (np.linalg.norm(each, axis=1, keepdims=True) + 1e-300) for each in shapes)
    cosines = first @ second.T
    # Under a random pairing, the mean of n cosines has about the variance of one, over n − 1.
    excess = (np.diag(cosines).mean() - cosines.mean()) * np.sqrt(len(own) - 1)
    alike = excess > priors.SAME_SAMPLES * cosines.std() and np.median(np.diag(cosines)) > priors.SAME_CHANGES
    return bool(alike) and not np.allclose(own, theirs)


def carry_across(
    studies: Studies, found: Sequence[Pairs], options: Options, analyse: Analyse, progress: Progress
) -> Analysis:
    assert studies.unmeasured
    few = select(studies.unmeasured, np.isfinite(studies.unmeasured.outcome))
    assayed = studies.target if studies.target.size else as_selection(few, found[0].source).study if few.size else None
    standards, lent_errors = [], []
    for pairs in found:
        alone = replace(studies, target=replace(pairs.source, lacks=None), sources=(), unmeasured=None)
        known = analyse(alone, progress.part(0, 0.3), replace(options, strategy=None), Memo())
        assert known.predictor
        outcome = np.where(np.isnan(pairs.assays), known.predictor.predict(pairs.theirs), pairs.assays)
        standards.append(replace(pairs.own, outcome=outcome))
        lent_errors += [known.recommendation.rmse] * pairs.own.size
    together = replace(studies, target=_stacked([*filter(None, [assayed]), *standards]), unmeasured=None)
    carried = analyse(together, progress.part(0.3, 0.6), options, Memo())
    lone = not studies.target.size and len(studies.sources) == 1 and options.assumed_ssr is None
    plain = replace(options, assumed_ssr=priors.OTHER_INSTRUMENT) if lone else options
    without = analyse(studies, progress.part(0.6, 1), plain, Memo())
    sources, assays = tuple(pairs.source.name for pairs in found), assayed.size if assayed else 0
    if without.planned:
        rmse = _inferred(carried, [name for each in standards for name in each.names], lent_errors)
        return _unassayed(without, carried, Standards(len(lent_errors), sources, assays, rmse))
    return _assayed(without, carried, Standards(len(lent_errors), sources, assays, without.recommendation.rmse))


def _stacked(parts: Sequence[Study]) -> Study:
    return Study(
        parts[0].name,
        np.vstack([each.features for each in parts]),
        np.concatenate([each.outcome for each in parts]),
        tuple(name for each in parts for name in each.ids or ("",) * each.size),
        tuple(name for each in parts for name in each.groups or ("",) * each.size) if parts[0].groups else None,
        places=tuple(name for each in parts for name in each.names),
    )


def _inferred(carried: Analysis, names: Sequence[str], lent: Sequence[Estimate]) -> Estimate:
    """The source's own squared error, and that with which held-out standards are given the source's values."""
    assert carried.held_out
    is_standard = np.isin(carried.held_out.ids, names)
    transfer = Score.of_rows((carried.held_out.observed - carried.held_out.predicted)[is_standard]).rmse(carried.level)
    squares = np.mean(np.square([list(vars(each).values()) for each in lent]), axis=0)
    return Estimate(*np.sqrt(squares + np.square(list(vars(transfer).values()))).tolist())


def _with_model(without: Analysis, carried: Analysis, standards: Standards) -> Analysis:
    assert carried.predictor
    margin = carried.predictor.margin * standards.rmse.value / carried.recommendation.rmse.value
    used = {*standards.sources, *carried.recommendation.sources}
    sources = tuple(replace(each, keep=each.study.name in used) for each in without.sources)
    return replace(
        without,
        predictor=replace(carried.predictor, margin=margin),
        effects=carried.effects,
        curvature=carried.curvature,
        shaping=replace(without.shaping, ways=carried.shaping.ways),
        recommendation=replace(without.recommendation, sources=tuple(s.study.name for s in sources if s.keep)),
        sources=sources,
        standards=standards,
    )


def _through(forecast: Forecast, size: float, errors: Floats, standards: Standards) -> Forecast:
    """The curve goes on from where as many more rows as there are standards would take it, at today's `errors`."""
    levels = errors / errors_with(forecast, size + standards.count)
    curves = errors_at(forecast.sizes, forecast.recommended, forecast.sizes + standards.count) * levels[:, None]
    floor = np.minimum(forecast.floor * np.maximum(levels, 1), curves[:, -1])
    return replace(forecast, recommended=curves, alone=np.maximum(forecast.alone, curves), floor=floor)


def _unassayed(planned: Analysis, carried: Analysis, standards: Standards) -> Analysis:
    forecast, (value, low, high) = planned.forecast, vars(standards.rmse).values()
    places = normal_quantile(quantiles_of(forecast.recommended[:, 0])) / normal_reach(planned.level)
    forecast = _through(forecast, forecast.sizes[0], value**2 * (high / low) ** places, standards)
    advice = replace(planned.recommendation, rmse=standards.rmse)
    return _with_model(replace(planned, forecast=forecast, recommendation=advice), carried, standards)


def _assayed(without: Analysis, carried: Analysis, standards: Standards) -> Analysis:
    """Judged on the assays alone. The standards are not used if enough of those clearly do better without."""
    before, after, size = without.held_out, carried.held_out, without.target.used
    assert before
    assert after
    known = dict(zip(after.ids, after.predicted.tolist(), strict=True))
    predicted = np.array([known.get(name, own) for name, own in zip(before.ids, before.predicted, strict=True)])
    old, new = Score.of_rows(before.observed - before.predicted), Score.of_rows(before.observed - predicted)
    worse = size >= priors.LEAST_TO_JUDGE and old.beats(new) >= priors.CLEAR_WIN
    if worse or carried.no_signal:
        return without
    fall, forecast = new.mse / old.mse, without.forecast
    rmse = Estimate(*(each * fall**0.5 for each in vars(without.recommendation.rmse).values()))
    forecast = _through(forecast, size, fall * errors_with(forecast, size), standards)
    doubt = priors.PAIRED_DOUBT * new.paired_error(old) * normal_quantile(shuffled_quantiles(9))
    gain = np.log(errors_with(forecast, size, alone=True) / errors_with(forecast, size)) + doubt
    chance, lent = (
        float(np.mean(gain > 0)),
        worth(forecast, size, gain, sum(s.study.used for s in without.sources), without.level),
    )
    verdict = Pool.YES if chance >= priors.LIKELY else Pool.TOO_EARLY
    used = carried.recommendation
    advice = replace(without.recommendation, strategy=used.strategy, advised=used.advised, rmse=rmse)
    analysis = replace(
        without,
        recommendation=advice,
        strategies=without.strategies | {advice.strategy: rmse},
        sources=tuple(replace(s, worth=lent) if (s.study.name,) == standards.sources else s for s in without.sources),
        pooling=Pooling(verdict, chance, Estimate.of(1 - np.exp(-gain / 2), without.level), lent),
        forecast=forecast,
        held_out=HeldOut(before.observed, predicted, before.ids),
    )
    return _with_model(analysis, carried, replace(standards, rmse=rmse))
