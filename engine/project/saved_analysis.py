"""What a saved analysis must satisfy, and the ways in from earlier releases."""

import math
from dataclasses import replace
from typing import Any

import numpy as np

from engine.advice import priors
from engine.advice.results.analysis import Analysis, DebiasedLasso, HeldOut, Pool, Pooling
from engine.advice.results.estimate import Estimate
from engine.advice.results.measure import Times
from engine.advice.results.options import Options
from engine.advice.results.predictor import Envelope, Link, Member, Predictor, Term
from engine.advice.results.preparation import RANK_LEVELS, RECIPES, Preparation, Step
from engine.base.archive import Manifest, require
from engine.base.arrays import Floats
from engine.base.strategies import Strategy
from engine.data.choices.request import ImportRequest
from engine.data.importing import load_studies
from engine.data.names import study_key


def intact(analysis: Analysis) -> Analysis:
    forecast, errors, held_out = analysis.forecast, analysis.strategies, analysis.held_out
    require(
        all(0 < error.low <= error.value <= error.high for error in (analysis.recommendation.rmse, *errors.values()))
    )
    require(0 < analysis.measure.variance < math.inf and analysis.target.used >= 0)
    require(forecast.recommended.shape == forecast.alone.shape == (*forecast.floor.shape, *forecast.sizes.shape))
    require(forecast.variance.shape == forecast.floor.shape and forecast.sizes.size > 1 and forecast.floor.size)
    require(all(np.all(values > 0) for values in (forecast.sizes, forecast.recommended, forecast.alone)))
    require(analysis.shaping.ways and all(way.preparation in RECIPES for way in analysis.shaping.ways))
    if not analysis.planned:
        require({Strategy.MEAN_ONLY, Strategy.TARGET_ONLY, analysis.recommendation.strategy} <= set(errors))
        require(held_out and held_out.observed.shape == held_out.predicted.shape)
        require(analysis.predictor and fits_together(analysis.predictor))
    return analysis


def is_intact(samples: HeldOut) -> bool:
    size = len(samples.observed)
    shapes = samples.observed.shape == samples.predicted.shape == (size,) and len(samples.ids) in (0, size)
    return size > 0 and shapes and (samples.follow_up is None or samples.follow_up.shape == (size, 2))


def fits_together(predictor: Predictor) -> bool:
    count, envelope = len(predictor.features), predictor.envelope
    terms = [term for member in predictor.members for term in member.terms]
    for preparation in (envelope.preparation, *(term.preparation for term in terms)):
        require(all(0 <= place < count for place in preparation.family))
        require(
            Step.LOG not in preparation.recipe.steps
            or getattr(preparation.offsets, "shape", 0) == (len(preparation.family),)
        )
        require(
            Step.RANKS not in preparation.recipe.steps
            or getattr(preparation.knots, "shape", 0) == (len(RANK_LEVELS), len(preparation.family))
        )
    require(all(member.on_covariates.shape == (len(predictor.covariates),) for member in predictor.members))
    require(
        predictor.fill.shape == (len(predictor.columns),) and envelope.axes.shape == (*envelope.spreads.shape, count)
    )
    by_feature = [envelope.centre, envelope.multipliers, *(term.coefficients for term in terms if not term.kernel)]
    for term in terms:
        if kernel := term.kernel:
            by_feature += [kernel.centre, kernel.multipliers]
            require(kernel.landmarks.shape[1:] == (count,) and kernel.reach.shape == (2, count))
            require(kernel.apply(kernel.centre[None]).shape == (1, len(term.coefficients)))
    require(predictor.linear.members and not predictor.members[0].curved)
    return bool(terms) and all(values.shape == (count,) for values in by_feature)


def with_rows_renamed(
    options: Options, analysis: Analysis | None, request: ImportRequest
) -> tuple[Options, Analysis | None]:
    """Renames the samples with no id, which 0.2.0 named by their place among the sorted rows, as in "mine #12"."""
    drawn = analysis.pictures if analysis else None
    named = [
        *options.left_out,
        *((scores.study, name) for scores in (drawn.scores if drawn else ()) for name in scores.ids),
    ]
    if not any(name.startswith(f"{study} #") for study, name in named):
        return options, analysis
    names = {
        f"{study.name} #{row + 1}": study.name_of(row)
        for study in load_studies(request).with_rows
        for row in range(study.size)
    }

    def renamed(part: Any) -> Any:
        return part and replace(part, ids=tuple(names.get(name, name) for name in part.ids))

    options = replace(options, left_out=tuple((study, names.get(name, name)) for study, name in options.left_out))
    if analysis and drawn:
        drawn = replace(drawn, scores=tuple(map(renamed, drawn.scores)), spectra=tuple(map(renamed, drawn.spectra)))
        shaping = replace(analysis.shaping, options=options)
        analysis = replace(analysis, pictures=drawn, held_out=renamed(analysis.held_out), shaping=shaping)
    return options, analysis


def with_times(analysis: Analysis) -> Analysis:
    """Ties a time's forecast to the C that was measured. Up to 0.3.0, it was of the RMSE alone."""
    order, target = analysis.recommendation.concordance, analysis.target
    if analysis.measure.times or not (order and target.events):
        return analysis
    measure = replace(analysis.measure, times=Times(target.events, target.events / target.used))
    return replace(analysis, measure=measure.tied_to(order.value, analysis.recommendation.rmse.value**2))


def with_one_warning(analysis: Analysis) -> Analysis:
    """Merges the debiased Lasso's warnings, which before version 4 gave the failure and its cause apart."""
    if not (old := analysis.debiased_lasso):
        return analysis
    correlated = any("uncorrelated" in warning for warning in old.warnings)
    return replace(analysis, debiased_lasso=DebiasedLasso.of(old.snr, old.ssr, correlated=correlated))


def from_version_1(saved: Manifest, old: dict[str, Any], request: ImportRequest) -> Analysis:
    def size(study: dict[str, Any]) -> dict[str, Any]:
        return study | {"rows": study["size"]}

    advice, way = old["recommendation"], {"preparation": "none", "log_outcome": False, "weight": 1}
    moved = {
        "outcome_name": old["outcome"],
        "features": len(old["features"]),
        "measure": {"variance": old["outcome_variance"]},
        "shaping": {"kind": "measurements", "ways": [way], "offered": ["none"]},
        "target": size(old["target"]),
        "sources": [source | {"study": size(source), "opposed": source["reversed"]} for source in old["sources"]],
        "strategies": {strategy["name"]: strategy["rmse"] for strategy in old["strategies"]},
        "recommendation": advice | {"advised": advice["strategy"]},
        "pooling": None,
        "forecast": old["forecast"] | {"variance": old["forecast"]["floor"]},
        "notes": [
            {"stage": "import" if note in old["import_notes"] else "checks", "text": note} for note in old["notes"]
        ],
    }
    analysis = saved.read(old | moved, Analysis)
    require(not analysis.planned)
    return replace(
        analysis,
        forecast=replace(analysis.forecast, variance=np.full_like(analysis.forecast.floor, analysis.measure.variance)),
        pooling=_pooling(analysis, saved.read(advice["worth"], Estimate)) if analysis.sources else None,
        predictor=_predictor(saved, old, request),
    )


def _pooling(analysis: Analysis, worth: Estimate) -> Pooling:
    """Returns the verdict of version 1, which said only whether it pooled. Its two forecasts hold the gain."""
    forecast, advice = analysis.forecast, analysis.recommendation
    now = np.searchsorted(forecast.sizes, analysis.target.used)
    gains = 1 - np.sqrt(forecast.recommended[:, now] / forecast.alone[:, now])
    sure = advice.probability >= priors.LIKELY and not analysis.no_signal
    if advice.sources:
        verdict, probability = Pool.YES, float(np.mean(gains > 0))
    else:
        verdict, probability = Pool.NO, 1 - advice.probability
    return Pooling(verdict if sure else Pool.TOO_EARLY, probability, Estimate.of(gains), worth)


def _predictor(saved: Manifest, old: dict[str, Any], request: ImportRequest) -> Predictor:
    """Returns the model of version 1, which knew only its features' names. The rest comes from the tables."""
    studies, model = load_studies(request), old["model"]
    if absent := sorted(set(old["features"]) - set(studies.feature_names)):
        # Its release took some columns for numbers or genotypes that now have another kind.
        columns = [name for name in absent if " = " not in name]
        kinds = tuple(f"{name}=genotype" for name in columns if name in studies.set_apart)
        studies = load_studies(replace(request, features=(*request.features, *columns), kinds=kinds))
    places = {study_key(name): place for place, name in enumerate(studies.feature_names)}
    places |= {name: place for place, name in enumerate(studies.feature_names)}
    order = [places[name if name in places else study_key(name)] for name in old["features"]]
    rows = np.vstack([study.features[:, order] - study.features[:, order].mean(axis=0) for study in studies.with_rows])
    centre, spreads = studies.target.features[:, order].mean(axis=0), rows.std(axis=0)
    multipliers = 1 / np.where(spreads > 0, spreads, np.inf)
    # With no axes, a sample is unusual if it lies twice as far from the centre as any of these rows.
    farthest = 4 * float(((rows * multipliers) ** 2).sum(axis=1).max())
    envelope = Envelope(
        Preparation(), centre, multipliers, np.zeros((0, len(order))), np.zeros(0), most_residual=farthest
    )
    term = Term(Preparation(), saved.read(model["coefficients"], Floats))
    member = Member(1.0, Link(), saved.read(model["intercept"], float), (term,), np.zeros(0))
    features = tuple(studies.features[place] for place in order)
    return Predictor(features, (), centre, (member,), envelope, saved.read(model["margin"], float))
