"""Predicts a sample that a source has measured, such as a line in last year's trial, with that measurement.

What a source's own model misses in a sample is partly that sample's own, and so recurs in the target. The target's
held-out misses are therefore regressed on the sources', in the samples that they share.
"""

from dataclasses import dataclass

import numpy as np

from engine.advice import priors
from engine.advice.prepare import Prepared, PreparedWay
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
    """The place of each id among the selection's rows."""
    values: Floats
    """[row, 2]: its own model's held-out prediction, and the miss in standard deviations."""

    def rows(self, ids: list[str]) -> Floats:
        """Returns its features and covariates for these samples, all of which it has."""
        return self.selection.columns(np.array([self.places[name] for name in ids]))


def measured_samples(prepared: Prepared, used: Candidate, predictor: Predictor) -> Measured | None:
    """Returns a correction for each sample that only a source has measured, if that lowers the held-out error."""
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
    source_misses = _columns(trials, paired)[1]
    learnt = np.zeros(len(trials))
    if any(trial.selection.study.name in used.model.sources for trial in trials):
        # A model that has seen a source's row predicts part of its miss already, as a held-out one does not.
        seen = link.working(np.maximum(_predicted(trials, waiting, predictor), outcome.values.min()))
        learnt = _slopes_on_misses(trials, waiting, seen) - _slopes_on_misses(trials, paired, held_out)
    slopes, left = _regress(source_misses, misses - source_misses @ learnt)
    error_ratio = float(np.linalg.norm(left) / (np.linalg.norm(misses) + 1e-300))
    if not 0 < error_ratio < 1:
        return None
    in_target = dict(zip(paired, predictor.envelope.places(target.study.features[rows]), strict=True))
    places, reach = _places(trials, predictor, in_target, waiting)
    return Measured(
        sources=tuple(trial.selection.study.name for trial in trials),
        ids=tuple(waiting),
        corrections=_columns(trials, waiting)[1] @ slopes,
        error_ratio=error_ratio,
        places=places,
        reach=reach,
    )


def _trials(prepared: Prepared) -> list[_Trial]:
    """Returns the sources that share enough samples with the target by id, and have outcomes of their own for them."""
    way = prepared.joint[0]
    target, *sources = way.standardised.selections[: prepared.cleaned.observed]
    target_samples, *source_samples = prepared.cleaned.dependence.samples
    sample_of = dict(zip(target.study.ids or (), target_samples.tolist(), strict=True))
    trials = []
    for place, source in enumerate(sources):
        labelled = zip(source.study.ids or (), source_samples[place].tolist(), strict=False)
        shared = sum(bool(name) and sample_of.get(name) == sample for name, sample in labelled)
        if shared >= priors.LEAST_PAIRS and not way.problem.repeats[place]:
            trials.append(_trial(way, place))
    return trials


def _trial(way: PreparedWay, place: int) -> _Trial:
    """Returns the source at this place. A sample's first row holds the mean of all its rows."""
    source = way.standardised.selections[place + 1]
    misses = own_residuals(way, place, np.arange(len(source.rows)))
    predictions = way.spread * way.problem.design.outcomes[place + 1] - misses
    values = np.column_stack([predictions, misses / misses.std()])
    ids, firsts, samples = np.unique(np.array(source.study.ids)[source.rows], return_index=True, return_inverse=True)
    for column in values.T:
        column[firsts] = np.bincount(samples, column) / np.bincount(samples)
    places = {name: first for name, first in zip(ids.tolist(), firsts.tolist(), strict=True) if name}
    return _Trial(source, places, values)


def _columns(trials: list[_Trial], ids: list[str]) -> Floats:
    """Returns the sources' own predictions and their misses, each by [sample, source], with 0 for an unmeasured one."""
    columns = np.zeros((2, len(ids), len(trials)))
    for source, trial in enumerate(trials):
        places = np.array([trial.places.get(name, -1) for name in ids])
        columns[:, places >= 0, source] = trial.values[places[places >= 0]].T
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
    by_sources, misses = _columns(trials, ids)
    slopes = np.linalg.lstsq(np.column_stack([misses, by_sources, np.ones(len(ids))]), predictions)[0]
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
    trials: list[_Trial], predictor: Predictor, in_target: dict[str, Floats], waiting: list[str]
) -> tuple[Floats, float]:
    """Returns where the target's rows of the `waiting` samples should lie, and how far off they may be."""
    expected, strays = dict[str, Floats](), []
    for trial in trials:
        ids = list(trial.places)
        features = trial.rows(ids)[:, : len(predictor.features)]
        in_source = dict(zip(ids, predictor.envelope.places(features), strict=True))
        if gaps := [in_target[name] - in_source[name] for name in in_target if name in in_source]:
            offset = np.mean(gaps, axis=0)
            strays += [gap - offset for gap in gaps]
            expected = {name: place + offset for name, place in in_source.items()} | expected
    usual, nowhere = float(np.sqrt(np.square(strays).sum(axis=1).mean())), np.full(len(strays[0]), np.nan)
    places = np.array([expected.get(name, nowhere) for name in waiting])
    return places, max(priors.SAME_PLACE * usual, priors.LEAST_REACH)
