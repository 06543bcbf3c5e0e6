"""What a saved analysis must satisfy, and the way in from version 1."""

import math
from dataclasses import replace
from typing import Any

import numpy as np

from engine.advice.results.analysis import Analysis
from engine.base.archive import Manifest, require
from engine.base.strategies import Strategy
from engine.data.columns.request import ImportRequest
from engine.data.importing.steps import load_studies


def intact(analysis: Analysis) -> Analysis:
    forecast, predictor, errors = analysis.forecast, analysis.predictor, analysis.strategies
    require({Strategy.MEAN_ONLY, Strategy.TARGET_ONLY, analysis.recommendation.strategy} <= set(errors))
    require(all(0 < each.low <= each.value <= each.high for each in (analysis.recommendation.rmse, *errors.values())))
    require(0 < analysis.measure.variance < math.inf and analysis.target.used > 0)
    require(predictor.coefficients.shape == predictor.fill.shape == (len(predictor.features),))
    require(analysis.observed.shape == analysis.predicted.shape)
    require(forecast.recommended.shape == forecast.alone.shape == (*forecast.floor.shape, *forecast.sizes.shape))
    require(all(np.all(each > 0) for each in (forecast.sizes, forecast.recommended, forecast.alone)))
    return analysis


def from_version_1(saved: Manifest, old: dict[str, Any], request: ImportRequest) -> Analysis:
    """Its model knew only its features' names, so the rest comes from the project's tables."""

    def size(study: dict[str, Any]) -> dict[str, Any]:
        return study | {"rows": study["size"]}

    unknown = dict.fromkeys(("fill", "lowest", "highest"), old["model"]["coefficients"])
    moved = {
        "outcome_name": old["outcome"],
        "measure": {"variance": old["outcome_variance"]},
        "target": size(old["target"]),
        "sources": [each | {"study": size(each), "opposed": each["reversed"]} for each in old["sources"]],
        "strategies": {each["name"]: each["rmse"] for each in old["strategies"]},
        "worth": old["recommendation"]["worth"],
        "predictor": old["model"] | unknown | {"features": []},
        "notes": [{"stage": "import" if n in old["import_notes"] else "checks", "text": n} for n in old["notes"]],
    }
    analysis, studies = saved.read(old | old["held_out"] | moved, Analysis), load_studies(request)
    places = {name: place for place, name in enumerate(studies.feature_names)}
    order = [places[name] for name in old["features"]]
    rows = np.vstack([study.features[:, order] for study in studies.with_rows])
    predictor = replace(
        analysis.predictor,
        features=tuple(studies.features[place] for place in order),
        fill=rows[: studies.target.size].mean(axis=0),
        lowest=rows.min(axis=0),
        highest=rows.max(axis=0),
    )
    return replace(analysis, predictor=predictor)
