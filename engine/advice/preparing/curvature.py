"""The curved member of the average: Nyström features of a Gaussian kernel, which every linear step can then fit.

With K the similarities of rows to landmarks and VΛVᵀ those of the landmarks to each other, Φ = KVΛ^(−1/2). Ridge on Φ
is kernel ridge regression, exactly so where every row is a landmark.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from engine.advice import priors
from engine.advice.bayes.penalty_posterior import normalised
from engine.advice.bayes.principal_axes import Design
from engine.advice.bayes.problem import held_out_labels, slots_of
from engine.advice.outcome import Outcome
from engine.advice.preparing.standardise import Standardised
from engine.advice.preparing.weights import by_label, totals_without_each, trial_fit
from engine.advice.results.kernel import Kernel
from engine.base.arrays import Floats
from engine.base.parallel import in_parallel
from engine.base.progress import Progress
from engine.data.cells.table import blocks

_MOST_CELLS, _LEAST_RANK = 4_000_000, 60
_TARGET_ROWS, _SOURCE_ROWS, _LEAST_SOURCE_ROWS, _MOST_SOURCES = 500, 500, 150, 5
_SHARES = np.linspace(0, 1, 11)


@dataclass(frozen=True, eq=False)
class Nystrom:
    kernel: Kernel
    whitening: Floats
    """VΛ^(−1/2)"""
    scale: float
    """Takes standardised rows to the kernel's units."""

    @classmethod
    def of(cls, rows: Standardised, design: Design) -> "Nystrom":
        """`rows` have lost only their studies' means. The distances are damped as the linear `design` is."""
        axes, cuts = design.damped_axes()
        centre = rows.selections[0].prepared(rows.preparation).mean(axis=0)
        reach = np.array([end([end(each, axis=0) for each in rows.features], axis=0) for end in (np.min, np.max)])
        kernel = Kernel(centre, rows.multipliers, axes, cuts, np.zeros((0, len(centre))), reach)
        landmarks = kernel.placed(_landmarks(rows.features))
        scale = float(priors.BANDWIDTH * np.mean(landmarks**2) * len(centre)) ** -0.5
        kernel = replace(kernel, multipliers=rows.multipliers * scale, landmarks=landmarks * scale, reach=reach * scale)
        values, vectors = np.linalg.eigh(kernel.similarities(kernel.landmarks))
        rank = kernel_rank(sum(map(len, rows.features)))
        kept = (values > 1e-8 * values[-1]) & (np.arange(len(values))[::-1] < rank)
        return cls(kernel, vectors[:, kept] / np.sqrt(values[kept]), scale)

    def features(self, standardised: Floats) -> Floats:
        features = np.empty((len(standardised), self.whitening.shape[1]))
        for part in blocks(len(standardised), standardised.shape[1] + len(self.whitening)):
            features[part] = (
                self.kernel.similarities(self.kernel.placed(standardised[part] * self.scale)) @ self.whitening
            )
        return features


def kernel_rank(rows: int) -> int:
    """Many rows make do with the leading directions, which keeps the cost in step with the line's."""
    return min(max(_MOST_CELLS // max(rows, 1), _LEAST_RANK), priors.LANDMARKS)


def _landmarks(studies: Sequence[Floats]) -> Floats:
    """The target's rows come first. Rows are in the outcome's order, so an even thinning is a stratified sample."""
    lent = sum(map(len, studies[1:]))
    own = min(len(studies[0]), max(priors.LANDMARKS - lent, priors.LANDMARKS // 2))
    counts = [own, *(min((priors.LANDMARKS - own) * len(rows) // lent, len(rows)) for rows in studies[1:])]
    chosen = (
        np.linspace(0, len(rows) - 1, count).round().astype(int) for rows, count in zip(studies, counts, strict=True)
    )
    return np.vstack([rows[places] for rows, places in zip(studies, chosen, strict=True)])


def curved_shares(
    nystrom: Nystrom, rows: Standardised, linear: Standardised, design: Design, kind: Outcome, progress: Progress
) -> Floats | None:
    """The kernel's share of the average without each label, and last with all; or None if it may well be 0.

    Within each study, a share w has the likelihood of the held-out errors of (1 − w)·line + w·kernel. Half of the
    prior is on w = 0, and the share is the posterior mean.
    """
    selections, spread = linear.selections, linear.outcomes(kind.working)[1]
    usable = [k for k, each in enumerate(selections) if k and len(np.unique(each.labels)) >= priors.LEAST_TO_JUDGE]
    sources = sorted(usable, key=lambda k: -len(selections[k].rows))[:_MOST_SOURCES]
    count = max(each.labels.max() for each in selections) + 2

    def log_likelihoods(k: int) -> Floats:
        progress.check()
        logs = np.zeros((len(_SHARES), count))
        trial = selections[k].thinned(max(_SOURCE_ROWS // len(sources), _LEAST_SOURCE_ROWS) if k else _TARGET_ROWS)
        chosen, samples = np.isin(selections[k].rows, trial.rows), held_out_labels([trial.labels])
        outcome, slots = trial.baseline.removed_from(design.outcomes[k][chosen]), slots_of(samples, trial.labels)
        if not np.ptp(trial.outcome):
            return logs
        misses = kind.on(trial, slots).misses
        line, curve = (
            misses(spread * trial_fit(trial.baseline.removed_from(each), outcome, trial, slots, held_out=True)[1])
            for each in (design.coordinates[k][chosen], nystrom.features(rows.features[k][chosen]))
        )
        # log likelihood = −(n/4)·log Σ loss, halved as in `weighed_by_errors`
        for row, share in zip(logs, _SHARES, strict=True):
            losses = np.square(line + share * (curve - line)).sum(axis=1) + 1e-30
            rest = totals_without_each(losses)
            row += by_label(-np.sqrt(len(losses) * np.count_nonzero(slots >= 0)) / 4 * np.log(rest), samples, count)
        return logs

    found = in_parallel(log_likelihoods, [0, *sources], min(max(map(len, design.outcomes)), len(design.eigenvalues)))
    posterior = normalised(np.log(np.where(_SHARES, 1 / (len(_SHARES) - 1), 1))[:, None] + sum(found), axis=0)
    return (_SHARES @ posterior).clip(1e-6, 1 - 1e-6) if 1 - posterior[0, -1] >= priors.LIKELY_CURVED else None
