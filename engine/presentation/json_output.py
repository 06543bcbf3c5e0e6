"""The result under the fixed names of `poolwise recommend --json`."""

from dataclasses import asdict
from typing import Any

import numpy as np

from engine.advice.results.analysis import Analysis, DebiasedLasso, HeldOut, InterpolatorAdvice, StudySize
from engine.advice.results.equation import Equation
from engine.advice.results.estimate import Estimate
from engine.advice.results.identity import ModelIdentity
from engine.advice.results.options import Milestone
from engine.advice.sample_size.goal import Plan, error_band, rmse_band
from engine.advice.several.answers import Answers, Claim, by_target
from engine.advice.several.plans import Plans
from engine.advice.several.record import ValidationRecord, Validations
from engine.base.arrays import Floats
from engine.base.decisions import Decision
from engine.presentation.agreement import Agreement, TimeAgreement
from engine.presentation.calibration import held_out_slope
from engine.presentation.criteria import criteria_of, outliers, result_of
from engine.presentation.model_tables import Predictions
from engine.presentation.prediction_table import PredictionTable
from engine.presentation.text.advice import loop_words, wording
from engine.presentation.text.model import validation_words
from engine.presentation.text.outcomes.metrics import Correlation

_AGREEMENT = ("samples", "rmse", "bias", "slope", "sep", "rpd", "bias_p", "slope_p")


def whole_record(
    answers: Answers, plans: Plans, table: PredictionTable | None = None, validations: Validations = ()
) -> dict[str, Any]:
    """Returns the first answer, with all of them under `outcomes` and `targets` where there are several."""
    predictions = {part.model.identity.subject: part for part in table.parts} if table else {}
    targets = []
    for name, places in by_target(answers).items():
        outcomes = []
        for place in places:
            answer = answers[place]
            whole = record(answer.analysis, plans.plans[place], predictions.get(answer.subject))
            outcomes.append(whole | {"model": answer.code or None})
        several = {"outcomes": outcomes} if len(outcomes) > 1 else {}
        targets.append(outcomes[0] | {"collect": plans.targets[name].added} | several)
    result = dict(targets[0])
    if len(targets) > 1:
        result |= {"targets": targets, "split": plans.split}
    return result | {
        "validations": [_validation(kept, answers) for kept in validations],
        "forecasts": list(map(_forecast, answers[0].analysis.shaping.options.earlier)),
    }


def record(analysis: Analysis, plan: Plan, predictions: Predictions | None = None) -> dict[str, Any]:
    sources, shaping, classes, pooling = analysis.sources, analysis.shaping, analysis.measure.classes, analysis.pooling
    advice = {name: value for name, value in asdict(analysis.recommendation).items() if value is not None}
    if classes:
        advice["brier"] = {end: value**2 for end, value in advice["rmse"].items()}
    elif not analysis.measure.times:
        advice["r"] = asdict(Correlation(analysis).today)
    validation = (predictions and predictions.validation) or analysis.validation
    worth, survival = pooling.worth if pooling else Estimate(0, 0, 0), shaping.survival
    return {
        "outcome": analysis.outcome_name,
        "target": analysis.target.name,
        "event": classes and classes.event,
        "survival": survival
        and {
            "status": survival.status,
            "event": survival.event,
            "horizon": survival.horizon,
            "risk_at": shaping.options.risk_at,
        },
        "features": analysis.features,
        "features_used": analysis.features_used,
        "studies": [_study(analysis.target, "target"), *(_study(source.study, "source") for source in sources)],
        "preparation": {"kind": shaping.kind, "ways": list(map(asdict, shaping.ways)), "weighed": shaping.offered},
        "design": {
            "group": shaping.group or None,
            "covariates": shaping.covariates,
            "set_apart": shaping.set_apart,
            "confounded": shaping.confounded,
            "converted": shaping.converted,
        },
        "curvature": analysis.curvature and asdict(analysis.curvature),
        **_of_the_model(analysis),
        "set_aside": list(map(asdict, shaping.slips)),
        "snr": asdict(analysis.snr),
        "ssr": {source.study.name: asdict(source.ssr) for source in sources},
        "sources": {
            source.study.name: {"keep": source.keep, "reversed": source.opposed, "worth": asdict(source.worth)}
            for source in sources
        },
        "debiased_lasso": asdict(analysis.debiased_lasso or DebiasedLasso(np.nan, {}, ())),
        "pooling": pooling
        and {
            "verdict": pooling.verdict,
            "probability": pooling.probability,
            "gain": asdict(pooling.gain),
            "settled_at": pooling.settled_at,
        },
        "recommendation": advice | {"worth": asdict(worth), "text": wording.answer(analysis, plan)},
        "strategies": {strategy: {"rmse": asdict(rmse)} for strategy, rmse in analysis.strategies.items()},
        "interpolator": asdict(analysis.interpolator or InterpolatorAdvice(None, None, ())),
        "sample_size": _sample_size(analysis, plan),
        "notes": [
            *(note.text for note in analysis.notes),
            *wording.shaped(analysis),
            *(predictions.notes if predictions else ()),
        ],
        "decisions": list(map(_decision, analysis.decisions)),
        "interval": analysis.level,
        "calibration_slope": (slope := held_out_slope(analysis)) and asdict(slope),
        "missing": analysis.gaps and asdict(analysis.gaps),
        "seed": analysis.seed,
        "chosen": plan.chosen,
        "earlier": [
            {"date": old.date, "size": old.size, "forecast": asdict(loop_words.foreseen(old, analysis.target.used))}
            for old in loop_words.outgrown(analysis)
        ],
        **_ranked_validation(validation.samples if validation else None, Claim.of(analysis)),
        "standards": analysis.standards and asdict(analysis.standards),
    } | (_predictions(predictions) if predictions else {})


def _of_the_model(analysis: Analysis) -> dict[str, Any]:
    predictor, effects = analysis.predictor, analysis.effects
    measured, leading = None, None
    if predictor and predictor.measured:
        ratio = predictor.measured.error_ratio
        rmse = {end: value * ratio for end, value in asdict(analysis.recommendation.rmse).items()}
        measured = {"sources": predictor.measured.sources, "samples": len(predictor.measured.ids), "rmse": rmse}
    if effects and effects.responses:
        changes = zip(effects.names, effects.values.tolist(), strict=True)
        leading = [{"name": name, "change": change} for name, change in changes]
    return {
        "equation": analysis.equation and _equation(analysis.equation),
        "leading_features": leading,
        "measured_by_sources": measured,
        "level_unknown": bool(predictor and predictor.level_unknown),
    }


def _equation(equation: Equation) -> dict[str, Any]:
    slopes = [
        {"name": slope.name, **asdict(slope.estimate), "against": slope.against or None} for slope in equation.slopes
    ]
    return {
        "scale": equation.link.scale,
        "offset": equation.link.offset,
        "intercept": equation.intercept,
        "slopes": slopes,
        "sources": equation.sources,
        "rmse": asdict(equation.rmse),
        "ranking": equation.ranking and asdict(equation.ranking),
    }


def _sample_size(analysis: Analysis, plan: Plan) -> dict[str, Any]:
    forecast, measure = analysis.forecast, analysis.measure
    ranked_by = "concordance" if measure.times else "auc"
    given = {plan.goal.measure: plan.goal.value} if plan.goal else {}
    chances = zip(_curve(forecast.sizes, error_band(analysis, forecast.sizes)), plan.chances.tolist(), strict=True)
    return {
        "goal_r2": given.get("r2", measure.r2(plan.goal_rmse)),
        "goal_r": given.get("r", measure.r(plan.goal_rmse)),
        "goal_rmse": plan.goal_rmse,
        "goal_auc": given.get("auc", measure.classes and measure.auc(plan.goal_rmse)),
        "goal_c": given.get("c", measure.times and measure.auc(plan.goal_rmse)),
        "goal_suggested": not plan.goal,
        "samples_per_percent": plan.budget.price,
        "worthwhile": asdict(plan.worthwhile),
        "reachable": plan.reachable,
        "chance_reachable": plan.chance,
        "needed": asdict(plan.needed),
        "assured": plan.assured,
        "to_confirm": plan.to_confirm,
        "riley_minimum": plan.riley_minimum,
        "needed_without_sources": asdict(plan.needed_without_sources),
        "best_rmse": asdict(plan.best_rmse),
        "best_r2": max(measure.r2(plan.best_rmse.value), 0),
        "best_auc": None,
        f"best_{ranked_by}": plan.best_auc and asdict(plan.best_auc),
        "steps": [asdict(step) | {"auc": None, ranked_by: step.auc and asdict(step.auc)} for step in plan.steps],
        "curve": [point | {"chance": chance if plan.goal else None} for point, chance in chances],
        "curve_without_sources": _curve(forecast.sizes, rmse_band(forecast.alone, analysis.level)),
    }


def _predictions(predictions: Predictions) -> dict[str, Any]:
    low, high = (end.tolist() for end in predictions.interval) if predictions.interval else (None, None)
    return {
        "predictions": predictions.values.tolist(),
        "prediction_margin": predictions.margin,
        "prediction_low": low,
        "prediction_high": high,
        "unusual": predictions.unusual.tolist(),
        "ids": predictions.ids,
        "reliability": None if predictions.reliability is None else predictions.reliability.tolist(),
        "agreement": (found := predictions.agreement) and _agreement(found, predictions.model.claim.level),
    }


def _ranked_validation(samples: HeldOut | None, claim: Claim) -> dict[str, Any]:
    classes = samples and validation_words.discrimination(samples, claim)
    times = samples and TimeAgreement.of_samples(samples, claim)
    return {"discrimination": classes and asdict(classes), "time_validation": times and asdict(times)}


def _agreement(found: Agreement, level: int) -> dict[str, Any]:
    correlation = found.correlation(level)
    return {name: getattr(found, name) for name in _AGREEMENT} | {"r": correlation and asdict(correlation)}


def _validation(kept: ValidationRecord, answers: Answers) -> dict[str, Any]:
    samples, claim = kept.validation.samples, kept.claim
    figures = {} if claim.measure.times else _agreement(Agreement.of_samples(samples), claim.level)
    names = samples.ids or [str(place + 1) for place in range(kept.size)]
    return {
        "file": kept.validation.file,
        "date": kept.date or None,
        "sha256": kept.sha256 or None,
        "samples": kept.size,
        "model": _model(kept.model),
        "current": any(map(kept.is_for, answers)),
        "result": result_of(samples, claim),
        "contradicts": kept.contradicts,
        "claimed": asdict(claim.ranking or claim.rmse) if claim.is_made else None,
        "tests": {
            test.key: {"value": test.value, "low": test.low, "high": test.high, "passed": test.passed}
            for test in criteria_of(samples, claim)
        },
        "outliers": [] if claim.measure.ranking else [names[row] for row in outliers(samples)],
        **figures,
        **_ranked_validation(samples, claim),
    }


def _forecast(forecast: Milestone) -> dict[str, Any]:
    points = zip(forecast.sizes, *forecast.band, strict=True)
    curve = [{"size": int(size), "forecast": asdict(Estimate(*band))} for size, *band in points]
    model = forecast.model and _model(forecast.model)
    return {"date": forecast.date or None, "size": forecast.size, "model": model, "curve": curve}


def _model(identity: ModelIdentity) -> dict[str, Any]:
    subject = identity.subject
    return {
        "code": identity.code or None,
        "outcome": subject.outcome,
        "event": subject.classes and subject.classes[1],
        "target": subject.target,
        "samples": identity.samples,
        "sources": identity.sources,
        "strategy": identity.strategy,
        "date": identity.computed_on or None,
        "inputs": list(map(asdict, identity.inputs)),
    }


def _decision(decision: Decision) -> dict[str, Any]:
    return {
        "kind": decision.kind,
        "column": decision.columns[0] if decision.columns else None,
        "columns": decision.columns,
        "count": decision.count,
        "text": decision.text,
        "undo": " ".join(map(str, decision.undo)) or None,
        "moves_answer": decision.weighty,
    }


def _study(study: StudySize, role: str) -> dict[str, Any]:
    sizes = {"size": study.rows, "used": study.used, "groups": study.groups or None, "events": study.events}
    return {"name": study.name, "role": role, **sizes}


def _curve(sizes: Floats, band: Floats) -> list[dict[str, Any]]:
    bands = band.T.tolist()
    return [{"size": int(size), "rmse": asdict(Estimate(*ends))} for size, ends in zip(sizes, bands, strict=True)]
