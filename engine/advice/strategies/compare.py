"""Fits every strategy in each way of preparing the data, averages the ways, and scores all on the same samples."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from engine.advice.bayes.penalty_posterior import normalised
from engine.advice.bayes.principal_axes import Design, damp_dominant_axes
from engine.advice.bayes.problem import Models, build_problem
from engine.advice.preparing.links import calibrate
from engine.advice.preparing.screening import WeighedWay
from engine.advice.preparing.standardise import Standardised
from engine.advice.results.predictor import Member, Scale, Term
from engine.advice.strategies.scoring import Score
from engine.advice.strategies.table import STRATEGIES, Fits, LinearFit
from engine.base.arrays import Floats
from engine.base.parallel import in_parallel
from engine.base.progress import Progress
from engine.base.strategies import Strategy

_COSTLY = (Strategy.POOLED_WITH_SHIFT, Strategy.SPARSE, Strategy.SOURCE_MODEL)


class PreparedWay:
    """The studies prepared one way."""

    def __init__(
        self,
        way: WeighedWay,
        standardised: Standardised,
        design: Design,
        models: Sequence[tuple[Term, float]],
        progress: Progress,
    ) -> None:
        """`models` are the sources known by their models, each with the share of its signal that it has learnt."""
        self.way, self.standardised, self._terms = way, standardised, [term for term, _ in models]
        self.target, self.spread = standardised.selections[0], standardised.outcomes(way.link)[1]
        scores = np.array([term.score(self.target.study.features)[self.target.rows] for term in self._terms])
        lent = Models(scores.reshape(len(models), len(self.target.rows)).T, np.array([learnt for _, learnt in models]))
        labels = [each.labels for each in standardised.selections]
        self.problem = build_problem(damp_dominant_axes(design), labels, progress, lent)

    def calibrated(self, fit: LinearFit) -> tuple[Floats, float, float]:
        outcome, problem = self.target.outcome, self.problem
        return calibrate(self.way.link, problem.spread(outcome), self.spread * fit.residuals, problem.present, outcome)

    def member(self, fit: LinearFit, weight: float) -> Member:
        """In the data's own units. The baseline is what least squares makes of the rest of the outcome."""
        target, study, (_, slope, shift) = self.target, self.target.study, self.calibrated(fit)
        terms = [Term(self.way.preparation, self.spread * fit.coefficients * self.standardised.multipliers)]
        lent = zip(self._terms, self.spread * fit.on_models, strict=False)
        terms += [replace(term, coefficients=factor * term.coefficients) for term, factor in lent if factor]
        rest = self.way.link.working(target.outcome) - sum(term.score(study.features)[target.rows] for term in terms)
        covariates = np.zeros((len(rest), 0)) if study.covariates is None else study.covariates[target.rows]
        held, on_covariates = list(target.baseline.covariates), np.zeros(covariates.shape[1])
        centred = covariates[:, held] - covariates[:, held].mean(axis=0)
        on_covariates[held] = np.linalg.lstsq(centred / centred.std(axis=0), rest)[0] / centred.std(axis=0)
        intercept = float(np.mean(rest - covariates @ on_covariates))
        scaled = tuple(replace(term, coefficients=slope * term.coefficients) for term in terms)
        return Member(weight, self.way.link, slope * intercept + shift, scaled, slope * on_covariates)


@dataclass(frozen=True, eq=False)
class Candidate:
    predictions: Floats
    """Held out, by [sample, slot], in the outcome's own units."""
    score: Score
    sources: tuple[int, ...] = ()
    fits: tuple[LinearFit, ...] = ()
    """One for each way, or for the weightiest alone."""
    unpooled: "Candidate | None" = None


class Comparison:
    def __init__(self, ways: Sequence[PreparedWay], progress: Progress) -> None:
        self.ways, self.lead = ways, ways[0]
        table = {strategy: entry for strategy, entry in STRATEGIES.items() if entry.applies(self.lead.problem)}
        first = Fits(self.lead.problem, self.lead.spread, progress.part(0, 0.3), None)
        self.borrowing, self.kept = first.borrowing, first.borrowing.kept  # Settled before several threads ask.
        each_way = [first, *(Fits(way.problem, way.spread, progress.part(0.3, 0.3), first) for way in ways[1:])]
        # The costliest come first, so that no core is left with one of them at the end.
        jobs = [
            (s, way)
            for s in sorted(table, key=_COSTLY.__contains__, reverse=True)
            for way in (each_way if table[s].averaged else [first])
        ]

        def fit(place: int) -> LinearFit:
            progress.report(0.3 + 0.7 * place / len(jobs), "Comparing the strategies")
            return table[jobs[place][0]].fit(jobs[place][1])

        fits = in_parallel(fit, range(len(jobs)), len(self.lead.problem.design.eigenvalues))
        self.candidates = {
            s: self._averaged([f for job, f in zip(jobs, fits, strict=True) if job[0] is s]) for s in table
        }

    def members(self, candidate: Candidate) -> tuple[Member, ...]:
        pairs = list(zip(self.ways, candidate.fits, strict=False))
        total = sum(way.way.weight for way, _ in pairs)
        return tuple(way.member(fit, way.way.weight / total) for way, fit in pairs)

    def _averaged(self, fits: Sequence[LinearFit]) -> Candidate:
        """Each sample is predicted with the weights that the ways have without it."""
        problem, ways = self.lead.problem, self.ways[: len(fits)]
        samples = problem.labels[0][problem.slots[0][:, 0]]
        weights = normalised(np.array([each.way.log_weights_without[samples] for each in ways]), axis=0)
        each_way = np.array([way.calibrated(fit)[0] for way, fit in zip(ways, fits, strict=True)])
        predictions = (weights[..., None] * each_way).sum(axis=0) * problem.present
        score = Score.of(problem.spread(self.lead.target.outcome) - predictions, problem.present)
        score = score.with_unseen_miss() if self.lead.way.link.scale is Scale.LOGIT else score
        sources = tuple(sorted({k for fit in fits for k in fit.sources}))
        unpooled = self._averaged([fits[0].unpooled]) if fits[0].unpooled else None
        return Candidate(predictions, score, sources, tuple(fits), unpooled)
