"""How well each source predicts its own held-out samples, which says what to expect of a target like it."""

from dataclasses import dataclass, replace

import numpy as np

from engine.advice import priors
from engine.advice.bayes.groups import is_grouped
from engine.advice.bayes.penalty_posterior import penalty_posterior
from engine.advice.decide import Decision
from engine.advice.fit import Model
from engine.advice.outcome import Outcome
from engine.advice.prepare import PreparedWay
from engine.advice.results.analysis import normal_reach
from engine.advice.results.options import LEVEL
from engine.advice.score import Candidate, ranking_logits
from engine.base.arrays import Floats, Ints
from engine.base.distributions import logit
from engine.base.strategies import Strategy
from engine.data.studies import FittedModel, Studies

_DEVIATIONS = np.linspace(-6, 6, 601)


@dataclass(frozen=True)
class OwnError:
    rows: int
    error: float
    """The mean squared one. Classes and times differ in their share of events, so theirs is over the variance."""
    ranking: float | None
    """The AUC or C."""

    @classmethod
    def of(cls, outcome: Outcome, predictions: Floats) -> "OwnError":
        error, ranking = outcome.score(predictions).mse, outcome.ranking(predictions)
        if ranking is None:
            return cls(len(outcome.slots), error, None)
        return cls(len(outcome.slots), error / float(outcome.values.var(ddof=1)), ranking[1].value)


def steadied(decision: Decision, studies: Studies) -> Decision:
    """Returns the decision with the target's luck taken out of its errors, as far as the sources' own errors show it.

    All strategies were scored on the same samples, so all move alike. An interval keeps its width: on real data, the
    narrower one of the posterior holds the error in only four cases of five.
    """
    advised, mean = decision.candidates[decision.advised], decision.candidates[Strategy.MEAN_ONLY]
    if not (advised.model.learns_as_ridge and (errors := source_errors(advised.model, studies))):
        return decision
    score, weights = advised.score, np.sqrt([error.rows for error in errors])
    theirs = np.average(np.log([error.error for error in errors]), weights=weights)
    ranking, ranking_luck = advised.ranking(), 0.0
    if ranking:
        theirs += np.log(advised.model.lead.outcome.values.var(ddof=1))
        logits = logit(np.clip([error.ranking or 0 for error in errors], 0.01, 0.99))
        low, high = ranking_logits(ranking)
        ranking_luck = _luck(
            (low + high) / 2 - np.average(logits, weights=weights), (high - low) / 2 / normal_reach(LEVEL)
        )
    luck = _luck(2 * np.log(score.rmse().value) - theirs, score.log_error)

    def moved(candidate: Candidate) -> Candidate:
        return replace(candidate, score=replace(candidate.score, luck=luck), ranking_luck=ranking_luck)

    if not ranking:
        # The noise is part of a number's variance, which therefore moves by the same amount.
        added = min(score.mse / mean.score.mse, 1) * np.expm1(luck)
        mean = replace(mean, score=replace(mean.score, luck=float(np.log1p(added))))
    candidates = {strategy: moved(candidate) for strategy, candidate in decision.candidates.items()}
    return replace(decision, candidates=candidates | {Strategy.MEAN_ONLY: mean})


def _luck(excess: float, error: float) -> float:
    """Returns the posterior median of the true value less the measured one, which lies `excess` above the sources'."""
    lucks = error * _DEVIATIONS
    near, far = (np.exp(-(((excess + lucks) / width) ** 2) / 2) / width for width in priors.ERROR_DEVIATIONS)
    # The last term leaves alone a target whose error is of another order than the sources'.
    masses = np.exp(-(_DEVIATIONS**2) / 2) * (priors.LIKE_ERRORS * near + (1 - priors.LIKE_ERRORS) * far + 1e-2)
    return float(np.interp(0.5, (np.cumsum(masses) - masses / 2) / masses.sum(), lucks))


def source_errors(model: Model, studies: Studies) -> list[OwnError]:
    """Returns those of the sources that the model uses, where they have enough independent rows to show one."""
    found = [
        OwnError(source.size, source.error, source.ranking)
        for source in studies.sources
        if isinstance(source, FittedModel) and source.name in model.sources and source.error
    ]
    observed, outcome = {study.name for study in studies.with_rows}, model.lead.outcome
    for place, source in enumerate(model.lead.standardised.selections[1:]):
        # Stand-in rows have a study's squared errors, and none of its classes or times.
        can_rank = source.study.name in observed or not (studies.classes or studies.survival)
        if source.study.name in model.sources and can_rank and not is_grouped(source.labels):
            slots = np.arange(len(source.rows))[:, None]
            predictions = np.tensordot(model.weights, [_held_out(fit.way, place, slots) for fit in model.fits], 1)
            found.append(OwnError.of(outcome.on(source, slots), predictions))
    return [error for error in found if error.rows >= priors.LEAST_TO_JUDGE]


def own_residuals(way: PreparedWay, source: int) -> Floats:
    """Returns the held-out residuals of a source's own ridge regression, on the outcome's working scale.

    Each row is given the mean leverage, as in generalised cross-validation, which an exact summary also allows.
    """
    study, design, place = way.problem.sources[source].study, way.problem.design, source + 1
    variances = study.eigenvalues + penalty_posterior(study).at(np.array([0.5]))[0]
    fitted = design.coordinates[place] @ (study.outcome / variances @ study.rows)
    freedom = design.baselines[place].dof - (study.eigenvalues / variances).sum()
    residuals = (design.outcomes[place] - fitted) * len(fitted) / max(freedom, 1e-9)
    residuals *= np.sqrt(way.outcome.slope_ratio(way.standardised.selections[place].outcome))
    if way.curve:
        residuals += way.curve.optimism[place]
    return way.spread * residuals


def _held_out(way: PreparedWay, source: int, slots: Ints) -> Floats:
    selection, residuals = way.standardised.selections[source + 1], own_residuals(way, source)
    return way.outcome.on(selection, slots).calibrate(residuals[:, None], selection.outcome).held_out
