"""Weighs the preparations and the outcome's scales, by a ridge regression within each study.

Preparations are weighed by the studies' evidence. Scales are weighed by held-out errors in the outcome's own units,
since those are what the user is given. Every weight is also worked out without each sample, so that the errors of
the final average include the choosing.
"""

from collections.abc import Sequence
from dataclasses import dataclass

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


@dataclass(frozen=True, eq=False)
class _Trial:
    """The rows of one study on which every way is tried."""

    selection: Selection
    samples: Ints
    """The labels of its held-out samples."""
    slots: Ints
    scales: list[Outcome]
    """Its outcome on each scale. There are none if it has no say in the choice between them."""
    predictions: Floats
    """Its held-out predictions, by [scale, preparation, sample, slot], which the trying fills in."""

    @classmethod
    def of(cls, selection: Selection, outcomes: Sequence[Outcome], preparations: int) -> "_Trial":
        samples = held_out_labels([selection.labels])
        slots = slots_of(samples, selection.labels)
        scales = [outcome.on(selection, slots) for outcome in outcomes]
        return cls(selection, samples, slots, scales, np.zeros((len(scales), preparations, *slots.shape)))


def weigh(
    selections: Sequence[Selection],
    preparations: Sequence[Preparation],
    outcomes: Sequence[Outcome],
    usable: Flags,
    progress: Progress,
) -> list[WeighedWay]:
    """Returns the ways that are worth fitting, the weightiest first."""
    has_choice = len(preparations) * len(outcomes) > 1
    target, *sources = _thinned(selections if has_choice else selections[:1], len(usable))
    trials = [_Trial.of(target, outcomes, len(preparations))]
    for source in sources:
        # A source has a say in the scale if it has measured the same quantity as the target.
        has_say = len(outcomes) > 1 and is_positive(source.outcome)
        trials.append(_Trial.of(source, outcomes if has_say else (), len(preparations)))
    labels = max(selection.labels.max() for selection in selections) + 2
    evidence, reaches = _try_ways(trials, preparations, usable, labels, progress)
    log_weights = _weigh_preparations(evidence, reaches, preparations, usable)
    _weigh_scales(log_weights, trials)
    ways = []
    for scale, place in np.ndindex(len(outcomes), len(preparations)):
        error = trials[0].scales[scale].score(trials[0].predictions[scale, place]).rmse()
        ways.append(WeighedWay(preparations[place], outcomes[scale], log_weights[scale, place], error))
    ways.sort(key=lambda way: -way.log_weights[-1])
    rows = sum(len(selection.rows) for selection in selections)
    if rows * min(rows, len(usable)) * len(usable) > _ROOM_FOR_SEVERAL:
        return ways[:1]
    return _best_few(ways)


def _try_ways(
    trials: list[_Trial], preparations: Sequence[Preparation], usable: Flags, labels: int, progress: Progress
) -> tuple[Floats, Floats]:
    """Fits every study in every way, and fills in the trials' predictions.

    It returns the log evidence by [scale, preparation, label left out], and how far out each preparation's new samples
    would lie.
    """
    selections, outcomes = [trial.selection for trial in trials], trials[0].scales
    evidence = np.zeros((len(outcomes), len(preparations), labels))
    reaches = np.ones(len(preparations))

    def try_preparation(place: int) -> None:
        progress.report(place / len(preparations), "Trying ways to prepare the features")
        standardised = standardise(selections, preparations[place], usable, progress)
        reaches[place] = _held_out_reach(standardised.features)
        for scale, outcome in enumerate(outcomes):
            working, spread = standardised.outcomes(outcome.working)
            for trial, rows, values in zip(trials, standardised.features, working, strict=True):
                logs, residuals = trial_fit(rows, values, trial.selection, trial.slots, held_out=bool(trial.scales))
                evidence[scale, place] += by_label(logs, trial.samples, labels)
                if trial.scales:
                    calibration = trial.scales[scale].calibrate(spread * residuals, trial.selection.outcome)
                    trial.predictions[scale, place] = calibration.held_out

    size = min(max(len(selection.rows) for selection in selections), len(usable))
    in_parallel(try_preparation, range(len(preparations)), size)
    return evidence, reaches


def _weigh_preparations(
    evidence: Floats, reaches: Floats, preparations: Sequence[Preparation], usable: Flags
) -> Floats:
    """Returns log weights that are laid out as the `evidence` is, and add up to 1 within each scale."""
    # A range of wavelengths has the prior of its share of the features, raised since sources lend more there.
    lost = np.array([len(preparation.unshared) for preparation in preparations])[:, None] / usable.sum()
    logs = priors.TEMPERING * evidence + np.where(lost > 0, priors.SHARED_PREFERENCE, 0.0) + np.log1p(-lost)
    logs -= 2 * np.log(np.maximum(reaches / reaches.min() / priors.WILD_REACH, 1))[:, None]
    return logs - log_sum(logs, axis=1)[:, None]


def _weigh_scales(log_weights: Floats, trials: list[_Trial]) -> None:
    """Adds to each scale's log weights the likelihood of its held-out errors, averaged over the preparations."""
    shares = np.exp(log_weights)
    for trial in trials:
        for scale, outcome in enumerate(trial.scales):
            predictions = (shares[scale][:, trial.samples, None] * trial.predictions[scale]).sum(axis=0)
            losses = outcome.score(predictions).losses
            # log likelihood = −(n/2)·log Σ loss
            likelihoods = -len(losses) / 2 * np.log(totals_without_each(losses))
            log_weights[scale] += priors.TEMPERING * by_label(likelihoods, trial.samples, log_weights.shape[2])


def _best_few(ways: list[WeighedWay]) -> list[WeighedWay]:
    """Returns the best few on each range of features, so that the ways of one range do not crowd out another."""
    least = ways[0].log_weights[-1] + np.log(priors.LEAST_WEIGHT)
    kept: list[WeighedWay] = []
    for way in ways:
        on_its_range = sum(other.preparation.unshared == way.preparation.unshared for other in kept)
        if on_its_range < priors.MOST_WAYS and way.log_weights[-1] > least:
            kept.append(way)
    return kept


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
    """Returns some rows of the target, and of the largest few sources that have most of the features."""
    target, *sources = selections
    whole = [
        source
        for source in sources
        if source.study.mostly_whole and len(np.unique(source.labels)) >= priors.LEAST_GROUPS
    ]
    largest = sorted(whole, key=lambda source: -len(source.rows))[:_MOST_SOURCES]
    rows = max(_MOST_CELLS // features, 200)
    source_rows = min(_SOURCE_ROWS, max(rows // 2 // max(len(largest), 1), 30))
    return [target.thinned(min(_TARGET_ROWS, rows // 2)), *(source.thinned(source_rows) for source in largest)]


def trial_fit(rows: Floats, outcome: Floats, trial: Selection, slots: Ints, *, held_out: bool) -> tuple[Floats, Floats]:
    """Returns one study's log evidence without each of its samples and then with all, and its held-out residuals."""
    length, grouped = np.sqrt(np.einsum("ij,ij", rows, rows) / len(rows)) or 1, is_grouped(trial.labels)
    needed = slots if held_out or grouped else slots[:1, :0]
    study, _ = diagonalise(rows / length, outcome, needed, trial.baseline, errors_only=True)
    if not (held_out or grouped):
        return np.full(len(slots) + 1, rough_log_evidence(study)), np.zeros(0)
    fit = (fit_ridge_by_errors if grouped else fit_ridge)(study, slots.shape[1])
    return np.r_[fit.log_evidence_without, fit.log_evidence], fit.residuals


def totals_without_each(losses: Floats) -> Floats:
    """Returns the total without each loss in turn, and last the total of all."""
    return np.r_[np.maximum(losses.sum() - losses, 1e-12 * losses.sum()), losses.sum()]


def by_label(values: Floats, samples: Ints, count: int) -> Floats:
    """Returns the `samples`' values by label. The last value is for no sample, and serves every other label too."""
    spread = np.full(count, values[-1])
    spread[samples] = values[:-1]
    return spread
