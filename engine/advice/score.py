"""Step 4: each strategy's predictions of the same held-out samples, and their losses in the outcome's own units."""

from dataclasses import dataclass, replace

import numpy as np

from engine.advice.bayes.penalty_posterior import normalised
from engine.advice.clean import Cleaned
from engine.advice.fit import Fitted, Model
from engine.advice.losses import Score
from engine.advice.outcome import Calibration
from engine.advice.results.analysis import Standards
from engine.advice.results.estimate import Estimate
from engine.advice.results.options import LEVEL
from engine.advice.results.predictor import Member, Term
from engine.advice.selection import Selection
from engine.advice.strategies.table import LinearFit
from engine.base.arrays import Floats
from engine.base.distributions import logistic, logit
from engine.base.strategies import Strategy


@dataclass(frozen=True, eq=False)
class Candidate:
    model: Model
    predictions: Floats
    """The held-out predictions, by [sample, slot], with 0 in an empty slot."""
    score: Score
    unpooled: "Candidate | None" = None
    """Where it borrows, the same method on the target alone."""
    ranking_luck: float = 0.0
    """As `Score.luck`, for the logit of the AUC or C."""

    def with_predictions(self, predictions: Floats) -> "Candidate":
        """Returns it with other predictions of the same samples, which have had the same luck."""
        score = replace(self.model.lead.outcome.score(predictions), luck=self.score.luck)
        return replace(self, predictions=predictions, score=score)

    def training(self, cleaned: Cleaned) -> Cleaned:
        """Returns the rows that its members have learnt from, which are the `cleaned` ones unless it has others."""
        return cleaned

    def standards(self, level: int) -> Standards | None:
        return None

    def ranking(self, level: int = LEVEL) -> Estimate | None:
        """Returns the AUC or C, if the outcome is judged by that."""
        if not (found := self.model.lead.outcome.ranking(self.predictions, level)):
            return None
        if not self.ranking_luck:
            return found[1]
        low, high = ranking_logits(found[1]) + self.ranking_luck
        return Estimate(*logistic([(low + high) / 2, low, high]).tolist())

    def linear(self) -> "Candidate":
        """Returns it without its curved fit."""
        line = _candidate(replace(self.model, fits=tuple(fit for fit in self.model.fits if not fit.way.curve)))
        return replace(self.with_predictions(line.predictions), model=line.model)

    def members(self) -> tuple[Member, ...]:
        weights = self.model.weights
        line = self.model.lead.term(self.model.fits[0].coefficients)
        return tuple(_member(fit, weight, line) for fit, weight in zip(self.model.fits, weights.tolist(), strict=True))


def ranking_logits(ranking: Estimate) -> Floats:
    """Returns the ends of its interval on the logit scale, where they lie evenly around it. Neither is infinite."""
    return logit(np.clip([ranking.low, ranking.high], 1e-3, 1 - 1e-3))


def score(fitted: Fitted) -> dict[Strategy, Candidate]:
    """Returns each strategy's held-out predictions. One that borrows comes with its method on the target alone."""
    ridge, lasso = _candidate(fitted.models[Strategy.TARGET_ONLY]), _candidate(fitted.own_lasso)
    candidates = {}
    for strategy, model in fitted.models.items():
        unpooled = None
        if model.sources:
            unpooled = lasso if strategy is Strategy.SPARSE else ridge
        candidates[strategy] = _candidate(model, unpooled)
    return candidates


def _candidate(model: Model, unpooled: Candidate | None = None) -> Candidate:
    """Returns the average of a model's fits, in which each sample has the weights that the ways have without it."""
    outcome = model.lead.outcome
    samples = model.lead.target.labels[outcome.slots[:, 0]]
    weights = normalised(np.array([fit.way.log_weights[samples] for fit in model.fits]), axis=0)
    held_out = [_calibrated(fit).held_out for fit in model.fits]
    predictions = np.where(outcome.present, (weights[..., None] * held_out).sum(axis=0), 0.0)
    return Candidate(model, predictions, outcome.score(predictions), unpooled)


def _calibrated(fit: LinearFit) -> Calibration:
    target, *sources = fit.way.standardised.selections
    known = [target.outcome, *(source.outcome for place, source in enumerate(sources) if place in fit.sources)]
    return fit.way.outcome.calibrate(fit.way.spread * fit.residuals, np.concatenate(known))


def _member(fit: LinearFit, weight: float, line: Term) -> Member:
    """Returns a fit in the data's own units, with the sources' models that it uses and the target's baseline."""
    way, target = fit.way, fit.way.target
    terms = [way.term(fit.coefficients, line)]
    for term, factor in zip(way.models.values(), fit.on_models, strict=False):
        if factor:
            terms.append(replace(term, coefficients=factor * term.coefficients))
    explained = sum(term.score(target.study.features)[target.rows] for term in terms)
    intercept, on_covariates = _baseline(target, way.outcome.working(target.outcome) - explained)
    _, link, slope, shift = _calibrated(fit)
    return Member(
        weight=weight,
        link=link,
        intercept=slope * intercept + shift,
        terms=tuple(replace(term, coefficients=slope * term.coefficients) for term in terms),
        on_covariates=slope * on_covariates,
    )


def _baseline(target: Selection, rest: Floats) -> tuple[float, Floats]:
    """Returns the intercept and the covariates' slopes, by least squares on the `rest` of the outcome."""
    study = target.study
    covariates = np.zeros((len(rest), 0)) if study.covariates is None else study.covariates[target.rows]
    used = list(target.baseline.covariates)
    centred = covariates[:, used] - covariates[:, used].mean(axis=0)
    slopes = np.zeros(covariates.shape[1])
    slopes[used] = np.linalg.lstsq(centred / centred.std(axis=0), rest)[0] / centred.std(axis=0)
    return float(np.mean(rest - covariates @ slopes)), slopes
