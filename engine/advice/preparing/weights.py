"""Weighs the preparations and the outcome's scales, by a ridge regression within each study.

Preparations are weighed by the studies' evidence. Scales are weighed by held-out errors in the outcome's own units,
since those are what the user is given. Every weight is also worked out without each sample, so that the errors of
the final average include the choosing.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np

from engine.advice import priors
from engine.advice.bayes.eigenbasis import diagonalise
from engine.advice.bayes.groups import is_grouped
from engine.advice.bayes.penalty_posterior import log_sum, rough_log_evidence
from engine.advice.bayes.problem import held_out_labels, slots_of
from engine.advice.bayes.ridge import fit_ridge, fit_ridge_by_errors
from engine.advice.outcome import Outcome, is_positive
from engine.advice.preparing.standardise import standardise
from engine.advice.results.estimate import Estimate
from engine.advice.results.preparation import Preparation
from engine.advice.selection import Selection
from engine.base.arrays import Flags, Floats, Ints
from engine.base.parallel import in_parallel
from engine.base.progress import Progress

_TARGET_ROWS, _SOURCE_ROWS, _MOST_SOURCES, _MOST_CELLS = 300, 150, 5, 6_000_000
_ROOM_FOR_SEVERAL = 1e9
"""In multiplications for a Gram matrix. Larger data are fitted one way: they leave little doubt, and take long."""


@dataclass(frozen=True, eq=False)
class WeighedWay:
    preparation: Preparation
    outcome: Outcome
    log_weights: Floats
    """Indexed by the label of the sample that is left out. The last is for leaving nothing out."""
    trial_error: Estimate
    """The RMSE of the target's own ridge regression."""


def weigh(
    selections: Sequence[Selection],
    preparations: Sequence[Preparation],
    outcomes: Sequence[Outcome],
    usable: Flags,
    progress: Progress,
) -> list[WeighedWay]:
    """The ways that are worth fitting, the weightiest first."""
    trials = _thinned(selections if len(preparations) * len(outcomes) > 1 else selections[:1], len(usable))
    samples = [held_out_labels([trial.labels]) for trial in trials]
    slots = [slots_of(labels, trial.labels) for labels, trial in zip(samples, trials, strict=True)]
    shape = len(outcomes), len(preparations), max(each.labels.max() for each in selections) + 2
    # A study votes on the scale if it has measured the same quantity as the target.
    voters = [k for k, trial in enumerate(trials) if not k or (outcomes[1:] and is_positive(trial.outcome))]
    scales = {k: [outcome.on(trials[k], slots[k]) for outcome in outcomes] for k in voters}
    evidence, predictions = np.zeros(shape), {k: np.zeros((*shape[:2], *slots[k].shape)) for k in voters}
    reaches = np.ones((len(preparations), 1))

    def try_preparation(j: int) -> None:
        progress.report(j / len(preparations), "Trying ways to prepare the features")
        standardised = standardise(trials, preparations[j], usable, progress)
        reaches[j] = _held_out_reach(standardised.features)
        for i, outcome in enumerate(outcomes):
            working, spread = standardised.outcomes(outcome.working)
            for k, trial in enumerate(trials):
                logs, residuals = trial_fit(standardised.features[k], working[k], trial, slots[k], held_out=k in voters)
                evidence[i, j] += by_label(logs, samples[k], shape[2])
                if k in voters:
                    predictions[k][i, j] = scales[k][i].calibrate(spread * residuals, trial.outcome).held_out

    in_parallel(try_preparation, range(len(preparations)), min(max(len(each.rows) for each in trials), len(usable)))
    # A range of wavelengths has the prior of its share of the features, raised since sources lend more there.
    lost = np.array([len(each.unshared) for each in preparations])[:, None] / usable.sum()
    logs = priors.TEMPERING * evidence + priors.SHARED_PREFERENCE * (lost > 0) + np.log1p(-lost)
    logs -= 2 * np.log(np.maximum(reaches / reaches.min() / priors.WILD_REACH, 1))
    logs -= log_sum(logs, axis=1)[:, None]
    shares = np.exp(logs)
    for i, k in product(range(len(outcomes)), voters):
        # log likelihood = −(n/2)·log Σ loss
        losses = scales[k][i].score((shares[i][:, samples[k], None] * predictions[k][i]).sum(axis=0)).losses
        rest = totals_without_each(losses)
        logs[i] += priors.TEMPERING * by_label(-len(losses) / 2 * np.log(rest), samples[k], shape[2])
    ways = [
        WeighedWay(preparations[j], outcomes[i], logs[i, j], scales[0][i].score(predictions[0][i, j]).rmse())
        for i, j in np.ndindex(shape[:2])
    ]
    ways.sort(key=lambda way: -way.log_weights[-1])
    rows = sum(len(each.rows) for each in selections)
    if rows * min(rows, len(usable)) * len(usable) > _ROOM_FOR_SEVERAL:
        return ways[:1]
    # The best few on each range of features, so that the ways of one range do not crowd out another.
    ranges, least = [way.preparation.unshared for way in ways], ways[0].log_weights[-1] + np.log(priors.LEAST_WEIGHT)
    return [
        way
        for k, way in enumerate(ways)
        if ranges[:k].count(ranges[k]) < priors.MOST_WAYS and way.log_weights[-1] > least
    ]


def _held_out_reach(studies: Sequence[Floats]) -> float:
    """Returns the mean squared standardised value of a new sample, which is 1 for the rows that gave the scales.

    A rare taxon's share is tiny until some sample has much of it, and a fit to raw shares then runs wild. No held-out
    error shows that, since the scales are settled on all rows.
    """
    totals = np.sum([np.einsum("ij,ij->j", rows, rows) for rows in studies], axis=0)
    largest = np.max([np.maximum(rows.max(axis=0), -rows.min(axis=0)) for rows in studies], axis=0)
    # Scaled without it, a row that holds a share s of a feature's squares adds s²/(1 − s) to the mean.
    shares = largest**2 / (totals + 1e-300)
    return 1 + float(totals @ (shares**2 / np.maximum(1 - shares, 1e-9)) / (totals.sum() + 1e-300))


def _thinned(selections: Sequence[Selection], features: int) -> list[Selection]:
    whole = [
        each
        for each in selections[1:]
        if each.study.mostly_whole and len(np.unique(each.labels)) >= priors.LEAST_GROUPS
    ]
    sources, rows = sorted(whole, key=lambda each: -len(each.rows))[:_MOST_SOURCES], max(_MOST_CELLS // features, 200)
    source_rows = min(_SOURCE_ROWS, max(rows // 2 // max(len(sources), 1), 30))
    return [selections[0].thinned(min(_TARGET_ROWS, rows // 2)), *(each.thinned(source_rows) for each in sources)]


def trial_fit(rows: Floats, outcome: Floats, trial: Selection, slots: Ints, *, held_out: bool) -> tuple[Floats, Floats]:
    """One study's log evidence without each of its samples and then with all, and its held-out residuals."""
    length, grouped = np.sqrt(np.einsum("ij,ij", rows, rows) / len(rows)) or 1, is_grouped(trial.labels)
    study = diagonalise(rows / length, outcome, slots if held_out or grouped else slots[:1, :0], trial.baseline)[0]
    if not (held_out or grouped):
        return np.full(len(slots) + 1, rough_log_evidence(study)), np.zeros(0)
    fit = (fit_ridge_by_errors if grouped else fit_ridge)(study, slots.shape[1])
    return np.r_[fit.log_evidence_without, fit.log_evidence], fit.residuals


def totals_without_each(losses: Floats) -> Floats:
    """The last is the total of all."""
    return np.r_[np.maximum(losses.sum() - losses, 1e-12 * losses.sum()), losses.sum()]


def by_label(values: Floats, samples: Ints, count: int) -> Floats:
    """`values` ends with that for no sample, which also stands for the samples that play no part."""
    spread = np.full(count, values[-1])
    spread[samples] = values[:-1]
    return spread
