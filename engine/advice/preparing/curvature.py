"""The curved member of the average: which kernel it has, and how much say."""

from dataclasses import dataclass, replace

import numpy as np

from engine.advice import priors
from engine.advice.bayes.penalty_posterior import log_sum, normalised
from engine.advice.bayes.principal_axes import Design
from engine.advice.bayes.problem import held_out_labels, slots_of
from engine.advice.outcome import Outcome
from engine.advice.preparing.feature_weights import learn_weights
from engine.advice.preparing.nystrom import Nystrom
from engine.advice.preparing.standardise import Standardised
from engine.advice.preparing.weights import by_label, totals_without_each, trial_fit
from engine.advice.selection import Selection
from engine.base.arrays import Floats, Ints
from engine.base.parallel import in_parallel
from engine.base.progress import Progress

TARGET_ROWS = 500
"""The most rows of the target on which a curve is tried."""
_SOURCE_ROWS, _LEAST_SOURCE_ROWS, _MOST_SOURCES = 500, 150, 5
_SHARES = np.linspace(0, 1, 11)


@dataclass(frozen=True, eq=False)
class Curve:
    nystrom: Nystrom
    rows: Standardised
    """The rows that the kernel compares."""
    optimism: tuple[Floats, ...]
    """As in `FeatureWeights`."""
    weights: Floats | None = None

    @classmethod
    def even(cls, rows: Standardised, design: Design) -> "Curve":
        return cls(Nystrom.gaussian(rows, design), rows, tuple(np.zeros(len(study)) for study in rows.features))

    @classmethod
    def learnt(cls, rows: Standardised, outcomes: list[Floats]) -> "Curve":
        rows = _on_one_centre(rows)
        found = learn_weights(rows, outcomes)
        return cls(Nystrom.weighted(rows, found.weights), rows, found.optimism, found.weights)


def _on_one_centre(rows: Standardised) -> Standardised:
    """Returns every study's rows around the target's means.

    A step lies at the same value in every study, unless a study is so far off that its instrument must be.
    """
    offsets = [np.where(np.abs(offset) < priors.OTHER_ZERO, offset, 0.0) for offset in rows.offsets]
    return replace(rows, features=tuple(study + offset for study, offset in zip(rows.features, offsets, strict=True)))


def best_curve(
    curves: list[Curve], linear: Standardised, design: Design, kind: Outcome, progress: Progress
) -> tuple[Curve, Floats] | None:
    """Returns the likeliest curve with its share of the average, without each label and last with all.

    Within each study, a share w has the likelihood of the held-out errors of (1 − w)·line + w·curve. Half of the
    prior is on w = 0, and the share is the posterior mean. There is no curve if its share may well be 0.
    """
    selections = linear.selections
    outcomes, spread = linear.outcomes(kind.working)
    sources = _largest_sources(selections)
    trials = {0: selections[0].thinned(TARGET_ROWS)}
    for source in sources:
        trials[source] = selections[source].thinned(max(_SOURCE_ROWS // len(sources), _LEAST_SOURCE_ROWS))
    # Only the labels of these rows have a say, and a tall table has far more.
    tried = np.unique(np.concatenate([trial.labels for trial in trials.values()]))
    count = len(tried) + 1

    def log_likelihoods(study: int) -> Floats:
        """Returns one study's log likelihoods, by [curve, line, share, label]. The second line has learnt weights."""
        progress.check()
        logs = np.zeros((len(curves), 2, len(_SHARES), count))
        trial = trials[study]
        if not np.ptp(trial.outcome):
            return logs
        chosen = np.isin(selections[study].rows, trial.rows)
        outcome = trial.baseline.removed_from(outcomes[study][chosen])
        samples = held_out_labels([trial.labels])
        slots, places = slots_of(samples, trial.labels), np.searchsorted(tried, samples)

        def misses(rows: Floats, optimism: Floats | float = 0.0) -> Floats:
            residuals = trial_fit(trial.baseline.removed_from(rows), outcome, trial, slots, held_out=True)[1]
            return kind.on(trial, slots).misses(spread * (residuals + optimism))

        line = misses(design.coordinates[study][chosen])
        for curve, by_line in zip(curves, logs, strict=True):
            optimism = np.where(slots >= 0, curve.optimism[study][chosen][slots], 0.0)
            curved = misses(curve.nystrom.features(curve.rows.features[study][chosen]), optimism)
            by_line[:] = _share_likelihoods(line, curved, slots, places, count)
            if curve.weights is not None:
                # Knowing which features matter would help a line too, and is no reason to give up its equation.
                weighted_line = misses(linear.features[study][chosen] * curve.weights, optimism)
                by_line[1] = _share_likelihoods(weighted_line, curved, slots, places, count)
        return logs

    found = in_parallel(log_likelihoods, trials, min(max(map(len, outcomes)), len(design.eigenvalues)))
    log_prior = np.log(np.where(_SHARES > 0, 1 / (len(_SHARES) - 1), 1))
    logs = log_prior[:, None] + sum(found)
    posteriors = normalised(logs, axis=2)
    likely = np.flatnonzero(1 - posteriors[:, :, 0, -1].max(axis=1) >= priors.LIKELY_CURVED)
    if not len(likely):
        return None
    best = likely[log_sum(logs[likely, 0, :, -1], axis=1).argmax()]
    shares = (_SHARES @ posteriors[best, 0]).clip(1e-6, 1 - 1e-6)
    return curves[best], by_label(shares, tried, max(study.labels.max() for study in selections) + 2)


def _largest_sources(selections: tuple[Selection, ...]) -> list[int]:
    """Returns the places of the few largest sources, among those with enough samples to judge a curve."""
    places = range(1, len(selections))
    large_enough = [place for place in places if len(np.unique(selections[place].labels)) >= priors.LEAST_TO_JUDGE]
    return sorted(large_enough, key=lambda place: -len(selections[place].rows))[:_MOST_SOURCES]


def _share_likelihoods(line: Floats, curve: Floats, slots: Ints, samples: Ints, count: int) -> Floats:
    # log likelihood = −(n/4)·log Σ loss, halved as in `weighed_by_errors`
    power = -np.sqrt(len(slots) * np.count_nonzero(slots >= 0)) / 4
    losses = np.square(line + _SHARES[:, None, None] * (curve - line)).sum(axis=2) + 1e-30
    return np.array([by_label(power * np.log(totals_without_each(mixed)), samples, count) for mixed in losses])
