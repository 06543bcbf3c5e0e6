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
from engine.advice.strategies.table import LinearFit
from engine.base.arrays import Floats
from engine.base.distributions import logistic, logit
from engine.base.strategies import Strategy


@dataclass(frozen=True, eq=False)
class Candidate:
    model: Model
    predictions: Floats
    """By [sample, slot], with 0 in an empty slot."""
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
    ridge, lasso = _candidate(fitted.models[Strategy.TARGET_ONLY]), _candidate(fitted.own_lasso)
    return {
        strategy: _candidate(model, (lasso if strategy is Strategy.SPARSE else ridge) if model.sources else None)
        for strategy, model in fitted.models.items()
    }


def _candidate(model: Model, unpooled: Candidate | None = None) -> Candidate:
    """Each sample is predicted with the weights that the ways have without it."""
    outcome = model.lead.outcome
    samples = model.lead.target.labels[outcome.slots[:, 0]]
    weights = normalised(np.array([fit.way.log_weights[samples] for fit in model.fits]), axis=0)
    predictions = (weights[..., None] * [_calibrated(fit).held_out for fit in model.fits]).sum(axis=0) * outcome.present
    return Candidate(model, predictions, outcome.score(predictions), unpooled)


def _calibrated(fit: LinearFit) -> Calibration:
    known = [each.outcome for k, each in enumerate(fit.way.standardised.selections, -1) if k < 0 or k in fit.sources]
    return fit.way.outcome.calibrate(fit.way.spread * fit.residuals, np.concatenate(known))


def _member(fit: LinearFit, weight: float, line: Term) -> Member:
    """In the data's own units. The baseline is what least squares makes of the rest of the outcome."""
    way, target, study, (_, link, slope, shift) = fit.way, fit.way.target, fit.way.target.study, _calibrated(fit)
    terms = [way.term(fit.coefficients, line)]
    lent = zip(way.models.values(), fit.on_models, strict=False)
    terms += [replace(term, coefficients=factor * term.coefficients) for term, factor in lent if factor]
    rest = way.outcome.working(target.outcome) - sum(term.score(study.features)[target.rows] for term in terms)
    covariates = np.zeros((len(rest), 0)) if study.covariates is None else study.covariates[target.rows]
    held, on_covariates = list(target.baseline.covariates), np.zeros(covariates.shape[1])
    centred = covariates[:, held] - covariates[:, held].mean(axis=0)
    on_covariates[held] = np.linalg.lstsq(centred / centred.std(axis=0), rest)[0] / centred.std(axis=0)
    intercept = float(np.mean(rest - covariates @ on_covariates))
    scaled = tuple(replace(term, coefficients=slope * term.coefficients) for term in terms)
    return Member(weight, link, slope * intercept + shift, scaled, slope * on_covariates)
