"""The target and its sources in the form that the models take, with the samples that will be held out."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from engine.advice import priors
from engine.advice.bayes.baseline import Baseline
from engine.advice.bayes.eigenbasis import Eigenbasis, diagonalise
from engine.advice.bayes.groups import design_effect, independent_rows, is_grouped
from engine.advice.bayes.principal_axes import Design
from engine.advice.bayes.source_clusters import RemeasuredRows, SourceCluster
from engine.base.arrays import Flags, Floats, Ints
from engine.base.parallel import in_parallel
from engine.base.progress import Progress

_MOST_HELD_OUT = 2000
_MOST_INDICATORS, _MOST_PRODUCTS = 12_000, 1_000_000
_MOST_REMEASURED_ROWS = 600
"""They need a basis as large as the target. A larger target with few features treats their noise as independent."""


@dataclass(frozen=True, eq=False)
class Models:
    """The sources that are known only by their models. They are numbered after those with rows."""

    predictions: Floats
    """[target row, model]. Those of a model whose scale is known are in the outcome's units, and others' in any."""
    learnt: Floats
    scaled: Flags
    """Whether each model's scale is known."""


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
    models: Models
    within: float | None = None
    """Where the target's rows are contrasts within groups, as in `IndependentRows`."""

    @property
    def target_slots(self) -> int:
        return self.slots[0].shape[1]

    @property
    def present(self) -> Flags:
        return self.target.present

    def held_out(self, residuals: Floats) -> Floats:
        """Returns the target's residuals by [sample, slot], with the baseline fitted again without each sample."""
        by_slot = np.where(self.present, residuals[self.slots[0]], 0)
        return self.design.baselines[0].held_out(by_slot, self.slots[0])

    @property
    def grouped(self) -> bool:
        return any(map(is_grouped, self.labels))

    @property
    def effective_rows(self) -> float:
        """Returns the number of independent rows that would tell as much as the target's."""
        design = self.design
        return (self.target.dof + 1) / design_effect(design.coordinates[0], design.outcomes[0], self.labels[0])

    def with_independent_rows(self, progress: Progress) -> "Problem":
        """Returns the studies in a form for which the likelihood holds. Its design serves only the ridge models."""
        design, axes = self.design, len(self.design.eigenvalues)
        rows = [np.hstack([design.coordinates[0], self.models.predictions]), *design.coordinates[1:]]
        unused = 1 + max(labels.max() for labels in self.labels) + np.cumsum([0, *map(len, self.labels)])
        studies = list(map(independent_rows, rows, design.outcomes, self.labels, unused))
        labels, outcomes = [study.labels for study in studies], tuple(study.outcome for study in studies)
        coordinates, baselines = tuple(study.rows[:, :axes] for study in studies), tuple(map(Baseline.of, labels))
        design = replace(design, coordinates=coordinates, outcomes=outcomes, baselines=baselines)
        models = replace(self.models, predictions=studies[0].rows[:, axes:])
        return replace(build_problem(design, labels, progress, models), within=studies[0].within)

    def overlap(self, sources: Sequence[int]) -> float:
        """Returns the share of the target's rows whose outcome one of these sources repeats."""
        repeated = [self.labels[source + 1] for source in sources if self.repeats[source]]
        return float(np.isin(self.labels[0], np.concatenate(repeated)).mean()) if repeated else 0.0

    def repeated_rows(self, source: int) -> int:
        """Returns how many of its rows only repeat an outcome of the target's. A source known by its model has none."""
        repeats = source < len(self.repeats) and self.repeats[source]
        return int(np.isin(self.labels[source + 1], self.labels[0]).sum()) if repeats else 0

    def counted_once(self, source: int) -> SourceCluster | None:
        """Returns the source without the samples whose outcome the target already holds, if enough of it is left."""
        if not self.repeats[source]:
            return self.sources[source]
        new = ~np.isin(self.labels[source + 1], self.labels[0])
        rows, outcome = self.design.coordinates[source + 1][new], self.design.outcomes[source + 1][new]
        if len(outcome) < priors.LEAST_PAIRS or np.ptp(outcome) == 0:
            return None
        study, _ = diagonalise(rows - rows.mean(axis=0), outcome - outcome.mean(), self.slots[0][:, :0])
        return SourceCluster((source,), study)


def build_problem(
    design: Design,
    labels: Sequence[Ints],
    progress: Progress,
    models: Models | None = None,
    held_out: Ints | None = None,
) -> Problem:
    held_out = held_out_labels(labels) if held_out is None else held_out
    slots = tuple(slots_of(held_out, study_labels) for study_labels in labels)
    partners = [partner_rows(labels[0], study_labels) for study_labels in labels[1:]]
    repeats = tuple(
        _repeats(design.outcomes[0], outcome, rows) for outcome, rows in zip(design.outcomes[1:], partners, strict=True)
    )
    affordable = len(labels[0]) <= max(_MOST_REMEASURED_ROWS, len(design.eigenvalues) + 1)
    remeasured = [
        affordable and not repeated and (rows >= 0).sum() >= priors.LEAST_PAIRS
        for repeated, rows in zip(repeats, partners, strict=True)
    ]
    target, basis = diagonalise(
        design.coordinates[0], design.outcomes[0], slots[0], design.baselines[0], complete=any(remeasured)
    )

    def source(number: int) -> SourceCluster:
        progress.check()
        study = number + 1
        data = design.coordinates[study], design.outcomes[study], slots[study], design.baselines[study]
        again = _remeasured_rows(basis, partners[number], *data) if remeasured[number] else None
        return SourceCluster((number,), diagonalise(*data)[0], again)

    sources = in_parallel(source, range(len(partners)), min(max(map(len, labels)), len(design.eigenvalues)))
    return Problem(
        design,
        tuple(labels),
        slots,
        repeats,
        target,
        tuple(sources),
        models or Models(np.zeros((len(labels[0]), 0)), np.zeros(0), np.zeros(0, bool)),
    )


def held_out_labels(labels: Sequence[Ints]) -> Ints:
    """Returns the target's samples that will be held out, which are all of them unless that would cost too much."""
    samples = labels[0][np.sort(np.unique(labels[0], return_index=True)[1])]
    width = sum(np.bincount(of_rows[np.isin(of_rows, samples)], minlength=1).max() for of_rows in labels)
    count = min(len(samples), _MOST_HELD_OUT, max(min(_MOST_INDICATORS // width, _MOST_PRODUCTS // width**2), 10))
    # Rows are in the outcome's order, so an even thinning is a stratified sample.
    return samples[((np.arange(count) + 0.5) * len(samples) / count).astype(int)]


def slots_of(samples: Ints, labels: Ints) -> Ints:
    """Returns the rows of each of these samples by [sample, slot], padded with -1."""
    order = np.argsort(labels, kind="stable")
    first, last = np.searchsorted(labels[order], samples), np.searchsorted(labels[order], samples, side="right")
    places = first[:, None] + np.arange((last - first).max())
    return np.where(places < last[:, None], order[np.minimum(places, len(order) - 1)], -1)


def partner_rows(target: Ints, source: Ints) -> Ints:
    """Returns the source's row of each target row's sample, or -1. The rows of a larger group are not paired."""
    values, rows, counts = np.unique(source, return_index=True, return_counts=True)
    places = np.minimum(np.searchsorted(values, target), len(values) - 1)
    return np.where((values[places] == target) & (counts[places] < priors.LARGE_GROUP), rows[places], -1)


def _repeats(target: Floats, source: Floats, partners: Ints) -> bool:
    """Returns whether most pairs differ by one constant, as repeats do after centring, or all lie on a line."""
    paired = np.flatnonzero(partners >= 0)
    if len(paired) < 2:
        return False
    first, second = target[paired], source[partners[paired]]
    if np.mean(np.abs(first - second - np.median(first - second)) < 1e-6 * target.std()) >= priors.MOSTLY_EQUAL:
        return True
    return bool(
        len(paired) >= priors.LEAST_PAIRS
        and first.std() * second.std() > 0
        and abs(np.corrcoef(first, second)[0, 1]) > priors.ON_A_LINE
    )


def _remeasured_rows(
    basis: Floats, partners: Ints, rows: Floats, outcome: Floats, slots: Ints, baseline: Baseline
) -> RemeasuredRows:
    paired = partners >= 0
    matched, partners = basis[paired].T, partners[paired]
    held = slots.T.ravel()
    indicators = (partners[:, None] == held) - baseline.basis[partners] @ baseline.basis[held].T
    indicators[:, held < 0] = 0
    responses = matched @ np.column_stack([outcome[partners], indicators])
    unknown = np.vstack([basis[~paired], (matched @ baseline.basis[partners]).T])
    return RemeasuredRows(matched @ rows[partners], responses, unknown.T @ unknown)
