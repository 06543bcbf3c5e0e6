"""Puts the fits, the verdict and the forecast together as an analysis."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from importlib.metadata import version
from math import nan

import numpy as np

from engine.advice import pictures, priors
from engine.advice.bayes.posterior_draws import SEED
from engine.advice.clean import Cleaned
from engine.advice.outlook import Outlook
from engine.advice.preparing.links import log_odds, may_log, mean_of_others
from engine.advice.results.analysis import (
    Analysis,
    DebiasedLasso,
    Estimate,
    HeldOut,
    InterpolatorAdvice,
    Pooling,
    Recommendation,
    Shaping,
    SourceAdvice,
    StudySize,
    Way,
)
from engine.advice.results.measure import Classes, Measure
from engine.advice.results.options import Options
from engine.advice.results.pictures import Pictures
from engine.advice.results.predictor import Envelope, Predictor, Scale
from engine.advice.sample_size.forecast import with_auc
from engine.advice.song.interpolator_advice import interpolator_advice
from engine.advice.strategies.compare import Candidate, Comparison, PreparedWay
from engine.advice.strategies.scoring import area_under_curve, prediction_margin
from engine.advice.strategies.verdict import chance_of_gain, evidence, whether_to_pool
from engine.base.arrays import Floats
from engine.base.notes import Note, check_note
from engine.base.phrases import counted, quoted
from engine.base.strategies import Strategy
from engine.data.studies import FittedModel, Studies


@dataclass(frozen=True, eq=False)
class Examination:
    cleaned: Cleaned
    comparison: Comparison
    models: tuple[FittedModel, ...]
    pictures: Pictures
    envelope: Envelope
    debiased_lasso: DebiasedLasso
    correlated: bool
    """Whether the raw features are clearly not independent."""


def measure_of(studies: Studies, cleaned: Cleaned) -> Measure:
    outcome = cleaned.selections[0].outcome
    classes = studies.classes and Classes(*studies.classes, int(outcome.sum()), float(outcome.mean()))
    return Measure(float(outcome.var(ddof=1)), classes)


def conclude(studies: Studies, found: Examination, options: Options, outlook: Outlook | None = None) -> Analysis:
    cleaned, comparison, lead = found.cleaned, found.comparison, found.comparison.lead
    measure, rows, units = measure_of(studies, cleaned), len(lead.target.rows), len(np.unique(lead.problem.labels[0]))
    outlook = outlook or Outlook(comparison, measure.variance, options.strategy)
    verdict, chosen = outlook.verdict, outlook.chosen
    sources, pooling = _sources(studies, found, outlook)
    rmse, forecast, held_out, auc = outlook.error(), outlook.forecast, _held_out(lead, chosen), None
    rarer = min(measure.classes.events, rows - measure.classes.events) if measure.classes else rows
    too_small = units < priors.LEAST_TO_JUDGE or rarer < priors.EVENTS_TO_JUDGE
    if measure.classes and held_out.ranking is not None:
        samples = round(np.sqrt(len(chosen.predictions) * len(held_out.observed)))
        auc = area_under_curve(held_out.observed > 0, held_out.ranking, samples)
        measure, forecast = with_auc(measure, forecast, outlook.now, auc)
    probability = min(verdict.probability, priors.LIKELY - 0.01 if too_small else 1)
    snr, names = _ratio(outlook.borrowing.draws.snr), list(sources)
    lent = [sources[each.study.name] for each in cleaned.selections[1:]]
    new_rows, opposed = sum(each.study.used - each.repeated for each in lent), any(each.opposed for each in lent)
    few = counted(units, "group" if units < rows else "sample")
    if units >= priors.LEAST_TO_JUDGE:
        few = f"{counted(rarer, 'sample')} of the rarer outcome"
    notes = list(_residual_notes(lead, chosen))
    notes += [f"With only {few}, your study is too small to judge: treat every figure as a rough guess."] * too_small
    return Analysis(
        outcome_name=studies.outcome_name,
        features=len(studies.features),
        features_used=int(cleaned.usable.sum()),
        target=StudySize(studies.target.name, studies.target.size, rows, units * (units < priors.GROUPED * rows)),
        measure=measure,
        shaping=_shaping(studies, found, len(chosen.fits), options),
        snr=snr,
        sources=tuple(sources.get(each.name) or _unused(each.name, each.size) for each in studies.sources),
        strategies=outlook.errors(),
        recommendation=Recommendation(
            outlook.strategy,
            verdict.strategy,
            tuple(names[k] for k in chosen.sources),
            rmse,
            probability,
            evidence(probability),
            auc,
            _beyond(outlook, measure) if lead.target.baseline.covariates else None,
        ),
        pooling=pooling,
        forecast=forecast,
        spectrum=outlook.spectrum,
        notes=(*data_notes(studies, found), *map(check_note, notes)),
        seed=SEED,
        computed_by=version("poolwise"),
        predictor=predictor_of(studies, found, chosen),
        held_out=held_out,
        effects=pictures.effects(cleaned, comparison, chosen, studies.feature_names),
        pictures=found.pictures,
        gain_map=outlook.theory.gain_map(outlook.borrowing.draws, rows, new_rows, opposed) if new_rows else None,
        debiased_lasso=found.debiased_lasso,
        interpolator=interpolator_for(found, snr, lent),
    )


def data_notes(studies: Studies, found: Examination) -> tuple[Note, ...]:
    """Those that hold whatever the model."""
    samples = map(check_note, _sample_notes(found.comparison.lead, studies.group))
    return (*studies.notes, *found.cleaned.notes, *samples)


def interpolator_for(found: Examination, snr: Estimate, sources: Sequence[SourceAdvice]) -> InterpolatorAdvice:
    lent, rows = [each for each in sources if each.study.used and not each.is_model], found.cleaned.selections[0].rows
    sizes, shifts = [each.study.used for each in lent], [each.ssr.value for each in lent]
    return interpolator_advice(int(found.cleaned.usable.sum()), len(rows), snr.value, sizes, shifts, found.correlated)


def _sources(studies: Studies, found: Examination, outlook: Outlook) -> tuple[dict[str, SourceAdvice], Pooling | None]:
    """Those that were fitted, in the order in which the fits number them."""
    verdict, judgements = outlook.verdict, outlook.borrowing.judgements
    used, given = verdict.candidates[verdict.strategy].sources, {each.name: each.size for each in studies.sources}
    with_rows = [(each.study.name, len(each.rows)) for each in found.cleaned.selections[1:]]
    advice, most = {}, []
    for k, (name, rows) in enumerate([*with_rows, *((each.name, each.size) for each in found.models)]):
        draws = judgements[k].distinct
        noise_ratio = float(np.median(draws.source_noise / draws.noise))
        # No source can tell more than as many rows of one's own, unless it is less noisy.
        most.append((rows or outlook.sizes[-1]) / min(max(noise_ratio, 0.1), 1))
        size, worth, keep = StudySize(name, given[name], rows), outlook.source_worth(k, most[k]), k in used
        advice[name] = SourceAdvice(
            size,
            _ratio(draws.ssr),
            worth,
            noise_ratio,
            keep,
            keep and judgements[k].sign < 0,
            k >= len(with_rows),
            found.comparison.lead.problem.repeated_rows(k),
            float(np.median(draws.correlation)),
        )
    if not advice:
        return advice, None
    answer = whether_to_pool(verdict, max(float(each.useful.mean()) for each in judgements))
    worth = outlook.worth(sum(most[k] for k in used or range(len(most))))
    return advice, Pooling(answer, chance_of_gain(verdict.gain), Estimate.of(1 - np.exp(-verdict.gain / 2)), worth)


def _ratio(draws: Floats) -> Estimate:
    estimate = Estimate.of(draws)
    return Estimate(estimate.value, estimate.low * (estimate.low >= priors.AS_GOOD_AS_ZERO), estimate.high)


def _unused(name: str, rows: int) -> SourceAdvice:
    return SourceAdvice(StudySize(name, rows, 0), Estimate(nan, nan, nan), Estimate(0, 0, 0), nan, False, False)


def _shaping(studies: Studies, found: Examination, count: int, options: Options) -> Shaping:
    cleaned, ways = found.cleaned, [each.way for each in found.comparison.ways[:count]]
    total = sum(way.weight for way in ways)
    return Shaping(
        cleaned.family.kind,
        tuple(
            Way(way.preparation.name, way.link.scale is Scale.LOG, way.weight / total, len(way.preparation.unshared))
            for way in ways
        ),
        cleaned.family.offered,
        not studies.classes and may_log([each.outcome for each in cleaned.selections]),
        studies.group if len(np.unique(cleaned.selections[0].labels)) < len(cleaned.selections[0].labels) else "",
        tuple(dict.fromkeys(each.column_name for each in studies.covariates)),
        studies.set_apart,
        options,
    )


def _held_out(lead: PreparedWay, chosen: Candidate) -> HeldOut:
    problem, outcome, ids, ranking = lead.problem, lead.target.outcome, lead.target.ids, None
    rows = problem.slots[0][problem.present]
    if lead.way.link.scale is Scale.LOGIT:
        # Leaving a sample out moves the share of events against it, which would lower the AUC.
        others = mean_of_others(problem.spread(outcome), problem.present, outcome)
        ranking = (log_odds(chosen.predictions) - log_odds(others))[problem.present]
    return HeldOut(outcome[rows], chosen.predictions[problem.present], tuple(ids[row] for row in rows), ranking)


def _beyond(outlook: Outlook, measure: Measure) -> Estimate:
    """Where the covariates alone are advised, it is what ridge regression on the features would add."""
    baseline, ridge = (outlook.verdict.candidates[each] for each in (Strategy.MEAN_ONLY, Strategy.TARGET_ONLY))
    ratios = (ridge if outlook.chosen is baseline else outlook.chosen).score.ratio_at(
        baseline.score, np.array([0.5, 0.95, 0.05])
    )
    return Estimate(*((1 - ratios) * baseline.score.mse / measure.variance).tolist())


def predictor_of(studies: Studies, found: Examination, chosen: Candidate) -> Predictor:
    lead = found.comparison.lead
    target, held_out = lead.target, _held_out(lead, chosen)
    columns = [each for each in (target.study.features, target.study.covariates) if each is not None]
    link = lead.way.link
    predicted = (
        np.maximum(held_out.predicted, held_out.observed.min()) if link.scale is Scale.LOG else held_out.predicted
    )
    margin = prediction_margin(link.working(held_out.observed) - link.working(predicted))
    fill = np.concatenate([each.mean(axis=0) for each in columns])
    return Predictor(
        studies.features, studies.covariates, fill, found.comparison.members(chosen), found.envelope, margin
    )


def _sample_notes(lead: PreparedWay, group: str) -> Iterator[str]:
    problem, (target, *sources) = lead.problem, lead.standardised.selections
    if (count := len(np.unique(problem.labels[0]))) < len(target.rows):
        units = f"groups of {quoted(group)}" if group else "samples"
        yield (
            f"The {len(target.rows):,} rows of {quoted(target.study.name)} come from {count:,} {units}. Each is "
            "held out whole. Sample sizes count rows, with as many to each as now."
        )
    overlaps = [
        f"{quoted(source.study.name)} shares {counted(shared, 'group' if group else 'sample')} with your study"
        f"{', with the same outcome values' * repeated}."
        for source, repeated in zip(sources, problem.repeats, strict=True)
        if (shared := len(np.intersect1d(source.labels, target.labels)))
    ]
    if overlaps:
        overlaps.append("Each is held out of all studies together, so the errors are those for new samples.")
        repeated_once = "A repeated value counts once in the SNR, and further samples are taken to overlap alike."
        yield " ".join(overlaps + [repeated_once] * any(problem.repeats))


def _residual_notes(lead: PreparedWay, chosen: Candidate) -> Iterator[str]:
    """Outlying outcomes that could be real stay in, but the user should know when a few drive the error.

    An outcome with a long right tail, or with two values, has large errors by nature.
    """
    residuals = chosen.fits[0].residuals[lead.problem.present]
    far = np.abs(residuals) > 5 * 1.4826 * np.median(np.abs(residuals))
    share = (residuals[far] ** 2).sum() / max((residuals**2).sum(), 1e-300)
    if share >= 0.3 and far.mean() <= 0.1 and lead.way.link.scale is Scale.PLAIN and lead.way.link.lowest < 0:
        yield (
            f"{share:.0%} of the squared error comes from {counted(int(far.sum()), 'outlying row')} of your study. "
            "They were kept; check them in the plot of predicted against observed."
        )
