"""Writes down what the steps found, as an analysis. It works nothing out that would change the advice."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import date
from importlib.metadata import version

import numpy as np

from engine.advice import pictures, priors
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
from engine.advice.results.analysis import Analysis, Curvature, HeldOut, Recommendation, Shaping, StudySize, Way
from engine.advice.results.estimate import Estimate, middle_and_ends
from engine.advice.results.options import LEVEL, Options
from engine.advice.results.predictor import Predictor, Scale
from engine.advice.sample_size.goal import errors_with
from engine.advice.score import Candidate
from engine.advice.song.interpolator_advice import interpolator_advice
from engine.advice.source_advice import advise_on_sources, described, to_zero
from engine.base.distributions import normal_quantile
from engine.base.notes import check_note
from engine.base.phrases import counted, listed
from engine.base.strategies import Strategy


def conclude(prepared: Prepared, fitted: Fitted, decision: Decision, outlook: Outlook, options: Options) -> Analysis:
    cleaned, studies, used = prepared.cleaned, prepared.cleaned.given, decision.candidates[decision.used]
    target, outcome, level = cleaned.selections[0], used.model.lead.outcome, options.level
    theory = decision.candidates[decision.advised].model.linear_theory
    rows, units = len(target.rows), len(np.unique(target.labels))
    size = StudySize(studies.target.name, studies.target.size, rows, units * (units < priors.GROUPED * rows))
    sources, pooling = advise_on_sources(prepared, fitted, decision, outlook, level)
    lent = [each for each in sources if each.study.used and not each.is_model]
    new_rows, snr = (
        sum(each.study.used - each.repeated for each in lent),
        to_zero(tied_snr(decision, outlook.measure.variance, level)),
    )
    scarce = outlook.measure.too_few(size.groups or rows, rows)
    probability = min(decision.probability, priors.LIKELY - 0.01 if scarce else 1)
    repeats = prepared.joint[0].problem.repeats if prepared.joint else ()
    notes = [*cleaned.dependence.notes(studies.group, repeats), *_outlying(used)]
    if scarce:
        notes.append(f"With only {scarce}, your study is too small to judge: treat every figure as a rough guess.")
    scores, measured_ranking = outcome.ranking(used.predictions, level) or (None, None)
    predictor, names, ranking = predictor_of(cleaned, used, level), target.names, used.ranking(level)
    if options.risk_at:
        predictor = replace(predictor, risk=outcome.risk_curve(used.predictions, options.risk_at))
    avoidable = 1 - np.median(outlook.used.floor / errors_with(outlook.used, rows))
    shifts = [each.study.used for each in lent], [each.ssr.value for each in lent]
    alike = [source.study.name for source in lent if source.study.name in used.model.sources and not source.opposed]
    return Analysis(
        outcome_name=studies.outcome_name,
        features=len(studies.features),
        features_used=int(cleaned.usable.sum()),
        target=described(size, cleaned),
        measure=outlook.measure,
        shaping=_shaping(cleaned, predictor.linear, options),
        curvature=_curvature(used, predictor, level),
        snr=snr,
        sources=sources,
        strategies={strategy: candidate.score.rmse(level) for strategy, candidate in decision.candidates.items()},
        recommendation=Recommendation(
            decision.used,
            decision.advised,
            used.model.sources,
            used.score.rmse(level),
            probability,
            evidence(probability),
            ranking if outlook.measure.classes else None,
            _beyond_covariates(decision, cleaned.measure.variance, level) if target.baseline.covariates else None,
            ranking if outlook.measure.times else None,
            replace(used.score, luck=0).rmse(level) if used.score.luck else None,
            measured_ranking if used.ranking_luck else None,
        ),
        pooling=pooling,
        forecast=outlook.used,
        spectrum=theory.spectrum,
        notes=(*studies.notes, *cleaned.notes, *map(check_note, notes)),
        seed=SEED,
        computed_by=version("poolwise"),
        computed_on=date.today().isoformat(),
        predictor=replace(
            predictor, avoidable=float(np.clip(avoidable, 0, 1)), measured=measured_samples(prepared, used, predictor)
        ),
        held_out=HeldOut(
            outcome.observed[outcome.present],
            used.predictions[outcome.present],
            tuple(names[row] for row in outcome.slots[outcome.present]),
            scores,
            None if target.follow_up is None else target.follow_up[outcome.slots[outcome.present]],
        ),
        effects=effects(cleaned, predictor),
        pictures=prepared.pictures,
        gain_map=theory.gain_map(new_rows, any(each.opposed for each in lent)) if new_rows else None,
        gaps=studies.gaps,
        rankings={
            strategy: found
            for strategy, candidate in decision.candidates.items()
            if (found := candidate.ranking(level))
        },
        standards=used.standards(level),
        equation=None if decision.used is Strategy.MEAN_ONLY else plain_equation(cleaned, used, alike, level),
        debiased_lasso=fitted.debiased_lasso,
        interpolator=interpolator_advice(int(cleaned.usable.sum()), rows, snr.value, *shifts, fitted.correlated),
    )


def predictor_of(cleaned: Cleaned, candidate: Candidate, level: int = LEVEL) -> Predictor:
    cleaned = candidate.training(cleaned)
    studies, target = cleaned.given, cleaned.selections[0].study
    fill = np.concatenate([each.mean(axis=0) for each in (target.features, target.covariates) if each is not None])
    envelope = pictures.envelope(cleaned, candidate.model.sources)
    margin = candidate.model.lead.outcome.margin(candidate.predictions, level) * float(np.exp(candidate.score.luck / 2))
    return Predictor(studies.features, studies.covariates, fill, candidate.members(), envelope, margin)


def _shaping(cleaned: Cleaned, predictor: Predictor, options: Options) -> Shaping:
    studies, target = cleaned.given, cleaned.selections[0]
    members = ((member, member.terms[0].preparation) for member in predictor.members)
    return Shaping(
        cleaned.family.kind,
        tuple(Way(p.name, m.link.scale is Scale.LOG, m.weight, len(p.unshared)) for m, p in members),
        cleaned.family.offered,
        may_log(target.outcome) and not studies.survival,
        studies.group if len(np.unique(target.labels)) < len(target.labels) else "",
        tuple(dict.fromkeys(each.column_name for each in studies.covariates)),
        tuple(studies.set_apart),
        options,
        cleaned.slips,
        studies.confounded,
        studies.set_apart,
        cleaned.converted,
        studies.survival,
    )


def _beyond_covariates(decision: Decision, variance: float, level: int) -> Estimate:
    """Where the covariates alone are used, it is what ridge regression on the features would add."""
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
    """Outlying rows that could be real stay in, but the user should know when a few drive the error.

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
