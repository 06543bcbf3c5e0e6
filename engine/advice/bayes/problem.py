"""The target and its sources in the form that the models take, with the samples that will be held out."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from engine.advice import priors
from engine.advice.bayes.eigenbasis import Eigenbasis, diagonalise
from engine.advice.bayes.posterior_draws import SEED
from engine.advice.bayes.principal_axes import Design
from engine.advice.bayes.source_clusters import RemeasuredRows, SourceCluster
from engine.base.arrays import Flags, Floats, Ints
from engine.base.progress import Progress

_MOST_HELD_OUT = 2000
_MOST_INDICATORS = 12_000
_MOST_REMEASURED_ROWS = 600
"""They need a basis as large as the target. A larger target with few features treats their noise as independent."""


@dataclass(frozen=True, eq=False)
class Problem:
    design: Design
    labels: tuple[Ints, ...]
    """For each study, the sample that each row comes from."""
    slots: tuple[Ints, ...]
    """For each study, the rows of each held-out sample, padded with -1."""
    repeats: tuple[bool, ...]
    """For each source, whether it repeats the target's outcome values for the samples that they share."""
    target: Eigenbasis
    sources: tuple[SourceCluster, ...]

    @property
    def target_slots(self) -> int:
        return self.slots[0].shape[1]

    @property
    def present(self) -> Flags:
        return self.target.present

    def spread(self, per_row: Floats) -> Floats:
        """A value for each target row, laid out by held-out sample and slot."""
        return per_row[self.slots[0]] * self.present

    def less_mean_of_others(self, per_row: Floats) -> Floats:
        """Like `spread`, after subtracting for each sample the mean of all other samples' rows."""
        own = self.spread(per_row)
        others = (per_row.sum() - own.sum(axis=1)) / (len(per_row) - self.present.sum(axis=1))
        return (own - others[:, None]) * self.present

    @property
    def grouped(self) -> bool:
        """Whether many rows of some study share their sample, which the likelihood would take for signal."""
        return any(len(np.unique(labels)) < priors.GROUPED * len(labels) for labels in self.labels)

    def one_row_a_sample(self, progress: Progress) -> "Problem":
        """The same studies with independent rows. Its design serves the ridge models alone."""
        rng, coordinates, outcomes, labels = np.random.default_rng(SEED), [], [], []
        for rows, outcome, own in zip(self.design.coordinates, self.design.outcomes, self.labels, strict=True):
            shuffled = rng.permutation(len(own))
            chosen = np.sort(shuffled[np.unique(own[shuffled], return_index=True)[1]])
            if len(chosen) < 3 or np.ptp(outcome[chosen]) == 0 or not np.ptp(rows[chosen], axis=0).any():
                chosen = np.arange(len(own))
            coordinates.append(rows[chosen] - rows[chosen].mean(axis=0))
            outcomes.append(outcome[chosen] - outcome[chosen].mean())
            labels.append(own[chosen])
        return build_problem(
            replace(self.design, coordinates=tuple(coordinates), outcomes=tuple(outcomes)), labels, progress
        )

    def overlap(self, sources: Sequence[int]) -> float:
        """The share of the target's rows whose outcome one of these sources repeats."""
        repeated = [self.labels[k + 1] for k in sources if self.repeats[k]]
        return float(np.isin(self.labels[0], np.concatenate(repeated)).mean()) if repeated else 0.0

    def counted_once(self, source: int) -> SourceCluster | None:
        """The source without the samples whose outcome the target already holds, if enough of it is left."""
        if not self.repeats[source]:
            return self.sources[source]
        own = ~np.isin(self.labels[source + 1], self.labels[0])
        rows, outcome = self.design.coordinates[source + 1][own], self.design.outcomes[source + 1][own]
        if len(outcome) < priors.LEAST_PAIRS or np.ptp(outcome) == 0:
            return None
        study, _ = diagonalise(rows - rows.mean(axis=0), outcome - outcome.mean(), self.slots[0][:, :0])
        return SourceCluster((source,), study)


def build_problem(design: Design, labels: Sequence[Ints], progress: Progress) -> Problem:
    slots = _held_out_slots(labels)
    partners = [_slots(np.asarray(labels[0]), each)[:, :1].ravel() for each in labels[1:]]
    repeats = tuple(
        _repeats(design.outcomes[0], y, rows) for y, rows in zip(design.outcomes[1:], partners, strict=True)
    )
    affordable = len(labels[0]) <= max(_MOST_REMEASURED_ROWS, len(design.eigenvalues) + 1)
    remeasured = [
        affordable and not repeated and (rows >= 0).sum() >= priors.LEAST_PAIRS
        for repeated, rows in zip(repeats, partners, strict=True)
    ]
    target, basis = diagonalise(design.coordinates[0], design.outcomes[0], slots[0], complete=any(remeasured))
    sources = []
    for k, (rows, outcome) in enumerate(zip(design.coordinates[1:], design.outcomes[1:], strict=True)):
        progress.check()
        again = _remeasured_rows(basis, rows, outcome, partners[k], slots[k + 1]) if remeasured[k] else None
        sources.append(SourceCluster((k,), diagonalise(rows, outcome, slots[k + 1])[0], again))
    return Problem(design, tuple(labels), slots, repeats, target, tuple(sources))


def _held_out_slots(labels: Sequence[Ints]) -> tuple[Ints, ...]:
    samples = labels[0][np.sort(np.unique(labels[0], return_index=True)[1])]
    width = sum(np.bincount(each[np.isin(each, samples)], minlength=1).max() for each in labels)
    count = min(len(samples), _MOST_HELD_OUT, max(_MOST_INDICATORS // width, 20))
    # Rows are in the outcome's order, so an even thinning is a stratified sample.
    samples = samples[((np.arange(count) + 0.5) * len(samples) / count).astype(int)]
    return tuple(_slots(samples, each) for each in labels)


def _slots(samples: Ints, labels: Ints) -> Ints:
    order = np.argsort(labels, kind="stable")
    first, last = np.searchsorted(labels[order], samples), np.searchsorted(labels[order], samples, side="right")
    places = first[:, None] + np.arange((last - first).max())
    return np.where(places < last[:, None], order[np.minimum(places, len(order) - 1)], -1)


def _repeats(target: Floats, source: Floats, partners: Ints) -> bool:
    """Whether most pairs differ by one constant, as a repeated value does after centring, or all lie on a line."""
    paired = np.flatnonzero(partners >= 0)
    if len(paired) < 2:
        return False
    own, other = target[paired], source[partners[paired]]
    if np.mean(np.abs(own - other - np.median(own - other)) < 1e-6 * target.std()) >= 0.8:
        return True
    return bool(
        len(paired) >= priors.LEAST_PAIRS and own.std() * other.std() > 0 and abs(np.corrcoef(own, other)[0, 1]) > 0.999
    )


def _remeasured_rows(basis: Floats, rows: Floats, outcome: Floats, partners: Ints, slots: Ints) -> RemeasuredRows:
    paired = partners >= 0
    matched, partners = basis[paired].T, partners[paired]
    held = slots.T.ravel()
    indicators = ((partners[:, None] == held) - 1 / len(rows)) * (held >= 0)
    responses = matched @ np.column_stack([outcome[partners], indicators])
    unknown = np.vstack([basis[~paired], matched.sum(axis=1) / np.sqrt(len(rows))])
    return RemeasuredRows(matched @ rows[partners], responses, unknown.T @ unknown)
