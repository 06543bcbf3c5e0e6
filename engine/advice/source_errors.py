"""How well each source predicts its own held-out samples, which says what to expect of a target like it."""

from dataclasses import dataclass

import numpy as np

from engine.advice import priors
from engine.advice.bayes.groups import is_grouped
from engine.advice.bayes.penalty_posterior import penalty_posterior
from engine.advice.fit import Model
from engine.advice.outcome import Outcome
from engine.advice.prepare import PreparedWay
from engine.base.arrays import Floats, Ints
from engine.data.studies import FittedModel, Studies

_MOST_ROWS = 1000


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


def source_errors(model: Model, studies: Studies) -> list[OwnError]:
    """Returns those of the sources that the model uses, where they have enough independent rows to show one."""
    found = [
        OwnError(source.size, source.error, source.ranking)
        for source in studies.sources
        if isinstance(source, FittedModel) and source.name in model.sources and source.error
    ]
    with_rows = {study.name for study in studies.with_rows}
    for place, source in enumerate(model.lead.standardised.selections[1:]):
        if source.study.name not in with_rows.intersection(model.sources) or is_grouped(source.labels):
            continue
        slots = np.arange(0, len(source.rows), 1 + len(source.rows) // _MOST_ROWS)[:, None]
        if not np.ptp(source.outcome[slots]):
            continue
        predictions = np.tensordot(model.weights, [_held_out(fit.way, place, slots) for fit in model.fits], 1)
        found.append(OwnError.of(model.lead.outcome.on(source, slots), predictions))
    return [error for error in found if error.rows >= priors.LEAST_TO_JUDGE]


def own_residuals(way: PreparedWay, source: int, rows: Ints) -> Floats:
    """Returns those of a source's own ridge regression, each without its row, on the outcome's working scale."""
    study, design, place = way.problem.sources[source].study, way.problem.design, source + 1
    shares = study.eigenvalues / (study.eigenvalues + penalty_posterior(study).at(np.array([0.5]))[0])
    # With the eigenvectors U = X·(UᵀX)ᵀ/D, the hat matrix is U·shares·Uᵀ + QQᵀ.
    basis = design.coordinates[place][rows] @ study.rows.T / study.eigenvalues
    leverages = basis**2 @ shares + np.square(design.baselines[place].basis[rows]).sum(axis=1)
    residuals = (design.outcomes[place][rows] - basis @ (shares * study.outcome)) / np.maximum(1 - leverages, 1e-9)
    residuals *= np.sqrt(way.outcome.slope_ratio(way.standardised.selections[place].outcome))
    return way.spread * (residuals + way.curve.optimism[place][rows] if way.curve else residuals)


def _held_out(way: PreparedWay, source: int, slots: Ints) -> Floats:
    selection, residuals = way.standardised.selections[source + 1], own_residuals(way, source, slots[:, 0])
    return way.outcome.on(selection, slots).calibrate(residuals[:, None], selection.outcome).held_out
