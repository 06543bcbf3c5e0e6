"""Makes a study's summary from its rows."""

from collections import Counter
from dataclasses import replace
from itertools import compress

import numpy as np

from engine.advice import priors
from engine.advice.clean import Cleaned, Exemptions, clean
from engine.advice.decide import decide
from engine.advice.fit import fit
from engine.advice.prepare import prepare
from engine.advice.results.options import AUTO
from engine.advice.score import score
from engine.advice.source_errors import OwnError
from engine.base.arrays import Floats
from engine.base.blas import threads_for
from engine.base.progress import SILENT, Progress
from engine.base.strategies import Strategy
from engine.data.columns.column import Kind
from engine.data.sources.summary_format import SharedModel, Summary
from engine.data.studies import Studies, Study


def summarise(studies: Studies, study: Study, progress: Progress = SILENT, *, exact: bool = False) -> Summary:
    """The rows are first cleaned as an analysis would clean them, which nobody can do afterwards."""
    known = np.ones(len(studies.features), bool) if study.lacks is None else ~study.lacks
    features = tuple(feature for feature, has in zip(studies.features, known, strict=True) if has)
    own = replace(study, features=study.features.compress(known, axis=1), lacks=None)
    alone = replace(studies, features=features, target=own, sources=())
    with threads_for(min(own.features.shape)):
        used = (cleaned := clean(alone, Exemptions(), progress.part(0, 0.3))).selections[0].study
        horizon = studies.survival.horizon if studies.survival else None
        summary = Summary(study.name, studies.outcome_name, features, used.size, studies.classes, horizon=horizon)
        if not exact:
            return _without_rare_levels(summary, _shared_model(cleaned, progress.part(0.3, 1)), used.features)
    rows = np.column_stack([used.features, used.outcome])
    means = np.where(np.ptp(rows, axis=0) > 0, rows.mean(axis=0), rows[0])
    return replace(summary, means=means, factor=_factor(rows - means))


def _without_rare_levels(summary: Summary, model: SharedModel, rows: Floats) -> Summary:
    """The very name of a rare diagnosis would speak of the few who have it."""
    told = np.array([each.coding.kind is not Kind.CATEGORY for each in summary.features])
    rarer = np.minimum(*(np.count_nonzero(rows[:, ~told] == value, axis=0) for value in (0, 1)))
    single = np.array([bool(each.coding.level) for each in compress(summary.features, ~told)], bool)
    told[~told] = single & (rarer >= priors.LEAST_TO_SHARE)
    widths, features = Counter(each.key for each in summary.features), []
    for each in compress(summary.features, told):
        several = each.coding.kind is Kind.CATEGORY and widths[each.key] > 1
        levels = each.coding.merged | {each.coding.level} if several else each.coding.levels
        features.append(replace(each, coding=replace(each.coding, levels=levels)))
    return replace(summary, features=tuple(features), model=replace(model, coefficients=model.coefficients[told]))


def _shared_model(cleaned: Cleaned, progress: Progress) -> SharedModel:
    """Ridge coefficients are a sum of the rows, weighted by their residuals.

    Whoever holds the rows could work the outcomes out from them, so the model keeps few degrees of freedom. Discrete
    rows could be decoded from them if they were exact, so it is blurred too.
    """
    fitted = fit(prepare(cleaned, AUTO, AUTO, True, progress.part(0, 0.6)), progress.part(0.6, 1))
    decision = decide(score(fitted))
    sparse, ridge = decision.advised is Strategy.SPARSE, fitted.models[Strategy.TARGET_ONLY]
    whole, way = (fitted.own_lasso if sparse else ridge).fits[0], ridge.lead
    design, samples, rows = way.problem.design, len(np.unique(cleaned.dependence.samples[0])), way.target.study.features
    error, snr = np.mean(whole.residuals[way.problem.present] ** 2), float(np.median(ridge.theory.snr))
    if sparse:  # A coefficient within its standard error was picked for following the samples' own noise.
        coefficients = whole.coefficients * (np.abs(whole.coefficients) > np.sqrt(error / samples))
    else:
        on_axes = (design.features[0] @ whole.coefficients) @ design.coordinates[0] / design.eigenvalues
        on_axes[: -max(int(samples * priors.SHARED_AXES), 1)] = 0
        coefficients = design.feature_coefficients(on_axes)
    # A feature in which only a few samples differ from the rest would speak of those few.
    common = np.count_nonzero(rows != np.median(rows, axis=0), axis=0) >= priors.LEAST_TO_SHARE
    multipliers = way.standardised.multipliers * common * (coefficients != 0)
    blur = priors.BLUR * np.sqrt(error / max(int(np.count_nonzero(multipliers)), 1))
    unit = way.spread / way.outcome.factor_from(way.outcome.link.scale)
    # The noise is not seeded, or it could be subtracted. The steps are powers of two, which hide each feature's spread.
    noisy = (coefficients + blur * np.random.default_rng().standard_normal(len(common))) * multipliers * unit
    steps = 2.0 ** np.floor(np.log2(blur * unit * np.where(multipliers > 0, multipliers, 1)))
    # The share of the signal that is learnt is R² over its limit SNR/(1 + SNR), times the share that was not cut off.
    full, cut = (design.features[0] @ each for each in (whole.coefficients, whole.coefficients - coefficients))
    reached = 0 if decision.advised is Strategy.MEAN_ONLY else (1 - error) * (1 + snr) / max(snr, 1e-9)
    learnt = np.clip(reached * (1 - cut.var() / (full.var() + 1e-30)), 0.1, 1).round(1)
    blurred, own = np.round(noisy / steps) * steps + 0.0, decision.candidates[decision.advised]
    found = OwnError.of(way.outcome, own.predictions)
    ranking = None if found.ranking is None else round(found.ranking, 2)
    return SharedModel(
        way.preparation.name, blurred, float(learnt), way.outcome.link.scale.value, float(f"{found.error:.2g}"), ranking
    )


def _factor(centred: Floats) -> Floats:
    """The principal axes, each times its length. They follow from the cross-products alone, and so tell no more.

    Columns are brought to one length first, or rounding in those with large units would swamp the others.
    """
    lengths = np.linalg.norm(centred, axis=0)
    _, eigenvalues, axes = np.linalg.svd(centred / np.where(lengths > 0, lengths, 1), full_matrices=False)
    rank = min(np.count_nonzero(eigenvalues > 1e-13 * eigenvalues[0]), len(centred) - 1)
    axes = axes[:rank]
    # The signs that the decomposition picks depend on the first rows.
    signs = np.sign(axes @ np.cos(np.arange(axes.shape[1])) + 1e-300)
    return (signs * eigenvalues[:rank])[:, None] * axes * lengths
