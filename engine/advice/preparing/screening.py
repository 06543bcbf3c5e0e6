"""Weighs the preparations and the outcome's scales, by a ridge regression within each study.

Preparations are weighed by the studies' evidence. Scales are weighed by held-out errors in the outcome's own units,
since those are what the user is given. Every weight is also worked out without each sample, so that the errors of
the final average include the choosing.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from engine.advice import priors
from engine.advice.bayes.eigenbasis import Eigenbasis, diagonalise
from engine.advice.bayes.groups import is_grouped
from engine.advice.bayes.penalty_posterior import log_sum, normalised, rough_log_evidence
from engine.advice.bayes.principal_axes import dampings
from engine.advice.bayes.problem import held_out_slots
from engine.advice.bayes.ridge import fit_ridge, fit_ridge_by_errors
from engine.advice.preparing.links import calibrate
from engine.advice.preparing.standardise import Selection, Standardised, standardise
from engine.advice.results.predictor import Link, Scale
from engine.advice.results.preparation import Preparation
from engine.base.arrays import Flags, Floats, Ints
from engine.base.parallel import in_parallel
from engine.base.progress import Progress

_TARGET_ROWS, _SOURCE_ROWS, _MOST_SOURCES, _MOST_CELLS = 300, 150, 5, 6_000_000
_ROOM_FOR_SEVERAL = 1e9
"""In multiplications for a Gram matrix. Larger data are fitted one way: they leave little doubt, and take long."""


@dataclass(frozen=True, eq=False)
class WeighedWay:
    preparation: Preparation
    link: Link
    weight: float
    log_weights_without: Floats
    """Indexed by the label of the sample that is left out."""


@dataclass(frozen=True, eq=False)
class Screening:
    ways: tuple[WeighedWay, ...]
    """Those worth fitting, the weightiest first."""
    own_residuals: Floats
    present: Flags
    """With `own_residuals`: of the target's own ridge regression, averaged over the ways."""


def screen(
    selections: Sequence[Selection],
    preparations: Sequence[Preparation],
    links: Sequence[Link],
    usable: Flags,
    progress: Progress,
) -> Screening:
    trials = _thinned(selections, len(usable), with_sources=len(preparations) * len(links) > 1)
    slots = [held_out_slots([each.labels])[0] for each in trials]
    # The last column is for leaving nothing out.
    evidence = np.zeros((len(links), len(preparations), max(each.labels.max() for each in selections) + 2))
    predictions = [np.zeros((*evidence.shape[:2], *each.shape)) for each in slots]

    def try_preparation(j: int) -> None:
        progress.report(j / len(preparations), "Trying ways to prepare the features")
        standardised = standardise(trials, preparations[j], usable, progress)
        for i, link in enumerate(links):
            for k, (trial, own) in enumerate(zip(trials, slots, strict=True)):
                logs, predictions[k][i, j] = _trial(standardised, k, link, own, held_out=not k or len(links) > 1)
                evidence[i, j] += _power(k) * _by_label(logs, trial.labels[own[:, 0]], evidence.shape[2])

    in_parallel(try_preparation, range(len(preparations)), min(max(len(each.rows) for each in trials), len(usable)))
    _weigh_ranges(evidence, preparations, int(usable.sum()))
    weights = evidence - log_sum(evidence, axis=1)[:, None]
    if len(links) > 1:
        weights += np.array([priors.PLAIN_PREFERENCE * (link.scale is Scale.PLAIN) for link in links])[:, None, None]
        shares = np.exp(weights - log_sum(weights, axis=1)[:, None])
        for k, (trial, own) in enumerate(zip(trials, slots, strict=True)):
            samples = trial.labels[own[:, 0]]
            averaged = (shares[:, :, samples, None] * predictions[k]).sum(axis=1)
            # log likelihood = −(n/2)·log Σ loss
            losses = (((averaged - trial.outcome[own]) * (own >= 0)) ** 2).sum(axis=2) + 1e-300
            totals = losses.sum(axis=1, keepdims=True)
            logs = -len(samples) / 2 * np.log(np.hstack([np.maximum(totals - losses, 1e-12 * totals), totals]))
            weights += _power(k) * np.array([_by_label(each, samples, weights.shape[2]) for each in logs])[:, None]
    weights = weights.reshape(-1, weights.shape[2])
    samples, present = trials[0].labels[slots[0][:, 0]], slots[0] >= 0
    own_predictions = (normalised(weights[:, samples], axis=0)[..., None] * np.concatenate(predictions[0])).sum(axis=0)
    rows = sum(len(each.rows) for each in selections)
    pairs = [(preparation, link) for link in links for preparation in preparations]
    several = rows * min(rows, len(usable)) * len(usable) < _ROOM_FOR_SEVERAL
    chosen = _shortlist(weights, samples, [each.unshared for each, _ in pairs], several=several)
    ways = (
        WeighedWay(*pairs[w], float(share), weights[w])
        for w, share in zip(chosen, normalised(weights[chosen, -1]), strict=True)
    )
    return Screening(tuple(ways), (trials[0].outcome[slots[0]] - own_predictions) * present, present)


def _weigh_ranges(evidence: Floats, preparations: Sequence[Preparation], features: int) -> None:
    """In place. The preparations of one range keep their proportions."""
    for unshared in {each.unshared for each in preparations}:
        own = [j for j, each in enumerate(preparations) if each.unshared == unshared]
        prior = priors.SHARED_PREFERENCE * bool(unshared) + np.log1p(-len(unshared) / features)
        evidence[:, own] += prior + (priors.RANGE_EVIDENCE - 1) * log_sum(evidence[:, own], axis=1)[:, None]


def _power(study: int) -> float:
    return priors.SOURCE_EVIDENCE if study else priors.TARGET_EVIDENCE


def _thinned(selections: Sequence[Selection], features: int, *, with_sources: bool) -> list[Selection]:
    whole = [
        each for each in selections[1:] if with_sources and (each.study.lacks is None or each.study.lacks.mean() < 0.5)
    ]
    sources = [each for each in sorted(whole, key=lambda each: -len(each.rows)) if len(np.unique(each.labels)) >= 3]
    sources, rows = sources[:_MOST_SOURCES], max(_MOST_CELLS // features, 200)
    each_source = min(_SOURCE_ROWS, max(rows // 2 // max(len(sources), 1), 30))
    return [selections[0].thinned(min(_TARGET_ROWS, rows // 2)), *(each.thinned(each_source) for each in sources)]


def _trial(standardised: Standardised, k: int, link: Link, slots: Ints, *, held_out: bool) -> tuple[Floats, Floats]:
    """One study's log evidence without each of its samples and then with all, and its held-out predictions."""
    selection, (outcomes, spread) = standardised.selections[k], standardised.outcomes(link)
    rows, present, grouped = standardised.features[k], slots >= 0, is_grouped(selection.labels)
    length = np.sqrt(np.einsum("ij,ij", rows, rows) / len(rows)) or 1
    study = diagonalise(
        rows / length, outcomes[k], slots if held_out or grouped else slots[:1, :0], selection.baseline
    )[0]
    study, log_evidence = _best_damped(study)
    if not (held_out or grouped):
        return np.full(len(slots) + 1, log_evidence), np.zeros(slots.shape)
    fit = (fit_ridge_by_errors if grouped else fit_ridge)(study, slots.shape[1])
    predictions = calibrate(
        link, selection.outcome[slots] * present, spread * fit.residuals, present, selection.outcome
    )[0]
    return np.r_[fit.log_evidence_without, fit.log_evidence], predictions


def _best_damped(study: Eigenbasis) -> tuple[Eigenbasis, float]:
    options, log_priors = dampings(study.eigenvalues) if len(study.eigenvalues) else ([study.eigenvalues], np.zeros(1))
    damped = [replace(study, eigenvalues=study.eigenvalues * each**2) for each in options]
    evidence = np.array(list(map(rough_log_evidence, damped)))
    best = int(np.argmax(evidence + log_priors))
    return damped[best], float(evidence[best])


def _by_label(values: Floats, samples: Ints, count: int) -> Floats:
    """`values` ends with that for no sample, which also stands for the samples that play no part."""
    spread = np.full(count, values[-1])
    spread[samples] = values[:-1]
    return spread


def _shortlist(weights: Floats, samples: Ints, ranges: Sequence[object], *, several: bool) -> list[int]:
    """The best few on each range of features, so that the ways of one range do not crowd out another."""
    ranked = np.argsort(-weights[:, -1], kind="stable").tolist()
    if not several:
        return ranked[:1]
    chosen, least = set(), weights[ranked[0], -1] + np.log(priors.LEAST_WEIGHT)
    for unshared in set(ranges):
        best = [w for w in ranked if ranges[w] == unshared][: priors.MOST_WAYS]
        chosen |= {w for w in best if weights[w, -1] > least}
    # A way that leads once some sample is left out must be there to predict that sample.
    chosen |= set(weights[:, samples].argmax(axis=0).tolist())
    return [w for w in ranked if w in chosen]
