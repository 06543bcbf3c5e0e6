"""Which rows are one physical sample, and which are one group.

A model that has seen one row of a group predicts its other rows far too well, so they are held out together.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from engine.advice import priors
from engine.advice.cleaning.copies import distinctive, feature_keys, sample_keys
from engine.advice.cleaning.designs import is_crossed_design
from engine.base.arrays import Floats, Ints
from engine.base.likeness import likeness
from engine.base.phrases import counted, quoted
from engine.data.names import numbered_order
from engine.data.studies import Study

_MOST_ROWS_COMPARED = 3000
"""Near matches need every pair's distance, so larger studies are matched by id and exact values alone."""
_MOST_FEATURES_COMPARED, _ROWS_FOR_GRADES = 200, 200


@dataclass(frozen=True, eq=False)
class Dependence:
    """A label for each row of each study, in one numbering for all."""

    names: Sequence[str]
    samples: Sequence[Ints]
    groups: Sequence[Ints]
    """A group holds whole samples: those that the group column joins, and close relatives."""
    by_column: bool
    """Whether the target has enough groups in that column to hold any out."""

    def notes(self, column: str, repeats: Sequence[bool]) -> Iterator[str]:
        """`repeats` says of each source whether it repeats the target's outcome values."""
        rows, groups = len(self.groups[0]), len(np.unique(self.groups[0]))
        if column and not self.by_column:
            yield (
                f"Your study has too few groups of {quoted(column)} to hold any out, so the errors are for new "
                "samples of the same groups."
            )
        if groups < rows:
            units = "samples" if groups == len(np.unique(self.samples[0])) else "groups of nearly equal samples"
            yield (
                f"The {rows:,} rows of {quoted(self.names[0])} come from {groups:,} "
                f"{f'groups of {quoted(column)}' if column and self.by_column else units}. Each is held out whole. "
                "Sample sizes count rows, with as many to each as now."
            )
        overlaps = []
        for k, repeated in enumerate(repeats, 1):
            same, related = (len(np.intersect1d(labels[0], labels[k])) for labels in (self.samples, self.groups))
            noun = "group" if column and self.by_column else "sample" if same >= related else "nearly equal sample"
            shares = f"{quoted(self.names[k])} shares {counted(related, noun)} with your study"
            overlaps += [f"{shares}{', with the same outcome values' * repeated}."] * bool(related)
        if overlaps:
            overlaps.append("Each is held out of all studies together, so the errors are those for new samples.")
            repeated_once = "A repeated value counts once in the SNR, and further samples are taken to overlap alike."
            yield " ".join(overlaps + [repeated_once] * any(repeats))


def find_dependence(
    studies: Sequence[Study], positions: Sequence[Floats], stand_ins: Sequence[Study], *, mixed: bool = False
) -> Dependence:
    """`positions` are the studies' rows with the dominant axes damped. Links are the columns of a 2 × m array."""
    edges = np.cumsum([0, *(study.size for study in (*studies, *stand_ins))])
    # Two patients may well agree in every category, so among unlike columns only measurements show a likeness.
    measured = (
        sum(len(np.unique(each[:_ROWS_FOR_GRADES])) > priors.MOST_GRADES for each in studies[0].features.T)
        if mixed
        else np.inf
    )
    telling = [told and min(positions[0].shape[1], measured) >= priors.LEAST_AXES for told in distinctive(studies)]
    keys = feature_keys(studies)
    if crossed := is_crossed_design(max((study.features for study in studies), key=len)):
        # Equal features then show one sample only within a study.
        keys = [study_keys * len(studies) + k for k, study_keys in enumerate(keys)]
    same = [_equal(np.concatenate(sample_keys(studies, keys, mixed=mixed)).tolist())]
    kin = [_equal(np.concatenate(keys).tolist())]
    for k, study in enumerate(studies):
        same.append(_equal(study.ids or ()) + edges[k])
        if priors.LEAST_FOR_NEAR <= study.size <= _MOST_ROWS_COMPARED:
            distances = _distances(positions[k], positions[k])
            near = _near(distances) if telling[k] else np.empty((2, 0), int)
            same.append(_replicates(study.outcome, distances, near, positions[k].shape[1]) + edges[k])
            kin.append(near + edges[k])
    for j, k in combinations(range(len(studies)), 2):
        first, second, starts = studies[j], studies[k], edges[[j, k], None]
        if (named := _named_partners(first, second)).size:
            same.append(named + starts)
            continue
        same += [links + starts for links in _equal_outcomes(first.outcome, second.outcome, positions[j], positions[k])]
        if telling[j] and telling[k] and not crossed and first.size * second.size <= _MOST_ROWS_COMPARED**2:
            kin.append(_near(_distances(positions[j], positions[k])) + starts)

    def labels(*links: Ints) -> list[Ints]:
        return np.split(components(np.hstack(links), edges[-1]), edges[1:-1])

    groups = labels(*same, *kin, _equal([name for study in studies for name in study.groups or [""] * study.size]))
    enough = len(np.unique(groups[0])) >= priors.LEAST_GROUPS
    names = [study.name for study in (*studies, *stand_ins)]
    return Dependence(names, labels(*same), groups if enough else labels(*same, *kin), enough)


def components(links: Ints, count: int) -> Ints:
    """A label for each row, which linked rows share. Importing SciPy's graphs would add a tenth to a small analysis."""
    roots = np.arange(count)
    while np.any((ends := roots[links])[0] != ends[1]):
        np.minimum.at(roots, ends.max(axis=0), ends.min(axis=0))
        while np.any(roots != (higher := roots[roots])):
            roots = higher
    return np.unique(roots, return_inverse=True)[1]


def _equal(keys: Sequence[object]) -> Ints:
    first: dict[object, int] = {}
    return np.array(
        [range(len(keys)), [i if key == "" else first.setdefault(key, i) for i, key in enumerate(keys)]], int
    )


def _distances(first: Floats, second: Floats) -> Floats:
    return (first**2).sum(axis=1)[:, None] + (second**2).sum(axis=1) - 2 * (first @ second.T)


def _near(distances: Floats) -> Ints:
    rank = min(10, distances.shape[1] - 1)
    return np.argwhere(distances < priors.NEAR * np.partition(distances, rank, axis=1)[:, rank : rank + 1]).T


def _replicates(outcome: Floats, distances: Floats, near: Ints, axes: int) -> Ints:
    """Rows that are alike and repeat one outcome value, where chance would seldom tie them. Relatives do not."""
    tied, pairs = outcome[:, None] == outcome, near[:, near[0] != near[1]]
    close = tied & (distances < priors.CLOSER * np.where(tied, np.inf, distances).min(axis=1, keepdims=True))
    np.fill_diagonal(close, False)
    if axes < priors.AXES_FOR_REPLICATES or (tied.sum() - len(tied)) / len(tied) / (len(tied) - 1) > priors.RARE_TIES:
        return pairs[:, :0]
    if close.any(axis=1).mean() > priors.REPLICATED:
        return np.argwhere(close).T
    return pairs if tied[*pairs].all() else pairs[:, :0]


def _named_partners(first: Study, second: Study) -> Ints:
    """Rows with one id, unless the two labs have only numbered their samples alike, as their features then show."""
    places = {name: row for row, name in enumerate(first.ids or ()) if name}
    links = (
        np.array([(places[name], row) for row, name in enumerate(second.ids or ()) if name in places], int)
        .reshape(-1, 2)
        .T
    )
    if links.shape[1] < priors.LEAST_PAIRS:
        return links
    some, step = links[:, :: 1 + links.shape[1] // 500], 1 + first.features.shape[1] // _MOST_FEATURES_COMPARED
    sides = [
        np.column_stack([s.outcome[rows], s.features[rows, ::step]])
        for s, rows in zip((first, second), some, strict=True)
    ]
    values = np.vstack(
        [(side - side.mean(axis=0)) / np.where(np.ptp(side, axis=0) > 0, side.std(axis=0), np.inf) for side in sides]
    )
    # Both labs may have numbered by the outcome or by variety, so a likeness that follows from that does not count.
    ranks = np.argsort(np.argsort([numbered_order(first.name_of(row)) for row in some[0].tolist()]))
    runs = np.tile(ranks * max(1, len(ranks) // priors.LEAST_PAIRS) // len(ranks), 2)
    studies = np.repeat(np.eye(2), some.shape[1], axis=0)
    alike = likeness(
        values[:, 1:],
        np.tile(some[0], 2),
        np.hstack([studies, studies * values[:, :1], runs[:, None] == np.unique(runs)]),
    )
    return links if alike.z > priors.SAME_SAMPLES else links[:, :0]


def _equal_outcomes(first: Floats, second: Floats, here: Floats, there: Floats) -> Iterator[Ints]:
    """The nearest rows of each value, if equal values far outnumber what the ties within each study would explain."""
    (values, counts), (other_values, other_counts) = (np.unique(each, return_counts=True) for each in (first, second))
    shared, own, other = np.intersect1d(values, other_values, return_indices=True)
    ties = (counts @ (counts - 1) + other_counts @ (other_counts - 1)) / 2
    pairs = (len(first) * (len(first) - 1) + len(second) * (len(second) - 1)) / 2
    expected = len(first) * len(second) * (ties + 0.5) / pairs
    excess = max(priors.SHARED_EXCESS * expected, priors.SHARED_DEVIATIONS * np.sqrt(expected))
    if len(shared) >= priors.LEAST_SHARED and counts[own] @ other_counts[other] > expected + excess:
        for rows, columns in ((np.flatnonzero(first == value), np.flatnonzero(second == value)) for value in shared):
            chosen = _nearest_pairs(_distances(here[rows], there[columns]))
            yield np.array([rows[chosen[0]], columns[chosen[1]]])


def _nearest_pairs(distances: Floats) -> tuple[Ints, Ints]:
    """In turn, the nearest row and column that are both still free."""
    pairs = []
    for _ in range(min(distances.shape)):
        pairs.append(pair := np.unravel_index(distances.argmin(), distances.shape))
        distances[pair[0]] = distances[:, pair[1]] = np.inf
    return tuple(np.transpose(pairs))
