"""Finds the rows that come from one physical sample, by id or, without one, from the values.

A model that has seen one row of a sample predicts its other rows far too well, so they are held out together.
"""

from collections.abc import Iterator, Sequence
from itertools import combinations

import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from engine.advice import priors
from engine.base.arrays import Floats, Ints
from engine.data.studies import Study

Links = tuple[Ints, Ints]

_MOST_ROWS_COMPARED = 3000
"""Near matches need every pair's distance, so larger studies are matched by id and exact values alone."""


def _components(size: int, links: Sequence[Links]) -> Ints:
    starts, ends = np.concatenate([np.empty((2, 0), int), *links], axis=1)
    graph = coo_array((np.ones(len(starts)), (starts, ends)), shape=(size, size))
    return connected_components(graph, directed=False)[1]


def _equal(keys: Sequence[object]) -> Links:
    first: dict[object, int] = {}
    owners = [i if key == "" else first.setdefault(key, i) for i, key in enumerate(keys)]
    return np.arange(len(keys)), np.array(owners)


def _ids(study: Study) -> Sequence[str]:
    return study.ids or [""] * study.size


def _distances(first: Floats, second: Floats) -> Floats:
    return (first**2).sum(axis=1)[:, None] + (second**2).sum(axis=1) - 2 * (first @ second.T)


def _near(distances: Floats) -> Links:
    rank = min(10, distances.shape[1] - 1)
    rows, columns = np.nonzero(distances < priors.NEAR * np.partition(distances, rank, axis=1)[:, rank : rank + 1])
    return rows, columns


def label_within(study: Study, keys: Ints, positions: Floats, distinctive: bool) -> Ints:
    """The sample of each row of one study. `positions` are the rows' features, with dominant axes damped.

    Near rows are linked only if the features are `distinctive` enough to tell samples apart.
    """
    links = [_equal(_ids(study)), _equal(keys.tolist())]
    if 8 <= study.size <= _MOST_ROWS_COMPARED:
        distances = _distances(positions, positions)
        tied = study.outcome[:, None] == study.outcome
        if distinctive and positions.shape[1] >= priors.LEAST_AXES:
            links.append(_near(distances))
        replicates = tied & (distances < 0.5 * np.where(tied, np.inf, distances).min(axis=1, keepdims=True))
        np.fill_diagonal(replicates, False)
        ties_are_rare = (tied.sum() - study.size) / study.size / (study.size - 1) < 0.1
        if ties_are_rare and positions.shape[1] >= 3 and replicates.any(axis=1).mean() > 0.3:
            rows, columns = np.nonzero(replicates)
            links.append((rows, columns))
    return _components(study.size, links)


def label_across(
    studies: Sequence[Study],
    keys: Sequence[Ints],
    positions: Sequence[Floats],
    within: Sequence[Ints],
    distinctive: Sequence[bool],
) -> list[Ints]:
    """The sample of each row of every study, with one numbering for all."""
    edges = np.cumsum([0, *(study.size for study in studies)])
    links = [_equal([name for study in studies for name in _ids(study)]), _equal(np.concatenate(keys).tolist())]
    links.append(_equal(np.concatenate([labels + edge for labels, edge in zip(within, edges, strict=False)]).tolist()))
    for j, k in combinations(range(len(studies)), 2):
        first, second = studies[j], studies[k]
        if not (set(_ids(first)) & set(_ids(second))) - {""}:
            found = _unnamed_partners(first, second, positions[j], positions[k], distinctive[j] and distinctive[k])
            links += [(rows + edges[j], columns + edges[k]) for rows, columns in found]
    return np.split(_components(edges[-1], links), edges[1:-1])


def join_groups(studies: Sequence[Study], labels: Sequence[Ints]) -> list[Ints]:
    """One label for all the samples of a group, in any study."""
    groups = [name for study in studies for name in study.groups or [""] * study.size]
    joined = _components(len(groups), [_equal(groups), _equal(np.concatenate(labels).tolist())])
    return np.split(joined, np.cumsum([study.size for study in studies])[:-1])


def _unnamed_partners(first: Study, second: Study, here: Floats, there: Floats, distinctive: bool) -> Iterator[Links]:
    if distinctive and here.shape[1] >= priors.LEAST_AXES and first.size * second.size <= _MOST_ROWS_COMPARED**2:
        yield _near(_distances(here, there))
    if _share_too_many_outcomes(first.outcome, second.outcome):
        for value in np.intersect1d(first.outcome, second.outcome):
            rows, columns = np.flatnonzero(first.outcome == value), np.flatnonzero(second.outcome == value)
            chosen = linear_sum_assignment(_distances(here[rows], there[columns]))
            yield rows[chosen[0]], columns[chosen[1]]


def _share_too_many_outcomes(first: Floats, second: Floats) -> bool:
    """Whether equal values between two studies far outnumber what the ties within each would lead one to expect."""
    (values, counts), (other_values, other_counts) = (np.unique(each, return_counts=True) for each in (first, second))
    _, here, there = np.intersect1d(values, other_values, return_indices=True)
    ties = (counts @ (counts - 1) + other_counts @ (other_counts - 1)) / 2
    pairs = (len(first) * (len(first) - 1) + len(second) * (len(second) - 1)) / 2
    expected = len(first) * len(second) * (ties + 0.5) / pairs
    excess = counts[here] @ other_counts[there] - expected
    return bool(len(here) >= 4 and excess > max(0.5 * expected, 4 * np.sqrt(expected)))
