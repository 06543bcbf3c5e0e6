"""Makes a study's summary from its rows."""

from collections import Counter
from dataclasses import replace
from itertools import compress

import numpy as np

from engine.advice import priors
from engine.advice.bayes.principal_axes import Design
from engine.advice.clean import Cleaned, Exemptions, clean
from engine.advice.decide import decide
from engine.advice.fit import fit
from engine.advice.prepare import PreparedWay, prepare
from engine.advice.results.options import AUTO
from engine.advice.score import score
from engine.advice.source_errors import OwnError
from engine.base.arrays import Floats
from engine.base.blas import threads_for
from engine.base.progress import SILENT, Progress
from engine.base.strategies import Strategy
from engine.data.columns.coding import Feature
from engine.data.columns.column import Kind
from engine.data.sources.summary_format import SharedModel, Summary
from engine.data.studies import Studies, Study


def summarise(studies: Studies, study: Study, progress: Progress = SILENT, *, exact: bool = False) -> Summary:
    """Returns a study's model or, if `exact`, its means and cross-products.

    The rows are first cleaned as an analysis would clean them, which nobody can do afterwards.
    """
    known = np.ones(len(studies.features), bool) if study.lacks is None else ~study.lacks
    features = tuple(compress(studies.features, known))
    target = replace(study, features=study.features.compress(known, axis=1), lacks=None)
    alone = replace(studies, features=features, target=target, sources=(), unmeasured=None)
    with threads_for(min(target.features.shape)):
        cleaned = clean(alone, Exemptions(), progress.part(0, 0.3))
        used = cleaned.selections[0].study
        horizon = studies.survival.horizon if studies.survival else None
        summary = Summary(study.name, studies.outcome_name, features, used.size, studies.classes, horizon=horizon)
        if not exact:
            return _without_rare_levels(summary, _shared_model(cleaned, progress.part(0.3, 1)), used.features)
    rows = np.column_stack([used.features, used.outcome])
    means = np.where(np.ptp(rows, axis=0) > 0, rows.mean(axis=0), rows[0])
    return replace(summary, means=means, factor=_factor(rows - means))


def _without_rare_levels(summary: Summary, model: SharedModel, rows: Floats) -> Summary:
    """Returns the summary with its model. The very name of a rare diagnosis would speak of the few who have it."""
    told = np.array([_may_be_told(feature, values) for feature, values in zip(summary.features, rows.T, strict=True)])
    widths = Counter(feature.key for feature in summary.features)
    features = []
    for feature in compress(summary.features, told):
        coding = feature.coding
        if coding.kind is Kind.CATEGORY and widths[feature.key] > 1:
            coding = replace(coding, levels=coding.merged | {coding.level})
        features.append(replace(feature, coding=coding))
    return replace(summary, features=tuple(features), model=replace(model, coefficients=model.coefficients[told]))


def _may_be_told(feature: Feature, values: Floats) -> bool:
    """Returns whether a feature is no category, or one level that enough samples have and enough lack."""
    if feature.coding.kind is not Kind.CATEGORY:
        return True
    rarer = min(int(np.count_nonzero(values == 0)), int(np.count_nonzero(values == 1)))
    return bool(feature.coding.level) and rarer >= priors.LEAST_TO_SHARE


def _shared_model(cleaned: Cleaned, progress: Progress) -> SharedModel:
    """Returns a linear model that gives away little of any sample.

    Ridge coefficients are a sum of the rows, weighted by their residuals. Whoever holds the rows could work the
    outcomes out from them, so the model keeps few degrees of freedom. Discrete rows could be decoded from them if they
    were exact, so it is blurred too.
    """
    prepared = prepare(cleaned, AUTO, AUTO, linear=True, progress=progress.part(0, 0.6))
    fitted = fit(prepared, progress.part(0.6, 1))
    decision = decide(score(fitted))
    is_sparse, ridge = decision.advised is Strategy.SPARSE, fitted.models[Strategy.TARGET_ONLY]
    whole, way = (fitted.own_lasso if is_sparse else ridge).fits[0], ridge.lead
    design, samples = way.problem.design, len(np.unique(cleaned.dependence.samples[0]))
    error = float(np.mean(whole.residuals[way.problem.present] ** 2))
    if is_sparse:
        # A coefficient within its standard error was picked for following the samples' own noise.
        coefficients = np.where(np.abs(whole.coefficients) > np.sqrt(error / samples), whole.coefficients, 0.0)
    else:
        coefficients = _on_leading_axes(design, whole.coefficients, max(int(samples * priors.SHARED_AXES), 1))
    # The share of the signal that is learnt is R² over its limit SNR/(1 + SNR), times the share that was not cut off.
    snr = float(np.median(ridge.theory.snr))
    reached = 0 if decision.advised is Strategy.MEAN_ONLY else (1 - error) * (1 + snr) / max(snr, 1e-9)
    full = design.features[0] @ whole.coefficients
    cut = design.features[0] @ (whole.coefficients - coefficients)
    learnt = np.clip(reached * (1 - cut.var() / (full.var() + 1e-30)), 0.1, 1)
    own_error = OwnError.of(way.outcome, decision.candidates[decision.advised].predictions)
    return SharedModel(
        preparation=way.preparation.name,
        coefficients=_blurred(way, coefficients, error),
        learnt=float(learnt.round(1)),
        scale=way.outcome.link.scale.value,
        error=float(f"{own_error.error:.2g}"),
        ranking=None if own_error.ranking is None else round(own_error.ranking, 2),
    )


def _on_leading_axes(design: Design, coefficients: Floats, count: int) -> Floats:
    """Returns the part of the coefficients that lies on the first `count` principal axes."""
    on_axes = (design.features[0] @ coefficients) @ design.coordinates[0] / design.eigenvalues
    on_axes[:-count] = 0
    return design.feature_coefficients(on_axes)


def _blurred(way: PreparedWay, coefficients: Floats, error: float) -> Floats:
    """Returns the coefficients in the data's own units, with noise added and rounded to coarse steps."""
    rows = way.target.study.features
    # A feature in which only a few samples differ from the rest would speak of those few.
    is_common = np.count_nonzero(rows != np.median(rows, axis=0), axis=0) >= priors.LEAST_TO_SHARE
    multipliers = np.where(is_common & (coefficients != 0), way.standardised.multipliers, 0.0)
    blur = priors.BLUR * np.sqrt(error / max(int(np.count_nonzero(multipliers)), 1))
    unit = way.spread / way.outcome.factor_from(way.outcome.link.scale)
    # The noise is not seeded, or it could be subtracted. The steps are powers of two, which hide each feature's spread.
    noisy = (coefficients + blur * np.random.default_rng().standard_normal(len(coefficients))) * multipliers * unit
    steps = 2.0 ** np.floor(np.log2(blur * unit * np.where(multipliers > 0, multipliers, 1)))
    return np.round(noisy / steps) * steps + 0.0  # Adding 0 takes the sign off a −0.


def _factor(centred: Floats) -> Floats:
    """Returns the principal axes, each times its length. They follow from the cross-products, and so tell no more.

    Columns are brought to one length first, or rounding in those with large units would swamp the others.
    """
    lengths = np.linalg.norm(centred, axis=0)
    _, eigenvalues, axes = np.linalg.svd(centred / np.where(lengths > 0, lengths, 1), full_matrices=False)
    rank = min(np.count_nonzero(eigenvalues > 1e-13 * eigenvalues[0]), len(centred) - 1)
    axes = axes[:rank]
    # The signs that the decomposition picks depend on the first rows.
    signs = np.sign(axes @ np.cos(np.arange(axes.shape[1])) + 1e-300)
    return (signs * eigenvalues[:rank])[:, None] * axes * lengths
