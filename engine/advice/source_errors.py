"""How well each source predicts its own held-out samples, which says what to expect of a target like it."""

from dataclasses import dataclass, replace

import numpy as np

from engine.advice import priors
from engine.advice.bayes.eigenbasis import Eigenbasis
from engine.advice.bayes.groups import is_grouped
from engine.advice.bayes.penalty_posterior import penalty_posterior
from engine.advice.decide import Decision
from engine.advice.fit import Model
from engine.advice.outcome import Outcome, is_positive
from engine.advice.prepare import PreparedWay
from engine.advice.results.estimate import normal_reach
from engine.advice.results.options import LEVEL
from engine.advice.results.predictor import Scale
from engine.advice.score import Candidate, ranking_logits
from engine.advice.selection import Selection
from engine.base.arrays import Floats, Ints
from engine.base.distributions import logit
from engine.base.strategies import Strategy
from engine.data.studies import FittedModel, Studies

_MOST_ROWS = 600
_DEVIATIONS = np.linspace(-6, 6, 601)


@dataclass(frozen=True)
class OwnError:
    """How well a study's own model predicts its held-out samples."""

    rows: int
    error: float
    """The mean squared one. Classes and times differ in their share of events, so theirs is over the variance."""
    ranking: float | None
    """The AUC or C."""

    @classmethod
    def of(cls, outcome: Outcome, predictions: Floats) -> "OwnError":
        error, ranking = outcome.score(predictions).rmse().value ** 2, outcome.ranking(predictions)
        if ranking is None:
            return cls(len(outcome.slots), error, None)
        return cls(len(outcome.slots), error / float(outcome.values.var(ddof=1)), ranking[1].value)


def steadied(decision: Decision, studies: Studies) -> Decision:
    """Returns the decision with the target's luck taken out of its errors, as far as the sources' own errors show it.

    All strategies were scored on the same samples, so all move alike, but the target's own ridge stays what it is with
    no source. An interval keeps its width: on real data, the posterior's narrower one holds too seldom.
    """
    advised, mean = decision.candidates[decision.advised], decision.candidates[Strategy.MEAN_ONLY]
    if not (advised.model.learns_as_ridge and (errors := source_errors(advised.model, studies))):
        return decision
    weights = np.sqrt([error.rows for error in errors])
    prior = _prior_around_sources(advised.model.lead, weights)
    sources_log_error = np.average(np.log([error.error for error in errors]), weights=weights)
    ranking, ranking_luck = advised.ranking(), 0.0
    if ranking:
        sources_log_error += np.log(advised.model.lead.outcome.values.var(ddof=1))
        sources_logits = logit(np.clip([error.ranking or 0 for error in errors], 0.01, 0.99))
        low, high = ranking_logits(ranking)
        excess = (low + high) / 2 - np.average(sources_logits, weights=weights)
        ranking_luck = _luck(excess, (high - low) / 2 / normal_reach(LEVEL), prior)
    score = advised.score
    luck = _luck(2 * np.log(score.rmse().value) - sources_log_error, score.log_error, prior)

    def moved(candidate: Candidate) -> Candidate:
        return replace(candidate, score=replace(candidate.score, luck=luck), ranking_luck=ranking_luck)

    if not ranking:
        # The noise is part of a number's variance, which therefore moves by the same amount.
        added = min(score.mse / mean.score.mse, 1) * np.expm1(luck)
        mean = replace(mean, score=replace(mean.score, luck=float(np.log1p(added))))
    candidates = {strategy: moved(candidate) for strategy, candidate in decision.candidates.items()}
    candidates |= {Strategy.MEAN_ONLY: mean, Strategy.TARGET_ONLY: decision.candidates[Strategy.TARGET_ONLY]}
    return replace(decision, candidates=candidates)


def _prior_around_sources(lead: PreparedWay, weights: Floats) -> list[tuple[float, float]]:
    """Returns the masses and deviations for a target of the sources' population, one like them, and any other."""
    same = 0.0 if lead.models else priors.LIKE_ERRORS * lead.one_population
    # Samples of one population differ only by chance, and a little by how much each model has learnt.
    by_chance = float(np.hypot(priors.SAME_ERROR, np.sqrt(2 * priors.DEPENDENCE / (weights @ weights))))
    near, far = priors.ERROR_DEVIATIONS
    return [(same, by_chance), ((1 - same) * priors.LIKE_ERRORS, near), ((1 - same) * (1 - priors.LIKE_ERRORS), far)]


def _luck(excess: float, error: float, prior: list[tuple[float, float]]) -> float:
    """Returns the posterior median of the true value less the measured one, which lies `excess` above the sources'.

    The `prior` lists the masses and deviations of normal distributions around the sources' value.
    """
    lucks = error * _DEVIATIONS
    densities = sum(mass * np.exp(-(((excess + lucks) / width) ** 2) / 2) / width for mass, width in prior)
    masses = np.exp(-(_DEVIATIONS**2) / 2) * (densities + priors.UNLIKE_ERRORS)
    return float(np.interp(0.5, (np.cumsum(masses) - masses / 2) / masses.sum(), lucks))


def source_errors(model: Model, studies: Studies) -> list[OwnError]:
    """Returns the own error of each source that the model uses, if it has enough independent rows to show one."""
    found = [
        OwnError(source.size, source.error, source.ranking)
        for source in studies.sources
        if isinstance(source, FittedModel) and source.name in model.sources and source.error
    ]
    observed, outcome = {study.name for study in studies.with_rows}, model.lead.outcome
    takes_logs = any(fit.way.outcome.link.scale is Scale.LOG for fit in model.fits)
    for place, source in enumerate(model.lead.standardised.selections[1:]):
        if source.study.name not in model.sources or is_grouped(source.labels):
            continue
        if takes_logs and not is_positive(source.outcome):
            continue  # It holds logarithms already, so its error is not in the target's units.
        if source.study.name in observed:
            slots = np.arange(0, len(source.rows), 1 + len(source.rows) // _MOST_ROWS)[:, None]
            predictions = np.tensordot(model.weights, [_held_out(fit.way, place, slots) for fit in model.fits], 1)
            if np.ptp(source.outcome[slots]):
                error = OwnError.of(outcome.on(source, slots), predictions)
                found.append(replace(error, error=error.error * _level_ratio(outcome, source) ** 2))
        elif not (studies.classes or studies.survival):
            found.append(OwnError(len(source.rows), _error_from_cross_products(model.lead, place), None))
    return [error for error in found if error.rows >= priors.LEAST_TO_JUDGE]


def _level_ratio(outcome: Outcome, source: Selection) -> float:
    """Returns the target's level over a source's, where the outcome is logged and its errors so grow with its level."""
    if outcome.link.scale is not Scale.LOG:
        return 1.0
    return float(np.exp(outcome.working(outcome.values).mean() - outcome.working(source.outcome).mean()))


def _shrinkage(study: Eigenbasis) -> Floats:
    """Returns D/(D + λ) at the median of the study's own posterior for λ."""
    return study.eigenvalues / (study.eigenvalues + penalty_posterior(study).at(np.array([0.5]))[0])


def _error_from_cross_products(way: PreparedWay, source: int) -> float:
    """Returns a summary's squared error by generalised cross-validation, which needs no single row."""
    study = way.problem.sources[source].study
    shares = _shrinkage(study)
    # GCV = n·RSS/(residual degrees of freedom)²
    squares = study.residual_squares + np.square((1 - shares) * study.outcome).sum()
    return float(way.spread**2 * (study.dof + 1) * squares / (study.dof - shares.sum()) ** 2)


def own_residuals(way: PreparedWay, source: int, rows: Ints) -> Floats:
    """Returns the held-out residuals of a source's own ridge regression, on the outcome's working scale."""
    study, design = way.problem.sources[source].study, way.problem.design
    place = source + 1  # Among all the studies, of which the target is the first.
    # With the eigenvectors U = X·(UᵀX)ᵀ/D, the hat matrix is U·shares·Uᵀ + QQᵀ.
    shares, basis = _shrinkage(study), design.coordinates[place][rows] @ study.rows.T / study.eigenvalues
    leverages = basis**2 @ shares + np.square(design.baselines[place].basis[rows]).sum(axis=1)
    residuals = (design.outcomes[place][rows] - basis @ (shares * study.outcome)) / np.maximum(1 - leverages, 1e-9)
    residuals *= np.sqrt(way.outcome.slope_ratio(way.standardised.selections[place].outcome))
    if way.curve:
        residuals += way.curve.optimism[place][rows]
    return way.spread * residuals


def _held_out(way: PreparedWay, source: int, slots: Ints) -> Floats:
    """Returns a source's own held-out predictions, in the outcome's units."""
    selection = way.standardised.selections[source + 1]
    residuals = own_residuals(way, source, slots[:, 0])
    return way.outcome.on(selection, slots).calibrate(residuals[:, None], selection.outcome).held_out
