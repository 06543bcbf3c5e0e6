"""An analysis as a project keeps it. The keys are spelled out, so that renaming a field cannot change the format."""

import math
from dataclasses import dataclass
from importlib.metadata import version
from typing import Any

import numpy as np

from engine.advice.results.analysis import (
    Analysis,
    DebiasedLasso,
    Estimate,
    Evidence,
    Forecast,
    GainMap,
    InterpolatorAdvice,
    Model,
    Recommendation,
    SourceAdvice,
    Spectrum,
    StudySize,
)
from engine.base.archive import Fields, require
from engine.base.strategies import Strategy
from engine.data.studies import Studies


@dataclass(frozen=True, eq=False)
class Findings:
    """An analysis, with what its exports need to know of the studies."""

    analysis: Analysis
    feature_names: tuple[str, ...]
    import_notes: tuple[str, ...]
    """Those of the analysis's notes that come from the import."""
    version: str
    """Of the Poolwise that computed it."""

    @classmethod
    def of(cls, analysis: Analysis, studies: Studies) -> "Findings":
        return cls(analysis, studies.feature_names, studies.notes, version("poolwise"))


def findings_record(findings: Findings) -> dict[str, Any]:
    analysis = findings.analysis
    advice, model, forecast = analysis.recommendation, analysis.model, analysis.forecast
    lasso, paper, gains = analysis.debiased_lasso, analysis.interpolator, analysis.gain_map
    return {
        "computed_by": findings.version,
        "seed": analysis.seed,
        "outcome": analysis.outcome_name,
        "outcome_variance": analysis.outcome_variance,
        "features": findings.feature_names,
        "features_used": analysis.features_used,
        "target": _size_record(analysis.target),
        "snr": _interval(analysis.snr),
        "sources": [_source_record(source) for source in analysis.sources],
        "strategies": [{"name": name.value, "rmse": _interval(rmse)} for name, rmse in analysis.strategies.items()],
        "recommendation": {
            "strategy": advice.strategy.value,
            "sources": advice.sources,
            "rmse": _interval(advice.rmse),
            "probability": advice.probability,
            "evidence": advice.evidence.value,
            "worth": _interval(analysis.worth),
        },
        "model": {"intercept": model.intercept, "coefficients": model.coefficients, "margin": model.margin},
        "held_out": {"observed": analysis.observed, "predicted": analysis.predicted},
        "forecast": {
            "sizes": forecast.sizes,
            "recommended": forecast.recommended,
            "alone": forecast.alone,
            "floor": forecast.floor,
        },
        "spectrum": {"values": analysis.spectrum.values, "multiplicities": analysis.spectrum.multiplicities},
        "gain_map": gains and {"snr": gains.snr, "ssr": gains.ssr, "gain": gains.gain},
        "debiased_lasso": {"snr": lasso.snr, "ssr": lasso.ssr, "warnings": lasso.warnings},
        "interpolator": {"pool": paper.pool, "best_target_size": paper.best_target_size, "reasons": paper.reasons},
        "notes": analysis.notes,
        "import_notes": findings.import_notes,
    }


def read_findings(saved: Fields) -> Findings:
    names, advice = saved.texts("features"), saved.part("recommendation")
    model, held_out = saved.part("model"), saved.part("held_out")
    observed = held_out.array("observed", None)
    analysis = Analysis(
        outcome_name=saved.get("outcome", str),
        features=len(names),
        features_used=saved.get("features_used", int),
        target=_size(saved.part("target")),
        outcome_variance=saved.number("outcome_variance"),
        snr=_estimate(saved, "snr"),
        sources=tuple(map(_source, saved.parts("sources"))),
        strategies={Strategy(each.get("name", str)): _estimate(each, "rmse") for each in saved.parts("strategies")},
        recommendation=Recommendation(
            Strategy(advice.get("strategy", str)),
            advice.texts("sources"),
            _estimate(advice, "rmse"),
            advice.number("probability"),
            Evidence(advice.get("evidence", str)),
        ),
        worth=_estimate(advice, "worth"),
        model=Model(model.number("intercept"), model.array("coefficients", len(names)), model.number("margin")),
        observed=observed,
        predicted=held_out.array("predicted", len(observed)),
        forecast=_forecast(saved.part("forecast")),
        spectrum=_spectrum(saved.part("spectrum")),
        gain_map=_gain_map(saved.part("gain_map")) if saved.has("gain_map") else None,
        debiased_lasso=_lasso(saved.part("debiased_lasso")),
        interpolator=_interpolator(saved.part("interpolator")),
        notes=saved.texts("notes"),
        seed=saved.get("seed", int),
    )
    require({Strategy.MEAN_ONLY, Strategy.TARGET_ONLY, analysis.recommendation.strategy} <= set(analysis.strategies))
    errors = [analysis.recommendation.rmse, *analysis.strategies.values()]
    require(all(0 < each.low <= each.value <= each.high for each in errors))
    require(0 < analysis.outcome_variance < math.inf and analysis.target.used > 0)
    return Findings(analysis, names, saved.texts("import_notes"), saved.get("computed_by", str))


def _interval(estimate: Estimate) -> dict[str, float]:
    return {"value": estimate.value, "low": estimate.low, "high": estimate.high}


def _estimate(saved: Fields, key: str) -> Estimate:
    return Estimate(*map(saved.part(key).number, ("value", "low", "high")))


def _size_record(study: StudySize) -> dict[str, Any]:
    return {"name": study.name, "size": study.rows, "used": study.used}


def _size(saved: Fields) -> StudySize:
    return StudySize(saved.get("name", str), saved.get("size", int), saved.get("used", int))


def _source_record(source: SourceAdvice) -> dict[str, Any]:
    return _size_record(source.study) | {
        "ssr": _interval(source.ssr),
        "worth": _interval(source.worth),
        "noise_ratio": source.noise_ratio,
        "keep": source.keep,
        "reversed": source.opposed,
    }


def _source(saved: Fields) -> SourceAdvice:
    ssr, worth = _estimate(saved, "ssr"), _estimate(saved, "worth")
    keep, opposed = saved.get("keep", bool), saved.get("reversed", bool)
    return SourceAdvice(_size(saved), ssr, worth, saved.number("noise_ratio"), keep, opposed)


def _forecast(saved: Fields) -> Forecast:
    sizes, floor = saved.array("sizes", None), saved.array("floor", None)
    recommended, alone = (saved.array(key, len(floor), len(sizes)) for key in ("recommended", "alone"))
    require(all(np.all(each > 0) for each in (sizes, recommended, alone)) and np.all(floor >= 0))
    return Forecast(sizes, recommended, alone, floor)


def _spectrum(saved: Fields) -> Spectrum:
    values = saved.array("values", None)
    return Spectrum(values, saved.array("multiplicities", len(values)))


def _gain_map(saved: Fields) -> GainMap:
    snr, ssr = saved.array("snr", None), saved.array("ssr", None)
    return GainMap(snr, ssr, saved.array("gain", len(ssr), len(snr)))


def _lasso(saved: Fields) -> DebiasedLasso:
    ssr = saved.part("ssr")
    return DebiasedLasso(saved.number("snr"), {name: ssr.number(name) for name in ssr.values}, saved.texts("warnings"))


def _interpolator(saved: Fields) -> InterpolatorAdvice:
    size = saved.number("best_target_size") if saved.has("best_target_size") else None
    return InterpolatorAdvice(saved.optional("pool", bool), size, saved.texts("reasons"))
