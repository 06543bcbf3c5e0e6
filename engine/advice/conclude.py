"""Writes down what the steps found, as an analysis. It works nothing out that would change the advice."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import date
from importlib.metadata import version

import numpy as np

from engine.advice import pictures, priors
from engine.advice.bayes.groups import is_grouped
from engine.advice.bayes.posterior_draws import SEED
from engine.advice.clean import Cleaned
from engine.advice.decide import Decision, evidence
from engine.advice.describing.effects import effects
from engine.advice.describing.equation import plain_equation
from engine.advice.describing.measured import measured_samples
from engine.advice.fit import Fitted
from engine.advice.forecast import Outlook, tied_snr
from engine.advice.outcome import may_log
from engine.advice.prepare import Prepared
from engine.advice.results.analysis import (
    Analysis,
    Curvature,
    GainMap,
    HeldOut,
    Recommendation,
    Shaping,
    SourceAdvice,
    StudySize,
    Way,
)
from engine.advice.results.equation import Equation
from engine.advice.results.estimate import Estimate, middle_and_ends
from engine.advice.results.options import LEVEL, Options
from engine.advice.results.predictor import Member, Predictor, Scale
from engine.advice.sample_size.goal import errors_with
from engine.advice.sample_size.theory import Theory
from engine.advice.score import Candidate
from engine.advice.selection import Selection
from engine.advice.song.interpolator_advice import interpolator_advice
from engine.advice.source_advice import advise_on_sources, described, to_zero
from engine.base.distributions import normal_quantile
from engine.base.notes import Note, check_note
from engine.base.phrases import counted, listed
from engine.base.strategies import Strategy


def conclude(prepared: Prepared, fitted: Fitted, decision: Decision, outlook: Outlook, options: Options) -> Analysis:
    """Returns all that the steps have found, as plain data."""
    cleaned, level = prepared.cleaned, options.level
    studies, target = cleaned.given, cleaned.selections[0]
    used = decision.candidates[decision.used]
    theory = decision.candidates[decision.advised].model.linear_theory
    size = _target_size(cleaned)
    too_few = outlook.measure.too_few(size.groups or size.used, size.used)
    features_used = int(cleaned.usable.sum())
    snr = to_zero(tied_snr(decision, prepared.cleaned.measure.variance, level))
    sources, pooling = advise_on_sources(prepared, fitted, decision, outlook, level)
    with_rows = [source for source in sources if source.study.used and not source.is_model]
    predictor = _predictor(prepared, used, outlook, options)
    rankings = _rankings(decision, level)
    source_sizes, shifts = [source.study.used for source in with_rows], [source.ssr.value for source in with_rows]
    return Analysis(
        outcome_name=studies.outcome_name,
        features=len(studies.features),
        features_used=features_used,
        target=size,
        measure=outlook.measure,
        shaping=_shaping(cleaned, predictor.linear, options),
        curvature=_curvature(used, predictor, level),
        snr=snr,
        sources=sources,
        strategies={strategy: candidate.score.rmse(level) for strategy, candidate in decision.candidates.items()},
        rankings=rankings,
        recommendation=_recommendation(
            cleaned, decision, rankings.get(decision.used), level, is_too_small=bool(too_few)
        ),
        pooling=pooling,
        forecast=outlook.used,
        spectrum=theory.spectrum,
        notes=_notes(prepared, used, too_few),
        seed=SEED,
        computed_by=version("poolwise"),
        computed_on=date.today().isoformat(),
        predictor=predictor,
        held_out=_held_out(target, used, level),
        effects=effects(cleaned, predictor),
        pictures=prepared.pictures,
        gain_map=_gain_map(theory, with_rows),
        gaps=studies.gaps,
        standards=used.standards(level),
        equation=_equation(cleaned, decision, with_rows, level),
        debiased_lasso=fitted.debiased_lasso,
        interpolator=interpolator_advice(features_used, size.used, snr.value, source_sizes, shifts, fitted.correlated),
    )


def predictor_of(cleaned: Cleaned, candidate: Candidate, level: int = LEVEL) -> Predictor:
    """Returns a candidate's model, with all that it needs to predict new samples and give their intervals."""
    cleaned = candidate.training(cleaned)
    studies, target = cleaned.given, cleaned.selections[0].study
    margin = candidate.model.lead.outcome.margin(candidate.predictions, level)
    return Predictor(
        features=studies.features,
        covariates=studies.covariates,
        fill=np.concatenate([part.mean(axis=0) for part in (target.features, target.covariates) if part is not None]),
        members=candidate.members(),
        envelope=pictures.envelope(cleaned, candidate.model.sources),
        margin=margin * float(np.exp(candidate.score.luck / 2)),
    )


def _predictor(prepared: Prepared, used: Candidate, outlook: Outlook, options: Options) -> Predictor:
    """Returns the model in use, with what the forecast, a time for the risk and the sources' measurements add."""
    predictor = predictor_of(prepared.cleaned, used, options.level)
    if options.risk_at:
        predictor = replace(predictor, risk=used.model.lead.outcome.risk_curve(used.predictions, options.risk_at))
    errors_today = errors_with(outlook.used, len(prepared.cleaned.selections[0].rows))
    avoidable = float(np.clip(1 - np.median(outlook.used.floor / errors_today), 0, 1))
    return replace(predictor, avoidable=avoidable, measured=measured_samples(prepared, used, predictor))


def _target_size(cleaned: Cleaned) -> StudySize:
    given, target = cleaned.given.target, cleaned.selections[0]
    groups = len(np.unique(target.labels)) if is_grouped(target.labels) else 0
    size = StudySize(given.name, rows=given.size, used=len(target.rows), groups=groups)
    return described(size, cleaned)


def _recommendation(
    cleaned: Cleaned, decision: Decision, ranking: Estimate | None, level: int, *, is_too_small: bool
) -> Recommendation:
    used, measure = decision.candidates[decision.used], cleaned.measure
    probability = decision.probability
    if is_too_small:
        probability = min(probability, priors.LIKELY - 0.01)
    beyond_covariates, measured_rmse, measured_ranking = None, None, None
    if cleaned.selections[0].baseline.covariates:
        beyond_covariates = _beyond_covariates(decision, measure.variance, level)
    if used.score.luck:
        measured_rmse = replace(used.score, luck=0).rmse(level)
    if used.ranking_luck:
        measured_ranking = replace(used, ranking_luck=0).ranking(level)
    return Recommendation(
        strategy=decision.used,
        advised=decision.advised,
        sources=used.model.sources,
        rmse=used.score.rmse(level),
        probability=probability,
        evidence=evidence(probability),
        auc=ranking if measure.classes else None,
        beyond_covariates=beyond_covariates,
        concordance=ranking if measure.times else None,
        measured_rmse=measured_rmse,
        measured_ranking=measured_ranking,
    )


def _rankings(decision: Decision, level: int) -> dict[Strategy, Estimate]:
    rankings = {strategy: candidate.ranking(level) for strategy, candidate in decision.candidates.items()}
    return {strategy: ranking for strategy, ranking in rankings.items() if ranking}


def _notes(prepared: Prepared, used: Candidate, too_few: str) -> tuple[Note, ...]:
    """Returns the notes of the import and the cleaning, and then those that only the fit could give."""
    cleaned = prepared.cleaned
    repeats = prepared.joint[0].problem.repeats if prepared.joint else ()
    found = [*cleaned.dependence.notes(cleaned.given.group, repeats), *_outlying(used)]
    if too_few:
        found.append(f"With only {too_few}, your study is too small to judge: treat every figure as a rough guess.")
    return (*cleaned.given.notes, *cleaned.notes, *map(check_note, found))


def _held_out(target: Selection, used: Candidate, level: int) -> HeldOut:
    outcome, names = used.model.lead.outcome, target.names
    rows = outcome.slots[outcome.present]
    ranking = outcome.ranking(used.predictions, level)
    return HeldOut(
        observed=outcome.observed[outcome.present],
        predicted=used.predictions[outcome.present],
        ids=tuple(names[row] for row in rows),
        ranking=ranking[0] if ranking else None,
        follow_up=None if target.follow_up is None else target.follow_up[rows],
    )


def _gain_map(theory: Theory, sources: list[SourceAdvice]) -> GainMap | None:
    new_rows = sum(source.study.used - source.repeated for source in sources)
    if not new_rows:
        return None
    return theory.gain_map(new_rows, any(source.opposed for source in sources))


def _equation(cleaned: Cleaned, decision: Decision, sources: list[SourceAdvice], level: int) -> Equation | None:
    if decision.used is Strategy.MEAN_ONLY:
        return None
    used = decision.candidates[decision.used]
    alike = [source.study.name for source in sources if source.study.name in used.model.sources and not source.opposed]
    return plain_equation(cleaned, used, alike, level)


def _shaping(cleaned: Cleaned, predictor: Predictor, options: Options) -> Shaping:
    studies, target = cleaned.given, cleaned.selections[0]
    has_groups = len(np.unique(target.labels)) < len(target.labels)
    return Shaping(
        kind=cleaned.family.kind,
        ways=tuple(map(_way, predictor.members)),
        offered=cleaned.family.offered,
        may_log=may_log(target.outcome) and not studies.survival,
        group=studies.group if has_groups else "",
        covariates=tuple(dict.fromkeys(covariate.column_name for covariate in studies.covariates)),
        set_apart=tuple(studies.set_apart),
        options=options,
        slips=cleaned.slips,
        confounded=studies.confounded,
        reasons=studies.set_apart,
        converted=cleaned.converted,
        survival=studies.survival,
    )


def _way(member: Member) -> Way:
    preparation = member.terms[0].preparation
    return Way(
        preparation=preparation.name,
        log_outcome=member.link.scale is Scale.LOG,
        weight=member.weight,
        unshared=len(preparation.unshared),
    )


def _beyond_covariates(decision: Decision, variance: float, level: int) -> Estimate:
    """Returns the R² that the features add. Where the covariates alone are used, it is what ridge would add."""
    model = decision.candidates[Strategy.TARGET_ONLY if decision.used is Strategy.MEAN_ONLY else decision.used].score
    baseline = decision.candidates[Strategy.MEAN_ONLY].score
    return Estimate(*((1 - model.ratio_at(baseline, 1 - middle_and_ends(level))) * baseline.mse / variance).tolist())


def _curvature(used: Candidate, predictor: Predictor, level: int) -> Curvature | None:
    weight = sum(member.weight for member in predictor.members if member.curved)
    if not weight:
        return None
    line = used.linear().score
    gain = 1 - np.sqrt(used.score.ratio_at(line, 1 - middle_and_ends(level)))
    return Curvature(weight, Estimate(*gain.tolist()), line.rmse(level))


def _outlying(used: Candidate) -> Iterator[str]:
    """Yields a note if a few outlying rows drive the error. They could be real, and so stay in.

    An outcome with a long right tail, or with two values, has large errors by nature.
    """
    outcome, names = used.model.lead.outcome, used.model.lead.target.names
    misses = np.abs(outcome.observed - used.predictions)[outcome.present]
    deviation = np.median(misses) / normal_quantile(0.75)
    far = misses > priors.OUTLYING * deviation
    share = (misses[far] ** 2).sum() / max((misses**2).sum(), 1e-300)
    driving = share >= priors.DRIVING_SHARE and far.mean() <= priors.FEW_ROWS
    if driving and outcome.link.scale is Scale.PLAIN and outcome.link.lowest < 0:
        which = listed([names[row] for row in outcome.slots[outcome.present][far]])
        yield (
            f"{share:.0%} of the squared error comes from {counted(int(far.sum()), 'outlying row')} of your study, "
            f"which stayed in: {which}. Check them in the plot of predicted against observed."
        )
