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
        """Says what is held out together. `repeats` says of each source whether it repeats the target's outcomes."""
        rows, groups = len(self.groups[0]), len(np.unique(self.groups[0]))
        by_column = bool(column) and self.by_column
        if column and not self.by_column:
            yield (
                f"Your study has too few groups of {quoted(column)} to hold any out, so the errors are for new "
                "samples of the same groups."
            )
        if groups < rows:
            if by_column:
                units = f"groups of {quoted(column)}"
            elif groups == len(np.unique(self.samples[0])):
                units = "samples"
            else:
                units = "groups of nearly equal samples"
            yield (
                f"The {rows:,} rows of {quoted(self.names[0])} come from {groups:,} {units}. Each is held out whole. "
                "Sample sizes count rows, with as many to each as now."
            )
        overlaps = (self._overlap(study, by_column, repeated) for study, repeated in enumerate(repeats, 1))
        if sentences := list(filter(None, overlaps)):
            sentences.append("Each is held out of all studies together, so the errors are those for new samples.")
            if any(repeats):
                sentences.append(
                    "A repeated value counts once in the SNR, and further samples are taken to overlap alike."
                )
            yield " ".join(sentences)

    def _overlap(self, study: int, by_column: bool, repeated: bool) -> str:
        """Returns a sentence on what a source shares with the target, or "" if it shares nothing."""
        same, related = (len(np.intersect1d(labels[0], labels[study])) for labels in (self.samples, self.groups))
        if not related:
            return ""
        if by_column:
            noun = "group"
        elif same >= related:
            noun = "sample"
        else:
            noun = "nearly equal sample"
        ending = ", with the same outcome values." if repeated else "."
        return f"{quoted(self.names[study])} shares {counted(related, noun)} with your study{ending}"


def find_dependence(
    studies: Sequence[Study], positions: Sequence[Floats], synthetic: Sequence[Study], *, mixed: bool = False
) -> Dependence:
    """Links rows into samples and groups.

    `positions` are the studies' rows with the dominant axes damped, and links are the columns of a 2 × m array.
    """
    edges = np.cumsum([0, *(study.size for study in (*studies, *synthetic))])
    # Two patients may well agree in every category, so among unlike columns only measurements show a likeness.
    axes = positions[0].shape[1]
    if mixed:
        columns = studies[0].features[:_ROWS_FOR_GRADES].T
        axes = min(axes, sum(len(np.unique(column)) > priors.MOST_GRADES for column in columns))
    telling = [is_distinctive and axes >= priors.LEAST_AXES for is_distinctive in distinctive(studies)]
    keys = feature_keys(studies)
    if crossed := is_crossed_design(max((study.features for study in studies), key=len)):
        # Equal features then show one sample only within a study.
        keys = [study_keys * len(studies) + number for number, study_keys in enumerate(keys)]
    same = [_equal(np.concatenate(sample_keys(studies, keys, mixed=mixed)).tolist())]
    kin = [_equal(np.concatenate(keys).tolist())]
    for study, rows, is_telling, start in zip(studies, positions, telling, edges, strict=False):
        same.append(_equal(study.ids or ()) + start)
        if priors.LEAST_FOR_NEAR <= study.size <= _MOST_ROWS_COMPARED:
            distances = _distances(rows, rows)
            near = _near(distances) if is_telling else np.empty((2, 0), int)
            same.append(_replicates(study.outcome, distances, near, rows.shape[1]) + start)
            kin.append(near + start)
    for one, other in combinations(range(len(studies)), 2):
        first, second, starts = studies[one], studies[other], edges[[one, other], None]
        both = positions[one], positions[other]
        if (named := _named_partners(first, second)).size:
            same.append(named + starts)
            continue
        same += [links + starts for links in _equal_outcomes(first.outcome, second.outcome, *both)]
        if telling[one] and telling[other] and not crossed and first.size * second.size <= _MOST_ROWS_COMPARED**2:
            kin.append(_near(_distances(*both)) + starts)

    def labels(*links: Ints) -> list[Ints]:
        return np.split(components(np.hstack(links), edges[-1]), edges[1:-1])

    groups = labels(*same, *kin, _equal([name for study in studies for name in study.groups or [""] * study.size]))
    enough = len(np.unique(groups[0])) >= priors.LEAST_GROUPS
    names = [study.name for study in (*studies, *synthetic)]
    return Dependence(names, labels(*same), groups if enough else labels(*same, *kin), enough)


def components(links: Ints, count: int) -> Ints:
    """Returns a label for each row, which linked rows share. SciPy's graphs would add a tenth to a small analysis."""
    roots = np.arange(count)
    while np.any((ends := roots[links])[0] != ends[1]):
        np.minimum.at(roots, ends.max(axis=0), ends.min(axis=0))
        while np.any(roots != (higher := roots[roots])):
            roots = higher
    return np.unique(roots, return_inverse=True)[1]


def _equal(keys: Sequence[object]) -> Ints:
    """Links each row to the first that has its key. A blank key links to nothing."""
    if len(set(keys)) == len(keys):
        return np.empty((2, 0), int)
    first: dict[object, int] = {}
    firsts = [row if key == "" else first.setdefault(key, row) for row, key in enumerate(keys)]
    return np.array([range(len(keys)), firsts], int)


def _distances(first: Floats, second: Floats) -> Floats:
    return (first**2).sum(axis=1)[:, None] + (second**2).sum(axis=1) - 2 * (first @ second.T)


def _near(distances: Floats) -> Ints:
    rank = min(10, distances.shape[1] - 1)
    return np.argwhere(distances < priors.NEAR * np.partition(distances, rank, axis=1)[:, rank : rank + 1]).T


def _replicates(outcome: Floats, distances: Floats, near: Ints, axes: int) -> Ints:
    """Links rows that are alike and repeat one outcome value, where chance would seldom tie them."""
    tied, pairs = outcome[:, None] == outcome, near[:, near[0] != near[1]]
    close = tied & (distances < priors.CLOSER * np.where(tied, np.inf, distances).min(axis=1, keepdims=True))
    np.fill_diagonal(close, False)
    if axes < priors.AXES_FOR_REPLICATES or (tied.sum() - len(tied)) / len(tied) / (len(tied) - 1) > priors.RARE_TIES:
        return pairs[:, :0]
    if close.any(axis=1).mean() > priors.REPLICATED:
        return np.argwhere(close).T
    return pairs if tied[*pairs].all() else pairs[:, :0]


def _named_partners(first: Study, second: Study) -> Ints:
    """Links rows with one id, unless their features show that the two labs have only numbered their samples alike."""
    places = {name: row for row, name in enumerate(first.ids or ()) if name}
    pairs = [(places[name], row) for row, name in enumerate(second.ids or ()) if name in places]
    links = np.array(pairs, int).reshape(-1, 2).T
    if links.shape[1] < priors.LEAST_PAIRS:
        return links
    some, step = links[:, :: 1 + links.shape[1] // 500], 1 + first.features.shape[1] // _MOST_FEATURES_COMPARED
    sides = [
        np.column_stack([study.outcome[rows], study.features[rows, ::step]])
        for study, rows in zip((first, second), some, strict=True)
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
    """Links the nearest rows of each outcome value, if equal values far outnumber what chance would explain."""
    values, counts = np.unique(first, return_counts=True)
    other_values, other_counts = np.unique(second, return_counts=True)
    shared, in_first, in_second = np.intersect1d(values, other_values, return_indices=True)
    ties = (counts @ (counts - 1) + other_counts @ (other_counts - 1)) / 2
    pairs = (len(first) * (len(first) - 1) + len(second) * (len(second) - 1)) / 2
    expected = len(first) * len(second) * (ties + 0.5) / pairs
    excess = max(priors.SHARED_EXCESS * expected, priors.SHARED_DEVIATIONS * np.sqrt(expected))
    if len(shared) >= priors.LEAST_SHARED and counts[in_first] @ other_counts[in_second] > expected + excess:
        for value in shared:
            rows, columns = np.flatnonzero(first == value), np.flatnonzero(second == value)
            chosen = _nearest_pairs(_distances(here[rows], there[columns]))
            yield np.array([rows[chosen[0]], columns[chosen[1]]])


def _nearest_pairs(distances: Floats) -> tuple[Ints, Ints]:
    """Pairs, in turn, the nearest row and column that are both still free."""
    pairs = []
    for _ in range(min(distances.shape)):
        pair = np.unravel_index(distances.argmin(), distances.shape)
        pairs.append(pair)
        distances[pair[0]] = distances[:, pair[1]] = np.inf
    return tuple(np.transpose(pairs))
