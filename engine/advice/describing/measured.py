"""Predicts a sample that a source has measured, such as a line in last year's trial, with that measurement.

What a source's own model misses in a sample is partly that sample's own, and so recurs in the target. The target's
held-out misses are therefore regressed on the sources', in the samples that they share.
"""

from dataclasses import dataclass

import numpy as np

from engine.advice import priors
from engine.advice.prepare import Prepared
from engine.advice.results.predictor import Measured, Predictor
from engine.advice.score import Candidate
from engine.advice.selection import Selection
from engine.advice.source_errors import own_residuals
from engine.base.arrays import Floats


@dataclass(frozen=True, eq=False)
class _Trial:
    """A source that has measured some of the target's samples anew."""

    selection: Selection
    places: dict[str, int]
    """Of each id among the selection's rows."""
    values: Floats
    """[row, 2]: its own model's held-out prediction, and the miss in standard deviations."""

    def rows(self, ids: list[str]) -> Floats:
        """Returns its features and covariates for these samples, all of which it has."""
        study, rows = self.selection.study, self.selection.rows[[self.places[name] for name in ids]]
        return np.hstack([part[rows] for part in (study.features, study.covariates) if part is not None])


def measured_samples(prepared: Prepared, used: Candidate, predictor: Predictor) -> Measured | None:
    """Returns None unless the measurements lower the held-out error of the samples that have one."""
    outcome, link = used.model.lead.outcome, predictor.members[0].link
    target = outcome.selection
    if not (prepared.joint and target.study.ids) or prepared.cleaned.measure.ranking:
        return None
    trials = _trials(prepared)
    known = {name for trial in trials for name in trial.places}
    rows = target.rows[outcome.slots[outcome.present]]
    is_paired = np.array([target.study.ids[row] in known for row in rows.tolist()])
    rows, waiting = rows[is_paired], sorted(known - set(target.study.ids))
    if len(rows) < priors.LEAST_PAIRS or len(waiting) < priors.LEAST_TO_JUDGE:
        return None
    paired = [target.study.ids[row] for row in rows.tolist()]
    held_out = link.working(np.maximum(used.predictions[outcome.present][is_paired], outcome.values.min()))
    misses = link.working(target.study.outcome[rows]) - held_out
    their_misses, learnt = _columns(trials, paired)[1], np.zeros(len(trials))
    if any(trial.selection.study.name in used.model.sources for trial in trials):
        # A model that has seen a source's row predicts part of its miss already, as a held-out one does not.
        seen = link.working(np.maximum(_predicted(trials, waiting, predictor), outcome.values.min()))
        learnt = _slopes_on_misses(trials, waiting, seen) - _slopes_on_misses(trials, paired, held_out)
    slopes, left = _regress(their_misses, misses - their_misses @ learnt)
    error_ratio = float(np.linalg.norm(left) / (np.linalg.norm(misses) + 1e-300))
    if not 0 < error_ratio < 1:
        return None
    corrections, names = _columns(trials, waiting)[1] @ slopes, tuple(trial.selection.study.name for trial in trials)
    own_places = dict(zip(paired, predictor.envelope.places(target.study.features[rows]), strict=True))
    return Measured(names, tuple(waiting), corrections, error_ratio, *_places(trials, predictor, own_places, waiting))


def _trials(prepared: Prepared) -> list[_Trial]:
    way, trials = prepared.joint[0], []
    target, *sources = way.standardised.selections[: prepared.cleaned.observed]
    own_samples, *their_samples = prepared.cleaned.dependence.samples
    sample_of = dict(zip(target.study.ids or (), own_samples.tolist(), strict=True))
    for k, source in enumerate(sources):
        ids = source.study.ids or ()
        labelled = zip(ids, their_samples[k].tolist(), strict=False)
        shared = sum(bool(name) and sample_of.get(name) == sample for name, sample in labelled)
        if shared < priors.LEAST_PAIRS or way.problem.repeats[k]:
            continue
        misses = own_residuals(way, k, np.arange(len(source.rows)))
        predictions = way.spread * way.problem.design.outcomes[k + 1] - misses
        values = np.column_stack([predictions, misses / misses.std()])
        _, firsts, samples = np.unique(np.array(ids)[source.rows], return_index=True, return_inverse=True)
        for column in values.T:
            column[firsts] = np.bincount(samples, column) / np.bincount(samples)
        places = {ids[source.rows[place]]: place for place in firsts.tolist() if ids[source.rows[place]]}
        trials.append(_Trial(source, places, values))
    return trials


def _columns(trials: list[_Trial], ids: list[str]) -> Floats:
    """Returns the sources' own predictions and their misses, each by [sample, source], with 0 for an unmeasured one."""
    columns = np.zeros((2, len(ids), len(trials)))
    for k, trial in enumerate(trials):
        places = np.array([trial.places.get(name, -1) for name in ids])
        columns[:, places >= 0, k] = trial.values[places[places >= 0]].T
    return columns


def _predicted(trials: list[_Trial], ids: list[str], predictor: Predictor) -> Floats:
    """Returns the prediction for each sample, from its row in the first source that has one."""
    found = dict[str, float]()
    for trial in trials:
        if further := [name for name in ids if name in trial.places and name not in found]:
            found |= zip(further, predictor.predict(trial.rows(further)).tolist(), strict=True)
    return np.array([found[name] for name in ids])


def _slopes_on_misses(trials: list[_Trial], ids: list[str], predictions: Floats) -> Floats:
    """Returns how far these predictions follow each source's misses, beyond what its own model predicts."""
    theirs, misses = _columns(trials, ids)
    slopes = np.linalg.lstsq(np.column_stack([misses, theirs, np.ones(len(ids))]), predictions)[0]
    return slopes[: len(trials)].astype(float)


def _regress(columns: Floats, misses: Floats) -> tuple[Floats, Floats]:
    """Returns the posterior mean of the slopes and the held-out misses that they leave, or none if that is no gain."""
    count = columns.shape[1]
    prior = np.full(count, np.sqrt(np.mean(misses**2)) * priors.MEASURED_SLOPE / count)
    # b = b₀ + (ZᵀZ + λI)⁻¹Zᵀ(e − Zb₀), and a held-out residual is the fitted one over 1 − leverage.
    solver = np.linalg.solve(columns.T @ columns + count / priors.MEASURED_SLOPE_DOUBT**2 * np.eye(count), columns.T)
    slopes = prior + solver @ (misses - columns @ prior)
    left = (misses - columns @ slopes) / (1 - np.einsum("ij,ji->i", columns, solver))
    return (slopes, left) if left @ left < misses @ misses else (np.zeros(count), misses)


def _places(
    trials: list[_Trial], predictor: Predictor, own: dict[str, Floats], waiting: list[str]
) -> tuple[Floats, float]:
    """Returns where the target's rows of the `waiting` samples should lie, and how far off they may be."""
    expected, strays = dict[str, Floats](), []
    for trial in trials:
        ids = list(trial.places)
        theirs = dict(zip(ids, predictor.envelope.places(trial.rows(ids)[:, : len(predictor.features)]), strict=True))
        if gaps := [own[name] - theirs[name] for name in own if name in theirs]:
            offset = np.mean(gaps, axis=0)
            strays += [gap - offset for gap in gaps]
            expected = {name: place + offset for name, place in theirs.items()} | expected
    usual, nowhere = float(np.sqrt(np.square(strays).sum(axis=1).mean())), np.full(len(strays[0]), np.nan)
    places = np.array([expected.get(name, nowhere) for name in waiting])
    return places, max(priors.SAME_PLACE * usual, priors.LEAST_REACH)
