"""One plain regression on few features as they were measured, which a reader can quote and work out by hand.

It is least squares, or logistic regression for two classes. Each study has its own intercept, and all have the same
slopes. A weak normal prior keeps the slopes finite where the classes separate or the features repeat each other.
"""

from dataclasses import dataclass

import numpy as np

from engine.advice import priors
from engine.advice.bayes.problem import slots_of
from engine.advice.clean import Cleaned
from engine.advice.describing.effects import level_name
from engine.advice.outcome import Outcome
from engine.advice.results.equation import Equation, Slope
from engine.advice.results.estimate import Estimate, middle_and_ends
from engine.advice.results.predictor import Scale
from engine.advice.results.preparation import FeatureKind
from engine.advice.score import Candidate
from engine.advice.selection import Selection
from engine.base.arrays import Flags, Floats
from engine.base.distributions import logistic, student_quantile
from engine.data.columns.coding import Feature
from engine.data.columns.column import Kind

_MOST_STEPS, _SETTLED, _FLAT = 30, 1e-8, 1e-9


@dataclass(frozen=True, eq=False)
class _Regression:
    places: list[int]
    """The columns that have a slope."""
    references: dict[str, str]
    """For each category's key, the level that the others are compared with."""
    intercept: float
    slopes: Floats
    errors: Floats
    """The slopes' standard errors."""
    freedom: int
    held_out: Floats
    """The predictions of the target's samples, by [sample, slot]."""


def plain_equation(cleaned: Cleaned, used: Candidate, lenders: list[str], level: int) -> Equation | None:
    """Returns the equation, if features are few and rows enough. The `lenders` take part unless they likely harm."""
    if cleaned.family.kind is FeatureKind.SPECTRA or cleaned.usable.sum() > 2 * priors.MOST_TERMS:
        return None
    target, *others = cleaned.selections[: cleaned.observed]
    outcome, columns = used.model.lead.outcome, cleaned.given.features + cleaned.given.covariates
    sources = [source for source in others if source.study.name in lenders and source.study.lacks is None]
    fit = _small_regression([target, *sources], columns, cleaned.usable, outcome)
    alone = _small_regression([target], columns, cleaned.usable, outcome) if sources else None
    if alone and (not fit or outcome.score(alone.held_out).beats(outcome.score(fit.held_out)) >= priors.LIKELY):
        fit, sources = alone, []
    if not fit:
        return None
    ends = fit.slopes[:, None] + fit.errors[:, None] * student_quantile(fit.freedom, middle_and_ends(level))
    slopes = (
        Slope(columns[place].name, Estimate(*row), fit.references.get(columns[place].key, ""))
        for place, row in zip(fit.places, ends.tolist(), strict=True)
    )
    # It is scored on the samples that scored the model in use, and so has had the same luck.
    scored = used.with_predictions(fit.held_out)
    return Equation(
        link=outcome.link,
        intercept=fit.intercept,
        slopes=tuple(slopes),
        sources=tuple(source.study.name for source in sources),
        rmse=scored.score.rmse(level),
        ranking=scored.ranking(level),
    )


def _small_regression(
    studies: list[Selection], columns: tuple[Feature, ...], usable: Flags, outcome: Outcome
) -> _Regression | None:
    """Returns the fit to these studies, unless it has too many terms for a reader or for their rows."""
    places, references = _terms(studies, columns, usable)
    rows = sum(len(study.rows) for study in studies)
    if not 0 < len(places) <= min(priors.MOST_TERMS, rows // 2):
        return None
    return _regression(studies, places, references, outcome)


def _terms(studies: list[Selection], columns: tuple[Feature, ...], usable: Flags) -> tuple[list[int], dict[str, str]]:
    """Returns the columns that get a slope, and each category's commonest level in the target, which gets none.

    A level that only a source has gets a slope too, or its rows would count among those of the commonest.
    """
    varies = np.any([np.ptp(study.columns(), axis=0) > 0 for study in studies], axis=0)
    varies[: len(usable)] &= usable
    places = np.flatnonzero(varies).tolist()
    totals = studies[0].columns().sum(axis=0).tolist()
    references = {}
    for key in {columns[place].key for place in places if columns[place].coding.kind is Kind.CATEGORY}:
        levels = [place for place in places if columns[place].key == key]
        if len(levels) > 1:
            commonest = max(levels, key=totals.__getitem__)
            places.remove(commonest)
            references[key] = level_name(columns[commonest])
    return places, references


def _regression(
    studies: list[Selection], places: list[int], references: dict[str, str], outcome: Outcome
) -> _Regression:
    """Returns the fit of the outcome to the columns at these `places`. The first study is the target."""
    values = np.vstack([study.columns()[:, places] for study in studies])
    observed = np.concatenate([outcome.working(study.outcome) for study in studies])
    labels = np.concatenate([study.labels for study in studies])
    intercepts = np.repeat(np.eye(len(studies)), [len(study.rows) for study in studies], axis=0)
    centre, spreads = values.mean(axis=0), values.std(axis=0)
    design = np.hstack([(values - centre) / spreads, intercepts])
    is_logistic = outcome.link.scale is Scale.LOGIT
    precisions = np.r_[np.full(len(places), priors.WIDEST_SLOPE**-2), np.full(len(studies), _FLAT)]
    coefficients, weights, residuals = _newton(design, observed, precisions, is_logistic=is_logistic)
    information = (design.T * weights) @ design + np.diag(precisions)
    gradients = np.zeros((labels.max() + 1, design.shape[1]))
    np.add.at(gradients, labels, design * residuals[:, None])
    noise = 1.0 if is_logistic else float(residuals @ residuals) / max(len(residuals) - design.shape[1], 1)
    errors, freedom = _standard_errors(information, gradients, noise, len(np.unique(labels)))

    # Without sample g, one Newton step gives b − (H − H_g)⁻¹·gradient_g, which for least squares is exact.
    samples = labels[outcome.slots[:, 0]]
    rows = slots_of(samples, labels)
    held = np.where((rows >= 0)[..., None], design[rows], 0.0)
    steps = np.linalg.solve(information - (held.mT * weights[rows][:, None]) @ held, gradients[samples, :, None])
    scores = (design[outcome.slots] @ (coefficients[:, None] - steps))[..., 0]
    slopes = coefficients[: len(places)] / spreads
    intercept = float(coefficients[len(places)] - centre @ slopes)
    if is_logistic:
        predictions = logistic(scores)
    else:
        misses = np.where(outcome.present, observed[outcome.slots] - scores, 0.0)
        calibration = outcome.calibrate(misses, outcome.values)
        predictions, intercept = calibration.held_out, intercept + calibration.shift
    return _Regression(
        places=places,
        references=references,
        intercept=intercept,
        slopes=slopes,
        errors=errors[: len(places)] / spreads,
        freedom=freedom,
        held_out=np.where(outcome.present, predictions, 0.0),
    )


def _standard_errors(information: Floats, gradients: Floats, noise: float, samples: int) -> tuple[Floats, int]:
    """Returns the coefficients' standard errors and degrees of freedom, from the gradient of each sample."""
    covariance, freedom = np.linalg.inv(information), max(samples - len(information), 1)
    # The sandwich H⁻¹(Σggᵀ)H⁻¹ allows for groups and uneven noise. In a small study it can fall short of the model's.
    sandwich = np.square(gradients @ covariance).sum(axis=0) * samples / freedom
    return np.sqrt(np.maximum(sandwich, noise * np.diag(covariance))), freedom


def _newton(
    design: Floats, observed: Floats, precisions: Floats, *, is_logistic: bool
) -> tuple[Floats, Floats, Floats]:
    """Returns the coefficients, with each row's weight and residual."""
    coefficients = np.zeros(design.shape[1])
    for _ in range(_MOST_STEPS):
        means = logistic(design @ coefficients) if is_logistic else design @ coefficients
        weights = means * (1 - means) if is_logistic else np.ones(len(means))
        gradient = design.T @ (observed - means) - precisions * coefficients
        step = np.linalg.solve((design.T * weights) @ design + np.diag(precisions), gradient)
        if np.abs(step).max() <= _SETTLED * np.abs(coefficients).max():
            break
        coefficients = coefficients + step
    return coefficients, weights, observed - means
