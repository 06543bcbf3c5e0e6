"""The result under the fixed names of `poolwise recommend --json`."""

from dataclasses import asdict
from typing import Any

import numpy as np

from engine.advice.results.analysis import Analysis, DebiasedLasso, Estimate, InterpolatorAdvice, StudySize
from engine.advice.sample_size.goal import Plan, error_band, rmse_band
from engine.base.arrays import Floats
from engine.base.decisions import Decision
from engine.presentation.calibration import held_out_slope
from engine.presentation.model_tables import Predictions
from engine.presentation.text import loop_words, validation_words, wording

_AGREEMENT = ("samples", "rmse", "bias", "slope", "sep", "rpd", "bias_p", "slope_p")


def record(analysis: Analysis, plan: Plan, predictions: Predictions | None = None) -> dict[str, Any]:
    sources, shaping, classes, pooling = analysis.sources, analysis.shaping, analysis.measure.classes, analysis.pooling
    advice = {name: value for name, value in asdict(analysis.recommendation).items() if value is not None}
    if classes:
        advice["brier"] = {end: value**2 for end, value in advice["rmse"].items()}
    worth, survival = pooling.worth if pooling else Estimate(0, 0, 0), shaping.survival
    return {
        "outcome": analysis.outcome_name,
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
        "studies": [_study(analysis.target, "target"), *(_study(each.study, "source") for each in sources)],
        "preparation": {"kind": shaping.kind, "ways": list(map(asdict, shaping.ways)), "weighed": shaping.offered},
        "design": {
            "group": shaping.group or None,
            "covariates": shaping.covariates,
            "set_apart": shaping.set_apart,
            "confounded": shaping.confounded,
            "converted": shaping.converted,
        },
        "curvature": analysis.curvature and asdict(analysis.curvature),
        "set_aside": list(map(asdict, shaping.slips)),
        "snr": asdict(analysis.snr),
        "ssr": {each.study.name: asdict(each.ssr) for each in sources},
        "sources": {
            each.study.name: {"keep": each.keep, "reversed": each.opposed, "worth": asdict(each.worth)}
            for each in sources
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
            {"date": each.date, "size": each.size, "forecast": asdict(loop_words.foreseen(each, analysis.target.used))}
            for each in loop_words.outgrown(analysis)
        ],
        "discrimination": (found := validation_words.discrimination(analysis)) and asdict(found),
        "time_validation": (timed := validation_words.of_times(analysis)) and asdict(timed),
        "standards": analysis.standards and asdict(analysis.standards),
    } | (_predictions(predictions) if predictions else {})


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
    low, high = (each.tolist() for each in predictions.interval) if predictions.interval else (None, None)
    return {
        "predictions": predictions.values.tolist(),
        "prediction_margin": predictions.margin,
        "prediction_low": low,
        "prediction_high": high,
        "unusual": predictions.unusual.tolist(),
        "ids": predictions.ids,
        "reliability": None if predictions.reliability is None else predictions.reliability.tolist(),
        "agreement": (found := predictions.agreement) and {name: getattr(found, name) for name in _AGREEMENT},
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
    return [{"size": int(size), "rmse": asdict(Estimate(*each))} for size, each in zip(sizes, bands, strict=True)]
