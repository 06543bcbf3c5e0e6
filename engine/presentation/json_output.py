"""The result under the fixed names of `poolwise recommend --json`."""

from dataclasses import asdict
from typing import Any

from engine.advice.results.analysis import Analysis, Estimate, StudySize
from engine.advice.sample_size.goal import Plan, rmse_band
from engine.base.arrays import Floats
from engine.presentation.text import wording


def record(analysis: Analysis, plan: Plan) -> dict[str, Any]:
    advice, forecast, sources = analysis.recommendation, analysis.forecast, analysis.sources
    return {
        "outcome": analysis.outcome_name,
        "features": len(analysis.predictor.features),
        "features_used": analysis.features_used,
        "studies": [_study(analysis.target, "target"), *(_study(each.study, "source") for each in sources)],
        "snr": asdict(analysis.snr),
        "ssr": {each.study.name: asdict(each.ssr) for each in sources},
        "sources": {
            each.study.name: {"keep": each.keep, "reversed": each.opposed, "worth": asdict(each.worth)}
            for each in sources
        },
        "debiased_lasso": asdict(analysis.debiased_lasso),
        "recommendation": asdict(advice) | {"worth": asdict(analysis.worth), "text": wording.answer(analysis, plan)},
        "strategies": {strategy: {"rmse": asdict(rmse)} for strategy, rmse in analysis.strategies.items()},
        "interpolator": asdict(analysis.interpolator),
        "sample_size": {
            "goal_r2": plan.goal_r2,
            "goal_rmse": plan.goal_rmse,
            "goal_suggested": plan.suggested,
            "reachable": plan.reachable,
            "chance_reachable": plan.chance,
            "needed": asdict(plan.needed),
            "needed_without_sources": asdict(plan.needed_without_sources),
            "best_rmse": asdict(plan.best_rmse),
            "best_r2": analysis.measure.r2(plan.best_rmse.value),
            "curve": _curve(forecast.sizes, forecast.recommended),
            "curve_without_sources": _curve(forecast.sizes, forecast.alone),
        },
        "notes": [note.text for note in analysis.notes],
        "seed": analysis.seed,
    }


def _study(study: StudySize, role: str) -> dict[str, Any]:
    return {"name": study.name, "role": role, "size": study.rows, "used": study.used}


def _curve(sizes: Floats, errors: Floats) -> list[dict[str, Any]]:
    bands = rmse_band(errors).T.tolist()
    return [{"size": int(size), "rmse": asdict(Estimate(*band))} for size, band in zip(sizes, bands, strict=True)]
